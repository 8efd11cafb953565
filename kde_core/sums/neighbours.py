"""Exact nearest neighbours, with every row that ties at the k-th distance.

Where equal rows are common they are one site with a count, so ties cost nothing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums import far_neighbours
from kde_core.sums.compiler import compiled
from kde_core.sums.ends import extent
from kde_core.sums.line_neighbours import kth_on_line
from kde_core.sums.nearest import BLOCK, Layout, find_nearest
from kde_core.sums.sieve import LANES
from kde_core.sums.sites import Sites
from kde_core.sums.tiles import Tiles

Finder = Callable[[Floats, int], Integers]  # From queries (m, d) and a count to points (m, count).

_NEIGHBOURS_AT_ONCE = 1 << 15
_LONGEST_EXPONENT = 490  # Sides are stretched to about 2^490, so that squares neither overflow nor underflow.


@dataclass(frozen=True)
class Neighbours:
    """The sites nearest some `queries`, nearest first: (m, width), with all that tie at the k-th row."""

    queries: Integers
    sites: Integers
    distances: Floats
    counts: Floats  # The number of rows at each site.

    def shares(self, k: int, leave_out: bool = False) -> Floats:
        """How much of one of the k places each row at a site takes: 1, 0, or between at the k-th distance.

        With `leave_out` each query is a row, which takes no place: a share at distance 0 is that of the
        others there.
        """
        shares = np.empty_like(self.distances)
        _share_places(self.distances, self.counts, float(k), float(leave_out), shares)
        return shares

    def radii(self, k: int) -> Floats:
        """The distance to the k-th row."""
        return np.asarray(np.max(self.distances, axis=1, where=self.shares(k) > 0, initial=0.0))


def rough_seconds(rows: int, queries: int, dims: int, k: int) -> float:
    """What a search costs on one core, for `work.declare`."""
    sieved = min(rows, 25 * k * 1.6 ** min(dims, 40))
    return 1e-4 + 2e-7 * rows + queries * (k * (5e-8 + 3e-9 * dims) + sieved * (2e-10 + 2e-11 * dims))


def search(
    sites: Sites, at: Floats, k: int, reduce: Callable[[Neighbours], Floats], units: Floats | None = None
) -> Floats:
    """The rows that `reduce` makes of the k nearest rows to the points `at`, of shape (m, d), in their order.

    Distances are Euclidean, in `units` on each axis if given. To leave one out, ask for k + 1. `reduce` runs
    on several threads, for a few queries at a time, so memory does not grow with m times k.
    """
    units = np.ones(at.shape[1]) if units is None else units
    stretch, zoom = _stretch(sites.points, at, units)
    tiles = Tiles.of(sites.points, LANES, units)
    blocks = tiles if at is sites.points else Tiles.of(at, BLOCK, units)
    layout, counts = Layout.of(sites.points, tiles, stretch), sites.counts[tiles.order.ravel()]

    def reduced(queries: Integers, width: int) -> Floats:
        width = min(width, tiles.count)
        if len(queries) > 1 and len(queries) * width > _NEIGHBOURS_AT_ONCE:
            return np.concatenate([reduced(half, width) for half in np.array_split(queries, 2)])
        places, squares = find_nearest(layout, at.take(queries, axis=0), width)
        distances = np.multiply(np.sqrt(squares, out=squares), 1 / zoom, out=squares)
        found = Neighbours(queries, tiles.order.ravel().take(places), distances, counts.take(places))
        rows = reduce(found)
        # Where the sites nearer than the last hold under k rows, more may tie with it.
        tied = np.flatnonzero(distances[:, -1] == distances[:, max(width - 2, 0)])
        unfinished = tied[(found.counts[tied] * (distances[tied] < distances[tied, -1:])).sum(axis=1) < k]
        if len(unfinished) and width < tiles.count:
            rows[unfinished] = reduced(queries[unfinished], 3 * width)
        return rows

    def part(first: int, last: int) -> Floats:
        queries = blocks.order.ravel()[first * BLOCK : min(last * BLOCK, len(at))]
        cost = rough_seconds(tiles.count, len(queries), at.shape[1], k)
        return np.concatenate(
            work.in_pieces(last - first, cost, lambda a, b: reduced(queries[a * BLOCK : b * BLOCK], k + 1))
        )

    cost = rough_seconds(tiles.count, len(at), at.shape[1], k)
    return blocks.in_given_order(work.in_parts(len(blocks.order), cost, part))


def finder_among(points: Floats) -> Finder:
    """Finds the nearest points, nearest first, for a caller who minds neither ties nor overflow."""
    units = np.ones(points.shape[1])
    tiles = Tiles.of(points, LANES, units)
    layout = Layout.of(points, tiles, units)
    return lambda at, count: tiles.order.ravel().take(find_nearest(layout, at, count)[0])


def kth_distance(x: Floats, at: Floats, k: int, units: Floats | None = None) -> Floats:
    """The distance from each point to its k-th nearest row."""
    if x.shape[1] == 1:
        return kth_on_line(x[:, 0], at[:, 0], k) / (1.0 if units is None else units[0])
    queries = Sites.of(at)
    size = len(x), len(queries.points), x.shape[1]
    if far_neighbours.seconds(*size) < rough_seconds(*size, k):
        stretch, zoom = _stretch(x, at, np.ones(at.shape[1]) if units is None else units)
        return queries.for_each_row(np.sqrt(far_neighbours.kth_squares(x, queries.points, k, stretch)) / zoom)
    return queries.for_each_row(search(Sites.of(x), queries.points, k, lambda found: found.radii(k), units))


def kth_seconds(rows: int, queries: int, dims: int, k: int) -> float:
    """What `kth_distance` costs on one core in several dimensions."""
    return min(far_neighbours.seconds(rows, queries, dims), rough_seconds(rows, queries, dims, k))


def _stretch(points: Floats, at: Floats, units: Floats) -> tuple[Floats, float]:
    """What offsets are multiplied by on each axis, and the power of two in that, which rounds nothing."""
    ends = np.array([*extent(points), *extent(at)])
    _, unit_exponents = np.frexp(units)
    _, side_exponents = np.frexp(np.ptp(ends, axis=0))
    exponent = _LONGEST_EXPONENT - (side_exponents - unit_exponents).max()
    zoom = math.ldexp(1.0, int(min(exponent, 1000, 1000 + unit_exponents.min())))
    return zoom / units, zoom


@compiled
def _share_places(distances: Floats, counts: Floats, k: float, absent: float, shares: Floats) -> None:
    width = distances.shape[1]
    for query in range(len(distances)):
        rank, rows = 0, counts[query, 0] - absent
        while rows < k and rank + 1 < width:
            rank += 1
            rows += counts[query, np.uint64(rank)]
        radius, nearer, tied = distances[query, rank], 0.0, 0.0
        for rank in range(width):
            count = counts[query, rank] - (absent if rank == 0 else 0.0)
            nearer += count if distances[query, rank] < radius else 0.0
            tied += count if distances[query, rank] == radius else 0.0
        for rank in range(width):
            at_radius = (k - nearer) / tied if distances[query, rank] == radius else 0.0
            shares[query, rank] = 1.0 if distances[query, rank] < radius else at_radius
