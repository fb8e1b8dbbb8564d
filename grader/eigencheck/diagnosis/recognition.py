"""Recognise known mistakes, alone or together, by their behaviour."""

import itertools
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from eigencheck.diagnosis.catalogue import RAISED, UNRECORDED, Catalogue, MistakeForm, agreed
from eigencheck.diagnosis.observations import stock_result
from eigencheck.diagnosis.resemblance import SOMETHING_ELSE, Seen, resemblance
from eigencheck.tasks.case import GENERAL, Case, Outcome, Trial
from eigencheck.tasks.plain import Plain, Unusable, has_nan_or_infinity
from eigencheck.tasks.task import PARTLY, Symptom, Task


class Recognised(NamedTuple):
    ids: tuple[str, ...] = ()
    # How the mistakes were recognised: by the exact outputs, by a symptom, by a symptom that may
    # leave something unexplained, or by outputs that have been changed further.
    by: Literal["outputs", "symptom", "partial symptom", "part"] = "symptom"
    remark: str = ""  # on what else is wrong


def recognise(
    task: Task, known: Catalogue, right: Sequence[Trial], wrong: Sequence[Trial]
) -> Recognised:
    """Find the smallest set of known mistakes that explains the right and the wrong outputs."""
    failures, family = _seen(wrong), wrong[0].case.family
    # Any error can raise an exception. So exceptions are evidence only in a family of edge cases.
    if all(got is RAISED for _, got in failures):
        return Recognised() if family == GENERAL else _by_symptom(task, failures)
    # A wrong formula may underflow on a few cases, in one student's version and not in another's.
    defined = [(case, got) for case, got in failures if not _raised_or_all_nan(got)]
    compared = defined if len(defined) > max(3, len(failures) / 2) else failures
    passed = [case for case, _ in right]
    found = [form for form in known.forms if _fits(task, form, compared, passed)]
    # Many errors lead to NaN, a constant or a trivial result such as the unchanged input. Such a
    # result is no evidence for a combination of mistakes.
    telling = (
        not found and _varies(defined) and not stock_result(known.parameters, [*wrong, *right])
    )
    candidates = known.combinations(family) if telling else []
    found += [form for form in candidates if _fits(task, form, compared, passed)]
    ids = agreed(found)
    # Among hundreds of combinations, one may match a symptom's outputs by chance.
    if candidates and ids and set((symptom := _by_symptom(task, failures)).ids) - set(ids):
        return symptom
    if ids:
        whole = len(ids) == min(len(form.ids) for form in found)
        return Recognised(ids, "outputs") if whole else Recognised(ids, "part", SOMETHING_ELSE)
    symptom = _by_symptom(task, failures)
    if (symptom.by == "symptom" and symptom.ids) or family != GENERAL or not telling:
        return symptom
    ids, remark = resemblance(task, [*known.forms, *candidates], defined)
    is_better = ids and set(ids) >= set(symptom.ids)
    return Recognised(ids, "part", remark) if is_better else symptom


def further_mistakes(
    task: Task,
    known: Catalogue,
    named: Sequence[str],
    trials: Sequence[Trial],
    wrong: Sequence[Trial],
) -> tuple[str, ...] | None:
    """Return the further mistakes that a family of edge cases reveals.

    `named` holds the mistakes already diagnosed on the general cases. `wrong` holds the `trials`
    that fail. Return None if no known mistake explains those failures.
    """
    # A second mistake may also cancel the first, so the trials that pass count too.
    seen = _seen(trials)
    forms = [form for form in known.forms if form.ids[0] in named]
    if any(_fits(task, form, seen) for form in forms):
        return ()
    if len(named) == 1:
        pairs = [form for form in known.combinations(trials[0].case.family) if named[0] in form.ids]
        # A diagnosed mistake may have several forms, which differ only on these edge cases.
        if ids := agreed(form for form in pairs if len(form.ids) > 1 and _fits(task, form, seen)):
            return tuple(each for each in ids if each != named[0])
    if not (seen := _seen(wrong)) or any(_fits(task, form, seen) for form in forms):
        return ()
    for name, shows in sorted(task.symptoms.items(), key=lambda item: item[0] not in named):
        if all(shows(*each) not in (False, None, PARTLY) for each in seen):
            if name in named:
                return ()
            if name in known.observed:  # its message is true whatever the cause
                return () if any(_has_symptom(shows, form, seen) for form in forms) else (name,)
    # A handout has no outputs of combinations on edge cases, and the judge must reach the same
    # verdict as the self-check.
    is_unknown = len(named) == 1 or any(_lacks_a_value(got) for _, got in seen)
    return None if is_unknown else ()


