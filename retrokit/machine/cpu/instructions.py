"""The bus cycle sequence of each 6502 instruction, after the opcode fetch."""

from retrokit.isa import Access, Mode
from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.cpu import alu
from retrokit.machine.cpu.alu import BREAK, INTERRUPT_DISABLE, Operation
from retrokit.machine.cpu.bus_cycles import (
    fetch_byte,
    pull_byte,
    push_byte,
    read_byte,
    read_memory_byte,
    read_stack_dummy,
    write_byte,
)
from retrokit.machine.scanlines import advance_beam
from retrokit.machine.state import NO_DEADLINE, Machine, Registers, StopReason, TraceEvent
from retrokit.machine.timing import request_stop

# Kinds of irregular interrupt poll, stored in `CpuState.last_poll`.
POLLED_EARLY, POLLED_OLD_I_FLAG, DID_NOT_POLL = 1, 2, 3

_NMI_VECTOR, _RESET_VECTOR, _IRQ_VECTOR = 0xFFFA, 0xFFFC, 0xFFFE


@inline
def _detect_idle_loop(machine: Machine, registers: Registers) -> None:
    """At a backward jump, detect an iteration without side effects that ends with the registers it started with."""
    derived = machine.derived
    if registers.has_side_effects:
        registers.has_side_effects = derived.loop_iteration_count = 0
        return
    packed_registers = (
        registers.pc
        | registers.a << 16
        | registers.x << 24
        | registers.y << 32
        | registers.s << 40
        | alu.pack_status(registers) << 48
    )
    if derived.loop_iteration_count and packed_registers == derived.loop_registers and derived.can_skip_idle_loops:
        derived.loop_period_cycles = registers.cpu_cycle - derived.loop_start_cpu_cycle
        registers.deadline = 0
        return
    derived.loop_iteration_count += 1
    # Sample at intervals, so that an iteration that contains inner loops can match.
    if derived.loop_iteration_count < 3 or not derived.loop_iteration_count & 7:
        derived.loop_registers, derived.loop_start_cpu_cycle, derived.loop_stable_cycle = (
            packed_registers,
            registers.cpu_cycle,
            NO_DEADLINE,
        )


@inline
def _jump_to(machine: Machine, registers: Registers, is_instrumented: bool, target: int) -> None:
    is_backward = target < registers.pc
    registers.pc = registers.address = target
    if is_backward and not is_instrumented:
        _detect_idle_loop(machine, registers)


@inline
def _execute_branch(machine: Machine, registers: Registers, is_instrumented: bool, operation: int) -> None:
    registers.operand = fetch_byte(machine, registers, is_instrumented)
    registers.address = target = registers.pc + (registers.operand ^ 0x80) - 0x80 & 0xFFFF
    if alu.is_branch_taken(registers, operation):
        read_memory_byte(machine, registers, is_instrumented, registers.pc)
        if unlikely((target ^ registers.pc) >> 8):
            read_byte(machine, registers, is_instrumented, registers.pc & 0xFF00 | target & 0xFF)
        else:
            machine.cpu.last_poll = registers.cpu_cycle << 2 | POLLED_EARLY
        _jump_to(machine, registers, is_instrumented, target)


@inline
def _fetch_base_address(machine: Machine, registers: Registers, is_instrumented: bool, mode: int) -> int:
    """Return the operand address for `mode`, without any index that can carry into the high byte."""
    registers.operand = address = fetch_byte(machine, registers, is_instrumented)
    if mode >= Mode.ABSOLUTE:
        registers.operand |= fetch_byte(machine, registers, is_instrumented) << 8
        return registers.operand
    if mode == Mode.ZERO_PAGE_X or mode == Mode.ZERO_PAGE_Y or mode == Mode.INDIRECT_X:
        read_memory_byte(machine, registers, is_instrumented, address)
        address = address + (registers.y if mode == Mode.ZERO_PAGE_Y else registers.x) & 0xFF
    if mode == Mode.INDIRECT_X or mode == Mode.INDIRECT_Y:
        low_byte = read_memory_byte(machine, registers, is_instrumented, address)
        return low_byte | read_memory_byte(machine, registers, is_instrumented, address + 1 & 0xFF) << 8
    return address


