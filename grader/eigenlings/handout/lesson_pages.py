"""Build a handout's lessons: their pages and index, and the experiments and files that they use."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template

from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import LESSONS, Curriculum
from eigenlings.content.lessons import PICTURE, lesson_text, with_pictures
from eigenlings.content.questions import as_handed_out, asked_questions

INDEX = f"{LESSONS}/index.html"
# The playground's script implements the tasks of two modules. So its comments are removed, and an
# exam's handout leaves the page out.
_PLAYGROUND = f"{LESSONS}/playground.html"
_COMMENT_LINE = re.compile(rb"^ *(?://.*|/\*.*\*/)\r?\n", re.MULTILINE)
_IN_JUPYTER = (
    "Reading this in Jupyter? It blocks links between these pages, with the error 403. "
    f"Open the other pages from Jupyter's file browser: they are in the folder {LESSONS}."
)
_TEMPLATE = Path(__file__).with_name("lesson_page.html")


def lesson_files(assignment: Assignment, with_questions: bool = True) -> dict[str, bytes]:
    """Return the lessons as pages and as Markdown, and all that they use, by path in a handout."""
    curriculum, modules = assignment.curriculum, assignment.modules
    files = supporting_files(assignment)
    for module in modules:
        text = lesson_text(curriculum, module)
        text = _with_questions(assignment, module, text) if with_questions else text
        moved = PICTURE.sub(rf"![\g<description>]({module}/\g<file>)", text)
        links = [f"[{words}]({to}.md)" for to, words, _ in _neighbours(assignment, module)]
        files[f"{LESSONS}/{module}.md"] = f"{moved}\n{' · '.join(links)}\n".encode()
        files[f"{LESSONS}/{module}.html"] = _lesson_page(assignment, module, text)
    files.setdefault(INDEX, _index_page(assignment))
    return files


def supporting_files(assignment: Assignment) -> dict[str, bytes]:
    """Return the experiments, pictures and shared pages of the assignment's lessons."""
    curriculum, modules = assignment.curriculum, assignment.modules
    unused = set(_all_shared_pages(curriculum)) - set(shared_pages(assignment))
    files: dict[str, bytes] = {}
    for name, path in curriculum.files(LESSONS).items():
        folder, _, rest = name.partition("/")
        # A lesson's other Python files use the solutions to draw its pictures and to check its
        # claims, so they are not handed out.
        is_data = not name.endswith(".py") and rest != "lesson.md"
        if folder == "experiments":
            files[name] = path.read_bytes()
        elif folder in modules and rest == "show.py":
            files[f"experiments/show_{folder}.py"] = path.read_bytes()
        elif is_data and (folder in modules or not rest) and f"{LESSONS}/{name}" not in unused:
            files[f"{LESSONS}/{name}"] = path.read_bytes()
    if _PLAYGROUND in files:
        files[_PLAYGROUND] = _COMMENT_LINE.sub(b"", files[_PLAYGROUND])
    return files


def shared_pages(assignment: Assignment) -> list[str]:
    """Return the paths of the shared pages (those directly in lessons/) that the handout includes.

    A page is included if one of the assignment's lessons mentions it. A page from the author's
    curriculum that no lesson mentions is included in every handout.
    """
    curriculum = assignment.curriculum
    texts = {module: lesson_text(curriculum, module) for module in curriculum.modules}
    pages = []
    for page in _all_shared_pages(curriculum):
        users = {module for module, text in texts.items() if Path(page).name in text}
        is_authors = (curriculum.root / page).is_file()
        if page == _PLAYGROUND and assignment.is_exam:
            continue
        if users.intersection(assignment.modules) or (is_authors and not users):
            pages.append(page)
    return pages


def _all_shared_pages(curriculum: Curriculum) -> list[str]:
    names = curriculum.files(LESSONS)
    return [f"{LESSONS}/{name}" for name in names if "/" not in name and name.endswith(".html")]


