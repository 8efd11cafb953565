"""One tile of Chebyshev nodes that stands in for all the rows in a box over which the Gaussian is smooth.

Each node carries the rows' weights times its Lagrange polynomial, so the tile sums any polynomial of degree
10 as the rows would. A cluster seen across a gap, or under a huge bandwidth, then costs a few tiles however
many rows it has. Only a line or a plane has room for enough nodes in a tile.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from kde_core import work
from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.compiler import compiled, inlined
from kde_core.sums.problem import monomials
from kde_core.sums.profiles import CENTRE, WIDTH
from kde_core.sums.series import lagrange
from kde_core.sums.tiles import Tiles, Tree, node

_NODES = 11  # On each axis.
_UNIT_NODES = (chebpts1(_NODES) + 1) / 2
_FEWEST_TILES = 4
_ROUNDING = 1e-16
_TILE_SECONDS = 2e-5


class StandIns(NamedTuple):
    """`tiles` has, for each node of the tree, its stand-in among the `columns` and `weights`, or -1."""

    tiles: Integers
    columns: Floats
    weights: Floats
    totals: Floats  # The weight of the rows that each stands for.
    squares: Integers  # The monomials that are squares, each as its place and its powers on the axes.

    @classmethod
    def none(cls) -> "StandIns":
        no_tiles = np.empty((0, 0, 0))
        return cls(np.empty(0, np.int64), no_tiles, no_tiles, np.empty(0), np.empty((0, 0), np.int64))

    @classmethod
    def of(cls, tiles: Tiles, weights: Floats, degree: int) -> "StandIns":
        """Those of small boxes are made from the rows, and those of large boxes from their halves'."""
        ranges, levels = np.array([[0, len(tiles.order)]]), []
        while len(ranges := ranges[ranges[:, 1] - ranges[:, 0] >= _FEWEST_TILES]):
            levels.append(ranges)
            middles = ranges.sum(axis=1) // 2
            ranges = np.column_stack([ranges[:, 0], middles, middles, ranges[:, 1]]).reshape(-1, 2)
        count, dims = sum(map(len, levels)), tiles.columns.shape[1]
        powers = [[axes.count(0), axes.count(1)] for axes in monomials(dims, degree)]
        made = cls(
            np.full(len(tiles.tree.low), -1),
            empty_aligned((count, *tiles.columns.shape[1:]), np.float64),
            empty_aligned((count, *weights.shape[1:]), np.float64),
            np.empty(count),
            np.array([[term, a, b] for term, (a, b) in enumerate(powers) if a % 2 == b % 2 == 0]),
        )
        for ranges in reversed(levels):
            count -= len(ranges)
            make = partial(_make, tiles.tree, tiles.columns, weights, made, ranges, count)
            with work.stage(0):
                work.in_pieces(len(ranges), _TILE_SECONDS * len(ranges), make)
        return made


@compiled
def _make(
    tree: Tree,
    columns: Floats,
    weights: Floats,
    made: StandIns,
    ranges: Integers,
    first_tile: int,
    start: int,
    stop: int,
) -> None:
    dims, size = columns.shape[1:]
    nodes, counts, bases = np.empty((2, _NODES)), np.ones(2, np.int64), np.ones((2, _NODES, size))
    for index in range(start, stop):
        first, last = ranges[index, 0], ranges[index, 1]
        box, tile, distinct = node(first, last), first_tile + index, True
        for axis in range(dims):
            low, high = tree.low[box, axis], tree.high[box, axis]
            counts[axis] = _NODES if low < high else 1
            for k in range(_NODES):
                nodes[axis, k] = low + (high - low) * _UNIT_NODES[k]
                distinct &= not 0 < k < counts[axis] or nodes[axis, k - 1] < nodes[axis, k]
        if not distinct:  # The box is a few roundings wide.
            continue
        made.tiles[box] = tile
        for place in range(size):
            for axis in range(dims):
                made.columns[tile, axis, place] = nodes[axis, (place // _NODES if axis else place) % _NODES]
            for channel in range(weights.shape[1]):
                made.weights[tile, channel, place] = 0.0
        for begin, end in ((first, (first + last) // 2), ((first + last) // 2, last)):
            half = made.tiles[node(begin, end)]
            points, masses = (columns, weights) if half < 0 else (made.columns, made.weights)
            for source in range(begin, end) if half < 0 else range(half, half + 1):
                for axis in range(dims):
                    lagrange(nodes[axis, : counts[axis]], points[source, axis], bases[axis])
                _spread(masses[source], bases, counts, made.weights[tile])
        made.totals[tile] = 0.0
        for place in range(size):
            made.totals[tile] += made.weights[tile, 0, place]


@inlined
def _spread(masses: Floats, bases: Floats, counts: Integers, shares: Floats) -> None:
    """Add a tile's `masses` (channels, rows) to the nodes' `shares` of them."""
    for channel in range(len(masses)):
        for j in range(counts[1]):
            for i in range(counts[0]):
                total = 0.0
                for row in range(masses.shape[1]):
                    total += masses[channel, row] * bases[0, i, row] * bases[1, j, row]
                shares[channel, j * _NODES + i] += total


@inlined
def will_do(
    stand_ins: StandIns, tree: Tree, box: int, query: Floats, origin: Floats, height: float, sums: Floats
) -> bool:
    """Whether a box's stand-in is off by less than each of a query's `sums` of squares.

    `height` is the kernel's highest in the box, over the share of those sums that it may be off by.
    """
    half_u, farthest_u, decay_u = _frame(tree, box, query, origin, 0)
    half_v, farthest_v, decay_v = _frame(tree, box, query, origin, 1) if len(origin) > 1 else (0.0, 0.0, 0.0)
    decay = decay_u + decay_v
    if not 0 < decay < 0.5:
        return False
    # Each factor u moves the series up a term, which is larger by about 1.4 half / decay.
    grown_u, grown_v = farthest_u + 1.4 * half_u / decay, farthest_v + 1.4 * half_v / decay
    mass, remainder = height * stand_ins.totals[stand_ins.tiles[box]], decay**_NODES
    for index in range(len(stand_ins.squares)):
        term, a, b = stand_ins.squares[index, 0], stand_ins.squares[index, 1], stand_ins.squares[index, 2]
        error = _ROUNDING * farthest_u**a * farthest_v**b + remainder * grown_u**a * grown_v**b
        if not mass * error <= sums[term]:
            return False
    return True


@inlined
def _frame(tree: Tree, box: int, query: Floats, origin: Floats, axis: int) -> tuple[float, float, float]:
    """In bandwidths, half the box's side and its reach from the origin; and the kernel's decay along it.

    The decay is the factor by which the kernel's Chebyshev series falls from one term to the next.
    """
    low, high, width = tree.low[box, axis], tree.high[box, axis], query[WIDTH, axis]
    half = (high - low) / width / 2
    steepest = max(high - query[CENTRE, axis], query[CENTRE, axis] - low) / width
    return half, max(high - origin[axis], origin[axis] - low) / width, half * (steepest + 2) / 8
