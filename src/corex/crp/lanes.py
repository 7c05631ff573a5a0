"""A SIMD vector of float32 for numba, which does not keep plain arrays in registers.

`like` is a tuple of zeros. Its length is part of its type, and fixes the vector's width.
numba's cache does not see edits here: touch kernels.py as well.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.width)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _address(context: Any, builder: Any, array_type: Any, args: Any, lanes: Lanes) -> Any:
    data = context.make_array(array_type)(context, builder, args[0]).data
    start = builder.mul(args[1], ir.Constant(args[1].type, lanes.width))
    return builder.bitcast(builder.gep(data, [start]), lanes.vector.as_pointer())


@intrinsic
def zeros(typing: Any, like: Any) -> Any:
    lanes = Lanes(len(like))
    return lanes(like), lambda context, builder, signature, args: ir.Constant(lanes.vector, None)


@intrinsic
def load(typing: Any, rows: Any, row: Any, like: Any) -> Any:
    """One row of a contiguous array whose rows have the vector's width."""
    lanes = Lanes(len(like))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, rows, args, lanes), align=4)

    return lanes(rows, types.intp, like), generate


@intrinsic
def store(typing: Any, rows: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, rows, args, lanes), align=4)
        return context.get_dummy_value()

    return types.none(rows, types.intp, lanes), generate


@intrinsic
def add_scaled(typing: Any, lanes: Any, factor: Any, other: Any) -> Any:
    """lanes + factor * other."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blank, index = ir.Constant(lanes.vector, None), ir.IntType(32)
        first = builder.insert_element(blank, args[1], index(0))
        spread = builder.shuffle_vector(first, blank, ir.VectorType(index, lanes.width)(None))
        product = builder.fmul(spread, args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return lanes(lanes, types.float32, lanes), generate


@intrinsic
def last(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], ir.IntType(32)(lanes.width - 1))

    return types.float32(lanes), generate
