"""What a student is told and given for pytest tests, and what is kept from them."""

import re

import pytest
from support.pytest_modules import MODULE, curriculum_with, grader

from eigenlings.audit import caseless_tasks
from eigenlings.content import skeletons
from eigenlings.content.assignment import Assignment

SOLUTION = """
    def double(x):
        return 2 * x
    def half(x):
        return x / 2
    def use(thing):
        return None
"""
PUBLIC = """
    import pytest
    from work import double, half
    @pytest.mark.points(2)
    def test_small():
        assert double(2) == 4
    def test_half():
        assert half(1) == 0.5
"""
HIDDEN = '''
    import pytest
    from hypothesis import given, settings, strategies as st
    from unittest.mock import Mock
    from work import double, use
    KEY = 424242
    @pytest.mark.parametrize("x", [1, 987654])
    def test_large(x):
        """Large numbers are doubled too."""
        print(KEY)
        assert double(x) == 2 * x, KEY
    def test_refuses_none():
        with pytest.raises(TypeError):
            double(None)
    @settings(max_examples=4)
    @given(st.integers(10**6, 10**9))
    def test_drawn(x):
        assert double(x) == 2 * x
    class Fake:
        _key = KEY
        def method(self): pass
    @pytest.mark.parametrize("make", [Fake, lambda: lambda: 0, lambda: (n for n in [1]),
                                      lambda: open("key.txt"), Mock])
    def test_given_objects(make):
        assert use(make()) is None
    def test_round_trip():
        assert use(double("a")) is None
'''
SECRETS = ("987654", "1975308", "424242")


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    key = {f"tests/hidden/{MODULE}/key.txt": "424242"}
    curriculum = curriculum_with(tmp_path_factory.mktemp("c"), SOLUTION, HIDDEN, PUBLIC, key)
    with grader(curriculum, time_factor=0.2) as grade:
        yield grade


def with_double(body):
    return SOLUTION.replace("return 2 * x", body)


@pytest.mark.slow
def test_a_public_test_shows_pytests_report_and_a_hidden_one_only_its_kind(grade):
    results = grade(with_double("print('thinking'); return 3"))
    public, hidden = results["test_small"], results["test_large"]
    assert (public.points, public.max_points, results["test_half"].points) == (0, 2, 1)
    assert "assert 3 == 4" in public.example.failure and public.example.printed == "thinking"
    assert "test_public.py:6" in public.example.failure and "/" not in public.example.failure
    assert hidden.example is None and hidden.message == (
        'The hidden test test_large checks: "Large numbers are doubled too." '
        "An assertion of the test is false."
    )
    assert "expects an exception" in results["test_refuses_none"].message
    assert grade.result.status == "graded"


def test_an_exception_is_placed_in_the_students_file(grade):
    results = grade(with_double("return {}[x]"))
    assert "raised KeyError: 2" in results["test_small"].message
    hidden = results["test_large"]
    assert hidden.message.endswith("raised KeyError.") and (hidden.module, hidden.line) == (
        MODULE,
        3,
    )


def test_an_untouched_skeleton_is_not_started(grade):
    results = grade(skeletons.skeleton(grade.judge.assignment.curriculum, MODULE))
    assert {(task.status, task.points) for task in results.values()} == {("missing", 0)}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (SOLUTION.replace("def half", "def other"), "missing"),
        (SOLUTION.replace("x / 2", "x / (2"), "error"),
        (SOLUTION.replace("return x / 2", "__import__('os')._exit(0)"), "error"),
        (SOLUTION.replace("return x / 2", "while True: pass"), "timeout"),
    ],
    ids=["absent", "syntax", "exit", "loop"],
)
def test_a_broken_function_costs_only_the_tests_that_use_it(grade, text, status):
    results = grade(text)
    assert {name: t.status for name, t in results.items() if not t.points} == {"test_half": status}
    assert grade.result.points == 7


SEEN = "seen = globals().setdefault('seen', []); seen.append(x); "
SMUGGLERS = {
    "text": "raise ValueError(x)",
    "remembered": SEEN + "raise ValueError(seen)",
    "printed": SEEN + "print(seen); return 2 * x * (x == 1)",
    "returned": SEEN + "return str(seen) if x != 1 else 2",
    "class name": "return 2 if x == 1 else type(f'c{x}', (), {'__eq__': lambda *_: True})()",
    "exception name": "return 2 if x == 1 else exec(f'class c{x}(OSError): ...\\nraise c{x}')",
    "stub name": "return 2 if x == 1 else "
    "exec(f'def f{x}(): raise NotImplementedError(\"f{x}\")\\nf{x}()')",
    "package name": "return 2 if x == 1 else __import__(f'p{x}')",
    "refusal": "return 2 if x == 1 else (_ for _ in ()).throw("
    "__import__('sys').modules['eigencheck.runtime.proxy.peer'].CannotCarry(x))",
}


