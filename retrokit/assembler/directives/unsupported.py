"""The MADS features that this assembler does not support. Each is rejected with a message that names it."""

from functools import partial

from retrokit.assembler.context import Statement
from retrokit.assembler.statement import Directive, UnsupportedFeatureError
from retrokit.source.diagnostics import SourceError

MNEMONICS_OF_65816 = frozenset(
    """stz sep rep trb tsb bra cop mvn mvp pea pei per phb phd phk phx phy plb pld plx ply rtl stp
    tcd tcs tdc tsc txy tyx wai wdm xba xce ina dea brl jsl jml""".split()  # noqa: SIM905
)

UNSUPPORTED_MESSAGE = "is not supported"  # occurs in the message for every unsupported feature

_FEATURES = {
    "the 65816": ".a8 .a16 .i8 .i16 .ai8 .ai16 .ia8 .ia16 .longa .longi",
    "relocatable output": ".reloc .link .extrn .public .global .globl ext",
    "SpartaDOS X output": "smb .symbol",
}


def create_unsupported_error(word: str, feature: str) -> SourceError:
    """Return the error for `word`, which belongs to the unsupported `feature`."""
    return UnsupportedFeatureError(f"{word} belongs to {feature}, which {UNSUPPORTED_MESSAGE}", word)


def _reject_directive(word: str, feature: str, _: str, __: str) -> Statement:
    raise create_unsupported_error(word, feature)


DIRECTIVES: dict[str, Directive] = {
    word: partial(_reject_directive, word, feature) for feature, words in _FEATURES.items() for word in words.split()
}
