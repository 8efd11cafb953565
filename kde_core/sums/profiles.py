"""Any kernel at a tile of rows, in short loops that the compiler turns into vector instructions."""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from kde_core.arrays import Floats
from kde_core.kernels import Kernel, Shape
from kde_core.sums.compiler import inlined, inlined_as_written

# A query is an array of shape (3, d): its point, its bandwidth, and what offsets are multiplied by.
CENTRE, WIDTH, INVERSE = range(3)

# 2^f for |f| <= 1/2 within 3e-14, highest power first. The C library's exp does not vectorise.
_EXP2 = tuple(Chebyshev.interpolate(np.exp2, 9, domain=[-0.5, 0.5]).convert(kind=Polynomial).coef[::-1])
_LOG2_E = math.log2(math.e)


class Profile(NamedTuple):
    """A `Kernel` and its shape, as compiled loops take them."""

    compact: bool
    product: bool
    power: int
    order: int
    factor: Floats

    @classmethod
    def of(cls, kernel: Kernel, shape: Shape) -> "Profile":
        product = shape == "product" and not kernel.gaussian  # The Gaussian is both at once.
        return cls(kernel.compact, product, kernel.power, kernel.order, np.array(kernel.factor))


@inlined
def aim(profile: Profile, point: Floats, bandwidth: Floats, scale: float, query: Floats) -> None:
    """Fill in a query. The Gaussian's 1/2 goes into its inverse widths."""
    root = math.sqrt(0.5) if profile.power == 2 and not profile.compact else 1.0
    for axis in range(len(point)):
        width = bandwidth[axis] * scale
        query[CENTRE, axis], query[WIDTH, axis] = point[axis], width
        query[INVERSE, axis] = min(root / width, 1e308)


@inlined
def exponents(profile: Profile, columns: Floats, query: Floats, out: Floats) -> None:
    """-log k for a kernel that is not compact. A column beyond the axes holds the rows' scales."""
    dims, done = query.shape[1], 0
    for row in range(len(out)):
        out[row] = 0.0
    while dims - done >= 4 and not profile.product:
        _add_four_squares(columns, query, done, out)
        done += 4
    for axis in range(done, dims):
        centre, inverse = query[CENTRE, axis], query[INVERSE, axis]
        for row in range(len(out)):
            u = (columns[axis, row] - centre) * inverse
            out[row] += abs(u) if profile.product else u * u
    if profile.power == 1 and not profile.product:
        for row in range(len(out)):
            out[row] = math.sqrt(out[row])
    if len(columns) > dims:
        for row in range(len(out)):
            scale = columns[dims, row]
            out[row] /= scale * scale if profile.power == 2 else scale


@inlined
def _add_four_squares(columns: Floats, query: Floats, first: int, out: Floats) -> None:
    """Four axes in one pass, which saves traffic to memory."""
    a, b, c, d = _four(query, CENTRE, first)
    per_a, per_b, per_c, per_d = _four(query, INVERSE, first)
    for row in range(len(out)):
        t, u = (columns[first, row] - a) * per_a, (columns[first + 1, row] - b) * per_b
        v, w = (columns[first + 2, row] - c) * per_c, (columns[first + 3, row] - d) * per_d
        out[row] += t * t + u * u + v * v + w * w


@inlined
def _four(query: Floats, part: int, first: int) -> tuple[float, float, float, float]:
    return query[part, first], query[part, first + 1], query[part, first + 2], query[part, first + 3]


@inlined
def exponentiate(values: Floats, shift: float, weights: Floats) -> float:
    """Replace each value by exp(shift - value), or 0 where that underflows, and return their weighted sum."""
    total = 0.0
    for row in range(len(values)):
        power = (shift - values[row]) * _LOG2_E
        power = power if power > -1023.0 else -1023.0
        whole = np.rint(power)
        f = power - whole
        c = _EXP2
        series = ((((c[0] * f + c[1]) * f + c[2]) * f + c[3]) * f + c[4]) * f + c[5]
        series = (((series * f + c[6]) * f + c[7]) * f + c[8]) * f + c[9]
        value = values[row] = series * np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)
        total += weights[row] * value
    return total


@inlined
def rough_log(value: float) -> float:
    """At most the logarithm, and short of it by under 0.06: a float's bits, read as a whole number."""
    return float(np.float64(value).view(np.int64) * 2.0**-52 - 1023) * math.log(2)


@inlined_as_written
def window(profile: Profile, columns: Floats, query: Floats, out: Floats, spare: Floats) -> None:
    """k for a compact kernel, rounded as the formula is, since that decides which rows on the edge count."""
    dims = query.shape[1]
    scaled = len(columns) > dims
    for row in range(len(out)):
        out[row], spare[0, row] = 1.0, 0.0
    for axis in range(dims):
        centre, width = query[CENTRE, axis], query[WIDTH, axis]
        for row in range(len(out)):
            u = (columns[axis, row] - centre) / (width * columns[dims, row] if scaled else width)
            spare[0, row] += u * u
        if profile.product or axis == dims - 1:
            _multiply_by_profile(profile, out, spare)


@inlined_as_written
def _multiply_by_profile(profile: Profile, out: Floats, spare: Floats) -> None:
    """Multiply `out` by k(r), where spare[0] holds r^2, and clear that."""
    squares, scratch = 0, 1
    for row in range(len(out)):
        inside = spare[squares, row] <= 1.0000000000000002  # Whose root rounds to 1.
        out[row] = out[row] if inside else 0.0
        spare[squares, row] = spare[squares, row] if spare[squares, row] < 1.0 else 1.0
        spare[scratch, row] = 0.0
    if len(profile.factor) > 1:
        for index in range(len(profile.factor) - 1, -1, -1):
            coefficient = profile.factor[index]
            for row in range(len(out)):
                spare[scratch, row] = spare[scratch, row] * spare[squares, row] + coefficient
        for row in range(len(out)):
            out[row] *= spare[scratch, row]
    if profile.power != 2:
        for row in range(len(out)):
            r = math.sqrt(spare[squares, row])
            spare[squares, row] = r if profile.power == 1 else r * r * r
    for _ in range(profile.order):
        for row in range(len(out)):
            out[row] *= 1.0 - spare[squares, row]
    for row in range(len(out)):
        spare[squares, row] = 0.0


@inlined
def remoteness(profile: Profile, low: Floats, high: Floats, box: int, query: Floats) -> float:
    """The least -log k of any row in a box or, for a compact kernel, the least r."""
    total = 0.0
    for axis in range(query.shape[1]):
        below, above = low[box, axis] - query[CENTRE, axis], query[CENTRE, axis] - high[box, axis]
        gap = max(max(below, above), 0.0) * query[INVERSE, axis]
        if not profile.product:
            total += gap * gap
        else:
            total = max(total, gap) if profile.compact else total + gap
    widest = high[box, query.shape[1]] if high.shape[1] > query.shape[1] else 1.0
    if profile.power == 2 and not profile.compact:
        return total / (widest * widest)
    return (total if profile.product else math.sqrt(total)) / widest
