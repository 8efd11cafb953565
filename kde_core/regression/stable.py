"""The local polynomial from the rows themselves, for queries at which the normal equations lose their digits.

That happens in gaps, far from the data, and where a window holds few distinct x. Rows are taken nearest
first, and only as many as can still matter.
"""

import math
from functools import partial

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers
from kde_core.kernels import Kernel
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
TINY = float(np.finfo(float).tiny)


def fit_stably(
    rows: Rows,
    smoother: Smoother,
    queries: Queries,
    radii: Floats | None,
    left_out: Integers | None = None,
    seconds: float = math.inf,
) -> tuple[Fit, Flags]:
    """The fit, and where it is settled: everywhere, unless the rows that matter take over `seconds`.

    With `left_out`, the queries are the x of those rows, and each fit does without its own.
    """
    points, sites = queries.points, rows.in_order.sites
    fit, find = Fit(smoother.empty_table(len(points))), sites.finder(smoother.bandwidth)
    settled, scales = np.zeros(len(points), bool), np.ones(len(points)) if radii is None else radii

    def attempt(pending: Integers, count: int, start: int, stop: int) -> None:
        chosen = pending[start:stop]
        at = points[chosen]
        own = None if left_out is None else np.array([rows.w[left_out[chosen]], rows.z[left_out[chosen]]])
        widths = np.maximum(np.outer(scales[chosen], smoother.bandwidth), TINY)
        with np.errstate(all="ignore"):
            fit.table[:, chosen], settled[chosen] = _fit_nearest(
                sites, find(at, count), smoother, at[:, None], widths[:, None], own
            )

    count = min(FIRST_COUNT, len(sites.points))
    while len(pending := np.flatnonzero(~settled)):
        if (cost := SECONDS_A_ROW * rows.dims**2 * count * len(pending)) > seconds:
            break
        with work.stage(0.2):
            work.in_pieces(len(pending), cost, partial(attempt, pending, count))
        # A span ends at a known row, so past the first few there is no need to feel for its end.
        span_end = (smoother.neighbours or 0) + 1
        count = min(
            span_end if GROWTH * FIRST_COUNT <= count < span_end else count * GROWTH, len(sites.points)
        )
    return fit, settled


def _fit_nearest(
    sites: WeightedSites,
    nearest: Integers,
    smoother: Smoother,
    at: Floats,
    widths: Floats,
    own: Floats | None,
) -> tuple[Floats, Flags]:
    """The table of fits to the `nearest` sites (m, count), and where farther ones would change nothing.

    `at` and `widths` are (m, 1, d). `own` holds the w and z of a row to take from each query's nearest site.
    """
    x, weights, responses = (
        part.take(nearest, axis=0) for part in (sites.points, sites.weights, sites.responses)
    )
    origin, count = x[:, :1], nearest.shape[1]
    if own is not None:
        responses[:, 0, 0] = (weights[:, 0] * responses[:, 0, 0] - own[0] * own[1]) / (weights[:, 0] - own[0])
        weights[:, 0] -= own[0]
        origin = np.where(weights[:, :1, None] > 0, origin, x[:, min(1, count - 1), None])
    offsets, target, unit = x - origin, at - origin, np.minimum(widths, sites.size)
    if smoother.kernel.compact:
        profile = _compact_profile(smoother, (x - at) / widths)
    else:
        profile = _relative_profile(smoother.kernel, offsets / widths, target / widths)

    offsets /= unit
    weights *= profile
    fit, terms = Fit(smoother.empty_table(len(at))), factors(len(smoother.bandwidth), smoother.degree)
    pivots = solve_rows(offsets, weights, responses, (target / unit)[:, 0], terms, fit.table)
    if smoother.with_slopes:
        fit.slopes[:] *= (smoother.bandwidth / unit[:, 0]).T
    beyond = profile[:, -1] * sites.total * (2 + _length(offsets[:, -1])) ** (2 * smoother.degree)
    return fit.table, (count == len(sites.points)) | (profile[:, -1] == 0) | (beyond < NEGLIGIBLE * pivots)


def _relative_profile(kernel: Kernel, offsets: Floats, target: Floats) -> Floats:
    """The kernel at offsets - target, as a share of its value at offset 0."""
    # The difference of two squares, factored, so that a far query loses no digits.
    excess = np.einsum("qrd,qrd->qr", offsets, offsets - 2 * target)
    excess /= 2.0 if kernel.gaussian else np.maximum(_length(offsets - target) + _length(target), TINY)
    return np.where(excess < UNDERFLOW, np.exp(-excess.clip(0.0, UNDERFLOW)), 0.0)


def _compact_profile(smoother: Smoother, u: Floats) -> Floats:
    r = _length(u)
    profile = smoother.kernel.profile(r)
    if smoother.neighbours is not None and smoother.kernel.order:
        inside = r < 1 - EDGE * u.shape[-1]
        profile *= inside
        # Where a span holds no row inside its edge, those on the edge count alike.
        profile[~inside[:, 0]] = r[~inside[:, 0]] <= 1
    return profile


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.abs(vectors[..., 0]) if vectors.shape[-1] == 1 else np.linalg.norm(vectors, axis=-1)
    return lengths
