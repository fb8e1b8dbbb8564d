"""How the t-SNE tasks are judged where a search or a descent leaves many right answers."""

from dataclasses import dataclass

import numpy as np

from eigencheck.authoring import Answer, Case, shaped_like
from eigencheck.tasks.answer import Parts
from eigencheck.tasks.display import show_value
from eigencheck.tasks.plain import Plain

MAX_KL = 0.75
MIN_TRUST = 0.90
NEIGHBOURS = 10
# No right sigma is near these. A search that passes one has run to the end of its own range.
TINY_SIGMA, HUGE_SIGMA = 0.0101, 45
MULTIPLES = np.exp(5 * np.sinh(np.linspace(-4, 4, 121)) / np.sinh(4))
ISOLATED = "a point that is far from all the others"
TINY_Q = "a Q with very small entries"
TIGHT = "a tight cluster that is far from the other points"


def real_array(got: Plain, shape: tuple[int, ...]) -> np.ndarray | None:
    """`got`, if it has that shape and holds only finite real numbers."""
    array = shaped_like(got, np.empty(shape))
    if array is None or np.iscomplexobj(array) or not np.isfinite(array).all():
        return None
    return array


@dataclass(frozen=True)
class Conditionals(Answer):
    atol: float = 1e-8

    def accepts(self, case: Case, got: Plain) -> bool:
        # Beside weights of 1e-9, even a guard that is allowed shows in the third digit.
        near = Answer(rtol=0.01) if case.family == ISOLATED else self
        if not near.same(got, case.expected):
            return False
        # No precision blurs a weight that underflows, so a floor shows there.
        return bool((np.abs(np.ravel(got))[case.expected == 0] < 1e-9).all())


@dataclass(frozen=True)
class Affinities(Answer):
    """No precision blurs the zeros of the diagonal, so a floor under Q shows there."""

    def same(self, got: Plain, other: Plain) -> bool:
        if not super().same(got, other):
            return False
        return np.ndim(other) != 2 or super().same(np.diag(got), np.diag(other))


@dataclass(frozen=True)
class Divergence(Answer):
    def accepts(self, case: Case, got: Plain) -> bool:
        # Beside a q of 2e-10, a guard that is allowed changes its logarithm by up to 0.005.
        near = Answer(atol=0.025 * case.args[0].max()) if case.family == TINY_Q else self
        return near.same(got, case.expected)


@dataclass(frozen=True)
class Sigma(Answer):
    """`expected` holds the smallest sigma that is near enough, the exact one, and the largest.

    Then come the perplexities that are reached at MULTIPLES of the exact one.
    """

    # Two searches that make the same mistake stop at slightly different places.
    rtol: float = 0.01

    def accepts(self, case: Case, got: Plain) -> bool:
        low, _, high = case.expected[:3]
        sigma = real_array(got, ())
        return sigma is not None and bool(low <= sigma <= high)

    def same(self, got: Plain, other: Plain) -> bool:
        first, second = real_array(got, ()), real_array(other, ())
        if first is None or second is None or min(first, second) <= 0:
            return super().same(got, other)
        return super().same(*(np.array(s.clip(TINY_SIGMA, HUGE_SIGMA)) for s in (first, second)))

    def facts(self, case: Case, got: Plain) -> list[str]:
        sigma = real_array(got, ())
        if sigma is None or sigma <= 0:
            return []
        reached = np.interp(sigma / case.expected[1], MULTIPLES, case.expected[3:])
        digits = 4 if np.isclose(reached, case.args[1], rtol=0.01) else 3
        return [
            f"With this sigma you reach perplexity {reached:.{digits}g}, not {case.args[1]:g}. "
            "Check that your search measures the perplexity as the first two functions do."
        ]

    def parts(self, case: Case, got: Plain) -> Parts:
        return {"the result": (got, np.array(case.expected[1]))}

    def describe(self, case: Case) -> str:
        low, _, high = case.expected[:3]
        return f"a sigma between {low:.6g} and {high:.6g}"


@dataclass(frozen=True)
class Joint(Answer):
    """2n x P is compared, since its entries are sums of two probabilities whatever n is."""

    atol: float = 2e-3

    def accepts(self, case: Case, got: Plain) -> bool:
        if self.same(got, case.expected):
            return True
        if case.family != ISOLATED:
            return False
        # The last point is so far out that even an allowed guard, added to its weights, may leave
        # all its neighbours equally likely. The other isolated points show a guard that is larger.
        even, n = case.expected.copy(), len(case.expected)
        even[-1, :-1] = even[:-1, -1] = 1 / (2 * n * (n - 1))
        return self.same(got, even)

    def facts(self, case: Case, got: Plain) -> list[str]:
        if (reached := perplexities(case, got)) is None:
            return []
        wanted = case.args[1]
        if np.abs(reached / wanted - 1).max() < 2e-3:
            return []
        return [
            f"Your rows are Gaussian, but they reach perplexities from {reached.min():.4g} to "
            f"{reached.max():.4g}, where each should reach {wanted:g}. "
            "So look at the search for sigma."
        ]

    def same(self, got: Plain, other: Plain) -> bool:
        if not isinstance(other, np.ndarray) or other.ndim != 2 or not np.isfinite(other).all():
            return super().same(got, other)
        P = real_array(got, other.shape)
        # The total is 1 for a right P. A wrongly scaled one has its errors scaled with it.
        allowed = self.atol * np.abs(other).sum()
        return P is not None and bool(np.all(2 * len(P) * np.abs(P - other) <= allowed))

    def describe(self, case: Case) -> str:
        allowed = self.atol / (2 * len(case.expected))
        return f"{show_value(case.expected)}\neach entry within {allowed:.1g}"