def _with_questions(assignment: Assignment, module: str, text: str) -> str:
    asked = [each for each in asked_questions(assignment) if each.module == module]
    questions = "".join(f"{as_handed_out(assignment, each)}\n\n" for each in asked)
    body, heading, reading = text.partition("\n## Further reading")
    return f"{body.rstrip()}\n\n{questions}{heading.lstrip()}{reading}"


def _lesson_page(assignment: Assignment, module: str, text: str) -> bytes:
    """Render one lesson as a page that needs no network and no script."""
    from eigenlings.text.rich_text import trusted_html

    curriculum = assignment.curriculum
    body = _typeset(trusted_html(with_pictures(curriculum, module, text)))
    for page in shared_pages(assignment):
        body = body.replace(f"<code>{page}</code>", _link(Path(page).name, page))
    links = [_link(f"{to}.html", words, rel) for to, words, rel in _neighbours(assignment, module)]
    navigation = f"<nav>{_link(Path(INDEX).name, 'All lessons')}{''.join(links)}</nav>"
    return _page(_title(curriculum, module), body, navigation)


def _neighbours(assignment: Assignment, module: str) -> Iterator[tuple[str, str, str]]:
    """Yield (module, link text, `rel` attribute) for the previous and the next lesson."""
    curriculum, modules = assignment.curriculum, assignment.modules
    place = modules.index(module)
    for earlier in modules[:place][-1:]:
        yield earlier, f"Previous: {_title(curriculum, earlier)}", "prev"
    for later in modules[place + 1 :][:1]:
        yield later, f"Next: {_title(curriculum, later)}", "next"


def _index_page(assignment: Assignment) -> bytes:
    curriculum = assignment.curriculum
    lessons = "".join(
        f"<li>{_link(f'{module}.html', _title(curriculum, module))} <code>{module}</code></li>\n"
        for module in assignment.modules
    )
    body = f"<h1>{html.escape(curriculum.title)}</h1>\n<ol>\n{lessons}</ol>\n"
    if names := [Path(page).name for page in shared_pages(assignment)]:
        pages = "".join(f"<li>{_link(name, Path(name).stem)}</li>\n" for name in names)
        body += f"<h2>Also in this handout</h2>\n<ul>\n{pages}</ul>\n"
    return _page(curriculum.title, body, "")


def _page(title: str, body: str, navigation: str) -> bytes:
    from eigenlings.text.pages import FORMULA_STYLE

    page = Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        formula_style=FORMULA_STYLE.read_text(encoding="utf-8"),
        in_jupyter=_IN_JUPYTER,
        navigation=navigation,
        body=body,
    )
    return page.encode()


def _title(curriculum: Curriculum, module: str) -> str:
    heading = re.search(r"^# (.+)", lesson_text(curriculum, module), re.MULTILINE)
    return heading[1] if heading else module


def _link(target: str, text: str, relation: str = "") -> str:
    rel = f' rel="{relation}"' if relation else ""
    return f'<a href="{html.escape(target)}"{rel}>{html.escape(text)}</a>'


def _typeset(body: str) -> str:
    # Browsers leave no space around "log", and would start a line with a formula's full stop.
    body = re.sub(r"<mi>(?=[a-z]{2,}<)", '<mi class="function">', body)
    body = re.sub(
        r"<math(?:(?!</math>).)*</math>[.,:;?]", r'<span class="whole">\g<0></span>', body
    )
    # The checkbox enlarges the picture without JavaScript. The caption is hidden from screen
    # readers, because it repeats the `alt` text.
    figure = (
        r'<figure><label><input type="checkbox"> Enlarge<span class="picture">\1</span></label>'
        r'<figcaption aria-hidden="true">\2</figcaption></figure>'
    )
    return re.sub(r'<p>(<img [^>]*alt="([^"]*)"[^>]*>)</p>', figure, body)
