"""The leave-one-out likelihood of rows on a line, for many bandwidths at once.

The rows are boxed once, for the smallest bandwidth, and boxes merge as it grows. Over a crowded box the
logarithm of the sum is itself nearly a polynomial, which the box's moments sum over its rows without
visiting them. So a bandwidth costs time in the boxes, not in the rows.

Where weights differ, a row's own comes off by the series log(S - w) = log S - w / S - (w / S)^2 / 2 - ...,
each term of which has a channel of moments.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, or_empty
from kde_core.sums.boxes import NODES, TO_CHEBYSHEV, TO_POWERS, Boxes, Pyramid, collect, locate, times
from kde_core.sums.compiler import compiled_as_written, inlined_as_written
from kde_core.sums.dozens import TERMS, Dozen, dot, load, powers, store
from kde_core.sums.gaussian_line import REACH, expand
from kde_core.sums.gaussian_tables import box_width, tabulate
from kde_core.sums.problem import Response

TOLERANCE = 1e-10  # Of the logarithm of a row of average weight.
LIGHTEST = 1e-12  # Beside the heaviest row. Lighter ones could be outweighed from beyond the kernel's reach.
CROWDED = 2 * TERMS  # With fewer rows than this, visiting them is as quick.
NEGLIGIBLE = 50.0  # A term e^-50 of the largest adds nothing, even 1e9 times over.
SERIES = 6  # Channels, of which the last only bounds what the series leaves out.
_BOX_SECONDS = 2e-7


class _Rows(NamedTuple):
    """Ascending x, their `weights`, and what each `counts` in the total. Either may be empty, for ones."""

    x: Floats
    weights: Floats
    counts: Floats
    mean_count: float


class LeftOutLogSums:
    """sum_i counts_i log sum_(j != i) weights_j exp(-((x_i - x_j) / h)^2 / 2), for any bandwidths h.

    `x` (n,) must ascend. None stands for ones. A row counts as much as it weighs, or not at all.
    """

    def __init__(self, x: Floats, weights: Floats | None, counts: Floats | None) -> None:
        self._rows = _Rows(
            x, or_empty(weights), or_empty(counts), 1.0 if counts is None else float(counts.mean())
        )
        self._boxes = self._counted = Pyramid(partial(collect, x, weights=weights))
        if counts is not None:
            own, channels = Response(self._rows.weights), 1 if weights is None else SERIES
            self._counted = Pyramid(partial(collect, x, weights=counts, response=own, channels=channels))

    def __call__(self, bandwidths: Floats) -> Floats:
        totals = np.empty(len(bandwidths))
        for done, index in enumerate(np.argsort(bandwidths)):
            bandwidth = float(bandwidths[index])
            boxes, counted = self._boxes.at(box_width(bandwidth)), self._counted.at(box_width(bandwidth))
            with work.stage(1 / (len(bandwidths) - done)):
                totals[index] = _total(self._rows, boxes, counted, bandwidth)
        return totals


def _total(rows: _Rows, boxes: Boxes, counted: Boxes, bandwidth: float) -> float:
    with work.stage(0.7):
        polynomials, bounds = expand(boxes, boxes.keys, tabulate(boxes.width / bandwidth, REACH))
    bounds += len(rows.x) * math.exp(-(REACH**2) / 2)
    edges = np.r_[0, np.searchsorted(rows.x, boxes.keys[1:] * boxes.width), len(rows.x)]

    def piece(start: int, stop: int) -> float:
        part = slice(start, stop)
        summary = edges[start : stop + 1], counted.moments[part], polynomials[part], bounds[part]
        return _log_sums(rows, *summary, 1 / boxes.width, bandwidth)

    return sum(work.in_pieces(len(bounds), len(bounds) * _BOX_SECONDS, piece))


@compiled_as_written
def _log_sums(
    rows: _Rows,
    edges: Integers,
    moments: Floats,
    polynomials: Floats,
    bounds: Floats,
    per_width: float,
    bandwidth: float,
) -> float:
    x, weights, counts, mean_count = rows
    total, sums, spare = 0.0, np.empty(TERMS), np.empty(TERMS)
    for box in range(len(bounds)):
        polynomial = load(polynomials, box)
        if edges[box + 1] - edges[box] >= CROWDED:
            whole = _by_moments(polynomial, moments, box, sums, spare)
            if not math.isnan(whole):
                total += whole
                continue
        for row in range(edges[box], edges[box + 1]):
            count, own = counts[row] if len(counts) else 1.0, weights[row] if len(weights) else 1.0
            if count:
                others = dot(polynomial, powers(locate(x[row], per_width)[1])) - own
                is_exact = others * TOLERANCE > bounds[box] * max(count / mean_count, 10 * TOLERANCE)
                total += count * (math.log(others) if is_exact else _isolated(x, weights, row, bandwidth))
    return total


@inlined_as_written
def _by_moments(polynomial: Dozen, moments: Floats, box: int, sums: Floats, spare: Floats) -> float:
    """The total over a box, or NaN unless both the polynomial and the series converge."""
    channels, total, least = moments.shape[1], 0.0, math.inf
    for node in range(TERMS):
        sums[node] = dot(polynomial, powers(NODES[node])) - (channels == 1)
        least = min(least, sums[node])
    if channels > 1 and not moments[box, -1, 0] <= TOLERANCE * moments[box, 0, 0] * least ** (channels - 1):
        return math.nan
    for power in range(max(channels - 1, 1)):
        for node in range(TERMS):
            spare[node] = -1 / (power * sums[node] ** power) if power else math.log(sums[node])
        store(spare, 0, times(spare, 0, TO_CHEBYSHEV, 0))
        if not power and not abs(spare[-1]) + abs(spare[-2]) < TOLERANCE:
            return math.nan
        total += dot(times(spare, 0, TO_POWERS, 0), load(moments, box * channels + power))
    return total


@compiled_as_written
def _isolated(x: Floats, weights: Floats, row: int, bandwidth: float) -> float:
    """One row's logarithm term by term, each relative to the nearest row's so that none underflows."""
    below = x[row] - x[row - 1] if row > 0 else math.inf
    above = x[row + 1] - x[row] if row + 1 < len(x) else math.inf
    nearest, total = min(below, above) / bandwidth, 0.0
    deepest = NEGLIGIBLE - (math.log(LIGHTEST) if len(weights) else 0.0)
    for step in (-1, 1):
        other = row + step
        while 0 <= other < len(x):
            u = abs(x[other] - x[row]) / bandwidth
            fall = 0.5 * (u - nearest) * (u + nearest)
            if fall > deepest:
                break
            total += math.exp(-fall) * (weights[other] if len(weights) else 1.0)
            other += step
    return math.log(total) - 0.5 * nearest * nearest
