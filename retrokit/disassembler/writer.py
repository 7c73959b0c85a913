"""Generates the source: equates, then the labelled code and data of each section."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import batched

from retrokit.assembler.line_parser import is_reserved
from retrokit.disassembler.control_flow import ControlFlow, DecodedInstruction, SectionAddress
from retrokit.disassembler.formatter import (
    MNEMONICS_BY_OPCODE,
    format_instruction,
    format_number,
    format_operand,
    format_symbol_offset,
)
from retrokit.disassembler.segments import FileLayout, FileSection
from retrokit.formats import xex
from retrokit.isa import Mode
from retrokit.system_symbols import find_system_symbol, load_system_symbols

_INDENT = " " * 8
_BYTES_PER_LINE = 16
_REPEATS_OR_TEXT = re.compile(rb"((.)\2{15,})|[A-Za-z][A-Za-z0-9 .,:!?-]{7,63}", re.S)
_VALID_LABEL = re.compile(r"[A-Z_][A-Z0-9_]+")
_GENERATED_LABEL = re.compile(r"L[0-9A-F]{4}(_[0-9]+)?")
_VECTOR_DIRECTIVES = {xex.RUNAD: "run", xex.INITAD: "ini"}


def write_source(layout: FileLayout, flow: ControlFlow, labels: Mapping[str, int]) -> str:
    """Return the source for `layout`, with the code in `flow` and the user's `labels`."""
    writer = _SourceWriter(layout, flow, labels)
    body = [line for section in layout.sections if section.data for line in ("", *writer.format_section(section))]
    equates = [
        f"{name:7} = ${entry.address:04X} ; {entry.description}"
        for name, entry in load_system_symbols().items()
        if name in writer.used_system_names
    ]
    options = [] if layout.has_plain_headers else ["", f"{_INDENT}opt h-"]
    notices = [f"; {notice.rpartition(': ')[2]}" for notice in layout.notices]
    return "\n".join([*notices, *equates, *options, *body]).lstrip("\n") + "\n"


class _SourceWriter:
    def __init__(self, layout: FileLayout, flow: ControlFlow, labels: Mapping[str, int]) -> None:
        self.used_system_names: set[str] = set()
        self._layout = layout
        self._flow = flow
        self._user_labels = _select_valid_labels(labels)
        self._labels: dict[FileSection, dict[int, str]] = {section: {} for section in layout.sections}
        self._name_counts: dict[str, int] = {}
        self._sizes = {
            section: {
                address: instruction.opcode.mode.size for address, instruction in flow.instructions[section].items()
            }
            | dict.fromkeys(flow.pointers[section], 2)
            for section in layout.sections
        }
        for section in layout.sections:
            for address in self._user_labels.keys() & flow.instructions[section].keys():
                self._get_or_create_label(SectionAddress(section, address))
            targets = [instruction.target for instruction in flow.instructions[section].values()]
            for target in filter(None, [*targets, *flow.pointers[section].values()]):
                self._get_or_create_label(target)

    def _get_or_create_label(self, position: SectionAddress) -> str:
        """Return the label for `position`. Inside an instruction, that is the instruction's label plus an offset."""
        section, address = position
        sizes, labels = self._sizes[section], self._labels[section]
        offset = next((offset for offset in (1, 2) if sizes.get(address - offset, 0) > offset), 0)
        address -= offset
        if address not in labels:
            name = self._user_labels.get(address, f"L{address:04X}")
            count = self._name_counts[name] = self._name_counts.get(name, 0) + 1
            labels[address] = name if count == 1 else f"L{address:04X}_{count}"
        return format_symbol_offset(labels[address], offset)

    def format_section(self, section: FileSection) -> Iterator[str]:
        """Yield the source lines of `section`."""
        if section.title:
            yield f"; {section.title}"
        if section.address is None:
            yield from (_INDENT + text for text in _format_data(section.data))
            return
        pointers, labels = self._flow.pointers[section], self._labels[section]
        is_vector = len(section.data) == 2 and section.address in _VECTOR_DIRECTIVES and section.address in pointers
        if is_vector and self._layout.has_plain_headers and not labels:
            target_label = self._get_or_create_label(pointers[section.address])
            yield f"{_INDENT}{_VECTOR_DIRECTIVES[section.address]} {target_label}"
            return
        yield f"{_INDENT}org ${section.address:04X}"
        instructions, sizes = self._flow.instructions[section], self._sizes[section]
        address, end = section.address, section.address + len(section.data)
        boundaries = sorted({*labels, *sizes, end})
        while address < end:
            size = sizes.get(address) or boundaries[bisect_right(boundaries, address)] - address
            content = SectionAddress(section, address).read_bytes(size)
            if address in instructions:
                texts = [self._format_instruction(instructions[address], address, content)]
            elif address in pointers:
                texts = [f"dta a({self._get_or_create_label(pointers[address])})"]
            else:
                texts = list(_format_data(content))
            label = labels.get(address, "")
            if len(label) >= len(_INDENT):
                yield label
                label = ""
            yield label.ljust(len(_INDENT)) + texts[0]
            yield from (_INDENT + text for text in texts[1:])
            address += size

    def _format_instruction(self, instruction: DecodedInstruction, address: int, code: bytes) -> str:
        opcode, operand, target, selector = instruction
        if opcode.byte not in MNEMONICS_BY_OPCODE:  # a non-canonical duplicate, which cannot be assembled
            return f"{_format_bytes(code)} ; {format_instruction(address, code)}"
        value = format_number(opcode, operand)
        if target:
            value = self._get_or_create_label(target)
            value = f"{selector}[{value}]" if selector and "+" in value else selector + value
        elif opcode.mode > Mode.RELATIVE and (system_symbol := find_system_symbol(operand, opcode.access)):
            self.used_system_names.add(system_symbol[0])
            value = format_symbol_offset(*system_symbol)
        # In an early pass, the assembler could take the label for a zero-page address.
        min_address = target.section.address or 0 if target else operand
        needs_width_suffix = Mode.ABSOLUTE <= opcode.mode < Mode.INDIRECT and min_address < 0x100
        mnemonic = MNEMONICS_BY_OPCODE[opcode.byte] + (".w" if needs_width_suffix else "")
        return f"{mnemonic} {format_operand(opcode, value)}".rstrip()


def _select_valid_labels(labels: Mapping[str, int]) -> dict[int, str]:
    """Return, for each address, the first name in `labels` that is a valid, unreserved label."""
    addresses = {name.upper().replace(".", "_"): address for name, address in labels.items()}
    return {
        address: name
        for name, address in reversed(addresses.items())
        if _VALID_LABEL.fullmatch(name)
        and not (name in load_system_symbols() or is_reserved(name) or _GENERATED_LABEL.fullmatch(name))
    }


def _format_data(content: bytes) -> Iterator[str]:
    position = 0
    for match in _REPEATS_OR_TEXT.finditer(content):
        yield from map(_format_bytes, batched(content[position : match.start()], _BYTES_PER_LINE, strict=False))
        yield f":{len(match[1])} {_format_bytes(match[2])}" if match[1] else f"dta c'{match[0].decode()}'"
        position = match.end()
    yield from map(_format_bytes, batched(content[position:], _BYTES_PER_LINE, strict=False))


def _format_bytes(content: bytes | tuple[int, ...]) -> str:
    return "dta $" + bytes(content).hex(",").upper().replace(",", ",$")
