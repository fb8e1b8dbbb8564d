"""Build one notebook that holds a whole assignment and its self-check, as Colab needs."""

import base64
import hashlib
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping

from eigencheck.runtime.cells import SET_UP_BEGINS, SET_UP_ENDS
from eigencheck.selfcheck.handout_folder import LONE_NOTEBOOK
from eigencheck.tasks.handout_record import CHANGED_SETTINGS
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment
from eigenlings.content.curriculum import LESSONS
from eigenlings.errors import UsageError
from eigenlings.handout import notebooks, wording
from eigenlings.handout.notebooks import KIT_TAG, QUESTION_TAG, Cell, code_cell, markdown_cell

_INTRODUCTION = """\
# {title}

You write small functions, and a check below each one tests it. You need nothing but this notebook.
{total}

1. In Colab, choose **File > Save a copy in Drive**, so that your work is kept.
2. Run the set-up cell below, and again whenever the session has restarted.
3. Read each lesson, and write its functions. A function may call any that you wrote above it."""
_HAND_IN = """\
# Hand in

1. Choose **Runtime > Restart session and run all**. The cell below then shows your predicted mark.
2. Choose **File > Download > Download .ipynb**, and hand in that file."""
# Editors and diff tools are slow on very long lines, and on very many lines.
_LINE_LENGTH = 500
# The set-up code runs inside a function, so that it defines no global variables. Student code could
# come to rely on those, and they do not exist during grading.
_SET_UP = """\
# @title Set up: run this cell first {{ display-mode: "form" }}
{begins}{record}
# This cell carries the checks, so it is very long. To fold it, click the blue bar on its left.
def _set_up(packed):
    import atexit, base64, importlib.util, io, shutil, subprocess, sys, tempfile, zipfile

    if sys.version_info < (3, 11):
        raise SystemExit("This notebook needs Python 3.11 or newer.")
    needed = {needed}
    if lacking := [needed[name] for name in needed if not importlib.util.find_spec(name)]:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *lacking], check=True)
    prefix = "eigenlings-{digest}-"
    if prefix not in str(sys.modules.get("eigencheck")):
        folder = tempfile.mkdtemp(prefix=prefix)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
        sys.path.insert(0, folder)
        importlib.invalidate_caches()
        # A cell that ran before this one may have imported an installed copy.
        for name in [name for name in sys.modules if name.split(".")[0] == "eigencheck"]:
            del sys.modules[name]
    importlib.import_module("eigencheck.notebook").stand_alone()


_set_up('''
{packed}
''')
{ends}"""


def colab_notebook(assignment: Assignment, files: Mapping[str, bytes]) -> bytes:
    """Return the notebook. `files` are what its checks and experiments need, by path."""
    counts = Counter(name for m in assignment.modules for name in _cell_names(assignment, m))
    if shared := [name for name, count in counts.items() if count > 1]:
        raise UsageError(
            f"two modules each have a function {shared[0]}, which one notebook cannot hold; "
            "put them in separate assignments, or use --format notebook"
        )
    introduction = _INTRODUCTION.format(
        title=assignment.curriculum.title, total=wording.total_points(assignment)
    )
    cells = [markdown_cell("introduction", introduction), code_cell("setup", "")]
    for module in assignment.modules:
        cells += _module_cells(assignment, module, files)
    total = code_cell("total", "from eigencheck.notebook import check_all\n\ncheck_all()", KIT_TAG)
    hand_in = "\n\n".join([_HAND_IN, *wording.late_policy(assignment)])
    cells += [markdown_cell("hand-in", hand_in), total]
    cells[1] = _set_up_cell(assignment, {**files, LONE_NOTEBOOK: notebooks.as_file(cells)})
    return notebooks.as_file(cells)


def _cell_names(assignment: Assignment, module: str) -> set[str]:
    names = skeletons.blocks(assignment.curriculum, module, assignment.skip)
    return {*names, *(task.function for task in assignment.tasks_of(module))}


def _module_cells(
    assignment: Assignment, module: str, files: Mapping[str, bytes]
) -> Iterator[Cell]:
    for cell in notebooks.module_cells(assignment, module):
        if "-" not in cell["id"] or cell["id"] == "your-turn":
            cell["id"] += f"-{module}"
        if QUESTION_TAG in cell["metadata"].get("tags", []):
            cell["source"] = cell["source"].replace("\n", f": {module}\n", 1)
        if cell["id"] != f"lesson-{module}":
            yield cell
            continue
        # Colab has no handout files, so a page that the lesson mentions is shown below the lesson.
        mention = re.compile(rf"`{LESSONS}/([\w-]+\.html)`(?: in\sa\sbrowser)?")
        pages = [name for name in mention.findall(cell["source"]) if f"{LESSONS}/{name}" in files]
        yield cell | {"source": mention.sub("the page below this lesson", cell["source"])}
        for number, page in enumerate(dict.fromkeys(pages)):
            code = f'from eigencheck.notebook import show_page\n\nshow_page("{page}")'
            yield code_cell(f"page-{number}-{module}", code, KIT_TAG)


def _set_up_cell(assignment: Assignment, files: Mapping[str, bytes]) -> Cell:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        for path, data in sorted(files.items()):
            zipped.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED, 9)
    needed = {
        name: library.requirement for name, library in assignment.curriculum.libraries.items()
    }
    encoded = base64.b64encode(packed.getvalue()).decode()
    record = {"assignment": assignment.name, "modules": assignment.modules}
    source = _SET_UP.format(
        begins=SET_UP_BEGINS,
        record=json.dumps(record | {CHANGED_SETTINGS: list(assignment.changed_settings)}),
        needed=json.dumps({"hypothesis": "hypothesis>=6.100", "pytest": "pytest>=8.2", **needed}),
        digest=hashlib.sha256(packed.getvalue()).hexdigest()[:12],
        packed="\n".join(re.findall(f".{{1,{_LINE_LENGTH}}}", encoded)),
        ends=SET_UP_ENDS,
    )
    cell = code_cell("setup", source, KIT_TAG)
    cell["metadata"] |= {"cellView": "form", "jupyter": {"source_hidden": True}}
    return cell
