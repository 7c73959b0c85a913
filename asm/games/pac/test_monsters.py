"""Tests of the breed table, and of how monsters wander, hunt, flee and fight."""

import random
from typing import NamedTuple

import pytest


class Breed(NamedTuple):
    """A row of the monster table in README.md. Distances are in units, 20 per tile."""

    wandering_speed: int
    sight_range: int
    hunting_speed: int
    hit_damage: int


BREEDS = {
    "1": Breed(2, 20, 2, 2),
    "2": Breed(2, 40, 3, 3),
    "3": Breed(3, 40, 3, 4),
    "4": Breed(3, 80, 3, 3),
    "5": Breed(3, 80, 5, 8),
    "6": Breed(3, 100, 6, 20),
}
STEPS_PER_UNIT = 32 / 20
BEATS_PER_TICK = 5 / 8
UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8


def set_monster_position(game, x, y, heading=RIGHT):
    """Put the first monster at `x`, `y`, in steps, moving towards `heading`."""
    game.atari.memory.set_word(game.symbols["X"] + 2, x)
    game.atari.memory.set_word(game.symbols["Y"] + 2, y)
    game.atari.memory[game.symbols["HEADING"] + 1] = heading
    game.atari.memory[game.symbols["STEPS_LEFT"] + 1] = (x if heading == LEFT else -x) % 32


def measure_speed(game):
    """Run `game` for one tick, and return the first monster's speed in units per beat."""
    before = game.get_position(1)
    game.atari.run()
    steps = sum(abs(current - previous) for current, previous in zip(game.get_position(1), before, strict=True))
    return pytest.approx(steps / STEPS_PER_UNIT / BEATS_PER_TICK)


def is_hunting_from(game, x, y):
    set_monster_position(game, x, y)
    game["CURRENT"] = 1
    game.atari.call("DETECT_HERO")
    return game["FIRST_CHOICE"] != 0


@pytest.mark.parametrize("breed", BREEDS)
def test_breed_wanders_at_table_speed(start_maze, breed):
    game = start_maze(f"P          {breed}    !F.")
    assert measure_speed(game) == BREEDS[breed].wandering_speed


@pytest.mark.parametrize("breed", BREEDS)
def test_breed_hunts_within_sight_range(start_maze, breed):
    game = start_maze(f"P          {breed}    !F.")

    sight_range = int(BREEDS[breed].sight_range * STEPS_PER_UNIT)
    assert is_hunting_from(game, sight_range, sight_range)
    assert not is_hunting_from(game, sight_range + 1, 0)
    assert not is_hunting_from(game, 0, sight_range + 1)


@pytest.mark.parametrize("breed", BREEDS)
def test_breed_hunts_at_table_speed(start_maze, breed):
    game = start_maze(f"P          {breed}    !F.")
    set_monster_position(game, int(BREEDS[breed].sight_range * STEPS_PER_UNIT), 0, LEFT)
    assert measure_speed(game) == BREEDS[breed].hunting_speed


@pytest.mark.parametrize("breed", BREEDS)
def test_breed_deals_hit_damage_per_beat(start_maze, breed):
    game = start_maze(f"P          {breed}    !F.")

    game.set_power("FREEZE")
    set_monster_position(game, 0, 0)
    game.atari.run(frames=8)
    assert game["ENERGY"] == 100 - 5 * BREEDS[breed].hit_damage


@pytest.mark.parametrize("breed", BREEDS)
def test_breed_scores_twice_its_hit_damage_when_killed(start_maze, breed):
    game = start_maze(f"P          {breed}    !F.")

    game.set_power("TERMINATOR")
    for _ in range(16):
        set_monster_position(game, 0, 0)
        game.atari.run()
    assert (game["HEALTH"][1], game.score, game["ENERGY"]) == (0, 2 * BREEDS[breed].hit_damage, 100)


def test_terminator_deals_10_damage_per_beat(start_maze):
    game = start_maze("P!1!F.")
    game.set_power("TERMINATOR")
    set_monster_position(game, 0, 0)
    game.atari.run(frames=8)
    assert (game["HEALTH"][1], game.score) == (100 - 5 * 10, 0)


def test_hunting_monster_goes_around_corner(start_maze):
    game = start_maze("""
        P!!!!!F.
         !! !
           4
        !!! !
    """)
    game.atari.run_until(lambda: game["ENERGY"] < 100, max_frames=5 * 32 // 3)


def test_monster_reverses_to_hunt_or_flee(start_maze):
    game = start_maze("P   4      !F.")
    set_monster_position(game, 100, 0, RIGHT)
    game.atari.run(frames=4)
    assert game.get_position(1) == (100 - 4 * 3, 0)
    game.set_power("TERMINATOR")
    game.atari.run(frames=8)
    assert game.get_position(1) == (100 + 4 * 3, 0)


def test_invisibility_prevents_hunting(start_maze):
    game = start_maze("P     6     !F.")
    game.set_power("INVISIBILITY")
    set_monster_position(game, 64, 0)
    assert measure_speed(game) == 3
    assert not is_hunting_from(game, 32, 0)


def test_freeze_stops_monsters(start_maze):
    game = start_maze("P 123456 !F.")
    game.set_power("FREEZE")
    before = game["X"]
    game.atari.run(frames=30)
    assert game["X"] == before


def test_doors_and_blocks_stop_monsters(start_maze):
    game = start_maze("P!d6D!r6g!b6y!F.")
    game.atari.run(frames=30)
    assert [game.get_tile_position(actor) for actor in (1, 2, 3)] == [(3, 0), (7, 0), (11, 0)]


@pytest.mark.parametrize(("x", "is_beat", "threshold"), [(16, 1, 2), (32, 0, 20)], ids=["corridor", "junction"])
def test_wandering_monster_turns_when_roll_is_below_threshold(start_maze, x, is_beat, threshold):
    game = start_maze("1  !PF.\n! !")
    game["CURRENT"], game["FIRST_CHOICE"], game["IS_BEAT"] = 1, 0, is_beat
    rng = random.Random(1)
    rolls = set()
    for _ in range(600):
        set_monster_position(game, x, 0)
        game["CHOICES_LEFT"] = 1
        game.atari.core.seed_noise(rng.getrandbits(32))
        game.atari.call("MOVE_MONSTER")
        rolls.add(roll := game["ROLL_CHANCE.ROLL"])
        assert (game["HEADING"][1] != RIGHT) == (roll < threshold)
    assert min(rolls) < threshold
    assert 190 < max(rolls) < 200
