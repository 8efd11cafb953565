"""Plug-in selectors: h = (2 sqrt(pi) n R(f''))^(-1/5), with the roughness R(f'') estimated from the data.

Each estimate is an exact sum over all pairs of rows, with none of the usual binning error. The formulas are
written in ratios of bandwidths, so that no power of one can overflow.
"""

import math
from collections.abc import Callable
from functools import cache

from kde_core.column import Column
from kde_core.sums.gaussian_pairs import PairSums

ISJ_STAGES = 7
ISJ_DEPTH = 32  # How many times smaller than Sheather and Jones's its solution is looked for,
AUTO_DEPTH = 4  # and how many times smaller `automatic` trusts it.
ROOT_TOLERANCE = 1e-9

Update = Callable[[float], float]


class Roughness:
    """Estimates of R(f^(s)) from a pilot bandwidth g, in units of g: g^(2s + 1) R(f^(s)).

    With `untied`, equal values are first spread evenly over their gap, so that rounding is not taken for
    structure.
    """

    def __init__(self, column: Column, untied: bool) -> None:
        self.n, self.spread = column.n, min(column.sd, column.iqr / 1.349) or column.sd
        values, weights = column.untied() if untied else (column.values, column.weights)
        self._pairs = PairSums(values, weights, smallest=self.spread * self.n**-0.2 / 4)
        self._normaliser = column.total**2 * math.sqrt(2 * math.pi)

    def __call__(self, pilot: float, derivative: int) -> float:
        return abs(self._pairs(pilot, 2 * derivative)) / self._normaliser


def sheather_jones(column: Column) -> float:
    """Sheather and Jones's solve-the-equation bandwidth, with the constants of R's bw.SJ."""
    return _solve_the_equation(Roughness(column, untied=False))


def improved_sheather_jones(column: Column) -> float | None:
    """Botev's bandwidth, which assumes no normal reference, or None where its equation has no solution."""
    roughness = Roughness(column, untied=True)
    return _first_solution(roughness, _solve_the_equation(roughness) / ISJ_DEPTH, column.range)


def automatic(column: Column, floor: float) -> tuple[float, bool]:
    """Sheather-Jones, or the improved selector where that is smaller by up to 4 times; and whether it was.

    The first oversmooths fine structure. The second finds it, but alone it is erratic on small samples.
    """
    roughness = Roughness(column, untied=True)
    upper = _solve_the_equation(roughness)
    improved = _first_solution(roughness, max(upper / AUTO_DEPTH, floor), upper)
    return (upper, False) if improved is None else (improved, True)


def _solve_the_equation(roughness: Roughness) -> float:
    n, spread = roughness.n, roughness.spread
    a, b = 1.24 * spread * n ** (-1 / 7), 1.23 * spread * n ** (-1 / 9)
    ratio = (roughness(a, 2) / roughness(b, 3)) ** (1 / 7)

    def update(h: float) -> float:
        pilot = 1.357 * ratio * b * (h / a) ** (5 / 7)
        return _best_bandwidth(pilot, roughness(pilot, 2) * n / (n - 1), n)

    # The pilot shrinks and grows more slowly than h, so a solution is always met on the way from any start.
    excess = _excess(update)
    low = high = 1.144 * spread * n**-0.2
    while excess(high) > 0:
        low, high = high, 2 * high
    while excess(low) <= 0:
        low, high = low / 2, low
    return _root(excess, low, high)


def _best_bandwidth(pilot: float, roughness: float, n: float) -> float:
    return float(pilot * (2 * math.sqrt(math.pi) * n * roughness) ** -0.2)


def _first_solution(roughness: Roughness, lowest: float, highest: float) -> float | None:
    """The smallest stable solution of Botev's equation that a climb by octaves from `lowest` finds."""
    n = roughness.n

    def update(h: float) -> float:
        """The roughness of each derivative gives the pilot for the one below, down to the second."""
        pilot = math.sqrt(2) * h
        for s in range(ISJ_STAGES - 1, 1, -1):
            at_zero = math.prod(range(1, 2 * s, 2)) / math.sqrt(2 * math.pi)
            constant = 2 * (1 + 0.5 ** (s + 0.5)) / 3 * at_zero
            pilot *= math.sqrt(2) * (constant / (n * roughness(pilot, s + 1))) ** (1 / (3 + 2 * s))
        return _best_bandwidth(pilot, roughness(pilot, 2), n)

    excess, low = _excess(update), lowest
    while low < highest:
        high = min(2 * low, highest)
        if excess(low) > 0 >= excess(high):
            return _root(excess, low, high)
        low = high
    return None


def _excess(update: Update) -> Update:
    """log(update(h) / h), which is 0 at a solution."""
    return cache(lambda h: math.log(update(h) / h))


def _root(excess: Update, near: float, far: float) -> float:
    """The root between two bandwidths, by false position in log h with Anderson and Bjorck's damping."""
    near_excess, far_excess = excess(near), excess(far)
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
