"""Interrupt handlers: their installation, the state that they save, and their isolation from the main program."""

from pathlib import Path

import pytest

from retrokit import Atari, build
from retrokit.analysis.checker.checker import Checker

EXAMPLE = Path(__file__).parents[2] / "asm" / "examples" / "zero_page_bug.qik"
MESSAGE = "NOTHING EVER WRITES TO THIS MESSAGE"
# A display list with a DLI on each of 24 lines.
DISPLAY = """
INCLUDE [ ATARI.LIB ]
BYTE ARRAY [ LIST=[ 3 OF $70, 24 OF $F0, $41,LIST ] WITHIN 1024 ]
"""


def run_zero_page_example(**options):
    """Run the example for two seconds with the build `options`, and return its message row."""
    atari = Atari(build(EXAMPLE, **options))
    atari.run(100)
    assert atari.screen.text()[10] == "#" * 40
    assert atari.memory["LETTER"] or atari.memory["COLUMN"]  # the VBI has run
    return atari.screen.text()[20].strip()


def test_classic_build_has_zero_page_bug():
    assert run_zero_page_example(classic=True).count("#") >= 3


def test_page_six_copy_fixes_zero_page_bug():
    assert run_zero_page_example(classic=True, defines={"CURE": 1}) == MESSAGE


@pytest.mark.parametrize("has_fix", [0, 1])
def test_default_build_has_no_zero_page_bug(has_fix):
    assert run_zero_page_example(defines={"CURE": has_fix}) == MESSAGE


@pytest.mark.parametrize("classic", [False, True])
def test_zero_page_restore_preserves_handler_writes(start_program, classic):
    source = """BYTE; [; N,LOW,SIX; ]; WORD; [; FROM,BACK,P,COUNT; ]
    MAIN; SIX=6; FROM=100; BACK=1536; P=$9000; VBI(V); REPEAT; POKE(P,1); UNTIL N=50; VBI(OFF); ENDMAIN
    INTER V; BEGIN; PLAYER(SIX,0,156,FROM); COUNT+; N+; POKE(COUNT,0); PLAYER(LOW,100,156,BACK); ENDVBI
    INTER OFF; BEGIN; ENDVBI""".replace("POKE(COUNT,0)", "PEEK(COUNT,LOW); LOW=0")
    atari = start_program(source.replace("; ", "\n"), classic=classic)
    atari.run(60)
    assert atari.memory["COUNT"] == 50


@pytest.mark.parametrize(("save_command", "is_safe"), [("IPUSH; ZPUSH", True), ("", False)])
def test_classic_ipush_and_zpush_protect_arithmetic(start_program, save_command, is_safe):
    source = f"""BYTE; [; A,B,WRONG; ]; WORD; [; W,V; ]
    MAIN; A=200; B=3; VBI(FRAME); REPEAT; MULT(A,A,W); IF W<>40000; WRONG=1; ENDIF; UNTIL 1=0; ENDMAIN
    INTER FRAME; BEGIN; {save_command}; MULT(B,B,V); {save_command.replace("PUSH", "PULL")}; ENDVBI"""
    atari = start_program(source.replace("; ", "\n"), classic=True)
    atari.run(50)
    assert (atari.memory["V"], atari.memory["WRONG"]) == (9, not is_safe)


def test_dli_saves_only_used_registers(compile_text):
    built = compile_text(
        DISPLAY + "MAIN\nDLI(SKY)\nENDMAIN\nINTER SKY\nBEGIN\nPUSH\nZPUSH\nCOLBK=6\nZPULL\nPULL\nENDDLI"
    )
    assert bytes.fromhex("48 a906 8d1ad0 68 40") in built.xex


