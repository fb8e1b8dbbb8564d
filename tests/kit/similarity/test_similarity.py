"""Copies are reported through their disguises, and work that only looks alike is not."""

import pytest
from bs4 import BeautifulSoup
from support.disguises import EDITS, disguised, edited
from support.instructor import Instructor
from support.the_kit import assignment, curriculum, solution_text

from eigencheck.runtime.program import Source
from eigenlings import similarity
from eigenlings.content import generated
from eigenlings.content.skeletons import skeleton
from eigenlings.marks.results import Example, TaskResult
from eigenlings.similarity.evidence import Trait
from eigenlings.similarity.pairs import SOLUTIONS, Comparison, Profile

MODULES = curriculum.core[:3]
REFERENCE = {module: solution_text(module) for module in MODULES}
STYLES = {
    style: {m: curriculum.text(f"tests/hidden/{m}/variants/{style}.py") for m in MODULES}
    for style in ("loops", "library", "textbook")
}
LOOPS = STYLES["loops"]
ODD_TEXTS = ["(" * 99_999, "'\\" * 50_000, '"""', "1." * 50_000, ");:\n\\", "if C: " * 9999]
ODD_TEXTS += ["-(" * 200 + ")" * 200, "C = C, C; " * 200 + "return C", "for : x = ; = .; def :"]


def copy_of(texts, seed):
    return {module: disguised(text, seed, padded=seed % 2) for module, text in texts.items()}


def pairs_in(students, results=()):
    comparison = Comparison(assignment(MODULES))
    for student, texts in students.items():
        comparison.add(comparison.profile(student, generated.as_sources(texts), results))
    return {(pair.student, pair.other): pair for pair in comparison.pairs()}


def test_independent_work_and_skeletons_are_not_reported():
    untouched = {module: skeleton(curriculum, module) for module in MODULES}
    assert not pairs_in(STYLES | {"a": untouched, "b": untouched, "c": {}, "d": {}})


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_disguised_copy_is_reported_with_its_original(style, seed):
    assert list(pairs_in(STYLES | {"z": copy_of(STYLES[style], seed)})) == [(style, "z")]


@pytest.mark.parametrize("edit", EDITS)
def test_edits_that_keep_the_expressions_hide_no_copy(edit):
    def copy(texts):
        return {module: edited(text, EDITS[edit]) for module, text in texts.items()}

    found = pairs_in(STYLES | {"y": copy(LOOPS), "z": copy(REFERENCE)})
    assert set(found) == {("loops", "y"), ("z", SOLUTIONS)}


def test_a_dismissed_pair_leaves_the_sheet_and_the_page():
    work = {name: generated.as_sources(LOOPS) for name in ("ada", "bo")}
    [pair] = similarity.similar_pairs(assignment(MODULES), work, work.get, lambda _: [])
    [again] = similarity.similar_pairs(assignment(MODULES), reversed(work), work.get, lambda _: [])
    profiles = {}
    for read in (work.get, None):  # the second time, nobody's work has to be read
        found = similarity.similar_pairs(assignment(MODULES), work, read, lambda _: [], profiles)
        assert found == [pair]
    for dismissed in ([], [again.key]):
        page = similarity.similarity_page(assignment(MODULES), [pair], work.get, dismissed)
        sheet = similarity.similarity_sheet([pair], dismissed)
        assert ("<b>ada</b>" in page) == (b"ada" in sheet) == (not dismissed)


def test_a_ring_of_copies_does_not_make_its_code_common():
    ring = {f"z{seed}": copy_of(LOOPS, seed) for seed in range(8)}
    found = pairs_in(STYLES | ring)
    assert len(found) == 9 * 8 / 2
    assert {name for pair in found for name in pair} == {"loops", *ring}


