"""Tests of Crawler's rules, read from RAM. Most start from an empty cave."""

import shutil
from pathlib import Path

import pytest

from retrokit import BuildError, build

NO_RANDOM_TURNS = {"RANDOM_TURN_CHANCE": 0}
pytestmark = pytest.mark.atari("crawler.qik", defines=NO_RANDOM_TURNS)

FIGHTING, WRECKED, CLEARED, LEAVING = range(4)
UNUSED, BODY, HEAD = 0, 4, 8
LEFT, RIGHT, DOWN, UP = range(4)
FULL_STRENGTH, HOT = 3, 4
COLUMNS, ROWS = range(7, 25), range(6, 26)
MAX_SEGMENTS = 18
TICKS_PER_STEP = 4  # at the maximum speed


class CaveDriver:
    """Starts a game on `atari` and drives it. Between calls, the machine is stopped at the start of a tick."""

    def __init__(self, atari):
        self.atari, self.memory = atari, atari.memory
        atari.run(frames=10)
        atari.joystick.press("fire", frames=2)
        atari.run_until("UPDATE_FIGHT")

    def clear_cave(self):
        """Remove all crystals and segments. SEGMENT_COUNT stays 1, so that the wave does not end."""
        for column, row in self.get_crystals():
            self.set_cell(column, row, 0)
        self.atari.call("REMOVE_SEGMENTS")
        self.set(SEGMENT_COUNT=1, CRAWLER_SPEED=8, MOVE_PHASE=0, BAT_SPAWN_TIMER=255)
        return self

    def set(self, **values):
        for name, value in values.items():
            self.memory[name] = value

    def run_ticks(self, tick_count=1, *stick):
        """Run `tick_count` ticks with the joystick set to `stick`."""
        self.atari.joystick.set(*stick)
        for _ in range(tick_count):
            self.atari.run_until("ANIMATE_CAVE")

    def fire_shot(self, x):
        """Fire one shot from the ship at `x`, and run until the shot ends."""
        self.set(SHIP_X=x, RELOAD_TIMER=0)
        self.atari.joystick.set("fire")
        self.atari.run_until("FIRE_SHOT")
        self.run_ticks()
        while self.memory["SHOT_Y"]:
            self.run_ticks()
        self.run_ticks(3)

    def set_cell(self, column, row, cell=FULL_STRENGTH):
        self.atari.call("SET_CELL", column=column, row=row, cell=cell)

    def get_crystals(self):
        """Return the value of each occupied cell, keyed by (column, row)."""
        cells = self.memory["CELLS"]
        return {(x, y): cell for y in ROWS for x in COLUMNS if (cell := cells[y * 32 + x])}

    def add_crawler(self, column, row, length, speed=8):
        """Create a crawler of `length` segments that moves right at `speed`, with its head at `column`, `row`."""
        for i in range(length):
            fields = {"SEGMENT_KIND": BODY if i else HEAD, "SEGMENT_X": (column - i) * 8, "SEGMENT_Y": row * 8}
            for name, value in {**fields, "DIRECTION": RIGHT, "FACING": RIGHT, "MODE": 0}.items():
                self.memory[self.memory.address(name) + i] = value
        self.set(SEGMENT_COUNT=length, CRAWLER_SPEED=speed, SPEED_ACCUMULATOR=0, MOVE_PHASE=0)

    def get_segment_cell(self, segment):
        return self.memory["SEGMENT_X"][segment] // 8, self.memory["SEGMENT_Y"][segment] // 8

    def trace_path(self, segment, step_count):
        """Run `step_count` steps, and return the cell of `segment` after each."""
        path = []
        for _ in range(step_count):
            self.run_ticks(TICKS_PER_STEP)
            path.append(self.get_segment_cell(segment))
        return path

    @property
    def score(self):
        return int("".join(map(str, self.memory["SCORE"])))


@pytest.fixture
def cave(atari):
    cave = CaveDriver(atari).clear_cave()
    cave.run_ticks()
    return cave


