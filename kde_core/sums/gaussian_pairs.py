"""Sums of a Gaussian derivative over all pairs of rows on a line, for many bandwidths.

Such a sum depends only on how the distances between rows are distributed. The moments of two boxes give
those of the distances between them, and these become twelve weighted distances for each lag. A few hundred
distances then stand for all n^2, for every bandwidth within an octave.
"""

import math
from functools import partial

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.boxes import (
    BINOMIALS,
    NODES,
    TO_CHEBYSHEV,
    TO_POWERS,
    Boxes,
    Pyramid,
    add,
    collect,
    width_below,
)
from kde_core.sums.compiler import compiled
from kde_core.sums.dozens import TERMS, load
from kde_core.sums.gaussian_line import REACH
from kde_core.sums.gaussian_tables import PRODUCT_SECONDS

_LAGS = round(4 * REACH)  # A box is at least a quarter of a bandwidth wide.
_DISTANCES = (np.arange(_LAGS + 1.0)[:, None] + 2 * NODES).ravel()  # In box widths.
_BOTH_WAYS = np.r_[1.0, [2.0] * _LAGS][:, None]


def _difference_moments() -> Floats:
    """The matrix from the products s^j t^k to the powers of (t - s) / 2."""
    matrix = np.zeros((TERMS, TERMS, TERMS))
    for j, power in zip(*np.triu_indices(TERMS), strict=True):
        matrix[j, power - j, power] = BINOMIALS[j, power] * (-1.0) ** j / 2.0**power
    return matrix.reshape(-1, TERMS)


_TO_DIFFERENCES = _difference_moments()


class PairSums:
    """sum_ij w_i w_j He_r(u) exp(-u^2 / 2), for u = (x_i - x_j) / h and an even order r, i = j included.

    The rows are read once, unless a bandwidth under `smallest` is asked for. A pair's term is off by under
    3e-12 of its peak at order 0, 1e-9 at order 6 and 2e-8 at order 14, and over many pairs the errors cancel.
    """

    def __init__(self, x: Floats, weights: Floats | None, smallest: float) -> None:
        self._boxes = Pyramid(partial(collect, x, weights=weights))
        self._boxes.at(width_below(smallest / 2))
        self._shares: dict[float, Floats] = {}

    def __call__(self, bandwidth: float, order: int) -> float:
        width = width_below(bandwidth / 2)
        if width not in self._shares:
            self._shares[width] = _distance_shares(self._boxes.at(width))
        return _hermite_sum(_DISTANCES, self._shares[width], width / bandwidth, order)


def _distance_shares(boxes: Boxes) -> Floats:
    """The weight that each of _DISTANCES carries."""
    count = len(boxes.keys)
    with work.stage(0.0):
        products = work.in_pieces(
            count,
            count * _LAGS * PRODUCT_SECONDS,
            lambda start, stop: _correlate(boxes.keys, boxes.moments, start, stop),
        )
    moments = np.sum(products, axis=0).reshape(_LAGS + 1, -1) @ _TO_DIFFERENCES
    shares: Floats = moments @ TO_POWERS.T @ TO_CHEBYSHEV.T * _BOTH_WAYS
    return shares.ravel()


@compiled
def _correlate(keys: Floats, moments: Floats, start: int, stop: int) -> Floats:
    """For each lag, the outer products of the moments of boxes that far apart, summed."""
    products = np.zeros((_LAGS + 1, TERMS, TERMS))
    for box in range(start, stop):
        for other in range(box, len(keys)):
            lag = keys[other] - keys[box]
            if lag > _LAGS:
                break
            theirs = load(moments, other)
            for term in range(TERMS):
                add(products, int(lag) * TERMS + term, moments[box, 0, term], theirs)
    return products


@compiled
def _hermite_sum(distances: Floats, shares: Floats, ratio: float, order: int) -> float:
    total = 0.0
    for node in range(len(distances)):
        u = distances[node] * ratio
        if u < REACH + 1:
            lower, hermite = 0.0, 1.0
            for degree in range(order):
                lower, hermite = hermite, u * hermite - degree * lower
            total += shares[node] * hermite * math.exp(-0.5 * u * u)
    return total
