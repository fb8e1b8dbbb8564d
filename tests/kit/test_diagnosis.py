"""A wrong answer is told its mistakes, what was measured, and where it first goes wrong."""

import json
import textwrap

import numpy as np
import pytest
from the_kit import assignment, curriculum

from eigencheck.authoring import Answer, Case, Hidden, step, ways
from eigencheck.diagnosis.measurements import measured
from eigencheck.diagnosis.trace import Trace, read_trace
from eigencheck.diagnosis.verdict import assess
from eigencheck.runtime.program import Source
from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.case import Outcome
from eigencheck.tasks.steps import Steps
from eigenlings.audit import combinations
from eigenlings.content import mistakes
from eigenlings.content.assignment import Assignment
from eigenlings.content.cases import output_of
from eigenlings.handout import handout_files
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge, for_own_code

TASKS = {task.function: task for task in curriculum.tasks_in(curriculum.core)}


def toy(x):
    doubled = step(2 * x, not_doubled=x, raises=ways(1 / 0, x.absent))
    return doubled + step(1, one_lost=0)


def test_only_the_chosen_forms_run_and_are_written_out():
    steps = Steps(toy)
    not_doubled, _, _, one_lost = steps.choices
    assert [choice.mistake for choice in steps.choices[:2]] == ["not-doubled", "raises"]
    assert [steps.run(chosen, (5,)) for chosen in ([], [not_doubled, one_lost])] == [11, 5]
    assert steps.source([one_lost]) == "def toy(x):\n    doubled = 2 * x\n    return doubled + 0"


def nested(x):
    return step(step(x, inner=0), outer=1)


@pytest.mark.parametrize(
    ("function", "says"), [(toy, "give not-doubled a message"), (nested, "holds no other step")]
)
def test_a_badly_declared_step_is_refused(function, says):
    with pytest.raises(ValueError, match=says):
        Hidden().steps()(function)


def test_pairs_and_triples_are_named_and_the_audit_can_fail(monkeypatch):
    terms = assignment(modules=["ex5_whitening"])
    assert combinations.check(terms, 8).problems == []
    monkeypatch.setattr(mistakes._Mistakes, "_combinations", lambda self, family: {})
    monkeypatch.setattr(mistakes, "_mistakes", mistakes._Mistakes)
    monkeypatch.setattr(mistakes, "recording", mistakes.recording.__wrapped__)
    assert "of pairs" in combinations.check(terms, 8).problems[0]


def test_a_combination_that_gives_zeros_on_the_recorded_cases_explains_nothing():
    task = TASKS["denoise"]
    recorded = Recording.from_bytes(mistakes.recording(curriculum, task))

    def run(batch):
        right = curriculum.reference(task)
        return [Outcome(right(*c.args[:2], c.args[2] - 1) * (c.args[2] - 1)) for c in batch]

    assert not assess(task, recorded.cases, recorded.mistakes, run).mistakes


def test_a_recording_names_an_edge_mistake_beside_one_that_leaves_that_edge_alone():
    task = curriculum.task_named("ex1_helmet_eigen.eigenvectors_2x2")
    steps = curriculum.hidden_half(task.module).steps_of[task.function]
    made = ["not-normalised", "nan-for-diagonal"]
    chosen = [next(c for c in steps.choices if c.mistake == name) for name in made]
    recording = Recording.from_bytes(mistakes.recording(curriculum, task))

    def run(cases):
        return [Outcome(output_of(lambda S: steps.run(chosen, [S]), case)) for case in cases]

    assert list(assess(task, recording.cases, recording.mistakes, run).mistakes) == made


def test_a_recording_holds_what_the_judge_works_out():
    task = TASKS["covariance"]
    recorded = Recording.from_bytes(mistakes.recording(curriculum, task))
    known, case = mistakes.known_mistakes(curriculum, task), recorded.cases[1]
    assert recorded.mistakes.messages == known.messages
    for stored, live in zip(recorded.mistakes.forms, known.forms, strict=True):
        assert stored.ids == live.ids and np.array_equal(stored.output(case), live.output(case))
    for stored, live in zip(
        recorded.mistakes.right_values(case), known.right_values(case), strict=True
    ):
        np.testing.assert_allclose(stored, live, rtol=1e-8)


