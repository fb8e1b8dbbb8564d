"""The class's page, and each student's."""

from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from support.marked_results import mark_for, page_for

from eigencheck.runtime.cells import CodeCell, source_of
from eigencheck.runtime.program import Source
from eigenlings.content.questions import Question, RubricItem
from eigenlings.intake.submission import WrittenAnswer
from eigenlings.marks.decisions import Basis, Decision
from eigenlings.marks.policy import LatePolicy, Policy
from eigenlings.marks.results import Doubt, Example, Result, TaskResult
from eigenlings.platforms.page_formats import plain_text
from eigenlings.reports.class_page import overview_page
from eigenlings.reports.name_order import in_reading_order
from eigenlings.reports.tally import Tally
from eigenlings.text.printable import listed

SCHEME = {"ex1.f": 2, "ex1.g": 6}
HOSTILE = '=cmd|"><script>alert(1)<\\script><img src=x> #?%41\x1b[2J\u202e\ud800'


def graded(student, points, mistake=None, message=""):
    """Right in f, for 2 points, and with `points` of 6 in g."""
    g = TaskResult("ex1.g", "passed" if points == 6 else "failed", points, 6, mistake, message)
    return Result(student, "graded", 2 + points, 8, [TaskResult("ex1.f", "passed", 2, 2), g])


def to_review(student, reason="Two files differ."):
    right, wrong = graded(student, 1, "slip").tasks
    tasks = [right, replace(wrong, doubt=Doubt("files", reason))]
    return Result(student, "needs_review", None, 8, tasks, reason)


def write(out, results):
    marks = [mark_for(result, Policy(SCHEME)) for result in results]
    items = [item for mark in marks for item in mark.reviews]
    page = overview_page("hw1", Tally(Policy(SCHEME), marks), items)
    (out / "index.html").write_text(page, encoding="utf-8")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self._words = set(), [], []
        self.feed(html.partition("</style>")[2].partition("<script>//")[0])
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self._words.append(data)


def test_the_class_page_counts_only_graded_work(tmp_path):
    results = [
        graded("a", 6),
        graded("b", 3, "slip", "Right in general. A slip."),
        graded("c", 0, "slip", "A slip."),
        graded("d", 0, "rare", "A rare one."),
        to_review("e"),
    ]
    write(tmp_path, results)
    html = (tmp_path / "index.html").read_text(encoding="utf-8")
    text = Page(html).text
    assert "4 graded, of 5 1 to review 3.5 median, of 8 points 4.2 mean" in text
    assert "e Two files differ." in text
    assert "2 40% ex1.g slip A slip. Who b c 1 20% ex1.g rare" in text
    assert "g 1 right 1 partly right 2 wrong, error or too slow 20%" in text
    assert "lowest first: 0, 0, 2, 0, 0, 0, 1, 0, 0, 1" in html
    assert "sandbox" not in text


def test_the_class_page_says_when_the_sandbox_was_off(tmp_path):
    write(tmp_path, [Result("a", "needs_review", None, 8, [], "Encrypted.", sandbox=False)])
    assert "sandbox was off" in (tmp_path / "index.html").read_text(encoding="utf-8")


CODE = '''\
def g(x):
    return "superseded"

def helper(x):
    return 1 / x

def g(x):
    """First line.

    Folded away.
    """
    return helper(x)

print("after")
'''


def failing(module, line, text="Wrong.", student="s1"):
    task = TaskResult(
        "ex1.g", "error", 0, 6, None, text, module, line, Example(*[text] * 3), [text]
    )
    return Result(student, "graded", 0, 6, [task], notes=[text])


@pytest.mark.parametrize(
    ("module", "line", "marked"),
    [("ex1", 12, "    return helper(x)"), ("ex1", 5, "    return 1 / x"), ("util", 1, "import it")],
)
def test_feedback_shows_the_function_and_marks_the_faulty_line(module, line, marked):
    sources = {"ex1": Source("a.py", CODE), "util": Source("util.py", "import it")}
    html = page_for(failing(module, line), sources)
    assert html.count("<mark>") == 1
    assert f"<mark><i>{line}</i>{marked}</mark>" in html
    function = Page("</style>" + html.partition("<figure>")[2].partition("</figure>")[0]).text
    assert function.endswith('7 def g(x): 8 """First line. ⋮ 11 """ 12 return helper(x)')


def test_a_line_that_the_file_lacks_marks_nothing():
    assert "<mark>" not in page_for(failing("ex1", 10**9), {"ex1": Source("a.py", CODE)})


