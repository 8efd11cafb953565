"""The small weighted least-squares problem at each query, solved from kernel sums or, stably, from rows.

Both solvers fill a table with a column for each query and the rows named below. The response is scaled to a
range of at most 1, about a centre within it, so that a tolerance is a share of that range.
"""

import numpy as np

from kde_core.arrays import Flags, Floats, Integers
from kde_core.sums.compiler import compiled, compiled_as_written, inlined_as_written

MEAN = 0
INFLUENCE = 1  # How far the fit moves with the y of a row of weight 1 at the query itself.
DEGREES_LOST = 2
SPREAD = 3  # The weighted variance of y in the window.
GAINS = 4  # Two rows: sum(l^2 v) for two quantities v of each row, where the fit is sum(l y).
SLOPES = 6  # If the table goes on, one row for each axis.

TOLERANCE = 3e-8  # For a bound on the error, and under a third of what is promised.
ROUNDING = 4e-15  # Of a sum or a pivot, against its own size.
NEGLIGIBLE = 1e-11  # What is left of a subtraction, below this share of its terms, is rounding.


@compiled
def solve_sums(
    sums: Floats,
    errors: Floats,
    squares: Floats,
    targets: Floats,
    products: Integers,
    factors: Integers,
    needed: int,
    start: int,
    stop: int,
    table: Floats,
    trusted: Flags,
) -> None:
    """Solve the normal equations, and say whether the `errors` of the sums leave the answer within TOLERANCE.

    `sums` is (query, channel, monomial) for the channels w, w y and, for a spread, w y^2; `squares` is empty,
    or the same under the squared kernel for the two channels w^2 v. `products[i, j]` is the monomial that is
    the product of the i-th and the j-th. The first `needed` terms must stand clear of the errors. The others
    may be undetermined, as with collinear predictors, as long as the answer does not depend on them.
    `targets` and `factors` are as for `solve_rows`.
    """
    terms, slopes = len(products), len(table) - SLOPES
    inverse, fitted, slack = np.empty((terms, terms)), np.empty(terms), np.empty(terms)
    values, basis, pull = np.empty(terms), np.empty(terms), np.empty(terms)
    for query in range(start, stop):
        for i in range(terms):
            for j in range(terms):
                inverse[i, j] = sums[query, 0, products[i, j]]
        regular = True
        for k in range(terms):
            doubt = errors[query, products[k, k]] + ROUNDING * sums[query, 0, products[k, k]]
            pivot = inverse[k, k] + doubt
            regular &= pivot > (1e3 * doubt if k < needed else 0.0)
            inverse[k, k], reciprocal = 1.0, 1 / pivot
            for j in range(terms):
                inverse[k, j] *= reciprocal
            for i in range(terms):
                if i != k:
                    factor, inverse[i, k] = inverse[i, k], 0.0
                    for j in range(terms):
                        inverse[i, j] -= factor * inverse[k, j]
        size = 0.0
        for i in range(terms):
            total = 0.0
            for j in range(terms):
                total += inverse[i, j] * sums[query, 1, j]
            fitted[i], slack[i] = total, np.sqrt(sums[query, 0, products[i, i]])
            size += (abs(total) + (i == 0)) * slack[i]
        for i in range(terms):
            total = errors[query, i] + ROUNDING * size * slack[i]
            for j in range(terms):
                total += errors[query, products[i, j]] * abs(fitted[j])
            slack[i] = total
        for output in range(slopes, -1, -1):
            _fill_basis(targets, query, factors, output, values, basis)
            answer = error = influence = 0.0
            for i in range(terms):
                total = 0.0
                for j in range(terms):
                    total += inverse[i, j] * basis[j]
                pull[i] = total
                answer += basis[i] * fitted[i]
                error += abs(total) * slack[i]
                influence += total * basis[i]
            # A slope is measured against the spread of the rows in the window.
            unit = np.sqrt(sums[query, 0, products[output, output]] / sums[query, 0, 0]) if output else 1.0
            unit += abs(targets[query, output - 1]) if output else 0.0
            regular &= error * unit <= TOLERANCE * max(1.0, abs(answer) * unit) < np.inf
            table[SLOPES + output - 1 if output else MEAN, query] = answer
            table[INFLUENCE, query] = influence
        trusted[query] = regular

        if sums.shape[1] > 2:
            level = sums[query, 1, 0] / sums[query, 0, 0]
            table[SPREAD, query] = sums[query, 2, 0] / sums[query, 0, 0] - level * level
        for gain in range(squares.shape[1]):
            total = 0.0
            for i in range(terms):
                for j in range(terms):
                    total += pull[i] * pull[j] * squares[query, gain, products[i, j]]
            table[GAINS + gain, query] = total


