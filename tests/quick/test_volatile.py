"""A hardware register, or a variable that a handler writes, is accessed once for each occurrence in the source."""

import re

import pytest

from retrokit.machine.core import TraceMode

DECLARATIONS = {"placed": "BYTE [ R=$D20A, O=$D01A ]", "zero page": "BYTE [ R=$D0, O=$D1 ]", "shared": "BYTE [ R, O ]"}
PROGRAM = """
{declaration}
BYTE [ B, C ]
WORD [ V, W ]
ARRAY [ A(255), T(4), PAD(255)=$8000 ]
MAIN
{mode}
{statements}
ENDMAIN
PROC TWO
IN BYTE [ X ]
WORD [ Y ]
OUT BYTE [ Z ]
BEGIN
ENDPROC
PROC UNUSED
BEGIN
VBI(OTHER)
ENDPROC
INTER OTHER
BEGIN
R=1
O=1
ENDVBI
"""
# R is the variable that is read, and O the one that is written.
STATEMENTS = """
B=R; C=R; W=R; V=R | O=1; O=1; B=1; O=B; O=B | O=R; O=R | O=W | ADD(R,R,O) | ADD(R,R,W) | SUB(R,R,W) | SUB(W,R,O)
ADD(R,0,O) | MULT(R,3,O) | MULT(R,40,W) | MULT(R,R,W) | MULT(W,R,W) | MULT(R,255,W) | MULT(R,-1,W) | DIV(R,R,O)
DIV(R,4,W) | DIV(R,7,W) | DIV(W,R,W) | AND(R,R,O) | AND(R,255,W) | OR(R,W,W) | EOR(R,-1,W) | EOR(R,R,O)
IF R=R; ENDIF; O=0 | IF R<R; B=1; ENDIF | IF R>5; B=1; ENDIF; IF R>5; B=2; ENDIF | W=5; IF R<W; B=1; ENDIF
W=5; IF W>=R; B=1; ENDIF | IF R=W; B=1; ENDIF | IF R<1; B=1; ENDIF; B=R | B=R; IF R=0; C=1; ENDIF
W=A(R) | A(R)=W | A(R)=R | O=A(R) | A(R)=1000 | A(R)=T | A(R)="AB" | PAD(R)=PAD(R) | A(R)+ | ADD(A(R),1,A(R))
POKE($8000,R) | DPOKE($8000,R) | PEEK(R,O) | DPEEK(R,W) | DPEEK(R,O) | PLAYER($80,R,R,A) | PLAYER($80,0,3,R)
BMOVE(A,PAD,R) | BMOVE(R,PAD,9) | FILL(PAD,R,R) | SETCOL(1,R,R) | SOUND(R,R,R,R) | SYNC(R) | POS(R,R); POS(2,2)
CALL(R,R,R,$E4C0); REGA(O) | .TWO(R,R,O) | ?(R,R) | COLOR(R) | CHARSET(R) | BPUT(1,R,A) | VADR(A,O)
SELECT R; CASE 1; B=1; CASE 5 TO 9; B=2; ENDSELECT | FOR W=R TO R STEP 3; NEXT | FOR B=R-W-V TO R STEP 7; NEXT
W=ABS(R-R) | B=MIN(R,R) | W=MAX(R,W) | W=R<<R | W=R>>3 | W=R MOD 10 | W=(R*R)-(R<R)
"""


@pytest.mark.parametrize("mode", ["UNSIGN", "SIGN"])
@pytest.mark.parametrize("kind", DECLARATIONS)
def test_volatile_occurrence_generates_one_bus_access(start_program, kind, mode):
    cases = [case.strip() for line in STATEMENTS.strip().splitlines() for case in line.split(" | ")]
    statements = "\n".join(f"POKE($600,{number})\n{case}" for number, case in enumerate(cases)).replace("; ", "\n")
    atari = start_program(PROGRAM.format(declaration=DECLARATIONS[kind], mode=mode, statements=statements))
    source, target = (atari.program.symbols[name] for name in "RO")
    atari.run_until("MAIN")
    atari.core.set_trace_mode(TraceMode.FULL)
    counts = []
    while atari.status == "running":
        atari.run_to(atari.cycles + 5000)
        for entry in atari.core.drain_trace():
            if entry["address"] == 0x600:
                counts.append([0, 0])
            elif entry["address"] in (source, target) and entry["pc"] < 0xC000:
                counts[-1][(source, target).index(entry["address"])] += 1
    expected = {case: [len(re.findall(rf"\b{name}\b", case)) for name in "RO"] for case in cases}
    assert dict(zip(cases, counts, strict=True)) == expected
