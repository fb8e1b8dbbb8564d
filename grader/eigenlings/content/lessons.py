"""Read a module's lesson, as Markdown."""

import base64
import mimetypes
import re

from eigenlings.content.curriculum import LESSONS, Curriculum, lesson_path
from eigenlings.errors import UsageError

QUESTION_HEADING = "## Written question"
# A picture that is a file in the lesson's folder.
PICTURE = re.compile(r"!\[(?P<description>[^\]]*)\]\((?P<file>[^):]+)\)")
_QUESTION = re.compile(rf"^{QUESTION_HEADING}.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)


def lesson_text(curriculum: Curriculum, module: str) -> str:
    """Return the lesson without any written question. Its pictures are links to files."""
    return _QUESTION.sub("", _source(curriculum, module))


def embedded_lesson(curriculum: Curriculum, module: str) -> str:
    """Return the lesson with its pictures embedded, and without any written question."""
    return with_pictures(curriculum, module, lesson_text(curriculum, module))


def question_in_lesson(curriculum: Curriculum, module: str) -> str:
    """Return the written question in the lesson without its heading, or "" if there is none."""
    section = "".join(_QUESTION.findall(_source(curriculum, module)))
    return with_pictures(curriculum, module, re.sub(rf"^{QUESTION_HEADING}s?:?", "", section))


def _source(curriculum: Curriculum, module: str) -> str:
    if curriculum.find(lesson_path(module)):
        return curriculum.text(lesson_path(module))
    return f"# {module}\n\nThis module has no lesson. The exercise says what to write.\n"


def with_pictures(curriculum: Curriculum, module: str, text: str) -> str:
    """Return the Markdown `text` with its pictures embedded as data URLs.

    The data goes at the end, so that the text stays readable in a notebook cell.
    """
    references: dict[str, str] = {}

    def embed(picture: re.Match[str]) -> str:
        name = picture["file"]
        if not (path := curriculum.find(f"{LESSONS}/{module}/{name}")):
            raise UsageError(
                f"{curriculum.file(lesson_path(module))} shows the picture {name}, which is not "
                "in its folder; put it there, or fix the name"
            )
        data = base64.b64encode(path.read_bytes()).decode()
        references[name] = f"\n\n[{name}]: data:{mimetypes.guess_type(name)[0]};base64,{data}"
        return f"![{picture['description']}][{name}]"

    return PICTURE.sub(embed, text).strip() + "".join(references.values())
