"""The loop that finds each query's nearest points.

Tiles that can matter are sieved in single precision, about their own centres and with a margin for its
rounding. What passes is measured again in double precision, so the neighbours are exact.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.compiler import compiled_as_written, compiled_in_place, inlined, inlined_as_written
from kde_core.sums.sieve import LANES, lane_count, lanes_within, lowest_lane
from kde_core.sums.tiles import STACK, Tiles, node, select

BLOCK = 64  # Nearby queries walk the tree together, and share each tile while it is in the cache.
_GROWTH = 1.3
_RUN = 32
_SINGLE_EPSILON = float(np.finfo(np.float32).eps)


class Layout(NamedTuple):
    """Points in kd order. The distance between two is the length of their difference times `stretch`."""

    points: Floats  # (n, d)
    stretch: Floats  # (d,)
    low: Floats
    high: Floats
    centres: Floats  # (tiles, d)
    zooms: Floats  # (tiles,): what brings each tile within 1/2 of its centre
    singles: NDArray[np.float32]  # (tiles, d + 1, LANES): -2 x, centred, stretched and zoomed, then |x|^2

    @classmethod
    def of(cls, points: Floats, tiles: Tiles, stretch: Floats) -> "Layout":
        low, high = tiles.tree.low[::2], tiles.tree.high[::2]
        centres = low + (high - low) / 2
        radii = np.linalg.norm((high - low) * stretch, axis=1)
        zooms = 1 / np.where(radii > 0, radii, 1.0)
        singles = empty_aligned((len(low), points.shape[1] + 1, LANES), np.float32)
        _to_singles(tiles.columns, centres, stretch, zooms, singles)
        ordered = points.take(tiles.order.ravel()[: tiles.count], axis=0)
        return cls(ordered, stretch, tiles.tree.low, tiles.tree.high, centres, zooms, singles)


@compiled_as_written
def _to_singles(
    columns: Floats, centres: Floats, stretch: Floats, zooms: Floats, singles: NDArray[np.float32]
) -> None:
    dims = columns.shape[1]
    for tile in range(len(columns)):
        for lane in range(LANES):
            square = 0.0
            for axis in range(dims):
                offset = (columns[tile, axis, lane] - centres[tile, axis]) * stretch[axis] * zooms[tile]
                singles[tile, axis, lane] = -2 * offset
                square += offset * offset
            singles[tile, dims, lane] = square


class _Room(NamedTuple):
    """Where a block of queries is worked on."""

    columns: Floats  # The queries, axis by axis.
    found: Integers  # For each, the places of its candidates,
    keys: Floats  # their squared distances,
    counts: Integers  # how many there are,
    limits: Floats  # and the squared distance that a new one must beat.
    homes: Integers  # The range of tiles that it searched first.
    waiting: Integers  # A stack of ranges of tiles, each with the one query that it is for, or -1 for all.
    gaps: Floats
    single: NDArray[np.float32]


def find_nearest(layout: Layout, queries: Floats, width: int) -> tuple[Integers, Floats]:
    """The places of each query's `width` nearest points, and their rising squared distances."""
    (count, dims), candidates = queries.shape, (min(BLOCK, len(queries)), 2 * width + LANES)
    room = _Room(
        empty_aligned((dims, BLOCK), np.float64),
        np.empty(candidates, np.int64),
        np.empty(candidates),
        np.empty(BLOCK, np.int64),
        np.empty(BLOCK),
        np.empty((BLOCK, 2), np.int64),
        np.empty((STACK + BLOCK, 3), np.int64),
        empty_aligned((BLOCK,), np.float64),
        np.empty(dims + 1, np.float32),
    )
    places, squares = np.empty((count, width), np.int64), np.empty((count, width))
    _find(layout, queries, room, places, squares)
    return places, squares


