"""The front door to the sums, and the only place that chooses how they are computed.

The cheapest path goes first. A fast path's error is absolute, so wherever it is not small enough beside the
sum, that query is summed again directly.
"""

import math
from dataclasses import replace

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.kernels import Kernel
from kde_core.sums import (
    direct,
    exponential_line,
    gaussian_grid,
    gaussian_line,
    gaussian_plane,
    interpolation,
    windows,
)
from kde_core.sums.problem import FastPath, KernelSum

FAST_PATHS: tuple[FastPath, ...] = (
    gaussian_line,
    gaussian_grid,
    gaussian_plane,
    interpolation,
    windows,
    exponential_line,
)

TOLERANCE = 5e-9  # Half of what is promised for a density.
LOG_TOLERANCE = 5e-7  # And for its logarithm.
# Asked of the direct sum where errors will be magnified: at first, and about `origins`, for a second try.
# With monomials it goes 1e6 times finer.
FINE, FINEST = 1e-14, 1e-30
_SHORT_SECONDS = 0.3


def sums(problem: KernelSum) -> Floats:
    """Shape (m, channels, terms), within TOLERANCE of the highest first sum."""
    values, log_scales = scaled_sums(problem, math.inf)
    return values * np.exp(log_scales)[:, None, None] if log_scales.any() else values


def log_sums(problem: KernelSum, tolerance: float = LOG_TOLERANCE, floor: float = 0.0) -> Floats:
    """The logarithm of each query's first sum, within `tolerance`, and so -inf only where the sum is 0."""
    values, log_scales = scaled_sums(problem, tolerance, floor)
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(values[:, 0, 0]) + log_scales
    return logs


def rough_seconds(
    rows: int, queries: int, dims: int, kernel: Kernel, sums_each: int = 1, *, scaled: bool = False
) -> float:
    """What sums of this size cost on one core, for `work.declare`.

    `sums_each` is channels times terms, and `scaled` says that the rows have bandwidths of their own.
    """
    plain = direct.pair_seconds(dims, sums_each) * rows * queries
    if dims == 1 and scaled:
        return 3e-4 + min(plain, 3e-7 * (rows + queries) * sums_each)
    if dims == 1:
        return 1e-4 + min(plain, (5e-9 * rows + 1e-7 * queries) * sums_each)
    if dims == 2 and kernel.gaussian and not scaled:
        return 1e-4 + min(plain, (5e-8 * rows + 1e-6 * queries) * sums_each)
    # Most tiles in the plane are skipped as a rule, but short work is quoted at its worst.
    pruned = min(plain, _SHORT_SECONDS + plain / 10) if dims == 2 else plain
    return 1e-4 + 2e-7 * (rows + queries) + pruned


def scaled_sums(
    problem: KernelSum, tolerance: float = TOLERANCE, floor: float = 0.0
) -> tuple[Floats, Floats]:
    """Values and log scales: a query's sums are its values times exp(its log scale), so that none underflows.

    The error is within `tolerance`, which may be infinite, of that query's own first sum. It is also within
    TOLERANCE of the highest first sum, or of `floor` if that is higher.
    """
    whole = replace(problem, leave_out=False) if problem.leave_out else problem
    path = _cheapest(whole)
    if path is None:
        return direct.evaluate(problem, min(tolerance, TOLERANCE))
    with work.stage(0.8):
        values, errors = path.evaluate(whole)
    first, error = values[:, 0, 0], errors[:, 0]
    if problem.leave_out:
        error = error + np.finfo(float).eps * first
        values[:, :, 0] -= problem.channel_weights().T
    np.maximum(first, 0.0, out=first)
    highest = max(floor, float((first - error).max()))
    doubtful = np.flatnonzero((error > TOLERANCE * highest) | (error / tolerance > first))
    log_scales = np.zeros(len(values))
    if len(doubtful):
        values[doubtful], log_scales[doubtful] = direct.evaluate(problem, min(tolerance, TOLERANCE), doubtful)
    return values, log_scales


def bounded_sums(problem: KernelSum) -> tuple[Floats, Floats, Floats]:
    """Values, errors (m, terms) and log scales, with nothing redone: the caller judges what the errors do.

    The errors bound those of the first channel, apart from a rounding of each term. Monomials about `origins`
    are summed directly, which keeps small ones accurate, as a fast path need not.
    """
    path = _cheapest(problem)
    if path is not None:
        return *path.evaluate(problem), np.zeros(len(problem.queries))
    tolerance = FINE if problem.origins is None else FINEST
    values, log_scales = direct.evaluate(problem, tolerance)
    errors = np.outer(values[:, 0, 0], np.full(problem.terms, tolerance * (1e-6 if problem.degree else 1.0)))
    return np.ascontiguousarray(values), errors, log_scales


def _cheapest(problem: KernelSum) -> FastPath | None:
    """The fast path to take, or None for the direct sum."""
    if problem.origins is not None:
        return None
    seconds, path = min(((path.seconds(problem), path) for path in FAST_PATHS), key=lambda offer: offer[0])
    return None if direct.is_within(problem, seconds) else path
