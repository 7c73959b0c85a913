import os
import random
import signal
import subprocess
import sys

import pytest

from retrokit import Atari
from retrokit.debugger.console.completion import complete_command
from tests.support.cli import invoke_cli


@pytest.fixture
def run_script(programs_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_script(commands, *options, program=programs_directory / "sample.asm"):
        return invoke_cli("debug", program, "--headless", "--folder", ".", *options, input=commands)

    return run_script


def test_script_accepts_common_text_variants(run_script):
    result = run_script("\ufeffBREAK  vbi\r\n\r\n# a comment\r\n\tcont\r\nprint\tticks+5\r\nquit\r\nprint 1")
    assert (result.exit_code, result.stdout.splitlines()[-2]) == (0, "ticks+5 = 5 ($05)")
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("command", "expected_error"),
    [
        (b"contnue", "there is no command contnue; did you mean continue?"),
        (b"re", "the command re is ambiguous: regs or release or replay or"),
        (b"print", "usage: print EXPR"),
        (b"regs 3", "regs takes no arguments"),
        (b"step 0", "count must be between 1 and 10,000, got 0"),
        (b"break nowhere.asm:3", "the program has no code from the file nowhere.asm"),
        (b"break sample.asm:999", "sample.asm has no code at line 999 or after it"),
        (b"break scanline 312", "scanline must be between 0 and 311, got 312"),
        (b"break $10000", "address must be between 0 and $FFFF, got $10000"),
        (b"break vbi if", "expected a condition after `if`"),
        (b"watch a", "a is a register"),
        (b"delete 4", "there is no breakpoint 4"),
        (b"hold sideways", "there is no key 'sideways'"),
        (b"goto frame 99999999", "frame 99999999 is more than"),
        (b"screen missing/a.png", "missing/a.png: cannot write it"),
        (b"\xff\x1b[2J\0", "there is no command"),
        pytest.param(b"print " + b"1" * 100_000, "command length must be at most", id="huge"),
    ],
)
def test_repl_continues_after_error(run_script, command, expected_error):
    result = run_script(command + b"\nprint 7\n")
    assert f"\nerror: {expected_error}" in result.stdout
    assert "\x1b" not in result.stdout
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "7 = 7 ($07)")


def test_console_survives_random_commands(debugger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("retrokit.debugger.console.commands.execution._MAX_STEP_COUNT", 5)
    debugger.session.timeout_frames = 2
    words = "leaf turns vbi scanline frame 0 1 3 -1 $FFFF $D40A if = , .. ( ) [ ] @c pc a sample.asm:21 x.png left é"
    rng = random.Random(1)
    slow_commands = {"run", "timeline", "trace"}
    commands = sorted({command.name for command in debugger.console.commands.values()} - slow_commands)
    for _ in range(1000):
        debugger(" ".join([rng.choice(commands), *rng.choices(words.split(), k=rng.choice([0, 1, 1, 2, 3]))]))
    assert debugger("print 7") == "7 = 7 ($07)"


def test_help_covers_every_command(debugger):
    listing = debugger("help")
    for name, command in debugger.console.commands.items():
        assert f"  {command.usage} " in listing
        assert command.summary in debugger(f"help {name}")


def test_help_describes_expressions(debugger):
    assert "DPEEK" in debugger("help expressions")


@pytest.mark.parametrize(
    ("text", "expected_candidates"),
    [
        ("reverse-s", ["reverse-step", "reverse-stepi"]),
        ("b sa", ["sample.asm:"]),
        ("break st", ["STEER", "START", "STEER.STILL"]),
        ("break leaf if 1+tur", ["TURNS"]),
        ("hold sel", ["select"]),
        ("nonsense x", []),
    ],
)
def test_completion_lists_matching_candidates(debugger, text, expected_candidates):
    assert list(complete_command(debugger.console, text)[1]) == expected_candidates


def test_replay_opens_recording_at_saved_cycle(run_script):
    original = run_script("run 5\nhold left\nrun 5\nrelease\nuntil dli\nsave-input run.input\nregs\nwho moves")
    replayed = run_script("regs\nwho moves", "--replay", "run.input")
    assert "STEER" in replayed.stdout
    assert replayed.stdout.partition("(retrokit) regs")[2] == original.stdout.partition("(retrokit) regs")[2]


def test_save_input_option_records_whole_session(run_script, programs_directory):
    run_script("hold up\nrun 5", "--save-input", "run.input")
    atari = Atari(programs_directory / "sample.asm", replay="run.input")
    atari.history.seek(atari.history.end)
    assert atari.memory["moves"] == 14


def test_save_input_does_not_overwrite_other_file(run_script, tmp_path):
    (tmp_path / "game.asm").write_text("source text")
    assert "nothing was written" in run_script("save-input game.asm").stdout
    assert (tmp_path / "game.asm").read_text() == "source text"


def test_at_option_opens_at_timestamp(run_script):
    assert "frame 200, scanline 20," in run_script("", "--at", "frame:200:20").stdout


def test_at_option_rejects_invalid_timestamp(run_script):
    assert run_script("", "--at", "noon").exit_code == 2


def test_restart_resolves_breakpoints_in_new_build(debug_assembly, tmp_path):
    debugger = debug_assembly("top nop\nold jmp top")
    debugger("break top", "break old")
    debugger.console.rebuild_session = lambda _: debug_assembly(" inx\ntop jmp top").session
    assert "Breakpoint 2 is deleted: there is no symbol old" in debugger("restart")
    assert debugger.collect_lines("continue") == ["top jmp top"]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_sigint_pauses_without_ending_session(programs_directory):
    command = [sys.executable, "-m", "retrokit", "debug", programs_directory / "sample.asm", "--headless"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("run 1000000\nprint 7\n")
        process.stdin.close()
        next(line for line in process.stdout if "run 1000000" in line)
        process.send_signal(signal.SIGINT)
        output = process.stdout.read()
    assert (process.returncode, output.splitlines()[0], output.splitlines()[-1]) == (0, "Paused.", "7 = 7 ($07)")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_piped_output_gets_plain_transcript_from_terminal_input(programs_directory):
    import pty

    controller, terminal = pty.openpty()
    os.write(controller, b"quit\n")
    command = [sys.executable, "-m", "retrokit", "debug", programs_directory / "sample.asm", "--headless"]
    result = subprocess.run(command, stdin=terminal, capture_output=True, timeout=120)
    os.close(controller)
    os.close(terminal)
    assert (result.stdout.endswith(b"(retrokit) quit\n"), result.stderr) == (True, b"")


def test_replay_applies_input_to_new_build(write):
    source = ' icl "atari.asm"\n org $2000\nstart lda STRIG0\n bne start\n mva #{} $600\n jmp *\n'
    path = write("game.asm", source.format(1))
    command = [sys.executable, "-m", "retrokit", "debug", path, "--headless"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("run 5\npress fire\nrun 5\nprint frame\n")
        process.stdin.flush()
        frame_line = next(line for line in process.stdout if line.startswith("frame ="))
        path.write_text(source.format(2))
        output = process.communicate("replay\nprint [$600]\nprint frame\n")[0]
    assert "[$600] = 2 " in output
    assert output.endswith(frame_line)