@compiled_in_place
def _find(layout: Layout, queries: Floats, room: _Room, places: Integers, squares: Floats) -> None:
    dims, width, tiles = queries.shape[1], places.shape[1], len(layout.zooms)
    columns, found, keys, counts, limits, homes, waiting, gaps, single = room
    guess = 0.1
    for start in range(0, len(queries), BLOCK):
        block = queries[start : start + BLOCK]
        waiting[0, 0], waiting[0, 1], waiting[0, 2], depth = 0, tiles, -1, 1
        for j in range(BLOCK):
            counts[j], limits[j] = 0, np.inf if j < len(block) else -1.0
            for axis in range(dims):
                columns[axis, j] = block[min(j, len(block) - 1), axis]
        for j in range(len(block)):  # Each query starts with enough tiles near it to draw its limit in.
            first, last = 0, tiles
            while (last - first) // 2 * LANES >= width:
                first, last = _nearer_half(layout, block[j], first, last)
            homes[j, 0], homes[j, 1] = first, last
            waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = first, last, j
            depth += 1
        while depth:
            depth -= 1
            first, last, alone = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
            if alone >= 0:
                wanted = np.uint64(1) << np.uint64(alone)
            else:
                wanted = _within_limits(layout, node(first, last), columns, limits, gaps)
                if wanted and last - first > 1:
                    near, far = _nearer_half(layout, block[lowest_lane(wanted)], first, last)
                    waiting[depth, 0], waiting[depth, 1] = (far, last) if near == first else (first, near)
                    waiting[depth + 1, 0], waiting[depth + 1, 1], waiting[depth + 1, 2] = near, far, -1
                    depth += 2
                    continue
            while wanted:
                j = lowest_lane(wanted)
                wanted &= wanted - np.uint64(1)
                if alone < 0 and homes[j, 0] <= first < homes[j, 1]:
                    continue
                if alone >= 0 and 2 * width <= LANES:
                    limits[j], guess = _guess_limit(layout, first, block[j], width, guess, single)
                _scan(layout, first, last, block[j], j, width, room)
                if counts[j] < width and limits[j] < np.inf:  # Rounding misled the guess.
                    counts[j], limits[j] = 0, np.inf
                    homes[j, 1] = first
        for j in range(len(block)):
            _rank(keys[j], found[j], counts[j], squares[start + j], places[start + j])


@inlined
def _guess_limit(
    layout: Layout, tile: int, query: Floats, width: int, guess: float, single: NDArray[np.float32]
) -> tuple[float, float]:
    """A limit that little more than `width` of a tile's points pass, which saves measuring them all.

    It starts from the last query's `guess`, in units of the tile's size, and returns the new one too.
    """
    area, guess = 1 / layout.zooms[tile] ** 2, max(guess / _GROWTH**2, 1e-3)
    while guess < 2:
        if lane_count(_sieve(layout, tile, query, guess * area, single)) >= width:
            return guess * area, guess
        guess *= _GROWTH
    return np.inf, guess


@inlined
def _scan(layout: Layout, first: int, last: int, query: Floats, j: int, width: int, room: _Room) -> None:
    """Add the points of some tiles to the candidates of query `j`, and drop the worst when they pile up."""
    keys, found, counts, limits = room.keys[j], room.found[j], room.counts, room.limits
    for tile in range(first, last):
        lanes = _sieve(layout, tile, query, limits[j], room.single)
        if lanes:
            counts[j] = _admit(layout, tile, lanes, query, limits[j], keys, found, counts[j])
            if counts[j] >= (width if limits[j] == np.inf else 2 * width):
                counts[j], limits[j] = width, _keep_least(keys, found, counts[j], width)


@inlined
def _nearer_half(layout: Layout, query: Floats, first: int, last: int) -> tuple[int, int]:
    middle = (first + last) // 2
    left, right, lead = node(first, middle), node(middle, last), 0.0
    for axis in range(len(query)):
        q = query[axis]
        to_left = _gap(layout.low[left, axis], layout.high[left, axis], q) * layout.stretch[axis]
        to_right = _gap(layout.low[right, axis], layout.high[right, axis], q) * layout.stretch[axis]
        lead += (to_right - to_left) * (to_right + to_left)
    return (first, middle) if lead >= 0 else (middle, last)


