"""Seed the randomness in tests, so that the same seed gives the same marks."""

import contextlib
import hashlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pytest

from eigencheck.runtime.proxy.trusted_side import TrustedSide
from eigencheck.runtime.pytest_checks.protocol import Job
from eigencheck.runtime.repeatable import hypothesis_settings, seeded_generators, set_up_hypothesis
from eigencheck.runtime.surroundings import replaced


class Seeding:
    def __init__(self, job: Job, side: TrustedSide) -> None:
        self._job, self._side = job, side
        self._unseeded = random.Random(job.seed)

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        """Seed all random number generators for a whole run of pytest."""
        random.seed(self._seed_for("random"))
        np.random.seed(self._seed_for("numpy") % 2**32)
        if any(b"hypothesis" in text for name, text in self._job.files.items() if ".py" in name):
            set_up_hypothesis(shrinks=self._job.shows_failures)
        seeders = [(owner, "seed", self._noticing(owner.seed)) for owner in (random, np.random)]
        with replaced(seeders), seeded_generators(self._unseeded):
            yield

    def prepare(self, item: pytest.Item) -> None:
        """Give a test its own seed, so that its inputs do not depend on the tests before it."""
        seed = self._seed_for(item.nodeid)
        self._unseeded.seed(seed)
        if hypothesis := sys.modules.get("hypothesis"):
            hypothesis.core.global_force_seed = seed
            test = getattr(item, "function", None)
            if own := getattr(test, "_hypothesis_internal_use_settings", None):
                settings = hypothesis.settings(own, **hypothesis_settings(self._job.shows_failures))
                test._hypothesis_internal_use_settings = settings  # type: ignore[union-attr]

    def _noticing(self, seed: Callable[..., None]) -> Callable[..., None]:
        def noticed_seed(*arguments: Any, **keywords: Any) -> None:
            seed(*arguments, **keywords)
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("hypothesis"):
                self._side.note_seeding()

        return noticed_seed

    def _seed_for(self, purpose: str) -> int:
        # The hash keeps a test's output from revealing the seed.
        return int.from_bytes(hashlib.sha256(f"{self._job.seed} {purpose}".encode()).digest()[:16])
