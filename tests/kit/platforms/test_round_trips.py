"""Each platform's download coming in, and its sheet and feedback going back."""

import json
import zipfile

import pytest
from support.instructor import EX1, EX2, TRACE, VECTORS, Instructor, Refused, work
from support.messy_uploads import write_tree, zipped
from support.platform_files import canvas_export
from support.the_kit import curriculum

from eigencheck.tasks.handout_record import RECORD
from eigenlings.intake import open_class

FILE = f"{EX1}.py"
RIGHT, PARTLY = work(), work(wrong=[VECTORS])  # 9 and 5 points, of 9
DUE, PENALTY = "due = 2027-02-01T23:59:00-05:00", "late_percent_a_day = 10"
ENGLISH = (
    'Identifier,"Full name","Email address",Status,Grade,"Maximum grade",'
    '"Grade can be changed","Last modified (grade)","Feedback comments"\n'
)


@pytest.fixture
def teacher(tmp_path):
    instructor = Instructor(tmp_path)
    instructor.configure(f'modules = ["ex1"]\n{DUE}\n{PENALTY}')
    return instructor


def fill(teacher, gradebook, files=None, encoding="utf-8"):
    if files:
        teacher.collect(files)
    (teacher.home / "w.csv").write_bytes(gradebook.encode(encoding))
    return teacher.grade("--gradebook", "w.csv")


def from_moodle(name, number, text=RIGHT):
    return {f"{name}_{number}_assignsubmission_file/{FILE}": text}


def row(number, name, grade="", maximum="18.00", status="Submitted for grading", comment=""):
    return (
        f"Participant {number},{name},p{number}@x.org,{status},{grade},{maximum},Yes,-,{comment}\n"
    )


def in_moodle(teacher):
    return list(teacher.column("Grade", "moodle.csv", "Identifier").values())


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["team_1_4501_9001_a.py", "team_1_4501_9002_b.py"], {"team_1_4501": ["a.py", "b.py"]}),
        ([f"team_1_LATE_4501_9001_{FILE}"], {"team_1_4501": [FILE]}),
        (["ada_4501_9001_20270001_a.py"], {"ada_4501": ["20270001_a.py"]}),
        (["ada_7_9001_1_a.py", "bo_8_9002_a.py"], {"ada_7": ["1_a.py"], "bo_8": ["a.py"]}),
        ([f"ada_7_88_{EX1}-3f2b8c1e-77aa-4c0d-9b1e-0a1b2c3d4e5f.py"], {"ada_7": [FILE]}),
    ],
)
def test_canvas_names(tmp_path, names, found):
    with open_class(write_tree(tmp_path, dict.fromkeys(names, "")), curriculum.modules) as uploads:
        assert {each.student: [node.name for node in each.nodes] for each in uploads} == found


def in_canvas(teacher):
    return {row[1]: row[-1] for row in teacher.rows("canvas.csv")[2:]}


