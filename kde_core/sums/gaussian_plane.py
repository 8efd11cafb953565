"""Gaussian sums at any points in the plane, in time linear in the rows and the queries.

Rows and queries are sorted into cells, strip by strip. The kernel is a product over the axes, so for a cell
of queries each nearby strip is first summed along its length, and those sums then across. Neighbouring
cells share the first step. A cell of few rows or queries keeps them as they are, which costs less time and
memory than 144 moments. A row's term is off by under 2e-11 of the kernel's peak.
"""

import math
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.boxes import FARTHEST, add, occupied, times
from kde_core.sums.compiler import compiled, compiled_as_written, inlined, inlined_as_written
from kde_core.sums.dozens import TERMS, dot, empty_dozens, plus, powers, store, zeros
from kde_core.sums.ends import extent
from kde_core.sums.gaussian_grid import REACH
from kde_core.sums.gaussian_tables import Tables, beyond_reach, box_width, is_plain_gaussian, tabulate
from kde_core.sums.plane_cells import BATCH, Cells, add_moments
from kde_core.sums.problem import KernelSum, monomials

CROWDED = 8
ROW_SECONDS = 5e-8
CELL_SECONDS = 4e-6
_SAMPLE = 1024


class _Rows(NamedTuple):
    """The rows in strips along the first axis. A crowded cell has its `moments` at `homes[cell]`, else -1."""

    cells: Cells
    weights: Floats  # (channels, places), or (1, 0) for ones
    degrees: Integers  # Of the highest monomial wanted, for each channel.
    homes: Integers
    moments: Floats  # (crowded cells, channels, power on the second axis, power on the first)


def seconds(problem: KernelSum) -> float:
    if not is_plain_gaussian(problem, dims=2):
        return math.inf
    points, widths = problem.queries.points, _widths(problem, _units(problem))
    low, high = extent(points)
    if (np.maximum(-low, high) / (FARTHEST / 2) > widths).any():
        return math.inf
    rows, cells = len(problem.x), math.prod(((high - low) / widths + 1).tolist())
    cells = min(cells, len(points) if min(cells, len(points)) <= _SAMPLE else _occupied_cells(points, widths))
    each = ROW_SECONDS * (rows + len(points)) + CELL_SECONDS * cells * min(1.0, rows / 200)
    return 1e-3 + each * int(problem.wanted.sum())


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    """The sums, and for each query and monomial a bound on the first channel's error."""
    points, units = problem.queries.points, _units(problem)
    widths = _widths(problem, units)
    along, across = (
        tabulate(widths[axis] / problem.bandwidth[axis], REACH * units[axis], problem.degree, units[axis])
        for axis in (0, 1)
    )
    with work.stage(0.3):
        rows = _box_rows(problem, widths)
    with work.stage(0.3):
        keys = [occupied(points[:, axis].copy(), widths[axis]) for axis in (0, 1)]
        queries = Cells.of(points, widths, keys, strip_axis=0)
    turned = empty_dozens(*across.coefficients.shape[:-1])
    turned[:] = across.coefficients.swapaxes(2, 3)
    exponents = np.array([[axes.count(0), axes.count(1)] for axes in monomials(2, problem.degree)])
    sums, errors = np.zeros((len(points), problem.channels, problem.terms)), np.empty(len(points))
    cells, across = len(queries.keys), across._replace(coefficients=turned)
    work.in_pieces(
        cells,
        (CELL_SECONDS * cells + ROW_SECONDS * len(points)) * int(problem.wanted.sum()),
        lambda start, stop: _sum_cells(rows, queries, start, stop, along, across, exponents, sums, errors),
    )
    sizes = (units**exponents).prod(axis=1)
    if (units < 1).any():
        sums *= sizes
    return sums, np.outer(errors + beyond_reach(problem, REACH), sizes)


def _units(problem: KernelSum) -> Floats:
    """What u is measured in on each axis: 1, or less if all rows and queries are within 2 bandwidths.

    Under a huge bandwidth, the powers of u would otherwise be lost beside the errors of the sums.
    """
    if not problem.degree:
        return np.ones(2)
    sides = np.ptp([*(problem.extent or extent(problem.x)), *extent(problem.queries.points)], axis=0) / 2
    return np.where(sides > 0, np.minimum(sides, problem.bandwidth) / problem.bandwidth, 1.0)


