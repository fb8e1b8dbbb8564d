"""Store a task's public cases and known mistakes in a file that contains no code."""

import functools
import gzip
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigencheck.diagnosis.catalogue import (
    RAISED,
    UNRECORDED,
    Catalogue,
    MistakeForm,
    witnesses_among,
)
from eigencheck.runtime.encoding import pack, unpack
from eigencheck.tasks.case import GENERAL, Case
from eigencheck.tasks.plain import Unusable
from eigencheck.tasks.task import Task


def record(
    task: Task,
    cases: Sequence[Case],
    known: Catalogue,
    combinations: Mapping[str, Mapping[MistakeForm, Sequence[Case]]],
) -> bytes:
    """Return a task's recording.

    `combinations` gives, for each input family, the cases on which to record each combination of
    mistakes.
    """
    number = {case: index for index, case in enumerate(cases)}
    families = dict.fromkeys(case.family for case in cases)
    witnesses = {f: witnesses_among([c for c in cases if c.family == f]) for f in families}

    def outputs(form: MistakeForm, on: Sequence[Case]) -> dict[int, Any]:
        return {number[case]: form.output(case) for case in on}

    def wrong_values(form: MistakeForm) -> dict[int, Any]:
        """Return a mistake's wrong intermediate values, for the first input family that fails."""
        case = next((c for c in cases if not task.answer.accepts(c, form.output(c))), None)
        on = witnesses[case.family] if case else []
        return {number[each]: _shortened(list(form.wrong_values(each))) for each in on}

    def distinct_combinations(forms: Mapping[MistakeForm, Sequence[Case]]) -> Iterator[list[Any]]:
        """Yield the combinations whose outputs cannot also be produced by fewer mistakes."""
        for on in dict.fromkeys(map(tuple, forms.values())):
            fewest: dict[Hashable, int] = {}
            for form in [*known.forms, *(f for f in forms if set(on) <= set(forms[f]))]:
                recorded = _shortened(outputs(form, on))
                # In an edge family, the general cases have already revealed the first mistake.
                known_already = None if on[0].family == GENERAL else form.ids[0]
                key = known_already, _key(recorded)
                simplest = len(form.ids) <= fewest.setdefault(key, len(form.ids))
                if simplest and tuple(forms.get(form, ())) == on:
                    yield [form.ids, recorded, {}]

    traced = [case for some in witnesses.values() for case in some]
    # Each part is packed separately, so that it is unpacked only when a wrong result needs it.
    parts = {
        "ids": [sorted(ids) for ids in (known.minor, known.shown_by_variables, known.observed)],
        "forms": [[form.ids, outputs(form, cases), wrong_values(form)] for form in known.forms],
        "right values": {number[c]: _shortened(list(known.right_values(c))) for c in traced},
        **{
            f"combinations in {family}": list(distinct_combinations(forms))
            for family, forms in combinations.items()
        },
    }
    head = [list(known.parameters), known.axes(), dict(known.messages)]
    rows = [[case.args, case.expected, case.family] for case in cases]
    packed = {name: pack(part) for name, part in parts.items()}
    return gzip.compress(pack([*head, rows, packed]), 4, mtime=0)


@dataclass(frozen=True)
class Recording:
    parameters: Sequence[str]
    cases: Sequence[Case]
    mistakes: Catalogue

    @classmethod
    def from_bytes(cls, data: bytes) -> "Recording":
        parameters, axes, messages, rows, packed = unpack(gzip.decompress(data))
        cases = [Case(*row) for row in rows]
        number = {case: index for index, case in enumerate(cases)}
        part = functools.cache(lambda name: unpack(packed[name]))

        def form(
            ids: tuple[str, ...], outputs: dict[int, Any], values: dict[int, Any]
        ) -> MistakeForm:
            return MistakeForm(
                ids,
                lambda case: _restored(outputs.get(number[case], UNRECORDED)),
                lambda case: _restored(values.get(number[case], [])),
            )

        known = Catalogue(
            parameters,
            messages,
            [form(*row) for row in part("forms")],
            lambda family: [form(*row) for row in part(f"combinations in {family}")],
            lambda case: _restored(part("right values").get(number[case], [])),
            lambda: axes,
            *(part("ids") if "ids" in packed else ()),
        )
        return cls(parameters, cases, known)


def _shortened(value: Any) -> Any:
    """Round off the last 24 bits of each number.

    The change is far below every tolerance, and the file compresses better.
    """
    if isinstance(value, tuple | list):
        return type(value)(map(_shortened, value))
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == float and not np.isnan(value).any():
        bits = value.view(np.int64)
        return np.asarray((bits + 2**23) & -(2**24)).view(float)
    return value


def _key(value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, tuple | dict):
        return tuple(map(_key, value.items() if isinstance(value, dict) else value))
    return value


def _restored(value: Any) -> Any:
    return RAISED if isinstance(value, Unusable) and value == RAISED else value