def canvas_pages(teacher):
    with zipfile.ZipFile(teacher.out / "canvas-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def export(*marks):
    return canvas_export([(f"S, {n}", n, f"s{n}", mark) for n, mark in enumerate(marks, 7)])


def test_a_regrade_keeps_speedgraders_marks_and_sends_only_the_pages_that_changed(teacher):
    files = {f"{name}_{n}_{n}00_{FILE}": PARTLY for n, name in enumerate("abcd", 7)}
    fill(teacher, export("", "", "EX", ""), files)
    assert in_canvas(teacher) == {"7": "10.00", "8": "10.00", "10": "10.00"}
    teacher.command("sent", teacher.out)
    del files[f"a_7_700_{FILE}"]
    fill(teacher, export("10.00", "13.00", "EX", "10.00"), files | {f"a_7_2000_{FILE}": RIGHT})
    assert in_canvas(teacher) == {"7": "18.00", "10": "10.00"}
    assert list(canvas_pages(teacher)) == ["a_7_2000_feedback.py"]
    teacher.resolve("gradebook", "adopt")
    assert teacher.column() == {"a_7": "9", "b_8": "6.5", "c_9": "", "d_10": "5"}


def test_canvass_own_late_penalty_is_not_sent_back_to_be_taken_again(teacher):
    teacher.configure(f'modules = ["ex1"]\n{PENALTY}\nplatform_late_policy = true')
    fill(teacher, export("", ""), {f"a_LATE_7_700_{FILE}": RIGHT, f"b_8_800_{FILE}": RIGHT})
    assert in_canvas(teacher) == {"7": "18.00", "8": "18.00"}
    assert "its own late penalty" in fill(teacher, export("14.40", "18.00"))
    assert in_canvas(teacher) == {"8": "18.00"}


@pytest.mark.parametrize("adopts", [False, True])
def test_a_groups_regrade_is_not_undone_by_a_partners_row(teacher, adopts):
    fill(teacher, export("", ""), {f"reds_7_700_{FILE}": PARTLY})
    fill(teacher, export("10.00", "10.00"))
    if adopts:
        teacher.resolve("gradebook", "adopt")
    fill(teacher, export("10.00", "10.00"), {f"reds_7_701_{FILE}": RIGHT})
    assert in_canvas(teacher) == {"7": "18.00"}


def test_a_canvas_group_shares_its_mark_and_a_page_with_nothing_private(teacher):
    teacher.configure('modules = ["ex1"]\ngroups = "pairs.csv"')
    (teacher.home / "pairs.csv").write_text("student,group\ns7,Reds\ns8,Reds\n")
    fill(teacher, export("", ""), {f"reds_7_700_{FILE}": PARTLY})
    said = fill(teacher, export("10.00", "10.00"), {f"reds_8_701_{FILE}": work(wrong=[TRACE])})
    assert in_canvas(teacher) == {"7": "14.00", "8": "14.00"} and "individually" not in said
    teacher.adjust("Reds,,8,,Agreed.", "s7,final,4,,You were ill.")
    assert "individually" in teacher.grade()
    assert in_canvas(teacher) == {"7": "8.00", "8": "16.00"}
    assert not any("ill." in page for page in canvas_pages(teacher).values())
    assert "You were ill." in teacher.feedback("reds_7")


def test_groups_with_numbered_names_get_their_rows_only_from_the_export(teacher):
    names = ["team_1_7_701", "team_2_8_801", "cy_9_901"]
    teacher.collect({f"{name}_{FILE}": RIGHT for name in names})
    assert "add --gradebook to resolve it (2)" in teacher.grade()
    assert in_canvas(teacher) == {"9": "9"}
    fill(teacher, export("", "", ""))
    assert in_canvas(teacher) == dict.fromkeys("789", "18.00")
    assert [name.split("_")[1:3] for name in canvas_pages(teacher)] == [
        ["9", "901"],
        ["7", "701"],
        ["8", "801"],
    ]


def test_an_anonymous_download_gets_no_canvas_sheet(teacher):
    teacher.collect({f"anon_x7Kq2_88_{FILE}": RIGHT})
    assert "anonymous" in teacher.grade()
    assert not list(teacher.out.glob("canvas*"))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@A1", "a;=1", '=cmd|"><b>\x1b[2J\u202e'])
def test_names_stay_text_in_sheets_and_the_terminal(teacher, name):
    teacher.collect({f"{name}_1_2_{FILE}": RIGHT})
    teacher.grade()
    teacher.adjust("1,,3,,")
    assert all(line.isprintable() for line in teacher.grade().split("\n"))
    assert teacher.canvas() == {"1": "3"}
    for sheet in ("grades.csv", "canvas.csv", "adjustments.csv"):
        for delimiter in ",;":
            cells = teacher.rows(sheet, delimiter)[-1]
            assert not any(cell.strip().startswith(tuple("=+-@")) for cell in cells)


def test_a_right_answer_to_a_short_handout_gets_all_of_moodles_marks(teacher):
    teacher.configure("")
    packed = {FILE: RIGHT, RECORD: json.dumps({"assignment": "eigenlings", "modules": [EX1]})}
    upload = {"Al_1_assignsubmission_file/submission.zip": zipped(packed)}
    fill(teacher, ENGLISH + row(1, "Al", maximum="100.00"), upload)
    assert in_moodle(teacher) == ["100.00"]


def test_the_kits_mark_is_known_where_moodle_shows_no_decimals(teacher):
    fill(teacher, ENGLISH + row(1, "Al", "", "100"), from_moodle("Al", 1, PARTLY))
    fill(teacher, ENGLISH + row(1, "Al", "56", "100"), from_moodle("Al", 1))
    assert in_moodle(teacher) == ["100.00"]


def test_moodle_says_whose_is_a_draft(teacher):
    said = fill(
        teacher, ENGLISH + row(1, "Al", status="Draft (not submitted)"), from_moodle("Al", 1)
    )
    assert "only a draft on the platform (1): Al_1" in said


def test_the_penalty_is_taken_off_unless_it_is_left_to_the_platform(teacher):
    rows = row(1, "Al", status="Submitted for grading - 1 day 3 hours late") + row(2, "Bo")
    fill(teacher, ENGLISH + rows, from_moodle("Al", 1) | from_moodle("Bo", 2))
    assert (teacher.column("late")["Al_1"], in_moodle(teacher)) == ("2", ["14.40", "18.00"])
    teacher.configure(f'modules = ["ex1"]\n{PENALTY}\nplatform_late_policy = true')
    teacher.grade()
    assert in_moodle(teacher) == ["18.00", "18.00"]


def test_work_that_is_newer_than_the_worksheet_waits_for_a_new_one(teacher):
    teacher.configure(f'modules = ["ex1"]\n{PENALTY}')
    teacher.collect(first := from_moodle("Al", 1, PARTLY) | from_moodle("Cy", 3))
    assert "Only Moodle's worksheet says" in teacher.grade()
    old = ENGLISH + row(1, "Al") + row(2, "Bo", status="No submission") + row(3, "Cy")
    fill(teacher, old)
    said = fill(teacher, old, first | from_moodle("Al", 1) | from_moodle("Bo", 2))
    assert "no worksheet" in said and in_moodle(teacher) == ["", "", "18.00"]
    late = "Submitted for grading - 5 mins 3 secs late"
    fill(teacher, ENGLISH + row(1, "Al", status=late) + row(2, "Bo", status=late) + row(3, "Cy"))
    assert in_moodle(teacher) == ["16.20", "16.20", "18.00"]


def test_lateness_in_another_language_is_not_taken_for_none(teacher):
    worksheet = (
        "ID,Name,Status,Bewertung,Bestwertung,Änderbar\n"
        "Teilnehmer/in1,Al,Zur Bewertung abgegeben - 2 Tage zu spät,,9.00,Ja\n"
        "Teilnehmer/in2,Bo,Zur Bewertung abgegeben - Bewertet,,9.00,Ja\n"
    )
    assert "Review Al_1" in fill(teacher, worksheet, from_moodle("Al", 1) | from_moodle("Bo", 2))
    assert teacher.column() == {"Al_1": "", "Bo_2": "9"}


@pytest.mark.parametrize(
    "worksheet",
    [
        "\ufeffID;Name;Institution;Jahrgang;Status;Bewertung;Bestwertung;Änderbar;Zuletzt\r\n"
        "Teilnehmer/in12;Zoë Müller;;2024;Abgegeben;{};18,00;Ja;-\r\n",
        "ID;Name;Status;Bewertung;Bestwertung;Änderbar;Late days;Abzug\r\n"
        "Teilnehmer/in12;Zoë Müller;Abgegeben;{};18,00;Ja;;10\r\n",
        "Identifier,Full name,Grade,Note,Maximum Grade,Late days,Penalty\r\n"
        "Participant 12,Zoë Müller,{},,18,,0.5\r\n",
    ],
)
def test_a_worksheet_keeps_its_form_and_the_marks_land_in_their_own_column(teacher, worksheet):
    fill(teacher, worksheet.format(""), from_moodle("Zoë Müller", 12, PARTLY))
    mark = "10,00" if ";" in worksheet else "10.00"
    assert (teacher.out / "moodle.csv").read_bytes().decode() == worksheet.format(mark)


def test_plain_folders_fill_a_row_only_where_one_student_and_one_upload_fit(teacher):
    worksheet = ENGLISH + row(1, "Bo Li") + row(2, "Bo Li") + row(3, "Cy Do") + row(4, "Di")
    texts = {"Bo Li": RIGHT, "cy_do": RIGHT, "Di": RIGHT, "p4@x.org": PARTLY}
    fill(teacher, worksheet, {f"{name}/{FILE}": text for name, text in texts.items()})
    assert in_moodle(teacher) == ["", "", "18.00", ""]
    assert (teacher.reviews()["Bo Li"], teacher.reviews()["Di"]) == ("student", "attempt")


def test_a_bad_gradebook_is_refused_before_anything_is_written(teacher):
    with pytest.raises(Refused, match=r"cannot read w\.csv: it has two rows for 1"):
        fill(teacher, ENGLISH + row(1, "A") + row(1, "B"), from_moodle("A", 1))
    assert not teacher.out.exists()


def from_blackboard(user, time, files):
    start = f"Home_work 1_{user}_attempt_2027-02-{time}-00"
    receipt = {f"{start}.txt": f"Name: Some One ({user})\nAssignment: Home_work 1\n"}
    return receipt | {f"{start}_{name}": text for name, text in files.items()}


def test_blackboards_files_are_one_student_whose_last_attempt_counts(teacher):
    teacher.configure(f'modules = ["ex1", "ex2"]\n{PENALTY}')
    teacher.collect(
        from_blackboard("s_al", "01-10-00", {FILE: PARTLY, f"{EX2}.py": work(EX2)})
        | from_blackboard("s_al", "02-00-30", {FILE: RIGHT})
        | from_blackboard("s_bo", "01-23-59", {FILE: RIGHT})
        | from_blackboard("s_cy", "01-12-00", {})
    )
    assert "but no `due`" in teacher.grade() and teacher.reviews()["s_bo"] == "late"
    teacher.configure(f'modules = ["ex1", "ex2"]\n{DUE}\n{PENALTY}')
    teacher.grade()
    assert teacher.column() == {"s_al": "17.1", "s_bo": "9", "s_cy": ""}
    expected = [["Username", "eigenlings"], ["s_al", "17.1"], ["s_bo", "9"]]
    assert teacher.rows("blackboard.csv") == expected
    heading = "Home_work 1 [Total Pts: 38 Score] |664617"
    centre = (
        f'"Last Name"\t"Username"\t"Quiz [Total Pts: 5 Score] |1"\t"{heading}"\n'
        '"A"\t"s_al"\t"1"\t"Needs Grading"\n"B"\t"S_Bo"\t"2"\t"20.00"\n"D"\t"s_di"\t"3"\t""\n'
    )
    fill(teacher, centre, encoding="utf-16")
    expected = [["Last Name", "Username", heading], ["A", "s_al", "34.20"]]
    assert teacher.reviews()["s_bo"] == "gradebook"
    assert teacher.rows("blackboard.csv") == expected


@pytest.mark.parametrize("join", ["/", " - "])
def test_brightspace(teacher, join):
    starts = [
        "11-500 - Anna van der Berg - Feb 1, 2027 905 AM",
        "11-500 - Anna van der Berg - Feb 3, 2027 1205 AM",
        "12-500 - Bo Li - Feb 1, 2027 1159 PM",
        "13-500 - Cy Do - Feb 1, 2027 1200 PM",
    ]
    texts = [PARTLY, RIGHT, work(wrong=[TRACE]), RIGHT]
    files = {f"{start}{join}{FILE}": text for start, text in zip(starts, texts, strict=True)}
    teacher.collect(files | {"index.html": "<p>"})
    assert "add --gradebook" in teacher.grade()
    assert teacher.column() == {"Anna van der Berg_11": "7.2", "Bo Li_12": "7", "Cy Do_13": "9"}
    assert list(teacher.pages_in("brightspace-feedback.zip").items()) == [
        (f"{start} - feedback.html", who)
        for start, who in zip(starts[1:], teacher.column(), strict=True)
    ]
    item = "HW Points Grade <Numeric MaxPoints:90>"
    header = f"OrgDefinedId,Last Name,First Name,{item},End-of-Line Indicator"
    rows = ["#01,van der Berg,Anna,{},#", "#02,Li,Bo,{},#", "#03,Do,Cy,,#", "#04,Do,Cy,,#"]
    said = fill(teacher, "\n".join([header, *rows]).format("", ""))
    expected = "\n".join([header, *rows[:2]]).format("72.00", "70.00")
    assert (teacher.out / "brightspace.csv").read_text().strip() == expected
    assert "has no row for them (1): Cy Do_13" in said


METADATA = """\
---
submission_1:
  :submitters:
  - :name: Zoë Müller
    :sid: 007
    :email: z@x.org
  - :name: Bo Li
    :sid:
    :email: b@x.org
  :created_at: 2027-02-02 04:59:00.000000000 Z
  :results:
    output: |
      :submitters: forged
  :history:
  - :created_at: 2027-02-09 00:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: Cy Do
    :sid: '3'
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2027-02-02 05:00:00.123456000 Z
    zone: !ruby/object:ActiveSupport::TimeZone
      name: Etc/UTC
    time: *1
"""


def test_gradescopes_export_is_named_and_dated_by_its_metadata(teacher):
    files = {f"submission_1/{FILE}": PARTLY, f"submission_2/{FILE}": RIGHT}
    files |= {"submission_metadata.yml": METADATA}
    teacher.collect({f"assignment_5_export/{name}": text for name, text in files.items()})
    teacher.grade()
    assert teacher.column() == {"Bo Li_b@x.org": "5", "Cy Do_3": "8.1", "Zoë Müller_007": "5"}
    teacher.collect(files | {"submission_metadata.yml": "submission_1: [}"})
    with pytest.raises(Refused, match="export the submissions again"):
        teacher.grade()
