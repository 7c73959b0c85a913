"""The checker's findings on compiled QUICK code."""

import pytest

from retrokit import Atari, Checker, build
from retrokit.analysis.locations import get_address_resolver

PROGRAM = """
BYTE [ I, J, CLOCK=20, SEEN ]
WORD [ CELL, TOTAL, COPY ]
MAIN
  VBI(TICK)
  REPEAT
    {main}
  UNTIL 0
ENDMAIN
INTER TICK
BEGIN
  {vbi}
ENDVBI
PROC SQUARE
IN BYTE [ N ]
OUT WORD [ AREA ]
BEGIN
  MULT(N,N,AREA)
ENDPROC
"""
WAIT = "SEEN=CLOCK\nREPEAT\nUNTIL CLOCK<>SEEN"
POKING = {"main": f"{WAIT}\nCELL=$5000+J\nPOKE(CELL,1)", "vbi": "ZPUSH\nCOPY=$6001+CLOCK\nPEEK(COPY,I)\nZPULL"}


@pytest.fixture
def rules(tmp_path):
    def get_broken_rules(main, vbi, classic=False):
        (tmp_path / "case.qik").write_text(PROGRAM.format(main=main, vbi=vbi))
        atari = Atari(build(tmp_path / "case.qik", classic=classic))
        checker = Checker(atari)
        atari.run(100)
        return [finding.rule for finding in checker.findings]

    return get_broken_rules


def test_checker_finds_latent_race_in_classic_runtime(rules):
    assert rules(**POKING, classic=True) == ["scratch"]
    assert rules(**POKING) == []


def test_shared_proc_has_no_finding(rules):
    assert rules("J+\n.SQUARE(J,TOTAL)", "I+\n.SQUARE(I,COPY)") == []


def test_shared_loop_variable_is_reported_as_scratch(rules):
    loop = "{0}=0\nREPEAT\nPOKE($5000+{0},1)\n{0}+\nUNTIL {0}={1}"
    assert rules(loop.format("I", 99), loop.format("I", 9)) == ["scratch"]
    assert rules(loop.format("I", 99), loop.format("J", 9)) == []


def test_word_shared_by_address_is_reported_as_half_written(rules):
    assert rules("TOTAL+=257", "COPY=DPEEK(ADR(TOTAL))") == ["half-written"]
    assert rules("J=1\nTOTAL+=257\nJ=0", "IF J=0 THEN COPY=DPEEK(ADR(TOTAL))") == []


@pytest.mark.parametrize(
    ("main", "vbi"), [("TOTAL+=257", "COPY=TOTAL"), ("COPY=TOTAL", "TOTAL+=257"), ("TOTAL=CELL", "TOTAL+=257")]
)
def test_word_shared_by_name_has_no_finding(rules, main, vbi):
    assert rules(main, vbi) == []


def test_constant_does_not_name_address(tmp_path):
    path = tmp_path / "constant.qik"
    path.write_text("CONST [ SPEED=$5F0 ]\nMAIN\nPOKE($600,2)\nCALL(0,0,0,$600)\nENDMAIN")
    atari = Atari(path, notify=lambda _: None)
    atari.run()
    assert atari.where().startswith("$060")
    assert "SPEED" not in atari.where() + get_address_resolver(atari.medium).format_variable(0x5F0)
