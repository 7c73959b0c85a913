"""Tests of Pac's movement and of each item."""

import pytest


def test_hero_moves_one_tile_in_five_beats(start_maze):
    game = start_maze("P         F.")
    game.atari.joystick.hold("right")
    beat_count = 0
    while game.get_tile_position() != (8, 0):
        game.atari.run()
        beat_count += game["IS_BEAT"]
    assert beat_count == 8 * 5


@pytest.mark.parametrize("wall", '!"§$%&/()')
def test_wall_blocks_hero(start_maze, wall):
    game = start_maze(f"P {wall}F.")
    game.walk("right", 4)
    assert game.get_tile_position() == (1, 0)


def test_walls_have_distinct_glyphs(start_maze):
    game = start_maze('!"§$%&/()PF.')
    assert len({game.read_tile_characters(column, 0) for column in range(9)}) == 9


def test_hero_stays_inside_maze_without_outer_wall(start_maze):
    game = start_maze("P F.")
    game.walk("left", 2)
    game.walk("up", 2)
    assert game.get_tile_position() == (0, 0)


def test_hero_turns_at_next_opening(start_maze):
    game = start_maze("P    F.\n!!! !")
    game.walk("right")
    game.walk("down", 4)
    assert game.get_tile_position() == (3, 1)


def test_hero_reverses_between_tiles(start_maze):
    game = start_maze("P    F.\n!!! !")
    game.walk("right")
    game.walk("down", 4)
    game.atari.joystick.press("up", frames=3)
    game.walk("down")
    assert game.get_tile_position() == (3, 1)


def test_hero_buffers_tap_between_tiles(start_maze):
    game = start_maze("P F.\n! !")
    game.atari.joystick.press("right", frames=3)
    game.atari.joystick.press("down", frames=1)
    game.atari.run(frames=20)
    assert game.get_tile_position() == (1, 1)


def test_flag_activates_after_last_dot(start_maze):
    game = start_maze("PF..")
    furled = game.read_tile_characters(1, 0)
    game.walk("right", 2)
    assert (game.score, game["OUTCOME"], game.read_tile_characters(1, 0)) == (5, game.symbols["PLAYING"], furled)
    game.walk("right")
    assert game.read_tile_characters(1, 0) != furled
    game.walk("left", 2)
    assert (game.score, game["OUTCOME"]) == (5 + 5 + 50, game.symbols["LEVEL_DONE"])


@pytest.mark.parametrize(
    ("item", "power", "points"), [("C", "FREEZE", 20), ("I", "INVISIBILITY", 10), ("T", "TERMINATOR", 10)]
)
def test_power_up_replaces_previous_one(start_maze, item, power, points):
    game = start_maze(f"P{item}!F.")
    game["POWER"] = game.symbols["FREEZE" if item == "I" else "INVISIBILITY"]
    game["POWER_TIMER"] = 100
    game.walk("right")
    assert (game["POWER"], game.score, game.get_tile_type(1, 0)) == (game.symbols[power], points, game.symbols["FLOOR"])
    assert game["POWER_TIMER"] == 300 - game["IS_BEAT"]


def test_power_up_lasts_300_beats(start_maze):
    game = start_maze("PC!F.")
    game.walk("right")
    beat_count = game["IS_BEAT"]
    while game["POWER"]:
        game.atari.run()
        beat_count += game["IS_BEAT"]
    assert beat_count == 300


def test_terminator_increases_speed_by_half(start_maze):
    game = start_maze("P         F.")
    game.set_power("TERMINATOR")
    game.walk("right", 4)
    assert game.get_tile_position() == (6, 0)


def test_skull_costs_80_energy_once(start_maze):
    game = start_maze("PX !F.")
    game.walk("right", 2)
    game.walk("left", 2)
    assert (game.get_tile_position(), game["ENERGY"]) == ((0, 0), 20)


@pytest.mark.parametrize(("energy", "outcome"), [(80, "PLAYING"), (79, "DEAD")])
def test_hero_dies_only_below_zero_energy(start_maze, energy, outcome):
    game = start_maze("PX!F.")
    game["ENERGY"] = energy
    game.walk("right")
    assert game["OUTCOME"] == game.symbols[outcome]


@pytest.mark.parametrize(
    ("maze", "expected_column"), [("PkD F.", 1), ("PKd F.", 1), ("Pkdd F.", 2), ("PKDD F.", 2), ("PkKkdDddF.", 6)]
)
def test_door_uses_one_matching_key(start_maze, maze, expected_column):
    game = start_maze(maze)
    game.walk("right", 8)
    assert game.get_tile_position() == (expected_column, 0)


@pytest.mark.parametrize("switch", "RGBY")
def test_switch_removes_only_its_own_blocks(start_maze, switch):
    game = start_maze(f"P{switch}{switch.lower()} !F.\n" + "!\n" * 21 + "rgby" * 15)
    game.walk("right", 3)
    assert game.get_tile_position() == (3, 0)
    game.atari.run(frames=40)
    floor = game.read_tile_characters(0, 0)
    is_removed = [game.read_tile_characters(column, 22) == floor for column in range(60)]
    assert is_removed == [colour == switch for colour in "RGBY"] * 15


@pytest.mark.parametrize("teleporter", "7890")
def test_teleporter_exits_by_free_side(start_maze, teleporter):
    game = start_maze(f"P{teleporter}!!!!F.\n!!!!{teleporter}\n!!!! ")
    game.walk("right")
    game.atari.run(frames=20)
    assert game.get_tile_position() == (4, 2)
    game.walk("up")
    game.atari.run(frames=20)
    assert game.get_tile_position() == (0, 0)


def test_teleporter_without_free_side_does_nothing(start_maze):
    game = start_maze("P7 !X78!8!F.")
    game.walk("right", 4)
    assert (game.get_tile_position(), game["ENERGY"]) == ((2, 0), 100)
