"""Rows put in the order of their boxes along one axis, by a counting sort."""

import numpy as np
from numpy.typing import NDArray

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.boxes import ROW_SECONDS, hashed, locate, slot_of
from kde_core.sums.compiler import compiled


def group(points: Floats, axis: int, width: float, keys: Floats, rows: Integers) -> tuple[Integers, Integers]:
    """The `rows` of `points` that lie in the boxes `keys`, box by box, and the edges between the boxes.

    Within a box they keep their order.
    """
    slots, boxes = hashed(keys), np.empty(len(rows), np.int32)

    def count(start: int, stop: int) -> tuple[int, int, Integers]:
        return start, stop, _number(points, axis, rows[start:stop], 1 / width, keys, slots, boxes[start:stop])

    with work.stage(0.6):
        starts, stops, counts = zip(*work.in_pieces(len(rows), len(rows) * ROW_SECONDS, count), strict=True)
    edges = np.r_[0, np.cumsum(np.sum(counts, axis=0))]
    cursors, order = edges[:-1] + np.cumsum(counts, axis=0) - counts, np.empty(edges[-1], np.int64)

    def place(first: int, last: int) -> None:
        for piece in range(first, last):
            part = slice(starts[piece], stops[piece])
            _place(rows[part], boxes[part], cursors[piece], order)

    work.in_pieces(len(counts), len(rows) * ROW_SECONDS, place)
    return order, edges


@compiled
def _number(
    points: Floats,
    axis: int,
    rows: Integers,
    per_width: float,
    keys: Floats,
    slots: Integers,
    boxes: NDArray[np.int32],
) -> Integers:
    """Write each row's box, or -1, and count the rows in each box."""
    for index in range(len(rows)):
        key, _ = locate(points[np.uint64(rows[index]), np.uint64(axis)], per_width)
        boxes[index] = slots[slot_of(key, keys, slots)]
    counts = np.zeros(len(keys), np.int64)
    for box in boxes:
        if box >= 0:
            counts[box] += 1
    return counts


@compiled
def _place(rows: Integers, boxes: NDArray[np.int32], cursors: Integers, order: Integers) -> None:
    for index in range(len(rows)):
        box = boxes[index]
        if box >= 0:
            order[np.uint64(cursors[box])] = rows[index]
            cursors[box] += 1
