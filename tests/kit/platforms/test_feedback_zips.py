"""A page in a zip of feedback reaches only its own student or group, and opens.

Each importer's rule is modelled here from what the platform does with a file's name.
"""

import ast
import io
import random
import re
import zipfile
from collections import defaultdict

import nbformat
import pytest
from support.platform_files import (
    Participant,
    book,
    canvas_export,
    moodle_folder,
    submitters,
    worksheet,
)

from eigenlings.platforms import Delivery, UnsureOfReceiver, feedback_files, why_no_feedback
from eigenlings.platforms.page_formats import plain_text
from eigenlings.students import join_class

NAMES = [
    "Ana Silva",
    "Li Wei",
    "Wei Li",
    "Team A",
    "Jo-Ann Ek",
    "Jo-Bo Ek",
    "王 小明",
    "Zoë 2",
    "7 8",
]
GROUPS = ["Team A", "Team B", "Ana Silva", "C++", "C#", "Jo", "第一组", "第二组", "1", "2", "a_3_b"]


def delivered(platform, uploads, gradebook):
    """The files of the zip, each with the uploads that its page is about."""
    students = join_class(uploads, [gradebook] if gradebook else []).students.values()
    receivers = defaultdict(list)
    for student in students:
        if student.submitters and student.account:
            receivers[student.account].append(student)
    deliveries = [
        Delivery(account, [id for each in team for id in each.rows.values()], team[0].submitters[0])
        for account, team in receivers.items()
    ]
    files = feedback_files(platform, deliveries, gradebook)
    return {path: page.decode() for path, page in files.items()}


def moodle_class(rng, release, german):
    """Participants, and the numbers of those who share in each downloaded folder."""
    groups = dict(enumerate(rng.sample(GROUPS, 4), 1))  # their ids are participants' numbers too
    in_group = {number: rng.choice(list(groups)) for number in range(1, 9)}
    by_group, blind = release != "individual", rng.random() < 0.3
    people = [
        Participant(number, rng.choice(NAMES), group=groups[group] * by_group)
        for number, group in in_group.items()
    ]
    folders = defaultdict(set)
    for each in people:
        name = ("Teilnehmerin" if german else "Participant") if blind else each.name
        team = {other.number for other in people if other.group == each.group}
        if release == "groups":
            folders[each.group, in_group[each.number]] = team
        elif release == "groups up to 4.0":
            folders[f"{each.group}-{name}", each.number] = team
        else:
            folders[name, each.number] = {each.number}
    owners = {(name.replace("_", " "), number): team for (name, number), team in folders.items()}
    return people, blind, in_group, owners


@pytest.mark.parametrize("german", [False, True])
@pytest.mark.parametrize("release", ["individual", "groups", "groups up to 4.0"])
def test_moodle_gives_each_page_to_its_own_student_or_group(release, german):
    sent = expected = 0
    for seed in range(60):
        people, blind, in_group, owners = moodle_class(random.Random(seed), release, german)
        uploads = submitters(*(moodle_folder(*owner) for owner in owners))
        files = delivered("moodle", uploads, book(worksheet(people, blind, german)))
        for path, upload in files.items():
            _, number, kind, plugin, _ = path.split("_", 4)
            assert (kind, plugin) == ("assignsubmission", "file")
            members = {each for each, group in in_group.items() if group == int(number)}
            receivers = members if release == "groups" else {int(number)}
            assert receivers and receivers <= owners[uploads[upload].name, int(uploads[upload].id)]
        sent, expected = sent + len(files), expected + len(owners)
    # Without English headings, a group that is named like a participant is left out.
    assert sent == expected or (german and sent > 0.9 * expected)


