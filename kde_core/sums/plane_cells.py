"""Points in the plane sorted into boxes by counting sorts, and the 12 x 12 moments of such a cell."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.boxes import ROW_SECONDS, add, hashed, locate, number_of
from kde_core.sums.compiler import compiled, inlined
from kde_core.sums.dozens import TERMS, load, plus, powers, store, zeros

Places = NDArray[np.uint32]  # Half the memory of Integers, and Numba does not test them for being negative.

BATCH = 64


class Cells(NamedTuple):
    """Points in order of their box on one axis, the strip, and within it of their box on the other."""

    order: Places  # Which point stands in each place.
    offsets: Floats  # (places, 2)
    edges: Integers  # Between the cells, in places.
    keys: Floats  # (cells, 2)
    strips: Integers  # Between the strips, in cells.

    @classmethod
    def of(cls, points: Floats, widths: list[float], keys: list[Floats], strip_axis: int) -> "Cells":
        """The points that lie in one of the boxes `keys` on each axis."""
        order = np.arange(len(points), dtype=np.uint32)
        for axis in (1 - strip_axis, strip_axis):
            with work.stage(0.4):
                order, _ = group(points, axis, widths[axis], keys[axis], order)
        offsets = np.empty((len(order), 2))

        def piece(start: int, stop: int) -> Integers:
            return _cut(points, order, start, stop, 1 / widths[0], 1 / widths[1], offsets)

        firsts = np.concatenate(work.in_pieces(len(order), 3 * ROW_SECONDS * len(order), piece))
        cell_keys = np.floor(points[order[firsts]] / widths)
        strips = np.flatnonzero(np.diff(cell_keys[:, strip_axis], prepend=-np.inf, append=np.inf))
        return cls(order, offsets, np.r_[firsts, len(order)], cell_keys, strips)


def group(points: Floats, axis: int, width: float, keys: Floats, rows: Places) -> tuple[Places, Integers]:
    """The `rows` of `points` that lie in the boxes `keys`, box by box, and the edges between the boxes.

    Within a box they keep their order.
    """
    slots, boxes = hashed(keys), np.empty_like(rows)

    def count(start: int, stop: int) -> tuple[int, int, Integers]:
        return start, stop, _number(points, axis, rows[start:stop], 1 / width, keys, slots, boxes[start:stop])

    with work.stage(0.6):
        starts, stops, counts = zip(*work.in_pieces(len(rows), len(rows) * ROW_SECONDS, count), strict=True)
    edges = np.r_[0, np.cumsum(np.sum(counts, axis=0))]
    cursors, order = edges[:-1] + np.cumsum(counts, axis=0) - counts, np.empty_like(rows)

    def place(first: int, last: int) -> None:
        for piece in range(first, last):
            part = slice(starts[piece], stops[piece])
            _place(rows[part], boxes[part], cursors[piece], order)

    work.in_pieces(len(counts), len(rows) * ROW_SECONDS, place)
    return order[edges[1] :], edges[1:] - edges[1]


@compiled
def _number(
    points: Floats, axis: int, rows: Places, per_width: float, keys: Floats, slots: Integers, boxes: Places
) -> Integers:
    """Write each row's box, counted from 1 so that 0 stands for none, and count the rows in each."""
    for index in range(len(rows)):
        key, _ = locate(points[rows[index], np.uint64(axis)], per_width)
        boxes[index] = number_of(key, keys, slots) + 1
    counts = np.zeros(len(keys) + 1, np.int64)
    for box in boxes:
        counts[box] += 1
    return counts


@compiled
def _place(rows: Places, boxes: Places, cursors: Integers, order: Places) -> None:
    for index in range(len(rows)):
        order[np.uint64(cursors[boxes[index]])] = rows[index]
        cursors[boxes[index]] += 1


@compiled
def _cut(
    points: Floats, order: Places, start: int, stop: int, per_first: float, per_second: float, offsets: Floats
) -> Integers:
    """Write the offsets of the points in some places, and return the places at which a cell begins."""
    firsts, count, last = np.empty(stop - start, np.int64), 0, (math.inf, math.inf)
    for place in range(start, stop):  # On its own, this loop has many reads from memory under way at once.
        offsets[place, 0], offsets[place, 1] = points[order[place], 0], points[order[place], 1]
    if start > 0:
        row = order[start - 1]
        last = locate(points[row, 0], per_first)[0], locate(points[row, 1], per_second)[0]
    for place in range(start, stop):
        first, offsets[place, 0] = locate(offsets[place, 0], per_first)
        second, offsets[place, 1] = locate(offsets[place, 1], per_second)
        firsts[count] = place
        count, last = count + (first != last[0] or second != last[1]), (first, second)
    return firsts[:count].copy()


@inlined
def add_moments(
    moments: Floats, cell: int, offsets: Floats, weights: Floats, start: int, stop: int, spare: Floats
) -> None:
    """Add weight * t^j * s^k to moments[cell, j, k] for the offsets (s, t) in some places.

    `weights` may be empty, and `spare` is (2 * BATCH, 12). Three rows of moments at a time fit in registers.
    """
    for first in range(start, stop, BATCH):
        size = min(BATCH, stop - first)
        for index in range(size):
            place = np.uint64(first + index)
            weight = weights[place] if len(weights) else 1.0
            store(spare, index, plus(zeros(), weight, powers(offsets[place, 1])))
            store(spare, BATCH + index, powers(offsets[place, 0]))
        for j in range(0, TERMS, 3):
            upper = middle = lower = zeros()
            for index in range(size):
                terms = load(spare, BATCH + index)
                upper = plus(upper, spare[index, j], terms)
                middle = plus(middle, spare[index, j + 1], terms)
                lower = plus(lower, spare[index, j + 2], terms)
            add(moments, cell * TERMS + j, 1.0, upper)
            add(moments, cell * TERMS + j + 1, 1.0, middle)
            add(moments, cell * TERMS + j + 2, 1.0, lower)