def test_handler_switch_never_tears_vector(start_program):
    padding = "COLPF0=RANDOM\n" * 50  # so that no two handlers share a page
    handlers = [
        f"INTER {name}\nBEGIN\n{name}S+\n{switch}\nRETURN\n-1\n{padding}END{kind}\n"
        for name, kind, switch in [
            ("A", "VBI", "DLI(C)"),
            ("B", "VBI", "DLI(D)"),
            ("C", "DLI", "DLI(D)\nVBI(A)"),
            ("D", "DLI", "DLI(C)\nVBI(B)"),
        ]
    ]
    main = "MAIN\nSDLSTL=LIST\nREPEAT\nVBI(A)\nDLI(C)\nVBI(B)\nDLI(D)\nUNTIL 0\nENDMAIN\n"
    atari = start_program(f"{DISPLAY}WORD [ AS, BS, CS, DS ]\n{main}{''.join(handlers)}")
    atari.run(3)
    initial_counts = [atari.memory[name] for name in ("AS", "BS", "CS", "DS")]
    atari.run(1000)
    vbi_a_count, vbi_b_count, dli_c_count, dli_d_count = (
        atari.memory[name] - initial_count
        for name, initial_count in zip(("AS", "BS", "CS", "DS"), initial_counts, strict=True)
    )
    assert (vbi_a_count + vbi_b_count, dli_c_count + dli_d_count) == (1000, 24000)
    assert min(vbi_a_count, vbi_b_count, dli_c_count, dli_d_count) > 0


SHARED = """
PROC SUM_TO
IN BYTE [ N ]
OUT WORD [ SUM ]
LOCAL BYTE [ I, ODD ]
      BYTE ARRAY [ WORK(20) ]
BEGIN
  IF N&1 THEN ODD=N
  FOR I=0 TO N
    WORK(I)=(I*N)
  NEXT
  SUM=0
  FOR I=0 TO N
    SUM+=WORK(I)/N
  NEXT
  IF N&1 AND ODD<>N THEN SUM=0
ENDPROC

PROC TICKET
OUT BYTE [ NUMBER ]
BEGIN
  NUMBER+
ENDPROC

PROC REMEMBER
IN BYTE [ NEW ]
OUT BYTE [ OLD ]
LOCAL BYTE [ KEPT ]
BEGIN
  IF NEW THEN KEPT=NEW
  OLD=KEPT
ENDPROC
"""


def test_proc_is_reentrant_across_all_contexts(start_program):
    atari = start_program(f"""{DISPLAY}
        BYTE [ WRONG, TICKETS, RECALLED, FIRST ]
        MAIN
          FIRST=.TICKET+.REMEMBER(42)
          LIST(10)=$41
          DPOKE(LIST+11,LIST)
          FILL(LIST+4,6,$70)
          SDLSTL=LIST
          VBI(FRAME)
          DLI(LINE)
          REPEAT
            IF .SUM_TO(15)<>120 THEN WRONG=1
          UNTIL 0
        ENDMAIN
        INTER FRAME
        BEGIN
          TICKETS=.TICKET
          RECALLED=.REMEMBER(0)
          IF .SUM_TO(13)<>91 OR .SUM_TO(14)<>105 OR .SUM_TO(15)<>120 THEN WRONG=2
        ENDVBI
        INTER LINE
        BEGIN
          IF .SUM_TO(3)<>6 THEN WRONG=3
        ENDDLI
        {SHARED}""")
    checker = Checker(atari)
    atari.run(60)
    assert (atari.memory["WRONG"], atari.memory["RECALLED"]) == (0, 42)
    assert atari.memory["TICKETS"] == atari.memory["TICKET@VBI.NUMBER"] > 55
    assert {"SUM_TO", "SUM_TO@VBI", "SUM_TO@DLI"} <= {routine.name for routine in atari.program.routines}
    assert not checker.findings


def test_handler_prints_concurrently_with_main(start_program):
    atari = start_program("""
        WORD [ FRAMES, I ]
        BYTE [ CURSOR_OFF=752 ]
        MAIN
          CURSOR_OFF=1
          VBI(CLOCK)
          FOR I=1 TO 20
            POS(2,I)
            ?("line ",(I*1000)," of the main program");
          NEXT
          VBI(NOTHING)
        ENDMAIN
        INTER CLOCK
        BEGIN
          FRAMES+
          POS(2,22)
          ?("frame ",FRAMES);
        ENDVBI
        INTER NOTHING
        BEGIN
        ENDVBI
    """)
    atari.run(200)
    rows = [row.strip() for row in atari.screen.text()]
    assert atari.memory["FRAMES"] > 5
    assert rows[1:23] == [
        *(f"line {row}000 of the main program" for row in range(1, 21)),
        "",
        f"frame {atari.memory['FRAMES']}",
    ]


