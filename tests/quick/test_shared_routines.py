"""A PROC that both the main program and a handler call behaves as if only the main program called it."""

import pytest

PROGRAM = """
WORD [ IN_MAIN, IN_VBI ]
MAIN
  VBI(FRAME)
  REPEAT
    IN_MAIN=.SAME(1234)
  UNTIL 0
ENDMAIN
INTER FRAME
BEGIN
  IN_VBI=.SAME(4321)
ENDVBI
PROC SAME
IN WORD [ N ]
OUT WORD [ RESULT ]
LOCAL WORD [ P ]
BEGIN
{}
ENDPROC
"""


@pytest.mark.parametrize(
    "body",
    [
        "ASM\n mwa N RESULT\nENDASM",
        "VADR(N,P)\nDPEEK(P,RESULT)",
        "BMOVE(ADR(N),ADR(RESULT),2)",
        "INLINE [ $AD,N, $8D,RESULT ]\nRESULT=LO(RESULT)+(N&$FF00)",
        "P=N\nASM\n mwa P RESULT\nENDASM",
    ],
)
def test_parameter_accessed_by_address_receives_argument(start_program, body):
    atari = start_program(PROGRAM.format(body))
    atari.run(3)
    assert (atari.memory["IN_MAIN"], atari.memory["IN_VBI"]) == (1234, 4321)


@pytest.mark.parametrize(
    ("local", "body"),
    [
        ("BYTE [ HIGH=ADR(P)+1 ]", "P=N; {wait}; RESULT=(HIGH*256)+LO(N)"),
        ("BYTE [ LOW=ADR(P), HIGH=ADR(P)+1 ]", "LOW=N; HIGH=HI(N); {wait}; RESULT=P"),
        ("WORD ARRAY [ TABLE=[ADR(P)] ]", "P=N; {wait}; RESULT=DPEEK(TABLE(0))"),
        ("WORD ARRAY [ TABLE(1) ]", "P=N; DATA(TABLE) [ ADR(P) ]; {wait}; RESULT=DPEEK(TABLE(0))"),
        ("WORD ARRAY [ BUFFER=[0,7] ]", "BUFFER(0)=N; {wait}; RESULT=BUFFER(0)+BUFFER(1)-7"),
    ],
)
def test_aliased_local_is_private_to_context(start_program, local, body):
    source = PROGRAM.replace("BEGIN\n{}", f"{local}\nBYTE [ I ]\nBEGIN\n{body}").format(wait="FOR I=1 TO 99; NEXT")
    atari = start_program(source.replace("IN_MAIN=", "IN_MAIN|=").replace("IN_VBI=", "IN_VBI|=").replace("; ", "\n"))
    atari.run(20)
    assert (atari.memory["IN_MAIN"], atari.memory["IN_VBI"]) == (1234, 4321)


STATIC_LOCAL_PROGRAM = """
BYTE [ WRONG, FRAMES ]
MAIN
  VBI(FRAME)
  REPEAT
    {main}
  UNTIL 0
ENDMAIN
INTER FRAME
BEGIN
  FRAMES+
  {handler}
ENDVBI
PROC WORK
IN BYTE [ N ]
OUT BYTE [ RESULT ]
LOCAL BYTE [ I, KEPT ]
BEGIN
{body}
ENDPROC
"""
WAIT = "FOR I=1 TO 50; NEXT"


