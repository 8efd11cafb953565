"""Any kernel at a tile of rows, in short loops that the compiler turns into vector instructions."""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial

from kde_core.arrays import Floats
from kde_core.kernels import Kernel, Shape
from kde_core.sums.compiler import inlined, inlined_as_written

TILE = 128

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
def exponents(profile: Profile, columns: Floats, tile: int, query: Floats, h: Floats, out: Floats) -> None:
    """-log k for a kernel that is not compact. A column beyond the axes holds the rows' scales."""
    dims = len(h)
    for row in range(TILE):
        out[row] = 0.0
    if profile.product:
        for axis in range(dims):
            centre, inverse = query[axis], 1 / h[axis]
            for row in range(TILE):
                out[row] += abs(columns[tile, axis, row] - centre) * inverse
    else:
        _add_squares(columns, tile, query, h, 0.5 if profile.power == 2 else 1.0, out)
        if profile.power == 1:
            for row in range(TILE):
                out[row] = math.sqrt(out[row])
    if columns.shape[1] > dims:
        for row in range(TILE):
            scale = columns[tile, dims, row]
            out[row] /= scale * scale if profile.power == 2 else scale


@inlined
def _add_squares(columns: Floats, tile: int, query: Floats, h: Floats, times: float, out: Floats) -> None:
    """Two axes at a time, which halves the traffic to memory."""
    for axis in range(0, len(h) - 1, 2):
        a, b, per_a, per_b = query[axis], query[axis + 1], 1 / h[axis], 1 / h[axis + 1]
        for row in range(TILE):
            u, v = (columns[tile, axis, row] - a) * per_a, (columns[tile, axis + 1, row] - b) * per_b
            out[row] += times * (u * u + v * v)
    if len(h) % 2:
        axis = len(h) - 1
        a, per_a = query[axis], 1 / h[axis]
        for row in range(TILE):
            u = (columns[tile, axis, row] - a) * per_a
            out[row] += times * (u * u)


@inlined
def exponentiate(values: Floats, shift: float) -> None:
    """Replace each value by exp(shift - value), or by 0 where that would underflow."""
    for row in range(TILE):
        power = (shift - values[row]) * _LOG2_E
        power = power if power > -1023.0 else -1023.0
        whole = np.rint(power)
        f = power - whole
        c = _EXP2
        series = ((((c[0] * f + c[1]) * f + c[2]) * f + c[3]) * f + c[4]) * f + c[5]
        series = (((series * f + c[6]) * f + c[7]) * f + c[8]) * f + c[9]
        values[row] = series * _float_from_bits((np.int64(np.int32(whole)) + 1023) << 52)


@intrinsic  # type: ignore[untyped-decorator]
def _float_from_bits(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(numba.float64))

    return numba.float64(numba.int64), emit


@inlined_as_written
def window(
    profile: Profile, columns: Floats, tile: int, query: Floats, h: Floats, out: Floats, spare: Floats
) -> None:
    """k for a compact kernel, rounded as the formula is, since that decides which rows on the edge count."""
    dims = len(h)
    scaled = columns.shape[1] > dims
    for row in range(TILE):
        out[row], spare[0, row] = 1.0, 0.0
    for axis in range(dims):
        centre, width = query[axis], h[axis]
        for row in range(TILE):
            u = (columns[tile, axis, row] - centre) / (width * columns[tile, dims, row] if scaled else width)
            spare[0, row] += u * u
        if profile.product or axis == dims - 1:
            _multiply_by_profile(profile, out, spare)


@inlined_as_written
def _multiply_by_profile(profile: Profile, out: Floats, spare: Floats) -> None:
    """Multiply `out` by k(r), where spare[0] holds r^2, and clear that."""
    squares, scratch = 0, 1
    for row in range(TILE):
        inside = spare[squares, row] <= 1.0000000000000002  # Whose root rounds to 1.
        out[row] = out[row] if inside else 0.0
        spare[squares, row] = spare[squares, row] if spare[squares, row] < 1.0 else 1.0
        spare[scratch, row] = 0.0
    if len(profile.factor) > 1:
        for index in range(len(profile.factor) - 1, -1, -1):
            coefficient = profile.factor[index]
            for row in range(TILE):
                spare[scratch, row] = spare[scratch, row] * spare[squares, row] + coefficient
        for row in range(TILE):
            out[row] *= spare[scratch, row]
    if profile.power != 2:
        for row in range(TILE):
            r = math.sqrt(spare[squares, row])
            spare[squares, row] = r if profile.power == 1 else r * r * r
    for _ in range(profile.order):
        for row in range(TILE):
            out[row] *= 1.0 - spare[squares, row]
    for row in range(TILE):
        spare[squares, row] = 0.0


@inlined
def remoteness(profile: Profile, low: Floats, high: Floats, box: int, query: Floats, h: Floats) -> float:
    """The least -log k of any row in a box or, for a compact kernel, the least r."""
    total = 0.0
    for axis in range(len(h)):
        below, above = low[box, axis] - query[axis], query[axis] - high[box, axis]
        gap = max(max(below, above), 0.0) / h[axis]
        if not profile.product:
            total += gap * gap
        else:
            total = max(total, gap) if profile.compact else total + gap
    widest = high[box, len(h)] if high.shape[1] > len(h) else 1.0
    if profile.power == 2 and not profile.compact:
        return total / (2 * widest * widest)
    return (total if profile.product else math.sqrt(total)) / widest