def test_the_solutions_are_reported_however_many_hand_them_in():
    copies = {f"z{seed}": copy_of(REFERENCE, seed) for seed in range(6)}
    copies |= {f"v{n}": REFERENCE for n in range(30)}
    copies["one file"] = {MODULES[1]: REFERENCE[MODULES[1]]}
    assert set(pairs_in(STYLES | copies)) == {(student, SOLUTIONS) for student in copies}


def test_one_task_is_no_evidence_however_long():
    body = "".join(f"    C = C * {n} + C[{n}:, :] ** 2 - abs(C)\n" for n in range(50))
    texts = {MODULES[0]: f"def eigenvalues_2x2(C):\n{body}    return C\n"}
    assert not pairs_in(STYLES | {"a": texts, "b": texts})


def test_the_same_unusual_wrong_output_adds_to_the_evidence():
    task = curriculum.tasks_of(MODULES[0])[1].id

    def pair(mistake):
        wrong = TaskResult(task, "failed", 0, 3, mistake, example=Example("C", "[3.71, 9.2]", ""))
        return pairs_in({"a": LOOPS, "b": LOOPS}, [wrong])["a", "b"]

    known, unusual = pair("sign"), pair(None)
    assert (known.same_outputs, unusual.same_outputs) == ([], [task])
    assert unusual.score > known.score


@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_no_text_can_stop_the_comparison(text):
    sources = {MODULES[0]: Source("a.py", f"def eigenvalues_2x2(C):\n    return C + 1\n    {text}")}
    (answer,) = Comparison(assignment(MODULES)).answers(sources).values()
    assert answer.statements[0].shape == "+/2 v0 1.0"


def test_grade_writes_a_sheet_and_a_page_and_tells_no_student(tmp_path):
    instructor = Instructor(tmp_path)
    marked = {module: f"{text}\n" for module, text in copy_of(LOOPS, 0).items()}
    marked[MODULES[0]] = marked[MODULES[0]].replace("# step", "# <script>")

    def grade(students):
        files = {f"{s}/{m}.py": text for s, texts in students.items() for m, text in texts.items()}
        instructor.collect(files)
        return instructor.grade("--modules", ",".join(MODULES))

    assert "Similar" not in grade(STYLES)
    assert instructor.rows("similarity.csv") == [["student", "other", "score"]]
    assert "2 pairs (1 of them between" in grade({"=late": marked, "ref": REFERENCE})
    pairs = {frozenset(row[:2]) for row in instructor.rows("similarity.csv")[1:]}
    assert pairs == {frozenset(["'=late", "loops"]), frozenset(["ref", SOLUTIONS])}
    page = BeautifulSoup((instructor.out / "similarity.html").read_text(), "html.parser")
    assert not page.script and any("# <script>" in line.text for line in page.find_all("mark"))
    assert "imilar" not in instructor.feedback("=late") + instructor.feedback("ref")


def test_a_group_that_hands_in_together_is_compared_once(tmp_path):
    instructor = Instructor(tmp_path)
    instructor.configure('groups = "pairs.csv"')
    (tmp_path / "pairs.csv").write_text("student,group\nada,one\nbo,one\n")
    instructor.collect({f"{name}/{m}.py": LOOPS[m] for name in ("ada", "cy") for m in MODULES})
    instructor.grade("--modules", ",".join(MODULES))
    assert instructor.column().keys() == {"ada", "bo", "cy"}
    assert [row[:2] for row in instructor.rows("similarity.csv")[1:]] == [["ada", "cy"]]


@pytest.mark.parametrize(("differs", "is_reported"), [(False, True), (True, False)])
def test_short_work_is_reported_only_if_nothing_differs(differs, is_reported):
    short = assignment(curriculum.core[1:2])
    comparison = Comparison(short)
    for student in "ab":
        traits = [Trait(task.id, "a shared step", 11) for task in short.tasks]
        traits += [Trait(short.tasks[0].id, f"the step of {student}", 1)] * differs
        comparison.add(Profile(student, {short.modules[0]: frozenset(traits)}, frozenset(), []))
    assert bool(comparison.pairs()) == is_reported
