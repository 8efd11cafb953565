"""Gaussian sums on a line in time linear in the rows and the queries: a fast Gauss transform.

Between a box of rows and a box of queries the kernel is replaced by the polynomial, of degree 11 in both
offsets, that meets it at Chebyshev nodes. Moments in, one polynomial per box of queries out. With boxes at
most h / 2 wide a row's term is off by under 1e-14 of the kernel's peak, and 1e-8 of itself out to 8 h.
"""

import math
from dataclasses import dataclass

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers, read_only
from kde_core.sums.boxes import (
    NODES,
    TO_CHEBYSHEV,
    TO_POWERS,
    Boxes,
    collect,
    empty_slots,
    occupied,
    slot_of,
    times,
    width_below,
)
from kde_core.sums.compiler import compiled, compiled_as_written
from kde_core.sums.dozens import TERMS, dot, load, plus, powers, store, zeros

REACH = 10.0  # Bandwidths beyond which a row is left out: the kernel has fallen to 2e-22 there.
ROUNDING = 1e-14
PRODUCT_SECONDS = 1.5e-8  # A dozen moments times a 12 x 12 table.
QUERY_SECONDS = 3e-9


@dataclass(frozen=True)
class Tables:
    """u^k exp(-u^2 / 2), for u = (row - query) / h, as polynomials in the offsets of the row and the query.

    `coefficients` is (k, lag, power of the row's offset, power of the query's), the lags from the query's box
    to the row's running from -lags to lags. `errors` (lag,) bounds the error of one row of weight 1.
    """

    coefficients: Floats
    errors: Floats


def box_width(bandwidth: float) -> float:
    """The width of the boxes that serve this bandwidth."""
    return width_below(bandwidth / 2)


def tabulate(ratio: float, degree: int = 0, reach: float = REACH) -> Tables:
    """The tables for k up to `degree`, for boxes `ratio` bandwidths wide."""
    lags = math.ceil(reach / ratio)
    u = (np.arange(-lags, lags + 1.0)[:, None, None] + (NODES[:, None] - NODES)) * ratio
    values = np.empty((degree + 1, *u.shape))
    np.exp(-0.5 * u * u, out=values[0])
    for k in range(degree):
        np.multiply(values[k], u, out=values[k + 1])
    series = TO_CHEBYSHEV.T @ values @ TO_CHEBYSHEV
    # The series falls over tenfold a term, so its last term along one offset outweighs all that both drop.
    errors = np.abs(series[:, :, -1]).sum(axis=2) + ROUNDING * np.abs(series[:, :, 0]).sum(axis=2)
    return Tables(TO_POWERS.T @ series @ TO_POWERS, errors.max(axis=0))


def line_sums(
    x: Floats, channels: Floats, queries: Floats, bandwidth: float, degree: int = 0
) -> tuple[Floats, Floats]:
    """sum_i channels[c, i] u^k exp(-u^2 / 2), u = (x_i - q) / h, as (c, k, q); and an error bound per query.

    The bound is for the first channel, whose weights must not be negative, and is silent about rows beyond
    REACH. `channels` may be `boxes.UNWEIGHTED`.
    """
    width, margin = box_width(bandwidth), REACH * bandwidth
    queries = read_only(queries)
    with work.stage(len(x) / (len(x) + 2 * len(queries))):
        boxes = collect(x, channels, width, float(queries.min()) - margin, float(queries.max()) + margin)
    with work.stage(0.3):
        targets = occupied(queries, width)
    with work.stage(0.3):
        polynomials, bounds = expand(boxes, targets, tabulate(width / bandwidth, degree))
    sums, errors = np.empty((len(channels) * (degree + 1), len(queries))), np.empty(len(queries))
    slots = _index(targets)
    work.in_pieces(
        len(queries),
        QUERY_SECONDS * sums.size,
        lambda start, stop: _evaluate(
            queries, start, stop, 1 / width, targets, slots, polynomials, bounds, sums, errors
        ),
    )
    return sums.reshape(len(channels), degree + 1, -1), errors


def expand(boxes: Boxes, targets: Floats, tables: Tables) -> tuple[Floats, Floats]:
    """The sums over each of the boxes `targets` as polynomials (target, channel, k, 12), and their errors."""
    polynomials = np.empty((len(targets), boxes.moments.shape[1], len(tables.coefficients), TERMS))
    bounds = np.empty(len(targets))

    def piece(start: int, stop: int) -> None:
        part = slice(start, stop)
        _translate(
            boxes.keys,
            boxes.moments,
            targets[part],
            tables.coefficients,
            tables.errors,
            polynomials[part],
            bounds[part],
        )

    work.in_pieces(len(targets), PRODUCT_SECONDS * polynomials.size / TERMS * len(tables.errors), piece)
    return polynomials, bounds


@compiled_as_written
def _translate(
    keys: Floats,
    moments: Floats,
    targets: Floats,
    tables: Floats,
    errors: Floats,
    polynomials: Floats,
    bounds: Floats,
) -> None:
    depth, flat = moments.shape[1], moments.reshape(-1)
    monomials, span = tables.shape[:2]
    lags = span // 2
    first = last = 0
    for target, key in enumerate(targets):
        while first < len(keys) and key - keys[first] > lags:
            first += 1
        while last < len(keys) and keys[last] - key <= lags:
            last += 1
        for channel in range(depth):
            for k in range(monomials):
                total = zeros()
                for box in range(first, last):
                    table = k * span + int(keys[box] - key) + lags
                    total = plus(total, 1.0, times(flat, box * depth + channel, tables, table))
                store(polynomials, (target * depth + channel) * monomials + k, total)
        bound = 0.0
        for box in range(first, last):
            bound += moments[box, 0, 0] * errors[int(keys[box] - key) + lags]
        bounds[target] = bound


@compiled
def _index(keys: Floats) -> Integers:
    slots = empty_slots(len(keys))
    for box, key in enumerate(keys):
        slots[slot_of(key, keys, slots)] = box
    return slots


@compiled_as_written
def _evaluate(
    queries: Floats,
    start: int,
    stop: int,
    per_width: float,
    keys: Floats,
    slots: Integers,
    polynomials: Floats,
    bounds: Floats,
    sums: Floats,
    errors: Floats,
) -> None:
    for query in range(start, stop):
        position = queries[query] * per_width
        key = np.floor(position)
        box = slots[slot_of(key, keys, slots)]
        terms = powers(position - key - 0.5)
        for output in range(len(sums)):
            sums[output, query] = dot(terms, load(polynomials, box * len(sums) + output))
        errors[query] = bounds[box]
