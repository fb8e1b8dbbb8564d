"""One student for all the ids that uploads, gradebooks, the roster and the groups give."""

import random

import pytest
from support.platform_files import (
    Participant,
    book,
    canvas_export,
    moodle_folder,
    submitters,
    worksheet,
)

from eigenlings.errors import UsageError
from eigenlings.platforms import Account, new_gradebook
from eigenlings.students import (
    AmbiguousName,
    GroupMember,
    RosterEntry,
    join_class,
    match_term,
    read_groups,
    read_roster,
)

EXPORT = book(
    canvas_export(
        [
            ("Lovelace, Ada", 7, "ada", ""),
            ("Silva, Ana", 8, "as1", ""),
            ("Silva, Ana", 9, "as2", ""),
        ]
    )
)


def uploads_of(class_list):
    return {label: student.submitters for label, student in class_list.students.items()}


def found(class_list, text):
    return [student.label for student in class_list.find(text)]


def moodle(people, *folders, **form):
    uploads = submitters(*(moodle_folder(*folder) for folder in folders))
    return join_class(uploads, [book(worksheet(people, **form))])


def test_a_student_is_found_by_any_id_and_by_a_unique_name():
    roster = [RosterEntry("0071", "Ada Lovelace", ("ADA", "ada@x.org")), RosterEntry("0099", "Di")]
    uploads = submitters("lovelaceada_7_70_a.py", "ada@x.org/")
    class_list = join_class(uploads, [EXPORT], roster)
    assert uploads_of(class_list) == {
        "0099": (),
        "lovelaceada_7": ("lovelaceada_7", "ada@x.org"),
        "silvaana_8": (),
        "silvaana_9": (),
    }
    for text in (
        "LovelaceAda_7",
        "7",
        "71",
        "ada",
        " ada  lovelace",
        "Lovelace, Ada",
        "ada_lovelace",
    ):
        assert found(class_list, text) == ["lovelaceada_7"]
    assert found(class_list, "Lovelace") == [] and class_list.unclear == []
    with pytest.raises(AmbiguousName, match="silvaana_8 and silvaana_9"):
        class_list.find("Ana Silva")


def test_a_folder_that_fits_two_students_goes_to_neither():
    class_list = join_class({"Ana Silva": None}, [EXPORT])
    assert class_list.students["Ana Silva"].rows == {}
    assert [case.students for case in class_list.unclear] == [
        ("Ana Silva", "silvaana_8", "silvaana_9")
    ]


def test_the_same_name_does_not_join_students_whose_ids_differ():
    roster = [RosterEntry("as1", "Ana Silva"), RosterEntry("ada2", "Ada Lovelace")]
    assert found(join_class({}, [EXPORT], roster), "ada") == ["lovelaceada_7"]


def test_a_roster_that_contradicts_the_gradebook_is_reported():
    class_list = join_class({}, [EXPORT], [RosterEntry("s1", "", ("ada", "as1"))])
    assert len(class_list.students) == 3 and "contradict" in class_list.unclear[0].reason


def test_a_value_that_many_students_share_is_no_id():
    roster = [RosterEntry(login, "", ("7", "lab A")) for login in ("as1", "as2")]
    class_list = join_class({}, [EXPORT], roster)
    assert list(class_list.students) == ["as1", "as2", "lovelaceada_7"] and not class_list.unclear


def test_earlier_labels_still_find_a_student():
    people = [Participant(21, "Ada King"), Participant(22, "Bo Li")]
    uploads = submitters(moodle_folder("Participant", 21), moodle_folder("Ada Byron", 21))
    class_list = join_class(uploads, [book(worksheet(people, blind=True)), book(worksheet(people))])
    assert list(class_list.students) == ["Bo Li_22", "Participant_21"]
    assert found(class_list, "Ada Byron_21") == found(class_list, "Ada King") == ["Participant_21"]
    assert (
        found(class_list, "Participant_22") == found(class_list, "Participant 22") == ["Bo Li_22"]
    )