def test_a_handout_of_every_module_stays_under_10_mb():
    files = handout_files(Assignment(curriculum, curriculum.modules), "module")
    assert sum(map(len, files.values())) < 10_000_000


@pytest.fixture(scope="module")
def diagnose():
    """Grades one function, alone in its file, and gives its result and the marked line."""
    with Judge(for_own_code(assignment()), seed=1) as judge:

        def graded(function, code):
            task, text = TASKS[function], "import numpy as np\n" + textwrap.dedent(code).strip()
            result = judge.grade(Submission("s", {task.module: Source("work.py", text)}))
            found = next(each for each in result.tasks if each.id == task.id)
            assert found.points < found.max_points
            return found, text.split("\n")[found.line - 1].strip() if found.line else None

        yield graded


def test_two_mistakes_are_both_named_and_the_first_is_located_in_its_helper(diagnose):
    found, line = diagnose(
        "student_t_affinities",
        """
        def table(Y):
            d2 = np.linalg.norm(Y[:, None] - Y, axis=2)
            return 1 / (1 + d2)
        def student_t_affinities(Y):
            W = table(Y)
            np.fill_diagonal(W, 0)
            return W / W.sum(axis=1, keepdims=True)
        """,
    )
    assert found.mistakes == ["distances-not-squared", "q-normalised-by-row"]
    assert all(message in found.message for message in found.mistake_messages)
    assert found.facts == ["It first shows on line 3, in `d2`."] and line.startswith("d2 =")


def test_a_mistake_at_an_edge_is_named_beside_a_general_one(diagnose):
    found, _ = diagnose("standardize", "def standardize(X): return (X - X.mean(0)) / X.std(0)")
    assert (found.points, found.mistakes) == (0, ["divides-by-n", "nan-for-constant-column"])


def test_a_known_mistake_is_named_beside_an_unknown_factor(diagnose):
    found, _ = diagnose("covariance", "def covariance(X): return X.T @ X / (len(X) + 3)")
    assert found.mistakes == ["not-centred"] and "Something else is wrong" in found.message


def test_an_unknown_mistake_gets_its_last_right_variable_and_its_broken_invariant(diagnose):
    found, line = diagnose(
        "conditional_probabilities",
        """
        def conditional_probabilities(distances, sigma):
            bell = np.exp(-(distances / sigma) ** 2 / 2)
            return bell / np.linalg.norm(bell)
        """,
    )
    assert found.mistakes == [] and line.startswith("return")
    assert found.facts[0] == "`bell`, line 3, is right; look at line 4."
    assert "and has to add up to 1" in found.facts[1]


def test_nothing_is_claimed_of_another_route_or_past_a_doubtful_variable(diagnose):
    found, line = diagnose(
        "covariance",
        """
        def covariance(X):
            weights = np.linspace(0.5, 1.7, len(X))
            centred = X - X.mean(axis=0)
            return centred.T * weights @ centred / (len(X) - 1)
        """,
    )
    assert line is None and not any("line" in fact for fact in found.facts)


@pytest.mark.parametrize(
    ("function", "code", "says"),
    [
        ("denoise", "def denoise(a, b, k): return b", "returns its input `X_noisy` unchanged"),
        ("eckart_young_error", "def eckart_young_error(e, k): return e[1:].sum() / 7", "with `k`"),
        ("sigma_for_perplexity", "def sigma_for_perplexity(d, p): return d.mean()", "you reach"),
        ("best_k", "def best_k(a, b, c, ks): return ks[-1]", "several slips do that"),
    ],
)
def test_what_is_seen_is_said_where_no_cause_is_certain(diagnose, function, code, says):
    found, _ = diagnose(function, code)
    assert says in " ".join([found.message, *found.facts])


