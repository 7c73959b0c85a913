"""Scans lines of assembly for references to the QUICK program's variables, constants and routines."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from retrokit.assembler.encoding.mnemonics import is_instruction
from retrokit.errors import Location
from retrokit.isa import OPCODES
from retrokit.quick.semantic.symbols import Routine, Value
from retrokit.quick.semantic.typed_tree import AssemblyBlock

_DOCUMENTED_MNEMONICS = frozenset(opcode.mnemonic for opcode in OPCODES if opcode.is_documented)
_LINE = re.compile(r"(?:\s*([A-Za-z_]\w*):(?!\w)|([A-Za-z_]\w*)(?![\w:])|@)?\s*(?::\d+\s+)?([.#]?[\w:]*)(.*)")
_STRING_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|(?:;|//).*""")
_NAME = re.compile(
    r"(?<![\w$%.?@])(\.?)([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(?![\w.])(\s*(?:\)\s*,\s*[Yy]\b|,\s*[Xx]\s*\)))?"
)
_INDEX_REGISTER_PREFIX = re.compile(r",\s*$")
# Maps each pseudo-instruction to a 6502 instruction that clobbers the same registers.
_EQUIVALENT_MNEMONICS = {
    **dict.fromkeys(("mva", "mwa", "dew"), "lda"),
    **dict.fromkeys(("add", "sub", "adw", "sbw", "adb", "sbb"), "adc"),
    **dict.fromkeys(("inw", "jeq", "jne", "jcc", "jcs", "jmi", "jpl", ".if", ".else", ".endif", ""), "nop"),
}


class AssemblyNameResolver(NamedTuple):
    """Callbacks that resolve a name in assembly, or return None if the QUICK program does not declare it."""

    # The bool is true if the name is used in an indirect operand.
    resolve_value: Callable[[str, Location, bool], Value | None]
    resolve_routine: Callable[[str, Location], Routine | None]


class _AssemblyLine(NamedTuple):
    text: str
    code: str  # `text` with its strings and comment replaced by spaces
    location: Location
    label: str
    mnemonic: str
    operand_start: int


def scan_assembly(
    location: Location, source: Iterable[tuple[str, Location]], resolver: AssemblyNameResolver
) -> AssemblyBlock:
    """Return the Assembly statement at `location` for the lines of `source`, with names bound by `resolver`."""
    block = AssemblyBlock(location)
    lines = [_split_line(*line) for line in source if line[0].strip() and line[0].lstrip()[0] not in "*;"]
    labels = {line.label for line in lines}
    for line in lines:
        text = line.text
        calls_known_code = False
        for match in _NAME.finditer(line.code, line.operand_start):
            name, name_location = match[2].upper(), line.location._replace(column=match.start() + 1)
            if match[1]:
                if routine := resolver.resolve_routine(name, name_location):
                    block.routines[f"@{name}"] = routine
                    text = f"{text[: match.start()]}@{text[match.start() + 1 :]}"
                    calls_known_code = True
            elif name in labels:
                calls_known_code = True
            elif not (name in "XY" and _INDEX_REGISTER_PREFIX.search(line.code, 0, match.start())) and (
                value := resolver.resolve_value(name, name_location, bool(match[3]))
            ):
                block.values[name] = value
        mnemonic = _EQUIVALENT_MNEMONICS.get(line.mnemonic, line.mnemonic)
        has_unknown_effects = mnemonic not in _DOCUMENTED_MNEMONICS or (
            mnemonic in ("jsr", "jmp") and not calls_known_code
        )
        block.mnemonics.add("?" if has_unknown_effects or re.search(r",\s*[xyXY][-+]\s*$", line.code) else mnemonic)
        block.lines.append((text, line.location))
    return block


def _split_line(text: str, location: Location) -> _AssemblyLine:
    first_word = text.split(None, 1)[0].lower()
    if not text[0].isspace() and (first_word in ("dta", "icl", "ins") or is_instruction(first_word)):
        text = " " + text  # QUICK ignores indentation, but the assembler reads column 1 as a label
    code = _STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), text)
    match = _LINE.match(code)
    assert match
    return _AssemblyLine(
        text=text,
        code=code,
        location=location,
        label=(match[1] or match[2] or "").upper(),
        mnemonic=match[3].lower(),
        operand_start=match.start(4),
    )
