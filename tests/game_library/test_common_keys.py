"""Escape, P and M have the same meaning in every game that is built on the library."""

import pytest

from retrokit import Atari

pytestmark = pytest.mark.parametrize("name", ["crawler", "gems", "pac", "pong", "snake"])


def start_game(name, directory):
    atari = Atari(name, folder=directory)
    atari.run(frames=100)
    atari.joystick.press("fire", frames=2)
    atari.run_until("game.check_pause")
    atari.run(frames=60)
    return atari


def read_text(atari):
    return "".join(atari.screen.text()).upper()


def test_escape_records_score_then_exits_from_title(name, tmp_path):
    atari = start_game(name, tmp_path)
    atari.memory["game.score"] = bytes([9, 0, 0, 0, 0, 0])
    atari.keyboard.press("escape", frames=2)
    atari.run_until("game.enter_name")
    atari.keyboard.press("escape", frames=60)
    assert (tmp_path / f"{name.upper()}.HI").exists()
    if name != "pac":  # the others stay on the list
        atari.keyboard.press("escape", frames=2)
    atari.run_until("game.title_tick")
    atari.keyboard.press("escape", frames=10)
    assert atari.status == "ended"


def test_escape_without_points_returns_to_title(name, tmp_path):
    atari = start_game(name, tmp_path)
    atari.keyboard.press("escape", frames=2)
    atari.run_until("game.title_tick")
    assert not list(tmp_path.iterdir())


def test_p_pauses_and_m_switches_music_during_play_and_pause(name, tmp_path):
    atari = start_game(name, tmp_path)
    atari.keyboard.press("m", frames=5)
    assert atari.memory["game.music_muted"] == 1
    atari.keyboard.press("p", frames=5)
    assert "PAUSED" in read_text(atari)
    atari.keyboard.press("m", frames=5)
    assert atari.memory["game.music_muted"] == 0
    atari.keyboard.press("p", frames=5)
    assert "PAUSED" not in read_text(atari)