def test_handler_draws_concurrently_with_main(start_program):
    atari = start_program("""
        INCLUDE [ GRAPH.LIB ]
        BYTE [ X, DONE ]
        MAIN
          .GRAPHICS(7+16)
          VBI(DOTS)
          COLOR(1)
          .BOX(0,0,159,39)
          DONE=1
        ENDMAIN
        INTER DOTS
        BEGIN
          COLOR(3)
          IF X<160 THEN PLOT(X,50)
          IF X<160 THEN X+
        ENDVBI
    """)
    atari.run(400)
    screen = atari.memory[atari.memory.word("SAVMSC") :][: 96 * 40]
    assert screen == b"\x55" * 1600 + bytes(400) + b"\xff" * 40 + bytes(45 * 40)


def test_dli_clears_decimal_mode(start_program):
    atari = start_program(
        DISPLAY + "BYTE [ N=[9], SUM ]\nMAIN\nSDLSTL=LIST\nDLI(LINE)\nASM\nsed\njmp *\nENDASM\nENDMAIN\n"
        "INTER LINE\nBEGIN\nSUM=N+N\nENDDLI"
    )
    atari.run(3)
    assert atari.memory["SUM"] == 18


def test_dli_saves_register_of_undocumented_instruction(start_program):
    atari = start_program(
        DISPLAY + "MAIN\nSDLSTL=LIST\nDLI(LINE)\nASM\nldx #7\njmp *\nENDASM\nENDMAIN\n"
        "INTER LINE\nBEGIN\nASM\nlax RTCLOK\nENDASM\nENDDLI"
    )
    atari.run(3)
    assert atari.cpu.x == 7


def test_io_restore_preserves_handler_write_to_atract(start_program):
    atari = start_program(
        'INCLUDE [ ATARI.LIB ]\nMAIN\n?("main")\nATRACT=99\nVBI(FRAME)\nENDMAIN\n'
        'INTER FRAME\nBEGIN\nATRACT=0\nPOS(5,5)\n?("vbi")\nENDVBI'
    )
    atari.run(10)
    assert atari.memory["ATRACT"] == 0


@pytest.mark.parametrize(("local_declaration", "warning_lines"), [("", [11]), ("LOCAL BYTE [ I ]", [])])
def test_for_counter_written_by_handler_is_warned(compile_text, local_declaration, warning_lines):
    program = compile_text(
        "BYTE [ I ]\nMAIN\nVBI(FRAME)\n.COUNT\nENDMAIN\n\n\n"
        f"PROC COUNT\n{local_declaration}\nBEGIN\nFOR I=0 TO 9\nNEXT\nENDPROC\nINTER FRAME\nBEGIN\n.COUNT\nENDVBI"
    )
    assert [warning.location.line for warning in program.warnings] == warning_lines


def test_loop_carried_local_is_private_to_context(start_program):
    atari = start_program("""
        BYTE [ WRONG, ROUNDS ]
        MAIN
          VBI(FRAME)
          REPEAT
            .RISE(0)
            ROUNDS=1
          UNTIL 0
        ENDMAIN
        PROC RISE
        IN BYTE [ FIRST ]
        LOCAL BYTE [ I, PREVIOUS ]
        BEGIN
          FOR I=FIRST TO FIRST+20
            IF I>FIRST AND PREVIOUS<>I-1 THEN WRONG=1
            PREVIOUS=I
          NEXT
        ENDPROC
        INTER FRAME
        BEGIN
          .RISE(100)
        ENDVBI
    """)
    atari.run(50)
    assert (atari.memory["ROUNDS"], atari.memory["WRONG"]) == (1, 0)
