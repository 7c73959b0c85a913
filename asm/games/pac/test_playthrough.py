"""A bot that wins the game using only the joystick. It plans from RAM, and restores a snapshot when Pac dies."""

import random
from collections import deque

STEPS_PER_TILE, MAP_WIDTH = 32, 64
CELL_OFFSETS = {"up": -MAP_WIDTH, "down": MAP_WIDTH, "left": -1, "right": 1}
DIRECTION_NAMES = {1: "up", 2: "down", 4: "left", 8: "right"}
MOVES_PER_CHECKPOINT = 25
AVOIDANCE_TIMEOUT_MOVES = 40  # after this many moves without a dot, the bot stops avoiding monsters


class PacBot:
    def __init__(self, game):
        self.game = game
        self.atari = game.atari
        self.rng = random.Random(1)
        self.safety_distance = 2
        self.moves_since_dot = 0
        self.tile_types = {name: game.symbols[name] for name in ("DOT", "FLAG", "SKULL", "TERMINATOR", "GOLD_DOOR")}
        self.teleporters = range(game.symbols["TELEPORTER"], game.symbols["TELEPORTER"] + 4)
        self.target_tiles = {self.tile_types["DOT"], *range(game.symbols["GOLD_KEY"], self.teleporters.start)}

    def finish_level(self):
        checkpoints, death_count = [], 0
        while self.game["OUTCOME"] != self.game.symbols["LEVEL_DONE"]:
            if self.game["ENERGY"] < 0:
                death_count += 1
                assert death_count < 40, f"level {self.game['LEVEL']} is too hard"
                del checkpoints[max(1, len(checkpoints) - self.rng.randint(0, 3 * death_count)) :]
                self.atari.restore(checkpoints.pop())
                self.atari.joystick.release()
                self.atari.run(frames=self.rng.randint(1, 8))  # changes the monsters' random numbers
                self.safety_distance = self.rng.randint(1, 4)
            checkpoints.append(self.atari.snapshot())
            assert len(checkpoints) < 100, f"level {self.game['LEVEL']} cannot be finished"
            for _ in range(MOVES_PER_CHECKPOINT):
                if self.game["OUTCOME"] == self.game.symbols["PLAYING"]:
                    self.make_move()
        self.atari.joystick.release()

    def make_move(self):
        """Set the joystick for the next tile, and run until Pac has left that tile."""
        game = self.game
        self.tile_map, self.solid, self.keys = game.read_map(), game["SOLID"], game["KEY_COUNTS"]
        headings, steps_left = game["HEADING"], game["STEPS_LEFT"]
        cells = [
            (y + STEPS_PER_TILE - 1 if heading == 2 else y) // STEPS_PER_TILE * MAP_WIDTH
            + (x + STEPS_PER_TILE - 1 if heading == 8 else x) // STEPS_PER_TILE
            for x, y, heading in zip(game["X"], game["Y"], headings, strict=True)
        ]
        is_terminator = game["POWER"] == self.tile_types["TERMINATOR"]
        speed = 6 if is_terminator else 4
        monsters = [cells[actor] for actor in range(1, game["MONSTER_COUNT"] + 1) if game["HEALTH"][actor]]
        ignores_monsters = (
            is_terminator and game["POWER_TIMER"] > 20
        ) or self.moves_since_dot > AVOIDANCE_TIMEOUT_MOVES
        blocked_cells = set() if ignores_monsters else self.find_cells_near(monsters)
        target_tiles = self.target_tiles if game["DOTS_LEFT"] else {*self.target_tiles, self.tile_types["FLAG"]}
        hero_cell = cells[0]
        self.moves_since_dot = 0 if self.tile_map[hero_cell] in target_tiles else self.moves_since_dot + 1
        direction = (
            self.find_first_move(hero_cell, lambda cell: self.tile_map[cell] in target_tiles, blocked_cells)
            or self.find_first_move(hero_cell, lambda cell: cell not in blocked_cells, set(monsters))
            or self.rng.choice(list(CELL_OFFSETS))
        )

        must_arrive = (
            CELL_OFFSETS[direction] == -CELL_OFFSETS[DIRECTION_NAMES[headings[0]]]
            or self.tile_map[hero_cell] in self.teleporters
        )
        if steps_left[0] and must_arrive:
            self.atari.joystick.release()
            self.atari.run(frames=-(-steps_left[0] // speed))
        else:
            self.atari.joystick.set(direction)
            self.atari.run(frames=steps_left[0] // speed + 1)

    def find_cells_near(self, cells):
        """Return the cells within `safety_distance` moves of any of `cells`."""
        reached = set(cells)
        for _ in range(self.safety_distance):
            reached |= {
                cell + offset for cell in reached for offset in CELL_OFFSETS.values() if self.is_open(cell + offset)
            }
        return reached

    def is_open(self, cell):
        tile = self.tile_map[cell]
        if tile - self.tile_types["GOLD_DOOR"] in (0, 1):
            return self.keys[tile - self.tile_types["GOLD_DOOR"]] > 0
        return not self.solid[tile] and tile != self.tile_types["SKULL"]

    def find_first_move(self, start, is_target, blocked_cells):
        """Return the first move of the shortest path from `start` to an `is_target` cell outside `blocked_cells`."""
        visited, queue = {start}, deque([(start, None)])
        while queue:
            cell, first_move = queue.popleft()
            if first_move and is_target(cell):
                return first_move
            for direction, offset in CELL_OFFSETS.items():
                next_cell = cell + offset
                if next_cell in blocked_cells or not self.is_open(next_cell):
                    continue
                if (tile := self.tile_map[next_cell]) in self.teleporters:
                    next_cell = self.tile_map.find(tile) + self.tile_map.rfind(tile) - next_cell
                if next_cell not in visited:
                    visited.add(next_cell)
                    queue.append((next_cell, first_move or direction))
        return None


def test_bot_wins_every_level(make_game):
    game = make_game(check=False).start()
    bot = PacBot(game)
    for level in range(1, len(game["MAZES"]) + 1):
        game.atari.run_until("MOVE_HERO")
        game.atari.run()
        assert (game["LEVEL"], game["ENERGY"], game["KEY_COUNTS"]) == (level, 100, b"\0\0")
        bot.finish_level()
        assert game["LATE_FRAMES"] == 0

    game.atari.run_until("SHOW_VICTORY")
    game.atari.run(frames=10)
    text = "\n".join(game.atari.screen.text())
    assert "YOU WIN!" in text
    assert f"{game.score:06}" in text
