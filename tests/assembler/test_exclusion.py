"""`exclude_unreferenced`, with the output of `mads -x` as the expected value."""

import pytest

from tests.support.cli import invoke_cli

PROCEDURES = ".proc first\n lda #1\n.endp\n.proc second\ninner lda #2\n.endp\n"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (" nop", "EA"),
        (" jsr second", "200320A902"),
        (" second", "200320A902"),
        (" dta a(first)", "0220A901"),
        (" lda second.inner", "AD0320A902"),
        (" lda #.len first\n .print second", "A900"),
        (" :2 jsr first", "200620200620A901"),
        (" nop\n.proc unused\n jsr first\n dta a(second)\n :9 nop\n :9 dta 1\n .byte 1\n .var v .word\n.endp", "EA"),
        (" jsr caller\n.proc caller\n jsr second\n.endp", "200320200620A902"),
        (" jsr outer.nested\n.proc outer\n nop\n.proc nested\n inx\n.endp\n.endp", "200320E8"),
        (" jsr first\n dta .def first,.def second,.def second.inner", "200620010000A901"),
        (".macro m\n jsr first\n.endm\n nop\n.proc unused\n m\n.endp", "EA"),
    ],
)
def test_exclusion_output_matches_mads(assemble_source, source, expected):
    program = assemble_source(f" org $2000\n{source}\n{PROCEDURES}", exclude_unreferenced=True)
    assert program.xex[6:].hex().upper() == expected


def test_build_command_accepts_x(write):
    source = write("main.asm", f" org $2000\n nop\n{PROCEDURES}")
    assert invoke_cli("build", source, "-x").exit_code == 0
    assert source.with_suffix(".xex").read_bytes()[6:] == b"\xea"


def test_excluded_procedure_has_no_symbols_or_routine(assemble_source):
    program = assemble_source(f" org $2000\n jsr first\n{PROCEDURES}", exclude_unreferenced=True)
    assert list(program.symbols) == [routine.name for routine in program.routines] == ["FIRST"]


def test_excluded_procedure_may_use_undefined_symbols(assemble_source):
    assert assemble_source(" org $2000\n nop\n.proc unused\n jsr missing\n.endp", exclude_unreferenced=True).xex[6:]
