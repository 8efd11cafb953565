"""The direct sum, for any kernel in any dimension.

Each query keeps its sums relative to exp(-shift), where the shift follows its nearest row, so nothing
underflows. It passes over a box of rows only if all the weight there is, put at the box's nearest corner,
would be lost beside what it has summed already, and takes a box's stand-in only if its error would be. So
the error is relative to each query's own sum.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.compiler import compiled_in_place, inlined
from kde_core.sums.problem import KernelSum, monomials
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
from kde_core.sums.sites import Sites
from kde_core.sums.stand_ins import StandIns, will_do
from kde_core.sums.tiles import STACK, Tiles, Tree, node

_BLOCK = 16  # Nearby queries walk the tree together, and share each tile while it is in the cache.
_FEW_QUERIES = 64  # These are summed sooner than the rows are sorted.
_FEW_ROWS = 256  # These are summed sooner than they or the queries are sorted.
_MANY_QUERIES = 256  # These repay the making of stand-ins.
_LEAST_LEEWAY = 1e-15  # The share of a sum that any stand-in may be off by, since the rows round too.
_HEADROOM = 30.0  # A row may come this much nearer, in -log k, before the sums are rescaled.
_NEAR_ROWS = 512  # A query sums about this many rows in the tiles around it, however narrow its kernel.
_OVERHANG = 1.3  # Tiles that touch a kernel's reach go this much farther.
_SAMPLE = 128  # Of rows and of queries, from which to tell how many pairs are within reach.


class _Terms(NamedTuple):
    """What is summed. Monomial t is monomial `parents[t]` times u along `axes[t]`."""

    profile: Profile
    bandwidth: Floats
    columns: Floats  # (tiles, d, size), and one more column if rows have scales
    weights: Floats  # (tiles, channels, size)
    parents: Integers
    axes: Integers
    wanted: Integers  # How many monomials, for each channel.
    stand_ins: StandIns
    leeway: float  # The share of a query's sums that a stand-in may be off by.


class _Room(NamedTuple):
    """Where a block of queries is worked on."""

    block: Floats
    horizon: Floats  # The remoteness past which a query needs no rows.
    home: Integers  # The tile that a query summed first.
    waiting: Integers  # A stack of ranges of tiles, each with the one query that it is for, or -1 for all.
    spare: Floats


@dataclass(frozen=True)
class Rows:
    """A problem's rows in tiles, with equal ones merged, ready for any queries."""

    problem: KernelSum
    tiles: Tiles
    terms: _Terms
    site_weights: Floats  # (channels, sites)
    site_of_row: Integers  # If rows are left out. -1 for a row of weight 0.

    @classmethod
    def of(cls, problem: KernelSum, *, ordered: bool) -> "Rows":
        """Unless `ordered`, the rows are cut into tiles as they come, which suits a few queries."""
        points, units = problem.x, problem.bandwidth
        if problem.row_scales is not None:
            points, units = np.column_stack([points, problem.row_scales]), np.append(units, np.inf)
        weights = problem.channel_weights()
        if not (present := weights[0] > 0).all():
            points, weights = points[present], weights[:, present]
        sites = Sites.of(points) if ordered else Sites(points, np.arange(len(points)))
        points, weights = sites.points, sites.total(weights)
        site_of_row = np.full(len(present) if problem.leave_out else 0, -1)
        if problem.leave_out:
            site_of_row[present] = sites.of_row
        size = 128 if problem.dims <= 2 else 256  # Small tiles prune better, where there is much to prune.
        tiles = Tiles.of(points, size, units if ordered else None)
        tiled = empty_aligned((len(tiles.order), len(weights), size), np.float64)
        with work.stage(0):
            work.in_pieces(len(tiled), 5e-9 * tiled.size, partial(_gather, weights, tiles.order, tiled))
        tiled[-1, :, (tiles.count - 1) % size + 1 :] = 0.0
        powers = monomials(problem.dims, problem.degree)
        parents = np.array([powers.index(axes[:-1]) for axes in powers])
        axes = np.array([axes[-1] if axes else 0 for axes in powers])
        profile = Profile.of(problem.kernel, problem.shape)
        terms = _Terms(
            profile,
            problem.bandwidth,
            tiles.columns,
            tiled,
            parents,
            axes,
            problem.wanted,
            StandIns.none(),
            0.0,
        )
        return cls(problem, tiles, terms, weights, site_of_row)

    def with_stand_ins(self, tolerance: float) -> "Rows":
        """The same rows, quicker to sum under the whole tree where that is possible."""
        problem, terms = self.problem, self.terms
        if problem.dims > 2 or not problem.kernel.gaussian or problem.row_scales is not None:
            return self
        stand_ins = StandIns.of(self.tiles, terms.weights, problem.degree)
        leeway = max(tolerance / 1000, _LEAST_LEEWAY)
        return replace(self, terms=terms._replace(stand_ins=stand_ins, leeway=leeway))

    @cached_property
    def tile_weights(self) -> Floats:
        return np.asarray(self.terms.weights[:, 0].sum(axis=1))

    def sum_at(
        self,
        tree: Tree,
        queries: Floats,
        scales: Floats,
        skipped: Integers,
        log_slack: float,
        origins: Floats | None = None,
    ) -> Floats:
        """A row for each query: its shift, then its sums. Each skips one place in the tiles, or -1."""
        out = np.zeros((len(queries), 1 + self.problem.channels * self.problem.terms))
        room = _Room(
            np.empty((_BLOCK, 3, self.problem.dims)),
            np.empty(_BLOCK),
            np.empty(_BLOCK, np.int64),
            np.empty((STACK + _BLOCK, 3), np.int64),
            empty_aligned(
                (1 + self.problem.dims + self.problem.terms, self.tiles.order.shape[1]), np.float64
            ),
        )
        origins = queries if origins is None else origins
        _sum(self.terms, tree, queries, origins, scales, skipped, log_slack, room, out)
        return out


