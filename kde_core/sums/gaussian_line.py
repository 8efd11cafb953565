"""Gaussian sums on a line in time linear in the rows and the queries: a fast Gauss transform.

The moments of the rows' boxes, times the kernel's tables, give one polynomial for each box of queries. A
row's term is off by under 1e-11 of the kernel's peak, and by 1e-7 of itself at 5 h.
"""

import math

import numpy as np

from kde_core import work
from kde_core.arrays import Floats, Integers
from kde_core.sums.boxes import (
    FARTHEST,
    ROW_SECONDS,
    Boxes,
    collect,
    hashed,
    locate,
    number_of,
    occupied,
    times,
)
from kde_core.sums.compiler import compiled_as_written
from kde_core.sums.dozens import TERMS, dot, load, plus, powers, store, zeros
from kde_core.sums.gaussian_tables import (
    PRODUCT_SECONDS,
    Tables,
    beyond_reach,
    box_width,
    is_plain_gaussian,
    tabulate,
)
from kde_core.sums.problem import KernelSum

REACH = 10.0  # Bandwidths beyond which a row is left out: the kernel has fallen to 2e-22 there.
QUERY_SECONDS = 5e-9
SETUP_SECONDS = 3e-4


def seconds(problem: KernelSum) -> float:
    if not is_plain_gaussian(problem, dims=1):
        return math.inf
    queries, width = problem.queries.points[:, 0], box_width(problem.bandwidth[0], problem.degree)
    low, high = float(queries.min()), float(queries.max())
    if max(-low, high) > FARTHEST / 2 * width:
        return math.inf
    outputs = problem.channels * problem.terms
    products = min(len(queries), (high - low) / width + 1) * min(len(problem.x), 3 * REACH) * outputs
    linear = ROW_SECONDS * len(problem.x) * problem.channels + QUERY_SECONDS * len(queries) * outputs
    return SETUP_SECONDS + linear + PRODUCT_SECONDS * products


def evaluate(problem: KernelSum) -> tuple[Floats, Floats]:
    x, queries, bandwidth = problem.x[:, 0], problem.queries.points[:, 0], float(problem.bandwidth[0])
    width, margin = box_width(bandwidth, problem.degree), REACH * bandwidth
    within = float(queries.min()) - margin, float(queries.max()) + margin
    with work.stage(len(x) / (len(x) + 2 * len(queries))):
        boxes = collect(x, width, problem.weights, problem.response, problem.channels, within)
    with work.stage(0.3):
        targets = occupied(queries, width)
    with work.stage(0.3):
        tables = tabulate(width / bandwidth, REACH, problem.degree)
        polynomials, bounds = expand(boxes, targets, tables, problem.degrees)
    bounds += beyond_reach(problem, REACH)
    sums = np.empty((len(queries), problem.channels * problem.terms))
    errors = np.empty((len(queries), problem.terms))
    slots = hashed(targets)

    def piece(start: int, stop: int) -> None:
        part = slice(start, stop)
        _evaluate(queries[part], 1 / width, targets, slots, polynomials, bounds, sums[part], errors[part])

    work.in_pieces(len(queries), QUERY_SECONDS * sums.size, piece)
    return sums.reshape(len(queries), problem.channels, -1), errors


def expand(
    boxes: Boxes, targets: Floats, tables: Tables, degrees: tuple[int, ...] = (0,)
) -> tuple[Floats, Floats]:
    """The sums over each of the boxes `targets` as polynomials (target, channel, k, 12), and their errors."""
    polynomials = np.empty((len(targets), boxes.moments.shape[1], len(tables.coefficients), TERMS))
    bounds = np.empty(len(targets))
    products = len(targets) * len(tables.errors) * (sum(degrees) + len(degrees))

    def piece(start: int, stop: int) -> None:
        part = slice(start, stop)
        _translate(
            boxes.keys,
            boxes.moments,
            targets[part],
            tables.coefficients,
            tables.errors,
            np.array(degrees),
            polynomials[part],
            bounds[part],
        )

    work.in_pieces(len(targets), PRODUCT_SECONDS * products, piece)
    return polynomials, bounds


@compiled_as_written
def _translate(
    keys: Floats,
    moments: Floats,
    targets: Floats,
    tables: Floats,
    errors: Floats,
    degrees: Integers,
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
        for k in range(monomials):
            for channel in range(depth):
                total = zeros()
                for box in range(first, last if k <= degrees[channel] else first):
                    table = k * span + int(keys[box] - key) + lags
                    total = plus(total, 1.0, times(flat, box * depth + channel, tables, table))
                store(polynomials, (target * depth + channel) * monomials + k, total)
        bound = 0.0
        for box in range(first, last):
            bound += moments[box, 0, 0] * errors[int(keys[box] - key) + lags]
        bounds[target] = bound


@compiled_as_written
def _evaluate(
    queries: Floats,
    per_width: float,
    keys: Floats,
    slots: Integers,
    polynomials: Floats,
    bounds: Floats,
    sums: Floats,
    errors: Floats,
) -> None:
    outputs = sums.shape[1]
    for query in range(len(queries)):
        key, offset = locate(queries[query], per_width)
        box = number_of(key, keys, slots)
        terms = powers(offset)
        for output in range(outputs):
            sums[query, output] = dot(terms, load(polynomials, box * outputs + output))
        for term in range(errors.shape[1]):
            errors[query, term] = bounds[box]
