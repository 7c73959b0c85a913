"""Decodes instructions from memory, and formats their operands with the program's symbols."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from retrokit.debugger.expression.scope import BankReference
from retrokit.debugger.inspector import Inspector
from retrokit.debugger.source_map import SourceLine
from retrokit.disassembler import formatter
from retrokit.disassembler.control_flow import decode_instruction
from retrokit.disassembler.cycles import count_cycles
from retrokit.isa import OPCODES, Access, Mode
from retrokit.machine.state_view import HARDWARE_ADDRESSES
from retrokit.program import Program


class RawInstruction(NamedTuple):
    """The address and the bytes of one instruction."""

    address: int
    data: bytes


def read_instruction(inspector: Inspector, address: int, bank: BankReference = None) -> RawInstruction:
    """Return the instruction at `address` in `bank`."""
    data = inspector.read_memory(address, 3, bank) + inspector.read_memory(0, 2)  # the PC wraps
    return RawInstruction(address, data[: OPCODES[data[0]].mode.size])


def iter_instructions(inspector: Inspector, address: int, bank: BankReference = None) -> Iterator[RawInstruction]:
    """Yield consecutive instructions from `address` in `bank` to the end of memory."""
    while address <= 0xFFFF:
        yield (instruction := read_instruction(inspector, address, bank))
        address += len(instruction.data)


def read_preceding_instructions(inspector: Inspector, address: int, max_count: int) -> list[RawInstruction]:
    """Return up to `max_count` instructions that end at `address`.

    6502 code cannot be decoded backwards, so this uses the earliest start from which decoding reaches `address`.
    """
    for start in range(max(address - 3 * max_count - 12, 0), address):
        sequence = []
        for instruction in iter_instructions(inspector, start):
            if instruction.address >= address:
                break
            sequence.append(instruction)
        if sequence[-1].address + len(sequence[-1].data) == address:
            return sequence[-max_count:]
    return []


def annotate_instructions(
    inspector: Inspector, instructions: Iterable[RawInstruction]
) -> Iterator[tuple[RawInstruction, str | None, SourceLine | None]]:
    """Yield each of `instructions` with its label, and with its source line if it is the first of that line."""
    previous_stack = None
    for instruction in instructions:
        macro_stack = inspector.get_macro_stack(instruction.address)
        line = macro_stack[-1] if macro_stack and macro_stack != previous_stack else None
        yield instruction, inspector.symbolizer.find_exact_name(instruction.address), line
        previous_stack = macro_stack


@lru_cache(maxsize=1)
def count_line_cycles(program: Program) -> dict[SourceLine, int]:
    """Return the sum of the minimum cycle counts of the instructions of each source line of `program`.

    A macro invocation includes its body. A line that has several expansions or copies gets the count of the last.
    A program of bytecode has no counts.
    """
    cycle_counts: dict[SourceLine, int] = {}
    previous_stack: list[SourceLine] = []
    for span in (span for span in program.spans if span.is_code and span.data and not program.interpreter):
        offset = cycle_count = 0
        while offset < len(span.data):
            cycle_count += count_cycles(span.address + offset, span.data[offset : offset + 3].ljust(3, b"\0"))[0]
            offset += OPCODES[span.data[offset]].mode.size
        stack = [SourceLine(location.path, location.line) for location in (*span.callers, span.location)]
        for depth, line in enumerate(stack, 1):
            cycle_counts[line] = cycle_count + (cycle_counts[line] if stack[:depth] == previous_stack[:depth] else 0)
        previous_stack = stack
    return cycle_counts


def format_instruction(inspector: Inspector, instruction: RawInstruction) -> str:
    """Return `instruction` as assembly text with a symbolic operand."""
    return formatter.format_instruction(*instruction, inspector.symbolizer.find_operand_name)


def format_effective_address(inspector: Inspector, instruction: RawInstruction) -> str:
    """Return the effective address of `instruction` with the current registers and the byte there, or "" if none."""
    peek, cpu = inspector.atari.core.peek, inspector.atari.cpu
    (_, _, mode, access, _), address, *_ = decode_instruction(*instruction)
    if mode in (Mode.ZERO_PAGE_X, Mode.ZERO_PAGE_Y, Mode.INDIRECT_X):
        address = address + (cpu.y if mode is Mode.ZERO_PAGE_Y else cpu.x) & 0xFF
    if mode in (Mode.INDIRECT_X, Mode.INDIRECT_Y, Mode.INDIRECT):
        address = peek(address) | peek(address & 0xFF00 | address + 1 & 0xFF) << 8
    if mode in (Mode.ABSOLUTE_X, Mode.ABSOLUTE_Y, Mode.INDIRECT_Y):
        address = address + (cpu.x if mode is Mode.ABSOLUTE_X else cpu.y) & 0xFFFF
    if mode is Mode.INDIRECT:
        return f"to ${address:04X}"
    if access is Access.NONE or (access is Access.WRITE and address in HARDWARE_ADDRESSES):
        return ""
    return f"[${address:04X}] = ${peek(address):02X}"
