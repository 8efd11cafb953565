"""The loop of the direct sum, which walks down a tree of tiles, nearer half first.

Each query keeps its sums relative to exp(-shift), where the shift follows its nearest row, so nothing
underflows. It passes over a box of rows only if all the weight there is, put at the box's nearest corner,
would be lost beside what it has summed already, and takes a box's stand-in only if its error would be. So
the error is relative to each query's own sum.
"""

import math
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.compiler import compiled_in_place, inlined
from kde_core.sums.profiles import (
    WIDTH,
    Profile,
    aim,
    exponentiate,
    exponents,
    remoteness,
    rough_log,
    window,
)
from kde_core.sums.stand_ins import StandIns, will_do
from kde_core.sums.tiles import STACK, Tree, node

BLOCK = 16  # Nearby queries walk the tree together, and share each tile while it is in the cache.
_HEADROOM = 30.0  # A row may come this much nearer, in -log k, before the sums are rescaled.


class Terms(NamedTuple):
    """What is summed. Monomial t is monomial `parents[t]` times u along `axes[t]`."""

    profile: Profile
    bandwidth: Floats
    columns: Floats  # (tiles, d, size), and one more column if rows have scales
    weights: Floats  # (tiles, channels, size)
    parents: Integers
    axes: Integers
    wanted: Integers  # How many monomials, for each channel.
    stand_ins: StandIns = StandIns.none()
    leeway: float = 0.0  # The share of a query's sums that a stand-in may be off by.


class _Room(NamedTuple):
    """Where a block of queries is worked on."""

    block: Floats
    horizon: Floats  # The remoteness past which a query needs no rows.
    home: Integers  # The tile that a query summed first.
    waiting: Integers  # A stack of ranges of tiles, each with the one query that it is for, or -1 for all.
    spare: Floats


def walk(
    terms: Terms,
    tree: Tree,
    queries: Floats,
    origins: Floats,
    scales: Floats,
    skipped: Integers,
    log_slack: float,
) -> Floats:
    """A row for each query: its shift, then its sums. Each skips one place in the tiles, or -1."""
    dims, (channels, size) = queries.shape[1], terms.weights.shape[1:]
    out = np.zeros((len(queries), 1 + channels * len(terms.parents)))
    room = _Room(
        np.empty((BLOCK, 3, dims)),
        np.empty(BLOCK),
        np.empty(BLOCK, np.int64),
        np.empty((STACK + BLOCK, 3), np.int64),
        empty_aligned((1 + dims + len(terms.parents), size), np.float64),
    )
    _sum(terms, tree, queries, origins, scales, skipped, log_slack, room, out)
    return out


@compiled_in_place
def _sum(
    terms: Terms,
    tree: Tree,
    queries: Floats,
    origins: Floats,
    scales: Floats,
    skipped: Integers,
    log_slack: float,
    room: _Room,
    out: Floats,
) -> None:
    profile = terms.profile
    block, horizon, home, waiting, spare = room
    for start in range(0, len(queries), BLOCK):
        size = min(BLOCK, len(queries) - start)
        waiting[0, 0], waiting[0, 1], waiting[0, 2], depth = 0, len(tree.tiles), -1, 1
        for j in range(size):
            aim(profile, queries[start + j], terms.bandwidth, scales[start + j], block[j])
            out[start + j, 0], horizon[j], home[j] = 0.0, 1 + 1e-12, -1
            if not profile.compact:  # Each query first goes down to a near tile, which draws its horizon in.
                out[start + j, 0], horizon[j] = np.inf, 1e308
                waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = 0, len(tree.tiles), j
                depth += 1
        while depth:
            depth -= 1
            first, last, alone = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
            these = slice(start, start + size)
            coarse = alone < 0 and _stands_in(
                terms, tree, first, last, room, origins[these], skipped[these], out[these]
            )
            tile = terms.stand_ins.tiles[node(first, last)] if coarse else tree.tiles[first]
            columns = (terms.stand_ins.columns if coarse else terms.columns)[tile]
            weights = (terms.stand_ins.weights if coarse else terms.weights)[tile]
            for j in range(max(alone, 0), size if alone < 0 else alone + 1):
                query = block[j]
                nearest = remoteness(profile, tree.low, tree.high, node(first, last), query)
                if nearest > horizon[j]:
                    continue
                if last - first > 1 and not coarse:
                    depth = _descend(profile, tree, query, waiting, depth)
                    break
                if first != home[j]:
                    sums = out[start + j]
                    skip = -1 if coarse else skipped[start + j] - tile * columns.shape[1]
                    _add_tile(terms, columns, weights, query, origins[start + j], skip, nearest, sums, spare)
                    home[j] = home[j] if alone < 0 else first
                    if not profile.compact and sums[1] > 0:
                        horizon[j] = sums[0] + log_slack - rough_log(sums[1])


