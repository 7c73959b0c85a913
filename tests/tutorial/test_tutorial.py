"""Tests that each step of docs/tutorial.md builds and behaves as the page describes."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from retrokit.cli import main

ROOT = Path(__file__).parents[2]
TUTORIAL_DIRECTORY = ROOT / "asm" / "tutorial"
PAGE_TEXT = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
LISTINGS = re.findall(r"^```\w+ file=(\S+)\n(.*?)^```", PAGE_TEXT, re.MULTILINE | re.DOTALL)


def has_text(atari, text):
    return any(text in row for row in atari.screen.text())


def test_step_1_pokes_ten_segments(make_atari):
    atari = make_atari(TUTORIAL_DIRECTORY / "1-screen.qik")
    atari.run(frames=20)
    screen = atari.memory.word("SAVMSC")
    assert atari.memory[screen : screen + 12] == bytes([0, *[84] * 10, 0])
    assert has_text(atari, "A worm of 10 segments")


def test_step_2_moves_ship_on_screen(make_atari):
    atari = make_atari(TUTORIAL_DIRECTORY / "2-ship.qik")
    atari.run(frames=20)

    def find_ship_left_edge():
        return (atari.screen.pixels == atari.memory["PCOLR0"]).any(axis=0).argmax()

    before = find_ship_left_edge()
    atari.joystick.press("right", frames=10)
    atari.run(frames=2)
    assert find_ship_left_edge() - before == 10 * 2 * 2  # frames * colour clocks per frame * pixels per colour clock


def test_step_3_lets_worm_escape(make_atari):
    atari = make_atari(TUTORIAL_DIRECTORY / "3-worm.qik")
    atari.run_until(lambda: atari.memory["STATE"] == 3, max_frames=6000)
    atari.run(frames=5)
    assert atari.memory["LENGTH"] == 10
    assert has_text(atari, "It got away.")


def test_step_4_can_be_won(make_atari):
    atari = make_atari(TUTORIAL_DIRECTORY / "4-shot.qik")
    atari.run_until("FRAME")
    screen = atari.memory.word("SAVMSC")
    atari.memory[screen + 40] = bytes(19 * 40)
    atari.memory["SHIPX"] = 46 + 4 * 10  # under the head
    atari.joystick.hold("fire")
    for _ in range(20):
        atari.memory["WORMWAIT"] = 255
        atari.run(frames=20)
    assert has_text(atari, "You win!")


def test_step_6_debugger_commands_match_page():
    commands = re.findall(r"^\| `(.+?)` \|", PAGE_TEXT.partition("## 6.")[2], re.MULTILINE)
    result = CliRunner().invoke(
        main, ["debug", "--headless", str(TUTORIAL_DIRECTORY / "4-shot.qik")], "\n".join(commands)
    )
    assert result.exit_code == 0
    assert "(CHOOSE, " in result.output
    assert re.search(r"> +\d+ +STATE=3", result.output.rpartition("back")[2])


def test_step_6_bug_occurs_only_with_classic_runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loop = re.search(r"```text\n(.*?)```", PAGE_TEXT, re.DOTALL)[1]
    source = (TUTORIAL_DIRECTORY / "4-shot.qik").read_text("utf-8").replace("  REPEAT\n  UNTIL STATE<>1\n", loop)
    Path("4-shot.qik").write_text(source, "utf-8")
    assert CliRunner().invoke(main, ["check", "4-shot.qik"]).exit_code == 0
    classic = CliRunner().invoke(main, ["check", "--classic", "4-shot.qik"])
    assert classic.exit_code == 1
    assert "as scratch while the main program is using it" in classic.output


def test_page_quotes_every_step():
    assert {path.name for path in TUTORIAL_DIRECTORY.glob("*.*")} <= {Path(file).name for file, _ in LISTINGS}


@pytest.mark.parametrize(("file", "listing"), LISTINGS, ids=[file for file, _ in LISTINGS])
def test_listing_matches_its_source_file(file, listing):
    assert listing in (ROOT / file).read_text("utf-8")
