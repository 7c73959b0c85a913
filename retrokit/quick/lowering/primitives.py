"""Lowers the commands that are neither assignments nor calls of the runtime."""

from collections.abc import Callable

from retrokit.quick.ir.cfg import BasicBlock
from retrokit.quick.ir.instructions import UNDEFINED, ZERO, Access, LinkConstant, to_link_constant
from retrokit.quick.lowering.builder import EvaluatedValue, FunctionBuilder, MemoryReference
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    extract_high_byte,
    extract_low_byte,
    fold_binary,
    fold_comparison,
    get_constant,
)
from retrokit.quick.semantic.context import get_system_address
from retrokit.quick.semantic.symbols import BYTE_MAX, Value
from retrokit.quick.semantic.typed_tree import Address, Const, MemoryAccess, PrimitiveName

_MAX_UNROLLED_COUNT = 3
_MAX_STRIPE_COUNT = 32  # a fill of more pages calls the runtime


def _call_runtime(builder: FunctionBuilder, name: str, *registers: Value | None, **variables: Value) -> None:
    runtime = builder.environment.program.runtime
    arguments = tuple((runtime.get_variable(variable.upper()), value) for variable, value in variables.items())
    builder.emit_call(runtime.load_routine(name), arguments, registers)


def _resolve_byte(builder: FunctionBuilder, base: Value, offset: Value) -> MemoryReference:
    """Return the byte at `base` plus `offset`."""
    address = builder.emit("+", builder.evaluate(base), builder.evaluate(offset))
    return MemoryReference(Access(LinkConstant(None), 1, "volatile"), (address, ZERO))


def _lower_copy(builder: FunctionBuilder, source: Value, target: Value, size: Value) -> None:
    """Copy up to 255 bytes. The order is ascending, unless the source is a literal list or text."""
    source, target, size = (builder.evaluate_once(value) for value in (source, target, size))

    def copy_byte(offset: Value) -> None:
        builder.start_statement()
        byte = builder.emit_load(_resolve_byte(builder, source, offset))
        builder.emit_store(_resolve_byte(builder, target, offset), byte)

    count = get_constant(size)
    is_direct = source.is_link_constant and target.is_link_constant
    if count is not None and count <= (_MAX_UNROLLED_COUNT if is_direct else 1):
        for offset in range(count):
            copy_byte(Const(offset))
        return
    index, end = builder.create_temporary(BYTE_MAX), BasicBlock()
    is_descending = isinstance(source, Address) and not source.symbol.name and size.max_value <= 0x80
    builder.emit_jump_if(fold_comparison("=", size, CONST_ZERO), end)
    builder.assign(index, add_constant(size, -1) if is_descending else CONST_ZERO)
    header = builder.start_counted_loop()
    copy_byte(builder.evaluate_once(index))
    builder.assign(index, add_constant(index, -1 if is_descending else 1))
    builder.emit_jump_if(
        fold_comparison("<", index, Const(0x80)) if is_descending else fold_comparison("<>", index, size), header
    )
    builder.start_block(end)


def lower_fill(builder: FunctionBuilder, address: Value, size: Value, byte: Value, *, is_raw: bool = True) -> None:
    """Set the `size` bytes at `address` to `byte`. Unless `is_raw`, they are elements of an array."""
    count = get_constant(size)
    if count is None or not address.is_link_constant or count > _MAX_STRIPE_COUNT * 0x100:
        _call_runtime(builder, "fill", byte, target=address, count=size)
    elif count:
        # One loop fills several stripes. The last stripe may overlap the one before it.
        stripe_count = -(-count // 0x100)
        length = -(-count // stripe_count)
        value, index = builder.evaluate(extract_low_byte(byte)), builder.create_temporary(BYTE_MAX)
        builder.assign(index, Const(length))
        header = builder.start_counted_loop()
        builder.assign(index, add_constant(index, -1))
        for stripe in range(stripe_count):
            start = add_constant(address, min(stripe * length, count - length))
            element = MemoryAccess(fold_binary("+", index, start), 1)
            builder.emit_store(
                _resolve_byte(builder, start, index) if is_raw else builder.resolve_reference(element), value
            )
        builder.emit_jump_if(fold_comparison("<>", index, CONST_ZERO), header)


def _lower_sync(builder: FunctionBuilder, line_count: Value) -> None:
    wsync = MemoryAccess(get_system_address("WSYNC"), 1)
    if isinstance(line_count, Const) and line_count.number <= _MAX_UNROLLED_COUNT:
        for _ in range(line_count.number):
            builder.assign(wsync, EvaluatedValue(UNDEFINED, BYTE_MAX))
        return
    remaining, end = builder.create_temporary(BYTE_MAX), BasicBlock()
    builder.assign(remaining, line_count)
    builder.emit_jump_if(fold_comparison("=", remaining, CONST_ZERO), end)
    header = builder.start_counted_loop()
    builder.assign(wsync, EvaluatedValue(UNDEFINED, BYTE_MAX))
    builder.assign(remaining, add_constant(remaining, -1))
    builder.emit_jump_if(fold_comparison("<>", remaining, CONST_ZERO), header)
    builder.start_block(end)


def _lower_machine_call(builder: FunctionBuilder, a: Value, x: Value, y: Value, address: Value) -> None:
    """Call `address`. If it is that of a PROC, call the clone of this context."""
    environment, end = builder.environment, BasicBlock()
    address, *registers = (builder.evaluate_once(value) for value in (address, a, x, y))
    for routine in () if isinstance(address, Const) else environment.cloned_callbacks:
        with builder.emit_case(fold_comparison("=", address, Address(routine)), end):
            builder.emit_call(routine, (), tuple(registers))
            _save_registers(builder)
    if address.is_link_constant:
        builder.emit_call(to_link_constant(address), (), tuple(registers), is_indirect=not isinstance(address, Const))
    else:
        runtime = environment.program.runtime
        arguments = ((runtime.get_variable("TARGET"), address),)
        builder.emit_call(runtime.load_routine("call_target"), arguments, tuple(registers), is_indirect=True)
    _save_registers(builder)
    builder.start_block(end)


def _lower_inline(builder: FunctionBuilder, *content: Value) -> None:
    builder.emit("foreign", attribute=[to_link_constant(byte) for byte in content])
    _save_registers(builder)


def _save_registers(builder: FunctionBuilder) -> None:
    if builder.environment.reads_registers:
        _call_runtime(builder, "save_registers")


def _lower_vbi(builder: FunctionBuilder, handler: Value) -> None:
    name = "set_vbi" if builder.environment.context == "main" else "set_vbi_at_once"
    _call_runtime(builder, name, None, extract_high_byte(handler), handler)


def _lower_dli(builder: FunctionBuilder, handler: Value) -> None:
    """Install the DLI `handler`. All DLIs are entered in one page, so one store switches between them."""
    if builder.environment.context == "dli":
        builder.assign(MemoryAccess(get_system_address("VDSLST"), 1), handler)
    else:
        _call_runtime(builder, "set_dli", handler, extract_high_byte(handler))


LOWERINGS: dict[PrimitiveName, Callable[..., None]] = {
    "copy": _lower_copy,
    "fill": lower_fill,
    "sync": _lower_sync,
    "call": _lower_machine_call,
    "inline": _lower_inline,
    "vbi": _lower_vbi,
    "dli": _lower_dli,
}
