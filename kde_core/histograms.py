"""The histogram estimator."""

import math
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.grid import MAX_GRID_POINTS
from kde_core.inputs import Sample, as_rows, as_weights, as_whole, as_widths, read_sample
from kde_core.problems import InputError, Notice
from kde_core.sums.tally import SECONDS_PER_ROW, tally

MAX_DEFAULT_BINS = 10_000  # Or one far outlier would ask for billions.
LIKELY_BINS = 10  # Times the cube root of n. A normal sample has 3 times that root by default.
FINEST = 4  # The narrowest bin, in steps between neighbouring floats.


@dataclass(frozen=True)
class Histogram:
    """`counts` are whole numbers of rows or, with weights, the sums of those."""

    n: int
    edges: Floats
    counts: Floats | Integers
    density: Floats
    warnings: tuple[Notice, ...]


def histogram(
    x: ArrayLike, *, weights: ArrayLike | None = None, width: float | None = None, bins: int | None = None
) -> Histogram:
    """Count rows in even bins from the minimum on, the last one closed. Density is count / (n width).

    Give the `width` or the number of `bins`. By default the width is Freedman and Diaconis's, 2 IQR n^(-1/3).
    """
    rows = as_rows("x", x)
    if rows.shape[1] != 1:
        raise InputError("x", f"A histogram has one axis, but x has {rows.shape[1]} columns. Give only one.")
    given_weights = as_weights(weights, len(rows))
    if width is not None and bins is not None:
        raise InputError("bins", "width and bins both set the size of a bin. Give only one of them.")
    width = None if width is None else float(as_widths("width", width, 1)[0])
    bins = None if bins is None else as_whole("bins", bins, most=MAX_GRID_POINTS)
    _declare(len(rows), bins or min(math.ceil(LIKELY_BINS * len(rows) ** (1 / 3)), MAX_DEFAULT_BINS))

    sample = read_sample(rows, given_weights)
    low, high = float(sample.low[0]), float(sample.high[0])
    warnings: tuple[Notice, ...] = ()
    if width is None and low == high:
        raise InputError("x", f"x is constant at {low:g}, so it suggests no size for a bin. Give a width.")
    if bins is not None:
        width = (high - low) / bins
    elif width is None:
        width, warnings = _default_width(sample)
    edges = _edges(low, high, width, "width" if bins is None else "bins")
    _declare(len(rows), len(edges) - 1)  # Unless `bins` was given, only the values tell how many there are.
    counts = tally(sample.x[:, 0], sample.weights, edges)
    density = counts / sample.total / width
    in_given_units = counts.astype(np.int64) if given_weights is None else counts * float(given_weights.max())
    return Histogram(sample.n, edges, in_given_units, density, warnings)


def _declare(rows: int, bins: int) -> None:
    work.declare(1e-4 + 10 * SECONDS_PER_ROW * (rows + bins), 3 * bins)


def _default_width(sample: Sample) -> tuple[float, tuple[Notice, ...]]:
    column = sample.columns[0]
    span, n = column.range, column.n
    width = 2 * column.iqr / n ** (1 / 3)
    finest = max(span / MAX_DEFAULT_BINS, FINEST * _rounding(sample.low[0], sample.high[0]))
    if width >= finest:
        return width, ()
    if width == 0:
        message = "The middle half of the data is one value, so Sturges's rule chose the number of bins."
        return max(span / math.ceil(math.log2(n) + 1), finest), (Notice("no_spread", message),)
    message = (
        f"Bins of the default width, {width:.3g}, would be too many, so they are {finest:.3g} wide. "
        "Leave out far outliers, transform the data, or give a width."
    )
    return finest, (Notice("bins_capped", message),)


def _edges(low: float, high: float, width: float, field: str) -> Floats:
    """Edges at which rounding moves no row: with a width of 0.1, the row 0.3 starts the fourth bin."""
    rounding = _rounding(low, high)
    if width < FINEST * rounding:
        raise InputError(
            field, f"Bins {width:g} wide are lost in the rounding of these values. Make them wider."
        )
    slack = min(4 * rounding, width / 1000)
    count = (high - low - slack) / width
    if count > MAX_GRID_POINTS:
        message = f"That makes {count:.3g} bins, and {MAX_GRID_POINTS:,} is the limit. Make them wider."
        raise InputError(field, message)
    edges = low + width * np.arange(max(math.ceil(count), 1) + 1.0)
    with np.errstate(over="ignore", invalid="ignore"):
        decimal = edges.round(-math.ceil(math.log10(16 * rounding)))
    edges = np.where(np.abs(decimal - edges) <= slack, decimal, edges)
    edges[0], edges[-1] = low, max(edges[-1], high)
    return edges


def _rounding(low: float, high: float) -> float:
    """The step between floats in this range, and never so small that a density would overflow."""
    return max(math.ulp(max(abs(low), abs(high))), sys.float_info.min)
