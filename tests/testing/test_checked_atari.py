"""The plugin's findings, budgets and coverage."""

import re

import pytest

pytest_plugins = ["pytester"]

GAME = """\
        icl 'atari.asm'
        org $2000
start   lda #7
        ldy #<tick
        ldx #>tick
        jsr SETVBV
main    mwa #$4000 $80
        ldy #0
        sta ($80),y
        jsr pause
        lda RTCLOK+2
wait    cmp RTCLOK+2
        beq wait
        lda TRIG0
        bne main
fired   ldx #0
slow    jsr pause
        dex
        bne slow
        jmp main
pause   ldy #20
turn    dey
        bne turn
        rts
tick    mwa #$5001 POINTER
        lda (POINTER),y
        jmp XITVBV
spare   rts
"""
PAUSE_CYCLES = 2 + 20 * 5 - 1 + 6


@pytest.fixture
def run(pytester):
    (pytester.path / "game.asm").write_text(GAME)

    def run_test_body(body, *options, pointer=0x90, marker=""):
        mark = f"pytest.mark.atari('game.asm', defines={{'POINTER': {pointer}}}, {marker})"
        (pytester.path / "test_game.py").write_text(f"import pytest\n@{mark}\ndef test_it(atari):\n    {body}\n")
        return pytester.runpytest("-p", "retrokit.testing.plugin", "-p", "no:hypothesispytest", *options)

    return run_test_body


def test_finding_fails_test_at_triggering_line(run):
    result = run("atari.run(10); atari.memory[0x600] = 1 / 0", pointer=0x80)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        ["*game.asm:25:*: error: the VBI uses * as scratch*", "*game.asm:7:*note*", "Stopped at*game.asm:25*"]
    )
    result.stdout.no_fnmatch_line("*runner.py*")
    result.stdout.no_fnmatch_line("*ZeroDivision*")


@pytest.mark.parametrize("marker", ["check=False", "ignore=['scratch']"])
def test_checking_can_be_narrowed(run, marker):
    run("atari.run(10)", pointer=0x80, marker=marker).assert_outcomes(passed=1)


def test_calling_a_handlers_routine_is_no_finding(run):
    run("atari.run(3)\n    for _ in range(5): atari.call('pause'); atari.run()").assert_outcomes(passed=1)


@pytest.mark.parametrize(("target", "cycles"), [("pause", PAUSE_CYCLES), ("tick", 18), ("vbi", 18)])
def test_budget_is_cycle_exact(run, target, cycles):
    run(f"atari.budget({target!r}, {cycles}); atari.run(10)").assert_outcomes(passed=1)
    result = run(f"atari.budget({target!r}, {cycles - 1}); atari.run(10)")
    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines([rf".* took {cycles} cycles in frame \d+; its budget is {cycles - 1}"])


def test_unexercised_budget_fails(run):
    result = run("atari.budget('spare', 100); atari.run(5)")
    result.stdout.fnmatch_lines(["*The budget of spare was never measured*"])


def test_frame_budget_fails_on_missed_frame(run):
    run("atari.budget('frame'); atari.run(10)").assert_outcomes(passed=1)
    result = run("atari.budget('frame'); atari.run(5); atari.joystick.press('fire')")
    result.stdout.re_match_lines([r".*Frame \d+ took [\d,]+ cycles; its budget is 35,568"])


def test_coverage_is_shown_and_written_as_lcov(run, pytester):
    result = run("atari.run(10)", "--atari-lcov", "game.info")
    result.stdout.re_match_lines([r"game.asm +26 +6 +76% +16-20, 28$", r"TOTAL +26 +6 +76%"])
    text = (pytester.path / "game.info").read_text()
    assert text.startswith(f"SF:{pytester.path / 'game.asm'}\nDA:3,1\n")
    assert text.endswith("DA:28,0\nLF:26\nLH:20\nend_of_record\n")
    assert re.search(r"DA:25,(9|10)\n", text)


def test_unwritable_lcov_file_is_error(run):
    result = run("atari.run(1)", "--atari-lcov", "missing/game.info")
    result.stdout.fnmatch_lines(["error: *game.info: cannot write it*"])
    assert result.ret == pytest.ExitCode.USAGE_ERROR


def test_coverage_omits_temporary_sources(pytester):
    pytester.makepyfile("""
        def test_it(make_atari, tmp_path):
            (tmp_path / "scratch.asm").write_text(" org $2000\\n jmp *")
            make_atari(tmp_path / "scratch.asm").run(1)
    """)
    result = pytester.runpytest("--atari-cov")
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*scratch.asm*")
