"""The fit at every row, and the residuals that follow from it.

A Gaussian fit is smooth on the scale of its bandwidth. So where many rows lie within half a bandwidth on a line, it
is computed at Chebyshev nodes and interpolated, provided that the series is seen to have converged.
"""

import numpy as np
from numpy.polynomial import chebyshev

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.regression.local import fit_at, window_radii
from kde_core.regression.rows import Rows
from kde_core.regression.smoother import Fit, Smoother
from kde_core.regression.stable import fit_stably
from kde_core.sums.line_rows import NODES, evaluate_series
from kde_core.sums.problem import Queries

WIDEST_RUN = 0.5  # Bandwidths.
FEWEST_IN_RUN = 6 * NODES
FEWEST_TO_INTERPOLATE = 2000
CONVERGED = 2e-9  # The size of a series' last two terms.
HIGH_LEVERAGE = 0.99  # Above it, dividing by 1 - leverage would magnify errors too much.


def fit_at_rows(rows: Rows, smoother: Smoother) -> Fit:
    """The fit at each of `rows`, which are in order."""
    smooth = rows.dims == 1 and smoother.kernel.gaussian and smoother.neighbours is None
    if smooth and len(rows.distinct) >= FEWEST_TO_INTERPOLATE:
        return Fit(rows.for_each_row(_interpolated(rows, smoother)))
    return Fit(rows.for_each_row(fit_at(rows, smoother, Queries(rows.distinct)).table))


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
        points = rows.x[dominant]
        radii = window_radii(rows, smoother, Queries(points))
        residuals[dominant] = rows.z[dominant] - fit_stably(rows, smoother, points, radii, dominant).mean
    return residuals


def _interpolated(rows: Rows, smoother: Smoother) -> Floats:
    """The table of the fit at each distinct x."""
    x = rows.distinct[:, 0]
    starts, stops = _crowded_runs(x, WIDEST_RUN * float(smoother.bandwidth[0]))
    lows, widths = x[starts, None], x[stops - 1, None] - x[starts, None]
    nodes = lows + widths * (chebyshev.chebpts2(NODES) + 1) / 2
    scattered = _within(np.append(0, stops), np.append(starts, len(x)))
    with work.stage(0.7):
        computed = fit_at(rows, smoother, Queries(np.append(nodes, x[scattered])[:, None])).table
    table = smoother.empty_table(len(x))
    table[:, scattered] = computed[:, nodes.size :]

    # Far from 0 the nodes are rounded, so the series are fitted to where they really fell.
    values = computed[:, : nodes.size].T.reshape(len(starts), NODES, len(table))
    series = np.linalg.solve(chebyshev.chebvander(2 * (nodes - lows) / widths - 1, NODES - 1), values)
    outputs = [(series[:, :, row].copy(), table[row]) for row in np.flatnonzero(values.any(axis=(0, 1)))]

    def evaluate(first: int, last: int) -> None:
        for terms, out in outputs:
            evaluate_series(x, starts[first:last], stops[first:last], terms[first:last], out)

    work.in_pieces(len(starts), 3e-9 * len(x) * len(outputs), evaluate)
    rough = ~(np.abs(series[:, -2:]).max(axis=(1, 2), initial=0.0) <= CONVERGED)
    if len(redone := _within(starts[rough], stops[rough])):
        table[:, redone] = fit_at(rows, smoother, Queries(x[redone, None])).table
    return table


def _crowded_runs(x: Floats, widest: float) -> tuple[Integers, Integers]:
    """The ascending starts and stops of runs of x that are narrow and full enough, found by halving."""
    runs, found = np.array([[0], [len(x)]]), []
    while (runs := runs[:, runs[1] - runs[0] >= FEWEST_IN_RUN]).size:
        lows, highs = x[runs[0]], x[runs[1] - 1]
        narrow = highs - lows <= widest
        found.append(runs[:, narrow])
        (starts, stops), middles = runs[:, ~narrow], np.searchsorted(x, (lows + (highs - lows) / 2)[~narrow])
        runs = np.array([np.append(starts, middles), np.append(middles, stops)])
    starts, stops = np.sort(np.concatenate(found, axis=1))
    return starts, stops


def _within(starts: Integers, stops: Integers) -> Integers:
    """All indices from each start up to its stop."""
    counts = stops - starts
    return np.arange(counts.sum()) + np.repeat(stops - np.cumsum(counts), counts)