def _widths(problem: KernelSum, units: Floats) -> list[float]:
    return [box_width(width, problem.degree) for width in problem.bandwidth * units]


def _occupied_cells(points: Floats, widths: list[float]) -> float:
    """Judged by a sample: the more of its cells hold one point alone, the more cells it has missed."""
    keys = np.floor(points[np.random.default_rng(0).integers(len(points), size=_SAMPLE)] / widths)
    _, counts = np.unique(keys[:, 0] + 1j * keys[:, 1], return_counts=True)
    return float(len(counts) * (len(points) / _SAMPLE) ** np.mean(counts == 1))


def _box_rows(problem: KernelSum, widths: list[float]) -> _Rows:
    """The rows within reach of the queries' bounding box."""
    (low, high), margins = extent(problem.queries.points), (REACH * problem.bandwidth).tolist()
    with work.stage(0.1):
        keys = [
            occupied(problem.x[:, axis].copy(), widths[axis], (low[axis] - margin, high[axis] + margin))
            for axis, margin in enumerate(margins)
        ]
    with work.stage(0.6):
        cells = Cells.of(problem.x, widths, keys, strip_axis=1)
    weights = np.empty((1, 0)) if problem.unweighted else problem.channel_weights(cells.order)
    crowded = np.flatnonzero(np.diff(cells.edges) >= CROWDED)
    homes = np.full(len(cells.keys), -1)
    homes[crowded] = np.arange(len(crowded))
    degrees = np.array(problem.degrees)
    rows = _Rows(cells, weights, degrees, homes, empty_dozens(len(crowded), problem.channels, TERMS))
    cost = ROW_SECONDS / 4 * len(cells.order) * problem.channels
    work.in_pieces(len(crowded), cost, lambda start, stop: _add_moments(rows, crowded[start:stop]))
    return rows


@compiled
def _add_moments(rows: _Rows, crowded: Integers) -> None:
    offsets, edges, weights, moments = rows.cells.offsets, rows.cells.edges, rows.weights, rows.moments
    spare = np.empty((2 * BATCH, TERMS))
    for cell in crowded:
        for channel in range(len(weights)):
            home = rows.homes[cell] * len(weights) + channel
            for term in range(TERMS):
                store(moments, home * TERMS + term, zeros())
            add_moments(moments, home, offsets, weights[channel], edges[cell], edges[cell + 1], spare)


@compiled_as_written
def _sum_cells(
    rows: _Rows,
    queries: Cells,
    start: int,
    stop: int,
    along: Tables,
    across: Tables,
    exponents: Integers,
    sums: Floats,
    errors: Floats,
) -> None:
    """The sums at the queries of some cells. `across` has its two powers swapped."""
    strips, keys = rows.cells.strips, rows.cells.keys
    span, monomials_along = len(across.peaks), len(along.coefficients)
    channels, lags = sums.shape[1], span // 2
    # A ring with a turn for each strip within reach: its sums along, and their peak and error.
    ring = np.empty((span, channels, monomials_along, TERMS, TERMS))
    bounds, near, spare = np.empty((span, 2)), np.empty((span, 2), np.int64), np.empty((TERMS + 1, TERMS))
    first = last = 0
    for cell in range(start, stop):
        column, level = queries.keys[cell, 0], queries.keys[cell, 1]
        if cell == start or column != queries.keys[cell - 1, 0]:
            first = last = 0
        first = _first_strip_within(keys, strips, first, level, lags)
        last = max(first, last)
        while last < len(strips) - 1 and keys[strips[last], 1] - level <= lags:
            _sum_along(rows, last, column, along, ring, last % span, bounds, spare)
            last += 1
        count, error = 0, 0.0
        for strip in range(first, last):
            turn, lag = strip % span, int(keys[strips[strip], 1] - level) + lags
            if bounds[turn, 0] > 0:
                near[count, 0], near[count, 1] = turn, lag
                error += bounds[turn, 0] * across.errors[lag] + bounds[turn, 1] * across.peaks[lag]
                count += 1
        for place in range(queries.edges[cell], queries.edges[cell + 1]):
            errors[queries.order[place]] = error
        _sum_across(
            queries, cell, ring, near[:count], across.coefficients, exponents, rows.degrees, sums, spare
        )


