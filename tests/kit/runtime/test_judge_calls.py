"""A worker's calls of stand-ins cross to the judge only when they have to."""

import numpy as np
import pytest

from eigencheck.runtime.judge_calls import JudgeCalls
from eigencheck.runtime.messages import Reply


def calls_and_log(answer=lambda ask: Reply(float(np.sum(ask.arguments[-1])))):
    log = []
    return JudgeCalls(lambda ask: log.append(ask) or answer(ask)), log


def test_a_repeated_small_call_is_sent_once():
    calls, log = calls_and_log()
    assert [calls.stand_in("m.f", [np.ones(3)], False) for _ in range(3)] == [3, 3, 3]
    assert len(log) == 1


def test_calls_that_differ_in_any_way_are_all_sent():
    calls, log = calls_and_log()
    x = np.zeros(4)
    for argument in [x, x.reshape(2, 2), x.astype(int), -x, 1, 1.0, True, (x, x)]:
        calls.stand_in("m.f", [argument], False)
    calls.stand_in("m.g", [x], False)
    calls.stand_in("m.f", [x], True)
    x[0] = 5
    assert calls.stand_in("m.f", [x], False) == 5
    assert len(log) == 11


def test_a_remembered_call_leaves_the_judges_last_large_argument_in_place():
    calls, log = calls_and_log()
    large = np.ones((50, 50))
    for args in [(1.0, 1.0), (large, 2.0), (1.0, 1.0), (large, 3.0), (4.0, 4.0), (large, 5.0)]:
        calls.stand_in("m.f", args, False)
    is_left_out = [isinstance(ask.arguments[0], bytes) for ask in log]
    assert is_left_out == [False, False, True, False, False]


def test_an_implementation_under_a_students_check_is_called_every_time():
    calls, log = calls_and_log()
    calls.call("f", [1.0])
    calls.call("f", [1.0])
    assert len(log) == 2


def test_a_refusal_is_raised_every_time():
    calls, _ = calls_and_log(lambda ask: Reply(None, "too large"))
    for _ in range(2):
        with pytest.raises(ValueError, match="too large"):
            calls.stand_in("m.f", [1.0], False)
