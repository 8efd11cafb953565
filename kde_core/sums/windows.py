"""Exact sliding windows on a line, for kernels that are a polynomial on each side of their centre.

On either side of a query, sum(w K(u) u^p) is a combination of the power moments of the rows there (Langrene
and Warin, 2019). The moments slide from one query to the next, and are taken afresh from a tree, about a row
inside the window, whenever the window has moved on. That keeps their terms no larger than the sums they stand
for.
"""

import math
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.polynomial import Polynomial

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.kernels import Kernel
from kde_core.sums.cells import MOST_EDGES, first_reaching, tree_of_cells
from kde_core.sums.compiler import compiled
from kde_core.sums.ends import extent
from kde_core.sums.moment_tree import (
    ROUNDING,
    SECONDS_A_MOMENT,
    MomentTree,
    add_items,
    add_row,
    shift_moments,
    tree_of_rows,
)
from kde_core.sums.ordering import (
    SECONDS_TO_SORT,
    ascending,
    is_ascending,
    just_above,
    positions,
    sorted_rows,
)
from kde_core.sums.problem import KernelSum

LONGEST_SLIDE = 512  # Queries, before roundings that have piled up are dropped.
FARTHEST_SLIDE = 0.25  # Radii.
ROWS_A_QUERY = 16  # A query costs as much as this many rows.
ROWS_A_CELL_QUERY = 32  # With this many rows for each query, cells are cheaper than a sort.
MOST_POWERS_WHOLE = 7  # Higher powers would lose digits across a whole window.


def seconds(problem: KernelSum) -> float:
    if problem.dims > 1 or not problem.kernel.compact or problem.row_scales is not None:
        return math.inf
    rows, queries = len(problem.x), len(problem.queries)
    moments = (problem.channels + 1) * (len(_from_edge(problem.kernel)) + problem.degree)
    ordering = 0.0 if _by_cells(problem) else SECONDS_TO_SORT * rows
    return 1e-4 + ordering + (rows + ROWS_A_QUERY * queries) * moments * SECONDS_A_MOMENT


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    """The sums, and for each query and monomial a bound on the first channel's error.

    The cost is linear in rows and queries, after a sort of the rows unless the queries are few.
    """
    polynomial = _from_edge(problem.kernel)
    powers = len(polynomial) + problem.degree
    order = ascending(problem.queries.points[:, 0])
    queries = problem.queries.points[order, 0]
    radii = np.full(len(queries), problem.bandwidth[0])
    if problem.query_scales is not None:
        radii *= problem.query_scales[order]
    with work.stage(len(problem.x) / (len(problem.x) + ROWS_A_QUERY * len(queries))):
        if _by_cells(problem):
            tree = tree_of_cells(problem, _cell_edges(problem, queries, radii), powers)
        else:
            tree = tree_of_rows(*sorted_rows(problem), powers)
    sums = np.empty((len(queries), problem.channels, problem.terms))
    errors = np.empty((len(queries), problem.terms))

    def slide(start: int, stop: int) -> None:
        at, reach = queries[start:stop], radii[start:stop]
        lanes = np.zeros((len(at), problem.channels + 1, problem.terms))
        edges = [positions(tree.starts, at, offsets) for offsets in _edge_offsets(problem, reach)]
        for (firsts, lasts), side in zip(
            pairwise(edges), (0.0,) if len(edges) == 2 else (-1.0, 1.0), strict=True
        ):
            _slide(tree, firsts, lasts, at, reach, side, polynomial, lanes)
        places = slice(start, stop) if isinstance(order, slice) else order[start:stop]
        sums[places], errors[places] = lanes[:, :-1], ROUNDING * lanes[:, -1]

    moments = (problem.channels + 1) * powers
    work.in_pieces(len(queries), ROWS_A_QUERY * len(queries) * moments * SECONDS_A_MOMENT, slide)
    return sums, errors


@cache
def _from_edge(kernel: Kernel) -> Floats:
    """The kernel's coefficients of the powers of 1 - |u|, which keep its small values accurate."""
    r = Polynomial([1.0, -1.0])
    whole = (1 - r**kernel.power) ** kernel.order * Polynomial(kernel.factor)(r**2)
    return np.array(whole.trim(ROUNDING / 128).coef)


