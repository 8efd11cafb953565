"""The kernel estimate itself: f(q) = sum_i w_i K((q - x_i) / h_i) / (prod(h_i) sum(w))."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.density.bounds import images, within
from kde_core.inputs import Sample
from kde_core.kernels import Kernel, Shape
from kde_core.sums import paths
from kde_core.sums.ends import extent
from kde_core.sums.problem import KernelSum, Queries

NEGLIGIBLE = 1e-11  # A share of a sum too small to matter.


@dataclass(frozen=True)
class Smoother:
    """A sample and the kernel put on each row.

    `correlation` tilts the kernel: the bandwidth matrix is diag(bandwidth) correlation diag(bandwidth).
    `scales` multiply the bandwidth row by row.
    """

    sample: Sample
    kernel: Kernel
    shape: Shape
    bandwidth: Floats
    correlation: Floats | None = None
    bounds: Floats | None = None
    scales: Floats | None = None

    def density(self, queries: Queries) -> Floats:
        """Within 1e-8 of the highest value, and infinite where that is too large for a float."""
        with np.errstate(over="ignore"):
            return np.exp(self.log_density(queries, tolerance=math.inf))

    def log_density(self, queries: Queries, tolerance: float = paths.LOG_TOLERANCE) -> Floats:
        """Within `tolerance` at every point, and as near as `density` beside the highest value."""
        logs = self._log_sums(queries, tolerance) if self.bounds is None else self._folded(queries, tolerance)
        log_volume = self.kernel.log_volume(self.sample.dims, self.shape) + np.log(self.bandwidth).sum()
        if self.correlation is not None:
            log_volume += np.linalg.slogdet(self.correlation).logabsdet / 2
        return logs - float(log_volume + math.log(self.sample.total) - self._heights[1])

    @cached_property
    def widest(self) -> Floats:
        """The greatest bandwidth of any row, on each axis."""
        return self.bandwidth if self.scales is None else self.bandwidth * self.scales.max()

    @cached_property
    def reach(self) -> Floats:
        """How far from its row a kernel has any mass to speak of, on each axis."""
        return self.widest * self.kernel.reach(NEGLIGIBLE)

    @property
    def margin(self) -> Floats:
        """How far a default grid runs past the data."""
        return np.minimum(self.widest, 4 * self.bandwidth) * self.kernel.reach(1e-3)

    @property
    def step(self) -> Floats:
        """A spacing that resolves the narrowest kernel: its standard deviation, or on a line half that."""
        narrowest = self.bandwidth * (1.0 if self.scales is None else self.scales.min())
        spread = math.sqrt(self.kernel.variance(self.sample.dims, self.shape))
        return narrowest * spread / (2 if self.sample.dims == 1 else 1)

    def _folded(self, queries: Queries, tolerance: float) -> Floats:
        assert self.bounds is not None
        with work.stage(0.6):
            logs = self._log_sums(queries, tolerance)
        inside = within(queries.points, self.bounds)
        logs[~inside] = -np.inf
        alive = np.flatnonzero(logs > -np.inf)  # An image is never nearer a row than its point is.
        if self.correlation is not None and self.kernel.compact:  # Unless the kernel is tilted.
            alive = np.flatnonzero(inside)
        highest = logs.max()
        reaches: Floats = np.ones(len(alive))
        if not self.kernel.compact:
            yardsticks = logs[alive] if tolerance < math.inf else np.full(len(alive), highest)
            exponents = math.log(self.sample.total / NEGLIGIBLE) - yardsticks
            reaches = (self.kernel.power * exponents) ** (1 / self.kernel.power)
        reaches = np.outer(reaches, self.widest)
        if self.correlation is None and (
            self.kernel.gaussian or self.shape == "product" or self.sample.dims == 1
        ):
            # Axis by axis, a row's far images are lost beside its own term.
            reaches = np.minimum(reaches, np.diff(self.bounds).ravel() + self.reach)
        points, owners = images(queries.points[alive], reaches, self.bounds, self.sample)
        if len(points):
            floor = math.exp(highest)
            np.logaddexp.at(logs, alive[owners], self._log_sums(Queries(points), tolerance, floor))
        return logs

    def _log_sums(self, queries: Queries, tolerance: float, floor: float = 0.0) -> Floats:
        x, h, ends = self.sample.x, self.bandwidth, (self.sample.low, self.sample.high)
        if self.correlation is not None:
            x, queries, h = self._whitened(x), Queries(self._whitened(queries.points)), np.ones(len(h))
            ends = extent(x)
        problem = KernelSum(
            x, queries, self.kernel, h, self.shape, self._heights[0], row_scales=self.scales, extent=ends
        )
        return paths.log_sums(problem, tolerance, floor)

    @cached_property
    def _heights(self) -> tuple[Floats | None, float]:
        """The height of each row's kernel, at most 1, and the logarithm of a factor common to all."""
        if self.scales is None:
            return self.sample.weights, 0.0
        heights = (self.scales.min() / self.scales) ** self.sample.dims
        weighted = heights if self.sample.weights is None else heights * self.sample.weights
        return weighted, -self.sample.dims * math.log(self.scales.min())

    def _whitened(self, points: Floats) -> Floats:
        assert self.correlation is not None
        whitening = np.linalg.inv(np.linalg.cholesky(self.correlation))
        return ((points - self._centre) / self.bandwidth) @ whitening.T

    @cached_property
    def _centre(self) -> Floats:
        """A point in the bulk of the data, from which the rows' offsets keep their digits."""
        return np.asarray(np.median(self.sample.x, axis=0))
