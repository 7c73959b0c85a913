"""Each rule for single instructions reports its faulty program at both lines, and accepts the corrected variant."""

from typing import NamedTuple

import pytest
from click.testing import CliRunner

from retrokit import Atari, Checker, build
from retrokit.cli import check

pytest_plugins = ["pytester"]

FILL = "ldx #{} / fill: sta {} / dex / bpl fill"
TABLES = "first: .byte 1,2,3,4 / table: .byte 1,2,3,4 / last: .byte 0,0"
BUFFERS = "buffer: .ds 8 / other: .ds 8"
BRANCH = "bne skip / nop / skip: nop"
RECURSION = "deeper: dex / beq done / jsr deeper / done: rts"
BUSY = "lda RANDOM / inc $600,x / asl @ / bmi main"
COLOR_CHANGE = "pha / lda #$34 / {} / pla"
SHIFT_IN = "ldx #{} / shift: sec / rol work / dex / bne shift / lda work / bmi skip / skip: nop"


class Case(NamedTuple):
    rule: str
    is_warning: bool
    lines: tuple[str, ...]
    faulty: dict
    fix: dict


CASES = {
    "store past a table": Case(
        "array-bounds",
        True,
        ("fill: sta table,x", "table: .byte 1,2,3,4"),
        {"main": FILL.format(4, "table,x"), "data": TABLES},
        {"main": FILL.format(3, "table,x")},
    ),
    "read before a table": Case(
        "array-bounds",
        True,
        ("lda table-1,x", "table: .byte 1,2,3,4"),
        {"main": "ldx #0 / lda table-1,x", "data": TABLES},
        {"main": "ldx #1 / lda table-1,x"},
    ),
    "store past a reservation": Case(
        "array-bounds",
        True,
        ("fill: sta buffer,x", "buffer: .ds 8"),
        {"main": FILL.format(8, "buffer,x"), "data": BUFFERS},
        {"main": FILL.format(7, "buffer,x")},
    ),
    "store into code": Case(
        "array-bounds",
        True,
        ("sta (ptr),y", "unused: rts"),
        {"main": "mwa #table ptr / ldy #2 / sta (ptr),y", "data": "table: .byte 0,0 / unused: rts"},
        {"main": "ldy #0 / sta unused,y"},
    ),
    "branch on a variable": Case(
        "uninitialized-read", True, ("bne skip", "lda flag"), {"main": f"lda flag / {BRANCH}"}, {"setup": "mva #0 flag"}
    ),
    "branch on a copy": Case(
        "uninitialized-read",
        True,
        ("bne skip", "ldx $5000"),
        {"main": f"ldx $5000 / txa / pha / pla / sta work / lda #1 / cmp work / {BRANCH}"},
        {"main": "ldx $5000 / txa / pha / pla / sta work"},
    ),
    "branch on one bit": Case(
        "uninitialized-read",
        True,
        ("bne skip", "lda flag"),
        {"main": f"lda flag / ora #1 / and #2 / {BRANCH}"},
        {"main": f"lda flag / ora #1 / and #1 / {BRANCH}"},
    ),
    "bits that are not all shifted out": Case(
        "uninitialized-read",
        True,
        ("bmi skip", "rol work"),
        {"main": SHIFT_IN.format(7)},
        {"main": SHIFT_IN.format(8)},
    ),
    "half of a pointer": Case(
        "uninitialized-read",
        True,
        ("sta (ptr),y",),
        {"main": "mva #$50 ptr+1 / sta (ptr),y"},
        {"setup": "mva #0 ptr"},
    ),
    "recursion": Case(
        "stack-overflow",
        False,
        ("jsr deeper", "enter: jsr deeper"),
        {"main": "ldx #130 / enter: jsr deeper / jmp *", "data": RECURSION},
        {"main": "ldx #100 / enter: jsr deeper"},
    ),
    "call into the ROM": Case(
        "undocumented-os-entry",
        True,
        ("print: jsr $F2B0", "jsr print"),
        {"main": "lda #65 / jsr print", "data": "print: jsr $F2B0 / rts"},
        {"data": "print: tax / lda $E407 / pha / lda $E406 / pha / txa / rts"},
    ),
    "no WSYNC": Case(
        "dli-jitter",
        True,
        ("sta COLPF2", ".byte $70,$70,$70,$42,$00,$40,2,2,2,$82,2,2,2,2,2,2"),
        {"main": BUSY, "dli": COLOR_CHANGE.format("sta COLPF2")},
        {"dli": COLOR_CHANGE.format("sta WSYNC / sta COLPF2")},
    ),
    "no WSYNC, and a blank line as the fix": Case(
        "dli-jitter",
        True,
        ("sta COLPF2", ".byte $70,$42,$00,$40,$82,2"),
        {"main": BUSY, "dli": COLOR_CHANGE.format("sta COLPF2"), "list": ".byte $70,$42,$00,$40,$82,2"},
        {"list": ".byte $70,$42,$00,$40,$F0,2"},
    ),
}
QUICK_PROGRAM = "BYTE\n[\nI\n]\nWORD\n[\nW\n]\n{}\nMAIN\n{}\nENDMAIN\n"