def _by_cells(problem: KernelSum) -> bool:
    """Whether to spare the sort. Monomials of rows in a clump are accurate only about one of those rows."""
    few = len(problem.queries) <= min(len(problem.x) // ROWS_A_CELL_QUERY, MOST_EDGES // 4)
    return few and not (problem.degree and is_ascending(problem.x[:, 0]))


def _cell_edges(problem: KernelSum, queries: Floats, radii: Floats) -> Floats:
    """All edges, the outer ones drawn in to the rows: a cell's error grows with its width."""
    edges = first_reaching(queries, _edge_offsets(problem, radii))
    low, high = problem.extent or extent(problem.x)
    return np.unique(np.append(edges.clip(low, just_above(high)), [low, just_above(high)]))


def _edge_offsets(problem: KernelSum, radii: Floats) -> Floats:
    """The least x - q of a row in the window, in its right half if that is summed apart, and beyond it."""
    kernel = problem.kernel
    # Where the kernel ends at 0, a row on the edge would add only error.
    first, beyond = (just_above(-radii), radii) if kernel.order else (-radii, just_above(radii))
    if kernel.power == 2 and len(_from_edge(kernel)) + problem.degree <= MOST_POWERS_WHOLE:
        return np.array([first, beyond])
    return np.array([first, np.zeros_like(radii), beyond])


@compiled
def _slide(
    tree: MomentTree,
    firsts: Integers,
    lasts: Integers,
    queries: Floats,
    radii: Floats,
    side: float,
    polynomial: Floats,
    sums: Floats,
) -> None:
    """Add to sums[query, lane, power] the items from first up to last, on the given `side` of each query.

    An even kernel is one polynomial across its window, and takes both sides at once as `side` 0.
    """
    lanes, powers = tree.moments.shape[1:]
    table, scratch = np.empty((lanes, powers)), np.empty(powers)
    kernel, kernel_size = np.empty(len(polynomial)), np.empty(len(polynomial))
    starts, channels, of_rows = tree.starts, tree.channels, tree.leaf_size > 1
    began, first, last, passed, centre, unit = -LONGEST_SLIDE, 0, 0, 0, 0.0, 1.0
    for j in range(len(queries)):
        query, radius = queries[j], radii[j]
        if firsts[j] == lasts[j]:
            continue
        passed += (firsts[j] - first) + (lasts[j] - last)
        if (
            j - began >= LONGEST_SLIDE
            or abs(query - queries[began]) + abs(radius - unit) > FARTHEST_SLIDE * unit
            or passed > lasts[j] - firsts[j]
            or firsts[j] < first
            or lasts[j] < last
        ):
            began, first, last, passed = j, firsts[j], firsts[j], 0
            centre, unit = starts[(firsts[j] + lasts[j]) // 2], radius
            table[:] = 0.0
        for start, stop, sign in ((last, lasts[j], 1.0), (first, firsts[j], -1.0)):
            if of_rows and stop - start < tree.leaf_size:
                for row in range(start, stop):
                    add_row(table, channels, row, (starts[row] - centre) / unit, sign)
            elif start < stop:
                add_items(table, tree, start, stop, centre, unit, sign, scratch)
        first, last = firsts[j], lasts[j]

        # The kernel as a polynomial in t, where u = offset + stretch t.
        offset, stretch = (centre - query) / radius, unit / radius
        towards = side or math.copysign(1.0, offset)
        depth = (radius - towards * (centre - query)) / radius
        for k in range(len(kernel)):
            kernel[k], kernel_size[k] = polynomial[k], abs(polynomial[k])
        scale = 1.0
        for done in range(len(kernel)):
            value, size = kernel[-1], kernel_size[-1]
            for k in range(len(kernel) - 2, done - 1, -1):
                value, size = kernel[k] + depth * value, kernel_size[k] + abs(depth) * size
                kernel[k], kernel_size[k] = value, size
            kernel[done], kernel_size[done] = value * scale, (abs(value) + size / 16) * abs(scale)
            scale *= -towards * stretch

        count = sums.shape[2]
        for lane in range(lanes):
            signed, scale = lane < lanes - 1, 1.0
            for p in range(count):
                total = 0.0
                for k in range(len(kernel)):
                    total += (kernel[k] if signed else kernel_size[k]) * table[lane, k + p]
                scratch[p], scale = total * scale, scale * stretch
            shift_moments(scratch, count, offset if signed else abs(offset))
            for p in range(count):
                sums[j, lane, p] += scratch[p]
