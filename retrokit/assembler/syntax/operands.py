"""Parses an instruction's operand."""

import re
from functools import lru_cache
from typing import NamedTuple

from retrokit.assembler import limits
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.expressions import CACHE_SIZE, UNARY_OPERATORS, Value, parse_value
from retrokit.assembler.syntax.lexer import NAME, find_closing_bracket
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

_OPERAND_LABEL = re.compile(rf"({NAME})(::?)\s*(?=\S)")
_INDEXED = re.compile(r"(.*),\s*([xXyY])\s*(?:([-+])(.*))?", re.S)
_INDIRECT_X = re.compile(r"\((.*),\s*[xX]\s*\)", re.S)
_POST_STEP_MNEMONICS = {"x+": "inx", "x-": "dex", "y+": "iny", "y-": "dey"}
_INDEX_MODES = {"x": Mode.ABSOLUTE_X, "y": Mode.ABSOLUTE_Y}


class Operand(NamedTuple):
    """An addressing mode and its value, with MADS's modifiers."""

    mode: Mode  # an absolute mode also represents the corresponding zero-page mode
    value: Value = 0
    text: str = ""
    width: int = 0  # of the address, if the source forces one
    step: str = ""  # the increment or decrement that follows the instruction, as in ",x+"
    label: str = ""  # labels the operand bytes, for self-modifying code; a ":" prefix marks a global label
    selector: str = ""  # "<", ">" or "^": makes the operand immediate and selects one byte of the value

    def select_byte(self, index: int, size: int) -> Operand:
        """Return the operand that addresses byte `index` of a value of `size` bytes."""
        label = "" if index else self.label
        if self.mode == Mode.IMMEDIATE and not self.selector:
            if size == 1:
                return self
            shift, limit = 8 * index, 1 << 8 * size
            # An oversized value is passed on unchanged, so that the instruction reports it.
            value = expressions.apply_unary(
                lambda full_value: full_value >> shift & 0xFF if abs(full_value) < limit else full_value, self.value
            )
        elif index == 0 or self.mode == Mode.INDIRECT_Y:
            value = self.value
        elif self.mode == Mode.INDIRECT_X:
            raise SourceError("(address,x) can address only one byte", self.text)
        elif self.step:  # MADS steps the register only once, and applies the step's sign to the offset
            return self._replace(
                value=expressions.add_constant(self.value, -index if "de" in self.step else index), step="", label=""
            )
        else:
            value = expressions.add_constant(self.value, index)
        return Operand(self.mode, value, self.text, self.width, self.step, label, self.selector)


NO_OPERAND = Operand(Mode.IMPLIED)


@lru_cache(CACHE_SIZE)
def parse_operand(text: str) -> Operand:
    """Return the operand that `text` denotes. Raises `SourceError` if it is malformed."""
    if not text:
        return NO_OPERAND
    if ":" in text and (label_match := _OPERAND_LABEL.match(text)):
        if text.count(":") > limits.MAX_LABELS_PER_LINE:
            raise SourceError(f"the operand has more labels than the limit of {limits.MAX_LABELS_PER_LINE}", text)
        rest = parse_operand(text[label_match.end() :])
        name = label_match[1].upper()
        if name in ("A", "Z"):
            return rest._replace(width=2 if name == "A" else 1)
        return rest._replace(label=label_match[2][1:] + name)
    first_character = text[0]
    if first_character == "#":
        return Operand(Mode.IMMEDIATE, parse_value(text[1:].lstrip() or "0"), text)
    if first_character in "<>^":
        return Operand(Mode.IMMEDIATE, parse_value(text[1:].lstrip()), text, selector=first_character)
    if first_character == "=":
        return Operand(Mode.IMMEDIATE, parse_value(text), text)
    if first_character == "@" and not text[1:2].strip():  # Quick Assembler sources have undelimited comments after it
        return Operand(Mode.ACCUMULATOR, text=text)
    if "," in text and (indexed := _INDEXED.fullmatch(text)) and not _is_bracketed(text):
        return _parse_indexed(text, indexed[1].rstrip(), indexed[2].lower(), indexed[3] or "", indexed[4] or "")
    if first_character == "(" and _is_bracketed(text):
        if indirect := _INDIRECT_X.fullmatch(text):
            return Operand(Mode.INDIRECT_X, parse_value(indirect[1].strip()), text)
        return Operand(Mode.INDIRECT, parse_value(text[1:-1].strip()), text)
    return Operand(Mode.ABSOLUTE, parse_value(text), text)


def get_immediate_value(operand: Operand) -> Value:
    """Return the value of the immediate `operand`, after its byte selector is applied."""
    return (
        expressions.apply_unary(UNARY_OPERATORS[operand.selector], operand.value) if operand.selector else operand.value
    )


def _is_bracketed(text: str) -> bool:
    return text.startswith("(") and find_closing_bracket(text, 0) == len(text) - 1


def _parse_indexed(text: str, address: str, register: str, sign: str, offset: str) -> Operand:
    mode = _INDEX_MODES[register]
    if _is_bracketed(address):
        if register == "x":
            raise SourceError("the 6502 has (address,x) and (address),y, but no (address),x", text)
        mode, address = Mode.INDIRECT_Y, address[1:-1].strip()
    value = parse_value(address)
    if offset:
        return Operand(mode, expressions.apply_binary("+", value, parse_value(sign + offset)), text)
    return Operand(mode, value, text, step=_POST_STEP_MNEMONICS.get(register + sign, ""))
