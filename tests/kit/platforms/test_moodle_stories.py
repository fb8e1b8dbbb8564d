"""Whole stories with Moodle's files, in the forms that Moodle 5.0 writes."""

from dataclasses import replace

import pytest
from support.instructor import EX1, TRACE, VALUES, VECTORS, Instructor, Refused, work
from support.platform_files import Participant, moodle_folder, worksheet

RIGHT, BLANK = work(), work(wrong=[TRACE, VALUES, VECTORS])
ZERO = "0.000001"
ON_TIME = "Monday, 28 December 2026, 11:00 AM"
LATER = {
    "status": "Submitted for grading - 3 days 20 hours late -  - ",
    "modified": "Friday, 1 January 2027, 8:32 AM",
}
CLASS = {
    1: Participant(1, "Zoë Müller", modified=ON_TIME),
    2: Participant(2, "小明 王", modified=ON_TIME),
    3: Participant(
        3,
        "Ana Silva",
        status="Submitted for grading - 1 day late -  - ",
        modified="Tuesday, 29 December 2026, 12:30 PM",
    ),
    4: Participant(
        4,
        "Ana Silva",
        status="Submitted for grading - Extension granted until: Thursday, 31 December 2026",
        modified="Wednesday, 30 December 2026, 12:00 PM",
    ),
    5: Participant(5, "Di Ek", status="No submission - Assignment is overdue by: 3 days 20 hours"),
}
WORK = {1: RIGHT, 2: BLANK, 3: RIGHT, 4: RIGHT}
MARKS = ["100.00", ZERO, "80.00", "100.00", ""]
TEAMS = [
    Participant(number, f"S {number}", group=group)
    for number, group in [(2, "Team A"), (3, "Team A"), (1, "Team B"), (4, "Team B")]
]


@pytest.fixture
def teacher(tmp_path):
    instructor = Instructor(tmp_path)
    instructor.configure('modules = ["ex1"]\ndue = 2026-12-28T12:00:00Z\nlate_percent_a_day = 10')
    return instructor


def grade(teacher, people, files, blind=False):
    teacher.collect(files)
    (teacher.home / "Grades.csv").write_bytes(worksheet(list(people), blind).encode())
    return teacher.grade("--gradebook", "Grades.csv")


def download(texts, blind=False):
    folders = {n: moodle_folder("Participant" if blind else CLASS[n].name, n) for n in texts}
    return {f"{folders[n]}{EX1}.py": text for n, text in texts.items()}


def changed(**changes):
    """The class, with these changes to participants p1, p2 and so on."""
    return [replace(each, **changes.get(f"p{n}", {})) for n, each in CLASS.items()]


def marks(teacher):
    return list(teacher.column("Grade", "moodle.csv", "Identifier").values())


def pages(teacher):
    files = teacher.pages_in("moodle-feedback.zip")
    return {
        name.removesuffix("_assignsubmission_file_feedback.html"): who
        for name, who in files.items()
    }


@pytest.mark.parametrize("separator", ["/", "_"], ids=["in folders", "not in folders"])
def test_individual_work_with_lateness_an_extension_and_namesakes(teacher, separator):
    files = {name.replace("/", separator): text for name, text in download(WORK).items()}
    said = grade(teacher, CLASS.values(), files)
    assert marks(teacher) == MARKS and not teacher.reviews()
    assert pages(teacher) == {f"{CLASS[n].name}_{n}": f"{CLASS[n].name}_{n}" for n in WORK}
    assert "moodle-feedback.zip before moodle.csv" in said and "anonymous" not in said


def test_a_regrade_replaces_the_kits_marks_and_asks_about_a_persons(teacher):
    grade(teacher, CLASS.values(), download(WORK))
    teacher.command("sent", teacher.out)
    people = changed(
        p1={"grade": "95.00"},
        p2={"grade": "0.00", **LATER},
        p3={"grade": "80.00"},
        p4={"grade": "75.00"},
    )
    said = grade(teacher, people, download(WORK | {2: RIGHT}))
    assert marks(teacher) == ["", "60.00", "80.00", "", ""] and "Allow updating" in said
    assert teacher.reviews() == {"Zoë Müller_1": "gradebook", "Ana Silva_4": "gradebook"}
    assert list(pages(teacher)) == ["小明 王_2"]


def test_a_bonus_does_not_take_a_mark_above_what_moodle_imports(teacher):
    grade(teacher, CLASS.values(), download(WORK))
    teacher.adjust("Zoë Müller_1,bonus,1,,")
    assert "does not import higher marks (1): Zoë Müller_1" in teacher.grade()
    assert marks(teacher) == MARKS and teacher.column()["Zoë Müller_1"] == "10"


