"""Compiled: the stack VM that evaluates expressions, both for conditions during a scan and for `print`."""

from retrokit.debugger.structs import (
    MAX_BYTECODE_LENGTH,
    UNKNOWN_BYTE,
    VM_STACK_SIZE,
    VmOp,
    VmState,
    VmStatus,
)
from retrokit.jit.decorators import inline, noinline, to_int64


@inline
def _apply_binary_op(op: int, argument: int, left: int, right: int) -> int:
    if op == VmOp.COMPARE:
        return 1 if argument & (1 if left < right else 2 if left == right else 4) else 0
    if op == VmOp.ADD:
        return left + right
    if op == VmOp.SUBTRACT:
        return left - right
    if op == VmOp.MULTIPLY:
        return left * right
    if op == VmOp.BIT_AND:
        return left & right
    if op == VmOp.BIT_OR:
        return left | right
    if op == VmOp.BIT_XOR:
        return left ^ right
    if op == VmOp.SHIFT_LEFT:
        return left << right if 0 <= right < 64 else 0
    if op == VmOp.SHIFT_RIGHT:
        return left >> min(max(right, 0), 63)
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)  # Truncate towards 0, as QUICK does.
    return quotient if op == VmOp.DIVIDE else left - quotient * right


@inline
def _load_byte(vm: VmState, address: int) -> int:
    if 0 <= address < vm.valid_memory_end:
        return to_int64(vm.memory[address])
    for index in range(vm.banked_byte_count):
        if vm.banked_bytes[index] >> 8 == address:
            return to_int64(vm.banked_bytes[index] & 0xFF)
    return UNKNOWN_BYTE


@inline
def _load_number(vm: VmState, address: int, size: int) -> bool:
    """Store the `size`-byte number at `address` in `vm.result`, or store an unknown byte's address and return False."""
    number = 0
    for index in range(abs(size)):
        byte_address = address & ~0xFFFF | address + index & 0xFFFF
        value = _load_byte(vm, byte_address)
        if value == UNKNOWN_BYTE:
            vm.result = byte_address
            return False
        number |= value << 8 * index
    sign = 1 << -8 * size - 1 if size < 0 else 0
    vm.result = (number ^ sign) - sign
    return True


@noinline
def run_bytecode(vm: VmState, start_offset: int) -> int:
    """Run the bytecode of `vm` from `start_offset` and return a `VmStatus`. The value is left in `vm.result`."""
    top_index, offset = 0, start_offset
    while 0 <= offset < MAX_BYTECODE_LENGTH - 1:
        op, argument, value = vm.bytecode[offset], vm.bytecode[offset + 1], vm.stack[top_index]
        offset += 2
        if op == VmOp.END:
            vm.result = value
            break
        if op <= VmOp.PUSH_INPUT:
            top_index = top_index + 1 & VM_STACK_SIZE - 1
            vm.stack[top_index] = argument if op == VmOp.PUSH_CONSTANT else vm.inputs[argument & 15]
        elif op == VmOp.LOAD:
            if not _load_number(vm, value, argument):
                return VmStatus.NEEDS_MEMORY.value
            vm.stack[top_index] = vm.result
        elif op >= VmOp.SKIP_IF_FALSE:
            offset += argument if (value != 0) == (op == VmOp.SKIP_IF_TRUE) else 0
        elif value == 0 and VmOp.DIVIDE <= op <= VmOp.MODULO:
            return VmStatus.DIVIDED_BY_ZERO.value
        else:
            top_index = top_index - 1 & VM_STACK_SIZE - 1
            vm.stack[top_index] = _apply_binary_op(op, argument, vm.stack[top_index], value)
    return VmStatus.OK.value
