"""Tests of the camera, the status rows, the pages and frame timing."""

import random

import numpy as np
import pytest

LARGEST_MAZE = "P" + " " * 59 + "\n" + ("!" * 59 + " \n") * 22 + "F.".ljust(60)
CROWDED_MAZE = "\n".join(["." * 40] * 5 + ["....R.1234P5612.r.r.r...F".ljust(40, ".")] + ["." * 40] * 12)


def read_text(game):
    return "\n".join(game.atari.screen.text())


def get_maze_pixels(game):
    top = game.symbols["MAZE_TOP"] - 8
    return game.atari.screen.pixels[top : top + game.symbols["MAZE_LINES"], 32:352]


def test_camera_follows_hero_up_to_maze_edges(start_maze):
    game = start_maze(LARGEST_MAZE)
    game.walk("right", 5)
    assert (game["CAMERA_X"], game["CAMERA_Y"]) == (0, 0)
    game.walk("right", 20)
    assert game["CAMERA_X"] / 32 == 25 - 9.5
    game.walk("right", 34)
    game.walk("down", 10)
    assert (game["CAMERA_X"] / 32, game["CAMERA_Y"] / 32) == (60 - 20, 10 - 5)
    game.walk("down", 13)
    assert game["CAMERA_Y"] / 32 == 24 - 11


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
@pytest.mark.parametrize(("direction", "axis"), [("right", 1), ("down", 0)])
def test_maze_scrolls_one_pixel_per_frame(start_maze, tv, direction, axis):
    walls = ["!§$%&(!%$§&"[row % 11 :].ljust(11, "%") * 4 for row in range(23)]
    walls[10] = "P".center(29).ljust(44)
    walls = [row if "P" in row else row[:14] + " " + row[15:] for row in walls]
    game = start_maze("\n".join([*walls, "F."]), tv=tv)
    game.atari.joystick.hold(direction)
    game.atari.run(frames=3)
    scroll_count = 0
    for _ in range(24):
        before = get_maze_pixels(game)
        game.atari.run()
        after = get_maze_pixels(game)
        if not np.array_equal(before, after):
            mismatches = np.roll(before, -2, axis) != after
            mismatches[76:100, 148:172] = False  # ignore Pac's sprite
            assert not mismatches[:-2, :-2].any()
            scroll_count += 1
    assert scroll_count == 24


@pytest.mark.parametrize(("tv", "frames"), [("pal", 50), ("ntsc", 60)])
def test_status_rows_show_game_state(start_maze, tv, frames):
    game = start_maze("P.XkC!F.", tv=tv)
    game.atari.joystick.hold("right")
    game.atari.run(frames=frames * 3 + 10)
    assert game.atari.screen.text()[1].split() == ["000025", "01", "001", "00:03"]

    def count_filled_pixels(start, empty_symbol):
        return sum(
            (character & 0x7F) - game.symbols[empty_symbol] for character in game["METER_ROW"][start : start + 10]
        )

    assert count_filled_pixels(2, "ENERGY_BAR") == 40 * 20 // 100
    assert count_filled_pixels(19, "POWER_BAR") == pytest.approx(40 * game["POWER_TIMER"] / 300, abs=2)
    digits = [character - game.symbols["SMALL_DIGITS"] for character in game["METER_ROW"]]
    assert (digits[13:16], digits[32:34], digits[38:40]) == ([0, 2, 0], [0, 1], [0, 0])


def test_pause_stops_actors_and_clock(start_maze):
    game = start_maze("P!   3   !F.")
    game.atari.keyboard.press("p", frames=3)
    before = game["X"], game["SUBSECONDS"]
    game.atari.run(frames=20)
    assert (game["X"], game["SUBSECONDS"]) == before
    assert "Paused" in read_text(game)
    game.atari.keyboard.press("p", frames=5)
    assert game["X"] != before[0]


def test_help_pages_return_to_title(make_game):
    game = make_game()
    game.atari.run_until("TITLE_TICK")
    game.atari.keyboard.press("h", frames=2)
    for heading in ("HOW TO PLAY", "WAYS THROUGH", "THE NUISANCES", "THE TERRORS"):
        game.atari.run(frames=8)
        assert heading in read_text(game)
        game.atari.joystick.press("fire", frames=2)
    game.atari.run(frames=8)
    assert "Steer with the joystick" in read_text(game)


@pytest.mark.parametrize(("key", "heading"), [("h", "HOW TO PLAY"), ("s", "GREAT EATERS"), ("a", "ABOUT")])
def test_page_interrupts_play_and_restores_maze(start_maze, key, heading):
    game = start_maze("P..!F")
    game.atari.run(frames=30)
    before = game.atari.screen.text()[1], get_maze_pixels(game)
    game.atari.keyboard.press(key, frames=96)
    assert heading in read_text(game)
    game.atari.keyboard.press("escape", frames=8)
    assert game.atari.screen.text()[1] == before[0], "the clock was stopped"
    assert (get_maze_pixels(game) == before[1]).mean() > 0.9, "only the animated tiles differ"
    game.walk("right", 3)
    assert game.score == 10


def test_title_exits_on_escape(make_game):
    game = make_game()
    game.atari.run_until("TITLE_TICK")
    game.atari.run(frames=8)
    game.atari.keyboard.press("escape")
    assert game.atari.status == "ended"


def test_high_score_is_saved_above_equal_entry(start_maze, tmp_path):
    game = start_maze("P" + "." * 20 + "XX!F", folder=tmp_path)
    game.walk("right", 22)
    game.atari.run_until("SHOW_DEFEAT")
    game.atari.run(frames=40)
    assert "GAME OVER" in read_text(game)
    game.atari.joystick.press("fire", frames=2)
    game.atari.run(frames=40)
    game.atari.keyboard.type("ADA\n")
    assert game.start().score == 0, "and the game can be played again"

    next_session = start_maze("PF.", folder=tmp_path)
    entries = [next_session["HIGH_SCORES"][offset : offset + 14] for offset in range(0, 98, 14)]
    assert [int("".join(map(str, entry[8:]))) for entry in entries] == [600, 500, 400, 300, 200, 100, 100]
    assert bytes(code + 32 for code in entries[5][:3]) == b"ADA"


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
@pytest.mark.parametrize("power", ["NO_POWER", "TERMINATOR"])
def test_frame_budget_holds_with_eight_monsters(start_maze, tv, power):
    game = start_maze(CROWDED_MAZE, tv=tv)
    game.set_power(power)
    game.atari.budget("frame")
    rng = random.Random(1)
    for direction in ["left"] * 6 + rng.choices(["up", "down", "left", "right"], k=20):
        for _ in range(2):
            game["ENERGY"] = 100
            game.atari.joystick.press(direction, frames=4)
    assert game["LATE_FRAMES"] == 0


def test_title_matches_screenshot(make_game):
    atari = make_game().atari
    for _ in range(50):
        atari.run_until("TITLE_TICK")
    atari.assert_picture("title")
