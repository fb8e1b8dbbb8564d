"""A wrong answer is told its mistakes, what was measured, and where it first goes wrong."""

import json
import re
import textwrap

import numpy as np
import pytest
from support.the_kit import assignment, curriculum

from eigencheck.authoring import Hidden, step, ways
from eigencheck.diagnosis.catalogue import witnesses_among
from eigencheck.diagnosis.facts import Inquiry
from eigencheck.diagnosis.locating import Located
from eigencheck.diagnosis.trace import Place, Trace, read_trace
from eigencheck.diagnosis.verdict import assess
from eigencheck.runtime.program import Source
from eigencheck.selfcheck.recording import Recording
from eigencheck.tasks.case import GENERAL, Outcome
from eigencheck.tasks.steps import Steps
from eigenlings.audit import combinations, feedback_facts
from eigenlings.content import mistakes
from eigenlings.content.assignment import Assignment
from eigenlings.content.cases import output_of
from eigenlings.handout import handout_files
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge, for_own_code

MODULES = curriculum.select([f"ex{number}" for number in range(1, 11)])
TASKS = {task.function: task for task in curriculum.tasks_in(MODULES)}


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


@pytest.mark.slow
def test_pairs_and_triples_are_named_and_the_audit_can_fail(monkeypatch):
    whitening = assignment(modules=["ex5_whitening"])
    assert combinations.check(whitening, 8).problems == []
    monkeypatch.setattr(mistakes._Mistakes, "_combinations", lambda self, family: {})
    monkeypatch.setattr(mistakes, "_mistakes", mistakes._Mistakes)
    monkeypatch.setattr(mistakes, "recording", mistakes.recording.__wrapped__)
    assert "of pairs" in combinations.check(whitening, 8).problems[0]


@pytest.mark.slow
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
    general = [case for case in recorded.cases if case.family == GENERAL]
    known, case = mistakes.known_mistakes(curriculum, task), witnesses_among(general)[0]
    assert recorded.mistakes.messages == known.messages
    for stored, live in zip(recorded.mistakes.forms, known.forms, strict=True):
        assert stored.ids == live.ids and np.array_equal(stored.output(case), live.output(case))
    for stored, live in zip(
        recorded.mistakes.right_values(case), known.right_values(case), strict=True
    ):
        np.testing.assert_allclose(stored, live, rtol=1e-8)


@pytest.mark.slow
def test_a_handout_of_every_module_stays_under_10_mb():
    files = handout_files(Assignment(curriculum, curriculum.modules), "module")
    assert sum(map(len, files.values())) < 10_000_000


@pytest.fixture(scope="module")
def diagnose():
    """Give a function's result, and the text of the line that is marked."""
    with Judge(for_own_code(assignment(MODULES)), seed=1) as judge:

        def graded(function, code):
            task, text = TASKS[function], "import numpy as np\n" + textwrap.dedent(code).strip()
            result = judge.grade(Submission("s", {task.module: Source("work.py", text)}))
            found = next(each for each in result.tasks if each.id == task.id)
            assert found.points < found.max_points
            return found, text.split("\n")[found.line - 1].strip() if found.line else None

        yield graded


@pytest.mark.slow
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
    assert found.facts == ["The mistake first shows on line 3, in `d2`."] and line.startswith(
        "d2 ="
    )


def test_a_mistake_at_an_edge_is_named_beside_a_general_one(diagnose):
    found, _ = diagnose("standardize", "def standardize(X): return (X - X.mean(0)) / X.std(0)")
    assert (found.points, found.mistakes) == (0, ["divides-by-n", "nan-for-constant-column"])


def test_a_known_mistake_is_named_beside_an_unknown_factor(diagnose):
    found, _ = diagnose("covariance", "def covariance(X): return X.T @ X / (len(X) + 3)")
    assert found.mistakes == ["not-centred"] and "wrong factor" in found.message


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
    assert found.message == "The result has the right proportions, but the wrong scale."
    assert found.facts[0].startswith("Look at line 4") and not found.right_so_far
    assert "should add up to 1, but yours add up to 2." in found.facts[1]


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
        (
            "eckart_young_error",
            "def eckart_young_error(e, k): return e[1:].sum() / 7",
            "never uses `k`",
        ),
        ("sigma_for_perplexity", "def sigma_for_perplexity(d, p): return d.mean()", "you reach"),
        ("best_k", "def best_k(a, b, c, ks): return ks[-1]", "Several mistakes do that"),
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
    assert found.mistakes == ["search-too-coarse"] and not found.right_so_far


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
    convention, here, promised = found.facts
    assert "`W` transposed" in convention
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


