"""The loop that finds each query's nearest points.

Tiles that can matter are sieved in single precision, about their own centres and with a margin for its
rounding. What passes is measured again in double precision, so the neighbours are exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled, inlined, inlined_as_written
from kde_core.sums.sieve import LANES, lanes_within, lowest_lane
from kde_core.sums.tiles import STACK, Tiles, node, select

BLOCK = 64  # Nearby queries walk the tree together, and share each tile while it is in the cache.
_SINGLE_EPSILON = float(np.finfo(np.float32).eps)


class Layout(NamedTuple):
    """Points in kd order. The distance between two is the length of their difference times `stretch`."""

    points: Floats  # (n, d)
    stretch: Floats  # (d,)
    low: Floats
    high: Floats
    centres: Floats  # (tiles, d)
    zooms: Floats  # (tiles,): what brings each tile within distance 1 of its centre
    singles: NDArray[np.float32]  # (tiles, d, LANES), centred, stretched and zoomed

    @classmethod
    def of(cls, points: Floats, tiles: Tiles, stretch: Floats) -> "Layout":
        low, high = tiles.tree.low[::2], tiles.tree.high[::2]
        centres = low + (high - low) / 2
        radii = np.linalg.norm((high - low) * stretch, axis=1)
        zooms = 1 / np.where(radii > 0, radii, 1.0)
        offsets = (tiles.columns - centres[:, :, None]) * stretch[:, None]
        singles = np.multiply(offsets, zooms[:, None, None], out=offsets).astype(np.float32)
        ordered = points.take(tiles.order.ravel()[: tiles.count], axis=0)
        return cls(ordered, stretch, tiles.tree.low, tiles.tree.high, centres, zooms, singles)


@compiled
def find_nearest(layout: Layout, queries: Floats, places: Integers, squares: Floats) -> None:
    """Fill a row for each query: the `places` of its nearest points, and their rising squared distances."""
    dims, width, tiles = queries.shape[1], places.shape[1], len(layout.zooms)
    room = 2 * width + LANES
    found, keys = np.empty(BLOCK * room, np.int64), np.empty(BLOCK * room)  # A stretch of each for a query.
    ends, limits, gaps = np.empty(BLOCK, np.int64), np.empty(BLOCK), np.empty(BLOCK)
    columns, single = np.zeros((dims, BLOCK)), np.empty(dims, np.float32)
    homes, waiting = np.empty((BLOCK, 2), np.int64), np.empty((STACK + BLOCK, 3), np.int64)
    for start in range(0, len(queries), BLOCK):
        size = min(BLOCK, len(queries) - start)
        waiting[0, 0], waiting[0, 1], waiting[0, 2], depth = 0, tiles, -1, 1
        for j in range(size):  # Each query starts with enough tiles near it, to draw its limit in.
            for axis in range(dims):
                columns[axis, j] = queries[start + j, axis]
            ends[j], limits[j] = j * room, np.inf
            first, last = 0, tiles
            while (last - first) // 2 * LANES >= width:
                first, last = _nearer_half(layout, queries, start + j, first, last)
            homes[j, 0], homes[j, 1] = first, last
            waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = first, last, j
            depth += 1
        while depth:
            depth -= 1
            first, last, alone = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
            if alone < 0:
                wanted = _within_limits(layout, node(first, last), columns, limits, size, gaps)
                if wanted and last - first > 1:
                    near, far = _nearer_half(layout, queries, start + lowest_lane(wanted), first, last)
                    waiting[depth, 0], waiting[depth, 1] = (far, last) if near == first else (first, near)
                    waiting[depth + 1, 0], waiting[depth + 1, 1], waiting[depth + 1, 2] = near, far, -1
                    depth += 2
                    continue
            else:
                wanted = np.uint64(1) << np.uint64(alone)
            while wanted:
                j = lowest_lane(wanted)
                wanted &= wanted - np.uint64(1)
                if alone < 0 and homes[j, 0] <= first < homes[j, 1]:
                    continue
                for tile in range(first, last):
                    lanes = _sieve(layout, tile, queries, start + j, limits[j], single)
                    while lanes:
                        place = tile * LANES + lowest_lane(lanes)
                        lanes &= lanes - np.uint64(1)
                        if place < len(layout.points):
                            found[ends[j]], keys[ends[j]] = place, _square(layout, place, queries, start + j)
                            ends[j] += keys[ends[j]] < limits[j]
                    if ends[j] - j * room >= (width if limits[j] == np.inf else 2 * width):
                        limits[j] = _keep_least(keys, found, j * room, ends[j], width)
                        ends[j] = j * room + width
        for j in range(size):
            _keep_least(keys, found, j * room, ends[j], width)
            _sort(keys, found, j * room, j * room + width)
            for rank in range(width):
                places[start + j, rank] = found[j * room + rank]
                squares[start + j, rank] = keys[j * room + rank]


@inlined
def _nearer_half(layout: Layout, queries: Floats, query: int, first: int, last: int) -> tuple[int, int]:
    middle = (first + last) // 2
    left, right, lead = node(first, middle), node(middle, last), 0.0
    for axis in range(queries.shape[1]):
        q = queries[query, axis]
        to_left = _gap(layout.low[left, axis], layout.high[left, axis], q) * layout.stretch[axis]
        to_right = _gap(layout.low[right, axis], layout.high[right, axis], q) * layout.stretch[axis]
        lead += (to_right - to_left) * (to_right + to_left)
    return (first, middle) if lead >= 0 else (middle, last)


@inlined
def _gap(low: float, high: float, value: float) -> float:
    nearest = value if value > low else low
    return abs((nearest if nearest < high else high) - value)


@inlined
def _within_limits(
    layout: Layout, box: int, columns: Floats, limits: Floats, size: int, gaps: Floats
) -> np.uint64:
    """A bit for each query of a block that the box may hold neighbours of."""
    for j in range(BLOCK):
        gaps[j] = 0.0
    for axis in range(len(columns)):
        low, high, stretch = layout.low[box, axis], layout.high[box, axis], layout.stretch[axis]
        for j in range(BLOCK):
            gap = _gap(low, high, columns[axis, j]) * stretch
            gaps[j] += gap * gap
    wanted = np.uint64(0)
    for j in range(size):
        wanted |= np.uint64(gaps[j] * (1 - 1e-12) <= limits[j]) << np.uint64(j)
    return wanted


@inlined_as_written
def _sieve(
    layout: Layout, tile: int, queries: Floats, query: int, limit: float, single: NDArray[np.float32]
) -> np.uint64:
    """A bit for each point of the tile whose squared distance may be under `limit`."""
    zoom = layout.zooms[tile]
    for axis in range(len(single)):
        single[axis] = (queries[query, axis] - layout.centres[tile, axis]) * layout.stretch[axis] * zoom
    reach = math.sqrt(limit) * zoom + 2 * _SINGLE_EPSILON
    padded = reach * reach * (1 + (len(single) + 8) * _SINGLE_EPSILON)
    lanes: np.uint64 = lanes_within(layout.singles, tile, single, np.float32(padded))
    return lanes


@inlined_as_written
def _square(layout: Layout, place: int, queries: Floats, query: int) -> float:
    total = 0.0
    for axis in range(queries.shape[1]):
        offset = (layout.points[np.uint64(place), axis] - queries[query, axis]) * layout.stretch[axis]
        total += offset * offset
    return total


@inlined
def _keep_least(keys: Floats, found: Integers, start: int, stop: int, count: int) -> float:
    """Bring the `count` least keys to the front, and return the greatest of them."""
    select(keys, found, start, stop, start + count)
    greatest = 0.0
    for place in range(start, start + count):
        greatest = max(greatest, keys[np.uint64(place)])
    return greatest


@inlined
def _sort(keys: Floats, found: Integers, start: int, stop: int) -> None:
    """Shell's sort, which for a few neighbours is insertion."""
    step = stop - start
    while step > 1:
        step = 1 if step < 24 else step * 5 // 11
        for place in range(start + step, stop):
            key, point, hole = keys[place], found[place], place
            while hole - step >= start and keys[hole - step] > key:
                keys[hole], found[hole] = keys[hole - step], found[hole - step]
                hole -= step
            keys[hole], found[hole] = key, point