@pytest.mark.parametrize(
    ("body", "main", "handler"),
    [
        pytest.param(
            f"KEPT+=N; {WAIT}; RESULT=KEPT; KEPT=0",
            "IF .WORK(3)<>3 THEN WRONG=1",
            "IF .WORK(5)<>5 THEN WRONG=2",
            id="intermediate value is private",
        ),
        pytest.param(
            f"RESULT=KEPT; {WAIT}; IF N THEN KEPT=N",
            ".WORK(0)",
            "IF .WORK(FRAMES)<>FRAMES-1 THEN WRONG=1",
            id="read-only call does not write back",
        ),
        pytest.param(
            f"IF N THEN KEPT+; IF N=0 THEN KEPT+; IF N=0 THEN KEPT-; {WAIT}; RESULT=KEPT",
            ".WORK(0)",
            "IF .WORK(1)<FRAMES THEN WRONG=1",
            id="counter loses no increment",
        ),
        pytest.param(
            f"IF KEPT THEN WRONG=N; KEPT=1; {WAIT}; KEPT=0",
            ".WORK(1)",
            ".WORK(2)",
            id="flag is private until the call ends",
        ),
        pytest.param(
            "IF N=3 THEN KEPT=0; KEPT+=N; IF N THEN .WORK(N-1); RESULT=KEPT",
            "IF .WORK(3)<>6 THEN WRONG=1",
            "IF .WORK(3)<>6 THEN WRONG=2",
            id="recursive call shares copy",
        ),
    ],
)
def test_static_local_is_consistent_under_interrupts(start_program, body, main, handler):
    atari = start_program(STATIC_LOCAL_PROGRAM.format(body=body, main=main, handler=handler).replace("; ", "\n"))
    atari.run(40)
    assert atari.memory["FRAMES"] > 30
    assert atari.memory["WRONG"] == 0


def test_static_word_is_never_torn(start_program):
    body = "IF KEPT<>0 AND KEPT<>$FFFF THEN WRONG=1; KEPT=~KEPT"
    source = STATIC_LOCAL_PROGRAM.replace("BYTE [ I, KEPT ]", "WORD [ KEPT ]").format(
        body=body, main=".WORK(0)", handler=".WORK(0)"
    )
    atari = start_program(source.replace("; ", "\n"))
    atari.run(250)
    assert atari.memory["FRAMES"] > 240
    assert atari.memory["WRONG"] == 0


FILLED_ONCE = 'IF READY=0; T="abc"; READY=1; ENDIF; '


@pytest.mark.parametrize(
    "statements",
    [
        'IF READY=1; JUMP(1); ENDIF; T="abc"; READY=1; -1; FOUND=T(1)',
        'IF READY=0; JUMP(2); ENDIF; JUMP(1); -2; T="abc"; READY=1; -1; FOUND=T(1)',
        FILLED_ONCE + "U=T; FOUND=U(1)",
        FILLED_ONCE + "PLAYER(6,0,4,T); PEEK($601,FOUND)",
        FILLED_ONCE + "DPOKE($610,4); BMOVE(T,$600,DPEEK($610)); PEEK($601,FOUND)",
        FILLED_ONCE + "POS(0,0); ?(T); FOUND=PEEK(DPEEK(88)+1); POS(0,0); ?(123)",
    ],
)
def test_array_initialized_by_first_call_is_shared(start_program, statements):
    routine = f"PROC LOOK; OUT BYTE [ FOUND ]; LOCAL BYTE [ READY ]; ARRAY [ T(4), U(4) ]; BEGIN; {statements}; ENDPROC"
    main = "BYTE [ FIRST, LATER ]; MAIN; .LOOK(FIRST); VBI(FRAME); REPEAT; UNTIL 0; ENDMAIN"
    atari = start_program(f"{main}; {routine}; INTER FRAME; BEGIN; .LOOK(LATER); ENDVBI".replace("; ", "\n"))
    atari.run(8)
    assert atari.memory["FIRST"] == atari.memory["LATER"] == ord("b")


def test_array_filled_by_jump_loop_is_private_to_context(start_program):
    fill = "I=0; -1; IF I=200; JUMP(2); ENDIF; T(I)=N; I+; JUMP(1); -2; IF T(0)<>N; CLOBBERED=1; ENDIF"
    routine = f"PROC WORK; IN BYTE [ N ]; LOCAL BYTE [ I ]; ARRAY [ T(200) ]; BEGIN; {fill}; ENDPROC"
    main = "BYTE [ CLOBBERED ]; MAIN; VBI(FRAME); REPEAT; .WORK(1); UNTIL 0; ENDMAIN"
    atari = start_program(f"{main}; {routine}; INTER FRAME; BEGIN; .WORK(2); ENDVBI".replace("; ", "\n"))
    atari.run(20)
    assert atari.memory["CLOBBERED"] == 0
