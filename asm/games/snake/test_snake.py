"""Tests of Snake's rules, read from RAM, and a bot that fills the garden using only the joystick."""

import pytest

pytestmark = pytest.mark.atari("snake.asm")

COLUMNS, ROWS, STRIDE = 19, 10, 20
FREE, APPLE, BODY = 0, 1, 0x80
PLAYING, CRASHED, WON = range(3)


def get_cell_index(column, row):
    return (row + 1) * STRIDE + column + 1


def read_board(atari):
    address = atari.memory.address("board")
    return atari.memory[address : address + STRIDE * (ROWS + 2)]


def read_score(atari):
    address = atari.memory.address("game.score")
    return int("".join(map(str, atari.memory[address : address + 6])))


def start_game(atari):
    atari.run(frames=10)
    atari.joystick.press("fire", frames=2)
    atari.run_until("step_snake")


def run_step(atari, direction=None):
    """Run to the start of the next step, with `direction` held."""
    atari.joystick.set(*[direction] if direction else [])
    atari.run_until("step_snake", max_frames=30)


def move_apple(atari, target_cell):
    address = atari.memory.address("board")
    atari.memory[address + atari.memory["apple_cell"]] = FREE
    atari.memory[address + target_cell] = APPLE
    atari.memory["apple_cell"] = target_cell


@pytest.fixture
def snake(atari):
    """Return a machine stopped before the first step, with the apple off the snake's path."""
    start_game(atari)
    move_apple(atari, get_cell_index(0, 9))
    return atari


def test_snake_starts_at_top_left_heading_right(snake):
    assert [cell for cell, value in enumerate(read_board(snake)) if value & BODY] == [
        get_cell_index(column, 0) for column in range(5)
    ]
    run_step(snake)
    assert (snake.memory["head"], snake.memory["tail"]) == (get_cell_index(5, 0), get_cell_index(1, 0))


def test_apple_increases_score_length_and_speed(snake):
    move_apple(snake, get_cell_index(5, 0))
    speed = snake.memory.word("speed")
    run_step(snake)
    assert sum(value >= BODY for value in read_board(snake)) == snake.memory["length"] == 6
    assert snake.memory.word("speed") > speed
    assert read_board(snake).count(APPLE) == 1
    assert snake.screen.text()[0].startswith("000050")


def test_apple_value_decays(snake):
    move_apple(snake, get_cell_index(18, 0))
    for _ in range(14):
        run_step(snake)
    assert read_score(snake) == 25


def test_snake_cannot_reverse(snake):
    for _ in range(3):
        run_step(snake, "left")
    assert (snake.memory["head"], snake.memory["outcome"]) == (get_cell_index(7, 0), PLAYING)


def test_queued_turns_make_u_turn(snake):
    snake.joystick.press("down", frames=3)
    snake.joystick.press("left", frames=3)
    for _ in range(3):
        run_step(snake)
    assert (snake.memory["head"], snake.memory["outcome"]) == (get_cell_index(4, 1), PLAYING)


@pytest.mark.parametrize(
    ("turns", "expected_head"),
    [
        (["up"], get_cell_index(5, 0)),
        (["right"], get_cell_index(18, 0)),
        (["down"], get_cell_index(5, 9)),
        (["down", "left"], get_cell_index(0, 1)),
        (["down", "left", "up"], get_cell_index(4, 1)),  # its own body
    ],
)
def test_collision_ends_game(snake, turns, expected_head):
    for turn in turns:
        run_step(snake, turn)
    snake.run_until("animate_crash")
    assert (snake.memory["head"], snake.memory["outcome"]) == (expected_head, CRASHED)


def test_butterfly_scores_without_adding_segment(snake):
    snake.memory["butterfly_x"], snake.memory["butterfly_lane"] = 84, 44
    for _ in range(10):
        run_step(snake)
    assert (read_score(snake), snake.memory["length"], snake.memory["butterfly_x"]) == (200, 5, 0)


def test_pause_stops_snake(snake):
    snake.keyboard.press("p")
    head = snake.memory["head"]
    snake.run(frames=64)
    assert "PAUSED" in snake.screen.text()[-1]
    assert snake.memory["head"] == head
    snake.keyboard.press("p", frames=30)
    assert snake.memory["head"] > head