def start_at_wave(wave_number):
    """Return a mark that builds the game to start at the one-based `wave_number`."""
    return pytest.mark.atari(defines={**NO_RANDOM_TURNS, "FIRST_WAVE": wave_number - 1})


def test_game_starts_with_three_ships_and_ten_segments(atari):
    cave = CaveDriver(atari)
    cave.run_ticks(90)
    assert (cave.memory["SHIP_COUNT"], cave.score) == (3, 0)
    assert list(cave.memory["SEGMENT_KIND"]) == [HEAD] + 9 * [BODY] + 8 * [UNUSED]
    assert all(cave.memory["SEGMENT_Y"][:10])
    assert atari.screen.text()[-1].startswith("WAVE 01")


@pytest.mark.parametrize("column", [12, COLUMNS[-1]], ids=["crystal", "wall"])
def test_crawler_turns_down_and_reverses_at_obstacle(cave, column):
    cave.set_cell(13, 10)
    cave.add_crawler(column, 10, length=3)
    assert cave.trace_path(2, step_count=4) == [(column - 1, 10), (column, 10), (column, 11), (column - 1, 11)]


def test_crawler_stays_in_ship_zone_after_reaching_floor(cave):
    cave.set(SHIP_X=200)  # inside the wall, where nothing can hit it
    for row in ROWS[-6:]:
        cave.set_cell(11, row)
        cave.set_cell(13, row)
    cave.add_crawler(12, 25, length=1)
    assert [row for _, row in cave.trace_path(0, step_count=11)] == [24, 23, 22, 21, 20, 21, 22, 23, 24, 25, 24]


def test_shot_splits_crawler_in_two(cave):
    cave.add_crawler(16, 10, length=5, speed=0)
    cave.fire_shot(14 * 8)
    assert list(cave.memory["SEGMENT_KIND"][:5]) == [HEAD, BODY, UNUSED, HEAD, BODY]
    assert (cave.get_crystals(), cave.score) == ({(14, 10): FULL_STRENGTH}, 20)
    cave.set(CRAWLER_SPEED=8)
    cave.run_ticks(2 * TICKS_PER_STEP)
    assert cave.get_segment_cell(3) == (12, 11)
    assert cave.get_segment_cell(1) == (17, 10)


def test_shot_head_is_replaced_by_next_segment(cave):
    cave.add_crawler(16, 10, length=3, speed=0)
    cave.fire_shot(16 * 8)
    assert (list(cave.memory["SEGMENT_KIND"][:3]), cave.score) == ([UNUSED, HEAD, BODY], 100)


def test_crystal_takes_three_shots(cave):
    cave.set_cell(10, 12)
    observed, tiles = [], set()
    for _ in range(3):
        cave.fire_shot(10 * 8)
        observed.append((cave.get_crystals().get((10, 12)), cave.score))
        tiles.add(cave.memory["SCREENS"][2048 + 8 * 40 + 8])
    assert observed == [(2, 0), (1, 0), (None, 5)]
    assert len(tiles) == 3


@pytest.mark.parametrize(
    ("stick", "expected_corner"),
    [(("left", "up"), (56, 160)), (("right", "up"), (192, 160)), (("right", "down"), (192, 200))],
)
def test_ship_stays_in_its_zone(cave, stick, expected_corner):
    cave.run_ticks(50, *stick)
    assert (cave.memory["SHIP_X"], cave.memory["SHIP_Y"]) == expected_corner


def test_crystal_blocks_ship(cave):
    cave.set_cell(15, 22)
    cave.run_ticks(30, "up")
    assert cave.memory["SHIP_Y"] == 23 * 8