def run_checker(program, frame_count=20):
    atari = Atari(program)
    checker = Checker(atari)
    atari.run(frame_count)
    return [*checker.findings, *checker.warnings]


def summarize_findings(findings):
    return [(item.rule, item.is_warning, tuple(code.text.strip() for code in item.places)) for item in findings]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rule_reports_faulty_program(source, case):
    assert summarize_findings(run_checker(build(source(**case.faulty)))) == [case[:3]]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_rule_accepts_corrected_program(source, case):
    assert run_checker(build(source(**case.faulty | case.fix))) == []


def test_stack_overflow_names_the_leak_when_an_interrupt_wraps(source):
    (finding,) = run_checker(build(source(main="leak: pha / jsr next_frame")), 300)
    assert (finding.rule, finding.error.location.text.strip()) == ("stack-overflow", "leak: pha")


@pytest.mark.parametrize(
    ("declaration", "index", "length", "is_classic"),
    [
        ("BYTE ARRAY\n[\nCELLS(20),OTHER(20)\n]", "I", 20, False),
        ("WORD ARRAY\n[\nCELLS(20),OTHER(20)\n]", "I", 20, False),
        ("BYTE ARRAY\n[\nCELLS(300),OTHER(20)\n]", "W", 300, False),
        ("ARRAY\n[\nCELLS(20)=$7400\n]", "I", 20, True),
    ],
)
def test_array_bounds_store_in_quick_is_an_error(tmp_path, declaration, index, length, is_classic):
    def check_loop(end_index):
        path = tmp_path / f"loop{end_index}.qik"
        loop = f"{index}=0\nREPEAT\nCELLS({index})=7\n{index}+\nUNTIL {index}={end_index}"
        path.write_text(QUICK_PROGRAM.format(declaration, loop))
        return summarize_findings(run_checker(build(path, classic=is_classic)))

    assert check_loop(length) == []
    assert check_loop(length + 1) == [("array-bounds", False, (f"CELLS({index})=7", declaration.splitlines()[2]))]


def test_uninitialized_read_accepts_a_byte_that_a_test_has_written(source):
    atari = Atari(build(source(main=f"lda flag / {BRANCH}")))
    checker = Checker(atari)
    atari.memory["flag"] = 0
    atari.run(10)
    assert checker.warnings == []


def test_uninitialized_read_is_off_when_checking_starts_late(source):
    atari = Atari(build(source(setup="mva #0 flag", main=f"lda flag / {BRANCH}")))
    atari.run(5)
    checker = Checker(atari)
    atari.run(10)
    assert checker.warnings == []


def test_check_command_exits_with_0_after_a_warning(source):
    result = CliRunner().invoke(check.command, [str(source(main=f"lda flag / {BRANCH}")), "--frames", "10"])
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "No findings and 1 warning in 10 frames:")
    assert "warning: the main program branches on a value from FLAG ($84)" in result.stderr


def test_warning_fails_no_test_and_is_listed(source, pytester):
    path = source(main=f"lda flag / {BRANCH}")
    pytester.makepyfile(f"def test_run(make_atari): make_atari({str(path)!r}).run(10)")
    result = pytester.runpytest_subprocess("-W", "error")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["*Atari checker warnings*", "*case.asm:*FLAG*uninitialized-read*"])