@inline
def _access_memory(
    machine: Machine, registers: Registers, is_instrumented: bool, mode: int, access: int, operation: int
) -> None:
    base = address = _fetch_base_address(machine, registers, is_instrumented, mode)
    if mode == Mode.ABSOLUTE_X or mode == Mode.ABSOLUTE_Y or mode == Mode.INDIRECT_Y:
        address = base + (registers.x if mode == Mode.ABSOLUTE_X else registers.y) & 0xFFFF
        if access != Access.READ or (base ^ address) >> 8:
            # Dummy read before the carry into the high byte.
            read_byte(machine, registers, is_instrumented, base & 0xFF00 | address & 0xFF)
    if access == Access.WRITE:
        value = alu.get_store_value(registers, operation)
        if (
            operation == Operation.SHA
            or operation == Operation.SHS
            or operation == Operation.SHX
            or operation == Operation.SHY
        ):
            value &= (base >> 8) + 1
            if (base ^ address) >> 8:
                address = value << 8 | address & 0xFF
        write_byte(machine, registers, is_instrumented, address, value)
    else:
        registers.value = old_value = value = read_byte(machine, registers, is_instrumented, address)
        if access == Access.MODIFY:
            write_byte(machine, registers, is_instrumented, address, old_value)
            value = alu.modify_value(registers, operation, old_value)
            write_byte(machine, registers, is_instrumented, address, value)
        alu.apply_operand(registers, operation, value)
    registers.address = address


@inline
def _set_status_after_poll(machine: Machine, registers: Registers, value: int) -> None:
    """Set P to `value` for CLI, SEI and PLP, which change the I flag after they poll for interrupts."""
    if (registers.flags ^ value) & INTERRUPT_DISABLE:
        machine.cpu.last_poll = registers.cpu_cycle << 2 | POLLED_OLD_I_FLAG
    alu.unpack_status(registers, value)


@inline
def load_registers(machine: Machine, registers: Registers) -> None:
    """Copy `machine.cpu` and the deadline to the working `registers`."""
    cpu = machine.cpu
    registers.a, registers.x, registers.y, registers.s, registers.pc = (
        cpu.a & 0xFF,
        cpu.x & 0xFF,
        cpu.y & 0xFF,
        cpu.s & 0xFF,
        cpu.pc & 0xFFFF,
    )
    alu.unpack_status(registers, cpu.p)
    registers.cpu_cycle, registers.deadline, registers.has_side_effects = cpu.cpu_cycle, machine.derived.deadline, 0


@inline
def store_registers(machine: Machine, registers: Registers) -> None:
    """Copy the working `registers` to `machine.cpu`."""
    cpu = machine.cpu
    cpu.a, cpu.x, cpu.y, cpu.s, cpu.pc, cpu.p, cpu.cpu_cycle = (
        registers.a,
        registers.x,
        registers.y,
        registers.s,
        registers.pc,
        alu.pack_status(registers),
        registers.cpu_cycle,
    )


@noinline
def select_vector(machine: Machine, event: int, cpu_cycle: int) -> int:
    """Return the vector address for `event`. An NMI due by `cpu_cycle` hijacks the sequence; one cycle later it is
    lost.
    """
    cpu = machine.cpu
    advance_beam(machine, cpu_cycle)
    machine.derived.taken_event = event
    if event == TraceEvent.RESET:
        return _RESET_VECTOR
    nmi_cpu_cycle = cpu.nmi_cpu_cycle
    if nmi_cpu_cycle <= cpu_cycle + 1:
        cpu.nmi_cpu_cycle, machine.antic.is_nmi_raised = NO_DEADLINE, False
    if nmi_cpu_cycle > cpu_cycle:
        return _IRQ_VECTOR
    machine.derived.taken_event = cpu.nmi_event
    return _NMI_VECTOR


@inline
def execute_interrupt_sequence(machine: Machine, registers: Registers, is_instrumented: bool, event: int) -> None:
    """Execute the last five cycles of BRK or of the interrupt `event`."""
    if event == TraceEvent.RESET:
        registers.s, registers.cpu_cycle = registers.s - 3 & 0xFF, registers.cpu_cycle + 3
    else:
        push_byte(machine, registers, is_instrumented, registers.pc >> 8)
        push_byte(machine, registers, is_instrumented, registers.pc & 0xFF)
        push_byte(
            machine,
            registers,
            is_instrumented,
            alu.pack_status(registers) | (BREAK if event == TraceEvent.INSTRUCTION else 0),
        )
    registers.flags |= INTERRUPT_DISABLE
    vector = select_vector(machine, event, registers.cpu_cycle)
    low_byte = read_memory_byte(machine, registers, is_instrumented, vector)
    registers.pc = registers.address = low_byte | read_memory_byte(machine, registers, is_instrumented, vector + 1) << 8
    machine.cpu.last_poll = registers.cpu_cycle << 2 | DID_NOT_POLL
    registers.has_side_effects, registers.deadline = 1, 0


