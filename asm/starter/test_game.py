"""Each test gets a new Atari, stopped at the game's first instruction. Run the tests with `pytest`."""

import pytest

pytestmark = pytest.mark.atari("game.qik")


def test_joystick_moves_basket(atari):
    atari.run(frames=5)
    start_x = atari.memory["BASKET_X"]
    atari.joystick.press("left", frames=10)
    assert atari.memory["BASKET_X"] < start_x


def test_caught_star_scores(atari):
    atari.run(frames=5)
    atari.memory["STAR_X"] = atari.memory["BASKET_X"] + 4
    atari.run_until(lambda: atari.memory["SCORE"] == 1, max_frames=100)
    atari.run(frames=2)
    assert atari.screen.text()[0].split() == ["SCORE", "001", "LIVES", "3"]


def test_fire_restarts_game_after_last_miss(atari):
    atari.run(frames=5)
    atari.memory["LIVES"] = 1
    atari.memory["STAR_X"] = atari.memory["BASKET_X"] + 60
    atari.run_until(lambda: "PRESS FIRE" in atari.screen.text()[1], max_frames=100)
    atari.joystick.press("fire")
    assert atari.memory["LIVES"] == 3
