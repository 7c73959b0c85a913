"""Finds code by tracing branches, jumps, calls and installed interrupt handlers from each entry point."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from retrokit.disassembler.segments import FileLayout, FileSection
from retrokit.formats import xex
from retrokit.isa import OPCODES, Access, Mode, Opcode
from retrokit.system_symbols import load_system_symbols

_VECTOR_NAMES = """VDSLST VPRCED VINTER VBREAK VKEYBD VSERIN VSEROR VSEROC VTIMR1 VTIMR2 VTIMR4 VIMIRQ VVBLKI VVBLKD
    CDTMA1 CDTMA2 BRKKY DOSVEC DOSINI CASINI RUNAD NMIVEC RESVEC IRQVEC"""
_TERMINATOR_MNEMONICS = ("jmp", "rts", "rti", "brk")
_CHANGED_REGISTERS = {
    **dict.fromkeys(("ldx", "tax", "tsx", "inx", "dex", "sbx"), "x"),
    **dict.fromkeys(("ldy", "tay", "iny", "dey"), "y"),
    **dict.fromkeys(("sta", "stx", "sty", "sei", "cli", "clc", "sec", "cld", "nop", "pha", "bit", "inc", "dec"), ""),
    **dict.fromkeys(("lda", "txa", "tya", "pla", "and", "ora", "eor", "adc", "sbc"), "a"),
}


class SectionAddress(NamedTuple):
    """An address in one section. Sections can overlap in memory, so an address alone does not identify a byte."""

    section: FileSection
    address: int

    def read_bytes(self, size: int) -> bytes:
        """Return up to `size` bytes of the section, starting at this address."""
        offset = self.address - (self.section.address or 0)
        return self.section.data[offset : offset + size]


class DecodedInstruction(NamedTuple):
    """An opcode and its operand."""

    opcode: Opcode
    operand: int  # for a branch, its target
    target: SectionAddress | None = None  # the operand's target, if the file contains it
    selector: str = ""  # "<" or ">", if an immediate operand is that byte of the target's address


@dataclass
class ControlFlow:
    """The instructions and code pointers that were found, indexed by section and then by address."""

    instructions: dict[FileSection, dict[int, DecodedInstruction]] = field(default_factory=lambda: defaultdict(dict))
    pointers: dict[FileSection, dict[int, SectionAddress]] = field(default_factory=lambda: defaultdict(dict))


def decode_instruction(address: int, code: bytes) -> DecodedInstruction:
    """Return the instruction at the start of `code`, which is located at `address`."""
    opcode = OPCODES[code[0]]
    if opcode.mode == Mode.RELATIVE:
        return DecodedInstruction(opcode, address + 2 + int.from_bytes(code[1:2], signed=True))
    return DecodedInstruction(opcode, int.from_bytes(code[1 : opcode.mode.size], "little"))


def trace_control_flow(layout: FileLayout, entry_points: Sequence[int]) -> ControlFlow:
    """Return the code in `layout` that is reachable from its vectors and from `entry_points`.

    Sections are traced in load order, because a later section may overwrite the code of an earlier one.
    """
    tracer = _CodeTracer()
    for section in layout.sections:
        tracer.load_section(section)
    for vector_section in layout.sections:
        if xex.RUNAD in vector_section.pointer_addresses:
            tracer.trace_pointer(SectionAddress(vector_section, xex.RUNAD))
    tracer.trace_entry_points([*entry_points] if layout.start is None else [layout.start, *entry_points])
    return tracer.flow


class _CodeTracer:
    def __init__(self) -> None:
        self.flow = ControlFlow()
        self._section_by_address: list[FileSection | None] = [None] * 0x10000
        # The addresses that belong to an instruction or a pointer.
        self._claimed_addresses: dict[FileSection, set[int]] = defaultdict(set)
        self._worklist: list[int] = []
        names = load_system_symbols()
        self._vectors = {names[name].address for name in _VECTOR_NAMES.split()}
        self._setvbv_address = names["SETVBV"].address

    def load_section(self, section: FileSection) -> None:
        """Map `section` into memory, and trace the code that runs after it loads."""
        if section.address is None:
            return
        self._section_by_address[section.address : section.address + len(section.data)] = [section] * len(section.data)
        for address in section.pointer_addresses:
            if address != xex.RUNAD:
                self.trace_pointer(SectionAddress(section, address))
        self.trace_entry_points(section.entry_points)

    def trace_pointer(self, pointer: SectionAddress) -> None:
        """Trace the code whose address is stored at `pointer`."""
        self._record_pointer(pointer)
        self.trace_entry_points(())

    def trace_entry_points(self, entry_points: Sequence[int]) -> None:
        """Trace the code that is reachable from `entry_points` and from the worklist."""
        self._worklist += reversed(entry_points)
        while self._worklist:
            self._trace_sequence(self._worklist.pop())

    def _locate_address(self, address: int) -> SectionAddress | None:
        section = self._section_by_address[address] if 0 <= address <= 0xFFFF else None
        return SectionAddress(section, address) if section else None

    def _claim_bytes(self, position: SectionAddress, size: int) -> bool:
        claimed_addresses, addresses = (
            self._claimed_addresses[position.section],
            range(position.address, position.address + size),
        )
        if len(position.read_bytes(size)) < size or not claimed_addresses.isdisjoint(addresses):
            return False
        claimed_addresses.update(addresses)
        return True

    def _record_pointer(self, pointer: SectionAddress) -> None:
        target = self._locate_address(int.from_bytes(pointer.read_bytes(2), "little"))
        if target and self._claim_bytes(pointer, 2):
            self.flow.pointers[pointer.section][pointer.address] = target
            self._worklist.append(target.address)

    def _trace_sequence(self, address: int) -> None:
        """Trace from `address` to the first jump or return.

        `loads` maps each register or address to the immediate load whose value it holds.
        """
        loads: dict[str | int, SectionAddress] = {}
        while position := self._locate_address(address):
            opcode, operand, _, _ = decode_instruction(address, position.read_bytes(3))
            mnemonic, mode = opcode.mnemonic, opcode.mode
            if mnemonic == "jam" or not 0 <= operand <= 0xFFFF or not self._claim_bytes(position, mode.size):
                return
            target = self._locate_address(operand) if mode > Mode.IMMEDIATE else None
            self.flow.instructions[position.section][address] = DecodedInstruction(opcode, operand, target)
            if target and mode == Mode.INDIRECT:
                self._record_pointer(target)
            elif target and opcode.access == Access.NONE:
                self._worklist.append(operand)
            self._track_loads(loads, position, opcode, operand)
            if mnemonic in _TERMINATOR_MNEMONICS:
                return
            address += mode.size

    def _track_loads(
        self, loads: dict[str | int, SectionAddress], position: SectionAddress, opcode: Opcode, operand: int
    ) -> None:
        mnemonic, register = opcode.mnemonic, opcode.mnemonic[2]
        if opcode.mode == Mode.ABSOLUTE and operand == self._setvbv_address and opcode.access == Access.NONE:
            self._record_handler(loads.get("y"), loads.get("x"))
        if mnemonic in ("sta", "stx", "sty") and opcode.mode in (Mode.ZERO_PAGE, Mode.ABSOLUTE) and register in loads:
            loads[operand] = loads[register]
            vector = operand & ~1
            if vector in self._vectors and vector in loads and vector + 1 in loads:
                self._record_handler(loads.pop(vector), loads.pop(vector + 1))
        for changed_register in _CHANGED_REGISTERS.get(mnemonic, "axy"):
            loads.pop(changed_register, None)
        if mnemonic in ("lda", "ldx", "ldy") and opcode.mode == Mode.IMMEDIATE:
            loads[register] = position

    def _record_handler(self, low: SectionAddress | None, high: SectionAddress | None) -> None:
        if low and high and (handler := self._locate_address(low.read_bytes(2)[1] | high.read_bytes(2)[1] << 8)):
            self._worklist.append(handler.address)
            for (section, address), selector in ((low, "<"), (high, ">")):
                instructions = self.flow.instructions[section]
                instructions[address] = instructions[address]._replace(target=handler, selector=selector)
