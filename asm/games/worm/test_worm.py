"""Tests of the worm's rules, read from RAM."""

from collections import Counter
from itertools import pairwise

import pytest

pytestmark = pytest.mark.atari("worm.qik")

PLAYING, WON, LOST = 1, 2, 3
SEGMENT, TOADSTOOL = 84, 0xC1
COLUMNS, ROWS = 40, 20
MAX_GAME_FRAMES = 6000


@pytest.fixture
def game(atari):
    """Return a machine whose game has started, before the worm's first step."""
    atari.run_until(lambda: atari.memory["STATE"] == PLAYING)
    return atari


def read_worm_cells(game):
    """Return the screen offset of each segment in `game`, head last."""
    array, screen = game.memory.address("WORM"), game.memory.word("SAVMSC")
    return [game.memory.word(array + 2 * index) - screen for index in range(game.memory["LENGTH"])]


def find_cells(game, code):
    screen = game.memory.word("SAVMSC")
    return {cell for cell, value in enumerate(game.memory[screen : screen + COLUMNS * ROWS]) if value == code}


def write_cell(game, cell, code):
    game.memory[game.memory.word("SAVMSC") + cell] = code


def clear_field(game):
    for row in range(1, ROWS):
        write_cell(game, row * COLUMNS + 1, bytes(COLUMNS - 2))


def freeze_worm(game):
    game.memory["WORMWAIT"] = 255


def get_ship_x_under(cell):
    return 46 + 4 * (cell % COLUMNS)


def fire_at_cell(game, cell):
    """Fire once from below `cell`, and run until the shot ends."""
    game.memory["SHIPX"] = get_ship_x_under(cell)
    game.joystick.press("fire", frames=2)
    game.run_until(lambda: game.memory["SHOTY"] == 0, max_frames=40)


