"""A bot that solves each level by search, and then plays it using only the joystick."""

from functools import cache

import pytest

pytestmark = pytest.mark.atari("gems.qik")

DIRECTION_BY_OFFSET = {-16: "up", 16: "down", -1: "left", 1: "right"}
ITEMS, LOCKS = "jpsvk", "PSVK"


def find_routes(cells, start, opened=()):
    """Return the shortest path from `start` to each cell in reach, nearest first; `opened` locks are passable."""
    routes = {start: []}
    queue = [start]
    for cell in queue:
        for neighbour in (cell + offset for offset in DIRECTION_BY_OFFSET):
            if neighbour not in routes and cells[neighbour] != "#":
                routes[neighbour] = [*routes[cell], neighbour]
                if cells[neighbour] not in LOCKS + "l" or neighbour in opened:
                    queue.append(neighbour)
    return routes


def find_lock_order(cells, start):
    """Return a winning order of the locks in `cells`, or None. Collecting items never hurts, so only locks branch."""

    @cache
    def search_locks(opened):
        routes = find_routes(cells, start, opened)
        reachable_items = [cells[cell] for cell in routes]
        if "l" in reachable_items and reachable_items.count("j") == cells.count("j"):
            return []
        opened_locks = [cells[lock] for lock in opened]
        for cell in routes:
            lock = cells[cell]
            has_key = lock in LOCKS and reachable_items.count(lock.lower()) > opened_locks.count(lock)
            if has_key and cell not in opened and (remaining_locks := search_locks(opened | {cell})) is not None:
                return [cell, *remaining_locks]
        return None

    return search_locks(frozenset())


def find_winning_path(cells, start):
    """Return the cells of a winning path through `cells`, excluding `start`."""
    locks = find_lock_order(cells, start)
    assert locks is not None, "the level cannot be won"
    cells, path = list(cells), [start]
    while cells[path[-1]] != "l":
        routes = find_routes(cells, path[-1])
        targets = [cell for cell in routes if cells[cell] in ITEMS]
        target = (
            targets[0] if targets else locks.pop(0) if locks else next(cell for cell in routes if cells[cell] == "l")
        )
        path += routes[target]
        if cells[target] != "l":
            cells[target] = " "
    return path[1:]


def play_level(game):
    for cell in find_winning_path(game.read_map(), game["GNOME_CELL"]):
        game.atari.joystick.set(DIRECTION_BY_OFFSET[cell - game["GNOME_CELL"]])
        game.atari.run_until(lambda cell=cell: game["GNOME_CELL"] == cell, max_frames=50)
        assert not game["IS_STUCK"]
    game.atari.joystick.release()
    game.atari.run_until("SHOW_LEVEL_WON", max_frames=20)


@pytest.mark.atari(check=False)
def test_levels_are_winnable_in_two_thirds_of_time_limit(game):
    game.start()
    level_count = len(game["LEVEL_FILES"])
    assert level_count >= 10
    for level in range(1, level_count + 1):
        game.atari.run_until("PLAY_TICK")
        assert (game["LEVEL"], game["SECONDS_LEFT"]) == (level, 20 + 10 * level)
        play_level(game)
        assert game["SECONDS_LEFT"] * 3 >= 20 + 10 * level
        assert game["LATE_FRAMES"] == 0
    game.atari.run_until("SHOW_ENDING")
    game.atari.run(frames=10)
    assert "DAYLIGHT AT LAST" in game.read_text()


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
def test_level_stays_within_cycle_budgets(make_game, tv):
    game = make_game(tv=tv).start(level=6)
    game.atari.budget("frame")
    game.atari.budget("ANIMATE_TILES", 1000)
    game.atari.budget("PLAY_TICK", 4000)
    play_level(game)
