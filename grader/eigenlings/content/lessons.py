"""A module's lesson and experiments, as they are handed out."""

import base64
import html
import mimetypes
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from eigenlings.content.curriculum import LESSONS, Curriculum, lesson_path
from eigenlings.errors import UsageError

QUESTION_HEADING = "## Written question"
# A picture that is a file in the lesson's folder.
PICTURE = re.compile(r"!\[(?P<description>[^\]]*)\]\((?P<file>[^):]+)\)")
_QUESTION = re.compile(rf"^{QUESTION_HEADING}.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)


def lesson_and_question(curriculum: Curriculum, module: str) -> tuple[str, str]:
    """Both as Markdown that needs no file beside it. The question is empty where there is none."""
    text = curriculum.text(lesson_path(module))
    lesson, question = _QUESTION.sub("", text), "".join(_QUESTION.findall(text))
    return _with_pictures(curriculum, module, lesson), _with_pictures(curriculum, module, question)


def lesson_page(curriculum: Curriculum, module: str) -> str:
    """The whole lesson as one page, which needs no network, no script and no file beside it."""
    from eigenlings.text.pages import FORMULA_STYLE
    from eigenlings.text.rich_text import trusted_html

    text = curriculum.text(lesson_path(module))
    body = _typeset(trusted_html(_with_pictures(curriculum, module, text)))
    for page in shared_pages(curriculum):
        link = f'<a href="{Path(page).name}">{page}</a>'
        body = body.replace(f"<code>{page}</code>", link)
    heading = re.search(r"^# (.+)", text, re.MULTILINE)
    template = Template(Path(__file__).with_name("lesson_page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=html.escape(heading[1] if heading else module),
        formula_style=FORMULA_STYLE.read_text(encoding="utf-8"),
        body=body,
    )


def shared_pages(curriculum: Curriculum) -> list[str]:
    """The pages that belong to no one module, by path in a handout."""
    names = curriculum.files(LESSONS)
    return [f"{LESSONS}/{name}" for name in names if "/" not in name and name.endswith(".html")]


def lesson_files(curriculum: Curriculum, modules: Sequence[str]) -> dict[str, bytes]:
    """The lessons and experiments of `modules`, and what they share, by path in a handout."""
    files: dict[str, bytes] = {}
    for name, path in curriculum.files(LESSONS).items():
        folder, _, rest = name.partition("/")
        if folder == "experiments":
            files[name] = path.read_bytes()
        elif folder in modules and rest == "lesson.md":
            text = curriculum.text(lesson_path(folder))
            moved = PICTURE.sub(rf"![\g<description>]({folder}/\g<file>)", text)
            files[f"{LESSONS}/{folder}.md"] = moved.encode()
            files[f"{LESSONS}/{folder}.html"] = lesson_page(curriculum, folder).encode()
        elif folder in modules and rest == "show.py":
            files[f"experiments/show_{folder}.py"] = path.read_bytes()
        # Other code draws the pictures and checks the claims, with the solutions.
        elif (folder in modules or not rest) and not name.endswith(".py"):
            files[f"{LESSONS}/{name}"] = path.read_bytes()
    return files


def _typeset(body: str) -> str:
    # Browsers leave no space around "log", and would start a line with a formula's full stop.
    body = re.sub(r"<mi>(?=[a-z]{2,}<)", '<mi class="function">', body)
    body = re.sub(r"<math(?:(?!</math>).)*</math>[.,:;]", r'<span class="whole">\g<0></span>', body)
    # A screen reader has already read the description, as the picture's `alt`.
    captioned = r'<figure>\1<figcaption aria-hidden="true">\2</figcaption></figure>'
    return re.sub(r'<p>(<img [^>]*alt="([^"]*)"[^>]*>)</p>', captioned, body)


def _with_pictures(curriculum: Curriculum, module: str, text: str) -> str:
    """Embed each picture at the end, so that the text stays readable in a notebook's cell."""
    references: dict[str, str] = {}

    def embed(picture: re.Match[str]) -> str:
        name = picture["file"]
        if not (path := curriculum.find(f"{LESSONS}/{module}/{name}")):
            raise UsageError(
                f"{curriculum.file(lesson_path(module))} shows the picture {name}, which is not "
                "in its folder; put it there, or mend the name"
            )
        data = base64.b64encode(path.read_bytes()).decode()
        references[name] = f"\n\n[{name}]: data:{mimetypes.guess_type(name)[0]};base64,{data}"
        return f"![{picture['description']}][{name}]"

    return PICTURE.sub(embed, text).strip() + "".join(references.values())
