"""Primitive operations for compiled code that Python and Numba lack.

Each `_define_*` function is a Numba intrinsic definition: given the argument types, it returns the signature and a
function that emits the LLVM IR.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from retrokit.jit import lowering
from retrokit.jit.structs import ByteArray

# Numba types the sum of two bytes as unsigned, and unsigned combined with signed as float. Convert each byte on load.
to_int64 = cast(Callable[[Any], int], np.int64)


def call_llvm_intrinsic(builder: Any, name: str, result_type: Any, *arguments: Any) -> Any:
    """Emit with `builder` a call of `llvm.<name>` on `arguments`, and return its value, of `result_type`."""
    function_type = ir.FunctionType(result_type, [value.type for value in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}"), arguments)


def _define_count_trailing_zeros(_: Any, value: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), emit_ir


count_trailing_zeros = cast(Callable[[int], int], intrinsic(_define_count_trailing_zeros))


def _define_unlikely(_: Any, condition: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call_llvm_intrinsic(builder, "expect.i1", cgutils.bool_t, arguments[0], cgutils.false_bit)

    return types.boolean(types.boolean), emit_ir


# `if unlikely(condition):` makes register allocation and block layout favour the false branch.
unlikely = cast(Callable[[object], bool], intrinsic(_define_unlikely))


def _define_select(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit_ir


select = cast(Callable[[object, int, int], int], intrinsic(_define_select))  # a conditional expression without a branch


def _emit_byte_pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, size: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for index in (offset, builder.add(offset, builder.sub(size, size.type(1)))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
            with builder.if_then(builder.icmp_signed("<", index, index.type(0))):
                context.call_conv.return_user_exc(builder, IndexError)
    return builder.gep(view.data, [offset], inbounds=True)


def emit_element_pointer(llvm_type: Any, size: int, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a pointer to the `llvm_type` of `size` bytes at the byte array and offset that are the first two
    `arguments`.
    """
    pointer = _emit_byte_pointer(
        context, builder, signature.args[0], arguments[0], arguments[1], arguments[1].type(size)
    )
    return builder.bitcast(pointer, llvm_type.as_pointer())


def _define_load_int64(_: Any, array: Any, offset: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(emit_element_pointer(ir.IntType(64), 8, context, builder, signature, arguments), align=1)

    return types.int64(array, types.int64), emit_ir


def _define_store_int64(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], emit_element_pointer(ir.IntType(64), 8, context, builder, signature, arguments), align=1
        )

    return types.void(array, types.int64, types.int64), emit_ir


# Unaligned little-endian access: load_int64(array, offset) and store_int64(array, offset, value).
load_int64 = cast(Callable[[ByteArray, int], int], intrinsic(_define_load_int64))
store_int64 = cast(Callable[[ByteArray, int, int], None], intrinsic(_define_store_int64))


def _define_copy_bytes(_: Any, target: Any, target_offset: Any, source: Any, source_offset: Any, size: Any) -> Any:
    def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target_pointer = _emit_byte_pointer(context, builder, target, arguments[0], arguments[1], arguments[4])
        source_pointer = _emit_byte_pointer(context, builder, source, arguments[2], arguments[3], arguments[4])
        cgutils.raw_memcpy(builder, target_pointer, source_pointer, arguments[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), emit_ir


# copy_bytes(target, target_offset, source, source_offset, size); `size` must be at least 1.
copy_bytes = cast(Callable[[ByteArray, int, ByteArray, int, int], None], intrinsic(_define_copy_bytes))


def make_stack_allocator[T](struct_type: type[T]) -> Callable[[], T]:
    """Return an intrinsic that allocates an uninitialized `struct_type` on the stack.

    LLVM keeps the fields in host registers as long as the struct is passed only to inline functions.
    """
    numba_type = lowering.get_numba_type(cast(type, struct_type))

    def define_allocator(_: Any) -> Any:
        def emit_ir(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # Allocate 64-bit words: LLVM would split a byte array into one register per byte.
            words = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), numba_type.size // 8))
            return builder.bitcast(words, context.get_value_type(numba_type))

        return numba_type(), emit_ir

    return cast(Callable[[], T], intrinsic(define_allocator))


def make_jump_table[T](function: Callable[..., T], cases: Sequence[Sequence[int]]) -> Callable[..., T]:
    """Return an intrinsic `dispatch(index, *arguments)` that calls `function(*arguments, *cases[index])`.

    Each case gets its own copy of the inline `function`, with its constants folded. The caller cannot be inline.
    """
    case_signature = lowering.get_signature(function)
    shared_types = case_signature.args[: -len(cases[0])]

    def define_dispatch(_: Any, *arguments: Any) -> Any:
        def emit_ir(context: Any, builder: Any, signature: Any, llvm_arguments: Any) -> Any:
            index, *shared_arguments = cgutils.unpack_tuple(builder, llvm_arguments[0])
            exit_block, blocks = builder.append_basic_block(), [builder.append_basic_block() for _ in cases]
            addresses = ir.Constant.literal_array([ir.BlockAddress(builder.function, block) for block in blocks])
            table = cgutils.global_constant(builder, "cases", addresses)
            jump = builder.branch_indirect(builder.load(builder.gep(table, [index.type(0), index], inbounds=True)))
            with builder.goto_block(exit_block):
                result = builder.phi(context.get_value_type(signature.return_type))
            for block, constants in zip(blocks, cases, strict=True):
                jump.add_destination(block)
                builder.position_at_end(block)
                case_arguments = [*shared_arguments, *(index.type(int(constant)) for constant in constants)]
                case_result = lowering.emit_call(function, context, builder, case_signature, case_arguments)
                result.add_incoming(case_result, builder.block)
                builder.branch(exit_block)
            builder.position_at_end(exit_block)
            return result

        return case_signature.return_type(types.StarArgTuple.from_types((types.int64, *shared_types))), emit_ir

    return cast(Callable[..., T], intrinsic(define_dispatch))
