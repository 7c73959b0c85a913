"""Tests of Pong's rules, read from RAM tick by tick, and a bot that beats the champion using only the joystick."""

from collections import deque
from itertools import product

import pytest

pytestmark = pytest.mark.atari("pong.qik")

PLAYER, COMPUTER, NO_SIDE = range(3)
OFF, WARNING, ON = range(3)
LEFT_FACE, RIGHT_FACE = 80, 703
NEW_SPEEDS = {3, 4, 5, 6}


def start_match(atari, *choices):
    """Press each of `choices` and then fire on the title page, and run to the first tick."""
    atari.run(frames=10)
    for control in (*choices, "fire"):
        atari.joystick.press(control, frames=2)
        atari.run(frames=2)
    atari.run_until("UPDATE_MATCH")


@pytest.fixture
def match(atari):
    start_match(atari)
    return atari


def run_tick(atari, **variables):
    """Set `variables`, run one tick of the rules, and return the ball's (SPEED_X, SPEED_Y)."""
    for name, value in {"serve_timer": 0, **variables}.items():
        atari.memory[name] = value
    atari.call("UPDATE_MATCH")
    return atari.memory["SPEED_X"], atari.memory["SPEED_Y"]


def sample_speeds(atari, **variables):
    """Run a tick with `variables` 100 times, and return the sets of resulting SPEED_X and SPEED_Y values."""
    return map(set, zip(*(run_tick(atari, **variables) for _ in range(100)), strict=True))


def test_serve_goes_to_either_side_at_speed_3(match):
    serves = set()
    for _ in range(200):
        match.call("SERVE_BALL")
        serves.add((match.memory["SPEED_X"], match.memory["SPEED_Y"]))
    assert serves == set(product((-3, 3), range(-3, 4)))


@pytest.mark.parametrize(("wall", "sign"), [(32, 1), (555, -1)])
def test_wall_randomizes_vertical_speed(match, wall, sign):
    speeds_x, speeds_y = sample_speeds(match, ball_x=400, ball_y=wall + sign, speed_x=4, speed_y=-2 * sign)
    assert (speeds_x, speeds_y) == ({4}, {sign * speed for speed in NEW_SPEEDS})
    assert match.memory["BALL_Y"] == wall


@pytest.mark.parametrize(("goal_x", "sign", "goals"), [(40, 1, [0, 1]), (740, -1, [1, 0])])
def test_goal_counts_once_as_ball_rebounds_through_paddle(match, goal_x, sign, goals):
    shot = {"ball_x": goal_x + sign, "ball_y": 300, "speed_x": -6 * sign, "speed_y": 0}
    speeds_x, speeds_y = sample_speeds(match, **shot, goals=bytes(2))
    assert (speeds_x, speeds_y) == ({sign * speed for speed in NEW_SPEEDS}, {0})
    for _ in range(40):
        run_tick(match)
    assert list(match.memory["GOALS"]) == goals
    assert LEFT_FACE < match.memory["BALL_X"] < RIGHT_FACE


def test_computer_paddle_randomizes_both_speeds(match):
    speeds_x, speeds_y = sample_speeds(match, ball_x=RIGHT_FACE - 1, ball_y=300, speed_x=3, speed_y=6)
    assert (speeds_x, speeds_y) == ({-speed for speed in NEW_SPEEDS}, set(range(-3, 4)))


@pytest.mark.parametrize(
    ("ball_y", "held", "speeds"),
    [
        (188, 0, (-6, 0)),  # just above the paddle
        (189, 0, (4, -3)),
        (242, 0x04, (3, 0)),
        (260, 0x08, (5, 1)),
        (295, 0x10, (6, 3)),
        (296, 0, (-6, 0)),
    ],
)
def test_player_paddle_aims_ball_by_hit_offset(match, ball_y, held, speeds):
    assert run_tick(match, paddle_y=[200, 200], ball_x=82, ball_y=ball_y, speed_x=-6, speed_y=0, held=held) == speeds