@pytest.mark.slow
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


LINE = {"place": ["m", 1], "function": "f", "caller": -1}
LINE |= {key: [] for key in ("reads", "stores", "changes", "calls", "marks")}
TRACE = {"lines": [LINE], "values": [], "undefined": [], "statements run": 1}


@pytest.mark.parametrize(
    "forged",
    [
        "not JSON",
        "[]",
        {**TRACE, "lines": [{**LINE, "function": "<b>"}]},
        {**TRACE, "lines": [{**LINE, "caller": 0}]},
        {**TRACE, "values": [[5, "x", [], "00" * 8]]},
        {**TRACE, "values": [[0, "x", [10**9], "00" * 8]]},
        {**TRACE, "loop": ["m", 10**30, "f", 1, []]},
    ],
)
def test_a_forged_trace_is_dropped(forged):
    assert read_trace(json.dumps(TRACE)).lines
    assert read_trace(forged if isinstance(forged, str) else json.dumps(forged)) == Trace()


def told(found):
    return " ".join([found.message, *found.facts])


def test_a_wrong_divisor_is_marked_on_its_own_line(diagnose):
    found, line = diagnose(
        "pca_wide",
        """
        def pca_wide(X, k):
            rows = X - X.mean(0)
            sizes, mixes = np.linalg.eigh(rows @ rows.T / len(X))
            order = np.argsort(-sizes)[:k]
            W = rows.T @ mixes[:, order]
            return sizes[order], W / np.sqrt((W * W).sum(0))
        """,
    )
    assert found.mistakes == ["divides-by-n"] and "/ len(X)" in line and not found.right_so_far


def test_a_step_that_is_returned_as_the_answer_is_never_called_right(diagnose):
    found, line = diagnose(
        "explained_variance_ratio",
        """
        def explained_variance_ratio(eigenvalues):
            total = eigenvalues.sum()
            return total
        """,
    )
    assert "`total`" not in told(found) and not found.right_so_far and line == "return total"


def test_the_last_right_line_is_marked_differently_from_a_line_at_fault(diagnose):
    found, line = diagnose(
        "covariance",
        """
        def covariance(X):
            centred = X - X.mean(axis=0)
            cubes = centred**3
            products = cubes.T @ centred
            return products / (len(X) - 1)
        """,
    )
    assert found.right_so_far and line.startswith("centred =")


def test_a_right_helper_that_is_called_wrongly_is_not_at_fault(diagnose):
    _, line = diagnose(
        "denoise",
        """
        def axes(A):
            Vt = np.linalg.svd(A)[2]
            return Vt.T
        def denoise(X_train, X_noisy, k):
            mean = X_train.mean(axis=0)
            W = axes(X_noisy - mean)[:, :k]
            return (X_noisy - mean) @ W @ W.T + mean
        """,
    )
    assert line in (None, "mean = X_train.mean(axis=0)")


def test_a_helper_beside_the_stub_is_not_taken_for_a_misspelling(diagnose):
    code = "def rmse(A, B):\n    raise NotImplementedError\ndef rms(A):\n    return A.std()"
    assert diagnose("rmse", code)[0].message == "Not started."


@pytest.mark.slow
def test_a_coincidence_of_the_tiny_example_is_not_stated(diagnose):
    """On the 2 x 2 example, this has the right numbers with wrong signs."""
    found, _ = diagnose(
        "loadings",
        """
        def loadings(X, k):
            values, vectors = np.linalg.eigh(np.corrcoef(X.T))
            return (abs(vectors[:, ::-1].T) * values[::-1] ** 0.5)[:, :k]
        """,
    )
    assert "wrong sign" not in told(found)


