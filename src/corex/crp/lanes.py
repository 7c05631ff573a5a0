"""A SIMD vector of float32 for numba, which does not keep plain arrays in registers.

`like` is a tuple of zeros. Its length is part of its type, and fixes the vector's width.
numba's cache does not see edits here: edit kernels.py as well.
"""

from typing import Any

import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

REGISTER = 16 if torch.backends.cpu.get_cpu_capability() == "AVX512" else 8  # floats
_INDEX, _LANE = ir.IntType(64), ir.IntType(32)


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
    signature = lanes(lanes, types.float32, lanes)
    return signature, lambda context, builder, signature, args: _plus(builder, *args)


@intrinsic
def last(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_element(args[0], _LANE(lanes.width - 1))

    return types.float32(lanes), generate


def _block(width: int) -> int:
    """As many sums as fill twelve registers, but no more than have a register for their address."""
    return min(12 * REGISTER // width, 6)


@intrinsic
def block_size(typing: Any, like: Any) -> Any:
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, _block(len(like)))


@intrinsic
def weighted_sums(
    typing: Any, rows: Any, offsets: Any, count: Any, weights: Any, starts: Any, like: Any
) -> Any:
    """For each of a block's `starts`, the sum of weights[start + offsets[row]] * rows[row].

    It goes register by register. Given whole rows, LLVM loads them first and then spills the sums.
    """
    block, part = _block(len(like)), Lanes(min(len(like), REGISTER))
    parts, result = len(like) // part.width, types.UniTuple(Lanes(len(like)), block)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def item(argument: int, index: Any) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, args[argument])
            return builder.load(builder.gep(array.data, [index]))

        firsts = [item(4, _INDEX(own)) for own in range(block)]
        blank = ir.Constant(part.vector, None)
        sums = [[cgutils.alloca_once_value(builder, blank) for _ in range(parts)] for _ in firsts]
        with cgutils.for_range(builder, args[2]) as loop:
            offset = builder.zext(item(1, loop.index), _INDEX)
            factors = [item(3, builder.add(first, offset)) for first in firsts]
            for k in range(parts):
                place = builder.add(builder.mul(loop.index, _INDEX(parts)), _INDEX(k))
                address = _address(context, builder, rows, (args[0], place), part)
                value = builder.load(address, align=4)
                for factor, own in zip(factors, sums, strict=True):
                    builder.store(_plus(builder, builder.load(own[k]), factor, value), own[k])
        joined = [_joined(builder, [builder.load(one) for one in own]) for own in sums]
        return context.make_tuple(builder, result, joined)

    return result(rows, offsets, types.intp, weights, starts, like), generate


def _plus(builder: Any, total: Any, factor: Any, value: Any) -> Any:
    blank = ir.Constant(value.type, None)
    first = builder.insert_element(blank, factor, _LANE(0))
    spread = builder.shuffle_vector(first, blank, ir.VectorType(_LANE, value.type.count)(None))
    return builder.fadd(total, builder.fmul(spread, value, flags=["contract"]), flags=["contract"])


def _joined(builder: Any, vectors: list[Any]) -> Any:
    """Of a power of two of them."""
    if (half := len(vectors) // 2) == 0:
        return vectors[0]
    low, high = _joined(builder, vectors[:half]), _joined(builder, vectors[half:])
    width = 2 * low.type.count
    return builder.shuffle_vector(low, high, ir.VectorType(_LANE, width)(list(range(width))))
