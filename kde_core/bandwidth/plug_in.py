"""Plug-in selectors: h = (2 sqrt(pi) n R(f''))^(-1/5), with the roughness R(f'') estimated from the data.

Each estimate is an exact sum over all pairs of rows, with none of the usual binning error. The formulas are
written in ratios of bandwidths, so that no power of one can overflow.
"""

import math
from collections.abc import Callable

from kde_core.arrays import Floats
from kde_core.bandwidth.column import Column
from kde_core.sums.boxes import UNWEIGHTED
from kde_core.sums.gaussian_pairs import PairSums

ISJ_STAGES = 7
AUTO_REFINEMENT = 3  # The improved selector is trusted down to this fraction of Sheather and Jones's.
ROOT_TOLERANCE = 1e-9

Update = Callable[[float], float]


class Roughness:
    """Estimates of R(f^(s)) from one pilot bandwidth g, in units of g: g^(2s + 1) R(f^(s))."""

    def __init__(self, column: Column, smallest: float, untied: bool = False) -> None:
        values, weights = column.untied() if untied else (column.values, column.weights)
        channels: Floats = UNWEIGHTED if weights is None else weights[None]
        self._pairs = PairSums(values, channels, smallest)
        self._normaliser = column.total**2 * math.sqrt(2 * math.pi)

    def __call__(self, pilot: float, derivative: int) -> float:
        return abs(self._pairs(pilot, 2 * derivative)) / self._normaliser


def sheather_jones(column: Column) -> float:
    """Sheather and Jones's solve-the-equation bandwidth, with the constants of R's bw.SJ."""
    n, spread = column.n, min(column.sd, column.iqr / 1.349) or column.sd
    a, b, start = 1.24 * spread * n ** (-1 / 7), 1.23 * spread * n ** (-1 / 9), 1.144 * spread * n**-0.2
    roughness = Roughness(column, smallest=a / 4)
    ratio = (roughness(a, 2) / roughness(b, 3)) ** (1 / 7)

    def update(h: float) -> float:
        pilot = 1.357 * ratio * b * (h / a) ** (5 / 7)
        return _best_bandwidth(pilot, roughness(pilot, 2) * n / (n - 1), n)

    # The pilot shrinks and grows more slowly than h, so there is always a solution.
    solution = _fixed_point(update, start, 0.0, math.inf)
    assert solution is not None
    return solution


def improved_sheather_jones(column: Column) -> float | None:
    """Botev's bandwidth, which assumes no normal reference, or None where its equation has no solution."""
    start = sheather_jones(column)
    return _fixed_point(_botev_update(column, start / 2), start, start / 1024, column.range)


def automatic(column: Column, floor: float) -> tuple[float, bool]:
    """Sheather-Jones, or the improved selector where it is smaller by up to 3 times; and whether it was.

    The first oversmooths fine structure. The second finds it, but alone it is erratic on small samples.
    """
    upper = sheather_jones(column)
    lower = max(upper / AUTO_REFINEMENT, floor)
    if lower >= upper:
        return upper, False
    improved = _fixed_point(_botev_update(column, upper / 2, untied=True), upper, lower, upper)
    return (upper, False) if improved is None else (improved, True)


def _best_bandwidth(pilot: float, roughness: float, n: float) -> float:
    return float(pilot * (2 * math.sqrt(math.pi) * n * roughness) ** -0.2)


def _botev_update(column: Column, smallest: float, untied: bool = False) -> Update:
    """From h, the roughness of each derivative gives the pilot for the one below, down to the second."""
    roughness, n = Roughness(column, smallest, untied), column.n

    def update(h: float) -> float:
        pilot = math.sqrt(2) * h
        for s in range(ISJ_STAGES - 1, 1, -1):
            constant = 2 * (1 + 0.5 ** (s + 0.5)) / 3 * math.prod(range(1, 2 * s, 2)) / math.sqrt(2 * math.pi)
            pilot *= math.sqrt(2) * (constant / (n * roughness(pilot, s + 1))) ** (1 / (3 + 2 * s))
        return _best_bandwidth(pilot, roughness(pilot, 2), n)

    return update


def _fixed_point(update: Update, start: float, lowest: float, highest: float) -> float | None:
    """The h = update(h) that is met first on the way from `start`, if that is within the limits."""

    def excess(h: float) -> float:
        return math.log(update(h) / h)

    near, near_excess = start, excess(start)
    while True:
        far = min(max(near * (2 if near_excess > 0 else 0.5), lowest), highest)
        if far == near:
            return None
        far_excess = excess(far)
        if near_excess * far_excess <= 0:
            break
        near, near_excess = far, far_excess
    # False position in log h, with Anderson and Bjorck's damping of an end that stays put.
    while abs(far_excess) > ROOT_TOLERANCE and abs(near / far - 1) > ROOT_TOLERANCE:
        h = far * (near / far) ** (far_excess / (far_excess - near_excess))
        h_excess = excess(h)
        if h_excess * far_excess < 0:
            near, near_excess = far, far_excess
        else:
            damping = 1 - h_excess / far_excess
            near_excess *= damping if damping > 0 else 0.5
        far, far_excess = h, h_excess
    return far