@inlined
def _gap(low: float, high: float, value: float) -> float:
    nearest = value if value > low else low
    return (nearest if nearest < high else high) - value


@inlined
def _within_limits(layout: Layout, box: int, columns: Floats, limits: Floats, gaps: Floats) -> np.uint64:
    """A bit for each query of a block that the box may hold neighbours of."""
    for j in range(BLOCK):
        gaps[j] = 0.0
    for axis in range(len(columns)):
        low, high, stretch = layout.low[box, axis], layout.high[box, axis], layout.stretch[axis]
        for j in range(BLOCK):
            gap = _gap(low, high, columns[axis, j]) * stretch
            gaps[j] += gap * gap
    wanted = np.uint64(0)
    for j in range(BLOCK):
        wanted |= np.uint64(gaps[j] * (1 - 1e-12) <= limits[j]) << np.uint64(j)
    return wanted


@inlined
def _sieve(layout: Layout, tile: int, query: Floats, limit: float, single: NDArray[np.float32]) -> np.uint64:
    """A bit for each point of a tile whose squared distance, |x|^2 - 2 x q + |q|^2, may be under `limit`."""
    zoom, square = layout.zooms[tile], 0.0
    for axis in range(len(query)):
        offset = _offset(query[axis], layout.centres[tile, axis], layout.stretch[axis], zoom)
        single[axis] = offset
        square += offset * offset
    single[len(query)] = 1.0
    rounding = (len(query) + 8) * _SINGLE_EPSILON * (square + 1)
    bar = limit * zoom * zoom - square + rounding if square < 1e30 else np.inf
    lanes: np.uint64 = lanes_within(layout.singles, tile, single, np.float32(bar))
    return lanes


@inlined_as_written
def _offset(value: float, centre: float, stretch: float, zoom: float) -> float:
    """In this order, no step overflows."""
    return (value - centre) * stretch * zoom


@inlined_as_written
def _admit(
    layout: Layout,
    tile: int,
    lanes: np.uint64,
    query: Floats,
    limit: float,
    keys: Floats,
    found: Integers,
    count: int,
) -> int:
    """Measure a tile's points in these `lanes`, append those under `limit`, and return the new count."""
    end, points = np.uint64(count), np.uint64(len(layout.points))
    while lanes:
        place = np.uint64(tile * LANES + lowest_lane(lanes))
        lanes &= lanes - np.uint64(1)
        if place >= points:
            break
        square = 0.0
        for axis in range(len(query)):
            offset = (layout.points[place, axis] - query[axis]) * layout.stretch[axis]
            square += offset * offset
        keys[end], found[end] = square, place
        end += np.uint64(square < limit)
    return int(np.int64(end))


@inlined
def _keep_least(keys: Floats, found: Integers, count: int, width: int) -> float:
    """Bring the `width` least keys to the front, and return the greatest of them."""
    select(keys[:count], found[:count], width)
    greatest = 0.0
    for place in range(width):
        greatest = max(greatest, keys[place])
    return greatest


@inlined
def _rank(keys: Floats, found: Integers, count: int, squares: Floats, places: Integers) -> None:
    """Copy the least keys out in rising order.

    Many keys are first halved, again and again, into runs. In a run, a key's rank is the count of those below
    it: unlike a sort, that has no branch to mispredict.
    """
    width = len(places)
    for rank in range(width):
        places[rank] = -1
    for start in range(0, width, _RUN):
        span = _RUN  # Of the largest aligned range that begins here, whose keys are not parted yet.
        while start % (2 * span) == 0 and start + span < count:
            span *= 2
        while span > _RUN:
            stop = min(start + span, count)
            select(keys[start:stop], found[start:stop], span // 2)
            span //= 2
        run = keys[start : min(start + _RUN, count)]
        for index in range(len(run)):
            key, rank = run[index], start
            for other in range(len(run)):
                rank += run[other] < key
            while rank < width and places[np.uint64(rank)] >= 0:  # A tie has this rank already.
                rank += 1
            if rank < width:
                squares[np.uint64(rank)], places[np.uint64(rank)] = key, found[start + index]