@inlined_as_written
def _first_strip_within(keys: Floats, strips: Integers, low: int, level: float, lags: int) -> int:
    high = len(strips) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if level - keys[strips[middle], 1] > lags else (low, middle)
    return low


@inlined_as_written
def _sum_along(
    rows: _Rows,
    strip: int,
    column: float,
    along: Tables,
    ring: Floats,
    turn: int,
    bounds: Floats,
    spare: Floats,
) -> None:
    """A strip's moments across, each as a polynomial in the offset along of a query in this column."""
    keys, edges, offsets, weights = rows.cells.keys, rows.cells.edges, rows.cells.offsets, rows.weights
    tables, moments, spare_flat = along.coefficients, rows.moments.reshape(-1), spare.reshape(-1)
    channels, monomials_along = ring.shape[1:3]
    span, outputs = len(along.peaks), channels * monomials_along
    first, end = rows.cells.strips[strip], rows.cells.strips[strip + 1]
    high = end
    while first < high:
        middle = (first + high) // 2
        first, high = (middle + 1, high) if column - keys[middle, 0] > span // 2 else (first, middle)
    bounds[turn, 0] = bounds[turn, 1] = 0.0
    for cell in range(first, end):
        if keys[cell, 0] - column > span // 2:
            break
        if cell == first:
            for place in range(turn * outputs * TERMS, (turn + 1) * outputs * TERMS):
                store(ring, place, zeros())
        lag, home, mass = int(keys[cell, 0] - column) + span // 2, rows.homes[cell], 0.0
        for output in range(outputs):
            channel, k = divmod(output, monomials_along)
            if k > rows.degrees[channel]:
                continue
            table, target = k * span + lag, turn * outputs + output
            if home >= 0:
                mass = moments[home * channels * TERMS * TERMS]
                for term in range(TERMS):
                    product = times(moments, (home * channels + channel) * TERMS + term, tables, table)
                    add(ring, target * TERMS + term, 1.0, product)
                continue
            for place in range(edges[cell], edges[cell + 1]):
                weight = weights[channel, place] if weights.shape[1] else 1.0
                mass += weight if output == 0 else 0.0
                store(spare, 0, powers(offsets[place, 0]))
                polynomial = times(spare_flat, 0, tables, table)
                for term in range(TERMS):
                    add(ring, target * TERMS + term, weight, polynomial)
                    weight *= offsets[place, 1]
        bounds[turn, 0] += mass * along.peaks[lag]
        bounds[turn, 1] += mass * along.errors[lag]


@inlined
def _sum_across(
    queries: Cells,
    cell: int,
    ring: Floats,
    near: Integers,
    tables: Floats,
    exponents: Integers,
    degrees: Integers,
    sums: Floats,
    spare: Floats,
) -> None:
    """Finish the sums at a cell's queries from the strips `near` it, each a turn of the ring and a lag."""
    span, channels, monomials_along = ring.shape[:3]
    order, offsets, flat, spare_flat = queries.order, queries.offsets, tables.reshape(-1), spare.reshape(-1)
    start, stop, outputs = queries.edges[cell], queries.edges[cell + 1], channels * monomials_along
    for channel in range(channels):
        for term in range((degrees[channel] + 1) * (degrees[channel] + 2) // 2):
            output, first_table = channel * monomials_along + exponents[term, 0], exponents[term, 1] * span
            if stop - start >= CROWDED:  # Worth one polynomial in both offsets.
                for power in range(TERMS):
                    total = zeros()
                    for index in range(len(near)):
                        strip, table = near[index, 0] * outputs + output, first_table + near[index, 1]
                        total = plus(total, 1.0, times(flat, table * TERMS + power, ring, strip))
                    store(spare, power, total)
            for place in range(start, stop):
                store(spare, TERMS, powers(offsets[place, 1]))
                if stop - start >= CROWDED:
                    total = times(spare_flat, TERMS, spare, 0)
                else:
                    total = zeros()
                    for index in range(len(near)):
                        strip, table = near[index, 0] * outputs + output, first_table + near[index, 1]
                        store(spare, 0, times(spare_flat, TERMS, tables, table))
                        total = plus(total, 1.0, times(spare_flat, 0, ring, strip))
                sums[order[place], channel, term] = dot(total, powers(offsets[place, 0]))
