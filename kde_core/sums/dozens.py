"""Twelve numbers held in vector registers: the moments of a box, or the coefficients of a polynomial.

Numba vectorises long loops but not twelve like steps in a row, so these few operations are spelled out for
LLVM, which fits them to whatever registers the processor has. They exist only inside compiled loops.
`place` counts dozens from the start of a contiguous array, whatever its shape, and is not checked.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from kde_core.arrays import Floats, empty_aligned

TERMS = 12
Dozen = Any  # Only Numba knows this type.

# Three vectors of four, since LLVM takes one vector of twelve apart at every branch.
_FOUR = ir.VectorType(ir.DoubleType(), 4)
_FOURS = ir.ArrayType(_FOUR, 3)
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _DozenType(types.Type):  # type: ignore[misc]
    pass


_DOZEN = _DozenType("dozen")
extending.register_model(_DozenType)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _FOURS)
)


def empty_dozens(*shape: int) -> Floats:
    """An aligned array of shape (*shape, 12)."""
    return empty_aligned((*shape, TERMS), np.float64)


def _addresses(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> list[Any]:
    data = context.make_array(kind)(context, builder, array).data
    first = builder.gep(data, [builder.mul(place, place.type(TERMS))])
    return [builder.bitcast(builder.gep(first, [place.type(at)]), _FOUR.as_pointer()) for at in (0, 4, 8)]


def _lanes(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(cgutils.int32_t, len(picks))(picks))


def _repeated(builder: Any, number: Any) -> Any:
    single = builder.insert_element(_FOUR(ir.Undefined), number, cgutils.int32_t(0))
    return _lanes(builder, single, single, [0] * 4)


def _multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


@_intrinsic
def zeros(_: Any) -> Any:
    """Twelve zeros."""
    return _DOZEN(), lambda *_: _FOURS(None)


@_intrinsic
def load(_: Any, array: Any, place: Any) -> Any:
    """The dozen at `place`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, array, *arguments)
        return cgutils.pack_array(builder, [builder.load(at, align=8, typ=_FOUR) for at in addresses])

    return _DOZEN(array, types.int64), emit


@_intrinsic
def store(_: Any, array: Any, place: Any, dozen: Any) -> Any:
    """Overwrite the dozen at `place`."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        for index, at in enumerate(_addresses(context, builder, array, *arguments[:2])):
            builder.store(builder.extract_value(arguments[2], index), at, align=8)

    return types.void(array, types.int64, _DOZEN), emit


@_intrinsic
def plus(_: Any, total: Any, factor: Any, dozen: Any) -> Any:
    """total + factor * dozen, for a number `factor`."""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        totals, fours = (cgutils.unpack_tuple(builder, dozen) for dozen in arguments[::2])
        factors = _repeated(builder, arguments[1])
        return cgutils.pack_array(
            builder, [_multiply_add(builder, factors, *pair) for pair in zip(fours, totals, strict=True)]
        )

    return _DOZEN(_DOZEN, types.float64, _DOZEN), emit


@_intrinsic
def powers(_: Any, number: Any) -> Any:
    """1, s, s^2, ..., s^11."""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        ones, first = _FOUR([1.0] * 4), _repeated(builder, arguments[0])
        square = builder.fmul(first, first)
        fourth = builder.fmul(square, square)
        low = builder.fmul(
            _lanes(builder, ones, first, [0, 5, 2, 7]), _lanes(builder, ones, square, [0, 1, 6, 7])
        )
        middle = builder.fmul(low, fourth)
        return cgutils.pack_array(builder, [low, middle, builder.fmul(middle, fourth)])

    return _DOZEN(types.float64), emit


@_intrinsic
def dot(_: Any, left: Any, right: Any) -> Any:
    """The sum of the twelve products."""

    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        four = _FOUR([-0.0] * 4)
        for left, right in zip(*(cgutils.unpack_tuple(builder, dozen) for dozen in arguments), strict=True):
            four = _multiply_add(builder, left, right, four)
        two = builder.fadd(_lanes(builder, four, four, [0, 1]), _lanes(builder, four, four, [2, 3]))
        return builder.fadd(*(builder.extract_element(two, cgutils.int32_t(lane)) for lane in (0, 1)))

    return types.float64(_DOZEN, _DOZEN), emit
