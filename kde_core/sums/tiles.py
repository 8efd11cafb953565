"""Points in kd order, cut into tiles of one size, under a tree of bounding boxes.

A node of the tree is a range of tiles, first to last, which parts at its middle. So the tree needs no
pointers, and every tile but the last is full.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.compiler import compiled, inlined

STACK = 64  # Room for a walk down any tree.
_CACHED_ROWS = 16_384  # A range this short is ordered to the end while it is in the cache.
_SPLIT_SECONDS = 8e-9  # For one row on one level.


class Tree(NamedTuple):
    """Bounding boxes, of shape (nodes, d), over the tiles whose numbers are in `tiles`."""

    tiles: Integers
    low: Floats
    high: Floats

    @classmethod
    def over(cls, tiles: Integers, low: Floats, high: Floats) -> "Tree":
        """The tree above these tiles' own boxes."""
        tree = cls(tiles, *np.empty((2, 2 * len(tiles) - 1, low.shape[1])))
        tree.low[::2], tree.high[::2] = low, high
        _enclose(tree.low, tree.high)
        return tree

    def only(self, chosen: Integers) -> "Tree":
        """The tree above some of the tiles."""
        return Tree.over(self.tiles[chosen], self.low[2 * chosen], self.high[2 * chosen])


@dataclass(frozen=True)
class Tiles:
    """`count` points. The last tile is filled up with copies of the last point."""

    count: int
    order: Integers  # (tiles, size): which point stands in each place
    columns: Floats  # (tiles, d, size)
    tree: Tree

    @classmethod
    def of(cls, points: Floats, size: int, units: Floats | None) -> "Tiles":
        """Cut `points`, (n, d), across their longest side in `units`, or without units as they come."""
        count, dims = points.shape
        tiles = -(-count // size)
        order = np.minimum(np.arange(tiles * size), count - 1)
        if units is not None and tiles > 1:
            put_in_kd_order(points, units, order[:count], size)
            order[count:] = order[count - 1]
        places = order.reshape(tiles, size)
        columns, (low, high) = empty_aligned((tiles, dims, size), np.float64), np.empty((2, tiles, dims))
        with work.stage(0):
            work.in_pieces(tiles, 3e-9 * points.size, partial(_fill, points, places, columns, low, high))
        return cls(count, places, columns, Tree.over(np.arange(tiles), low, high))

    @cached_property
    def places(self) -> Integers:
        """Where each point stands, counting through the tiles."""
        places = np.empty(self.count, np.int64)
        places[self.order.ravel()[: self.count]] = np.arange(self.count)
        return places

    def in_given_order(self, values: Floats) -> Floats:
        """Values with a row for each place, moved back to the order in which the points came."""
        return values.take(self.places, axis=0)


@inlined
def node(first: int, last: int) -> int:
    """Where the box over tiles `first` up to `last` is kept: tiles at even places, partings between."""
    return 2 * first if last - first == 1 else 2 * ((first + last) // 2) - 1


def put_in_kd_order(points: Floats, units: Floats, order: Integers, size: int) -> None:
    """Rearrange `order` so that each `size` of the points in turn make a tile."""
    keys = np.empty(len(order))
    ranges = [(0, -(-len(order) // size))]

    def split(start: int, stop: int) -> list[tuple[int, int]]:
        halves = []
        for first, last in ranges[start:stop]:
            to_the_end = (last - first) * size <= max(_CACHED_ROWS, 2 * size)
            _split(points, units, order, keys, size, first, last, to_the_end)
            if not to_the_end:
                halves += [(first, (first + last) // 2), ((first + last) // 2, last)]
        return halves

    while ranges:
        with work.stage(0):
            pieces = work.in_pieces(len(ranges), 4 * _SPLIT_SECONDS * len(order), split)
        ranges = [half for halves in pieces for half in halves]


@compiled
def _split(
    points: Floats,
    units: Floats,
    order: Integers,
    keys: Floats,
    size: int,
    first: int,
    last: int,
    to_the_end: bool,
) -> None:
    """Part a range of tiles across its longest side and, if asked, its halves in turn."""
    waiting = np.empty((STACK, 2), np.int64)
    waiting[0, 0], waiting[0, 1], depth = first, last, 1
    while depth:
        depth -= 1
        first, last = waiting[depth, 0], waiting[depth, 1]
        if last - first < 2:
            continue
        start, stop, middle = first * size, min(last * size, len(order)), (first + last) // 2
        axis = _longest_side(points, units, order, start, stop)
        for place in range(start, stop):
            keys[np.uint64(place)] = points[np.uint64(order[np.uint64(place)]), axis]
        select(keys[start:stop], order[start:stop], middle * size - start)
        if to_the_end:
            waiting[depth, 0], waiting[depth, 1] = middle, last
            waiting[depth + 1, 0], waiting[depth + 1, 1] = first, middle
            depth += 2


@inlined
def _longest_side(points: Floats, units: Floats, order: Integers, start: int, stop: int) -> int:
    """Judged by a few of the points, so that an outlier seldom has a say."""
    longest, best = -1.0, 0
    for axis in range(points.shape[1]):
        length, previous = 0.0, points[order[stop - 1], axis]
        for place in range(start, stop, (stop - start) // 32 + 1):
            value = points[order[place], axis]
            length, previous = length + abs(value - previous), value
        if length / units[axis] > longest:
            longest, best = length / units[axis], axis
    return best


@inlined
def select(keys: Floats, order: Integers, place: int) -> None:
    """Quickselect: no key before `place` ends up above one from there on."""
    start, stop, draw = 0, len(keys), place
    while start < place < stop:
        draw = (draw * 1103515245 + 12345) & 0x7FFFFFFF  # Random pivots, so that no order of rows is slow.
        a = keys[np.uint64(start + ((draw * (stop - start)) >> 31))]
        b, c = keys[np.uint64(place)], keys[np.uint64(start + stop - 1 - place)]
        pivot = max(min(a, b), min(max(a, b), c))
        parting = start + _partition(keys[start:stop], order[start:stop], pivot)
        if parting == start:  # The pivot is the least key, so its ties go to the front.
            start += _partition(keys[start:stop], order[start:stop], np.nextafter(pivot, np.inf))
        elif parting <= place:
            start = parting
        else:
            stop = parting


@inlined
def _partition(keys: Floats, order: Integers, pivot: float) -> int:
    """Move the keys below `pivot` to the front, with no branch to mispredict, and return where they end."""
    front = np.uint64(0)
    for place in range(len(keys)):
        key, row = keys[place], order[place]
        keys[place], order[place] = keys[front], order[front]
        keys[front], order[front] = key, row
        front += np.uint64(key < pivot)
    return int(np.int64(front))


@compiled
def _fill(
    points: Floats, order: Integers, columns: Floats, low: Floats, high: Floats, start: int, stop: int
) -> None:
    for tile in range(start, stop):
        for axis in range(points.shape[1]):
            least, most = np.inf, -np.inf
            for place in range(order.shape[1]):
                value = columns[tile, axis, place] = points[order[tile, place], axis]
                least, most = min(least, value), max(most, value)
            low[tile, axis], high[tile, axis] = least, most


@compiled
def _enclose(low: Floats, high: Floats) -> None:
    """Fill in the partings' boxes from the tiles', listing the nodes downwards and joining them upwards."""
    ranges = np.empty((len(low), 2), np.int64)
    ranges[0, 0], ranges[0, 1], listed = 0, (len(low) + 1) // 2, 1
    for index in range(len(low)):
        first, last = ranges[index, 0], ranges[index, 1]
        if last - first > 1:
            ranges[listed, 0], ranges[listed, 1] = first, (first + last) // 2
            ranges[listed + 1, 0], ranges[listed + 1, 1] = (first + last) // 2, last
            listed += 2
    for index in range(len(low) - 1, -1, -1):
        first, last = ranges[index, 0], ranges[index, 1]
        if last - first > 1:
            left, right = node(first, (first + last) // 2), node((first + last) // 2, last)
            for axis in range(low.shape[1]):
                low[node(first, last), axis] = min(low[left, axis], low[right, axis])
                high[node(first, last), axis] = max(high[left, axis], high[right, axis])
