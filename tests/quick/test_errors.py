"""The location and text of the compiler's errors and warnings."""

import random

import pytest

from retrokit import BuildError
from tests.support.quick_fuzzer import RandomProgram

PROLOGUE = "BYTE [ SCORE, I ]\nWORD [ W ]\nBYTE ARRAY [ A(4) ]\nCONST [ K=1 ]\nMAIN\n"  # statements start on line 6
ROUTINES = "PROC MOVE\nIN BYTE [ X, Y ]\nBEGIN\nI=0\nENDPROC\nINTER FRAME\nBEGIN\nENDVBI\n"


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("W=SCOER", "6:3: SCOER is not declared; did you mean SCORE?"),
        (".MOEV(1,2)", "6:1: there is no routine MOEV; did you mean MOVE?"),
        (".GRAPHICS(0)", "6:1: there is no routine GRAPHICS; it needs INCLUDE [ GRAPH.LIB ]"),
        ("W=STICK0", "6:3: STICK0 is not declared; INCLUDE [ ATARI.LIB ]"),
        ("PIKE(1,2)", "6:1: PIKE is not a command; did you mean POKE?"),
        ("W=PEAK(1)", "6:3: PEAK is not declared; did you mean PEEK?"),
        ("MOVE(1,2)", "6:1: MOVE is not a command; a PROC is called with a dot"),
        (".MOVE(1)", "6:1: .MOVE takes 2 arguments (X,Y), not 1"),
        ("W=.MOVE(1,2)", "6:3: .MOVE returns no value"),
        (".FRAME", "6:1: FRAME is an interrupt routine; install it with VBI"),
        ("DLI(FRAME)", "6:5: FRAME must be an INTER routine that ends with ENDDLI"),
        ("ADD(1,2)", "6:1: ADD is written ADD(a,b,result)"),
        ("ADD(1,2,3)", "6:9: this argument receives a result"),
        ("K=2", "6:1: K is a constant"),
        ("W=I*40", "6:4: this * starts a comment"),
        ("W=70000", "6:3: 70000 is larger than 65535"),
        ("W=(300*300)", "6:4: the value is 90000"),
        ("I(2)=0", "6:1: I is not an array"),
        ("A=5", "6:3: the array A takes text or another array"),
        ('I="x"', "6:3: text does not fit in a BYTE"),
        ('IF A="x" THEN I=0', "6:5: text cannot be compared"),
        ("DATA(A) [1,2,3,4,5]", "6:1: A has 4 bytes, but this list has 5"),
        ("JUMP(7)", "6:1: there is no label -7"),
        ("EXIT", "6:1: EXIT is outside any loop"),
        ("IF I=1\n  I=2", "6:1: this IF has no ENDIF before ENDMAIN on line 8"),
        ("IF I=1\n  IF I=2\n    I=3\nENDIF", "7:3: this IF has no ENDIF"),
        ("REPEAT\n  IF I=1\nUNTIL I=2", "7:3: this IF has no ENDIF before UNTIL on line 8"),
        ("WEND", "6:1: WEND without WHILE"),
        ("FOR I=0 TO 300\nNEXT", "6:12: I cannot hold 300"),
        ("FOR I=0 TO 3\nI+\nNEXT", "7:1: this changes I, the counter of the FOR on line 6"),
        ("FOR I=0 TO 3\n.MOVE(1,2)\nNEXT", "7:1: .MOVE changes I"),
        ("SELECT I\nCASE 1 TO 3\nCASE 2\nENDSELECT", "8:6: 2 already has a CASE, on line 7"),
        ("ASM\n  lda NOWHERE\nENDASM", "7:3: NOWHERE is not defined"),
        ("CLR($20,1)", "6:1: this writes to $2000, which holds the program's own A"),
        ("LOCATE(1,2)", "6:1: LOCATE is written LOCATE(result) or LOCATE(x,y,result)"),
        ("I=/I", "6:4: '/' takes a WORD variable, which I is not"),
        ("W=" + "(" * 60 + "1" + ")" * 60, "6:54: brackets nest deeper than the limit of 50"),
    ],
)
def test_invalid_statement_reports_one_error(collect_errors, statements, expected):
    (message,) = collect_errors(f"{PROLOGUE}{statements}\nENDMAIN\n{ROUTINES}")
    assert message.startswith(expected)


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("CONST [ A=B, B=A ]", "1:16: A depends on itself"),
        ("CONST [ A=1 ]\nBYTE [ A ]", "2:8: A is already declared, on line 1"),
        ("BYTE ARRAY [ A ]", "1:14: A needs a length"),
        ("BYTE ARRAY [ A=[256] ]", "1:17: 256 does not fit in a byte"),
        ("BYTE ARRAY [ A(1)=[1,2] ]", "1:19: A has length 1, but its initializer has 2 elements"),
        ("BYTE ARRAY [ A=[ 999 OF 999 OF 0 ] ]", "1:18: this list is longer than the limit"),
        ("BYTE ARRAY [ A(2)=B, B(2)=A ]", "1:14: the address of A depends on itself"),
        ("BYTE ARRAY [ A(9) ALIGN 3 ]", "1:25: ALIGN takes a power of two"),
        ("BYTE ARRAY [ A(50000) ]", "1:14: the program exceeds its memory ($2000 to $BBFF): A needs 50,000 bytes"),
        ("MEMORY [ $2000 TO $2003 ]\nBYTE ARRAY [ A(4) ]", "3:1: the program exceeds its memory ($2000 to $2003) by"),
        ("MEMORY [ $2000 TO $DFFF ]", "1:10: a range of MEMORY must lie within"),
        ("BYTE [ A=$2000 ]", "1:8: A is at $2000, which holds the program's own code"),
        ("INCLUDE [ GRAF.LIB ]", "1:11: cannot find the file GRAF.LIB; did you mean GRAPH.LIB?"),
        ("BYTE [ A, B", "1:6: this '[' is never closed"),
    ],
)
def test_invalid_declaration_reports_error(collect_errors, declarations, expected):
    assert collect_errors(f"{declarations}\nMAIN\nENDMAIN\n")[0].startswith(expected)


def test_build_reports_all_errors_in_source_order(collect_errors):
    messages = collect_errors(f"{PROLOGUE}W=)\nX=Y\nIF Z=1\nPIKE\nENDMAIN\nPROC P\nBEGIN\n.Q\nENDPROC\n")
    assert [message.split(": ")[0] for message in messages] == ["6:3", "7:1", "7:3", "8:1", "8:4", "9:1", "13:1"]


def test_empty_file_reports_missing_main(collect_errors):
    assert collect_errors("") == ["1:1: there is no MAIN: a program runs from MAIN to ENDMAIN"]


def test_program_beyond_legacy_memory_is_warned(compile_text):
    (warning,) = compile_text("BYTE ARRAY [ A(21000) ]\nMAIN\nENDMAIN").warnings
    assert "past $6FFF" in warning.message


def test_mutated_source_raises_only_build_error(compile_text):
    rng = random.Random(1)
    source = RandomProgram(3, statement_count=2, has_handlers=True).source.replace("1023", "9").replace("511 ]", "9 ]")
    failure_count = 0
    for _ in range(40):
        offset, copy_offset = rng.randrange(len(source)), rng.randrange(len(source))
        try:
            compile_text(
                source[:offset]
                + source[copy_offset : copy_offset + rng.randrange(9)]
                + source[offset + rng.randrange(9) :]
            )
        except BuildError as error:
            failure_count += 1
            assert all(diagnostic.location.line <= source.count("\n") + 9 for diagnostic in error.diagnostics)
    assert failure_count > 20