@inline
def _pull_address(machine: Machine, registers: Registers, is_instrumented: bool) -> None:
    low_byte = pull_byte(machine, registers, is_instrumented)
    registers.pc = registers.address = low_byte | pull_byte(machine, registers, is_instrumented) << 8


@inline
def _execute_implied(machine: Machine, registers: Registers, is_instrumented: bool, operation: int) -> None:
    read_memory_byte(machine, registers, is_instrumented, registers.pc)
    if (
        operation == Operation.PLA
        or operation == Operation.PLP
        or operation == Operation.RTS
        or operation == Operation.RTI
    ):
        read_stack_dummy(machine, registers, is_instrumented)
    if operation == Operation.PHA or operation == Operation.PHP:
        push_byte(
            machine,
            registers,
            is_instrumented,
            registers.a if operation == Operation.PHA else alu.pack_status(registers) | BREAK,
        )
    elif operation == Operation.PLA:
        registers.a = registers.nz = pull_byte(machine, registers, is_instrumented)
    elif operation == Operation.PLP:
        _set_status_after_poll(machine, registers, pull_byte(machine, registers, is_instrumented))
    elif operation == Operation.CLI or operation == Operation.SEI:
        _set_status_after_poll(
            machine,
            registers,
            alu.pack_status(registers) & ~INTERRUPT_DISABLE | (INTERRUPT_DISABLE if operation == Operation.SEI else 0),
        )
    elif operation == Operation.RTS:
        _pull_address(machine, registers, is_instrumented)
        read_byte(machine, registers, is_instrumented, registers.pc)
        registers.pc = registers.address = registers.pc + 1 & 0xFFFF
    elif operation == Operation.RTI:
        alu.unpack_status(registers, pull_byte(machine, registers, is_instrumented))
        _pull_address(machine, registers, is_instrumented)
    elif operation == Operation.BRK:
        registers.pc = registers.pc + 1 & 0xFFFF
        execute_interrupt_sequence(machine, registers, is_instrumented, TraceEvent.INSTRUCTION.value)
    elif operation == Operation.JAM:
        registers.pc, registers.deadline, machine.cpu.jammed = registers.pc - 1 & 0xFFFF, 0, True
        request_stop(machine, StopReason.JAM.value)
    else:
        alu.execute_register_operation(registers, operation)
    if (
        operation == Operation.PLP or operation == Operation.CLI or operation == Operation.RTI
    ) and machine.cpu.irq_end_cpu_cycle > registers.cpu_cycle:
        registers.has_side_effects, registers.deadline, machine.derived.next_event_cycle = 1, 0, 0


@inline
def _execute_jump_or_call(
    machine: Machine, registers: Registers, is_instrumented: bool, mode: int, operation: int
) -> None:
    low_byte = fetch_byte(machine, registers, is_instrumented)
    if operation == Operation.JSR:
        read_stack_dummy(machine, registers, is_instrumented)
        push_byte(machine, registers, is_instrumented, registers.pc >> 8)
        push_byte(machine, registers, is_instrumented, registers.pc & 0xFF)
    registers.operand = target = low_byte | fetch_byte(machine, registers, is_instrumented) << 8
    if mode == Mode.INDIRECT:
        low_byte = read_byte(machine, registers, is_instrumented, target)
        # The pointer wraps within its page.
        target = low_byte | read_byte(machine, registers, is_instrumented, target & 0xFF00 | target + 1 & 0xFF) << 8
    if operation == Operation.JSR:
        registers.pc = registers.address = target
    else:
        _jump_to(machine, registers, is_instrumented, target)


@inline
def execute_instruction(
    machine: Machine, registers: Registers, is_instrumented: bool, mode: int, access: int, operation: int
) -> None:
    """Execute `operation` with the addressing `mode` and memory `access` type. The opcode is already fetched."""
    if access != Access.NONE:
        _access_memory(machine, registers, is_instrumented, mode, access, operation)
    elif mode == Mode.IMMEDIATE:
        registers.operand = registers.value = fetch_byte(machine, registers, is_instrumented)
        alu.apply_operand(registers, operation, registers.value)
    elif mode == Mode.RELATIVE:
        _execute_branch(machine, registers, is_instrumented, operation)
    elif mode == Mode.ACCUMULATOR:
        read_memory_byte(machine, registers, is_instrumented, registers.pc)
        registers.a = alu.modify_value(registers, operation, registers.a)
    elif mode == Mode.IMPLIED:
        _execute_implied(machine, registers, is_instrumented, operation)
    else:
        _execute_jump_or_call(machine, registers, is_instrumented, mode, operation)
