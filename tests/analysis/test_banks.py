"""The checker, the profiler and coverage tell banks and overlays apart."""

import pytest

from retrokit import Atari
from retrokit.analysis.checker.checker import Checker
from retrokit.analysis.coverage import Coverage
from retrokit.analysis.profiler.profiler import Profiler
from retrokit.trace.buffer import MAIN

BANKED_SOURCE = """\
        icl 'atari.asm'
        org $600
select0 mva #$E3 PORTB
        rts
select1 mva #$E7 PORTB
        rts
        ini select0
        org $4000
        dta 1, 1
first   {first}
        rts
        ini select1
        org $4000
        dta 2, 2
second  {second}
        rts
        org $2000
start   jsr select0
        ldy #<vbi
        ldx #>vbi
        lda #7
        jsr SETVBV
loop    jsr first
        jmp loop
vbi     jsr {select}
        jsr second
        jsr select0
        jmp XITVBV
        run start
"""
OVERLAY_SOURCE = """\
        org $2000
first   ldx #3
again1  dex
        bne again1
        rts
        nop
        ini first
        org $2000
second  ldx #3
again2  dex
        bne again2
        inc again3+1
again3  lda #0
        jmp second
        run second
"""


def start_program(tmp_path, text):
    (tmp_path / "case.asm").write_text(text)
    return Atari(tmp_path / "case.asm", memory=128)


def start_banked_program(tmp_path, first, second, select="select1"):
    first, second = (text.replace(" / ", "\n        ") for text in (first, second))
    return start_program(tmp_path, BANKED_SOURCE.format(first=first, second=second, select=select))


def collect_findings(atari):
    checker = Checker(atari)
    atari.run(frames=100)
    return checker.findings


def measure_coverage(atari, frame_count):
    coverage = Coverage()
    with coverage.attach(atari):
        atari.run(frames=frame_count)
    (counts,) = coverage.get_line_counts().values()
    return counts


@pytest.mark.parametrize(("select", "expected_rules"), [("select1", []), ("select0", ["scratch"])])
def test_same_address_in_two_banks_is_not_shared(tmp_path, select, expected_rules):
    code = "mva $D20A $5000 / lda $5000"
    findings = collect_findings(start_banked_program(tmp_path, code, code, select))
    assert [finding.rule for finding in findings] == expected_rules


def test_finding_names_line_in_each_bank(tmp_path):
    code = "mva $D20A $80 / lda $80"
    (finding,) = collect_findings(start_banked_program(tmp_path, code, code))
    assert {10, 16} <= {site.location.line for site in finding.places}


def test_coverage_counts_identical_code_for_its_bank(tmp_path):
    counts = measure_coverage(start_banked_program(tmp_path, "inc $80", "inc $80"), 20)
    assert counts[10] == counts[23] > 1000
    assert counts[15] == counts[26] < 20


def test_coverage_counts_overlays_with_equal_prefix(tmp_path):
    counts = measure_coverage(start_program(tmp_path, OVERLAY_SOURCE), 3)
    assert [counts[line_number] for line_number in range(2, 7)] == [1, 3, 3, 1, 0]
    assert counts[10] == pytest.approx(3 * counts[13], abs=3)
    assert counts[13] > 1000


def test_profile_has_separate_routines_and_lines(tmp_path):
    atari = start_banked_program(tmp_path, "inc $80", "inc $80")
    atari.run_until("loop")
    profiler = Profiler(atari)
    atari.run(frames=10)
    profile = profiler.result()
    routines = {cost.resolver.format_routine(cost.address): cost for cost in profile.routines}
    assert (routines["FIRST"].kind, routines["FIRST"].longest_call_cycles) == (MAIN, 11)
    assert routines["SECOND"].call_count in (9, 10)
    lines = {
        cost.resolver.get_location(cost.address).text.split()[0]: cost
        for cost in profile.lines
        if cost.address == 0x4002
    }
    assert lines["second"].total_cycles == 5 * routines["SECOND"].call_count
    assert lines["first"].total_cycles == pytest.approx(5 * routines["FIRST"].call_count, abs=5)