def _gather(weights: Floats, order: Integers, tiled: Floats, start: int, stop: int) -> None:
    tiled[start:stop] = weights.take(order[start:stop], axis=1).swapaxes(0, 1)


def pair_seconds(dims: int, sums_each: int) -> float:
    """The cost of one row at one query."""
    return 1e-9 * (0.5 + 0.1 * dims + 0.25 * sums_each)


def setup_seconds(rows: int, queries: int) -> float:
    """The cost of laying out the rows and the queries."""
    return 1e-4 + (1.5e-7 if queries > _FEW_QUERIES else 3e-8) * rows + 2e-7 * queries


def is_within(problem: KernelSum, seconds: float) -> bool:
    """Whether the direct sum costs no more than this. The data is read only if that decides it."""
    rows, queries = len(problem.x), len(problem.queries)
    each = pair_seconds(problem.dims, int(problem.wanted.sum()))
    affordable = (seconds - setup_seconds(rows, queries)) / each / queries
    return rows <= affordable or (
        affordable > _NEAR_ROWS and _rows_visited(problem, problem.queries.points) <= affordable
    )


def _rows_visited(problem: KernelSum, points: Floats) -> float:
    """About how many rows a query sums, judged by a sample. Above two dimensions, tiles rule out few."""
    rows = len(problem.x)
    if problem.dims > 2 or problem.row_scales is not None or problem.query_scales is not None:
        return rows
    if len(points) <= _FEW_QUERIES or rows <= 4 * _NEAR_ROWS:
        return rows
    draws = np.random.default_rng(0)
    x, at = (each[draws.integers(len(each), size=_SAMPLE)].T for each in (problem.x, points))
    reach = problem.kernel.reach(1e-25 if problem.degree else 1e-14) * problem.bandwidth * _OVERHANG
    within = (np.abs(x[:, None] - at[:, :, None]) <= reach[:, None, None]).all(axis=0)
    return min(rows, _NEAR_ROWS + rows * (np.count_nonzero(within) + 1) / within.size)