@pytest.mark.parametrize("german", [False, True])
@pytest.mark.parametrize(
    "garble",
    [
        lambda name: name.encode().decode("cp437"),
        lambda name: name.encode().decode("cp1252", "replace"),
        lambda name: name.encode("ascii", "replace").decode(),
    ],
)
def test_a_name_garbled_by_a_zip_tool_still_gets_its_row(garble, german):
    people = [Participant(1, "Zoë Müller"), Participant(2, "小明 王"), Participant(3, "Дарья Ли")]
    class_list = moodle(people, *((garble(p.name), p.number) for p in people), german=german)
    assert {s.name for s in class_list.students.values() if s.submitters} == {
        p.name for p in people
    }
    teams = [Participant(1, "Al", group="Équipe 2"), Participant(2, "Bo", group="Équipe 1")]
    class_list = moodle(teams, (garble("Équipe 1"), 1), german=german)
    assert uploads_of(class_list) == {"Al_1": (), "Bo_2": (f"{garble('Équipe 1')}_1",)}


@pytest.mark.parametrize("german", [False, True])
def test_each_member_has_the_work_of_a_moodle_group(german):
    people = [Participant(n, f"S {n}", group="Reds" if n > 1 else "Blues") for n in (1, 2, 3)]
    class_list = moodle(people, ("Reds", 1), german=german)
    assert uploads_of(class_list) == {"S 1_1": (), "S 2_2": ("Reds_1",), "S 3_3": ("Reds_1",)}
    assert found(class_list, "reds") == found(class_list, "Reds_1") == ["S 2_2", "S 3_3"]
    assert class_list.students["S 1_1"].account is None  # its number would be read as a group's


def test_a_hyphen_in_two_names_makes_no_group():
    people = [Participant(1, "Jean-Luc Roy"), Participant(2, "Jean-Paul Roy")]
    students = moodle(people, *((each.name, each.number) for each in people)).students
    assert [(each.group, len(each.submitters)) for each in students.values()] == [(None, 1)] * 2


def test_a_groups_file_shares_uploads_and_reports_its_bad_rows():
    groups = [("ada", "P1"), ("as1", "p1"), ("Ana Silva", "P2"), ("nobody", "P2")]
    uploads = submitters("p1_7_70_a.py", "P1/", "P2/")
    class_list = join_class(uploads, [EXPORT], groups=[GroupMember(*row) for row in groups])
    shared = ("p1_7", "P1")
    assert uploads_of(class_list) == {
        "P2": ("P2",),
        "p1_7": shared,
        "silvaana_8": shared,
        "silvaana_9": (),
    }
    assert [case.students for case in class_list.unclear] == [("silvaana_8", "silvaana_9"), ()]


def test_a_groups_file_alone_can_add_a_partner():
    groups = [GroupMember("ada", "P1"), GroupMember("bo", "P1")]
    assert uploads_of(join_class({"ada": None}, groups=groups)) == {"ada": ("ada",), "bo": ("ada",)}


def test_a_canvas_group_with_a_numbered_name_is_settled_by_the_export_or_an_earlier_run():
    uploads = submitters("team_1_8_9001_a.py")
    assert join_class(uploads, [EXPORT]).students["team_1"].rows == {"canvas": "8"}
    uploads = {"team_1_8": Account("canvas", "team_1", "8")} | uploads
    (student,) = join_class(
        uploads, [new_gradebook("canvas", uploads.values(), "hw1", 9)]
    ).students.values()
    assert (student.label, student.rows) == ("team_1_8", {"canvas": "8"})


def test_brightspaces_namesakes_need_a_roster():
    export = book(
        "OrgDefinedId,Last Name,First Name,hw1 Points Grade,End-of-Line Indicator\n"
        "#1,van der Berg,Anna,,#\n#2,Do,Cy,,#\n#3,Do,Cy,,#\n"
    )
    names = ["11-5 - Anna van der Berg", "12-5 - Cy Do"]
    uploads = submitters(*(f"{name} - Feb 1, 2027 905 AM/" for name in names))
    for roster, row in [([], None), ([RosterEntry("3", "", ("12",))], "#3")]:
        class_list = join_class(uploads, [export], roster)
        assert [class_list.students[label].rows.get("brightspace") for label in uploads] == [
            "#1",
            row,
        ]
        assert bool(class_list.unclear) == (not roster)


