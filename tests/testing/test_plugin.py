import re
import shlex
import subprocess
import sys

import pytest

from retrokit import Atari

pytest_plugins = ["pytester"]

GAME = """
        icl 'atari.asm'
        .ifndef SHADE
SHADE = $34
        .endif
        org $2000
start   mva #SHADE COLOR2
        ldy #2
        mva #'H'-32 (SAVMSC),y
wait    lda TRIG0
        bne wait
fired   inc $80
        lda PORTA
        lsr @
        bcs wait
        dta $02
"""
HEADER = "import pytest\npytestmark = pytest.mark.atari('game.asm', seed=3)\n"


@pytest.fixture
def run(pytester):
    (pytester.path / "game.asm").write_text(GAME)

    def run_tests(tests, *options):
        (pytester.path / "test_game.py").write_text(HEADER + tests)
        return pytester.runpytest("-p", "retrokit.testing.plugin", "-p", "no:hypothesispytest", *options)

    return run_tests


def test_importing_the_plugin_loads_nothing_else():
    script = "import sys, retrokit.testing.plugin; print(*(n for n in sys.modules if n.startswith(('retro', 'numpy'))))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert sorted(loaded.split()) == ["retrokit", "retrokit.testing", "retrokit.testing.plugin"]


def test_fixture_creates_fresh_machines_from_one_build(run):
    run("""
programs = []
@pytest.mark.parametrize("turn", range(2))
def test_fresh(atari, turn):
    assert (atari.cpu.pc, atari.memory[0x80], atari.seed) == (0x2000, 0, 3)
    atari.joystick.press("fire")
    programs.append(atari.program)
    assert programs[0] is programs[-1]
""").assert_outcomes(passed=2)


def test_closer_options_override_wider_ones(run):
    run("""
@pytest.mark.atari(tv="ntsc", defines={"SHADE": 6})
def test_options(atari, make_atari):
    atari.run()
    assert (atari.tv, atari.seed, atari.memory["COLOR2"]) == ("ntsc", 3, 6)
    assert (make_atari(seed=4).seed, make_atari().tv) == (4, "ntsc")
""").assert_outcomes(passed=1)


def test_changed_source_is_rebuilt(run):
    run("""
def test_edit(make_atari, tmp_path):
    for text in (" org $2000\\n rts", " org $3000\\n nop\\n rts"):
        (tmp_path / "a.asm").write_text(text)
        assert make_atari(tmp_path / "a.asm").cpu.pc == int(text[6:10], 16)
""").assert_outcomes(passed=1)


def test_build_error_has_no_traceback(run, pytester):
    (pytester.path / "game.asm").write_text(" org $2000\n lda nowhere\n")
    result = run("def test_any(atari): pass")
    result.assert_outcomes(errors=1)
    assert "game.asm:2:6: error: " in result.stdout.str()
    assert "raise " not in result.stdout.str()


def test_jam_fails_test_unless_checks_are_off(run):
    result = run("""
@pytest.mark.parametrize("check", [True, False])
def test_jam(make_atari, check):
    make_atari(check=check).joystick.press("fire", "up")
""")
    result.assert_outcomes(failed=1, passed=1)
    result.stdout.fnmatch_lines(["*The CPU jammed at*game.asm:16*"])


def test_failure_report_shows_machine_and_recording(run):
    result = run("""
def test_fails(atari):
    atari.run(5)
    atari.joystick.hold("fire")
    atari.run_until("fired")
    assert atari.cycles == 0
""")
    result.stdout.fnmatch_lines(
        ["|  H *|", "Last instructions:", "*lda TRIG0 *game.asm:10*", "*bne*game.asm:11*", "*12 | fired   inc $80"]
    )
    command = shlex.split(re.search(r"retrokit debug .*", result.stdout.str())[0], posix=sys.platform != "win32")
    atari = Atari(command[2], replay=command[-1])
    atari.history.seek(atari.open_at)
    assert f"assert {atari.cycles} == 0" in result.stdout.str()
    assert atari.cpu.pc == atari.program.symbols["FIRED"]


def test_debug_command_names_source_or_saved_binary(run):
    result = run("""
from retrokit import build
@pytest.mark.parametrize("defines", [{}, {"SHADE": 2}])
def test_fails(make_atari, defines):
    make_atari(build("game.asm", defines=defines)).run_until("fired", max_frames=2)
""")
    result.stdout.fnmatch_lines(["*retrokit debug game.asm --replay*", "*retrokit debug *program.bin* --replay*"])


def test_pictures_are_stored_only_on_request_and_then_compared(run, pytester):
    tests = "def test_look(atari):\n    atari.run(3)\n    atari.assert_picture('title')"
    run(tests).stdout.fnmatch_lines(["*There is no picture*title.png yet*"])
    assert not (pytester.path / "pictures").exists()
    run(tests, "--atari-update-pictures").assert_outcomes(passed=1)
    run(tests).assert_outcomes(passed=1)
    (pytester.path / "game.asm").write_text(GAME.replace("'H'", "'.'"))
    run(tests).stdout.fnmatch_lines(["*differs from*title.png in * pixels*scanlines 3? to 3?.", "*marked in*"])