def play_game(game):
    """Play `game` to its end using only the joystick: follow the worm's middle segment and fire continuously."""
    while game.memory["STATE"] == PLAYING:
        cells = read_worm_cells(game)
        distance = get_ship_x_under(cells[len(cells) // 2]) - game.memory["SHIPX"]
        game.joystick.set("fire", *["right"] * (distance > 0), *["left"] * (distance < 0))
        game.run()
    game.joystick.release()


def restart_game(game):
    game.run(frames=60)
    game.joystick.press("fire", frames=2)
    game.run_until(lambda: game.memory["STATE"] == PLAYING, max_frames=20)


def has_text(game, text):
    return any(text in row for row in game.screen.text())


def test_worm_starts_with_ten_segments_in_top_row(game):
    assert read_worm_cells(game) == list(range(1, 11))
    assert find_cells(game, SEGMENT) == set(range(1, 11))
    assert game.memory["DINDEX"] == 12
    assert find_cells(game, TOADSTOOL)


def test_garden_matches_screenshot(game):
    clear_field(game)
    freeze_worm(game)
    for cell in (90, 186, 268, 312, 412, 500):
        write_cell(game, cell, bytes([TOADSTOOL, TOADSTOOL + 1]))
        write_cell(game, cell + COLUMNS, bytes([TOADSTOOL + 2, TOADSTOOL + 3]))
    game.run(frames=3)
    game.assert_picture("garden")


def test_ship_stops_at_edges(game):
    game.joystick.press("left", frames=60)
    assert game.memory["SHIPX"] == 50
    game.joystick.press("right", frames=100)
    assert game.memory["SHIPX"] == 198


def test_worm_steps_to_free_cell_every_fifth_frame(game):
    clear_field(game)
    step_frames = []
    for _ in range(200):
        before = read_worm_cells(game)
        game.run()
        if (after := read_worm_cells(game)) != before:
            step_frames.append(game.frame)
            assert after[:-1] == before[1:]
            assert after[-1] - before[-1] in (-1, 1, COLUMNS)
            assert after[-1] not in before
            assert 0 < after[-1] % COLUMNS < COLUMNS - 1
        assert find_cells(game, SEGMENT) == set(after)
    assert {later - earlier for earlier, later in pairwise(step_frames)} == {5}


def test_worm_moves_down_once_in_32_choices(game):
    clear_field(game)
    middle = game.memory.word("SAVMSC") + 5 * COLUMNS + 20
    step_counts = Counter()
    for _ in range(3200):
        game.memory["HEAD"] = middle
        game.call("CHOOSE")
        step_counts[game.memory["HEAD"] - middle] += 1
    assert set(step_counts) == {-1, 1, COLUMNS}
    assert 60 < step_counts[COLUMNS] < 140
    assert abs(step_counts[-1] - step_counts[1]) < 300


def test_worm_moves_down_when_blocked_on_both_sides(game):
    head = read_worm_cells(game)[-1]
    write_cell(game, head + 1, TOADSTOOL)
    write_cell(game, head + COLUMNS, TOADSTOOL)
    game.run(frames=6)
    assert read_worm_cells(game)[-1] == head + COLUMNS


def test_hit_removes_tail_segment(game):
    clear_field(game)
    freeze_worm(game)
    fire_at_cell(game, 6)
    assert read_worm_cells(game) == list(range(2, 11))
    assert has_text(game, "Score 00010")
    assert find_cells(game, SEGMENT) == set(range(2, 11))


def test_hit_flashes_background(game):
    clear_field(game)
    freeze_worm(game)
    fire_at_cell(game, 6)
    flash = game.memory["COLOR4"]
    game.run(frames=20)
    assert game.memory["COLOR4"] < flash
    assert game.memory["LENGTH"] == 9


def test_toadstool_stops_shot(game):
    clear_field(game)
    freeze_worm(game)
    write_cell(game, 10 * COLUMNS + 6, TOADSTOOL)
    fire_at_cell(game, 6)
    assert game.memory["LENGTH"] == 10
    assert find_cells(game, TOADSTOOL) == {10 * COLUMNS + 6}


@pytest.mark.parametrize("side", ["left", "right"])
def test_vines_are_out_of_ship_range(game, side):
    freeze_worm(game)
    write_cell(game, 1, bytes(10))
    game.joystick.press(side, frames=50)
    game.joystick.press("fire", frames=50)
    assert game.memory["LENGTH"] == 10


def test_shot_blocks_refiring_while_in_flight(game):
    clear_field(game)
    freeze_worm(game)
    game.joystick.hold("fire")
    game.run(frames=2)
    heights = []
    for _ in range(20):
        game.run()
        heights.append(game.memory["SHOTY"])
    assert all(earlier > later for earlier, later in pairwise(heights))


def test_game_restarts_after_worm_escapes(game):
    game.run_until("ENDING", max_frames=MAX_GAME_FRAMES)
    assert game.memory["STATE"] == LOST
    assert read_worm_cells(game)[-1] // COLUMNS == ROWS
    game.run(frames=5)
    assert has_text(game, "There goes the lettuce")
    restart_game(game)
    assert read_worm_cells(game) == list(range(1, 11))
    assert find_cells(game, SEGMENT) == set(range(1, 11))


def test_bot_wins_game(game):
    game.budget("vbi", 4000)
    for _ in range(5):
        play_game(game)
        if game.memory["STATE"] == WON:
            break
        restart_game(game)
    assert game.memory["STATE"] == WON
    assert read_worm_cells(game) == []
    assert not find_cells(game, SEGMENT)
    game.run(frames=5)
    assert has_text(game, "The garden is saved")


def test_wins_shorten_step_period_until_loss(game):
    rounds = []
    for outcome in (WON, WON, WON, WON, LOST):
        game.memory["STATE"] = outcome
        restart_game(game)
        game.run(frames=2)
        rounds.append((game.screen.text()[21].split()[-1], game.memory["PERIOD"]))
    assert rounds == [("2", 4), ("3", 3), ("4", 2), ("5", 2), ("1", 5)]


def test_score_carries_over_wins_only(game):
    game.memory["WORMWAIT"] = 255
    for _ in range(101):
        game.call("ADDSCORE")
    for outcome, expected_text in ((WON, "Score 01010"), (LOST, "Score 00000")):
        game.memory["STATE"] = outcome
        game.run(frames=10)
        assert has_text(game, "retrokit run crawler")
        restart_game(game)
        game.run(frames=2)
        assert has_text(game, expected_text)
        assert not has_text(game, "crawler")


def test_screen_is_blank_until_garden_is_complete(atari):
    while atari.memory["STATE"] != PLAYING:
        atari.run()
        assert len(set(atari.screen.pixels[:, 24:360].flat)) == 1


def test_ending_ignores_held_fire_button(game):
    game.joystick.hold("fire")
    game.memory["STATE"] = WON
    game.run(frames=200)
    assert game.memory["STATE"] == WON


@pytest.mark.atari(classic=True, tv="ntsc")
def test_game_runs_with_classic_runtime(game):
    play_game(game)
    assert game.memory["LENGTH"] < 10
    restart_game(game)
    assert read_worm_cells(game) == list(range(1, 11))
