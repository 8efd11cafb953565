"""Integrals of the estimate: its distribution function and quantiles, and its mass outside a grid."""

import math

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.density.bounds import mirrors
from kde_core.density.smoother import Smoother
from kde_core.sums.cumulative import cumulative_sums
from kde_core.sums.problem import KernelSum, Queries

_OPEN = np.array([-np.inf, np.inf])


class Distribution:
    """The distribution of a one-dimensional estimate."""

    def __init__(self, smoother: Smoother) -> None:
        self._sample, self._reach = smoother.sample, float(smoother.reach[0])
        self._ends = _OPEN if smoother.bounds is None else smoother.bounds[0]
        self._bandwidth = float(smoother.bandwidth[0])
        x, weights = self._sample.x, self._sample.weights
        self._weight_below = cumulative_sums(
            KernelSum(
                x,
                Queries(x),
                smoother.kernel,
                smoother.bandwidth,
                weights=weights,
                row_scales=smoother.scales,
            )
        )

    def cdf(self, points: Floats) -> Floats:
        """The mass below each point, within 1e-9. It never falls from one point to a higher one."""
        first = max(self._ends[0], self._sample.low[0] - 2 * self._reach)
        order = np.argsort(points)
        rising = np.append(first, np.clip(points[order], first, self._ends[1]))
        directions, copies = zip((1, rising), *mirrors(rising, self._ends, self._reach), strict=True)
        below = np.array(directions) @ self._weight_below(np.concatenate(copies)).reshape(len(copies), -1)
        shares = np.empty(len(points))
        shares[order] = np.maximum.accumulate(np.clip((below[1:] - below[0]) / self._sample.total, 0.0, 1.0))
        return shares

    def quantiles(self, shares: Floats) -> Floats:
        """The points at which `cdf` reaches each share. They are within a kernel's reach of the sample's."""
        from scipy.optimize.elementwise import find_root

        sample, h = self._sample, self._bandwidth
        centres = np.quantile(sample.x[:, 0], shares, method="inverted_cdf", weights=sample.weights)

        def excess(offsets: Floats, centres: Floats, shares: Floats) -> Floats:
            with work.stage(0.1):
                return self.cdf(centres + h * offsets) - shares

        reach = self._reach / h
        precision = {"xatol": 1e-11, "xrtol": 0.0}
        root = find_root(excess, (-reach, reach), args=(centres, shares), tolerances=precision)
        # Rounding can leave a share just outside its bracket, and then the nearer end is the answer.
        offsets = np.where(np.isnan(root.x), np.where(root.f_bracket[0] > 0, -reach, reach), root.x)
        return np.asarray(np.clip(centres + h * offsets, *self._ends))


def mass_outside(smoother: Smoother, axes: tuple[Floats, ...]) -> float:
    """The share of the estimate beyond the ends of a grid.

    It is exact for kernels that are products over the axes. For a radial or tilted one, the little that leaks
    from rows near an end is that of a product kernel with the same variance.
    """
    sample, kernel = smoother.sample, smoother.kernel
    bounds = np.tile(_OPEN, (sample.dims, 1)) if smoother.bounds is None else smoother.bounds
    ends = np.clip([(axis[0], axis[-1]) for axis in axes], bounds[:, :1], bounds[:, 1:])
    widening = math.sqrt(kernel.variance(sample.dims, smoother.shape) / kernel.variance())
    reach = smoother.reach * widening
    # Only rows beyond these lose anything. Nothing leaks past a bound.
    safe_low = np.where(ends[:, 0] > bounds[:, 0], ends[:, 0] + reach, -np.inf)
    safe_high = np.where(ends[:, 1] < bounds[:, 1], ends[:, 1] - reach, np.inf)
    leaking = np.flatnonzero((sample.low < safe_low) | (sample.high > safe_high))
    if not len(leaking):
        return 0.0

    def near_an_end(start: int, stop: int) -> Integers:
        x, near = sample.x[start:stop], np.zeros(stop - start, bool)
        for axis in leaking:
            near |= (x[:, axis] < safe_low[axis]) | (x[:, axis] > safe_high[axis])
        return start + np.flatnonzero(near)

    with work.stage(0):
        rows = np.concatenate(work.in_pieces(sample.n, 1e-9 * sample.n * len(leaking), near_an_end))

    def lost(start: int, stop: int) -> float:
        these = rows[start:stop]
        kept = np.ones(len(these))
        for axis in leaking:
            h = (
                smoother.bandwidth[axis]
                * widening
                * (1 if smoother.scales is None else smoother.scales[these])
            )
            x, inside = sample.x[these, axis], np.zeros(len(these))
            for _, copy in [(1, ends[axis]), *mirrors(ends[axis], bounds[axis], reach[axis])]:
                with np.errstate(over="ignore"):
                    inside += np.abs(kernel.cdf((copy[1] - x) / h) - kernel.cdf((copy[0] - x) / h))
            kept *= inside
        return float(((1 - kept) * (1 if sample.weights is None else sample.weights[these])).sum())

    with work.stage(0):
        lost_weight = sum(work.in_pieces(len(rows), 6e-8 * len(rows) * len(leaking), lost))
    return min(max(lost_weight / sample.total, 0.0), 1.0)