@pytest.mark.parametrize(("before", "held", "after"), [(200, 1, 192), (200, 2, 208), (38, 1, 35), (466, 2, 470)])
def test_paddle_moves_8_units_per_tick_within_limits(match, before, held, after):
    run_tick(match, paddle_y=[before, 0], held=held)
    assert match.memory["PADDLE_Y"][PLAYER] == after


@pytest.mark.parametrize(("ball_y", "paddle_y"), [(99, 250), (100, 58), (490, 448), (491, 250)])
def test_computer_tracks_ball_only_between_100_and_490(match, ball_y, paddle_y):
    run_tick(match, paddle_y=[250, 250], ball_y=ball_y, speed_y=0)
    assert match.memory["PADDLE_Y"][COMPUTER] == paddle_y


@pytest.mark.atari(check=False)
def test_player_with_250_ms_reactions_finishes_match_against_veteran(atari):
    start_match(atari, "down")
    memory, seen_balls = atari.memory, deque(maxlen=13)  # 250 ms on PAL
    while memory["WINNER"] == NO_SIDE:
        seen_balls.append((memory["BALL_Y"], memory["SPEED_Y"]))
        ball_y, speed_y = seen_balls[0]
        distance = min(max(ball_y + 20 * speed_y, 32), 555) - 42 - memory["PADDLE_Y"][PLAYER]
        atari.joystick.set(*["down"] * (distance > 14), *["up"] * (distance < -14))
        atari.run()
        assert atari.frame < 10 * 60 * 50
    assert atari.frame > 2 * 60 * 50


def test_second_joystick_moves_right_paddle(atari):
    start_match(atari, "up")
    atari.joysticks[1].press("down", frames=30)
    assert atari.memory["PADDLE_Y"] == [252, 470]


@pytest.mark.parametrize(("tv", "frame_rate"), [("pal", 50), ("ntsc", 60)])
def test_rules_run_80_ticks_per_second(make_atari, tv, frame_rate):
    atari = make_atari(tv=tv)
    start_match(atari)
    atari.run()
    timer_before = atari.memory["SERVE_TIMER"]
    atari.run(frames=frame_rate)
    assert timer_before - atari.memory["SERVE_TIMER"] == 80


@pytest.mark.parametrize(
    ("state", "offset_y", "hitter", "is_destroyed", "goals"),
    [
        (ON, 0, PLAYER, True, [0, 1]),
        (ON, 119, COMPUTER, True, [1, 0]),
        (ON, 60, NO_SIDE, True, [0, 0]),
        (ON, 120, PLAYER, False, [0, 0]),
        (ON, -12, PLAYER, False, [0, 0]),
        (WARNING, 60, PLAYER, False, [0, 0]),
        (OFF, 60, PLAYER, False, [0, 0]),
    ],
)
def test_field_destroys_ball_only_when_on(atari, state, offset_y, hitter, is_destroyed, goals):
    start_match(atari, "right")
    fields = {"field_y": [200] * 3, "field_state": bytes([state, OFF, OFF])}
    ball = {"ball_x": atari.memory["FIELD_X"][0] - 12, "ball_y": 200 + offset_y, "speed_x": 3, "speed_y": 0}
    run_tick(atari, **fields, **ball, last_hitter=hitter)
    assert (atari.memory["SERVE_TIMER"] > 0) == is_destroyed
    assert list(atari.memory["GOALS"]) == goals


def test_field_cycles_through_states(atari):
    start_match(atari, "right")
    states = [OFF]
    for _ in range(600):
        run_tick(atari, ball_x=100, speed_x=0)
        if (state := atari.memory["FIELD_STATE"][0]) != states[-1]:
            states.append(state)
    assert states[:4] == [OFF, WARNING, ON, OFF]


