"""Statements whose operands alias or clobber each other, and values at the limits of their types."""

import pytest

PROGRAM = """
INCLUDE [ GRAPH.LIB ]
CONST [ BACK=-1 ]
BYTE [ A, B, I, J, LOW=$600, COLUMN=85 ]
WORD [ V, W, BOTH=$600 ]
SIGNED BYTE [ S ]
BYTE ARRAY [ MAP(40), TREE="++..+.+.." ]
ARRAY [ T(8), U(8), LOWEST(200)=$F0 ]
WORD ARRAY [ PAIRS=[$1234,$5678] ]
MAIN
{}
ENDMAIN
PROC SAME
IN BYTE [ N ]
OUT BYTE [ RESULT ]
BEGIN
  RETURN N
ENDPROC
PROC LEAVES
OUT WORD [ COUNT ]
BEGIN
  I+
  IF TREE(I-1)='.' THEN RETURN 100
  RETURN .LEAVES+.LEAVES
ENDPROC
PROC TURN
IN BYTE [ DEPTH ]
OUT BYTE [ FIRST, SECOND ]
BEGIN
  FIRST=1
  SECOND=2
  IF DEPTH THEN .TURN(0,SECOND,FIRST)
ENDPROC
PROC SWAP
IN ARRAY [ ONE(4), TWO(4) ]
   BYTE [ DEPTH ]
BEGIN
  IF DEPTH THEN .SWAP(TWO,ONE,DEPTH-1)
  ?(ONE,TWO);
ENDPROC
PROC WORDS
IN BYTE [ DEPTH ]
OUT ARRAY [ ONE(4), TWO(4) ]
BEGIN
  ONE="ab"
  TWO="cd"
  IF DEPTH THEN .WORDS(0,TWO,ONE)
ENDPROC
PROC PLACED
IN BYTE [ FIRST=$601, SECOND=$602 ]
BEGIN
  ?(FIRST,SECOND)
ENDPROC
"""


def make_source(statements):
    return PROGRAM.format(statements.replace("; ", "\n"))


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("REPEAT; A=.SAME(7); UNTIL .SAME(1); ?(A)", "7"),
        ("I=1; PAIRS(I)=(PAIRS(I)<<8)|(PAIRS(I)>>8); ?(PAIRS(1))", str(0x7856)),
        ("W=PAIRS; DPOKE(W+1,DPEEK(W)); ?(DPEEK(W+1))", str(0x1234)),
        ("LOW=3; BOTH=LOW<<8; ?(BOTH)", "768"),
        ("?(.LEAVES)", "500"),
        ("W=45000; SELECT SIGNED(W); CASE 40000 TO 44000; ?(1); ELSE; ?(2); ENDSELECT", "2"),
        (".TURN(1,A,B); ?(A,B)", "21"),
        ("POKE($604,9); FOR W=$300 TO $302; A=PEEK(W+W); NEXT; ?(A)", "9"),
        ("MAP(2)=5; S=-2; ?(MAP((S&$FFFE)+4))", "5"),
        ("W=$FFFF; ?(W&~$FF00,~$8000)", "25532767"),
        ("B=1; SELECT A-B; CASE -1 TO 1; ?(1); ELSE; ?(2); ENDSELECT", "1"),
        ("B=255; SELECT B; CASE -200 TO 1; ?(1); ELSE; ?(2); ENDSELECT", "1"),
        ("S=5; SELECT S; CASE 0 TO 65535; ?(1); ELSE; ?(2); ENDSELECT", "1"),
        ("SELECT BACK; CASE -2 TO 2; ?(1); ELSE; ?(2); ENDSELECT", "1"),
        ("B=255; IF A; SIGN; ELSEIF B<0; ?(1); ENDIF; UNSIGN", "1"),
        ("V=1; FOR W=0 TO V+V-5; A+; NEXT; FOR W=0 TO V-300; A+; NEXT; ?(A)", "0"),
        ("W=300; FOR I=0 TO W; V+; NEXT; ?(V)", "256"),
        ('.SWAP("ab","cd",1)', "cdabcdab"),
        (".WORDS(1,T,U); ?(T,U)", "cdab"),
        ("POKE($601,7); .PLACED(1,PEEK($601))", "17"),
        ('T="ab"; T(2)=T; ?(T)', "abab"),
        ("FILL(T,8,'t'); FILL(U,8,'u'); MAP=T; ?(MAP); MAP=U; ?(MAP)", "tttttttt|uuuuuuuu"),
        ("COLUMN=1; POS(9,COLUMN); ?(1)", "|1"),
        ("I=$30; LOWEST(I)=7; ?(PEEK($120)); FILL($FE,40,9); ?(PEEK($120),PEEK(I+$F0))", "7|99"),
        ("INLINE [ $A9,5,$38 ]; INLINE [ $69,1 ]; REGA(A); ?(A)", "7"),
        ("SIGN; I=220; POKE(I,5); DPEEK(I,W); ?(PEEK(220),LO(W))", "55"),
        ('T="abcdefg"; A=1; BMOVE(T,$80,8); ?(A); BMOVE($80,U,8); ?(U)', "1|abcdefg"),
        ("FOR I=((B+50000)*-200)+V TO 2; ?(I);; NEXT; FOR I=254 TO ((B+50000)*200)+V; ?(I);; NEXT", "012254255"),
        ("B=2; FOR I=B-5 TO B+1; ?(I);; NEXT", "0123"),
    ],
)
def test_aliasing_statement_prints_expected_output(capture_output, statements, expected):
    assert capture_output(make_source(statements)) == expected


@pytest.mark.parametrize("index", ["(I*J)", "(I*4)/J", ".SAME((I*J))"])
def test_locate_result_survives_index_computation(run_program, index):
    atari = run_program(make_source(f".GRAPHICS(7); COLOR(2); PLOT(9,9); I=3; J=2; LOCATE(.SAME(9),9,MAP({index}))"))
    assert atari.memory["MAP"][6] == 2


def test_input_result_survives_index_computation(start_program):
    atari = start_program(make_source("I=3; J=2; INPUT(MAP((I*J)))"))
    atari.run(5)
    atari.keyboard.type("42\n")
    atari.run(10)
    assert atari.memory["MAP"][6] == 42


def test_sound_arguments_use_separate_call_results(start_program):
    atari = start_program(make_source("SOUND(.SAME(2),.SAME(99),5,8)"))
    atari.run(3)
    assert atari.core.chip_registers()["pokey"]["audf3"] == 99


@pytest.mark.parametrize("screen", ["SCREEN(2048)=$4000", "SCREEN(2048) ALIGN $4000"])
def test_initializer_stores_address_byte_as_one_byte(run_program, screen):
    items = "HI(SCREEN)+2, HI(SCREEN)-1, SCREEN&255, (SCREEN/256), PAGE, SCREEN+1, (SCREEN&$FF00)|7"
    atari = run_program(f"CONST [ PAGE=HI(SCREEN) ]\nBYTE ARRAY [ {screen}, LIST=[ {items} ] ]\nMAIN\nENDMAIN")
    assert list(atari.memory["LIST"]) == [0x42, 0x3F, 0, 0x40, 0x40, 1, 0x40, 7, 0x40]