def perplexities(case: Case, got: Plain) -> np.ndarray | None:
    """Return the perplexity of each row from which a P was made, if those rows are Gaussian.

    Each row's width is fitted to P by Gauss-Newton steps.
    """
    from scipy.spatial.distance import cdist
    from scipy.special import entr, softmax

    X, n = case.args[0], len(case.expected)
    if (P := real_array(got, (n, n))) is None or not 0.99 < P.sum() < 1.01:
        return None
    energies, own = cdist(X, X, "sqeuclidean"), np.diag(np.full(n, np.inf))
    for _ in range(25):
        rows = softmax(-energies - own, axis=1)
        misfit = 2 * n * P - rows - rows.T
        slopes = rows * ((rows * energies).sum(axis=1, keepdims=True) - energies)
        curvature = slopes * slopes.T + np.diag((slopes**2).sum(axis=1) + 1e-12)
        steps = np.linalg.solve(curvature, (slopes * misfit).sum(axis=1))
        if np.abs(steps).max() < 1e-4:
            break
        energies = energies * np.exp(steps.clip(-0.7, 0.7))[:, None]
    return np.exp(entr(rows).sum(axis=1)) if np.abs(misfit).max() < 0.01 else None


def map_of(case: Case, got: Plain) -> np.ndarray | None:
    return real_array(got, (len(case.expected), 2))


def divergence(case: Case, Y: np.ndarray) -> float:
    """The map's KL divergence: NaN or infinite where its distances overflow."""
    from scipy.spatial.distance import pdist, squareform
    from scipy.special import entr, logsumexp

    # Expanded, so that neither the affinities nor the divergence of two matrices appear.
    p = squareform(case.args[0], checks=False)
    with np.errstate(all="ignore"):
        energy = np.log1p(pdist(Y, "sqeuclidean"))
        return float(2 * (p @ energy - entr(p).sum()) + np.log(2) + logsumexp(-energy))


def trust(case: Case, Y: np.ndarray) -> float:
    from sklearn.manifold import trustworthiness

    # Neither step changes anyone's neighbours, and a huge or distant map cannot overflow after.
    Y = Y / (np.abs(Y).max() or 1)
    return float(trustworthiness(case.expected, Y - Y[0], n_neighbors=NEIGHBOURS))


@dataclass(frozen=True)
class GoodMap(Answer):
    """`expected` holds the data from which P was made. Coordinates are never compared."""

    def accepts(self, case: Case, got: Plain) -> bool:
        Y = map_of(case, got)
        return Y is not None and divergence(case, Y) <= MAX_KL and trust(case, Y) >= MIN_TRUST

    def facts(self, case: Case, got: Plain) -> list[str]:
        if (Y := map_of(case, got)) is None:
            return []
        return [
            f"Your map has a KL divergence of {divergence(case, Y):.3g} (at most {MAX_KL} is "
            f"needed), and a trustworthiness of {trust(case, Y):.3f} (at least {MIN_TRUST:.2f} is "
            "needed)."
        ]

    def parts(self, case: Case, got: Plain) -> Parts:
        model = np.zeros((len(case.expected), 2))
        if shaped_like(got, model) is None:
            return {"the map": (got, model)}
        Y = map_of(case, got)
        if Y is None:
            return {"the map": (got, None)}
        if divergence(case, Y) <= MAX_KL:
            return {f"the map, with a trustworthiness below {MIN_TRUST:.2f},": (Y, None)}
        return {f"the map, with a KL divergence above {MAX_KL},": (Y, None)}

    def describe(self, case: Case) -> str:
        return (
            f"a {len(case.expected)} x 2 map with a KL divergence of at most {MAX_KL}, and a "
            f"trustworthiness of at least {MIN_TRUST:.2f} at {NEIGHBOURS} neighbours"
        )


@dataclass(frozen=True)
class Trust(Answer):
    rtol: float = 0
    atol: float = 1e-6

    def facts(self, case: Case, got: Plain) -> list[str]:
        score = real_array(got, ())
        if score is None or case.expected == 1 or abs(score - case.expected) < 1e-3:
            return []
        if score > 1:
            return [
                "Your score is above 1, as if the total cost were negative. A cost is never "
                "negative."
            ]
        if score == 1:
            return ["You find no cost, although the map has false neighbours."]
        ratio = (1 - score) / (1 - case.expected)
        return [f"1 minus your score is {ratio:.4g} times the correct scaled cost."]
