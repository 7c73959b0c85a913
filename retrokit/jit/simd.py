"""A 16-byte vector type for compiled code. LLVM maps its operations to the host's SIMD instructions."""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from retrokit.jit.intrinsics import call_llvm_intrinsic, emit_element_pointer
from retrokit.jit.lowering import NUMBA_TYPES
from retrokit.jit.structs import ByteArray
from retrokit.jit.target import CROSS_TARGET, get_host_target

LANE_COUNT = 16

_LLVM_VECTOR = ir.VectorType(ir.IntType(8), LANE_COUNT)
_LLVM_INDEX = ir.IntType(32)


class Vector16(Protocol):
    """Sixteen byte lanes with lane-wise bit operators."""

    def __and__(self, other: Self) -> Self: ...
    def __or__(self, other: Self) -> Self: ...
    def __xor__(self, other: Self) -> Self: ...
    def __invert__(self) -> Self: ...


_Vector16Type = type("Vector16Type", (types.Type,), {})
NUMBA_TYPES[Vector16] = _NUMBA_VECTOR = _Vector16Type("Vector16")
register_model(_Vector16Type)(lambda manager, numba_type: models.PrimitiveModel(manager, numba_type, _LLVM_VECTOR))


def _define_operators() -> None:
    for function in (operator.and_, operator.or_, operator.xor):
        type_callable(function)(lambda _: lambda left, right: _NUMBA_VECTOR if left == right == _NUMBA_VECTOR else None)
    type_callable(operator.invert)(lambda _: lambda value: _NUMBA_VECTOR if value == _NUMBA_VECTOR else None)
    lower_builtin(operator.and_, _NUMBA_VECTOR, _NUMBA_VECTOR)(
        lambda _, builder, __, arguments: builder.and_(*arguments)
    )
    lower_builtin(operator.or_, _NUMBA_VECTOR, _NUMBA_VECTOR)(lambda _, builder, __, arguments: builder.or_(*arguments))
    lower_builtin(operator.xor, _NUMBA_VECTOR, _NUMBA_VECTOR)(lambda _, builder, __, arguments: builder.xor(*arguments))
    lower_builtin(operator.invert, _NUMBA_VECTOR)(lambda _, builder, __, arguments: builder.not_(*arguments))


_define_operators()


def _define_load_vector(_: Any, array: Any, offset: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            emit_element_pointer(_LLVM_VECTOR, LANE_COUNT, context, builder, signature, arguments), align=1
        )

    return _NUMBA_VECTOR(array, types.int64), emit_ir


def _define_store_vector(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2],
            emit_element_pointer(_LLVM_VECTOR, LANE_COUNT, context, builder, signature, arguments),
            align=1,
        )

    return types.void(array, types.int64, _NUMBA_VECTOR), emit_ir


def _emit_shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_LLVM_INDEX, len(order))(order))


def _define_store_interleaved(_: Any, array: Any, offset: Any, vectors: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        parts, size = cgutils.unpack_tuple(builder, arguments[2]), len(vectors) * LANE_COUNT
        if len(parts) == 4:
            parts = [_emit_shuffle(builder, parts[index], parts[index + 1], [*range(size // 2)]) for index in (0, 2)]
        order = [index // len(vectors) + index % len(vectors) * LANE_COUNT for index in range(size)]
        lanes = _emit_shuffle(builder, parts[0], parts[1], order)
        builder.store(lanes, emit_element_pointer(lanes.type, size, context, builder, signature, arguments), align=1)

    return types.void(array, types.int64, vectors), emit_ir


def _define_broadcast_byte(_: Any, byte: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(
            _LLVM_VECTOR(None), builder.trunc(arguments[0], _LLVM_VECTOR.element), _LLVM_INDEX(0)
        )
        return _emit_shuffle(builder, first, first, [0] * LANE_COUNT)

    return _NUMBA_VECTOR(types.int64), emit_ir


def _define_join_words(_: Any, low: Any, high: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), 2)(None)
        for index, word in enumerate(arguments):
            words = builder.insert_element(words, word, _LLVM_INDEX(index))
        return builder.bitcast(words, _LLVM_VECTOR)

    return _NUMBA_VECTOR(types.int64, types.int64), emit_ir


def _define_look_up_lanes(_: Any, table: Any, indices: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target = CROSS_TARGET.get() or get_host_target()
        if name := target.table_lookup_intrinsic:  # LLVM does not select the instruction by itself
            return call_llvm_intrinsic(builder, name, _LLVM_VECTOR, *arguments)
        result = _LLVM_VECTOR(None)
        for lane in map(_LLVM_INDEX, range(LANE_COUNT)):
            index = builder.and_(builder.extract_element(arguments[1], lane), _LLVM_VECTOR.element(LANE_COUNT - 1))
            result = builder.insert_element(result, builder.extract_element(arguments[0], index), lane)
        return result

    return _NUMBA_VECTOR(_NUMBA_VECTOR, _NUMBA_VECTOR), emit_ir


def _define_shift_lanes(_: Any, value: Any, bit_count: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit_shift = builder.shl if bit_count.literal_value > 0 else builder.lshr
        return emit_shift(arguments[0], _LLVM_VECTOR([abs(bit_count.literal_value)] * LANE_COUNT))

    return _NUMBA_VECTOR(_NUMBA_VECTOR, bit_count), emit_ir


def _define_mask_nonzero(_: Any, value: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("!=", arguments[0], _LLVM_VECTOR(None)), _LLVM_VECTOR)

    return _NUMBA_VECTOR(_NUMBA_VECTOR), emit_ir


def _define_reduce_or(_: Any, value: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(
            call_llvm_intrinsic(builder, "vector.reduce.or.v16i8", _LLVM_VECTOR.element, *arguments), ir.IntType(64)
        )

    return types.int64(_NUMBA_VECTOR), emit_ir


load_vector = cast(Callable[[ByteArray, int], Vector16], intrinsic(_define_load_vector))
store_vector = cast(Callable[[ByteArray, int, Vector16], None], intrinsic(_define_store_vector))
# store_interleaved(array, offset, vectors) stores lane 0 of each of two or four vectors, then lane 1, and so on.
store_interleaved = cast(Callable[[ByteArray, int, tuple[Vector16, ...]], None], intrinsic(_define_store_interleaved))
broadcast_byte = cast(Callable[[int], Vector16], intrinsic(_define_broadcast_byte))  # copies the low byte to every lane
join_words = cast(Callable[[int, int], Vector16], intrinsic(_define_join_words))  # lanes 0 to 7, and 8 to 15
# look_up_lanes(table, indices); each index must be below 16.
look_up_lanes = cast(Callable[[Vector16, Vector16], Vector16], intrinsic(_define_look_up_lanes))
# Shifts each lane left by a constant bit count, or right if the count is negative.
shift_lanes = cast(Callable[[Vector16, int], Vector16], intrinsic(prefer_literal=True)(_define_shift_lanes))
mask_nonzero = cast(Callable[[Vector16], Vector16], intrinsic(_define_mask_nonzero))  # $FF in each nonzero lane, else 0
reduce_or = cast(Callable[[Vector16], int], intrinsic(_define_reduce_or))  # the bitwise OR of all lanes
