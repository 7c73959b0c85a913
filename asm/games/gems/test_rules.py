"""Tests of the rules, read from RAM while the joystick plays small levels."""

import pytest

pytestmark = pytest.mark.atari("gems.qik")


def test_walls_block_gnome(game):
    game.start("a #//////// /l        j")
    game.tap_stick("up", "left")
    assert game.position == (0, 0)
    game.tap_stick("right", "right")
    assert game.position == (1, 0)
    for direction, expected_position in (("down", (1, 9)), ("right", (9, 9)), ("down", (9, 9)), ("up", (9, 0))):
        game.hold_stick(direction, tick_count=90)
        assert game.position == expected_position


def test_gate_opens_after_last_gem(game):
    game.start("lajj")
    game.tap_stick("left")
    assert game.position == (1, 0)
    assert "no gem is left" in game.read_text()
    game.tap_stick("right", "left", "left")
    assert (game.position, game["GEMS_LEFT"], game.score) == ((1, 0), 1, 50)
    game.tap_stick("right", "right", "left", "left")
    assert (game.read_row(0).strip(), game.outcome) == ("l", "playing")
    game.tap_stick("left")
    assert game.outcome == "escaped"


@pytest.mark.parametrize("key", "psvk")
def test_lock_uses_one_key_of_its_colour(game, key):
    others = "psvk".replace(key, "")
    lock = key.upper()
    game.start(f"{key}{key}a{others}{lock * 3}l")
    game.hold_stick("right", tick_count=60)
    assert game.position == (5, 0), "three other keys do not open it"
    game.hold_stick("left", tick_count=50)
    assert game["KEY_COUNTS"]["psvk".index(key)] == 2
    game.hold_stick("right", tick_count=150)
    assert (game.position, game.read_row(0).strip()) == ((7, 0), f"{lock}l")
    assert list(game["KEY_COUNTS"]) == [int(colour != key) for colour in "psvk"]


def test_lock_needs_deliberate_push(game):
    game.start("ap Pl")
    game.hold_stick("right", tick_count=22)
    game.hold_stick(tick_count=20)
    assert (game.position, game["KEY_COUNTS"][0]) == ((2, 0), 1)
    game.tap_stick("right")
    assert (game.read_row(0).strip(), game["KEY_COUNTS"][0]) == ("l", 0)


def test_diagonal_turns_at_next_opening(game):
    game.start("a    /### #/l##j#/#####")
    game.hold_stick("right", "down", tick_count=60)
    assert game.position == (3, 2)


def test_keys_reset_between_levels(game):
    game.start("apsvkl")
    game.hold_stick("right", tick_count=45)
    assert (game.outcome, list(game["KEY_COUNTS"])) == ("escaped", [1, 1, 1, 1])
    game.atari.run_until("PLAY_TICK")
    assert (game["LEVEL"], list(game["KEY_COUNTS"])) == (2, [0, 0, 0, 0])


def test_level_bonus_counts_first_try_and_remaining_seconds(game):
    game.start("apsvkl")
    game.hold_stick("right", tick_count=45)
    game.atari.run_until("PLAY_TICK")
    assert game.score == 500 + 30 * 10


@pytest.mark.parametrize(("tv", "frame_rate"), [("pal", 50), ("ntsc", 60)])
def test_game_ends_at_time_limit(make_game, tv, frame_rate):
    game = make_game(tv=tv, check=False).start()
    start_frame = game.atari.frame
    game.atari.run_until("SHOW_TIMEOUT", max_frames=2000)
    assert game.atari.frame - start_frame == pytest.approx(30 * frame_rate, abs=2)
    game.atari.run_until("SHOW_ENDING")
    game.atari.run(frames=10)
    assert "OUT OF TIME" in game.read_text()


def test_retry_restores_stuck_level_except_clock(game):
    game.start("PpajPjl/#######")
    game.tap_stick("right", "left", "left")
    game.hold_stick(tick_count=60)
    assert "No way on" not in game.read_text()
    game.tap_stick("left")
    game.hold_stick(tick_count=20)
    assert "No way on" in game.read_text()

    game.hold_stick("fire", tick_count=20)
    game.hold_stick(tick_count=30)
    assert game.score == 50, "a short press does nothing"
    game.hold_stick("fire", tick_count=40)
    assert (game.read_row(0), game.position, game.score, game["SECONDS_LEFT"]) == ("Pp jPjl   ", (2, 0), 0, 26)
    assert "No way on" not in game.read_text()
