"""Interpolating polynomials at many points."""

import numpy as np

from kde_core.arrays import Floats, Integers
from kde_core.sums.compiler import compiled, compiled_as_written

NODES = 12  # Of a Chebyshev series. As a constant, it lets the loop over the rows vectorise.


@compiled
def evaluate_series(x: Floats, starts: Integers, stops: Integers, series: Floats, out: Floats) -> None:
    """Over each run of the ascending x, evaluate the Chebyshev series that spans it, by Clenshaw's rule."""
    for run in range(len(starts)):
        rows, values, terms = x[starts[run] : stops[run]], out[starts[run] : stops[run]], series[run]
        low, width = rows[0], rows[-1] - rows[0]
        for row in range(len(rows)):
            t = 2 * ((rows[row] - low) / width) - 1
            last, before = 0.0, 0.0
            for k in range(NODES - 1):
                last, before = 2 * t * last + (terms[NODES - 1 - k] - before), last
            values[row] = t * last + terms[0] - before


@compiled_as_written
def lagrange(nodes: Floats, points: Floats, basis: Floats) -> None:
    """Each node's Lagrange polynomial at each point, from running products to its left and its right."""
    count, width, product = len(nodes), nodes[-1] - nodes[0], np.empty(len(points))
    for point in range(len(points)):
        basis[0, point] = product[point] = 1.0
    for i in range(1, count):
        for point in range(len(points)):
            basis[i, point] = basis[i - 1, point] * ((points[point] - nodes[i - 1]) / width)
    for i in range(count - 1, -1, -1):
        own = 1.0
        for j in range(count):
            own *= 1.0 if i == j else (nodes[i] - nodes[j]) / width
        for point in range(len(points)):
            basis[i, point] *= product[point] * (1 / own)
            product[point] *= (points[point] - nodes[i]) / width
