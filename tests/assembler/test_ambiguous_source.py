"""Sources that MADS assembles silently, although the result may not be what their author meant."""

import pytest


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (" mva #5 $80\nagain mva #5 $81", "A9058580A9058581"),
        (" mva #5 $80\n?again mva #5 $81", "A9058580A9058581"),
        (" mva #5 $80\nagain equ *\n mva #5 $81", "A9058580A9058581"),
        (" mva #5 $80\n.proc again\n mva #5 $81\n.endp", "A9058580A9058581"),
        (" #if .byte $82\n mva #5 $80\n #end\n mva #5 $81", "A582F004A9058580A9058581"),
        (" sne\n mva #5 $80\n mva #5 $81", "D004A9058580A9058581"),
        (" mva patched:#5 $80\n mva #5 $81", "A9058580A9058581"),
        ("again\n mva #5 $80\n mva #5 $81", "A90585808581"),
    ],
)
def test_opt_r_keeps_load_when_register_may_differ(assemble_source, lines, expected):
    assert assemble_source(f" opt r+\n org $2000\n{lines}").xex[6:].hex().upper() == expected


@pytest.mark.parametrize("line", ["inx", "RTS ; done", "asl", "phr", "els", "wait"])
def test_statement_alone_in_column_1_warns(assemble_source, line):
    (warning,) = assemble_source(f" org $2000\n nop\n{line}\n.macro wait\n nop\n.endm").warnings
    assert warning.location.line == 3
    assert "a word in column 1 is a label" in warning.message


@pytest.mark.parametrize("line", ["inx:", "rts rts", "end", "add", "loop"])
def test_evident_label_does_not_warn(assemble_source, line):
    assert not assemble_source(f" org $2000\n nop\n{line}").warnings


@pytest.mark.parametrize(
    ("line", "expected", "warning_count"),
    [
        (" ora #%1000 0000", "0980", 0),
        (" dta [%10 00]+1,c'1 2'", "09312032", 0),
        (" lda $20 00", "AD0020", 1),
        (" dta 1 2", "0C", 1),
    ],
)
def test_space_in_number_is_ignored_and_warns_unless_binary(assemble_source, line, expected, warning_count):
    program = assemble_source(f" org $2000\n{line}")
    assert (program.xex[6:].hex().upper(), len(program.warnings)) == (expected, warning_count)


def test_opt_c_accepts_6502_instructions(assemble_source):
    assert assemble_source(" opt c+\n org $2000\n lda #1").xex[6:] == b"\xa9\x01"


def test_leading_slash_falls_back_to_search_path(assemble_source, write):
    write("font_directory/f.fnt", b"AB")
    assert assemble_source(" org $2000\n ins '/font_directory/f.fnt'").xex[6:] == b"AB"


def test_include_without_suffix_finds_asx_file(assemble_source, write):
    write("part.asx", " nop")
    assert assemble_source(" org $2000\n icl 'part'").xex[6:] == b"\xea"