@inlined
def _stands_in(
    terms: Terms,
    tree: Tree,
    first: int,
    last: int,
    room: _Room,
    origins: Floats,
    skipped: Integers,
    out: Floats,
) -> bool:
    """Whether the stand-in of a range of tiles will do for every query of a block that needs its rows."""
    box, stand_ins = node(first, last), terms.stand_ins
    if not len(stand_ins.tiles) or stand_ins.tiles[box] < 0:
        return False
    for j in range(len(out)):
        nearest = remoteness(terms.profile, tree.low, tree.high, box, room.block[j])
        if nearest > room.horizon[j]:
            continue
        if first <= room.home[j] < last or first <= skipped[j] // terms.columns.shape[2] < last:
            return False
        height = math.exp(out[j, 0] - nearest) / terms.leeway
        if not will_do(stand_ins, tree, box, room.block[j], origins[j], height, out[j, 1:]):
            return False
    return True


@inlined
def _descend(profile: Profile, tree: Tree, query: Floats, waiting: Integers, depth: int) -> int:
    """Put a range's halves in its place, the nearer on top. A query on its own takes only the nearer."""
    first, last, alone = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
    middle = (first + last) // 2
    left = remoteness(profile, tree.low, tree.high, node(first, middle), query)
    left_is_nearer = left <= remoteness(profile, tree.low, tree.high, node(middle, last), query)
    if alone < 0:
        waiting[depth, 0], waiting[depth, 1] = (middle, last) if left_is_nearer else (first, middle)
        depth += 1
    waiting[depth, 0], waiting[depth, 1] = (first, middle) if left_is_nearer else (middle, last)
    waiting[depth, 2] = alone
    return depth + 1


@inlined
def _add_tile(
    terms: Terms,
    columns: Floats,
    weights: Floats,
    query: Floats,
    origin: Floats,
    skip: int,
    nearest: float,
    sums: Floats,
    spare: Floats,
) -> None:
    """Add a tile's rows, but for the place `skip`, to one query's shift and sums."""
    products, done = spare[1 + len(origin) :], 0
    k = products[0]
    if terms.profile.compact:
        window(terms.profile, columns, query, k, spare)
        if 0 <= skip < len(k):
            k[skip] = 0.0
    else:
        exponents(terms.profile, columns, query, k)
        if 0 <= skip < len(k):
            k[skip] = np.inf
        if nearest < sums[0] - _HEADROOM:
            _follow_nearest(k, weights[0], sums)
        sums[1] += exponentiate(k, sums[0], weights[0])
        done = 1
    for axis in range(len(origin) if len(products) > 1 else 0):
        centre, width = origin[axis], query[WIDTH, axis]
        for row in range(len(k)):
            scale = columns[len(origin), row] if len(columns) > len(origin) else 1.0
            u = (columns[axis, row] - centre) / (width * scale)
            spare[axis, row] = u if k[row] > 0 else 0.0
    for term in range(1, len(products)):
        parent, axis = terms.parents[term], terms.axes[term]
        for row in range(len(k)):
            products[term, row] = products[parent, row] * spare[axis, row]
    for channel in range(len(weights)):
        for term in range(done if channel == 0 else 0, terms.wanted[channel]):
            total = 0.0
            for row in range(len(k)):
                total += weights[channel, row] * products[term, row]
            sums[1 + channel * len(products) + term] += total


@inlined
def _follow_nearest(exponents: Floats, weights: Floats, sums: Floats) -> None:
    """Lower the shift to the least of these exponents. The copies that fill the last tile are struck out."""
    least = sums[0]
    for row in range(len(exponents)):
        exponents[row] = exponents[row] if weights[row] != 0 else np.inf
        least = min(least, exponents[row])
    if least < sums[0]:
        rescale = math.exp(least - sums[0])
        sums[0] = least
        for index in range(1, len(sums)):
            sums[index] *= rescale