@compiled_as_written
def solve_rows(
    offsets: Floats, weights: Floats, responses: Floats, targets: Floats, factors: Integers, table: Floats
) -> Floats:
    """Fit by Givens rotations without square roots (Gentleman, 1973), and return each query's least pivot.

    No sum of squares is formed, so rows may differ in weight by hundreds of orders of magnitude. They come
    nearest first, as `offsets` (query, row, axis) from the nearest; `targets` (query, axis) is the query's
    own offset. `responses` (query, row, ...) holds y, the variance of y among tied rows, and any quantities
    v. Monomial k is monomial `factors[k, 0]` times axis `factors[k, 1]`, and has the degree `factors[k, 2]`.
    """
    terms, gains = len(factors), responses.shape[2] - 2
    least = np.zeros(len(weights))
    pivots, triangle = np.empty(terms), np.empty((terms, terms + 1))
    row, sizes = np.empty(terms + 1), np.empty(terms + 1)
    covariance = np.empty((gains, terms + 1, terms + 1))  # Of the triangle's last column, and of the row's y.
    for query in range(len(weights)):
        pivots[:], triangle[:], covariance[:], spread = 0.0, 0.0, 0.0, 0.0
        for i in range(weights.shape[1]):
            weight = weights[query, i]
            if weight == 0:
                continue
            row[0], row[terms] = 1.0, responses[query, i, 0]
            for k in range(1, terms):
                row[k] = row[factors[k, 0]] * offsets[query, i, factors[k, 1]]
                sizes[k] = abs(row[k])
            spread += weight * responses[query, i, 1]
            for gain in range(gains):
                for k in range(terms):
                    covariance[gain, k, terms] = covariance[gain, terms, k] = 0.0
                covariance[gain, terms, terms] = responses[query, i, 2 + gain]
            for k in range(terms):
                x = row[k]
                pivot = pivots[k] + weight * x * x
                if pivot == 0 or (k > 0 and pivots[k] == 0 and abs(x) <= NEGLIGIBLE * sizes[k]):
                    continue
                keep, take = pivots[k] / pivot, weight * x / pivot
                pivots[k], weight = pivot, weight * keep
                for j in range(k + 1, terms + 1):
                    explained = x * triangle[k, j]
                    triangle[k, j] = keep * triangle[k, j] + take * row[j]
                    row[j], sizes[j] = row[j] - explained, sizes[j] + abs(explained)
                if k == 0:
                    spread += weight * row[terms] ** 2
                for gain in range(gains):
                    for j in range(terms + 1):
                        held, own = covariance[gain, k, j], covariance[gain, terms, j]
                        covariance[gain, k, j], covariance[gain, terms, j] = (
                            keep * held + take * own,
                            own - x * held,
                        )
                    for j in range(terms + 1):
                        held, own = covariance[gain, j, k], covariance[gain, j, terms]
                        covariance[gain, j, k], covariance[gain, j, terms] = (
                            keep * held + take * own,
                            own - x * held,
                        )
        least[query] = _read_off(pivots, triangle, covariance, targets, factors, table, query)
        table[SPREAD, query] = spread / pivots[0]
    return least


@compiled_as_written
def _read_off(
    pivots: Floats,
    triangle: Floats,
    covariance: Floats,
    targets: Floats,
    factors: Integers,
    table: Floats,
    query: int,
) -> float:
    """Evaluate the fit and its slopes, each at the highest degree at which the rows determine it.

    Returns the least pivot, which is 0 if a degree was lost: farther rows may then bring it back.
    """
    terms = len(factors)
    least, basis, values = np.inf, np.empty(terms), np.empty(terms)
    for output in range(len(table) - SLOPES, -1, -1):
        _fill_basis(targets, query, factors, output, values, basis)
        degree = factors[-1, 2]
        for k in range(terms):
            size = abs(basis[k])
            for j in range(k):
                basis[k], size = basis[k] - basis[j] * triangle[j, k], size + abs(basis[j] * triangle[j, k])
            if pivots[k] > 0:
                least = min(least, pivots[k])
            elif abs(basis[k]) > NEGLIGIBLE * size:
                degree, least = min(degree, factors[k, 2] - 1), 0.0
        total = 0.0
        for k in range(terms):
            basis[k] = basis[k] if pivots[k] > 0 and factors[k, 2] <= degree else 0.0
            total += basis[k] * triangle[k, terms]
        table[SLOPES + output - 1 if output else MEAN, query] = total if degree >= min(output, 1) else np.nan
        table[DEGREES_LOST, query] = max(table[DEGREES_LOST, query], factors[-1, 2] - degree)
    for k in range(terms):
        table[INFLUENCE, query] += basis[k] ** 2 / pivots[k] if basis[k] else 0.0
        for gain in range(len(covariance)):
            for j in range(terms):
                table[GAINS + gain, query] += basis[k] * basis[j] * covariance[gain, k, j]
    return least


@inlined_as_written
def _fill_basis(
    targets: Floats, query: int, factors: Integers, output: int, values: Floats, basis: Floats
) -> None:
    """The monomials at a query for output 0 and, by the product rule, their slopes along axis output - 1."""
    values[0], basis[0] = 1.0, output == 0
    for k in range(1, len(factors)):
        lower, axis = factors[k, 0], factors[k, 1]
        values[k] = values[lower] * targets[query, axis]
        basis[k] = basis[lower] * targets[query, axis] + (values[lower] if axis == output - 1 else 0.0)