def test_feedback_shows_the_function_that_was_graded_and_not_a_stub_below_it():
    code = CODE + 'def g(x):\n    """To do."""\n    raise NotImplementedError\n'
    html = page_for(failing("ex1", None), {"ex1": Source("a.py", code)})
    excerpt = html.partition("<figure>")[2].partition("</figure>")[0]
    assert "return helper(x)" in excerpt and "NotImplementedError" not in excerpt


def test_a_notebooks_lines_are_numbered_within_their_cells():
    text = source_of(
        [CodeCell(2, "import os\nimport re"), CodeCell(6, "def g(x):\n    return 1 / x")]
    )
    line = text.split("\n").index("    return 1 / x") + 1
    html = page_for(failing("ex1", line), {"ex1": Source("a.ipynb", text)})
    assert "cell 6, line 2" in html and "<mark><i>2</i>    return 1 / x</mark>" in html
    margin = html.partition('<pre aria-hidden="true">')[2].partition("<")[0]
    assert margin.split("\n") == [" ", " ", "1", "2", "3", " ", "1", "2"]


def test_a_line_that_is_known_to_be_right_is_not_shown_as_a_fault():
    result = failing("ex1", 12)
    result = replace(result, tasks=[replace(result.tasks[0], right_so_far=True)])
    html = page_for(result, {"ex1": Source("a.py", CODE)})
    assert "<mark>" not in html and "return helper(x)  ← Right up to here" in plain_text(html)


def test_feedback_under_review_gives_only_the_points_that_are_not_in_doubt():
    text = Page(page_for(to_review("s1"))).text
    assert "Two files differ." in text
    assert text.count(" / ") == text.count("2 / 2") == 1


@pytest.mark.parametrize(
    ("cause", "fix"),
    [
        ("It could not be graded, as memory ran out.", "Grade again with fewer --jobs."),
        ("a.zip is packed by an unusual method;", "unpack the zip by hand."),
        ("It is the download of a whole class.", "Grade it on its own."),
    ],
)
def test_a_student_reads_why_work_was_not_graded_but_not_the_instructors_fix(cause, fix):
    result = Result("s1", "needs_review", None, 6, [], f"{cause} {fix}")
    zero = Decision("mark", "s1", "ex1.g", 0, 6, basis=Basis("digest"))
    for decisions in ([], [zero]):
        text = Page(page_for(result, decisions=decisions)).text
        assert cause[:-1] in text and fix[:-1] not in text


@pytest.fixture
def hostile_pages(tmp_path):
    student = HOSTILE[:-1]
    results = [graded(student, 0, HOSTILE, HOSTILE), to_review(HOSTILE, HOSTILE)]
    write(tmp_path, results)
    sources = {"ex1": Source(HOSTILE, f"def g(x):\n    </pre></style>{HOSTILE * 9}")}
    (tmp_path / "feedback").mkdir()
    page = tmp_path / "feedback" / f"{student}.html"
    page.write_text(page_for(failing("ex1", 2, HOSTILE, student), sources), encoding="utf-8")
    return tmp_path / "index.html", page


def test_students_text_stays_text_in_both_pages(hostile_pages):
    index, feedback = (Page(path.read_text(encoding="utf-8")) for path in hostile_pages)
    for page in (index, feedback):
        assert "img" not in page.tags
        assert HOSTILE[:40] in page.text
        assert page.text.isprintable()
    assert "script" not in feedback.tags
    assert hostile_pages[0].read_text(encoding="utf-8").count("<script") == 1
    assert all(link.startswith("#") for link in feedback.links)
    assert f"feedback/{hostile_pages[1].name}" in map(unquote, index.links)


@pytest.mark.slow
def test_a_browser_styles_both_pages_and_lets_no_other_script_run(browser, hostile_pages):
    with browser.new_page(viewport={"width": 320, "height": 640}) as page:
        page.goto(hostile_pages[0].as_uri())
        for _ in hostile_pages:
            backgrounds = set()
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
            assert len(backgrounds) == 2
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
            page.evaluate(
                "document.body.append(Object.assign("
                "document.createElement('script'), {text: 'window.ran = true'}))"
            )
            assert page.evaluate("window.ran") is None
            if page.locator(".students a").count():
                page.locator(".students a").first.click()
                page.wait_for_url("**/feedback/*")
        assert page.title().startswith("Feedback for =cmd")