def test_events_have_distinct_sounds(match):
    def measure_pitch(**variables):
        match.call("STOP_SOUND")
        run_tick(match, **{"ball_y": 300, "speed_y": 0, "paddle_y": [250, 250], **variables})
        match.memory["SERVE_TIMER"] = 100
        writes = []
        with match.observe.sound(lambda rows, _: writes.extend(rows[["register", "value"]].tolist())):
            match.run(frames=2)
        assert any(value & 15 for register, value in writes if register == 7)
        return max(value for register, value in writes if register == 6)

    wall_pitch = measure_pitch(ball_y=33, speed_y=-3)
    paddle_pitch = measure_pitch(ball_x=82, speed_x=-3)
    goal_pitch = measure_pitch(ball_x=41, speed_x=-3)
    assert len({wall_pitch, paddle_pitch, goal_pitch}) == 3


def test_pause_stops_ball(match):
    match.run(frames=80)
    match.keyboard.press("p")
    ball = match.memory["BALL_X"]
    match.run(frames=64)
    assert "PAUSED" in match.screen.text()[0]
    assert match.memory["BALL_X"] == ball


def test_match_resets_after_computer_wins(match):
    run_tick(match, goals=bytes([3, 14]), ball_x=41, speed_x=-3)
    match.run(frames=150)
    assert "THE MACHINE WINS" in match.screen.text()[0]
    for _ in ("the ending", "the name", "the scores"):
        match.joystick.press("fire", frames=2)
        match.run(frames=40)
    start_match(match)
    assert (list(match.memory["GOALS"]), match.memory["WINNER"]) == ([0, 0], NO_SIDE)


@pytest.mark.atari(tv="ntsc")  # NTSC has the shorter frame
def test_force_field_mode_fits_in_frame(atari):
    start_match(atari, "right")
    atari.budget("frame")
    atari.budget("UPDATE_MATCH", 5000)
    atari.run(frames=1000)
    assert sum(atari.memory["GOALS"]) > 0


STROKES = {3: ["left"], 4: [], 5: ["right"], 6: ["fire"]}


def choose_return_shot(memory):
    """Return the paddle position and controls that send the ball where the computer does not track it."""
    tick_count = -(-(memory["BALL_X"] - LEFT_FACE) // -memory["SPEED_X"])
    arrival_y = min(max(memory["BALL_Y"] + tick_count * memory["SPEED_Y"], 32), 555)

    def compute_paddle_y(speed_y):
        return arrival_y + 12 - round((speed_y + 3.5) * 108 / 7)

    def compute_aim_error(shot):
        speed_x, speed_y = shot
        end_y = arrival_y + speed_y * -(-(RIGHT_FACE - LEFT_FACE) // speed_x)
        return min(abs(end_y - 36), abs(end_y - 552)) if 35 <= compute_paddle_y(speed_y) <= 470 else 999

    speed_x, speed_y = min(product(STROKES, range(-3, 4)), key=compute_aim_error)
    return compute_paddle_y(speed_y), STROKES[speed_x]


@pytest.mark.parametrize("choices", [[], ["right"]], ids=["classic", "force fields"])
@pytest.mark.atari(tv="ntsc", check=False)
def test_bot_beats_champion(atari, choices):
    start_match(atari, *choices)
    memory = atari.memory
    while memory["WINNER"] == NO_SIDE:
        target, stroke = choose_return_shot(memory) if memory["SPEED_X"] < 0 else (250, [])
        distance = target - memory["PADDLE_Y"][PLAYER]
        move = ["down"] if distance > 5 else ["up"] if distance < -5 else []
        atari.joystick.set(*move, *stroke)
        atari.run(frames=1 if move or memory["BALL_X"] < 200 else 8)

    assert memory["GOALS"][PLAYER] == 15
    assert memory["LATE_FRAMES"] == 0
    points = int("".join(map(str, memory["SCORE"]))) + 1000 + 200 * (15 - memory["GOALS"][COMPUTER])
    atari.run(frames=150)
    assert "YOU WIN!" in atari.screen.text()[0]
    assert f"{points:06}" in atari.screen.text()[3]


def test_title_matches_screenshot(atari):
    for _ in range(50):
        atari.run_until("TITLE_TICK")
    atari.assert_picture("title")