def test_wave_restarts_with_remaining_segments_after_crawler_contact(cave):
    cave.set_cell(8, 22)
    cave.set_cell(8, 10, FULL_STRENGTH + HOT)
    cave.add_crawler(13, 25, length=4)
    cave.run_ticks(12)
    assert (cave.memory["STATE"], cave.memory["SHIP_COUNT"]) == (WRECKED, 2)
    cave.atari.run_until("UPDATE_FIGHT")
    assert list(cave.memory["SEGMENT_KIND"][:5]) == [HEAD, BODY, BODY, BODY, UNUSED]
    assert cave.get_crystals() == {(8, 10): FULL_STRENGTH}


@pytest.mark.parametrize(
    "variables",
    [
        {"BAT_X": 124, "BAT_Y": 180, "BAT_DY": 2},
        {"SPIDER_X": 120, "SPIDER_Y": 180, "SPIDER_STATE": 1},
    ],
    ids=["bat", "spider"],
)
def test_creature_destroys_ship_on_contact(cave, variables):
    cave.set(**variables)
    cave.run_ticks(10)
    assert (cave.memory["STATE"], cave.memory["SHIP_COUNT"]) == (WRECKED, 2)


@pytest.mark.parametrize(
    ("creature", "y", "points"), [("BAT", 140, 200), ("BAT", 170, 400), ("BAT", 184, 800), ("WISP", 96, 1000)]
)
def test_creature_scores_when_shot(cave, creature, y, points):
    cave.set(**{f"{creature}_X": 100, f"{creature}_Y": y})
    cave.fire_shot(100)
    assert (cave.memory[f"{creature}_Y"], cave.score) == (0, points)


def test_bat_eats_crystals(cave):
    cave.set_cell(10, 21)
    cave.set(BAT_X=80, BAT_Y=150, BAT_DY=2)
    cave.run_ticks(12)
    assert cave.get_crystals() == {}


def test_spider_leaves_crystals_in_its_column(cave):
    cave.set(SHIP_X=56)
    for _ in range(2):
        cave.atari.call("SPAWN_SPIDER")
        cave.set(SPIDER_X=80, BAT_SPAWN_TIMER=255)
        cave.run_ticks(160)
    assert {column for column, _ in cave.get_crystals()} == {10}
    assert cave.memory["SPIDER_Y"] == 0