def test_each_of_several_mistakes_is_counted_and_the_facts_are_shown(tmp_path):
    both = graded("a", 0, "slip", "1. A slip. 2. A lapse.")
    details = {"mistakes": ["slip", "lapse"], "mistake_messages": ["A slip.", "A lapse."]}
    example = Example("x = 1", "2", "3", printed="<dividing>")
    task = replace(both.tasks[1], **details, facts=["`mean` is right."], example=example)
    both = replace(both, tasks=[both.tasks[0], task])
    write(tmp_path, [both, graded("b", 0, "lapse", "A long lapse.")])
    text = Page((tmp_path / "index.html").read_text(encoding="utf-8")).text
    assert "2 100% ex1.g lapse A lapse. Who a b 1 50% ex1.g slip A slip. Who a" in text
    feedback = Page(page_for(both, {})).text
    assert "2. A lapse. mean is right. A small input" in feedback
    assert "What it printed <dividing>" in feedback
    assert "<li><code>mean</code> is right.</li>" in page_for(both)


def test_feedback_shows_each_decision_the_rubrics_items_and_the_working():
    rubric = (RubricItem("why", "Says why.", 1.5), RubricItem("how", "Says how.", 0.5))
    question = Question("ex1.written", "ex1", "A question", "Why?", 2, rubric)
    policy = Policy(
        SCHEME | {question.id: 2}, {question.id: question}, {}, LatePolicy(None, None, 10)
    )
    made = [
        Decision("mark", "a", "ex1.g", 1, 6, "Replaced."),
        Decision("mark", "a", "ex1.g", 5, 6, "Only a <typo>."),
        Decision("mark", "a", question.id, -0.5, 2, "Half of it.", items=("why",)),
        Decision("days", "a", value=2, reason="One day excused."),
    ]
    made = [replace(each, basis=Basis("digest"), number=n) for n, each in enumerate(made)]
    written = {question.id: WrittenAnswer([r"It is $\frac{7 + 5}{2}$."])}
    html = page_for(graded("a", 0), {}, policy, made, written)
    for words in (
        "a 6.4 / 10",
        "counts this as 2 days late. One day excused.",
        "2 days late, at 10% a day −1.6 Mark 6.4",
        "◐ g marked by hand 5 / 6 Your instructor gave 5 points. Only a <typo>.",
        "+1.5 Says why. −0.5 Adjusted by the marker. Half of it.",
    ):
        assert words in Page(html).text
    assert "Replaced." not in html and "Says how." not in html
    assert "<mfrac>" in html and r"It is $\frac{7 + 5}{2}$." in plain_text(html)


def test_names_are_sorted_as_people_sort_them():
    names = ["ada", "Bo", "Émile", "Eve", "Łukasz", "Mo", "O'Neil", "Øystein", "s2", "s10", "Zoë"]
    assert sorted(set(names), key=in_reading_order) == names


def test_names_with_commas_are_listed_unambiguously():
    assert listed(["van der Berg, Anna", "Zoë", "Bo"]) == "van der Berg, Anna; Zoë and Bo"


@pytest.mark.slow
def test_a_browser_sorts_and_searches_the_class_and_prints_both_pages_whole(browser, tmp_path):
    marks = {"Ann": 0, "van der Berg, Anna": 6, "Zoë": 3}
    write(tmp_path, [*(graded(*each, "slip") for each in marks.items()), to_review("Zz")])
    long = failing("ex1", 2, "0.123456, " * 60)
    (tmp_path / "own.html").write_text(page_for(long, {"ex1": Source("a.py", CODE)}), "utf-8")
    with browser.new_page(viewport={"width": 700, "height": 800}) as page:
        page.goto((tmp_path / "index.html").as_uri())
        shown = page.locator(".students tbody td:first-child:visible").all_inner_texts
        page.get_by_role("button", name="Points").click()
        assert shown() == ["Ann", "Zoë", "van der Berg, Anna", "Zz"]
        page.keyboard.press("Enter")
        assert shown() == ["van der Berg, Anna", "Zoë", "Ann", "Zz"]
        page.get_by_role("searchbox").fill("ZOE")
        assert shown() == ["Zoë"]
        who = page.locator(".who li:visible").all_inner_texts
        assert who() == []
        page.emulate_media(media="print")
        assert who() == list(marks)
        page.goto((tmp_path / "own.html").as_uri())
        assert page.locator(".listing").is_visible()
        cut = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
        assert page.eval_on_selector_all("pre", cut) == 0
