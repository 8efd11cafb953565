"""The local polynomial from start to end: choose the window, weigh down outliers, fit, and add the band."""

import math
from dataclasses import dataclass, replace

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.bandwidth.search import THRIFTY
from kde_core.kernels import Kernel
from kde_core.problems import Notice
from kde_core.regression import bands, robust, selection
from kde_core.regression.fits import fit_at, fit_at_rows
from kde_core.regression.request import Estimate, Request
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Fit, Smoother
from kde_core.sums import neighbours, paths
from kde_core.sums.ends import extent
from kde_core.sums.ordering import restored
from kde_core.sums.problem import Queries

FLAT = 1e9  # A window this many times as wide as everything in it is flat, and a wider one only underflows.
SECONDS_TO_INTERPOLATE = 2e-8
SECONDS_A_FIT = 6e-4
SECONDS_A_TERM = 5e-7  # At one point in several dimensions, where many are solved again from the rows.


@dataclass(frozen=True)
class LocalPlan:
    """Checked options. Without a `bandwidth` or a `span`, the bandwidth is to be chosen."""

    degree: int
    kernel: Kernel
    bandwidth: Floats | None
    span: float | None
    iterations: int

    def seconds(self, rows: int, dims: int, points: int, request: Request) -> float:
        def fitting(count: int, degree: int) -> float:
            terms = math.comb(dims + degree, dims)
            sums = paths.rough_seconds(
                rows, count, dims, self.kernel, terms + math.comb(dims + 2 * degree, dims)
            )
            sums += SECONDS_A_FIT + (SECONDS_A_TERM * terms * count if dims > 1 else 0.0)
            if dims == 1 and self.kernel.gaussian:
                return min(sums, 2e-3 + SECONDS_TO_INTERPOLATE * (rows + count))
            k = self._neighbours(rows) if dims > 1 else None
            return sums + (neighbours.kth_seconds(rows, count, dims, k) if k else 0.0)

        choosing = self.bandwidth is None and self.span is None
        passes = self.iterations + request.residuals + choosing * THRIFTY.typical_count
        band = fitting(rows, bands.DEGREE) + 2 * fitting(points, bands.DEGREE) if request.confidence else 0.0
        return passes * fitting(rows, self.degree) + fitting(points, self.degree) + band

    def run(self, rows: Rows, queries: Queries, request: Request) -> Estimate:
        at_data = queries.given is rows.x
        bandwidth, choice = self.bandwidth, None
        smoother = Smoother(self.kernel, self.degree, np.ones(rows.dims), self._neighbours(len(rows.x)))
        order = None
        if at_data or bandwidth is None or self.iterations or request.residuals or request.confidence:
            order, rows = rows.order if at_data else None, rows.in_order
        if self.span is None:
            if bandwidth is None:
                with work.stage(0.85):
                    bandwidth, choice = selection.choose_bandwidth(rows, smoother)
            smoother = replace(smoother, bandwidth=_no_wider_than_flat(bandwidth, rows, queries))

        def at_points(rows: Rows, smoother: Smoother) -> Fit:
            if order is None:
                return fit_at(rows, smoother, queries)
            return Fit(restored(fit_at_rows(rows, smoother).table.T, order).T)

        with work.stage(self.iterations / (self.iterations + 2)):
            robustness = robust.robustness(rows, smoother, self.iterations)
        weighted = robust.reweighted(rows, robustness)
        full = replace(smoother, with_spread=True, with_slopes=request.slopes)
        with work.stage(0.25 if request.confidence else 0.5):
            fit = at_points(weighted, full)
        if robustness is not None and (bare := np.isnan(fit.mean)).any():
            # Every row in these windows was weighed down to nothing, so none is an outlier among the others.
            fit.table[:, bare] = fit_at(rows, full, Queries(queries.points[bare])).table

        residuals = band = None
        if request.residuals:
            with work.stage(0.3):
                means = fit_at_rows(weighted, smoother).mean if order is None else fit.mean[order]
            residuals = np.nan_to_num(rows.z - means)
        if request.confidence:
            quadratic = replace(smoother, degree=bands.DEGREE)
            noisy = bands.with_noise(weighted, quadratic, robust.variance_inflation(rows, robustness))
            band = bands.sandwich_band(at_points(noisy, quadratic), fit.mean, request.confidence)
        slopes = fit.slopes / smoother.bandwidth[:, None] if request.slopes else None
        return Estimate(
            fit.mean, fit.spread, residuals, band, choice, slopes, bandwidth, warnings=_warnings(fit)
        )

    def _neighbours(self, rows: int) -> int | None:
        # The nudge keeps 0.29 * 100, which rounds to just under 29, from losing a row.
        return None if self.span is None else max(1, math.floor(self.span * rows * (1 + 1e-12)))


def _no_wider_than_flat(bandwidth: Floats, rows: Rows, queries: Queries) -> Floats:
    if (bandwidth / FLAT <= rows.extent[1] - rows.extent[0]).all():
        return bandwidth
    sides = np.ptp([*rows.extent, *extent(queries.points)], axis=0)
    return np.where(sides > 0, FLAT * np.minimum(bandwidth / FLAT, sides), bandwidth)


def _warnings(fit: Fit) -> tuple[Notice, ...]:
    empty, notes = np.isnan(fit.mean), []
    if count := np.count_nonzero(empty):
        message = (
            f"At {count:,} of the points the window holds no row, so there is no fit. Widen it to get one."
        )
        notes.append(Notice("empty_window", message))
    if count := np.count_nonzero((fit.degrees_lost > 0.5) & ~empty):
        message = (
            f"At {count:,} of the points the window holds too few distinct x for this degree, so a lower one "
            "was fitted; a local mean has no slope. Widen the window to keep the degree."
        )
        notes.append(Notice("degree_lowered", message))
    return tuple(notes)
