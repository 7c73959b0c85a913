"""Pacing, controls, pause and exit, and consistency of the QUICK and assembly interfaces with the manual."""

import re
from pathlib import Path

import pytest

from retrokit import BuildError, build

ROOT = Path(__file__).parents[2]


def read_manual_example(containing):
    blocks = (ROOT / "docs" / "games.md").read_text("utf-8").split("```\n")[1::2]
    return next(block for block in blocks if containing in block)


@pytest.mark.parametrize(("tv", "rate"), [("pal", 50), ("ntsc", 60)])
def test_tick_rate_is_50_hz(make_game, tv, rate):
    game = make_game(tv=tv)
    game.run()
    before = game.memory["TICKS"]
    game.run(frames=2 * rate)
    assert (game.memory["TICKS"] - before, game.memory["FRAME_RATE"], game.memory["LATE_FRAMES"]) == (100, rate, 0)


def test_held_button_counts_as_one_press(game):
    game.joystick.press("fire", "left", frames=20)
    assert (game.memory["PRESSES"], game.memory["HELD"], game.memory["PRESSED"]) == (1, 0x14, 0)


def test_pause_restores_screen_after_held_key(game):
    game.memory["SCREEN"] = bytes([33]) * 120
    game.keyboard.press("p", frames=140)
    assert game.screen.text()[2].startswith("PAUSEDAAA")
    game.joystick.press("fire", frames=3)
    assert game.screen.text()[2] == "A" * 40
    assert game.memory["PRESSES"] == 0
    assert game.memory["TICKS"] < 10


def test_floating_point_library_is_rejected(tmp_path):
    (tmp_path / "both.qik").write_text("INCLUDE [ game/game.lib, MATH.LIB ]\nMAIN\nENDMAIN\n")
    with pytest.raises(BuildError, match="ZERO_PAGE_F0_TO_FF_OWNER"):
        build(tmp_path / "both.qik")


def test_close_game_restores_machine_state(make_atari):
    atari = make_atari(Path(__file__).with_name("idle.qik"))
    names = ("VVBLKI", "VVBLKD", "VDSLST", "SDLSTL", "POKMSK", "PORTB")
    before = [atari.memory.word(name) for name in names]
    atari.run(frames=10)
    atari.keyboard.press("escape")
    assert atari.status == "ended"
    assert [atari.memory.word(name) for name in names] == before
    assert set(atari.screen.pixels[-100:].flat) == {0, 0x94}  # the editor's blue


def test_quick_and_assembly_have_the_same_names(tmp_path):
    declarations = (ROOT / "asm" / "quick" / "game" / "game.lib").read_text("utf-8").partition("\nPROC")[0]
    names = re.findall(r"\b(?:BAND|PAGE)_\w+|\w+(?=(?:\(\d+\))?=)", declarations)
    (tmp_path / "names.qik").write_text(
        "INCLUDE [ game/game.lib ]\nWORD [ W ]\nMAIN\n" + "".join(f"W={name}\n" for name in names) + "ENDMAIN\n"
    )
    (tmp_path / "names.asm").write_text(read_manual_example("game.open"))
    quick, assembly = build(tmp_path / "names.qik").symbols, build(tmp_path / "names.asm").symbols
    assert len(names) > 40
    assert {name: quick[name] for name in names} == {name: assembly[f"game.{name}"] for name in names}


def test_manual_quick_example_runs(make_atari, tmp_path):
    (tmp_path / "tap.qik").write_text(
        read_manual_example("OPEN_GAME") + read_manual_example("THEME").replace("CRASH", "BANG")
    )
    atari = make_atari(tmp_path / "tap.qik")
    atari.run(frames=20)
    assert "TAP" in atari.screen.text()[0]
    atari.run(frames=600)
    assert "000600" in atari.screen.text()[0]
    for _ in range(3):
        atari.joystick.press("fire", frames=2)
        atari.run(frames=5)
    assert "000050" in atari.screen.text()[0]


def test_manual_assembly_example_runs(make_atari, tmp_path):
    (tmp_path / "hello.asm").write_text(read_manual_example("game.open"))
    atari = make_atari(tmp_path / "hello.asm")
    atari.run(frames=40)
    assert "HELLO" in atari.screen.text()[0]
    atari.joystick.press("fire")
    assert atari.status == "ended"
