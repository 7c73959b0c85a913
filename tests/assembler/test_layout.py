"""Convergence of mutually dependent sizes and addresses."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

from retrokit.assembler import assemble


def test_code_may_end_at_the_last_address(assemble_source):
    assert assemble_source(" org $FFFE\n nop\n nop").xex.hex() == "fffffeffffffeaea"


def test_memory_overflow_is_reported_at_first_excess_instruction(collect_diagnostics):
    (error,) = collect_diagnostics(" org $FFFE\n nop\n nop\n nop")
    assert (error.location.line, error.message) == (4, "this statement extends past the end of memory at $FFFF")


def test_forward_reference_uses_zero_page_mode(assemble_source):
    assert assemble_source(" org $2000\n lda v\nv = $80").xex[6:].hex() == "a580"


def test_oscillating_width_converges_to_absolute_mode(assemble_source):
    assert assemble_source(" org $2000\n lda $2102-next\nnext").xex[6:].hex() == "adff00"


def test_divergent_symbol_is_named_in_error(collect_diagnostics):
    (error,) = collect_diagnostics(" org $2000\n.if mark=$2000\n nop\n.endif\nmark nop")
    assert error.location.line == 5
    assert error.message.startswith("MARK does not converge")


def test_circular_definition_is_rejected(collect_diagnostics):
    assert "has no value" in collect_diagnostics(" org $2000\nab = ba+1\nba = ab\n lda ab")[0].message


def test_first_pass_truncates_expression_at_undefined_symbol(assemble_source):
    """Both branches are fixed points; MADS also selects the second."""
    source = " org $2000\n.if mark<$2002\n inx\n.else\n iny\n iny\n.endif\nmark"
    assert assemble_source(source).xex[6:].hex() == "c8c8"


def test_temporary_label_in_macro_starts_from_outer_value(assemble_source):
    source = " org $2000\n?n = 0\n count\n.macro count\n.if ?n<3\n dta ?n\n?n++\n count\n.endif\n.endm"
    assert assemble_source(source).xex[6:].hex() == "000102"


def test_variables_are_allocated_at_end_of_include(assemble_source, write):
    write("part.asm", " .var count=7 .byte\n lda count")
    assert assemble_source(" org $2000\n icl 'part'\n rts").xex[6:].hex() == "ad03200760"


def test_data_without_origin_produces_raw_file(assemble_source):
    assert assemble_source(" dta 1,2,3").xex == b"\1\2\3"


def test_defines_select_conditional_branch(assemble_source):
    source = " org $2000\n.ifndef LIVES\n.def LIVES=3\n.endif\n dta LIVES"
    assert assemble_source(source).xex[6:] == b"\3"
    assert assemble_source(source, defines={"lives": 5}).xex[6:] == b"\5"


def test_concurrent_builds_restore_interpreter_settings(write):
    deep = " org $2000\n.macro down\n .if :1\n down :1-1\n .endif\n nop\n.endm\n down 300"
    sources = [write("short.asm", " org $2000\n :9000 dta #&1"), write("deep.asm", deep)] * 2
    before = sys.getrecursionlimit(), gc.isenabled()
    with ThreadPoolExecutor(2) as pool:
        assert [len(program.segments[0].data) for program in pool.map(assemble, sources)] == [9000, 301] * 2
    assert (sys.getrecursionlimit(), gc.isenabled()) == before
