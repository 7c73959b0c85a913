"""A bot that completes Crawler using only the joystick. It reads RAM and never writes it."""

import random

import pytest

pytestmark = pytest.mark.atari("crawler.qik")

FIGHTING, WRECKED, CLEARED, LEAVING = range(4)
LEFT_X, RIGHT_X, ZONE_Y, BOTTOM_Y = 56, 192, 160, 200
DIRECTIONS = [(-1, 0), (1, 0), (0, 1), (0, -1)]
STICK_VELOCITIES = {(): (0, 0), ("left",): (-2, 0), ("right",): (2, 0), ("up",): (0, -2), ("down",): (0, 2)}
REACTION_FRAMES = 3


def to_signed(byte):
    return byte - 256 if byte > 127 else byte


def read_enemies(memory):
    """Return (x, y, dx, dy) for each enemy in `memory`, with velocities in pixels per tick."""
    speed = memory["CRAWLER_SPEED"] / 4
    enemies = [
        (x, y, DIRECTIONS[direction][0] * speed, DIRECTIONS[direction][1] * speed)
        for x, y, direction in zip(memory["SEGMENT_X"], memory["SEGMENT_Y"], memory["DIRECTION"], strict=True)
        if y
    ]
    if y := memory["BAT_Y"]:
        dx = 0 if memory["BAT_IS_HOVERING"] else to_signed(memory["BAT_DX"])
        enemies.append((memory["BAT_X"], y, dx, to_signed(memory["BAT_DY"])))
    if y := memory["SPIDER_Y"]:
        enemies.append((memory["SPIDER_X"], y, 0, 2))
    return enemies


def choose_move(memory, rng):
    """Return the stick position that avoids collisions and aims ahead of the lowest enemy; `rng` breaks ties."""
    ship_x, ship_y = memory["SHIP_X"], memory["SHIP_Y"]
    threats = read_enemies(memory)
    targets = [enemy for enemy in threats if enemy[1] < ship_y - 4]
    if memory["QUEEN_ENERGY"]:
        targets = [enemy for enemy in targets if enemy[1] > 140]
        targets.append((memory["QUEEN_X"] + 12, 70, to_signed(memory["QUEEN_DX"]), 0))
    if y := memory["VENOM_Y"]:
        threats.append((memory["VENOM_X"], y, to_signed(memory["VENOM_DX"]), 3))
    threats = [enemy for enemy in threats if abs(enemy[1] - ship_y) < 40 and abs(enemy[0] - ship_x) < 44]

    aims = [(x + dx * (ship_y - y) / 8, y) for x, y, dx, _ in targets]
    aim, _ = min(aims, key=lambda point: abs(point[0] - ship_x) - point[1] / 2, default=(124, 0))

    def compute_cost(stick):
        ship_dx, ship_dy = STICK_VELOCITIES[stick]
        danger = 0
        for ticks in (2, 5, 9):
            x = min(max(ship_x + ship_dx * ticks, LEFT_X), RIGHT_X)
            y = min(max(ship_y + ship_dy * ticks, ZONE_Y), BOTTOM_Y)
            for threat_x, threat_y, dx, dy in threats:
                danger += max(0, 13 - max(abs(threat_x + dx * ticks - x), abs(threat_y + dy * ticks - y))) ** 2
        return danger * 3 + abs(ship_x + ship_dx * 2 - aim) - ship_dy + rng.random() * 2

    return min(STICK_VELOCITIES, key=compute_cost)


def play_game(atari):
    """Play `atari` to the ending and return the waves seen. After a lost ship, retry from a recent snapshot."""
    memory, rng = atari.memory, random.Random(1)
    atari.run(frames=10)
    atari.joystick.press("fire", frames=2)
    atari.run_until("UPDATE_FIGHT")
    snapshots, waves = [atari.snapshot()], set()
    for iteration in range(20_000):
        if memory["WAVE"] == 16:
            return waves
        if memory["STATE"] == WRECKED:
            del snapshots[max(1, len(snapshots) - rng.randrange(1, 6)) :]
            atari.restore(snapshots[-1])
        elif memory["STATE"] == FIGHTING:
            waves.add(memory["WAVE"])
            assert memory["LATE_FRAMES"] == 0
            if iteration % 30 == 0:
                snapshots.append(atari.snapshot())
        atari.joystick.set("fire", *choose_move(memory, rng))
        atari.run(frames=REACTION_FRAMES)
    pytest.fail(f"the player is stuck in wave {memory['WAVE'] + 1}")


@pytest.mark.atari(tv="ntsc", check=False)  # NTSC has the shorter frame
def test_bot_clears_every_wave_without_late_frames(atari):
    assert play_game(atari) == set(range(16))
    atari.run(frames=10)
    assert atari.screen.text()[:2] == ["   THE STAR STONE   ", "     IS  YOURS!     "]
