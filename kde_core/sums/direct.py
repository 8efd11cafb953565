"""The direct sum, for any kernel in any dimension: the rows and the queries laid out for `tree_walk`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, empty_aligned
from kde_core.sums.problem import KernelSum, monomials
from kde_core.sums.profiles import Profile
from kde_core.sums.sites import Sites
from kde_core.sums.stand_ins import StandIns
from kde_core.sums.tiles import Tiles
from kde_core.sums.tree_walk import BLOCK, Terms, walk

_FEW_QUERIES = 64  # These are summed sooner than the rows are sorted.
_FEW_ROWS = 256  # These are summed sooner than they or the queries are sorted.
_MANY_QUERIES = 256  # These repay the making of stand-ins.
_LEAST_LEEWAY = 1e-15  # The share of a sum that any stand-in may be off by, since the rows round too.
_NEAR_ROWS = 512  # A query sums about this many rows in the tiles around it, however narrow its kernel.
_OVERHANG = 1.3  # Tiles that touch a kernel's reach go this much farther.
_SAMPLE = 128  # Of rows and of queries, from which to tell how many pairs are within reach.


@dataclass(frozen=True)
class Rows:
    """A problem's rows in tiles, with equal ones merged, ready for any queries."""

    problem: KernelSum
    tiles: Tiles
    terms: Terms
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
        sites = Sites.of(points) if ordered else Sites(points)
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
        terms = Terms(profile, problem.bandwidth, tiles.columns, tiled, parents, axes, problem.wanted)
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
    rows = _laid_out(problem, len(points), tolerance)
    origins = points if problem.origins is None else problem.origins[picked]
    scales = np.ones(len(points)) if problem.query_scales is None else problem.query_scales[picked]
    own = rows.site_of_row[picked] if problem.leave_out else np.full(len(points), -1)
    sites = Sites.of(np.column_stack([points, origins, scales, own]))
    out = sites.for_each_row(_sum_in_blocks(rows, sites.points, tolerance))
    values, log_scales = out[:, 1:].reshape(shape), np.where(out[:, 1] > 0, -out[:, 0], 0.0)
    if problem.leave_out:
        # A query passed over its whole site, so the rows tied with it are still to come.
        ties = rows.site_weights.T[own] - problem.channel_weights(picked).T
        tied = (own >= 0) & (ties[:, 0] > 0)
        values[tied] *= np.exp(log_scales[tied])[:, None, None]
        values[tied, :, 0] += ties[tied]
        log_scales[tied] = 0.0
    return values, log_scales


def _laid_out(problem: KernelSum, queries: int, tolerance: float) -> Rows:
    """The rows, laid out with as much care as this many queries repay."""
    layouts = {} if problem.layouts is None else problem.layouts
    problem = replace(problem, layouts=None)  # Or the two would hold each other, and outlive the call.
    ordered = queries > _FEW_QUERIES and len(problem.x) > _FEW_ROWS
    if ordered not in layouts:
        layouts[ordered] = Rows.of(problem, ordered=ordered)
    rows: Rows = layouts[ordered]
    if queries > _MANY_QUERIES and len(problem.x) > 4 * _NEAR_ROWS and not len(rows.terms.stand_ins.tiles):
        rows = layouts[ordered] = rows.with_stand_ins(tolerance)
    return replace(rows, problem=problem, terms=rows.terms._replace(bandwidth=problem.bandwidth))


def _sum_in_blocks(rows: Rows, queries: Floats, tolerance: float) -> Floats:
    """`walk` in kd order and on all threads. A query is a point, origin, scale and site to skip."""
    problem, tiles = rows.problem, rows.tiles
    units = np.append(problem.bandwidth, np.full(problem.dims + 2, np.inf))
    blocks = Tiles.of(queries, BLOCK, units if tiles.count > _FEW_ROWS else None)
    ordered = queries[blocks.order.ravel()]
    points, origins = ordered[:, : problem.dims].copy(), ordered[:, problem.dims : -2].copy()
    scales, own = ordered[:, -2].copy(), ordered[:, -1].astype(np.int64)
    skipped = np.append(tiles.places, -1)[own] if problem.leave_out else own
    # Monomials magnify the far rows, and the systems solved with them magnify errors.
    log_slack = math.log(rows.site_weights[0].sum() / tolerance) + (15 if problem.degree else 3)
    # Queries in a crowd visit more rows than the mean, and their pieces must not take long either.
    visited = min(tiles.count, 3 * _rows_visited(problem, points))
    each = BLOCK * (1e-7 + visited * pair_seconds(problem.dims, int(problem.wanted.sum())))

    def piece(start: int, stop: int) -> Floats:
        these = slice(start * BLOCK, min(stop * BLOCK, blocks.count))
        return walk(
            rows.terms, tiles.tree, points[these], origins[these], scales[these], skipped[these], log_slack
        )

    def part(first: int, last: int) -> Floats:
        cost = each * (last - first)
        return np.concatenate(work.in_pieces(last - first, cost, lambda a, b: piece(first + a, first + b)))

    return blocks.in_given_order(work.in_parts(len(blocks.order), each * len(blocks.order), part))
