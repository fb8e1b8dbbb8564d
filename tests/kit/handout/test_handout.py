"""What a handout holds, and that writing it again loses nothing."""

import tomllib

import pytest
from support.answer_texts import EX1, EX2
from support.folders import contents
from support.student_desk import files_of
from support.the_kit import ROOT, SOLUTIONS, assignment, curriculum

from eigencheck.selfcheck.handout_folder import skeleton_path, work_path
from eigenlings.content.assignment import Limits
from eigenlings.content.settings import read_settings
from eigenlings.errors import UsageError
from eigenlings.handout import MANIFEST, write_files, write_handout


@pytest.mark.parametrize("format", ["module", "notebook"])
def test_holds_the_chosen_modules_only_and_needs_no_kit(format):
    files = files_of((EX2,), format)
    assert not [path for path in files if "ex1" in path or "hidden" in path]
    assert {f"lessons/{EX2}.md", f"experiments/show_{EX2}.py", "lessons/index.html"} < set(files)
    assert (f"{EX2}.ipynb" in files) != (f"exercises/{EX2}.py" in files)
    assert "eigenlings" not in str(tomllib.loads(files["pyproject.toml"].decode()))
    assert files["README.md"].isascii()


def test_a_rerun_keeps_work_and_changes_and_refreshes_the_rest(tmp_path):
    names = ["exercises/a.py", "a.ipynb", "edited.md", "untouched.md", "deleted.md"]
    (tmp_path / "mine.md").write_text("mine")
    write_files(tmp_path, dict.fromkeys([*names, "mine.md"], b"old"))
    for name in names[:3]:
        (tmp_path / name).write_text("mine")
    (tmp_path / "deleted.md").unlink()
    (tmp_path / "link.md").symlink_to("nowhere")
    for version in (b"new", b"newer"):
        told = write_files(tmp_path, dict.fromkeys([*names, "mine.md", "link.md"], version))
        now = [(tmp_path / name).read_bytes() for name in [*names, "mine.md"]]
        assert now == [b"mine", b"mine", b"mine", version, version, b"mine"]
        kept = [line.rpartition(" ")[2] for line in told[1:]]
        assert kept == [*names[:3], "mine.md", "link.md"]
        assert (tmp_path / "link.md").is_symlink()


@pytest.mark.parametrize("format", ["module", "notebook"])
def test_an_untouched_skeleton_gets_the_new_settings_also_after_a_reset(tmp_path, format):
    def refresh(factor):
        settings = assignment([EX2], limits=Limits(time_factor=factor))
        write_handout(tmp_path, settings, format)
        return work.read_bytes()

    path = work_path(EX2, format == "notebook")
    work, skeleton = tmp_path / path, tmp_path / skeleton_path(path)
    assert refresh(1) != refresh(2) == skeleton.read_bytes()
    work.write_text("my work")
    assert refresh(3) == b"my work"
    work.write_bytes(reset := skeleton.read_bytes())
    assert reset != refresh(4) == skeleton.read_bytes()


def test_without_its_manifest_nothing_is_written_over(tmp_path):
    write_files(tmp_path, {"a.md": b"old"})
    (tmp_path / MANIFEST).write_text("{ cut sho")
    write_files(tmp_path, {"a.md": b"new"})
    assert (tmp_path / "a.md").read_bytes() == b"old"


@pytest.mark.slow
def test_a_rerun_adds_modules_and_refuses_another_format(tmp_path):
    write_handout(tmp_path, assignment([EX1]))
    (tmp_path / f"exercises/{EX1}.py").write_text("my work")
    write_handout(tmp_path, assignment([EX2]))
    assert (tmp_path / f"exercises/{EX1}.py").read_text() == "my work"
    assert all(module in (tmp_path / "README.md").read_text() for module in (EX1, EX2))
    before = contents(tmp_path)
    write_handout(tmp_path, assignment([EX1, EX2]))
    with pytest.raises(UsageError, match="--format module"):
        write_handout(tmp_path, assignment([EX1]), "notebook")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("obstacle", ["z", "z/file/inside"])
def test_an_obstacle_is_found_before_anything_is_written(tmp_path, obstacle):
    (tmp_path / obstacle).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / obstacle).write_text("mine")
    with pytest.raises(UsageError, match="move it away"):
        write_files(tmp_path, {"a": b"", "z/file": b""})
    assert list(contents(tmp_path)) == [obstacle]


def test_refuses_the_kit_itself(tmp_path):
    (tmp_path / "clone/grader/eigenlings").mkdir(parents=True)
    (tmp_path / "link").symlink_to(ROOT)
    for place in (ROOT, SOLUTIONS / "new", tmp_path / "clone", tmp_path / "link"):
        with pytest.raises(UsageError, match="see the solutions"):
            write_handout(place, assignment([EX1]))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("", "class's marks"),
        ('roster = "roster.csv"', "the roster"),
        ("seed = 7", "with the secret seed"),
    ],
)
def test_refuses_a_folder_that_holds_the_instructors_own_files(tmp_path, setting, cause):
    (tmp_path / "eigenlings.toml").write_text(f'modules = ["ex1"]\n{setting}')
    (tmp_path / "roster.csv").write_text("student\nada\n")
    settings = read_settings(tmp_path / "eigenlings.toml", curriculum).default
    if not setting:
        settings.out.mkdir(parents=True)
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=cause):
        write_handout(tmp_path, settings)
    assert contents(tmp_path) == before
