"""The effect of each optimization pass on the IR."""

import re

import pytest

from retrokit.quick.ir.instructions import Instruction
from retrokit.quick.ir.printer import format_function
from retrokit.quick.ir.verifier import VerificationError, verify_function
from retrokit.quick.passes.pipeline import list_passes
from tests.support.quick_differential import lower_file

PROGRAM = """
BYTE [ A, B, R, PORT=$D300 ]
WORD [ V, W ]
BYTE ARRAY [ T(200), MAP(2000) ]
WORD ARRAY [ WORDS(100) ]
MAIN
ENDMAIN
PROC TEST
LOCAL BYTE [ I, J ] WORD [ K ]
BEGIN
  {}
ENDPROC
PROC TWICE
IN BYTE [ N ]
OUT BYTE [ RESULT ]
BEGIN
  RETURN N+N
ENDPROC
"""


@pytest.fixture
def run_passes(tmp_path):
    """Return a function that returns the IR of a PROC with `statements`, after the pass `last_pass`."""

    def run_passes(statements, last_pass):
        (path := tmp_path / "test.qik").write_text(PROGRAM.format(statements.replace("; ", "\n")))
        program, functions = lower_file(path)
        function = next(function for routine, function in functions.items() if routine.name == "TEST")
        for name, run_pass in list_passes(program.runtime):
            run_pass(function)
            verify_function(function)
            if name == last_pass:
                return function
        raise ValueError(f"there is no pass {last_pass}")

    return run_passes


def list_ops(blocks):
    return [item.op for block in blocks for item in block.phis + block.instructions if item.op != "bind"]


def test_printer_formats_blocks_and_values(run_passes):
    text = format_function(run_passes("IF A THEN W=V+1", "CFG simplification"))
    assert text.splitlines() == [
        "b0:",
        "  v0 = load [A]",
        "  branch = v0, 0 b1 b2",
        "b1:",
        "  jump b3",
        "b2:",
        "  v3 = load [V]",
        "  v4 = + v3, 1",
        "  store [W] v4",
        "  jump b3",
        "b3:",
        "  return",
    ]


@pytest.mark.parametrize(
    ("statements", "last_pass", "pattern", "expected_count"),
    [
        pytest.param("I=A; R=I+I", "promotion", r"\[I\]", 0, id="promotion removes a local"),
        pytest.param("R=I; I=A", "promotion", r"\[I\]", 2, id="promotion keeps a static local"),
        pytest.param("R=1; R=2", "carry legalization", r"store \[R\]", 2, id="stores of a global stay"),
        pytest.param("R=PORT&0", "carry legalization", r"load \[54016\]", 1, id="read of a placed variable stays"),
        pytest.param("IF PORT<300 THEN R=1", "carry legalization", r"load \[54016\]", 1, id="decided test still reads"),
        pytest.param("A=5; IF A=5 THEN R=1", "CFG simplification", "branch", 0, id="stored constant decides a branch"),
        pytest.param("MAP(A*40+B)=1; MAP(A*40+B+1)=2", "value numbering", r"= \*", 1, id="product is reused"),
        pytest.param(
            "IF A<10; IF A<20 THEN R=1; ENDIF", "CFG simplification", "branch", 1, id="range decides a branch"
        ),
        pytest.param("I=A<B; IF I THEN R=1", "CFG simplification", "branch", 1, id="boolean becomes a branch"),
        pytest.param(
            "W=V/10; R=V MOD 10", "byte splitting", "call divide", 1, id="quotient and remainder share a call"
        ),
        pytest.param("FOR K=0 TO 99; T(K)=K+1; NEXT", "dead code removal", "phi", 1, id="short WORD counter is a byte"),
        pytest.param("R=A+B>T(0)", "carry legalization", "= (adc|rol)", 1, id="carry is the ninth bit"),
        pytest.param("FOR I=0 TO 9; R=.TWICE(I); NEXT", "promotion", "call", 0, id="leaf is inlined in a loop"),
        pytest.param("R=.TWICE(A)", "promotion", "call", 1, id="leaf is called outside loops"),
        pytest.param("FOR I=0 TO 99; W+=WORDS(I); NEXT", "addressing", "<<", 0, id="split array needs no shift"),
        pytest.param("FOR I=1 TO 50; R+; NEXT", "strength reduction", r"branch = v\d+, 0", 1, id="counter counts down"),
    ],
)
def test_pass_produces_expected_instructions(run_passes, statements, last_pass, pattern, expected_count):
    assert len(re.findall(pattern, format_function(run_passes(statements, last_pass)))) == expected_count


@pytest.mark.parametrize(
    ("statements", "last_pass"),
    [
        ("FOR I=0 TO 99; T(I)=T(I)+(A*3); NEXT", "code motion"),
        ("FOR I=0 TO 39; MAP(I*40)=1; NEXT", "strength reduction"),
    ],
)
def test_pass_removes_product_from_loop(run_passes, statements, last_pass):
    assert "*" not in list_ops(run_passes(statements, last_pass).loops[0].blocks)


def test_code_motion_keeps_read_in_polling_loop(run_passes):
    assert {"load", "*"} <= set(list_ops(run_passes("REPEAT; UNTIL (A*3)=9", "code motion").loops[0].blocks))


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda instructions: instructions.pop(), "one terminator"),
        (lambda instructions: instructions.pop(0), "in no block"),
        (lambda instructions: instructions.insert(1, instructions.pop(0)), "does not dominate"),
        (lambda instructions: instructions.insert(0, Instruction("sign", [])), "wrong width"),
    ],
)
def test_verifier_rejects_corrupt_function(run_passes, corrupt, message):
    function = run_passes("W=V+1", "CFG simplification")
    corrupt(function.blocks[0].instructions)
    with pytest.raises(VerificationError, match=message):
        verify_function(function)
