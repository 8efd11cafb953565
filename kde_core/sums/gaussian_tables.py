"""The Gaussian between a box of rows and a box of queries, as a polynomial in the offsets of both.

The polynomial, of degree 11 in each, meets the kernel at Chebyshev nodes. It depends only on how many boxes
apart the two are, so one small table for each such lag serves a whole sum.
"""

import math
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats
from kde_core.sums.boxes import NODES, TO_CHEBYSHEV, TO_POWERS, width_below
from kde_core.sums.dozens import TERMS, empty_dozens
from kde_core.sums.problem import KernelSum

PRODUCT_SECONDS = 1e-8  # A dozen numbers times one table.
_ROUNDING = 4e-15
_SAFETY = 3  # Twice for the two offsets, and half as much again for what lies between the places tried.
_EDGES = np.array([-0.5, 0.5])  # Where an interpolant strays most.
_EDGE_SERIES = np.polynomial.chebyshev.chebvander(2 * _EDGES, TERMS - 1)
_GAPS = np.r_[NODES, _EDGES][:, None] - NODES


class Tables(NamedTuple):
    """u^k exp(-u^2 / 2), for u = (row - query) / h.

    `coefficients` is (k, lag, power of the row's offset, power of the query's), the lags from the query's box
    to the row's running from -lags to lags. For each lag, `peaks` bounds the values and `errors` the error.
    """

    coefficients: Floats
    peaks: Floats
    errors: Floats


def box_width(bandwidth: float, degree: int = 0) -> float:
    """The width of boxes for this bandwidth: less for higher monomials, whose equations magnify errors."""
    return width_below(float(bandwidth) * (1 - 0.07 * degree))


def tabulate(ratio: float, reach: float, degree: int = 0, unit: float = 1.0) -> Tables:
    """The tables for k up to `degree`, for boxes `ratio` bandwidths wide, out to `reach` bandwidths.

    The powers are those of u / `unit`.
    """
    lags = math.ceil(reach / ratio)
    u = (np.arange(-lags, lags + 1.0)[:, None, None] + _GAPS) * ratio
    values = np.empty((degree + 1, *u.shape))
    np.exp(-0.5 * u * u, out=values[0])
    for k in range(degree):
        np.multiply(values[k], u / unit, out=values[k + 1])
    series = TO_CHEBYSHEV.T @ values[:, :, :TERMS]
    strays = np.abs(_EDGE_SERIES @ series - values[:, :, TERMS:]).max(axis=(0, 2, 3))
    peaks = np.abs(values).max(axis=(0, 2, 3))
    coefficients = empty_dozens(degree + 1, len(u), TERMS)
    np.matmul(TO_POWERS.T @ series @ TO_CHEBYSHEV, TO_POWERS, out=coefficients)
    return Tables(coefficients, peaks, _SAFETY * strays + _ROUNDING * peaks)


def is_plain_gaussian(problem: KernelSum, dims: int) -> bool:
    """Whether this is a Gaussian sum in `dims` dimensions, with one bandwidth for all rows and queries."""
    fixed = problem.row_scales is None and problem.query_scales is None
    return problem.dims == dims and problem.kernel.gaussian and fixed


def beyond_reach(problem: KernelSum, reach: float) -> float:
    """The most that rows over `reach` bandwidths from a query add to a sum. No weight is above 1."""
    # The plane's reach is shorter, so there the weights are worth a pass.
    total = len(problem.x) if problem.weights is None or problem.dims == 1 else problem.weights.sum()
    return float(total) * reach**problem.degree * math.exp(-(reach**2) / 2)
