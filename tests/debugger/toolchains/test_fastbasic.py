"""A program with FastBasic's labels, as bytecode for a minimal interpreter with the same fetch instruction."""

import os

import pytest

from retrokit import Atari, build
from retrokit.analysis.coverage import Coverage
from retrokit.analysis.profiler.profiler import Profiler
from retrokit.formats import labels
from retrokit.harness.media import open_program

SOURCE = """\
DO
  EXEC lose
  ' a comment
  DEC score
LOOP
PROC lose
  DEC score
ENDPROC
PROC unused
ENDPROC
"""
INTERPRETER = """
        org $80
__INTERP_RUN__
next_ins_incsp      inc $f0
next_instruction    ldy interpreter_cptr:bytecode_start
                    inw interpreter_cptr
                    mva handlers,y target
                    jmp target:call
__INTERP_SIZE__ = *-__INTERP_RUN__

        org $2000
__RUNTIME_RUN__
handlers    dta l(decrement,call,jump,return)
decrement   dew fb_var_SCORE
            jmp next_ins_incsp
call        ldx interpreter_cptr
            inx
            txa
            pha
            pha
jump        ldy #0
            mva (interpreter_cptr),y interpreter_cptr
            jmp next_instruction
return      pla
            pla
            sta interpreter_cptr
            jmp next_instruction
__RUNTIME_SIZE__ = *-__RUNTIME_RUN__

bytecode_start
@FastBasic_LINE_1
@FastBasic_LINE_2   dta 1,l(fb_lbl_LOSE)
@FastBasic_LINE_4   dta 0
@FastBasic_LINE_5   dta 2,l(bytecode_start)
@FastBasic_LINE_6
fb_lbl_LOSE
@FastBasic_LINE_7   dta 0
@FastBasic_LINE_8   dta 3
fb_lbl_UNUSED
@FastBasic_LINE_10  dta 3
fb_var_SCORE = $600
        run next_instruction
"""


@pytest.fixture
def binary(write):
    program = build(write("interpreter.asm", INTERPRETER))
    write("game.bas", SOURCE)
    write("game.lbl", labels.serialize_labels(program.symbols, ".lbl"))
    return write("game.xex", program.xex)


@pytest.fixture
def debugger(attach_debugger, binary):
    debugger = attach_debugger(Atari(binary))
    debugger("break game.bas:5", "continue", "delete 1")
    return debugger


def test_step_enters_and_leaves_procedure(debugger):
    assert debugger.collect_lines(*["step"] * 4) == ["EXEC lose", "DEC score", "ENDPROC", "DEC score"]


def test_next_steps_over_procedure_in_both_directions(debugger):
    lines = debugger.collect_lines("next", "next", "next", "reverse-next", "reverse-next")
    assert lines == ["EXEC lose", "DEC score", "LOOP", "DEC score", "EXEC lose"]


def test_call_stack_has_procedures(debugger):
    debugger("break lose", "continue")
    assert debugger.frame_names == ["LOSE", "MAIN"]


def test_variable_is_signed_word(debugger):
    assert debugger.atari.memory["score"] == -2


def test_coverage_counts_bytecode_lines(binary):
    atari, coverage = Atari(binary), Coverage()
    with coverage.attach(atari):
        atari.run(1)
    (line_counts,) = coverage.get_line_counts().values()
    assert {line_number: count > 0 for line_number, count in line_counts.items()} == {
        **dict.fromkeys((2, 4, 5, 7, 8), True),
        10: False,
    }


def test_profile_counts_one_call_per_exec(binary):
    atari = Atari(binary)
    profiler = Profiler(atari)
    atari.run(2)
    (cost,) = [cost for cost in profiler.result().routines if cost.address == atari.program.symbols["LOSE"]]
    assert cost.call_count == pytest.approx(-atari.memory["score"] / 2, abs=1)


def test_source_with_other_name_is_found_by_its_names(binary, write):
    binary.with_suffix(".bas").rename(binary.with_name("main.bas"))
    write("other.bas", "PRINT 1")
    assert open_program(binary).program.spans[0].location.path.endswith("main.bas")


def test_edited_source_loses_its_lines_with_notice(binary):
    os.utime(binary.with_suffix(".bas"), (2**31, 2**31))
    medium = open_program(binary)
    assert "game.bas has changed since game.lbl was written" in medium.notices[0]
    assert not medium.program.spans


def test_gui_has_no_cycles_column(debugger, open_panes):
    panes = open_panes(debugger)
    number, comment = panes.find_text("3"), panes.find_text("' a comment")
    assert round((comment.x - number.x) / panes.character_width) == len("   3   ")
