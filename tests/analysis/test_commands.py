import re
import shlex
import tempfile

import pytest
from PIL import Image

from retrokit import Atari, Checker, build
from tests.support.cli import invoke_cli

FAULT = {"main": "mwa #$4000 ptr / ldy #0 / fill: sta (ptr),y / iny / bne fill", "vbi": "mwa #$5001 ptr / lda (ptr),y"}
AFTER_START = "lda flag / bne playing / lda CONSOL / lsr @ / bcs main / inc flag / playing: "


@pytest.fixture(autouse=True)
def temporary_recording_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def find_line_number(path, text):
    return f"{path.name}:{next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)}"


def test_check_passes_correct_program(source):
    result = invoke_cli("check", source(), "--frames", 20)
    assert (result.exit_code, result.stdout) == (0, "No findings in 20 frames.\n")


def test_finding_shows_lines_frame_and_suggested_fix(source):
    path = source(**FAULT)
    result = invoke_cli("check", path, "--frames", 20)
    assert result.exit_code == 1
    assert re.search(
        rf"{find_line_number(path, '#$5001')}:9: error: the VBI uses PTR \(\$82\) as scratch", result.stderr
    )
    assert re.search(rf"{find_line_number(path, '#$4000')}:9: note: ", result.stderr)
    assert re.search(r"When:  frame \d+.*\nCure:  \w+", result.stderr)
    assert result.stdout.startswith("1 finding in 20 frames:\n  scratch, frame ")


@pytest.mark.parametrize("options", [["--seed", 7, "--tv", "ntsc"], ["--random-stick"]], ids=["no input", "random"])
def test_finding_command_opens_debugger_at_fault(source, options):
    path = source(**FAULT, name="größe 1.asm")
    report = invoke_cli("check", path, "--frames", 60, *options).stderr
    _, *words = shlex.split(re.search(r"Debug: (.*)", report)[1])
    stop = invoke_cli(*words, "--headless", input="quit\n").output
    assert find_line_number(path, "#$5001") in stop
    assert re.search(r"frame \d+", report)[0] in stop


def test_random_input_finding_is_reproduced_by_recording(source):
    path = source(main=AFTER_START + FAULT["main"], vbi=FAULT["vbi"])
    assert invoke_cli("check", path, "--frames", 100).exit_code == 0
    played = invoke_cli("check", path, "--frames", 100, "--random-stick")
    recording = shlex.split(re.search(r"Debug: (.*)", played.stderr)[1])[-3]
    replayed = invoke_cli("check", path, "--replay", recording)
    assert replayed.exit_code == 1
    assert (replayed.stdout, replayed.stderr) == (played.stdout, played.stderr)


def test_finding_without_source_shows_addresses(source, tmp_path):
    program = build(source(**FAULT))
    (tmp_path / "bare.xex").write_bytes(program.xex)
    result = invoke_cli("check", tmp_path / "bare.xex", "--frames", 20)
    assert f"bare.xex: error: at ${program.symbols['vbi'] + 2:04X}" in result.stderr


def test_finding_can_be_suppressed(source):
    assert invoke_cli("check", source(**FAULT), "--frames", 20, "--ignore", "scratch").exit_code == 0
    waived = FAULT | {"vbi": FAULT["vbi"].replace("ptr /", "ptr ; check: ignore /")}
    assert invoke_cli("check", source(**waived), "--frames", 20).exit_code == 0


@pytest.mark.parametrize("command", ["check", "profile"])
def test_jam_exits_with_program_failure(source, command):
    result = invoke_cli(command, source(main=".byte 2"))
    assert result.exit_code == 1
    assert "jammed" in result.stderr


def test_restore_inside_handler_causes_no_finding(source):
    atari = Atari(
        build(source(main="jsr next_frame", vbi="mwa #$5001 ptr / lda (ptr),y / mwa #$4000 ptr / lda (ptr),y"))
    )
    checker = Checker(atari)
    atari.run_until("vbi")
    snapshot = atari.snapshot()
    for _ in range(5):
        atari.memory["ptr"] = 9
        atari.run(3)
        atari.restore(snapshot)
    assert checker.findings == []


def test_profile_names_routines_and_lines_and_draws_the_worst_frame(source, tmp_path):
    path = source(main="jsr next_frame", vbi="jsr delay", data="delay: ldx #0 / turn: dex / bne turn / rts")
    result = invoke_cli("profile", path, "--frames", 20, "--timeline", tmp_path / "frame.png")
    assert result.exit_code == 0
    assert re.search(r"VBI: routines.*\n.*\n  DELAY +[\d,]+ +[\d,]+ +1,287 +19 +1,287\n", result.output)
    assert re.search(rf"{find_line_number(path, 'bne turn')}  bne turn +\d+ +767\n", result.output)
    assert "No frame over budget." in result.output
    with Image.open(tmp_path / "frame.png") as picture:
        assert picture.height > 2 * 312


def test_profile_reports_unchecked_budget(source):
    result = invoke_cli(
        "profile", source(setup="jmp busy", data="busy: inc count / lda count / sta work / jmp busy"), "--frames", 5
    )
    assert "never waited" in result.output
    assert "No frame over" not in result.output


@pytest.mark.parametrize("name", ["case.asm", "missing/frame.png"])
def test_profile_rejects_unwritable_timeline_before_running(source, tmp_path, name):
    path = source()
    text = path.read_text()
    result = invoke_cli("profile", path, "--timeline", tmp_path / name)
    assert (result.exit_code, result.stdout, path.read_text()) == (2, "", text)