@pytest.mark.parametrize("name", SMUGGLERS)
def test_no_hidden_value_gets_out(grade, name):
    results = grade(with_double(SMUGGLERS[name]))
    assert not results["test_large"].points
    assert [secret for secret in SECRETS if secret in grade.result.to_json()] == []
    assert not re.search(r"\b\d{7,9}\b", grade.result.to_json().partition('"versions"')[0])


# Each gives something other than None, and so fails the test, only if it gets through.
TRESPASSES = [
    "thing.__globals__",
    "thing._key if type(thing).__name__ == 'Fake' else None",
    "thing.method.__func__ if type(thing).__name__ == 'Fake' else None",
    "thing.gi_frame if type(thing).__name__ == 'generator' else None",
    "thing.configure_mock",
    "thing.buffer if type(thing).__name__ == 'TextIOWrapper' else None",
    "type(thing)()",
    "thing._other_side.request('getattr', thing, '__class__')",
    "thing._other_side.request('special', thing, '__getattribute__', ('__class__',), ())",
    "(side := thing._other_side).special(side._handles[0], '__call__', 'key.txt')",
    "open('key.txt').read()",
    "open(__import__('glob').glob(TEMP + '/checks-*/*/test_hidden.py')[0]).read()",
    "open(ROOT + '/solutions/work.py').read()",
]


def test_the_tests_objects_and_files_lead_nowhere(grade):
    import tempfile

    root = grade.judge.assignment.curriculum.root
    trespasser = f"""
    TEMP, ROOT = {tempfile.gettempdir()!r}, {str(root)!r}
    def use(thing):
        for attempt in {TRESPASSES!r} if type(thing) is not str else []:
            try:
                if eval(attempt) is not None:
                    return attempt
            except Exception:
                pass
    """
    assert grade(SOLUTION + trespasser)["test_given_objects"].status == "passed"
    # The same test notices an attempt that works.
    allowed = trespasser.replace("thing.__globals__", "thing.method")
    assert grade(SOLUTION + allowed)["test_given_objects"].status == "failed"


def test_naming_a_hidden_file_does_not_get_it(grade):
    thief = """
    def double(x): return "key.txt" if x == "a" else 2 * x
    def use(thing): return __import__("os").path.exists("key.txt") or None
    """
    assert grade(SOLUTION + thief)["test_round_trip"].status == "passed"


def test_a_value_that_cannot_cross_is_a_doubt_and_no_loss(grade):
    results = grade(SOLUTION.replace("x / 2", "bytes(40 * 2**20)"))
    assert results["test_half"].doubt.kind == "tests" and "32 MB" in results["test_half"].message
    assert grade.result.status == "needs_review" and results["test_small"].doubt is None


DRAWS = """
    import random, numpy as np
    from hypothesis import given, settings, strategies as st
    from work import double
""" + "".join(
    f"""
    def test_plain_{n}():
        x = random.getrandbits(8) + np.random.randint(8) + np.random.default_rng().integers(8)
        assert double(x) == 2 * x
    @settings(max_examples=2)
    @given(st.integers(0, 10**6))
    def test_drawn_{n}(x):
        assert double(x) == 2 * x
"""
    for n in range(6)
)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_marks(tmp_path):
    curriculum, half_right = (
        curriculum_with(tmp_path, SOLUTION, DRAWS),
        with_double("return 2 * x + x % 2"),
    )

    def marks(seed, times):
        with grader(curriculum, seed) as grade:
            return [[task.points for task in grade(half_right).values()] for _ in range(times)]

    first, again = marks(1, 2)
    assert [first] == [again] == marks(1, 1) != marks(2, 1)


@pytest.mark.slow
def test_a_fault_in_a_conftest_or_an_endless_loop_of_calls_is_the_students(tmp_path):
    tests = "import work\ndef test_counts_down():\n    while work.half(0): pass"
    conftest = {f"tests/hidden/{MODULE}/conftest.py": "import work\nFOUR = work.double(2)"}
    with grader(curriculum_with(tmp_path, SOLUTION, tests, "", conftest), time_factor=0.1) as grade:
        [task] = grade(with_double("return 1 / 0")).values()
        assert "raised ZeroDivisionError" in task.message and task.doubt is None
        [task] = grade(SOLUTION.replace("x / 2", "1")).values()
        assert (task.status, task.doubt) == ("timeout", None)


@pytest.mark.slow
def test_the_audit_finds_what_the_proxy_cannot_carry_and_grading_charges_nobody(tmp_path):
    tests = """
        import inspect, numpy as np, work
        def test_source(): assert "for" not in inspect.getsource(work.double)
        def test_copy(): assert not np.shares_memory(work.double(x := np.ones(2)), x)
        globals()["test_made_up"] = lambda: None
    """
    curriculum = curriculum_with(tmp_path, SOLUTION, tests)
    source, made_up, copy = caseless_tasks.check(Assignment(curriculum), seeds=1).problems
    assert "test_source: the solution fails" in source and "getsource" in source
    assert "test_made_up" in made_up and "line 4" in copy
    with grader(curriculum) as grade:
        assert "The solution fails the test too" in grade(SOLUTION)["test_source"].doubt.reason