@pytest.mark.parametrize("with_export", [False, True])
def test_canvas_gives_each_page_to_its_own_student(with_export):
    for seed in range(60):
        rng, names, attachments = random.Random(seed), {}, {}
        for id in range(101, 107):
            name = rng.choice(["liwei", "o_neil", "7", "team1", "2024x", f"team_{id - 100}"])
            file = rng.choice(["a.html", "12_a.html", "1_2_a.html", "link_1.html"])
            attachments[id] = 9000 + id
            names[f"{name}{rng.choice(['', '_LATE'])}_{id}_{attachments[id]}_{file}"] = id
        uploads = submitters(*names)
        export = book(canvas_export([(f"S, {id}", id, f"s{id}", "") for id in attachments]))
        files = delivered("canvas", uploads, export if with_export else None)
        imported = set()
        for path, upload in files.items():
            user, attachment = [int(part) for part in path.split("_") if part.isdecimal()][:2]
            if attachments.get(user) == attachment:  # Canvas ignores any other file
                (owner,) = (id for name, id in names.items() if upload in submitters(name))
                assert user == owner
                imported.add(user)
        assert imported == set(attachments) or not with_export


def test_brightspace_gives_each_page_to_its_own_student():
    for seed in range(20):
        rng = random.Random(seed)
        names = {id: rng.choice([*NAMES, "12-500", "A - B"]) for id in range(11, 17)}
        folders = [f"{id}-500 - {name} - Feb 1, 2027 905 AM/" for id, name in names.items()]
        files = delivered("brightspace", submitters(*folders), None)
        receivers = {re.match(r"(\d+)-500 - ", path)[1]: page for path, page in files.items()}
        assert receivers == {str(id): f"{name}_{id}" for id, name in names.items()}


@pytest.mark.parametrize("platform", ["blackboard", "gradescope"])
def test_a_platform_with_no_importer_gets_no_zip(platform):
    assert feedback_files(platform, [], None) is None


@pytest.mark.parametrize(
    ("pages", "has_worksheet", "words"),
    [
        ([(["2", "3"], "ours")], False, "add --gradebook"),
        ([(["2"], "mine")], True, "to the wrong student"),
        ([(["2", "3"], "mine"), (["2", "3"], "yours")], True, "two different pages"),
    ],
)
def test_no_zip_is_made_where_a_page_might_reach_someone_else(pages, has_worksheet, words):
    (account,) = submitters(moodle_folder("Reds", 1)).values()
    team = [Participant(number, f"S {number}", group="Reds") for number in (2, 3)]
    deliveries = [Delivery(account, rows, page) for rows, page in pages]
    with pytest.raises(UnsureOfReceiver, match=words):
        feedback_files("moodle", deliveries, book(worksheet(team)) if has_worksheet else None)


PAGE = (
    "<title>t</title><style>p{}</style><h1>Ada</h1><p>7 &lt;\n 9</p><pre>if x:\n    y = '```'</pre>"
)
TEXT = "Ada\n7 < 9\nif x:\n    y = '```'\n"


def test_a_formula_reads_as_it_was_typed_and_line_numbers_are_left_out():
    formula = "<div><math><mfrac><mn>7</mn><mn>2</mn></mfrac></math></div><p>more</p>"
    page = f'A<div data-plain="$7/2$">{formula}</div><pre aria-hidden="true">1</pre><pre>x</pre>'
    assert plain_text(page) == "A\n$7/2$\nx\n"


def reply_to(*files):
    (account,) = submitters(*(f"ada_7_{70 + n}_{file}" for n, file in enumerate(files))).values()
    return account, feedback_files("canvas", [Delivery(account, ["7"], PAGE)], None)


def test_canvas_gets_content_that_fits_the_name_of_the_students_own_file():
    archive = reply_to("a.py", "submission.zip")[1]["ada_7_71_feedback.zip"]
    assert zipfile.ZipFile(io.BytesIO(archive)).read("feedback.html").decode() == PAGE
    notebook = nbformat.reads(reply_to("a.IPYNB")[1]["ada_7_70_feedback.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source == f"````text\n{TEXT}````"
    code = reply_to("a.pdf", "a.py")[1]["ada_7_71_feedback.py"].decode()
    assert not ast.parse(code).body and re.sub("(?m)^# ", "", code) == TEXT
    account, files = reply_to("a.pdf")
    assert not files and "would not open" in why_no_feedback(account, None)