def test_a_sigma_that_just_misses_is_not_called_right(diagnose):
    found, _ = diagnose(
        "sigma_for_perplexity",
        """
        def sigma_for_perplexity(distances, perplexity):
            grid = np.geomspace(0.01, 100, 900)
            w = np.exp(-(distances**2 - distances.min() ** 2) / (2 * grid[:, None] ** 2))
            p = w / w.sum(axis=1, keepdims=True)
            sigma = grid[np.argmax(np.prod(p**-p, axis=1) > perplexity)]
            return sigma
        """,
    )
    assert found.mistakes == ["search-too-coarse"] and "is right" not in " ".join(found.facts)


def test_another_tasks_right_function_is_never_the_line_at_fault(diagnose):
    _, line = diagnose(
        "covariance",
        """
        def standardize(X):
            spread = X.std(axis=0, ddof=1)
            return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
        def covariance(X):
            Z = standardize(X)
            return Z.T @ Z / (len(X) - 1)
        """,
    )
    assert line == "Z = standardize(X)"


def test_a_shape_error_gets_the_shapes_on_its_line_and_the_promised_ones(diagnose):
    found, _ = diagnose("reconstruct", "def reconstruct(Z, mean, W):\n    return Z @ W + mean")
    here, promised = found.facts
    assert "`Z` has shape (3, 1), `W` has shape (2, 1)" in here
    assert "the result should have shape (3, 2)" in promised


def test_nan_is_traced_to_where_it_first_appears(diagnose):
    found, line = diagnose(
        "kl_divergence",
        """
        def kl_divergence(P, Q):
            print("size", len(P))
            ratio = P / Q
            terms = P * np.log(ratio)
            return terms.sum()
        """,
    )
    assert found.facts[0] == "NaN first appears on line 4, in `ratio`." and line == "ratio = P / Q"
    assert found.example.printed.count("size") == 1 and "size 3" in found.example.printed


def test_a_timeout_names_the_loop_and_not_the_function_that_it_calls(diagnose):
    found, line = diagnose(
        "kaiser_count",
        """
        def passes(values):
            for _ in range(20):
                above = values > 1
            return above
        def kaiser_count(eigenvalues):
            count = 0
            while passes(eigenvalues)[count]:
                count = 1
        """,
    )
    assert found.status == "timeout" and line.startswith("while")
    assert "stuck at `count` = 1" in found.facts[0]


RIGHT = np.array([[0.0, 0.1, 0.15], [0.1, 0.0, 0.25], [0.15, 0.25, 0.0]])


@pytest.mark.parametrize(
    ("got", "says"),
    [
        (3 * RIGHT, "adds up to 3, and has to add up to 1"),
        (3 * RIGHT, "is 3 times the right one throughout"),
        (np.triu(2 * RIGHT), "is not symmetric"),
        (RIGHT + np.eye(3), "is wrong only on its diagonal"),
        (RIGHT * [[2], [3], [4]], "the right proportions within each row"),
        (RIGHT * [[1], [1], [0]], "is wrong only in row 2"),
        (RIGHT[0], "is an array of shape (3,), where an array of shape (3, 3) is needed"),
    ],
)
def test_a_result_is_measured_against_the_right_one(got, says):
    assert says in " ".join(measured(Answer(), Case((), RIGHT), got))


@pytest.mark.parametrize(
    "forged",
    [
        "not JSON",
        "[]",
        {"lines": [["m", 1, "<b>", [], False]], "values": []},
        {"lines": [], "values": [["m", 1, "f", "x", 5, False, 1.0]]},
        {"lines": [], "values": [], "loop": ["m", 10**30, "f", 1, []]},
    ],
)
def test_a_forged_trace_is_dropped(forged):
    assert read_trace(forged if isinstance(forged, str) else json.dumps(forged)) == Trace()
