"""An error that another version would not give goes to review. A typo is simply wrong."""

import sys
import tomllib

import numpy as np
import pytest
from packaging.requirements import Requirement
from support.messy_uploads import write_tree
from support.the_kit import SOLUTIONS, assignment, curriculum

from eigencheck.files.pack_record import PACK_RECORD, PackRecord, code_digest
from eigencheck.runtime.newer_syntax import python_needed
from eigencheck.runtime.versions import notes_on_versions
from eigencheck.selfcheck.report import caveat
from eigencheck.tasks.handout_record import RECORD, HandoutRecord
from eigenlings.content.library_versions import grader_versions
from eigenlings.handout import handout_files
from eigenlings.intake import read_folder
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge, for_own_code
from eigenlings.judge.version_errors import feature_behind

EX1 = curriculum.modules[0]
TASK = curriculum.tasks_of(EX1)[-1]
RIGHT = (SOLUTIONS / f"{EX1}.py").read_text(encoding="utf-8")
START = RIGHT[: RIGHT.rindex("\ndef ")]
HERE = grader_versions(curriculum)
# One of them is missing from any supported numpy.
ABSENT = "asfarray" if np.__version__[0] != "1" else "matrix_transpose"


@pytest.fixture(scope="module")
def judge():
    with Judge(for_own_code(assignment([EX1])), seed=1) as judge:
        yield judge


@pytest.fixture
def doubt(judge, tmp_path):
    def doubt(line, versions=None, passed=(), top="", edited=""):
        code = f"{START}\n{top}\ndef {TASK.function}(S):\n    {line}\n"
        files = {f"{EX1}.py": code + edited}
        if versions is not None:
            record = PackRecord(HERE | versions, {EX1: code_digest(code)}, list(passed))
            files[PACK_RECORD] = record.to_bytes()
        *others, task = judge.grade(
            read_folder(write_tree(tmp_path, files), "s", judge.assignment)
        ).tasks
        assert not any(other.doubt for other in others) and task.points == 0
        assert not task.doubt or task.doubt.kind == "versions"
        return task.doubt and task.doubt.reason

    return doubt


@pytest.mark.slow
def test_a_name_of_another_numpy_is_reviewed_and_a_typo_is_not(doubt):
    reason = doubt(f"np.{ABSENT}(S)")
    assert f"numpy.{ABSENT}" in reason and reason.count("numpy ") == 2 and np.__version__ in reason
    assert doubt(f"{ABSENT}(S)", top=f"from numpy import {ABSENT}") == reason
    for typo in ["np.asfaray(S)", "np.float(1)", "S.transpos()", "np.sum(S, dim=0)", "x = (1"]:
        assert doubt(typo) is None


def test_the_students_own_versions_decide_while_the_code_is_as_it_was_packed(doubt):
    line = f"np.{ABSENT}(S)"
    assert "numpy 9.9.1" in doubt(line, {"numpy": "9.9.1"})
    assert doubt(line, {}) is None
    assert doubt(line, {}, edited="# later") is not None
    assert doubt("np.asfaray(S)", {"numpy": "9.9.1"}) is None


def test_any_failure_of_what_passed_with_other_versions_is_reviewed(doubt):
    wrong = "return S * 0 + [[3, 1], [4, 1]]"
    assert "numpy 9.9.1" in doubt(wrong, {"numpy": "9.9.1"}, [TASK.id])
    assert "Python 3.99.0" in doubt("S.new()", {"Python": "3.99.0"}, [TASK.id])
    assert "Python 3.99.0" in doubt(wrong, {"Python": "3.99.0"}, [TASK.id])
    assert "numpy 9.9.1" in doubt("return S * 0 + np.eye(2)[::-1]", {"numpy": "9.9.1"}, [TASK.id])
    assert doubt(wrong, {}, [TASK.id]) is None
    assert doubt(wrong, {"numpy": "9.9 <b>"}, [TASK.id]) is None


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="it is the newest known")
def test_newer_syntax_is_reviewed(doubt):
    reason = doubt("return [*row for row in S]")
    assert "Python 3.15" in reason and HERE["Python"] in reason
    draft = f"def {TASK.function}(S):\n    return S"
    assert doubt("return [*row for row in S]", top=draft) == reason
    assert doubt("return S", top="print([*row for row in [[]]])") is None


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ('f"got {"x".join(map(str, S.shape))}"', (3, 12)),
        ("f'{d['a']!r:>{d['w']}} {{'", (3, 12)),
        ("f\"{'\\n'.join(a)}\"", (3, 12)),
        ('f"{a +\n  b = }"', (3, 12)),
        ("def f[T](x: T): return x", (3, 12)),
        ("type Matrix = list", (3, 12)),
        ("try: pass\nexcept KeyError, ValueError: pass", (3, 14)),
        ('t"{x}"', (3, 14)),
        ("lazy import numpy", (3, 15)),
        *[(typo, None) for typo in ['f"{x"', 'f"{}"', 'f"{x +}"', 'f"a}"', 'f"{x!z}"', '"a"b"']],
        *[(typo, None) for typo in ['print "x"', 'f"{d["a"]}" +', "def f(x)", 'f"{' * 5000]],
    ],
    ids=lambda value: str(value)[:30],
)
def test_newer_syntax_is_told_from_a_typo(code, release):
    is_newer = release and sys.version_info < release
    assert python_needed(code) == ("{}.{}".format(*release) if is_newer else None)


@pytest.mark.parametrize(
    ("error", "refused_by", "accepted_by"),
    [
        ("'numpy.ndarray' object has no attribute 'mT'", "numpy 1.26.4", "numpy 2.4.0"),
        ("module 'numpy' has no attribute 'trapz'", "numpy 2.4.0", "numpy 1.26.4"),
        ("std() got an unexpected keyword argument 'correction'", "numpy 1.26.4", "numpy 2.4.0"),
        ("module 'math' has no attribute 'sumprod'", "Python 3.11.7", "Python 3.15.0"),
        ("only 0-dimensional arrays can be converted to Python", "numpy 2.4.0", "numpy 1.26.4"),
    ],
)
def test_a_difference_is_known_in_either_direction(error, refused_by, accepted_by):
    assert feature_behind(error, dict([refused_by.split()]))
    assert not feature_behind(error, dict([accepted_by.split()]))


def test_a_result_records_its_versions(judge):
    versions = judge.grade(Submission("s")).versions
    assert versions.keys() == {"eigenlings", *HERE} and versions["numpy"] == np.__version__


def test_a_handout_records_the_versions_and_installs_them_where_it_can():
    files = handout_files(assignment([EX1]))
    assert HandoutRecord.from_bytes(files[RECORD]).versions == HERE
    wanted = tomllib.loads(files["pyproject.toml"].decode())["project"]["dependencies"]
    [pin] = [each for each in map(Requirement, wanted) if each.name == "numpy" and each.marker]
    assert np.__version__ in pin.specifier and "9.0" not in pin.specifier
    assert pin.marker.evaluate() and not pin.marker.evaluate({"python_version": "3.99"})


def test_the_self_check_speaks_only_of_releases_that_differ():
    assert notes_on_versions(HERE | {"Python": "{}.{}.99".format(*sys.version_info)}) == []
    [note] = notes_on_versions(HERE | {"numpy": "9.9.1", "absent": "1"})
    assert f"You have numpy {np.__version__}, and the grader has numpy 9.9.1." in note


def test_a_total_is_no_prediction_if_a_library_differs():
    assert caveat(HERE) == ""
    assert "not a prediction" in caveat(HERE | {"numpy": "9.9.1"})
    assert caveat(HERE | {"Python": "3.99.0"}) == ""
