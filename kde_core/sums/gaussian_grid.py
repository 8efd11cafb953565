"""Gaussian sums on a grid in the plane, in time linear in the rows.

The kernel is a product over the axes. So the rows are taken one strip of boxes at a time: the strip's 12 x 12
moments are summed onto the grid's second axis, and that is spread over the grid lines near the strip. Only
one strip's moments ever exist. A row's term is off by under 3e-10 of the kernel's peak.
"""

import math
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers, or_empty
from kde_core.sums.boxes import hashed, locate, number_of, times, width_below
from kde_core.sums.compiler import compiled, inlined
from kde_core.sums.dozens import TERMS, dot, empty_dozens, load, plus, store, zeros
from kde_core.sums.gaussian_tables import PRODUCT_SECONDS, beyond_reach, is_plain_gaussian, tabulate
from kde_core.sums.plane_cells import BATCH, Places, add_moments, group
from kde_core.sums.problem import KernelSum

REACH = 9.0  # The kernel has fallen to 3e-18 there.
WIDEST_BOX = 1.25  # In bandwidths.
LONGEST_AXIS = 4096  # A strip's moments take up to 35 kB for each point of an axis.
ROW_SECONDS = 2e-8
_CHUNK = 4096  # A strip's rows are sorted into its boxes this many at a time, within the cache.


