"""The fit at many points, and the residuals that follow from it at the rows.

A Gaussian fit is smooth on the scale of its bandwidth. So where many points lie within half a bandwidth on a
line, it is computed at Chebyshev nodes and interpolated, provided that the series is seen to have converged.
"""

import numpy as np
from numpy.polynomial import chebyshev

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.regression.pointwise import fit_each, window_radii
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Fit, Smoother
from kde_core.regression.stable import fit_stably
from kde_core.sums.problem import Queries
from kde_core.sums.series import NODES, evaluate_series

WIDEST_RUN = 0.5  # Bandwidths.
FEWEST_IN_RUN = 6 * NODES
FEWEST_PAIRS = 1_000_000  # Of a row and a point. Fewer are summed sooner than the nodes are laid out.
CONVERGED = 2e-9  # The size of a series' last two terms.
HIGH_LEVERAGE = 0.99  # Above it, dividing by 1 - leverage would magnify errors too much.


def fit_at(rows: Rows, smoother: Smoother, queries: Queries) -> Fit:
    """The fit at any points."""
    if not _worth_interpolating(rows, smoother, len(queries)):
        return fit_each(rows, smoother, queries)
    x, places = np.unique(queries.points[:, 0], return_inverse=True)
    return Fit(_interpolated(rows, smoother, x).take(places, axis=1))


def fit_at_rows(rows: Rows, smoother: Smoother) -> Fit:
    """The fit at each of `rows`, which are in order."""
    if not _worth_interpolating(rows, smoother, len(rows.distinct)):
        return Fit(rows.for_each_row(fit_each(rows, smoother, Queries(rows.distinct)).table))
    return Fit(rows.for_each_row(_interpolated(rows, smoother, rows.distinct[:, 0])))


def held_out_residuals(rows: Rows, smoother: Smoother) -> Floats:
    """Each z less the fit to all other rows, in the same window; NaN where that holds no other.

    It is the plain residual over 1 - leverage, unless the row all but decides its own fit.
    """
    with work.stage(0.8):
        fit = fit_at_rows(rows, smoother)
    with np.errstate(divide="ignore", invalid="ignore"):
        leverage = fit.influence
        if rows.weights is not None:
            leverage = np.where(rows.weights > 0, rows.weights * leverage, 0.0)
        residuals, dominant = rows.z - fit.mean, np.flatnonzero(leverage > HIGH_LEVERAGE)
        residuals /= np.subtract(1, leverage, out=leverage)
    if len(dominant):
        queries = Queries(rows.x[dominant])
        with work.stage(0.3):
            radii = window_radii(rows, smoother, queries)
        refit, _ = fit_stably(rows, smoother, queries, radii, dominant)
        residuals[dominant] = rows.z[dominant] - refit.mean
    return residuals


def _worth_interpolating(rows: Rows, smoother: Smoother, points: int) -> bool:
    return (
        rows.dims == 1
        and smoother.kernel.gaussian
        and points * len(rows.x) >= FEWEST_PAIRS
        and points >= FEWEST_IN_RUN
    )


def _interpolated(rows: Rows, smoother: Smoother, x: Floats) -> Floats:
    """The table of the fit at ascending, distinct x."""
    starts, stops = _crowded_runs(x, WIDEST_RUN * float(smoother.bandwidth[0]))
    if not len(starts):
        return fit_each(rows, smoother, Queries(x[:, None])).table
    lows, widths = x[starts, None], x[stops - 1, None] - x[starts, None]
    nodes = lows + widths * (chebyshev.chebpts2(NODES) + 1) / 2
    scattered = _within(np.append(0, stops), np.append(starts, len(x)))
    with work.stage(0.7):
        computed = fit_each(rows, smoother, Queries(np.append(nodes, x[scattered])[:, None])).table
    table = smoother.empty_table(len(x))
    table[:, scattered] = computed[:, nodes.size :]

    # Far from 0 the nodes are rounded, so the series are fitted to where they really fell.
    values = computed[:, : nodes.size].T.reshape(len(starts), NODES, len(table))
    series = np.linalg.solve(chebyshev.chebvander(2 * (nodes - lows) / widths - 1, NODES - 1), values)
    outputs = [
        (np.ascontiguousarray(series[:, :, row], np.float64), table[row])
        for row in np.flatnonzero(values.any(axis=(0, 1)))
    ]

    def evaluate(first: int, last: int) -> None:
        for terms, out in outputs:
            evaluate_series(x, starts[first:last], stops[first:last], terms[first:last], out)

    with work.stage(0.5):
        work.in_pieces(len(starts), 3e-9 * len(x) * len(outputs), evaluate)
    sizes = np.maximum(np.abs(series[:, :1]), 1.0)
    rough = ~(np.abs(series[:, -2:]) <= CONVERGED * sizes).all(axis=(1, 2))
    if len(redone := _within(starts[rough], stops[rough])):
        table[:, redone] = fit_each(rows, smoother, Queries(x[redone, None])).table
    return table


def _crowded_runs(x: Floats, widest: float) -> tuple[Integers, Integers]:
    """The ascending starts and stops of runs of x that are narrow and full enough, found by halving."""
    runs, found = np.array([[0], [len(x)]]), [np.empty((2, 0), np.int64)]
    while (runs := runs[:, runs[1] - runs[0] >= FEWEST_IN_RUN]).size:
        lows, highs = x[runs[0]], x[runs[1] - 1]
        narrow = highs - lows <= widest
        found.append(runs[:, narrow])
        starts, stops = runs[:, ~narrow]
        middles = np.searchsorted(x, (lows + (highs - lows) / 2)[~narrow])
        runs = np.array([np.append(starts, middles), np.append(middles, stops)])
    starts, stops = np.sort(np.concatenate(found, axis=1))
    return starts, stops


def _within(starts: Integers, stops: Integers) -> Integers:
    """All indices from each start up to its stop."""
    counts = stops - starts
    return np.arange(counts.sum()) + np.repeat(stops - np.cumsum(counts), counts)
