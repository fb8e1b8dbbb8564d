"""Markers mark written answers on an offline page, and their files become decisions."""

import pytest
from bs4 import BeautifulSoup
from support.instructor import EX1, EX3, Instructor, work
from support.the_kit import curriculum

from eigenlings.content.questions import module_questions
from eigenlings.marks.decisions import token
from eigenlings.written.marks_files import COLUMNS, REQUIRED

pytestmark = pytest.mark.slow

TASK = f"{EX1}.written"
ANSWERS = {
    "ada": r"They stay: $\lambda_1 = \frac{7 + 5}{2}$.",
    "=zoë": "<img src=x onerror=alert(1)></script> Mirrored.",
    "cy": "No idea.",
    "blank": "",
}


class Course(Instructor):
    def hand_in(self, answers):
        files = {f"{student}/{EX1}.py": work() for student in answers}
        self.collect(files | {f"{s}/answers/{EX1}.md": text for s, text in answers.items()})
        return self.grade("--modules", EX1)

    @property
    def page(self):
        return self.out / "marking" / f"{EX1}.html"

    @property
    def cards(self):
        articles = BeautifulSoup(self.page.read_text(), "html.parser").find_all("article")
        return {card["data-student"]: card for card in articles}

    def saves(self, marker, marks, made="t1", name=None, items=""):
        """Write a file as the page would save it now."""
        rows = [COLUMNS]
        for student, mark in marks.items():
            card, (points, _, comment) = self.cards[student], mark.partition(" ")
            seen = [card["data-answer"], f"{made}{marker}", card["data-shown"]]
            rows.append([student, TASK, points, comment, marker, *seen, items, "2"])
        self.save(f"marking/{name or marker}.csv", rows)

    def saves_as_0_2(self, marker, points, comment, made, replaces=""):
        row = ["ada", TASK, points, comment, marker, self.cards["ada"]["data-answer"], made]
        self.save(f"marking/{marker}.csv", [REQUIRED, [*row, replaces]])


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    course.configure("written = true")
    assert "To mark: 3 of 3" in course.hand_in(ANSWERS)
    return course


def test_an_unmarked_answer_is_pending_and_a_mark_is_taken_once(course):
    assert course.column() == {"ada": "", "'=zoë": "", "cy": "", "blank": "9"}
    course.saves("tom", {"ada": "1,5 Say why."})
    assert "To mark: 2 of 3" in course.grade()
    assert course.adjustments() == [f"ada,{TASK},1.5,,Say why."]
    assert course.column()["ada"] == "10.5" and "Say why." in course.feedback("ada")
    course.type("ada", "withdraw", "action", "adjustments.csv")
    course.grade()
    assert "To mark: 3 of 3" in course.grade()


def test_markers_who_agree_give_one_mark_with_both_comments(course):
    course.saves("tom", {"ada": "2 Good."})
    course.saves("ann", {"ada": "2 Neat."})
    course.grade()
    assert course.column()["ada"] == "11"
    assert "Good." in course.feedback("ada") and "Neat." in course.feedback("ada")


def test_a_markers_last_word_counts_whenever_its_file_arrives(course):
    course.saves("tom", {"ada": "1", "cy": ""}, "t2")
    unreloaded = course.page.read_bytes()
    course.grade()
    (course.out / "marking" / "tom.csv").unlink()
    course.saves("tom", {"ada": "0", "cy": "2"}, "t1", "tom (1)")
    course.grade()
    assert course.adjustments() == [f"ada,{TASK},1,,"]
    course.page.write_bytes(unreloaded)
    course.saves("tom", {"ada": "2"}, "t3", "tom (2)")
    course.grade()
    assert course.adjustments() == [f"ada,{TASK},2,,"]


def test_a_cleared_mark_stops_counting_and_a_comment_needs_no_points(course):
    course.saves("tom", {"ada": "2", "cy": "1"})
    course.grade()
    course.saves("ann", {"ada": "", "cy": " Ask me."}, "t2")
    assert "To mark: 3 of 3" in course.grade()
    assert course.column()["ada"] == course.column()["cy"] == ""
    assert "Ask me." in course.feedback("cy")
    assert course.cards["cy"].select_one(".comment")["value"] == "Ask me."


@pytest.mark.parametrize("settled", ["on the page", "on a page of 0.2.0", "by resolve"])
def test_a_conflict_is_a_review_item_and_settling_it_keeps_both_comments(course, settled):
    course.saves("tom", {"ada": "2 Good."})
    course.saves("ann", {"ada": "0 Wrong line."})
    assert "ann gave 0 and tom gave 2" in course.grade()
    assert course.reviews() == {"ada": "markers"} and course.column()["ada"] == ""
    if settled == "on the page":
        offered = course.cards["ada"].select_one(".comment")["value"]
        course.saves("lee", {"ada": f"1 {offered}"}, "t2")
    elif settled == "by resolve":
        course.resolve("markers", "1")
    else:
        course.saves_as_0_2("lee", "1", "", "t2", "t1tom t1ann")
    course.grade()
    assert course.reviews() == {} and course.column()["ada"] == "10"
    assert "Good." in course.feedback("ada") and "Wrong line." in course.feedback("ada")


def test_a_mark_that_stands_is_replaced_only_by_one_who_saw_it(course):
    course.saves("tom", {"ada": "2"})
    course.adjust(f"ada,{TASK},1,,")
    course.grade()
    assert course.reviews() == {"ada": "markers"}
    course.saves("tom", {"ada": "2"}, "t2")
    course.grade()
    assert course.column()["ada"] == "11"