def evaluate(problem: KernelSum, tolerance: float, chosen: Integers | None = None) -> tuple[Floats, Floats]:
    """Values and log scales at the chosen queries, or at all, within `tolerance` of each first sum."""
    picked = slice(None) if chosen is None else chosen
    points = problem.queries.points[picked]
    shape = (len(points), problem.channels, problem.terms)
    if problem.weights is not None and not problem.weights.any():
        return np.zeros(shape), np.zeros(len(points))
    rows = Rows.of(problem, ordered=len(points) > _FEW_QUERIES and len(problem.x) > _FEW_ROWS)
    if len(points) > _MANY_QUERIES and len(problem.x) > 4 * _NEAR_ROWS:
        rows = rows.with_stand_ins(tolerance)
    origins = points if problem.origins is None else problem.origins[picked]
    scales = np.ones(len(points)) if problem.query_scales is None else problem.query_scales[picked]
    own = rows.site_of_row[picked] if problem.leave_out else np.full(len(points), -1)
    distinct = Sites.of(np.column_stack([points, origins, scales, own]))
    out = _sum_distinct(rows, distinct.points, tolerance)[distinct.of_row]
    values, log_scales = out[:, 1:].reshape(shape), np.where(out[:, 1] > 0, -out[:, 0], 0.0)
    if problem.leave_out:
        # A query passed over its whole site, so the rows tied with it are still to come.
        ties = rows.site_weights.T[own] - problem.channel_weights(picked).T
        tied = (own >= 0) & (ties[:, 0] > 0)
        values[tied] *= np.exp(log_scales[tied])[:, None, None]
        values[tied, :, 0] += ties[tied]
        log_scales[tied] = 0.0
    return values, log_scales


def _sum_distinct(rows: Rows, queries: Floats, tolerance: float) -> Floats:
    """`Rows.sum_at` in kd order and on all threads. A query is a point, origin, scale and site to skip."""
    problem, tiles = rows.problem, rows.tiles
    units = np.append(problem.bandwidth, np.full(problem.dims + 2, np.inf))
    blocks = Tiles.of(queries, _BLOCK, units if tiles.count > _FEW_ROWS else None)
    ordered = queries[blocks.order.ravel()]
    points, origins = ordered[:, : problem.dims].copy(), ordered[:, problem.dims : -2].copy()
    scales, own = ordered[:, -2].copy(), ordered[:, -1].astype(np.int64)
    skipped = np.append(tiles.places, -1)[own] if problem.leave_out else own
    # Monomials magnify the far rows, and the systems solved with them magnify errors.
    log_slack = math.log(rows.site_weights[0].sum() / tolerance) + (15 if problem.degree else 3)
    # Queries in a crowd visit more rows than the mean, and their pieces must not take long either.
    visited = min(tiles.count, 3 * _rows_visited(problem, points))
    each = _BLOCK * (1e-7 + visited * pair_seconds(problem.dims, int(problem.wanted.sum())))

    def piece(start: int, stop: int) -> Floats:
        these = slice(start * _BLOCK, min(stop * _BLOCK, blocks.count))
        return rows.sum_at(
            tiles.tree, points[these], scales[these], skipped[these], log_slack, origins[these]
        )

    def part(first: int, last: int) -> Floats:
        cost = each * (last - first)
        return np.concatenate(work.in_pieces(last - first, cost, lambda a, b: piece(first + a, first + b)))

    return blocks.in_given_order(work.in_parts(len(blocks.order), each * len(blocks.order), part))


@compiled_in_place
def _sum(
    terms: _Terms,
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
    for start in range(0, len(queries), _BLOCK):
        size = min(_BLOCK, len(queries) - start)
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
                    sums, skip = (
                        out[start + j],
                        -1 if coarse else skipped[start + j] - tile * columns.shape[1],
                    )
                    _add_tile(terms, columns, weights, query, origins[start + j], skip, nearest, sums, spare)
                    home[j] = home[j] if alone < 0 else first
                    if not profile.compact and sums[1] > 0:
                        horizon[j] = sums[0] + log_slack - rough_log(sums[1])


@inlined
def _stands_in(
    terms: _Terms,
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
    terms: _Terms,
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
