"""The mean of the k nearest rows. Those tied at the k-th distance share the places left equally."""

from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.bandwidth.search import Curve
from kde_core.problems import InputError, Notice
from kde_core.regression.bands import interval
from kde_core.regression.request import Choice, Estimate, Request
from kde_core.regression.rows import Rows
from kde_core.sums import neighbours
from kde_core.sums.line_neighbours import LineTotals
from kde_core.sums.ordering import ascending, restored
from kde_core.sums.problem import Queries
from kde_core.sums.sites import Sites

MOST_TRIED = 256  # In several dimensions, where a search costs k for each row.
EVERY_K_UP_TO = 12
STEP = 2**0.5
SECONDS_ON_A_LINE = 5e-8


@dataclass(frozen=True)
class NearestPlan:
    """One k, several to choose from, or None to choose among the usual."""

    given: Floats | None

    def counts(self, rows: int, dims: int) -> Integers:
        if self.given is None:
            most = max(1, min(rows - 1, round(4 * rows**0.8) if dims == 1 else MOST_TRIED))
            ladder = EVERY_K_UP_TO * STEP ** np.arange(np.log(most) / np.log(STEP))
            return np.unique(np.minimum(np.r_[1:EVERY_K_UP_TO, ladder.round(), most], most).astype(np.int64))
        most = rows if len(self.given) == 1 else rows - 1
        if (self.given % 1).any() or not 1 <= self.given.min() <= self.given.max() <= most:
            raise InputError(
                "k", f"k must be a whole number from 1 to {most:,}, with {rows:,} rows that count."
            )
        return self.given.astype(np.int64)

    def seconds(self, rows: int, dims: int, points: int, request: Request) -> float:
        counts = self.counts(rows, dims)
        at_rows = request.residuals + (len(counts) if len(counts) > 1 else 0)
        if dims == 1:
            return 3e-4 + SECONDS_ON_A_LINE * (points + rows * (1 + at_rows))
        most, searched = int(counts.max()), points + rows * min(at_rows, 2)
        return neighbours.rough_seconds(rows, searched, dims, most) + 5e-9 * rows * most * at_rows

    def run(self, rows: Rows, queries: Queries, request: Request) -> Estimate:
        rows, counts = rows.in_order, self.counts(len(rows.x), rows.dims)
        with work.stage(0.8 * (len(counts) > 1)):
            k, choice = _choose(rows, counts) if len(counts) > 1 else (int(counts[0]), None)
        with work.stage(0.5):
            residuals = (
                rows.z - rows.for_each_row(_moments(rows, rows.distinct, k)[0]) if request.residuals else None
            )
        mean, spread, kish = _moments(rows, queries.points, k)
        band = None
        if request.confidence:
            freedom = np.where(kish > 1.5, kish - 1, np.nan)
            band = interval(mean, spread / freedom, freedom, mean, request.confidence)
        return Estimate(mean, spread, residuals, band, choice, k=k)


def _choose(rows: Rows, counts: Integers) -> tuple[int, Choice]:
    """The k of least leave-one-out squared error, for rows in order."""
    weights, channels = rows.w, np.array([rows.w, rows.w * rows.z])

    def errors(own: Integers | slice, sums: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(weights[own] * np.square(rows.z[own] - sums[1] / sums[0]))

    if rows.dims == 1:
        line, totals = LineTotals.of(rows.x[:, 0], channels), np.empty(len(counts))
        for index, k in enumerate(counts):
            with work.stage(1 / (len(counts) - index)):
                totals[index] = errors(slice(None), line.held_out(k)).sum()
    else:
        sites = Sites.of(rows.x)
        sums = sites.total(channels)

        def reduce(found: neighbours.Neighbours) -> Floats:
            near, own = sums.take(found.sites, axis=1), found.queries
            near[:, :, 0] -= channels[:, own]
            shared = (np.einsum("qs,cqs->cq", found.shares(k, leave_out=True), near) for k in counts)
            return np.column_stack([errors(own, each) for each in shared])

        totals = neighbours.search(sites, rows.x, int(counts.max()) + 1, reduce).sum(axis=0)
    curve = Curve(counts.astype(float), totals / weights.sum())
    warnings: tuple[Notice, ...] = ()
    if curve.bandwidth == counts.max() < len(rows.x) - 1:
        message = f"The best k, {counts.max():,}, is the largest tried; a better may lie beyond it."
        warnings = (Notice("optimum_at_end", message),)
    return int(counts[curve.best]), Choice(counts, curve.losses, warnings)


def _moments(rows: Rows, points: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Among the k rows nearest to each point: the mean of z, its variance, and Kish's count of the rows."""
    channels = np.array([rows.w, rows.w * rows.z, rows.w * rows.z**2, rows.w**2])
    if rows.dims == 1:
        order = ascending(points[:, 0])
        sums = restored(LineTotals.of(rows.x[:, 0], channels).nearest(points[order, 0], k).T, order)
    else:
        sites = Sites.of(rows.x)
        totals = sites.total(channels)
        sums = neighbours.search(
            sites,
            points,
            k,
            lambda found: np.einsum("qs,cqs->qc", found.shares(k), totals.take(found.sites, axis=1)),
        )
    total, first, second, squares = sums.T
    mean = first / total
    return mean, second / total - mean**2, total**2 / np.maximum(squares, np.finfo(float).tiny)
