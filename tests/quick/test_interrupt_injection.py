"""Shared WORDs and static locals, with an interrupt at each instruction boundary in turn."""

import copy
from itertools import count, islice

import pytest

from tests.support.quick_differential import Cpu

OLD, FROM_MAIN, FROM_VBI, FROM_DLI = 0x1111, 0x2222, 0x3333, 0x4444
PROGRAM = """
WORD [ W=[$1111], IN_MAIN, IN_VBI, IN_DLI ]
WORD ARRAY [ WORDS=[$1111,$1111,$1111] ]
BYTE [ I=[1] ]
MAIN
  {main}
ENDMAIN
INTER FRAME
BEGIN
  {vbi}
ENDVBI
INTER LINE
BEGIN
  {dli}
ENDDLI
PROC EXCHANGE
IN WORD [ NEW ]
OUT WORD [ PREVIOUS ]
LOCAL BYTE [ LOW=[$11] ] BYTE ARRAY [ HIGH=[$11] ]
BEGIN
  PREVIOUS=LOW+(HIGH(0)*256)
  LOW=NEW
  HIGH(0)=HI(NEW)
ENDPROC
"""


def copy_cpu(cpu):
    duplicate = copy.copy(cpu)
    duplicate.memory = cpu.memory[:]
    return duplicate


def iterate_runs(program, *, nests_dli):
    """Yield the CPU after each run of MAIN with a VBI at one boundary and, if `nests_dli`, a DLI inside it."""
    start = Cpu(program)
    start.start_call(program.symbols["MAIN"])
    for _ in start.iterate_boundaries():
        for dli_index in count() if nests_dli else [None]:
            cpu = copy_cpu(start)
            vbi = cpu.iterate_interrupt("FRAME")
            if nests_dli:
                if len(list(islice(vbi, dli_index + 1))) <= dli_index:
                    break
                cpu.run_interrupt("LINE")
            list(vbi)
            cpu.run_to_return()
            yield cpu


@pytest.mark.parametrize("word", ["W", "WORDS(I)"])
@pytest.mark.parametrize(
    ("main", "vbi", "dli"),
    [
        ("IN_MAIN={0}", "{0}=$3333", ""),
        ("{0}=$2222", "IN_VBI={0}", ""),
        ("{0}=$2222; IN_MAIN={0}", "IN_VBI={0}; {0}=$3333", ""),
        ("{0}=$2222; IN_MAIN={0}", "IN_VBI={0}", "IN_DLI={0}; {0}=$4444"),
        ("{0}=$2222; IN_MAIN={0}", "{0}=$3333; IN_VBI={0}", "IN_DLI={0}; {0}=$4444"),
    ],
)
def test_shared_word_is_never_torn(compile_text, word, main, vbi, dli):
    program = compile_text(PROGRAM.format(main=main, vbi=vbi, dli=dli).format(word).replace("; ", "\n"))
    seen = set()
    for cpu in iterate_runs(program, nests_dli=bool(dli)):
        seen.update(map(cpu.read_variable, ("W", "IN_MAIN", "IN_VBI", "IN_DLI")), cpu.read_variable("WORDS"))
    assert {OLD} < seen - {0} <= {OLD, FROM_MAIN, FROM_VBI, FROM_DLI}


PARAMETER_PROGRAM = """
TYPE ITEM
  WORD [ SCORE ]
ENDTYPE
RECORD ITEM [ ITEMS(3)=[ 3 OF [$1111] ] ]
WORD ARRAY [ PLACED=[$1111,$1111,$1111] AT $6FD, PRIVATE(3) ]
PROC STORE
IN WORD ARRAY [ A() ] WORD [ NEW ]
BEGIN
  A(I)=NEW
ENDPROC
PROC FORWARD
IN WORD ARRAY [ A() ] WORD [ NEW ]
BEGIN
  .STORE(A,NEW)
ENDPROC
PROC LOAD
IN WORD ARRAY [ A() ]
OUT WORD [ RESULT ]
BEGIN
  RESULT=A(I)
ENDPROC
PROC STORE_FIELD
IN RECORD ITEM [ A() ] WORD [ NEW ]
BEGIN
  A(I).SCORE=NEW
ENDPROC
"""