class _Axis(NamedTuple):
    """The boxes `keys` within reach of a grid's axis.

    Grid point g sees the boxes from `first[g]` on, one for each lag. `factors` (point, lag, 12) is the kernel
    as a polynomial in the offset of a row there; `peaks` and `errors` (lag,) bound it and its error.
    """

    width: float
    keys: Floats
    slots: Integers
    first: Integers
    factors: Floats
    peaks: Floats
    errors: Floats

    @classmethod
    def of(cls, points: Floats, bandwidth: float) -> "_Axis":
        width = width_below(WIDEST_BOX * bandwidth)
        tables = tabulate(width / bandwidth, REACH)
        span, own = len(tables.peaks), np.floor(points / width)
        keys = np.unique(np.unique(own)[:, None] + (np.arange(span) - span // 2))
        offset_powers = np.vander(points / width - own - 0.5, TERMS, increasing=True)
        factors = empty_dozens(len(points), span)
        np.matmul(offset_powers, tables.coefficients[0].swapaxes(1, 2), out=factors.swapaxes(0, 1))
        first = np.searchsorted(keys, own - span // 2)
        return cls(width, keys, hashed(keys), first, factors, tables.peaks, tables.errors)


def seconds(problem: KernelSum) -> float:
    axes = problem.queries.axes
    if axes is None or not is_plain_gaussian(problem, dims=2) or problem.channels * problem.terms > 1:
        return math.inf
    widths = [width_below(WIDEST_BOX * bandwidth) for bandwidth in problem.bandwidth]
    for axis, width in zip(axes, widths, strict=True):
        if len(axis) > LONGEST_AXIS or max(-axis[0], axis[-1]) > 2.0**52 * width:
            return math.inf
    span = 2 * REACH / WIDEST_BOX
    strips = min(len(problem.x), span * len(axes[0]), (axes[0][-1] - axes[0][0]) / widths[0] + span)
    products = min(strips, len(problem.x) * span / len(axes[1])) * span * len(axes[1])
    return float(6e-4 + ROW_SECONDS * len(problem.x) + PRODUCT_SECONDS * (products + len(problem.queries)))


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    """The sums, and a bound on the error of each."""
    assert problem.queries.axes is not None
    across, along = map(_Axis.of, problem.queries.axes, problem.bandwidth.tolist())
    weights = or_empty(problem.weights)
    with work.stage(0.3):
        rows, edges = group(
            problem.x, 0, across.width, across.keys, np.arange(len(problem.x), dtype=np.uint32)
        )
    sums, errors = totals = np.zeros((2, *problem.queries.shape))

    def piece(start: int, stop: int) -> tuple[int, Floats]:
        """The first grid line that these rows reach, and their sums and errors from there on."""
        first_strip, last_strip = np.searchsorted(edges, [start, stop - 1], side="right") - 1
        low, high = np.searchsorted(across.first, [first_strip - len(across.peaks), last_strip], side="right")
        slab = np.zeros((2, high - low, len(along.first)))
        _add_strips(problem.x, weights, rows, edges.clip(start, stop), across, along, low, slab)
        return low, slab

    for low, slab in work.in_pieces(len(rows), seconds(problem), piece) if len(rows) else []:
        totals[:, low : low + slab.shape[1]] += slab
    errors += beyond_reach(problem, REACH)
    return sums.reshape(-1, 1, 1), errors.reshape(-1, 1)


@compiled
def _add_strips(
    x: Floats,
    weights: Floats,
    rows: Places,
    edges: Integers,
    across: _Axis,
    along: _Axis,
    low: int,
    slab: Floats,
) -> None:
    """Add the sums and the errors of the strips between `edges` to the grid lines from `low` on."""
    boxes, points = len(along.keys), len(along.first)
    moments, filled = np.empty((boxes, TERMS, TERMS)), np.empty(boxes, np.bool_)
    profile, bounds = np.empty((points, TERMS)), np.empty((2, points))
    for strip in range(len(edges) - 1):
        if edges[strip] == edges[strip + 1]:
            continue
        _box_strip(x, weights, rows[edges[strip] : edges[strip + 1]], across, along, moments, filled)
        first, last = _sum_along(along, moments, filled, profile, bounds)
        for line in range(slab.shape[1]):
            lag = strip - across.first[low + line]
            if 0 <= lag < len(across.peaks):
                factor = load(across.factors, (low + line) * len(across.peaks) + lag)
                for point in range(first, last):
                    slab[0, line, np.uint64(point)] += dot(factor, load(profile, point))
                peak, error = across.peaks[lag], across.errors[lag]
                for point in range(points):
                    slab[1, line, point] += error * bounds[0, point] + peak * bounds[1, point]


@inlined
def _box_strip(
    x: Floats, weights: Floats, rows: Places, across: _Axis, along: _Axis, moments: Floats, filled: Flags
) -> None:
    """The moments (box, power along, power across) of a strip's rows, valid where `filled`."""
    keys, slots, per_across, per_along = along.keys, along.slots, 1 / across.width, 1 / along.width
    room = min(_CHUNK, len(rows))
    gathered, boxes = np.empty((room, 2)), np.empty(room, np.uint32)
    offsets, ordered = np.empty((room, 2)), np.empty(min(room, len(weights)))
    cursors, spare = np.empty(len(keys) + 1, np.int64), np.empty((2 * BATCH, TERMS))
    for box in range(len(keys)):
        filled[box] = False
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        for index, row in enumerate(chunk):  # On its own, this loop has many reads under way at once.
            gathered[index, 0], gathered[index, 1] = x[row, 0], x[row, 1]
        for box in range(len(cursors)):
            cursors[box] = 0
        for index in range(len(chunk)):  # Boxes count from 1 here, and 0 is out of reach.
            boxes[index] = number_of(locate(gathered[index, 1], per_along)[0], keys, slots) + 1
            cursors[boxes[index]] += 1
        total = 0
        for box in range(len(cursors)):
            cursors[box], total = total, total + cursors[box]
        for index in range(len(chunk)):
            place = np.uint64(cursors[boxes[index]])
            cursors[boxes[index]] += 1
            offsets[place, 0] = locate(gathered[index, 0], per_across)[1]
            offsets[place, 1] = locate(gathered[index, 1], per_along)[1]
            if len(weights):
                ordered[place] = weights[chunk[index]]
        for box in range(len(keys)):
            first, last = cursors[box], cursors[box + 1]
            if first < last:
                for term in range(0 if filled[box] else TERMS):
                    store(moments, box * TERMS + term, zeros())
                filled[box] = True
                add_moments(moments, box, offsets, ordered, first, last, spare)


@inlined
def _sum_along(
    along: _Axis, moments: Floats, filled: Flags, profile: Floats, bounds: Floats
) -> tuple[int, int]:
    """At each grid point, the strip's moments across, weighed by the kernel along; and their bounds.

    Returns the range of points that the strip reaches.
    """
    span, factors = len(along.peaks), along.factors.reshape(-1)
    first, last = len(along.first), 0
    for point in range(len(along.first)):
        total, peak, error = zeros(), 0.0, 0.0
        for lag in range(span):
            box = along.first[point] + lag
            if filled[box]:
                total = plus(total, 1.0, times(factors, point * span + lag, moments, box))
                peak += moments[box, 0, 0] * along.peaks[lag]
                error += moments[box, 0, 0] * along.errors[lag]
        store(profile, point, total)
        bounds[0, point], bounds[1, point] = peak, error
        if peak > 0:
            first, last = min(first, point), point + 1
    return first, last