def test_escape_restores_vectors_on_exit(atari):
    def read_vectors():
        return [atari.memory.word(name) for name in ("VVBLKI", "VVBLKD", "VDSLST", "SDLSTL")]

    before = read_vectors()
    start_game(atari)
    assert read_vectors() != before
    for _ in ("game", "title"):
        atari.run(frames=10)
        atari.keyboard.press("escape")
    assert atari.status == "ended"
    assert read_vectors() == before


def test_game_resets_after_crash(snake):
    move_apple(snake, get_cell_index(5, 0))
    snake.run_until("show_ending")
    snake.run(frames=40)
    assert "GAME OVER" in snake.screen.text()[0]
    for _ in ("the ending", "the name", "the scores"):
        snake.joystick.press("fire", frames=2)
        snake.run(frames=40)
    assert (snake.folder / "SNAKE.HI").exists()
    start_game(snake)
    assert (snake.memory["length"], snake.memory["head"], read_score(snake)) == (5, get_cell_index(4, 0), 0)


def test_game_speed_is_equal_on_pal_and_ntsc(make_atari):
    def measure_seconds_to_wall(tv, frame_rate):
        atari = make_atari(tv=tv)
        start_game(atari)
        move_apple(atari, get_cell_index(0, 9))
        start_frame = atari.frame
        atari.run_until("animate_crash")
        return (atari.frame - start_frame) / frame_rate

    assert measure_seconds_to_wall("ntsc", 60) == pytest.approx(measure_seconds_to_wall("pal", 50), rel=0.01)


@pytest.mark.atari(tv="ntsc")  # NTSC has the shorter frame
def test_eating_and_crashing_fit_in_frame(snake):
    snake.budget("frame")
    move_apple(snake, get_cell_index(6, 0))
    snake.run_until("show_ending")
    assert snake.memory["length"] > 5


def build_hamiltonian_cycle():
    """Return a cycle through every cell: along the top row, zigzag down the others, and up the left column."""
    cells = [get_cell_index(0, 0)]
    for row in range(ROWS):
        columns = range(1, COLUMNS)
        cells += [get_cell_index(column, row) for column in (reversed(columns) if row % 2 else columns)]
    return cells + [get_cell_index(0, row) for row in range(ROWS - 1, 0, -1)]


@pytest.mark.atari(check=False)  # for speed
def test_bot_fills_garden(atari):
    cycle_index = {cell: index for index, cell in enumerate(build_hamiltonian_cycle())}
    moves = {"up": -STRIDE, "down": STRIDE, "left": -1, "right": 1}
    memory = atari.memory

    def choose_direction():
        """Follow the cycle, taking short cuts that pass neither the tail nor the apple."""
        head = memory["head"]

        def get_cycle_distance(cell):
            return (cycle_index[cell] - cycle_index[head]) % len(cycle_index)

        max_distance = (
            min(get_cycle_distance(memory["apple_cell"]), get_cycle_distance(memory["tail"]) - 8)
            if memory["length"] < 90
            else 1
        )
        direction_by_distance = {
            get_cycle_distance(head + move): name for name, move in moves.items() if head + move in cycle_index
        }
        return direction_by_distance[
            max(distance for distance in direction_by_distance if distance <= max(max_distance, 1))
        ]

    start_game(atari)
    speeds = set()
    while memory["outcome"] == PLAYING:
        atari.run_until("move_butterfly")  # the step is complete at this point
        speeds.add(memory.word("speed"))
        if memory["outcome"] == PLAYING:
            run_step(atari, choose_direction())

    assert memory["outcome"] == WON
    assert sum(value >= BODY for value in read_board(atari)) == COLUMNS * ROWS
    assert len(speeds) >= 185
    assert memory["game.late_frames"] == 0
    atari.run_until("show_ending")
    atari.run(frames=10)
    assert "YOU WIN!" in atari.screen.text()[0]


def test_title_matches_screenshot(atari):
    for _ in range(50):
        atari.run_until("game.title_tick")
    atari.assert_picture("title")