def test_spider_thread_is_erased_when_shot(cave):
    def read_background():
        return [tile // 2 for tile in cave.memory["SCREENS"][2048:]]  # characters 0 and 1 are both blank

    before = read_background()
    cave.atari.call("SPAWN_SPIDER")
    cave.run_ticks(30)
    assert read_background() != before
    cave.fire_shot(cave.memory["SPIDER_X"])
    cave.run_ticks(20)
    assert (read_background(), cave.score) == (before, 300)


def test_wisp_makes_crystal_hot(cave):
    cave.set_cell(10, 12)
    cave.set(WISP_X=70, WISP_Y=96, WISP_DX=1)
    cave.run_ticks(20)
    assert cave.get_crystals() == {(10, 12): FULL_STRENGTH + HOT}


def test_hot_crystal_makes_crawler_dive(cave):
    cave.set_cell(10, 12, FULL_STRENGTH + HOT)
    cave.add_crawler(9, 12, length=1)
    assert cave.trace_path(0, step_count=13) == [(9, row) for row in range(13, 26)]


def test_gem_gives_temporary_drill(cave):
    cave.set(GEM_X=120, GEM_Y=180)
    cave.run_ticks(12)
    assert cave.score == 250
    for row in (10, 14, 18):
        cave.set_cell(15, row)
    cave.fire_shot(15 * 8)
    assert cave.get_crystals() == {}
    cave.set(BAT_SPAWN_TIMER=255)
    cave.run_ticks(230)
    assert cave.memory["DRILL_TICKS"] == 0


def test_wave_advances_after_last_segment(cave):
    cave.add_crawler(16, 10, length=1, speed=0)
    cave.fire_shot(16 * 8)
    assert (cave.memory["STATE"], cave.score) == (CLEARED, 100 + 250)
    cave.atari.run_until("UPDATE_FIGHT")
    assert (cave.memory["WAVE"], cave.memory["SEGMENT_COUNT"]) == (1, 14)


def test_waves_fit_in_segment_arrays(atari):
    waves = zip(atari.memory["WAVE_CRAWLERS"], atari.memory["WAVE_LENGTH"], strict=True)
    assert max(crawlers * length for crawlers, length in waves) <= len(atari.memory["SEGMENT_KIND"]) == MAX_SEGMENTS


@start_at_wave(4)
def test_queen_lays_crawlers(atari):
    cave = CaveDriver(atari)
    cave.run_ticks(60)
    assert list(cave.memory["SEGMENT_KIND"][:5]) == [HEAD, BODY, BODY, BODY, UNUSED]


@start_at_wave(4)
def test_queen_death_ends_cavern(atari):
    cave = CaveDriver(atari)
    cave.run_ticks(60)
    for _ in range(12):
        assert cave.memory["STATE"] == FIGHTING
        cave.set(SHOT_X=cave.memory["QUEEN_X"] + 12, SHOT_Y=72)
        cave.run_ticks()
    assert (cave.memory["STATE"], cave.memory["SEGMENT_COUNT"]) == (CLEARED, 0)
    atari.run_until("SHOW_CAVERN_INTRO")
    atari.run(frames=10)
    assert "EMERALD GROTTO" in atari.screen.text()[1]
    assert cave.score == 2500 + 250


@start_at_wave(4)
def test_venom_destroys_ship(cave):
    cave.set(VENOM_X=124, VENOM_Y=180, VENOM_DX=0)
    cave.run_ticks(10)
    assert cave.memory["STATE"] == WRECKED


@pytest.mark.parametrize(("ship_count", "expected_count"), [(3, 4), (6, 6)])
def test_score_earns_ship_at_ten_thousand_points(cave, ship_count, expected_count):
    cave.set(SHIP_COUNT=ship_count, PENDING_POINTS=9995)
    cave.run_ticks(3)
    assert cave.memory["SHIP_COUNT"] == ship_count
    cave.set(PENDING_POINTS=5)
    cave.run_ticks(3)
    assert cave.memory["SHIP_COUNT"] == expected_count


@pytest.mark.parametrize(
    ("routine", "arguments"),
    [
        ("FIRE_SHOT", {}),
        ("HATCH_CRAWLER", {"first": 0, "length": 3, "x": 80, "y": 40}),
        ("SHOOT_SEGMENT", {"i": 0}),
        ("DAMAGE_CRYSTAL", {"column": 10, "row": 10}),
        ("EAT_CRYSTAL", {"x": 80, "y": 80}),
        *[(f"{verb}_{creature}", {}) for verb in ("SPAWN", "SHOOT") for creature in ("BAT", "SPIDER", "WISP")],
        ("SPAWN_QUEEN", {}),
        ("WRECK_SHIP", {}),
        ("FINISH_WAVE", {}),
    ],
)
def test_event_plays_sound(cave, routine, arguments):
    def is_audible():
        volumes = []
        with cave.atari.observe.sound(
            lambda rows, _: volumes.extend(row["value"] & 15 for row in rows if row["register"] in (1, 3, 5, 7))
        ):
            cave.run_ticks(3)
        return any(volumes)

    cave.set_cell(10, 10)
    cave.add_crawler(16, 12, length=2, speed=0)
    cave.set(BAT_X=80, SPIDER_X=80, WISP_X=80)
    cave.atari.call("STOP_SOUND")
    cave.run_ticks()
    assert not is_audible()
    cave.atari.call(routine, **arguments)
    assert is_audible()


def test_pause_stops_crawlers(cave):
    cave.add_crawler(12, 10, length=3)
    cave.atari.keyboard.press("p")
    paused_positions = cave.memory["SEGMENT_X"]
    cave.atari.run(frames=64)
    assert "PAUSED" in cave.atari.screen.text()[-1]
    assert cave.memory["SEGMENT_X"] == paused_positions
    cave.atari.keyboard.press("p", frames=10)
    assert cave.memory["SEGMENT_X"] != paused_positions


def test_game_resets_after_last_ship(cave):
    atari = cave.atari
    cave.set(SHIP_COUNT=1, PENDING_POINTS=1234, GEM_X=80, GEM_Y=60, BAT_X=124, BAT_Y=190, BAT_DY=2)
    atari.run_until("SHOW_ENDING")
    atari.run(frames=40)
    assert atari.screen.text()[0].split() == ["GAME", "OVER"]
    for _ in ("the ending", "the name", "the scores"):
        atari.joystick.press("fire", frames=2)
        atari.run(frames=40)
    assert bytes([0, 0, 1, 2, 3, 4]) in (atari.folder / "CRAWLER.HI").read_bytes()
    next_game = CaveDriver(atari)
    assert [next_game.memory[name] for name in ("SHIP_COUNT", "WAVE", "BAT_Y", "GEM_Y")] == [3, 0, 0, 0]
    assert next_game.score == 0


def test_escape_returns_to_title_then_exits(atari):
    vectors = atari.memory["VVBLKI"], atari.memory.word("VVBLKD")
    CaveDriver(atari)
    atari.keyboard.press("escape")
    atari.run(frames=10)
    assert "PRESS FIRE" in "".join(atari.screen.text())
    atari.keyboard.press("escape")
    atari.run(frames=10)
    assert atari.status == "ended"
    assert (atari.memory["VVBLKI"], atari.memory.word("VVBLKD")) == vectors


def test_game_speed_is_equal_on_pal_and_ntsc(make_atari):
    def measure_100_ticks(tv, frame_rate):
        """Return the emulated seconds that 100 ticks take on `tv`."""
        cave = CaveDriver(make_atari(tv=tv))
        start_frame = cave.atari.frame
        cave.run_ticks(100)
        return (cave.atari.frame - start_frame) / frame_rate

    assert measure_100_ticks("ntsc", 60) == pytest.approx(measure_100_ticks("pal", 50), rel=0.01)


@start_at_wave(14)
def test_largest_wave_fits_in_ntsc_frame(make_atari):
    cave = CaveDriver(make_atari(tv="ntsc"))
    cave.run_ticks()
    cave.atari.budget("frame")
    cave.atari.budget("DRAW_FRAME", 6000)
    for stick in 4 * [("left", "up"), ("right", "down")]:
        cave.run_ticks(30, "fire", *stick)


def test_drawing_leaves_front_buffer_unchanged(cave):
    def read_front_buffer():
        start = cave.memory["FRONT_PAGE"] * 256
        return cave.memory[start : start + 960]

    cave.add_crawler(16, 10, length=8)
    frames = []
    for _ in range(8):
        cave.run_ticks()
        frames.append(read_front_buffer())
        cave.atari.run_until("QUEUE_BUFFER_FLIP")
        assert read_front_buffer() == frames[-1]
    assert len(set(frames[1:])) == 7


@pytest.fixture
def game_directory(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent, tmp_path / "crawler"))


def test_cavern_file_accepts_bom_and_crlf(game_directory, make_atari):
    (game_directory / "caverns" / "1.txt").write_bytes(b"\xef\xbb\xbf*\r\n\r\n  !\r\n\r\n\r\n")
    assert CaveDriver(make_atari(build(game_directory / "crawler.qik"))).get_crystals() == {
        (7, 6): FULL_STRENGTH,
        (9, 8): FULL_STRENGTH + HOT,
    }


def test_cavern_file_rejects_unknown_character(game_directory):
    (game_directory / "caverns" / "2.txt").write_text("..\n.*x\n")
    with pytest.raises(BuildError, match=r"2\.txt:2:3"):
        build(game_directory / "crawler.qik")


def test_title_matches_screenshot(atari):
    for _ in range(50):
        atari.run_until("TITLE_TICK")
    atari.assert_picture("title")
