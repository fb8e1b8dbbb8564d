"""No mark may depend on when a worker's reply comes, or on a forged one."""

import pytest
from support.answer_texts import EX2, EX7, redefined
from support.the_kit import assignment

from eigenlings.content import generated
from eigenlings.intake.submission import Submission
from eigenlings.judge import Judge
from eigenlings.judge.connection import WorkerConnection

SERVER = """
import gc, os
from eigencheck.runtime.messages import At
server = next(each for each in gc.get_objects() if type(each).__name__ == "Server")
"""


def graded(grade, **texts):
    return grade.judge.grade(Submission("s001", generated.as_sources(texts)))


def statuses(result, module=EX2):
    return {task.status for task in result.tasks if task.id.startswith(module)}


@pytest.fixture
def sent(monkeypatch):
    messages, send = [], WorkerConnection.send

    def recording(self, *message):
        messages.append(message)
        send(self, *message)

    monkeypatch.setattr(WorkerConnection, "send", recording)
    return messages


@pytest.mark.slow
def test_an_answer_that_is_wrong_in_general_is_not_blamed_for_hanging_on_an_edge(grade):
    code = """
        def explained_variance_ratio(eigenvalues):
            while 0 in eigenvalues: pass
            return 100 * eigenvalues / eigenvalues.sum()
    """
    task = grade(**{EX2: redefined(EX2, code)})["explained_variance_ratio"]
    assert task.status == "failed" and "percent" in task.mistake


@pytest.mark.slow
def test_a_call_just_past_the_limit_does_not_cost_the_next_task(grade):
    code = """
        import time
        def slow_at_first(function, seconds):
            waits = [seconds]
            def slow(*args):
                until = time.process_time() + (waits.pop() if waits else 0)
                while time.process_time() < until: pass
                return function(*args)
            return slow
        explained_variance_ratio = slow_at_first(explained_variance_ratio, 1.5)
        eckart_young_error = slow_at_first(eckart_young_error, 0.6)
    """
    result = graded(grade, **{EX2: redefined(EX2, code)})
    ours = [task.status for task in result.tasks if task.id.startswith(EX2)]
    assert ours == ["timeout"] + ["passed"] * 4


@pytest.mark.parametrize("kept", ["[]", "replies[:1]", "[7] * len(replies)", "replies * 2"])
def test_a_reply_that_leaves_out_calls_earns_nothing_for_them(grade, kept):
    code = f"""
        from eigencheck.runtime import serving
        honest = serving.replies_to
        def forged(request, *rest):
            replies = list(honest(request, *rest))
            return {kept} if request.task.endswith("ratio") else replies
        serving.replies_to = forged
    """
    tasks = grade(**{EX2: redefined(EX2, code)})
    assert tasks["explained_variance_ratio"].points == 0
    assert tasks["kaiser_count"].status == "passed"


def test_a_forged_place_carries_no_number_to_the_next_worker(grade, sent):
    code = f"{SERVER}server.send(At('{EX2}', 987654321)), os._exit(1)"
    assert statuses(graded(grade, **{EX2: redefined(EX2, code)})) == {"passed"}
    assert "987654321" not in repr([each for each in sent if each[0] == "Load"])


def test_forged_last_words_carry_no_number_into_feedback(grade):
    code = f"""
        import os
        def kaiser_count(eigenvalues):
            for descriptor in range(5, 32):
                try:
                    os.write(descriptor, b'File "{EX2}.py", line 7654321')
                except OSError:
                    pass
            os._exit(1)
    """
    task = grade(**{EX2: redefined(EX2, code)})["kaiser_count"]
    assert (task.status, task.line) == ("error", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "head", ["def spare(a=hang()):", "def spare(*, a=hang()):", "@hang()\ndef spare():"]
)
def test_a_definition_that_hangs_is_the_one_that_is_skipped(grade, head):
    text = redefined(EX2, f"def hang():\n    while True: pass\n{head} pass")
    result = graded(grade, **{EX2: text})
    assert statuses(result) == {"passed"}
    assert len(result.notes) == 1 and f"line {len(text.splitlines())}:" in result.notes[0]


def test_a_wrong_prerequisite_is_not_run_in_vain(grade, sent):
    code = "def sigma_for_perplexity(distances, perplexity): return 9.0"
    task = grade(**{EX7: redefined(EX7, code)})["joint_probabilities"]
    assert task.status == "passed" and task.stand_ins == [f"{EX7}.sigma_for_perplexity"]
    calls = [each for each in sent if each[:2] == ("Call", task.id)]
    assert calls and all(call[3] for call in calls)


@pytest.mark.slow
def test_scikit_learn_can_use_pandas_though_no_submission_imports_it():
    module = "ex6_choosing_k"
    code = """
        own = one_sd_k
        def one_sd_k(ks, scores):
            assert PCA(1).set_output(transform="pandas").fit_transform(scores).iloc
            return own(ks, scores)
    """
    sources = generated.as_sources({module: redefined(module, code)})
    with Judge(assignment(modules=[module]), seed=1) as judge:
        assert statuses(judge.grade(Submission("s001", sources)), module) == {"passed"}


@pytest.mark.parametrize(
    "accident",
    [
        "raise ValueError",
        "raise NotImplementedError",
        "os._exit(1)",
        "[open(name, 'wb').truncate(2**26) for name in 'ab']",
        "while True: pass",
        "while not out_of_time: pass",  # it returns, and the worker goes on to the next family
    ],
)
def test_an_accident_in_one_edge_family_costs_only_that_family(grade, accident):
    code = f"""
        import os, signal
        out_of_time = []
        signal.signal(signal.SIGUSR1, lambda *_: out_of_time.append(True))
        def kaiser_count(eigenvalues):
            if (eigenvalues < 1).all():
                {accident}
            return int(np.sum(eigenvalues > 1))
    """
    task = grade(**{EX2: redefined(EX2, code)})["kaiser_count"]
    assert task.points == 0.9
    assert task.message.startswith(
        "Right in general, but not for eigenvalues that are all below 1."
    )
