"""The exact error of a Gaussian kernel estimate, where the true density is a normal mixture.

Two normal densities integrate against each other to a third, with the sum of their variances, taken at the
distance between their means. So with G(t) = sum_ab w_a w_b N(mean_a - mean_b; sd_a^2 + sd_b^2 + t),

    integrated squared bias = G(2 h^2) - 2 G(h^2) + G(0)
    integrated variance     = (N(0; 2 h^2) - G(2 h^2)) / n
    ISE of a sample         = mean_ij N(x_i - x_j; 2 h^2)
                              - 2 mean_i sum_a w_a N(x_i - mean_a; sd_a^2 + h^2) + G(0)
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Floats
from kde_core.inputs import as_list, as_rows, as_whole, read_values
from kde_core.kernels import KERNELS
from kde_core.mixtures import WIDEST, Mixture, MixtureName, as_mixture, half_square, normal_density
from kde_core.problems import InputError, Notice
from kde_core.sums import paths
from kde_core.sums.gaussian_pairs import PairSums
from kde_core.sums.problem import KernelSum, Queries

MAX_SAMPLE_SIZE = 10**15
DEFAULT_CANDIDATES = np.geomspace(1 / 16, 8, 99)  # Multiples of the best bandwidth, which is among them.
SECONDS_PER_PAIR = 1e-7  # For a pair of components and one bandwidth.
ROOT_2 = math.sqrt(2)

# Gauss's three-point rule for the tent on [0, 2], as (node, weight).
TENT_RULE = ((1 - math.sqrt(0.4), 5 / 24), (1.0, 7 / 12), (1 + math.sqrt(0.4), 5 / 24))


@dataclass(frozen=True)
class MixtureError:
    """Errors at each of `candidates`, `ise` only for a sample, and the `bandwidth` of least MISE."""

    n: int
    candidates: Floats
    bias2: Floats
    variance: Floats
    mise: Floats
    ise: Floats | None
    bandwidth: Floats
    warnings: tuple[Notice, ...] = ()


def mixture_error(
    mixture: Mixture | MixtureName,
    *,
    n: int | None = None,
    x: ArrayLike | None = None,
    candidates: ArrayLike | None = None,
) -> MixtureError:
    """The expected errors for `n` draws from `mixture`, or those and the actual error for the sample `x`.

    Bias, variance and MISE are good to about 1e-11 of themselves at any h. The bandwidth is MISE's global
    minimiser, whatever the `candidates`, which by default lie around it.
    """
    mixture = as_mixture(mixture)
    rows = None if x is None else as_rows("x", x)
    n = _as_size(n, rows)
    h = None if candidates is None else _as_bandwidths(candidates)
    count, components = len(DEFAULT_CANDIDATES if h is None else h), len(mixture.weights)
    each = 0.0 if rows is None else 1e-9 * n * components
    work.declare(1e-3 + SECONDS_PER_PAIR * components**2 / 2 * (count + 200) + count * each, 5 * count)

    with work.stage(0.5 if rows is None else 0.05):
        best = _least_mise(mixture, n)
    h = best * DEFAULT_CANDIDATES if h is None else h
    with work.stage(1.0 if rows is None else 0.05):
        bias2, variance = _expected_errors(mixture, n, h)
    ise = None if rows is None else _sample_errors(mixture, read_values("x", rows), h)
    return MixtureError(n, h, bias2, variance, bias2 + variance, ise, np.array([best]))


def _as_size(n: int | None, rows: Floats | None) -> int:
    if rows is None:
        if n is None:
            raise InputError("n", "The errors depend on the size of the sample. Give n, or a sample x.")
        return as_whole("n", n, most=MAX_SAMPLE_SIZE)
    if rows.shape[1] != 1:
        raise InputError("x", f"A mixture has one axis, but x has {rows.shape[1]} columns. Give only one.")
    if n is not None and n != len(rows):
        raise InputError("n", f"n is {n}, but x has {len(rows):,} rows. Give only one of them.")
    return len(rows)


def _as_bandwidths(candidates: ArrayLike) -> Floats:
    h = as_list("candidates", candidates)
    for index in np.flatnonzero((h < 1 / WIDEST) | (h > WIDEST)):
        message = f"A bandwidth must be above 0, from {1 / WIDEST:g} to {WIDEST:g}, not {h[index]:g}."
        raise InputError(f"candidates/{index}", message)
    return h


def _pairs(mixture: Mixture) -> tuple[Floats, Floats, Floats]:
    """The terms of G(0), each pair of components once: weights, distances and standard deviations."""
    weights, means, sds = np.array([mixture.weights, mixture.means, mixture.sds])
    a, b = np.nonzero(np.tri(len(weights)))
    return weights[a] * weights[b] * np.where(a == b, 1, 2), means[a] - means[b], np.hypot(sds[a], sds[b])


def _expected_errors(mixture: Mixture, n: int, h: Floats) -> tuple[Floats, Floats]:
    """Integrated squared bias and integrated variance."""
    weights, distances, sds = _pairs(mixture)

    def piece(start: int, stop: int) -> Floats:
        some = h[start:stop, None]
        return np.array([_bias2(distances, sds, some) @ weights, _variance(distances, sds, some) @ weights])

    bias2, variance = np.hstack(work.in_pieces(len(h), SECONDS_PER_PAIR * len(h) * len(weights), piece))
    return bias2, variance / n


def _bias2(distances: Floats, sds: Floats, h: Floats) -> Floats:
    """Each pair's second difference, which for small h would cancel to nothing.

    There it is h^4 times the mean of G'' under a tent, and G'' is a quarter of the fourth derivative in x.
    """
    none, once, twice = (normal_density(distances, np.sqrt(sds**2 + k * h**2)) for k in range(3))
    small = np.minimum(h, sds / 10)
    curvature = 0.0
    for node, weight in TENT_RULE:
        wider = np.sqrt(sds**2 + node * small**2)
        z2 = 2 * half_square(distances, wider)
        fourth = ((z2 - 6) * z2 + 3) * normal_density(distances, wider)
        curvature = curvature + weight / 4 * fourth * np.square((small / wider) ** 2)
    return np.where(h == small, curvature, twice - 2 * once + none)


def _variance(distances: Floats, sds: Floats, h: Floats) -> Floats:
    """Each pair's N(0; 2 h^2) - N(distance; sd^2 + 2 h^2), by their ratio: for large h they would cancel."""
    own = ROOT_2 * h
    widening = np.log1p(np.minimum(sds, 1e20 * own) ** 2 / own**2) / 2
    log_ratio = -half_square(distances, np.sqrt(sds**2 + own**2)) - widening
    return np.asarray(-np.expm1(log_ratio) * normal_density(0.0, own))


