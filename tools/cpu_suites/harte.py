"""Tom Harte's single-step cases: one instruction each, with its initial state, final state and bus cycles."""

import struct
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import click

from retrokit.isa import OPCODES, Mode, Opcode
from retrokit.machine.cpu.flat_memory import BusCycle, FlatMemoryCpu

NAME_LENGTH = 10
UNSTORED_FLAGS = 0x30  # bits 4 and 5 of P exist only on the stack


class CpuState(NamedTuple):
    """The registers, and the RAM bytes that a case uses as (address, value) pairs."""

    pc: int
    s: int
    a: int
    x: int
    y: int
    p: int
    ram: list[tuple[int, int]]


class StepCase(NamedTuple):
    """One instruction's initial state, final state and bus cycles."""

    name: str
    before: CpuState
    after: CpuState
    bus: list[BusCycle]


def _read_state(file: BytesIO) -> CpuState:
    pc, s, a, x, y, p, byte_count = struct.unpack(">H6B", file.read(8))
    return CpuState(pc, s, a, x, y, p | UNSTORED_FLAGS, list(struct.iter_unpack(">HB", file.read(3 * byte_count))))


def read_cases(path: Path) -> Iterator[StepCase]:
    """Yield the cases of the binary file `path`."""
    file = BytesIO(path.read_bytes())
    while name := file.read(NAME_LENGTH):
        before, after = _read_state(file), _read_state(file)
        cycles = struct.iter_unpack(">HBc", file.read(4 * file.read(1)[0]))
        bus = [BusCycle(address, value, direction == b"w") for address, value, direction in cycles]
        yield StepCase(name.rstrip(b"\0").decode(), before, after, bus)


def _load_state(machine: FlatMemoryCpu, state: CpuState) -> None:
    cpu = machine.cpu
    cpu.pc, cpu.s, cpu.a, cpu.x, cpu.y, cpu.p, ram = state
    for address, value in ram:
        machine.memory[address] = value


def _capture_state(machine: FlatMemoryCpu, template: CpuState) -> CpuState:
    """Return the state of `machine`, with the RAM addresses that `template` lists."""
    cpu, ram = machine.cpu, [(address, machine.memory[address]) for address, _ in template.ram]
    return CpuState(cpu.pc, cpu.s, cpu.a, cpu.x, cpu.y, cpu.p | UNSTORED_FLAGS, ram)


def _format_bus_cycles(bus: list[BusCycle]) -> str:
    return " ".join(f"{'rw'[is_write]}{address:04X}={value:02X}" for address, value, is_write in bus)


def check_case(machine: FlatMemoryCpu, case: StepCase) -> str:
    """Run `case` on the bus-tracing path and the fast path of `machine`. Return the mismatch, or "" if none."""
    _load_state(machine, case.before)
    if (bus := machine.step_instruction()) != case.bus:
        return f"the bus shows {_format_bus_cycles(bus)}, not {_format_bus_cycles(case.bus)}"
    if (state := _capture_state(machine, case.after)) != case.after:
        return f"{state}, not {case.after}"
    _load_state(machine, case.before)
    start_cycle = machine.cycles
    machine.run_cycles(1)
    if (state := _capture_state(machine, case.after)) != case.after or machine.cycles - start_cycle != len(bus):
        return f"the fast path gives {state} in {machine.cycles - start_cycle} cycles, not {case.after} in {len(bus)}"
    return ""


def has_known_erratum(opcode: Opcode, case: StepCase) -> bool:
    """Return whether `case` of `opcode` has one of the two last-cycle errors of the 2022 files.

    NOP lacks the read that every other instruction of its mode ends with. And when SHA, SHS, SHX or SHY crosses a
    page, the value that it stores also replaces the high byte of the address (Altirra Hardware Reference Manual).
    """
    if opcode.mnemonic == "nop":
        low_byte = case.bus[1].value
        return opcode.mode == Mode.ABSOLUTE or (opcode.mode == Mode.ABSOLUTE_X and low_byte + case.before.x > 0xFF)
    return opcode.mnemonic in ("sha", "shs", "shx", "shy") and case.bus[-2].address != case.bus[-1].address


def check_case_except_last_cycle(machine: FlatMemoryCpu, case: StepCase) -> str:
    """Run `case` on `machine`, ignoring its last cycle and RAM. Return the mismatch, or "" if none."""
    _load_state(machine, case.before)
    bus, expected = machine.step_instruction(), [cycle for cycle in case.bus if not cycle.is_write]
    if bus[:-1] != expected:
        return f"the bus shows {_format_bus_cycles(bus)}, not {_format_bus_cycles(expected)} and one more"
    registers = case.after._replace(ram=[])
    return "" if (state := _capture_state(machine, registers)) == registers else f"{state}, not {registers}"


def check_jam_case(machine: FlatMemoryCpu, case: StepCase) -> str:
    """Return "" if `case` jams `machine`, otherwise the mismatch. The final state of a jam is only a convention."""
    _load_state(machine, case.before)
    machine.step_instruction()
    has_jammed, machine.cpu.jammed = machine.cpu.jammed, False
    return "" if has_jammed else "it does not jam"


PASS_DESCRIPTIONS = {
    check_case: "agree in the result and in every bus cycle",
    check_case_except_last_cycle: "agree but for the last cycle, where the files are wrong",
    check_jam_case: "jam, as they should",
}
FAILED = "fail"


def _run_opcode(opcode: Opcode, directory: Path) -> Counter[str]:
    path = directory / f"{opcode.byte:02x}.bin"
    try:
        cases = list(read_cases(path))
    except (OSError, IndexError, ValueError, struct.error) as error:
        raise click.BadParameter(f"cannot read {path}: {error}") from None
    machine, outcome_counts = FlatMemoryCpu(), Counter[str]()
    for case in cases:
        check = (
            check_jam_case
            if opcode.mnemonic == "jam"
            else check_case_except_last_cycle
            if has_known_erratum(opcode, case)
            else check_case
        )
        if (mismatch := check(machine, case)) and not outcome_counts[FAILED]:
            click.echo(f"{opcode.mnemonic} {case.name}: {mismatch}")
        outcome_counts[FAILED if mismatch else PASS_DESCRIPTIONS[check]] += 1
    return outcome_counts


def run_all_cases(directory: Path) -> bool:
    """Run the cases in `directory`, print each opcode's first failure and the totals, and return whether all pass."""
    outcome_counts = sum((_run_opcode(opcode, directory) for opcode in OPCODES), Counter[str]())
    click.echo(f"Tom Harte's {outcome_counts.total():,} cases:")
    for outcome in (*PASS_DESCRIPTIONS.values(), FAILED):
        click.echo(f"{outcome_counts[outcome]:12,} {outcome}")
    return bool(outcome_counts) and not outcome_counts[FAILED]
