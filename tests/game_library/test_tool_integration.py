"""In a game that is built on the library, the debugger, checker and plugin report the game's source lines."""

import subprocess
import sys

import pytest

from retrokit import Atari, Checker

pytest_plugins = ["pytester"]

GAME = """\
INCLUDE [ game/game.lib ]
BYTE [ COUNT, NUMBER ]
BYTE ARRAY [ LETTERS=FONT("game/letters.txt"), SCREEN(40) ]
MAIN
  .OPEN_GAME(HI(LETTERS))
  NUMBER=77
  VBI(FRAME)
  REPEAT
    .WAIT_TICK
    .PUT_NUMBER(SCREEN,COUNT,3)
  UNTIL 0
ENDMAIN
INTER FRAME
BEGIN
  COUNT+
  {}
ENDVBI
"""

IN_ASSEMBLY = """\
STRIDE  = 20
        icl 'atari.asm'
        icl 'constants.asm'
        org $2000
letters .font 'game/letters.txt'
        icl 'game/game.asm'
start   game.open #>letters
        ldy #<frame
        ldx #>frame
        lda #VBI_DEFERRED
        jsr {}
loop    jsr game.wait_tick
        jmp loop
frame   inc $80
        {}
        run start
"""


@pytest.fixture
def game(tmp_path):
    def write_game(in_vbi=""):
        (tmp_path / "game.qik").write_text(GAME.format(in_vbi))
        return tmp_path / "game.qik"

    return write_game


def run_debugger(source, *commands):
    command = [sys.executable, "-m", "retrokit", "debug", source, "--headless"]
    return subprocess.run(command, input="\n".join(commands), capture_output=True, text=True, check=True).stdout


def collect_findings(source):
    atari = Atari(source)
    checker = Checker(atari)
    atari.run(30)
    return checker.findings


def test_break_vbi_skips_library_handler(game):
    said = run_debugger(
        game(), "break vbi", "continue", "continue", "delete", "break vbi if COUNT=5", "continue", "p COUNT"
    )
    assert said.count("\nFRAME at game.qik:15, in the VBI") == 3
    assert "\nCOUNT = 5 ($05)" in said


@pytest.mark.parametrize(
    ("parts", "stop"),
    [(("SETVBV", "jmp XITVBV"), "game.asm:14"), (("frame", "rts"), "system.asm:")],
    ids=["its own", "none"],
)
def test_break_vbi_finds_the_handler_of_a_game_in_assembly(tmp_path, parts, stop):
    (tmp_path / "game.asm").write_text(IN_ASSEMBLY.format(*parts))
    said = run_debugger(tmp_path / "game.asm", "break vbi", "continue", "continue", "delete", "run 5")
    assert [stop in line for line in said.splitlines() if ", in the VBI" in line] == [True, True]
    assert "GAME.AWAIT_VBI " in said
    assert "STRIDE" not in said


def test_variables_can_be_printed_at_a_stop_in_the_library(game):
    said = run_debugger(game(), "run 10", "print NUMBER", "print SCORE", "print FRAME_RATE")
    assert "\nGAME.AWAIT_VBI at" in said
    assert {"NUMBER = 77 ($4D)", "SCORE = [0, 0, 0, 0, 0, 0]", "FRAME_RATE = 50 ($32)"} <= set(said.splitlines())


def test_overrun_is_attributed_to_game_handler(game):
    (finding,) = collect_findings(game("IF COUNT=9 THEN BMOVE($6000,$7000,4000)"))
    assert [location.text.strip()[:6] for location in finding.places] == ["COUNT+", "IF COU"]


def test_finding_in_library_routine_names_call_site(game):
    finding = collect_findings(game(".PUT_NUMBER(SCREEN+9,COUNT,2)"))[0]
    assert ".PUT_NUMBER(SCREEN+9,COUNT,2)" in [location.text.strip() for location in finding.places]
    assert "from the main program only" in finding.suggested_fix


def test_failure_report_shows_waiting_line(game, pytester):
    pytester.makepyfile(f"def test_fails(make_atari):\n    make_atari({str(game())!r}).run(20)\n    assert False")
    result = pytester.runpytest("-p", "retrokit.testing.plugin", "-p", "no:hypothesispytest")
    result.stdout.fnmatch_lines(
        [
            "*lda *frames.asm*",
            "*the last 2 repeat for*",
            "The program's own last line was at * in MAIN *",
            "*9 | .WAIT_TICK",
        ]
    )


def test_failure_report_names_library_variables(game, pytester):
    run = f"make_atari({str(game())!r}).run_until('WRITTEN')"
    game().write_text(
        GAME.format("").replace("  UNTIL 0", "    .WRITTEN\n  UNTIL 0") + "PROC WRITTEN\nBEGIN\nENDPROC\n"
    )
    pytester.makepyfile(f"def test_fails(make_atari):\n    {run}\n    assert False")
    result = pytester.runpytest("-p", "retrokit.testing.plugin", "-p", "no:hypothesispytest")
    result.stdout.fnmatch_lines(["*sta (GAME.TARGET),y *"])