@lru_cache(maxsize=256)  # Someone who tries samples or bandwidths asks this again and again.
def _least_mise(mixture: Mixture, n: int) -> float:
    """MISE can have several minima, so scan all scales and close in on each."""

    def mise(log_h: Floats) -> Floats:
        return np.add(*_expected_errors(mixture, n, np.exp(log_h).ravel())).reshape(log_h.shape)

    # The narrowest component alone would be best served by 1.06 sd n^(-1/5), and one draw by about 1.4 sd.
    narrowest, widest = min(mixture.sds), max(mixture.sds) + np.ptp(mixture.means)
    step, nudge = 0.1, 1e-4
    scan = np.arange(math.log(narrowest / 4 * n**-0.2), math.log(4 * widest), step)
    errors = mise(scan)
    dips = np.flatnonzero((errors[1:-1] <= errors[:-2]) & (errors[1:-1] <= errors[2:])) + 1
    best = scan[dips[errors[dips] <= 1.1 * errors.min()]]
    for _ in range(4):  # Newton's method, which a scan this fine starts well within its reach.
        left, middle, right = mise(best + nudge * np.array([[-1], [0], [1]]))
        bend = left - 2 * middle + right
        nudges = np.divide(left - right, 2 * bend, np.zeros_like(bend), where=bend > 0)
        best += np.clip(nudge * nudges, -step, step)
    return math.exp(best[middle.argmin()])


def _sample_errors(mixture: Mixture, x: Floats, h: Floats) -> Floats:
    if np.abs(x).max() > WIDEST:
        raise InputError("x", f"A sample must lie within {WIDEST:g} of 0, as a mixture does. Rescale both.")
    weights, distances, sds = _pairs(mixture)
    with work.stage(0.8):
        overlap = _overlap(mixture, x, h)
    errors: Floats = _roughness(x, h) - 2 * overlap + normal_density(distances, sds) @ weights
    return errors


def _roughness(x: Floats, h: Floats) -> Floats:
    """The integral of the estimate's square, for each bandwidth."""
    wider = ROOT_2 * h
    pair_sums = PairSums(np.sort(x[:, 0]), None, float(wider.min()))
    return np.asarray([pair_sums(each, 0) / len(x) ** 2 for each in wider] * normal_density(0.0, wider))


def _overlap(mixture: Mixture, x: Floats, h: Floats) -> Floats:
    """The integral of the estimate times the truth: a wider estimate, at each component's mean."""
    wider, means = np.hypot(h[:, None], mixture.sds), Queries(np.tile(mixture.means, len(h))[:, None])
    problem = KernelSum(x, means, KERNELS["gaussian"], np.ones(1), query_scales=wider.ravel())
    sums, log_scales = paths.scaled_sums(problem, tolerance=1e-14)  # ISE's terms cancel.
    estimates = (sums.ravel() * np.exp(log_scales)).reshape(wider.shape) / len(x) * normal_density(0.0, wider)
    return np.asarray(estimates @ mixture.weights)
