"""The local polynomial from the rows themselves, for queries at which the normal equations lose their digits.

That happens in gaps, far from the data, and where a window holds few distinct x. Rows are taken nearest
first, and only as many as can still matter.
"""

import math
from functools import partial

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers
from kde_core.regression.rows import Rows
from kde_core.regression.sites import WeightedSites
from kde_core.regression.smoother import Fit, Smoother, factors
from kde_core.sums.least_squares import solve_rows
from kde_core.sums.problem import Queries

FIRST_COUNT = 24
GROWTH = 4
UNDERFLOW = 690.0  # A row whose log weight is this far below the nearest's is not in the window.
EDGE = 4e-15  # A row this close to the edge of a span, in radii for each axis, is on it.
NEGLIGIBLE = 1e-18  # Against the least pivot, all the weight that may be left out.
SECONDS_A_ROW = 5e-8


def fit_stably(
    rows: Rows,
    smoother: Smoother,
    queries: Queries,
    radii: Floats | None,
    left_out: Integers | None = None,
    most: float = math.inf,
) -> tuple[Fit, Flags]:
    """The fit, and where it is settled: everywhere, unless more than the `most` nearest x matter.

    With `left_out`, the queries are the x of those rows, and each fit does without its own.
    """
    points = queries.points
    sites = rows.in_order.sites
    fit, pending = Fit(smoother.empty_table(len(points))), np.arange(len(points))
    own = None if left_out is None else rows.channels[:2, left_out]

    def attempt(pending: Integers, count: int, start: int, stop: int) -> Integers:
        chosen = pending[start:stop]
        reach, without = None if radii is None else radii[chosen], None if own is None else own[:, chosen]
        with np.errstate(all="ignore"):
            fit.table[:, chosen], settled = _fit_nearest(
                sites, smoother, points[chosen], reach, without, count
            )
        return chosen[~settled]

    count = FIRST_COUNT
    while len(pending) and count <= most:
        count = min(count, len(sites.points))
        seconds = SECONDS_A_ROW * rows.dims**2 * count * len(pending)
        with work.stage(0.2):
            pending = np.concatenate(work.in_pieces(len(pending), seconds, partial(attempt, pending, count)))
        count *= GROWTH
    settled = np.ones(len(points), bool)
    settled[pending] = False
    return fit, settled


def _fit_nearest(
    sites: WeightedSites,
    smoother: Smoother,
    points: Floats,
    radii: Floats | None,
    own: Floats | None,
    count: int,
) -> tuple[Floats, Flags]:
    """The table of fits to the `count` nearest sites, and where farther ones would change nothing."""
    nearest = sites.nearest(points, smoother.bandwidth, count)
    x, weights, responses = (
        sites.points.take(nearest, axis=0),
        sites.weights[nearest],
        sites.responses.take(nearest, axis=0),
    )
    origin = x[:, :1]
    if own is not None:
        responses[:, 0, 0] = (weights[:, 0] * responses[:, 0, 0] - own[1]) / (weights[:, 0] - own[0])
        weights[:, 0] -= own[0]
        origin = np.where(weights[:, :1, None] > 0, origin, x[:, min(1, count - 1), None])

    widths = smoother.bandwidth * np.ones((len(points), 1, 1))
    if radii is not None:
        widths *= np.maximum(radii, np.finfo(float).tiny)[:, None, None]
    offsets, target = x - origin, points[:, None] - origin
    profile = _profile(smoother, (x - points[:, None]) / widths, offsets / widths, target / widths)

    unit = np.minimum(widths, sites.size)
    offsets /= unit
    fit, terms = Fit(smoother.empty_table(len(points))), factors(len(smoother.bandwidth), smoother.degree)
    pivots = solve_rows(offsets, weights * profile, responses, (target / unit)[:, 0], terms, fit.table)
    if smoother.with_slopes:
        fit.slopes[:] *= (smoother.bandwidth / unit[:, 0]).T
    beyond = profile[:, -1] * sites.total * (2 + _length(offsets[:, -1])) ** (2 * smoother.degree)
    return fit.table, (count == len(sites.points)) | (profile[:, -1] == 0) | (beyond < NEGLIGIBLE * pivots)


def _profile(smoother: Smoother, u: Floats, offsets: Floats, target: Floats) -> Floats:
    """The kernel at u = offsets - target. One without an edge is relative to its value at offset 0."""
    kernel, r = smoother.kernel, _length(u)
    if not kernel.compact:
        # The difference of two squares, factored, so that a far query loses no digits.
        excess = (offsets * (u - target)).sum(axis=-1)
        excess /= 2.0 if kernel.gaussian else np.maximum(r + _length(target), np.finfo(float).tiny)
        return np.where(excess < UNDERFLOW, np.exp(-np.maximum(excess, 0.0)), 0.0)
    if smoother.neighbours is None or kernel.order == 0:
        return kernel.profile(r)
    # Where a span holds no row inside its edge, those on the edge count alike.
    inside = r < 1 - EDGE * u.shape[-1]
    return np.where(inside[:, :1], kernel.profile(r) * inside, r <= 1)


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.abs(vectors[..., 0]) if vectors.shape[-1] == 1 else np.linalg.norm(vectors, axis=-1)
    return lengths
