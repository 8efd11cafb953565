"""Leave-one-out sums for many bandwidths in any dimension, from one pass over the pairs of rows.

A Gaussian or exponential kernel is exp(-rate * t), where t is a pair's exponent at one bandwidth and only the
rate changes with it. So each row's exponents, less its nearest row's, are summed up as moments in boxes that
widen geometrically, and a bandwidth then costs a few hundred products a row, whatever the number of rows.
Each sum is within 1e-10 of itself.
"""

import math
from collections.abc import Callable

import numpy as np

from kde_core import work
from kde_core.arrays import Floats
from kde_core.sums.boxes import NODES, TO_CHEBYSHEV, TO_POWERS, add
from kde_core.sums.compiler import compiled, inlined_as_written
from kde_core.sums.dozens import TERMS, dot, load, powers, store, zeros
from kde_core.sums.problem import KernelSum
from kde_core.sums.profiles import Profile, aim, exponents
from kde_core.sums.tiles import Tiles

# A box holds the values of 1 + t that share their exponent and the first four bits of their mantissa.
_OCTAVE = 16
_LOW_BITS = 48
_FIRST_BOX = 1023 * _OCTAVE
_HEAVIEST = 45.0  # The logarithm of the most that all rows may outweigh one, for the error above.
_NEGLIGIBLE = 2 * _HEAVIEST
_WIDEST = 2.0**20  # The most that the bandwidths may differ by.
_PAIRS_A_BLOCK = 2_000_000
_TILE = 256


def rough_seconds(rows: int, dims: int, bandwidths: int) -> float:
    """What a sweep costs on one core."""
    return 3e-4 + rows * (rows * (2.5e-9 + 1e-10 * dims) + 2e-7 * bandwidths)


def applies(problem: KernelSum, multiples: Floats) -> bool:
    """Whether these `multiples` of the problem's bandwidth can be swept."""
    lightest = 1.0 if problem.weights is None else problem.weights.min() / problem.weights.max()
    outweighed = math.log(len(problem.x)) - math.log(lightest) > _HEAVIEST
    return not problem.kernel.compact and not outweighed and multiples.max() / _WIDEST <= multiples.min()


def left_out_totals(
    problem: KernelSum, multiples: Floats, total: Callable[[slice, Floats], Floats]
) -> Floats:
    """The sum, over blocks of rows, of `total(rows, logs)`.

    `logs` (rows, multiples) has the logarithm of each row's sum over the others, at each multiple of the
    problem's bandwidth.
    """
    x, (n, dims) = problem.x, problem.x.shape
    weights = problem.channel_weights()[0]
    rates = (multiples.min() / multiples) ** problem.kernel.power
    tables, bandwidth = _tabulate(rates), problem.bandwidth * multiples.min()
    profile, columns = Profile.of(problem.kernel, problem.shape), Tiles.of(x, _TILE, None).columns
    size = math.ceil(_PAIRS_A_BLOCK / n)
    blocks, seconds = math.ceil(n / size), rough_seconds(n, dims, len(rates))

    def block(index: int) -> Floats:
        rows = slice(index * size, min((index + 1) * size, n))
        logs = _left_out_logs(profile, x, columns, weights, bandwidth, rows.start, rows.stop, rates, tables)
        return total(rows, logs)

    def part(first: int, last: int) -> Floats:
        indices, cost = range(first, last), seconds * (last - first) / blocks
        return np.concatenate(work.in_pieces(len(indices), cost, lambda a, b: [*map(block, indices[a:b])]))

    totals: Floats = work.in_parts(blocks, seconds, part).sum(axis=0)
    return totals


def _tabulate(rates: Floats) -> Floats:
    """exp(-rate * t) over each box as a polynomial in the offset: (box, rate, 12). The last box is far."""
    octaves = math.ceil(math.log2(1 + _NEGLIGIBLE / rates.min()))
    octave, step = np.divmod(np.arange(_OCTAVE * octaves + 1), _OCTAVE)
    t = 2.0 ** octave[:, None] * (1 + (step[:, None] + 0.5 + NODES) / _OCTAVE) - 1
    tables: Floats = np.exp(-rates[:, None] * t[:, None]) @ TO_CHEBYSHEV @ TO_POWERS
    return tables


@inlined_as_written
def _excess(exponent: float, least: float) -> float:
    return (exponent - least) + 1.0


@compiled
def _left_out_logs(
    profile: Profile,
    x: Floats,
    columns: Floats,
    weights: Floats,
    bandwidth: Floats,
    start: int,
    stop: int,
    rates: Floats,
    tables: Floats,
) -> Floats:
    logs, query = np.zeros((stop - start, len(rates))), np.empty((3, x.shape[1]))
    values, moments = np.empty(len(columns) * _TILE), np.empty((len(tables), TERMS))
    bits, farthest = values.view(np.int64), 2.0 ** ((len(tables) - 1) // _OCTAVE)
    for row in range(start, stop):
        aim(profile, x[row], bandwidth, 1.0, query)
        for tile in range(len(columns)):
            exponents(profile, columns[tile], query, values[tile * _TILE : (tile + 1) * _TILE])
        values[row] = math.inf
        nearest = bits[row]  # Positive floats are ordered as their bits are, whose minimum vectorises.
        for other in range(len(x)):
            nearest = min(nearest, bits[other])
        bits[row] = nearest
        least, values[row] = values[row], math.inf
        for other in range(len(x)):
            value = _excess(values[other], least)
            values[other] = value if value < farthest else farthest
        for box in range(len(moments)):
            store(moments, box, zeros())
        for other in range(len(x)):
            offset = (bits[other] & ((1 << _LOW_BITS) - 1)) * 2.0**-_LOW_BITS - 0.5
            add(moments, (bits[other] >> _LOW_BITS) - _FIRST_BOX, weights[other], powers(offset))
        sums = logs[row - start]
        for box in range(len(moments) - 1):
            for rate in range(len(rates) if moments[box, 0] > 0 else 0):
                sums[rate] += dot(load(moments, box), load(tables, box * len(rates) + rate))
        for rate in range(len(rates)):
            sums[rate] = math.log(sums[rate]) - rates[rate] * least
    return logs