@pytest.mark.parametrize(
    ("function", "code", "says", "at"),
    [
        ("rmse", "e = A - B\nreturn np.sqrt(np.mean(e^2))", "`^` is not a power", "return np"),
        ("rmse", "for a, b in zip(A, B):\n  return abs(a - b).sum()", "inside the loop", "return"),
        (
            "kaiser_count",
            "for e in A:\n  if e > 1:\n    return 1\n  else:\n    return 0",
            "inside the loop",
            "return 1",
        ),
    ],
)
def test_a_classic_slip_of_python_is_named_on_its_line(diagnose, function, code, says, at):
    head = f"def {function}(A, B=None):\n"
    found, line = diagnose(function, head + textwrap.indent(code, "  "))
    assert says in found.facts[0] and line.startswith(at)


def test_a_return_that_ends_a_search_is_no_slip(diagnose):
    code = "def kaiser_count(A):\n  for i, e in enumerate(A):\n    if e < 0.5:\n      return i"
    assert "inside the loop" not in told(diagnose("kaiser_count", code)[0])


def test_a_broken_property_names_its_part_and_its_figure(diagnose):
    code = "def covariance(X):\n  C = X - np.median(X, 0) / 2\n  return C.T @ C / (len(X) - 1)"
    said = told(diagnose("covariance", code)[0])
    assert re.search(r"unchanged, but yours changes by up to \d.*Check your centring", said)


def test_a_returned_value_is_named_by_its_meaning(diagnose):
    code = "def merge_batches(n, a, S, m, b, T): return (n * a + m * b) / (n + m), S * T"
    assert diagnose("merge_batches", code)[0].message == "The covariance is not right."


SEARCH = """
    def sigma_for_perplexity(distances, perplexity):
        low, high, sigma = 0, 200, {start}
        for _ in range(40):
            w = np.exp(-((distances / sigma) ** 2) / 2)
            p = w / w.sum()
            logged = np.sqrt(-sigma)
            if np.exp(-p @ np.log(p + 1e-300)) < {target}:
                low = sigma
            else:
                high = sigma
            sigma = (low + high) / 2
        return sigma
"""


def test_nan_is_reported_only_if_it_reaches_a_comparison_or_the_result(diagnose):
    found, line = diagnose("sigma_for_perplexity", SEARCH.format(start=0.001, target="perplexity"))
    assert "every entry of `w` is 0" in told(found) and line == "p = w / w.sum()"
    found, _ = diagnose("sigma_for_perplexity", SEARCH.format(start=9, target="perplexity / 1.5"))
    assert "NaN" not in told(found)


def test_a_known_mistake_is_found_in_a_variable_beside_an_unknown_one(diagnose):
    found, line = diagnose(
        "kl_gradient",
        """
        def kl_gradient(P, Y):
            W = 1 / (1 + ((Y[:, None] - Y) ** 2).sum(2))
            np.fill_diagonal(W, 0)
            Q = W / W.sum(1)[:, None]
            return 4 * np.einsum("ij,ijk->ik", (P - Q) * W**3, Y[:, None] - Y)
        """,
    )
    assert "You normalise Q a row" in told(found) and line.startswith("Q =")


@pytest.mark.slow
def test_the_audit_of_facts_can_fail(monkeypatch):
    ex5 = assignment(modules=["ex5_whitening"])
    assert feedback_facts.check(ex5, 3).problems == []
    # A claim that the fresh cases do not support, and a line that is not at fault.
    monkeypatch.setattr(Inquiry, "_randomness", lambda self: ["The result has the wrong sign."])
    assert "which is false" in feedback_facts.check(ex5, 3).problems[0]
    monkeypatch.undo()
    monkeypatch.setattr(Inquiry, "_where", lambda self: Located("Look here.", Place("ex5", 1)))
    assert "Look here" in feedback_facts.check(ex5, 3).problems[0]


def test_a_swapped_pair_is_named_beside_another_fault(diagnose):
    code = "def pca_wide(X, k): return X[:k].T, X[0, :k] + 1"
    assert "two values in the wrong order" in diagnose("pca_wide", code)[0].message


def test_a_value_that_only_a_mistake_needs_is_not_called_right(diagnose):
    found, _ = diagnose(
        "pipeline_predictions",
        """
        def pipeline_predictions(X_train, y_train, X_test, k):
            pooled = np.vstack([X_train, X_test])
            signs = np.sign(pooled - pooled.mean(axis=0))
            return signs[len(X_train) :, k] + 1
        """,
    )
    assert not found.right_so_far
