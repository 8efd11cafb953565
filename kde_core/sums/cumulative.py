"""Sums of the kernel's distribution function, in one dimension."""

from collections.abc import Callable
from functools import cache

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.kernels import Kernel
from kde_core.sums.compiler import compiled
from kde_core.sums.direct import Rows
from kde_core.sums.interpolation import NEGLIGIBLE, interpolate
from kde_core.sums.problem import KernelSum

_CELLS = 8192  # Cubics on this many cells match every kernel's distribution function within 2e-11.


def cumulative_sums(problem: KernelSum) -> Callable[[Floats], Floats]:
    """A function giving the weight of all kernels below each of some points, within 1e-10 of the total."""
    rows = Rows.of(problem, ordered=True)
    reach = problem.kernel.reach(NEGLIGIBLE)
    cubics, width = _cubics(problem.kernel, reach), reach * float(problem.bandwidth[0])

    def tile_sums(tiles: Integers, points: Floats) -> Floats:
        out = np.zeros((len(points), 1))
        _add_integrals(cubics, width, rows.terms.columns, rows.terms.weights, tiles, points, out)
        return out

    return lambda points: interpolate(rows, points.reshape(-1, 1), tile_sums, cumulative=True)[0][:, 0]


@cache
def _cubics(kernel: Kernel, reach: float) -> Floats:
    """Hermite's cubic on each cell from -reach to reach, lowest power first, and a last cell that is 1."""
    knots = np.linspace(-reach, reach, _CELLS + 1)
    values, slopes = kernel.cdf(knots), kernel.profile(knots) / kernel.volume() * 2 * reach / _CELLS
    values[0] = 0.0
    rise, left, right = np.diff(values), slopes[:-1], slopes[1:]
    cubics = np.column_stack([values[:-1], left, 3 * rise - 2 * left - right, left + right - 2 * rise])
    return np.vstack([cubics, [1.0, 0.0, 0.0, 0.0]])


@compiled
def _add_integrals(
    cubics: Floats,
    width: float,
    columns: Floats,
    weights: Floats,
    tiles: Integers,
    points: Floats,
    out: Floats,
) -> None:
    size = columns.shape[2]
    cells, fractions = np.empty(size, np.uint32), np.empty(size)
    for tile in tiles:
        for point in range(len(points)):
            query = points[point, 0]
            for row in range(size):
                reach = width * columns[tile, 1, row] if columns.shape[1] > 1 else width
                u = (query - columns[tile, 0, row]) / reach
                u = u if u > -1.0 else -1.0
                place = ((u if u < 1.0 else 1.0) + 1.0) * (_CELLS / 2)
                cells[row], fractions[row] = np.int32(place), place - np.floor(place)
            total = 0.0
            for row in range(size):
                cell, t = cells[row], fractions[row]
                cubic = ((cubics[cell, 3] * t + cubics[cell, 2]) * t + cubics[cell, 1]) * t + cubics[cell, 0]
                total += weights[tile, 0, row] * cubic
            out[point, 0] += total
