"""Chebyshev series over runs of ascending values."""

from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled

NODES = 12  # Of a Chebyshev series. As a constant, it lets the loop over the rows vectorise.


@compiled
def evaluate_series(x: Floats, starts: Integers, stops: Integers, series: Floats, out: Floats) -> None:
    """Over each run of the ascending x, evaluate the Chebyshev series that spans it, by Clenshaw's rule."""
    for run in range(len(starts)):
        rows, values, terms = x[starts[run] : stops[run]], out[starts[run] : stops[run]], series[run]
        low, width = rows[0], rows[-1] - rows[0]
        for row in range(len(rows)):
            t = 2 * ((rows[row] - low) / width) - 1
            last, before = 0.0, 0.0
            for k in range(NODES - 1):
                last, before = 2 * t * last + (terms[NODES - 1 - k] - before), last
            values[row] = t * last + terms[0] - before