def test_a_reopened_attempt_counts_only_once_something_is_handed_in(teacher):
    grade(teacher, CLASS.values(), download(WORK))
    reopened = LATER | {"status": "Reopened - 3 days 20 hours late -  - "}
    people = changed(p1=reopened, p2=LATER, p4=LATER)
    grade(teacher, people, download({2: RIGHT, 3: RIGHT, 4: RIGHT}))
    assert marks(teacher) == ["", "60.00", "80.00", "60.00", ""]
    assert teacher.column()["Zoë Müller_1"] == "9" and "Zoë Müller_1" not in pages(teacher)


def test_going_back_to_earlier_files_is_the_latest_attempt(teacher):
    for text, time in [(RIGHT, "9:00"), (BLANK, "10:00"), (RIGHT, "11:00")]:
        people = changed(p1={"modified": ON_TIME.replace("11:00", time)})
        grade(teacher, people, download({1: text}))
        assert marks(teacher)[0] == ("100.00" if text == RIGHT else ZERO)


def test_anonymous_work_stays_the_same_students_once_identities_are_revealed(teacher):
    said = grade(teacher, CLASS.values(), download(WORK, blind=True), blind=True)
    assert marks(teacher) == MARKS and "The pages in moodle-feedback.zip show the marks" in said
    grade(teacher, changed(p1={"grade": "100.00"}, p3={"grade": "80.00"}), download(WORK))
    assert marks(teacher) == MARKS and len(teacher.column()) == len(pages(teacher)) == 4


@pytest.mark.parametrize("blind", [False, True])
def test_each_group_gets_its_own_mark_and_page_where_its_id_is_a_participants(teacher, blind):
    texts = {"Team A_1": RIGHT, "Team B_2": BLANK, "Default group": work(version=1)}
    files = {f"{name}_assignsubmission_file/{EX1}.py": text for name, text in texts.items()}
    said = grade(teacher, [*TEAMS, Participant(5, "S 5", group="Default group")], files, blind)
    assert marks(teacher) == ["100.00", "100.00", ZERO, ZERO, "100.00"]
    assert pages(teacher) == {"Team A_1": "Team A", "Team B_2": "Team B"}
    assert "cannot reach a group that has no number (1)" in said


@pytest.mark.parametrize(("other", "numbers"), [("Team A", [1, 2]), ("Team_A", [2])])
def test_groups_whose_folders_have_the_same_name_get_no_mark_and_no_page(teacher, other, numbers):
    people = [replace(each, group=other) if each.group == "Team B" else each for each in TEAMS]
    people.append(Participant(5, "S 5", group="Team C"))
    teacher.configure('modules = ["ex1"]')
    teams = [("Team C", 3), *(("Team A", number) for number in numbers)]
    said = grade(teacher, people, {f"{moodle_folder(*team)}{EX1}.py": RIGHT for team in teams})
    assert marks(teacher) == ["", "", "", "", "100.00"] and "has no row for them" in said
    assert "No moodle-feedback.zip" in said or list(pages(teacher)) == ["Team C_3"]


def test_a_decision_is_for_one_member_or_for_the_whole_group(teacher):
    files = {f"{moodle_folder(*team)}{EX1}.py": RIGHT for team in [("Team A", 1), ("Team B", 2)]}
    grade(teacher, TEAMS, files)
    teacher.adjust("Team B,,4.5,,", "S 3,,0,,Did not take part.")
    teacher.grade()
    assert marks(teacher) == ["100.00", ZERO, "50.00", "50.00"]


def test_up_to_moodle_4_0_each_member_has_a_folder_and_a_page(teacher):
    folders = [moodle_folder(f"Team A-S {number}", number) for number in (2, 3)]
    grade(teacher, TEAMS, {f"{folder}{EX1}.py": RIGHT for folder in folders})
    assert marks(teacher) == ["100.00", "100.00", "", ""]
    assert list(pages(teacher)) == ["Team A-S 2_2", "Team A-S 3_3"]


def test_without_a_worksheet_there_is_no_zip_and_the_command_says_why(teacher):
    teacher.configure('modules = ["ex1"]')
    teacher.collect({f"{moodle_folder('Team A', 1)}{EX1}.py": RIGHT})
    assert "No moodle-feedback.zip: only the grading worksheet links" in teacher.grade()
    assert not list(teacher.out.glob("moodle*"))


def test_another_assignments_worksheet_is_refused(teacher):
    with pytest.raises(Refused, match="no row for any student"):
        grade(teacher, [Participant(11, "Zoë Müller")], download(WORK))
