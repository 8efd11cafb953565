"""Sums at many queries in one or two dimensions, for any kernel and any scales of the rows.

Over a box of queries, most rows' kernels are smooth. Those rows are summed at the box's Chebyshev nodes alone
and interpolated; the rest are handed down to the two halves of the box, and in the end summed directly. The
work is near-linear, except along the edges of compact kernels in two dimensions, where it grows as n^1.5.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from kde_core import work
from kde_core.arrays import Flags, Floats, Integers
from kde_core.kernels import Kernel
from kde_core.sums import direct
from kde_core.sums.problem import KernelSum, Queries
from kde_core.sums.series import lagrange
from kde_core.sums.sites import Sites
from kde_core.sums.tiles import Tiles
from kde_core.sums.tree_walk import walk

TileSums = Callable[[Integers, Floats], Floats]  # Some tiles of rows, summed at some points: (m, channels).

NODES = 16
NEGLIGIBLE = 1e-14  # A kernel is out of reach below this.
_ERROR = 3e-11  # Of 16 nodes in a box two bandwidths wide, beside the root of the kernel's height there.
_CLEARANCE = 2.5  # Half-widths between a box and a radial kernel's cusp, for that error.
_QUERIES_A_TILE = 8
_PAIRS_A_STEP = {1: 1e6, 2: 1e7}  # By dimension: with fewer pairs left, a step down saves less than it costs.


def seconds(problem: KernelSum) -> float:
    if problem.dims > 2 or problem.degree or problem.query_scales is not None:
        return math.inf
    # The edges of compact kernels come on top, but cost the direct sum as much.
    nodes_a_row = 400 if problem.dims == 1 else 5_000 if problem.kernel.compact else 15_000
    each = direct.pair_seconds(problem.dims, problem.channels)
    return 2e-3 + (1e-7 + nodes_a_row * each) * len(problem.x) + 1e-6 * len(problem.queries)


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    if problem.weights is not None and not problem.weights.any():
        return np.zeros((len(problem.queries), problem.channels, 1)), np.zeros((len(problem.queries), 1))
    rows = direct.Rows.of(problem, ordered=True)

    def tile_sums(tiles: Integers, points: Floats) -> Floats:
        log_slack = math.log(rows.tile_weights[tiles].sum() / NEGLIGIBLE)
        tree, scales, skipped = rows.tiles.tree.only(tiles), np.ones(len(points)), np.full(len(points), -1)
        out = walk(rows.terms, tree, points, points, scales, skipped, log_slack)
        return out[:, 1:] * np.exp(-out[:, :1])

    values, errors = interpolate(rows, problem.queries.points, tile_sums)
    return values[:, :, None], errors[:, None]


def interpolate(
    rows: direct.Rows, points: Floats, tile_sums: TileSums, *, cumulative: bool = False
) -> tuple[Floats, Floats]:
    """The sums over all rows at `points`, and a bound on each one's error.

    `tile_sums` sums the rows' kernels or, if `cumulative`, their integrals from the left.
    """
    sites = Sites.of(points)
    queries = Tiles.of(sites.points, _QUERIES_A_TILE, rows.problem.bandwidth)
    ordered = sites.points[queries.order.ravel()[: queries.count]]
    out = np.zeros((queries.count, rows.problem.channels + 1))
    descent = _Descent(rows, tile_sums, cumulative, queries, ordered, out)
    descent.visit(0, len(queries.order), rows.tiles.tree.tiles, None)
    out = sites.for_each_row(queries.in_given_order(out))
    return out[:, :-1].copy(), out[:, -1] + NEGLIGIBLE * np.abs(out[:, 0])


@dataclass(frozen=True)
class _Interpolant:
    """Values of shape (nodes, channels) on the grid of nodes `axes`."""

    axes: tuple[Floats, ...]
    values: Floats

    def __call__(self, points: Floats) -> Floats:
        bases = [np.empty((len(nodes), len(points))) for nodes in self.axes]
        for axis, basis in enumerate(bases):
            lagrange(self.axes[axis], points[:, axis].copy(), basis)
        values = np.einsum("im,ir->rm", bases[0], self.values.reshape(len(self.axes[0]), -1))
        for basis in bases[1:]:
            values = np.einsum("jm,jcm->cm", basis, values.reshape(len(basis), -1, len(points)))
        return np.transpose(values)


@dataclass(frozen=True)
class _Descent:
    rows: direct.Rows
    tile_sums: TileSums
    cumulative: bool
    queries: Tiles
    points: Floats  # In the order of `queries`.
    out: Floats  # The sums at each point, and their error in a last column.

    def visit(self, first: int, last: int, tiles: Integers, known: _Interpolant | None) -> None:
        """Sum `tiles` of rows at a range of tiles of queries, and add what is `known` of the other rows."""
        these = slice(first * _QUERIES_A_TILE, last * _QUERIES_A_TILE)
        points, out = self.points[these], self.out[these]
        low = self.queries.tree.low[2 * first : 2 * last : 2].min(axis=0)
        high = self.queries.tree.high[2 * first : 2 * last : 2].max(axis=0)
        heights, smooth = self._survey(tiles, low, high)
        weights, far = self.rows.tile_weights[tiles], heights <= NEGLIGIBLE
        out[:, -1] += (weights * heights)[far].sum()
        if self.cumulative:
            out[:, 0] += weights[far & (self.rows.tiles.tree.high[2 * tiles, 0] < low[0])].sum()
        kernel, dims = self.rows.problem.kernel, len(low)
        nodes = _unit_nodes(kernel, dims, self.cumulative)
        crowded = len(points) > 1.5 * len(nodes) ** dims
        smooth &= ~far & crowded
        if smooth.any():
            # Rounding moves the nodes when the data is far from 0, so the basis is built on them as they are.
            axes = tuple(np.unique(a + (b - a) * nodes) for a, b in zip(low, high, strict=True))
            grid = Queries(axes).points
            known = _Interpolant(axes, self._sum(tiles[smooth], grid) + (known(grid) if known else 0.0))
            out[:, -1] += _ERROR * (weights * np.sqrt(heights))[smooth].sum()
        tiles = tiles[~far & ~smooth]
        if crowded and last - first > 1 and self._pairs(tiles, points) > _PAIRS_A_STEP[dims]:
            with work.stage(0.5):
                self.visit(first, (first + last) // 2, tiles, known)
            self.visit((first + last) // 2, last, tiles, known)
            return
        if len(tiles):
            out[:, :-1] += self._sum(tiles, points)
        if known:
            with work.stage(0):
                parts = work.in_pieces(len(points), 3e-7 * len(points), lambda a, b: known(points[a:b]))
            out[:, :-1] += np.concatenate(parts)

    def _survey(self, tiles: Integers, low: Floats, high: Floats) -> tuple[Floats, Flags]:
        """For each tile, the most that a row's kernel is in the box, and whether all are smooth over it."""
        problem, tree = self.rows.problem, self.rows.tiles.tree
        kernel, dims, h = problem.kernel, problem.dims, problem.bandwidth
        tile_low, tile_high = tree.low[2 * tiles].T, tree.high[2 * tiles].T
        least, most = (1.0, 1.0) if problem.row_scales is None else (tile_low[dims], tile_high[dims])
        before, after = tile_low[:dims] - high[:, None], low[:, None] - tile_high[:dims]
        by_axis = dims == 1 or (problem.shape == "product" and not kernel.gaussian)
        with np.errstate(over="ignore"):
            gaps = np.maximum(np.maximum(before, after), 0.0) / h[:, None]
            spans = -np.minimum(before, after) / h[:, None]
            half_width = ((high - low) / h).max() / 2
            if not by_axis:
                gaps, spans = np.hypot(gaps[:1], gaps[1:]), np.hypot(spans[:1], spans[1:])
        clear_of_cusp = (gaps.min(axis=0) > (0 if by_axis else _CLEARANCE * half_width)) | (kernel.power == 2)
        if kernel.compact:
            heights = (gaps.max(axis=0) <= most * (1 + 1e-12)).astype(np.float64)
            return heights, clear_of_cusp & (spans.max(axis=0) < least * (1 - 1e-12))
        distances = gaps.sum(axis=0) / most
        # An exponential kernel flattens with distance, and so allows wider boxes.
        widest = least * (1.0 if kernel.gaussian else np.sqrt(np.maximum(distances, 1.0)))
        return kernel.profile(distances), clear_of_cusp & (half_width <= widest)

    def _pairs(self, tiles: Integers, points: Floats) -> int:
        return len(tiles) * len(self.rows.tiles.order[0]) * len(points)

    def _sum(self, tiles: Integers, points: Floats) -> Floats:
        cost = 1e-9 * self._pairs(tiles, points)
        with work.stage(0):
            parts = work.in_pieces(len(tiles), cost, lambda a, b: self.tile_sums(tiles[a:b], points))
        return sum(parts[1:], parts[0])


@cache
def _unit_nodes(kernel: Kernel, dims: int, cumulative: bool) -> Floats:
    """Chebyshev nodes between 0 and 1: where a kernel is a polynomial, no more than make it exact."""
    polynomial = kernel.compact and (dims == 1 or kernel.power == 2)
    count = min(NODES, len(kernel.polynomial) + cumulative) if polynomial else NODES
    return (chebpts1(count) + 1) / 2
