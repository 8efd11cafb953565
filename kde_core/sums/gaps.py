"""The gaps between the distinct values of a sorted column.

The caller supplies the outputs, since NumPy maps large arrays three times as fast as Numba does.
"""

import math

from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled_as_written


@compiled_as_written
def nearest_gaps(x: Floats, gaps: Floats) -> Floats:
    """For each row of the ascending `x`, the distance to the nearest different value, or infinity."""
    gap = math.inf
    for row in range(len(x)):
        if row > 0 and x[row] > x[row - 1]:
            gap = x[row] - x[row - 1]
        gaps[row] = gap
    gap = math.inf
    for row in range(len(x) - 2, -1, -1):
        if x[row + 1] > x[row]:
            gap = x[row + 1] - x[row]
        gaps[row] = min(gaps[row], gap)
    return gaps


@compiled_as_written
def spread_ties(x: Floats, weights: Floats, spread: Floats) -> Floats:
    """The ascending `x` with equal values spaced evenly over a stretch as long as their gap.

    Their `weights`, if there are any, are averaged in place, so that their order cannot matter.
    """
    first = 0
    while first < len(x):
        last = first + 1
        while last < len(x) and x[last] == x[first]:
            last += 1
        spread[first] = x[first]
        if last - first > 1:
            below = x[first] - x[first - 1] if first else math.inf
            gap, weight = min(below, x[last] - x[first] if last < len(x) else math.inf), 0.0
            for row in range(first, last):
                spread[row] = x[row] + gap * ((row - first + 0.5) / (last - first) - 0.5)
                weight += weights[row] if len(weights) else 0.0
            for row in range(first, min(last, len(weights))):
                weights[row] = weight / (last - first)
        first = last
    return spread