def test_labels_are_safe_and_unique_in_any_order():
    roster = [RosterEntry(id) for id in ("a/b", "a_b", "A\\B", "../x", "ada")]
    results = []
    for seed in range(5):
        random.Random(seed).shuffle(roster)
        results.append(
            {label: s.ids for label, s in join_class({}, [EXPORT], roster).students.items()}
        )
    assert all(result == results[0] for result in results)
    assert len({label.casefold() for label in results[0]}) == 7
    assert not any("/" in label or label.startswith(".") for label in results[0])


def term(classes, roster=()):
    people = match_term(dict(enumerate(classes)), roster)
    return sorted((*person.labels.values(), *["?"] * person.is_unclear) for person in people)


def test_a_term_goes_by_email_where_moodle_renumbers_and_renames():
    def homework(start, *names):
        return moodle([Participant(start + n, name, f"{n}@x.org") for n, name in enumerate(names)])

    assert term(
        [homework(1, "Li Wei", "Wei Li", "Ada Byron"), homework(4, "Li Wei", "Wei Li", "Ada King")]
    ) == [
        ("Ada Byron_3", "Ada King_6"),
        ("Li Wei_1", "Li Wei_4"),
        ("Wei Li_2", "Wei Li_5"),
    ]


def test_a_term_without_ids_goes_by_exact_names_and_leaves_namesakes_open():
    def homework(start):
        names = enumerate(["Li Wei", "Wei Li", "Ana Silva", "Ana Silva"], start)
        return join_class(submitters(*(moodle_folder(name, number) for number, name in names)))

    assert term([homework(1), homework(5)]) == [
        *((f"Ana Silva_{number}", "?") for number in (3, 4, 7, 8)),
        ("Li Wei_1", "Li Wei_5"),
        ("Wei Li_2", "Wei Li_6"),
    ]


def test_canvas_and_nbgrader_add_up_by_login_or_through_the_roster():
    uploads, hub = submitters("lovelaceada_7_70_a.py"), {"ada": None}
    assert ("lovelaceada_7", "ada") in term([join_class(uploads, [EXPORT]), join_class(hub)])
    for roster in ([RosterEntry("ada", "", ("7",))], [RosterEntry("ada", "Ada Lovelace")]):
        classes = [join_class(each, roster=roster) for each in (uploads, hub)]
        assert term(classes, roster) == [("lovelaceada_7", "ada")]


def test_the_roster_and_groups_are_read_as_a_spreadsheet_saves_them(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(
        "\ufeffClass list\r\n\r\nName;Group;Student \r\nZoë\xa0Li;A; z1\r\n;;b2\r\n".encode()
    )
    assert read_roster(path) == [RosterEntry("z1", "Zoë Li", ("A",)), RosterEntry("b2")]
    assert read_groups(path) == [GroupMember("z1", "A")]


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (read_roster, "id,name\n1,A\n", "no column 'student'"),
        (read_roster, "student,name\n,A\n", "line 2 has no student"),
        (read_roster, "student,name\na,A\nA,B\n", "lines 2 and 3 are both for A"),
        (read_groups, "student,team\na,1\n", "no column 'group'"),
        (read_groups, "student,group\na,1\na,2\n", "put a in two groups"),
    ],
)
def test_a_bad_roster_or_groups_file_is_refused_with_the_cause(tmp_path, read, text, words):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UsageError, match=words):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize(
    "text", ["```csv\nstudent,name\nada,Ada\n```\n", "| student | name |\n|---|:-:|\n| ada | Ada |"]
)
def test_markdown_around_a_roster_is_no_student(tmp_path, text):
    (path := tmp_path / "roster.csv").write_text(text)
    assert read_roster(path) == [RosterEntry("ada", "Ada")]


def test_text_below_a_code_fence_is_refused(tmp_path):
    (path := tmp_path / "roster.csv").write_text("```\nstudent\nada\n```\nBest wishes\n")
    with pytest.raises(UsageError, match="line 4 is a Markdown code fence"):
        read_roster(path)


@pytest.mark.parametrize(("exact_ids", "labels"), [(False, ["ada"]), (True, ["Ada", "ada"])])
def test_letter_case_tells_students_apart_only_where_ids_are_exact(exact_ids, labels):
    assert list(join_class({"ada": None, "Ada": None}, exact_ids=exact_ids).students) == labels
