"""Parses an instruction, including a width suffix such as `.w`, into a statement."""

from retrokit.assembler.context import Fragment, Statement
from retrokit.assembler.encoding.encoder import encode_implied, encode_instruction
from retrokit.assembler.encoding.pseudo_instructions import PSEUDO_FRAGMENTS, PSEUDO_PARSERS
from retrokit.assembler.statement import create_code_statement
from retrokit.assembler.syntax.opcodes import OPCODES_BY_MNEMONIC
from retrokit.assembler.syntax.operands import parse_operand
from retrokit.isa import Mode
from retrokit.source.diagnostics import SourceError

MNEMONICS = frozenset([*OPCODES_BY_MNEMONIC, *PSEUDO_PARSERS, *PSEUDO_FRAGMENTS])

_WIDTHS = {"": 0, "b": 1, "z": 1, "w": 2, "a": 2, "q": 2}
_IMPLIED_FRAGMENTS = PSEUDO_FRAGMENTS | {
    name: encode_implied(name) for name, modes in OPCODES_BY_MNEMONIC.items() if Mode.IMPLIED in modes
}
OPERANDLESS_MNEMONICS = frozenset(
    [*_IMPLIED_FRAGMENTS, *(name for name, modes in OPCODES_BY_MNEMONIC.items() if Mode.ACCUMULATOR in modes)]
)


def is_instruction(word: str) -> bool:
    """Return whether the lower-case `word` is a mnemonic, optionally with a width suffix or joined to others by ":"."""
    return word in MNEMONICS or (word[:3] in MNEMONICS and (word[3] == ":" or (word[3] == "." and word[5:6] in ":")))


def parse_instruction(word: str, operand: str, is_joined: bool = False) -> Statement:
    """Return the statement for the mnemonic `word` with `operand`.

    If `is_joined`, as in `lda:sta:iny address`, an instruction that takes no operand ignores it.
    """
    if operand and not is_joined and word in _IMPLIED_FRAGMENTS:
        raise SourceError(f"{word} takes no operand; a comment starts with ;", operand)
    return create_code_statement(_parse_fragment(word, operand))


def _parse_fragment(word: str, text: str) -> Fragment:
    if word in _IMPLIED_FRAGMENTS:
        return _IMPLIED_FRAGMENTS[word]
    if word in OPCODES_BY_MNEMONIC:
        return encode_instruction(word, parse_operand(text))
    if word in PSEUDO_PARSERS:
        return PSEUDO_PARSERS[word](text)
    mnemonic, _, width = word.partition(".")
    if mnemonic not in OPCODES_BY_MNEMONIC:
        raise SourceError(f"{word} is not an instruction", word)
    if width in ("l", "t"):
        raise SourceError("24-bit addresses belong to the 65816, which is not supported", word)
    if width not in _WIDTHS:
        raise SourceError(f".{width} is not a width: use .b or .w", word)
    return encode_instruction(mnemonic, parse_operand(text)._replace(width=_WIDTHS[width]))