def test_a_file_of_0_2_replaces_the_mark_that_its_page_showed(course):
    course.adjust(f"ada,{TASK},1,,Half  right.")
    course.grade()
    course.saves_as_0_2("tom", "2", "Good.", "t1", token(1.0, ["Half", "right."]))
    course.grade()
    assert course.adjustments() == [f"ada,{TASK},2,,Good."]


def test_a_file_and_an_edited_copy_of_it_are_a_conflict(course):
    course.saves("tom", {"ada": "2"})
    course.saves("tom", {"ada": "1"}, name="edited")
    course.grade()
    assert course.reviews() == {"ada": "markers"}


def test_a_mark_is_for_the_answer_that_the_marker_saw(course):
    course.saves("tom", {"ada": "2", "cy": "0"})
    told = course.hand_in(ANSWERS | {"cy": "Now I know."})
    assert "To mark: 2 of 3" in told and "so mark again: cy" in told
    assert course.column()["cy"] == ""
    course.saves("tom", {"cy": "0"}, "t2")
    assert "so mark again" not in course.grade()
    assert course.column()["cy"] == "9"


def test_late_work_changes_no_answers_number(course):
    before = {student: card["id"] for student, card in course.cards.items()}
    course.hand_in(ANSWERS | {"blank": "Now I know."} | {f"late{n}": "Sorry." for n in range(5)})
    now = {student: card["id"] for student, card in course.cards.items()}
    assert before.items() < now.items()
    assert list(now.values()) == [f"answer-{number}" for number in range(1, 10)]


def test_a_groups_answer_is_marked_once(course):
    (course.home / "pairs.csv").write_text("student,group\ncy,Team 1\ndi,Team 1\n")
    course.configure('written = true\ngroups = "pairs.csv"')
    assert "To mark: 3 of 3" in course.grade()
    course.saves("tom", {"Team 1": "1"})
    course.grade()
    assert course.column()["cy"] == course.column()["di"] == "10"


def test_a_mark_keeps_its_items_and_its_share_when_the_points_change(course):
    course.saves("tom", {"ada": "1.25"}, items="eigenvalues=0.5 meaning=0.5")
    course.configure(f'written = true\n[points]\n"{TASK}" = 4')
    course.grade()
    assert course.column()["ada"] == "11.5"
    assert "The eigenvalues stay the same." in course.feedback("ada")


def test_an_answer_to_an_earlier_wording_is_shown_with_that_wording_and_no_rubric(tmp_path):
    course, (question, *_) = Course(tmp_path), module_questions(curriculum, EX3)
    course.configure("written = true")
    answers = {"old": f"{question.former.text}\n\nBecause.", "new": "Because."}
    course.collect({f"{student}/answers/{EX3}.md": text for student, text in answers.items()})
    course.grade("--modules", EX3)
    page = BeautifulSoup((course.out / "marking" / f"{EX3}.html").read_text(), "html.parser")
    assert [card["data-student"] for card in page.select("article:has(.rubric)")] == ["new"]
    assert "earlier wording" in page.aside.text and len(page.select("article")) == 2


def test_a_bad_file_or_row_is_told_and_spoils_no_other(course):
    course.saves("tom", {"ada": "3", "cy": "1"})
    course.save("marking/roster.csv", [["student", "name"]])
    told = course.grade()
    assert "line 2 (3 points is above this question's maximum of 2" in told
    assert "roster.csv was left out" in told
    assert course.adjustments() == [f"cy,{TASK},1,,"]


def test_answers_that_do_not_count_yet_are_told_of_and_kept(tmp_path):
    course = Course(tmp_path)
    assert "written = true" in course.hand_in(ANSWERS)
    assert not course.page.exists()
    course.configure("written = true")
    assert "To mark: 4 of 4" in course.hand_in({"late": "Sorry."})


def test_marking_by_keyboard_survives_a_reload(course, browser):
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog))
    page.goto(course.page.as_uri())
    order = [student.replace("=", "'=") for student in course.cards]
    assert page.locator("article mfrac").is_visible() and not page.locator("img").count()
    assert "old line" in page.inner_text("aside") and "ada" not in page.inner_text("section")
    page.keyboard.type('Tom\n12343c=why; "so", é\n')  # item 3 is applied and taken off again
    page.keyboard.type("p7\n")  # too many points: it stays there
    page.keyboard.press("Backspace")
    page.keyboard.type("0,25\n")
    page.reload()
    page.keyboard.type("0\n")
    assert page.inner_text("#progress") == "3 of 3 marked, 3 not saved"
    with page.expect_download() as saved:
        page.keyboard.press("Control+s")
    saved.value.save_as(course.page.with_name(saved.value.suggested_filename))
    course.grade()
    assert [course.column(TASK)[student] for student in order] == ["1.5", "0.25", "0"]
    assert course.column("reason", "adjustments.csv")[order[0]] == '\'=why; "so", é'
    assert len(course.cards[order[0].lstrip("'")].select("[checked]")) == 3

    # The page now shows what stands, not what the browser remembers.
    course.adjust(f"{order[1]},{TASK},1,,")
    course.grade()
    page.reload()
    assert page.locator(".given").nth(1).input_value() == "1"
    page.check("#names")
    assert "ada" in page.inner_text("section") and not trouble
    page.close()