def _has_symptom(shows: Symptom, form: MistakeForm, seen: Seen) -> bool:
    return all(shows(case, form.output(case)) for case, _ in seen)


def _lacks_a_value(got: Plain) -> bool:
    """Return whether the call raised, or any part of its result is None, NaN or infinity."""
    if isinstance(got, tuple):
        return any(map(_lacks_a_value, got))
    return got is RAISED or got is None or has_nan_or_infinity(got)


def _by_symptom(task: Task, failures: Seen) -> Recognised:
    """Return the mistake whose symptom every failure shows, if there is exactly one."""
    found = []
    for name, shows in task.symptoms.items():
        signs = list(itertools.takewhile(bool, itertools.starmap(shows, failures)))
        if len(signs) == len(failures):
            partly = any(sign is PARTLY for sign in signs)
            found.append(Recognised((name,), "partial symptom" if partly else "symptom"))
    return found[0] if len(found) == 1 else Recognised()


def _fits(task: Task, form: MistakeForm, seen: Seen, passed: Sequence[Case] = ()) -> bool:
    compared = []
    for case, got in seen:
        if (output := form.output(case)) is not UNRECORDED:
            if not same_output(task, got, output):
                return False
            compared.append((case, got))
    evidence = bool(compared)
    if evidence and len(form.ids) > 1 and compared[0][0].family == GENERAL:
        # A handout records a combination on only a few cases, where many other errors also give NaN
        # or zeros.
        evidence = _varies([(case, got) for case, got in compared if not _raised_or_all_nan(got)])
        evidence = evidence and not _is_degenerate(compared)
    return evidence and all(
        (output := form.output(case)) is UNRECORDED or task.answer.accepts(case, output)
        for case in passed
    )


def same_output(task: Task, got: Plain, mistaken: Plain) -> bool:
    if isinstance(mistaken, Unusable):
        return isinstance(got, Unusable) and got == mistaken
    if isinstance(got, np.ndarray) and not got.ndim and np.isnan(got):
        # Plain Python raises at the first undefined value, where numpy continues.
        return isinstance(mistaken, np.ndarray) and has_nan_or_infinity(mistaken)
    return task.answer.same(_blurred(got), _blurred(mistaken))


def _is_degenerate(seen: Seen) -> bool:
    """Return whether arrays that should hold fractions hold only whole numbers."""
    return all(
        isinstance(got, np.ndarray)
        and isinstance(case.expected, np.ndarray)
        and got.size > 1
        and (case.expected % 1).any()
        and np.allclose(got, got.round(), rtol=0, atol=1e-4)
        for case, got in seen
    )


def _varies(seen: Seen) -> bool:
    parts = [part for _, got in seen for part in (got if isinstance(got, tuple) else [got])]
    arrays = [part for part in parts if isinstance(part, np.ndarray) and part.size]
    if len(arrays) < len(parts):
        return True  # text, for instance
    return any((array != arrays[0].flat[0]).any() for array in arrays)


def _seen(trials: Sequence[Trial]) -> Seen:
    return [(case, _output(outcome)) for case, outcome in trials]


def _output(outcome: Outcome) -> Plain:
    if outcome.fault is None:
        return outcome.value
    # Plain Python raises where numpy gives NaN. The misconception is the same.
    return np.array(np.nan) if outcome.fault.kind == "undefined" else RAISED


def _raised_or_all_nan(got: Plain) -> bool:
    return got is RAISED or (isinstance(got, np.ndarray) and bool(np.isnan(got).all()))


def _blurred(value: Plain) -> Plain:
    """Replace infinity with NaN, because a division by zero can give either."""
    if isinstance(value, np.ndarray) and np.isinf(value).any():
        return np.where(np.isinf(value), np.nan, value)
    return value
