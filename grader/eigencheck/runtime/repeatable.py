"""Make tests with random inputs give the same result in every run."""

import random
import sys
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from eigencheck.runtime.surroundings import replaced


def seeded_generators(seeds: random.Random) -> AbstractContextManager[None]:
    """Make `np.random.default_rng()` take its seed from `seeds`, inside the `with` block."""
    make_generator = np.random.default_rng

    def default_rng(seed: Any = None) -> np.random.Generator:
        return make_generator(seeds.getrandbits(128) if seed is None else seed)

    return replaced([(np.random, "default_rng", default_rng)])


def hypothesis_settings(shrinks: bool) -> dict[str, Any]:
    """Return Hypothesis settings that make results independent of the machine and earlier runs."""
    from hypothesis import HealthCheck, Phase

    phases = [Phase.explicit, Phase.generate, Phase.target]
    if shrinks:
        phases.append(Phase.shrink)
    return {
        "database": None,
        "deadline": None,
        "phases": phases,
        "print_blob": False,
        "report_multiple_bugs": False,
        "suppress_health_check": list(HealthCheck),
    }


def set_up_hypothesis(shrinks: bool, derandomize: bool = False) -> None:
    from hypothesis import settings

    ours = hypothesis_settings(shrinks) | {"derandomize": derandomize}
    settings.register_profile("checks", settings.get_profile("default"), **ours)
    settings.load_profile("checks")
    # Newer releases draw constants from whichever source files this process has imported.
    providers: Any = sys.modules.get("hypothesis.internal.conjecture.providers")
    if hasattr(providers, "_get_local_constants"):
        providers._get_local_constants = lambda: providers._local_constants