def compile_parameter_program(compile_text, main, vbi, dli=""):
    source = PROGRAM.format(main=main, vbi=vbi, dli=dli).replace("; ", "\n")
    return compile_text(source + PARAMETER_PROGRAM)


@pytest.mark.parametrize(
    ("main", "vbi", "dli"),
    [
        ("IN_MAIN=.LOAD(WORDS)", "WORDS(I)=$3333", ""),
        ("IN_MAIN=WORDS(I)", ".STORE(WORDS,$3333)", ""),
        (".FORWARD(WORDS,$2222)", "IN_VBI=WORDS(I)", ""),
        ("WORDS(I)=$2222", "IN_VBI=.LOAD(WORDS)", ""),
        (".STORE_FIELD(ITEMS,$2222)", "IN_VBI=ITEMS(I).SCORE", ""),
        (".STORE(PLACED,$2222); IN_MAIN=PLACED(1)", "IN_VBI=PLACED(I); PLACED(I)=$3333", ""),
        (".STORE(WORDS,$2222); .STORE(ITEMS.SCORE,$2222)", "IN_VBI=.LOAD(WORDS); W=.LOAD(ITEMS.SCORE)", ""),
        (".STORE(WORDS,$2222)", ".STORE(WORDS,$3333)", "IN_DLI=.LOAD(WORDS); .STORE(WORDS,$4444)"),
    ],
)
def test_shared_word_is_never_torn_through_parameter(compile_text, main, vbi, dli):
    seen = set()
    for cpu in iterate_runs(compile_parameter_program(compile_text, main, vbi, dli), nests_dli=bool(dli)):
        seen.update(map(cpu.read_variable, ("W", "IN_MAIN", "IN_VBI", "IN_DLI")), cpu.read_variable("WORDS"))
    assert {OLD} < seen - {0} <= {OLD, FROM_MAIN, FROM_VBI, FROM_DLI}


def test_parameter_accesses_both_shared_and_private_arrays(compile_text):
    main = ".STORE(WORDS,$2222); .STORE(PRIVATE,$4444); IN_MAIN=.LOAD(PRIVATE); W=.LOAD(WORDS)"
    program = compile_parameter_program(compile_text, main, "WORDS(0)=$3333")
    results = {tuple(map(cpu.read_variable, ("IN_MAIN", "W"))) for cpu in iterate_runs(program, nests_dli=False)}
    assert results == {(FROM_DLI, FROM_MAIN)}


def test_parameter_has_no_extra_code_without_sharing(compile_text):
    def measure_store(vbi):
        program = compile_parameter_program(compile_text, ".STORE(WORDS,$2222)", vbi)
        return next(routine.end - routine.start for routine in program.routines if routine.name == "STORE")

    assert measure_store("") == measure_store(".STORE(PRIVATE,1)") < measure_store(".STORE(WORDS,1)")


def test_shared_word_keeps_write_of_interrupting_handler(compile_text):
    program = compile_text(PROGRAM.format(main="W=$2222", vbi="IN_VBI=W\nW=$3333", dli=""))
    results = {(cpu.read_variable("IN_VBI"), cpu.read_variable("W")) for cpu in iterate_runs(program, nests_dli=False)}
    assert results == {(OLD, FROM_MAIN), (FROM_MAIN, FROM_VBI)}


def test_static_locals_are_never_seen_partly_written(compile_text):
    main, vbi = "IN_MAIN=.EXCHANGE($2222)\nW=.EXCHANGE(0)", "IN_VBI=.EXCHANGE($3333)"
    program = compile_text(PROGRAM.format(main=main, vbi=vbi, dli=""))
    results = {
        tuple(map(cpu.read_variable, ("IN_MAIN", "W", "IN_VBI"))) for cpu in iterate_runs(program, nests_dli=False)
    }
    serial = {(FROM_VBI, FROM_MAIN, OLD), (OLD, FROM_VBI, FROM_MAIN), (OLD, FROM_MAIN, 0)}
    overlapping = {(OLD, FROM_MAIN, OLD), (OLD, FROM_MAIN, FROM_MAIN)}  # the interrupted call ends last, and prevails
    assert results == serial | overlapping
