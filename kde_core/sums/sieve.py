"""The products of 64 rows with a point, held in vector registers and compared with a limit.

Numba vectorises one loop at a time and so keeps the running sums in memory, at three times the cost.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64


@intrinsic  # type: ignore[untyped-decorator]
def lanes_within(_: Any, columns: Any, tile: Any, point: Any, limit: Any) -> Any:
    """Bit i is set unless columns[tile, :, i] @ point > limit. All of these are float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tiles, centre = (
            context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2)
        )
        vector, index = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(ir.Undefined), value, index(0))
            return builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))

        start = builder.mul(arguments[1], centre.nitems)
        axes = builder.bitcast(tiles.data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, centre.nitems) as axis:
            column = builder.load(builder.gep(axes, [builder.add(start, axis.index)]), align=4)
            factor = spread(builder.load(builder.gep(centre.data, [axis.index])))
            product = builder.fmul(column, factor, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        within = builder.fcmp_unordered("<=", builder.load(total), spread(arguments[3]))
        return builder.bitcast(within, ir.IntType(LANES))

    return numba.uint64(columns, numba.int64, point, numba.float32), emit


@intrinsic  # type: ignore[untyped-decorator]
def lowest_lane(_: Any, lanes: Any) -> Any:
    """The place of the lowest bit that is set."""
    return numba.int64(numba.uint64), lambda _, builder, __, bits: builder.cttz(bits[0], cgutils.true_bit)


@intrinsic  # type: ignore[untyped-decorator]
def lane_count(_: Any, lanes: Any) -> Any:
    """The number of bits that are set."""
    return numba.int64(numba.uint64), lambda _, builder, __, bits: builder.ctpop(bits[0])
