"""Sums of the exponential kernel on a line, in one pass from each end.

exp(-|q - x|) splits into a factor for the row and one for the query, so the rows already passed are carried
along as a few moments about an anchor that keeps close to the query.
"""

import math

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.compiler import compiled
from kde_core.sums.moment_tree import ROUNDING, shift_moments
from kde_core.sums.ordering import SECONDS_TO_SORT, ascending, restored, run_starts, sorted_rows
from kde_core.sums.problem import KernelSum

FARTHEST_ANCHOR = 0.25  # Bandwidths behind the query.
VANISHED = 800.0  # Bandwidths at which the kernel has underflowed.
SMALLEST = 1e-300  # An error that covers what underflowed.


def seconds(problem: KernelSum) -> float:
    scaled = problem.row_scales is not None or problem.query_scales is not None
    if problem.dims > 1 or problem.kernel.compact or problem.kernel.power != 1 or scaled:
        return math.inf
    each = SECONDS_TO_SORT + 3e-9 * problem.channels * problem.terms
    return 5e-5 + each * (len(problem.x) + len(problem.queries))


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    """The sums, and for each query and monomial a bound on the first channel's error."""
    x, channels = sorted_rows(problem)
    firsts = run_starts(x)
    if len(firsts) < len(x):  # Added one by one, tied rows would all round the same way.
        x, channels = x[firsts], np.add.reduceat(channels, firsts, axis=1)
    order = ascending(problem.queries.points[:, 0])
    queries = problem.queries.points[order, 0]
    left, right = sides = np.zeros((2, len(queries), problem.channels, problem.terms))

    def carry(start: int, stop: int) -> None:
        for side in range(start, stop):
            _carry(x, channels, queries, float(problem.bandwidth[0]), 1 - 2 * side, sides[side])

    work.in_pieces(2, seconds(problem), carry)
    behind = min(float(queries[-1] - queries[0]) / float(problem.bandwidth[0]), FARTHEST_ANCHOR)
    sizes = np.abs(left[:, 0]) + np.abs(right[:, 0])
    errors = (
        ROUNDING * (1 + math.sqrt(len(x)) / 200) * (sizes + sizes[:, :1] * behind ** np.arange(problem.terms))
        + SMALLEST
    )
    return restored(left + right, order), restored(errors, order)


@compiled
def _carry(x: Floats, channels: Floats, queries: Floats, bandwidth: float, step: int, sums: Floats) -> None:
    """Sum the rows behind each query, going up the line for a `step` of 1 and down it for -1."""
    count = sums.shape[2]
    moments = np.zeros(sums.shape[1:])
    row, j = (0, 0) if step > 0 else (len(x) - 1, len(queries) - 1)
    anchor = queries[j]
    while 0 <= j < len(queries):
        behind = min(abs(queries[j] - anchor) / bandwidth, VANISHED)
        if behind > FARTHEST_ANCHOR:
            _move(moments, moments, behind, step)
            anchor, behind = queries[j], 0.0
        while 0 <= row < len(x) and (x[row] < queries[j]) == (step > 0):
            u = step * max(step * (x[row] - anchor) / bandwidth, -VANISHED)
            term = math.exp(step * u)
            for p in range(count):
                for channel in range(len(channels)):
                    moments[channel, p] += channels[channel, row] * term
                term *= u
            row += step
        _move(moments, sums[j], behind, step)
        j += step


@compiled
def _move(moments: Floats, moved: Floats, distance: float, step: int) -> None:
    """The same rows, seen from `distance` bandwidths farther on."""
    decay = math.exp(-distance)
    for channel in range(len(moments)):
        for p in range(moments.shape[1]):
            moved[channel, p] = decay * moments[channel, p]
        shift_moments(moved[channel], moments.shape[1], -step * distance)
