"""The leave-one-out likelihood of equally weighted rows on a line, for many bandwidths at once.

The rows are boxed once, for the smallest bandwidth, and boxes merge as it grows. Over a crowded box the
logarithm of the sum is itself nearly a polynomial, which the box's moments sum over its rows without
visiting them. So a bandwidth costs time in the boxes, not in the rows.
"""

import math

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, or_empty
from kde_core.sums.boxes import NODES, TO_CHEBYSHEV, TO_POWERS, Boxes, collect, locate, times
from kde_core.sums.compiler import compiled_as_written
from kde_core.sums.dozens import TERMS, dot, load, powers, store
from kde_core.sums.gaussian_line import REACH, expand
from kde_core.sums.gaussian_tables import box_width, tabulate

TOLERANCE = 1e-10  # Of one row's logarithm.
CROWDED = 2 * TERMS  # With fewer rows than this, visiting them is as quick.
NEGLIGIBLE = 50.0  # A term e^-50 of the largest adds nothing, even 1e9 times over.
_BOX_SECONDS = 2e-7


def left_out_log_sums(x: Floats, scored: Floats | None, bandwidths: Floats) -> Floats:
    """sum_i scored_i log sum_(j != i) exp(-((x_i - x_j) / h)^2 / 2) for each h. `x` (n,) must ascend.

    `scored` holds ones and zeros; None scores every row.
    """
    totals = np.empty(len(bandwidths))
    with work.stage(0.2):
        boxes = collect(x, box_width(bandwidths.min()))
    with work.stage(0.1):
        marked = boxes if scored is None else collect(x, boxes.width, scored)
    for done, index in enumerate(np.argsort(bandwidths)):
        while boxes.width < box_width(bandwidths[index]):
            boxes = boxes.doubled()
            marked = boxes if scored is None else marked.doubled()
        with work.stage(1 / (len(bandwidths) - done)):
            totals[index] = _total(x, or_empty(scored), boxes, marked, float(bandwidths[index]))
    return totals


def _total(x: Floats, scored: Floats, boxes: Boxes, marked: Boxes, bandwidth: float) -> float:
    with work.stage(0.7):
        polynomials, bounds = expand(boxes, boxes.keys, tabulate(boxes.width / bandwidth, REACH))
    edges = np.zeros(len(boxes.keys) + 1, np.int64)
    np.cumsum(boxes.moments[:, 0, 0].astype(np.int64), out=edges[1:])

    def piece(start: int, stop: int) -> float:
        part = slice(start, stop)
        summary = edges[start : stop + 1], marked.moments[part], polynomials[part], bounds[part]
        return _log_sums(x, scored, *summary, 1 / boxes.width, bandwidth)

    return sum(work.in_pieces(len(bounds), len(bounds) * _BOX_SECONDS, piece))


@compiled_as_written
def _log_sums(
    x: Floats,
    scored: Floats,
    edges: Integers,
    moments: Floats,
    polynomials: Floats,
    bounds: Floats,
    per_width: float,
    bandwidth: float,
) -> float:
    total, logs = 0.0, np.empty(TERMS)
    for box in range(len(bounds)):
        polynomial = load(polynomials, box)
        if edges[box + 1] - edges[box] >= CROWDED:
            for node in range(TERMS):
                logs[node] = math.log(dot(polynomial, powers(NODES[node])) - 1)
            store(logs, 0, times(logs, 0, TO_CHEBYSHEV, 0))
            if abs(logs[-1]) + abs(logs[-2]) < TOLERANCE:
                total += dot(times(logs, 0, TO_POWERS, 0), load(moments, box))
                continue
        for row in range(edges[box], edges[box + 1]):
            if len(scored) and not scored[row]:
                continue
            others = dot(polynomial, powers(locate(x[row], per_width)[1])) - 1
            is_exact = others * TOLERANCE > bounds[box]
            total += math.log(others) if is_exact else _isolated_log_sum(x, row, bandwidth)
    return total


@compiled_as_written
def _isolated_log_sum(x: Floats, row: int, bandwidth: float) -> float:
    """One row's logarithm term by term, each relative to the nearest row's so that none underflows."""
    below = x[row] - x[row - 1] if row > 0 else math.inf
    above = x[row + 1] - x[row] if row + 1 < len(x) else math.inf
    nearest, total = min(below, above) / bandwidth, 0.0
    for step in (-1, 1):
        other = row + step
        while 0 <= other < len(x):
            u = abs(x[other] - x[row]) / bandwidth
            fall = 0.5 * (u - nearest) * (u + nearest)
            if fall > NEGLIGIBLE:
                break
            total += math.exp(-fall)
            other += step
    return math.log(total) - 0.5 * nearest * nearest
