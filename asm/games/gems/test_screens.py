"""Tests of the display: the top line, colours, pause, high scores and beam timing."""

import pytest

pytestmark = pytest.mark.atari("gems.qik")

BLACK, WHITE, BLUE = 0x00, 0x0E, 0x9C


def get_cell_colours(game, column, row):
    top, left = 36 + row * 16, 112 + column * 16
    return set(game.atari.screen.pixels[top : top + 16, left : left + 16].flat)


def test_title_lists_controls(game):
    game.atari.run(frames=40)
    assert all(word in game.read_text() for word in ("STICK", "FIRE", "pause", "music", "quit"))


def test_title_exits_on_escape(game):
    game.atari.run(frames=40)
    game.atari.keyboard.press("escape", frames=10)
    assert game.atari.status == "ended"


def test_top_line_shows_level_gems_and_time(game):
    game.start("ajjjl", level=9)
    game.tap_stick("right")
    game.hold_stick(tick_count=45)
    assert game.atari.screen.text()[0].split() == ["LEVEL", "09", "#02", "%109"]


@pytest.mark.parametrize(("tv", "colours"), [("pal", (0x36, BLUE, 0xB6, 0x1C)), ("ntsc", (0x46, 0xAC, 0xC6, 0x2C))])
def test_filter_shows_every_colour_in_every_column(make_game, tv, colours):
    locks = "PSVK" * 4
    rows = [locks[row : row + 10] for row in range(4)]
    game = make_game(tv=tv).start("/".join([*rows, *map(str.lower, rows), "", "a l"]))
    game.atari.run(frames=2)
    colour_by_lock = dict(zip("PSVK", colours, strict=True))
    for row, row_items in enumerate(rows * 2):
        for column, item in enumerate(row_items):
            assert get_cell_colours(game, column, row) == {BLACK, WHITE, colour_by_lock[item]}


def test_collected_items_are_fully_erased(game):
    game.start("asjSvV   l")
    for direction in ["right"] * 9:  # each press arrives during the previous step
        game.hold_stick(direction, tick_count=5)
        game.hold_stick(tick_count=3)
    game.hold_stick("right", tick_count=20)
    game.hold_stick("down", tick_count=20)
    assert [get_cell_colours(game, column, 0) for column in range(6)] == [{BLACK}] * 6


def test_pause_suspends_clock_and_display(game):
    game.start()
    game.atari.keyboard.press("p", frames=5)
    clock = game["SECONDS_LEFT"], game["TICKS_THIS_SECOND"]
    game.atari.run(frames=70)
    assert "PAUSED" in game.read_text()
    assert not game.atari.screen.pixels[30:200].any()
    assert (game["SECONDS_LEFT"], game["TICKS_THIS_SECOND"]) == clock
    game.atari.keyboard.press("p", frames=60)
    assert game["SECONDS_LEFT"] == clock[0] - 1
    assert BLUE in get_cell_colours(game, 0, 0)


def test_score_and_reached_level_survive_game_over(game, make_game):
    atari = game.atari
    game.start("al").tap_stick("right")
    atari.run_until("PLAY_TICK")
    game["SECONDS_LEFT"] = 1
    atari.run_until("SHOW_ENDING")
    atari.run(frames=10)
    atari.joystick.press("fire", frames=40)
    atari.keyboard.type("TONTTU\n")
    atari.run(frames=60)
    atari.joystick.press("fire", frames=20)
    assert "< LEVEL 02 >" in game.read_text()
    atari.joystick.press("right", frames=3)
    atari.joystick.press("fire", frames=3)
    atari.run_until("PLAY_TICK")
    assert (game["LEVEL"], game["SECONDS_LEFT"], game.score) == (1, 30, 0)

    next_session = make_game(folder=atari.folder, check=False)
    next_session.atari.run(frames=700)
    assert ["7", "TONTTU", "000800"] in [line.split() for line in next_session.atari.screen.text()]


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
def test_drawing_avoids_beam(make_game, tv):
    game = make_game(tv=tv).start("ajjjjjjjjj/l")
    game.atari.joystick.hold("right")

    def run_to_routine(routine):
        """Run until `routine` is called, and return the current scanline."""
        game.atari.run_until(routine)
        return game.atari.core.scanline

    for _ in range(100):
        assert not 44 <= run_to_routine("ANIMATE_SCENERY") < 248, (
            "maze drawing must finish before the beam reaches the maze"
        )
        assert 34 < run_to_routine("WAIT_TICK") < 216, "text drawing must finish between the top and bottom lines"


def test_title_matches_screenshot(atari):
    for _ in range(50):
        atari.run_until("TITLE_TICK")
    atari.assert_picture("title")
