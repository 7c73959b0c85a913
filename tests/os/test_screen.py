"""S: in every GRAPHICS mode: its memory, its pixels, DRAW and FILL."""

import random
from typing import NamedTuple

import numpy as np
import pytest


class Mode(NamedTuple):
    antic: int
    columns: int
    rows: int
    bits: int
    screen: int  # these three are distances below RAMTOP
    list_with_window: int
    whole_list: int


MODES = [
    Mode(2, 40, 24, 8, 960, 992, 992),
    Mode(6, 20, 24, 8, 640, 674, 672),
    Mode(7, 20, 12, 8, 400, 424, 420),
    Mode(8, 40, 24, 2, 400, 434, 432),
    Mode(9, 80, 48, 1, 640, 694, 696),
    Mode(10, 80, 48, 2, 1120, 1174, 1176),
    Mode(11, 160, 96, 1, 2080, 2174, 2184),
    Mode(13, 160, 96, 2, 4000, 4190, 4200),
    Mode(15, 320, 192, 1, 7856, 8112, 8138),
    Mode(15, 80, 192, 4, 7856, 8138, 8138),
    Mode(15, 80, 192, 4, 7856, 8138, 8138),
    Mode(15, 80, 192, 4, 7856, 8138, 8138),
    Mode(4, 40, 24, 8, 1120, 1154, 1152),
    Mode(5, 40, 12, 8, 640, 664, 660),
    Mode(12, 160, 192, 1, 4000, 4270, 4296),
    Mode(14, 160, 192, 2, 7856, 8112, 8138),
]
BITMAP_MODES = [number for number, mode in enumerate(MODES) if mode.bits < 8]
WITHOUT_WINDOW = (0, 9, 10, 11)


def decode_displayed_rows(system):
    """The ANTIC mode and the address of each row, with the counters that ANTIC has."""
    start = position = system["SDLSTL"]
    assert system.read_bytes(position, 3) == b"\x70\x70\x70"
    position += 3
    rows = []
    while (instruction := system.memory[position]) != 0x41:
        position += 1
        if instruction & 0x40:
            address = system.memory.word(position)
            position += 2
        rows.append((instruction & 15, address))
        mode = next(mode for mode in MODES if mode.antic == instruction & 15)
        address = address & 0xF000 | (address + mode.columns * mode.bits // 8) & 0xFFF
    assert system.memory.word(position + 1) == start
    assert start >> 10 == (position + 2) >> 10
    return rows


def read_bitmap(system):
    mode = MODES[system["DINDEX"]]
    data = system.read_bytes(system["SAVMSC"], mode.rows * mode.columns * mode.bits // 8)
    bits = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(mode.rows, mode.columns, mode.bits)
    return bits @ (1 << np.arange(mode.bits)[::-1])


def plot_pixel(system, x, y, color):
    system.set(COLCRS=x, ROWCRS=y)
    return system.run_cio(6, "PUT_BYTES", a=color)


def draw_to(system, x, y, color, command="DRAW"):
    system.set(COLCRS=x, ROWCRS=y, ATACHR=color)
    return system.run_cio(6, command)


@pytest.mark.parametrize("top", [0xC000, 0x8000])
@pytest.mark.parametrize("whole", [0, 16])
@pytest.mark.parametrize("number", range(16))
def test_screen_layout_matches_xl(system, number, whole, top):
    mode = MODES[number]
    has_window = not whole and number not in WITHOUT_WINDOW
    system.set(RAMTOP=top >> 8)
    assert system.open_graphics_mode(number + whole) == 1

    display_list = top - (mode.whole_list if whole else mode.list_with_window)
    assert system.get("SAVMSC", "SDLSTL", "MEMTOP") == [top - mode.screen, display_list, display_list - 1]
    assert system.get("DINDEX", "BOTSCR", "TXTMSC") == [number, 4 if has_window else 24, top - 160]
    assert system["GPRIOR"] == {9: 0x40, 10: 0x80, 11: 0xC0}.get(number, 0)
    rows = range(mode.rows * 5 // 6 if has_window else mode.rows)
    expected = [(mode.antic, top - mode.screen + row * mode.columns * mode.bits // 8) for row in rows]
    assert decode_displayed_rows(system) == expected + [(2, top - 160 + 40 * row) for row in range(4 * has_window)]


@pytest.mark.parametrize("number", BITMAP_MODES)
def test_pixels_are_stored_and_read_back(system, number):
    mode, rng = MODES[number], random.Random(number)
    system.open_graphics_mode(number + 16)
    expected = np.zeros((mode.rows, mode.columns), int)
    points = [(0, 0), (mode.columns - 1, mode.rows - 1)]
    points += [(rng.randrange(mode.columns), rng.randrange(mode.rows)) for _ in range(12)]
    for x, y in points:
        expected[y, x] = color = rng.randrange(1, 1 << mode.bits)
        assert plot_pixel(system, x, y, color) == 1
    assert (read_bitmap(system) == expected).all()
    for x, y in points:
        system.set(COLCRS=x, ROWCRS=y)
        assert system.get_byte(6) == expected[y, x]


@pytest.mark.parametrize("number", range(16))
def test_cursor_outside_the_screen_is_an_error(system, number):
    mode = MODES[number]
    system.open_graphics_mode(number + 16)
    assert [plot_pixel(system, mode.columns, 0, 1), plot_pixel(system, 0, mode.rows, 1)] == [141, 141]
    assert draw_to(system, mode.columns, 0, 1) == 141
    assert system.run_cio(0, "PUT_BYTES", b"ERROR") == 1


def test_pixel_has_expected_colour_at_position(system):
    system.open_graphics_mode(7 + 16)
    plot_pixel(system, 100, 50, 1)
    system.run(2)
    rows, columns = np.nonzero(system.screen.pixels == 0x28)
    assert (set(rows), set(columns)) == ({124, 125}, {232, 233})


@pytest.mark.parametrize("number", [1, 2, 12, 13])
def test_text_modes_take_characters_above_a_window(system, number):
    system.open_graphics_mode(number)
    system.run_cio(6, "PUT_BYTES", b"ONE\x9bTWO")
    system.print(b"BELOW")
    rows = system.read_text_rows()
    assert (rows[:2], rows[-1]) == (["ONE", "TWO"], "  BELOW")
    system.set(COLCRS=1, ROWCRS=1)
    assert system.get_byte(6) == ord("W")


def test_opening_clears_the_screen_unless_asked_to_keep_it(system):
    system.open_graphics_mode(5)
    plot_pixel(system, 3, 4, 2)
    system.open_graphics_mode(5 + 32)
    assert read_bitmap(system)[4, 3] == 2
    system.open_graphics_mode(5)
    assert not read_bitmap(system).any()


def test_opening_restores_colours_and_font(system):
    system.set(COLOR0=1, COLOR4=2, PCOLR0=3, CHBAS=0x40, GPRIOR=0xC1, CRSINH=1)
    system.open_graphics_mode(3)
    assert system.get("COLOR0", "COLOR4", "PCOLR0", "CHBAS", "GPRIOR", "CRSINH") == [0x28, 0, 3, 0xE0, 1, 0]


def test_open_rejects_screen_below_appmhi(system):
    system.memory[0xA800] = 0x77
    system.set(APPMHI=0xB000)
    assert system.open_graphics_mode(8) == 147
    assert system.get("DINDEX", 0xA800) == [0, 0x77]


def test_drawing_follows_savmsc_and_dindex(system):
    system.open_graphics_mode(8)
    system.set(SAVMSC=0x5000, DINDEX=7)
    plot_pixel(system, 5, 2, 3)
    assert system.memory[0x5000 + 81] == 0x30


@pytest.mark.parametrize("number", [3, 7, 8, 9])
def test_draw_error_is_at_most_half_a_pixel(system, number):
    mode, rng = MODES[number], random.Random(number)
    lines = [(0, 0, mode.columns - 1, mode.rows - 1), (9, 5, 9, 20), (30, 5, 2, 5), (4, 4, 4, 4)]
    lines += [[rng.randrange(size) for size in (mode.columns, mode.rows) * 2] for _ in range(8)]
    for x0, y0, x1, y1 in lines:
        system.open_graphics_mode(number + 16)
        plot_pixel(system, x0, y0, 1)
        assert draw_to(system, x1, y1, 1) == 1
        ys, xs = np.nonzero(read_bitmap(system))
        length = max(abs(x1 - x0), abs(y1 - y0))
        assert len(xs) == length + 1
        assert (abs((xs - x0) * (y1 - y0) - (ys - y0) * (x1 - x0)) <= length / 2).all()
        assert system.get("OLDCOL", "OLDROW", "COLCRS", "ROWCRS") == [x1, y1, x1, y1]


def test_fill_paints_from_its_line_to_the_next_set_pixel(system):
    system.open_graphics_mode(5 + 16)
    plot_pixel(system, 30, 20, 1)
    draw_to(system, 30, 10, 1)
    draw_to(system, 10, 10, 1)
    system.set(FILDAT=2)
    assert draw_to(system, 10, 20, 1, "FILL") == 1
    expected = np.zeros((48, 80), int)
    expected[10:21, 10:31] = 1
    expected[11:21, 11:30] = 2
    assert (read_bitmap(system) == expected).all()


@pytest.mark.parametrize("color", [0, 3])
def test_fill_without_boundary_wraps_once(system, color):
    system.open_graphics_mode(3 + 16)
    plot_pixel(system, 5, 0, color)
    system.set(FILDAT=color)
    assert draw_to(system, 5, 2, color, "FILL") == 1
    assert (read_bitmap(system)[1:3] == color).all()
    assert not read_bitmap(system)[3:].any()


@pytest.mark.parametrize("open_mode", [0xEF90, 0xEF9C])
def test_unofficial_entry_points_open_plot_and_draw(system, open_mode):
    system.call_routine(open_mode, a=7)
    system.set(COLCRS=8, ROWCRS=1, ATACHR=2)
    system.call_routine(0xF1D8)
    system.call_routine(0xF5AC)
    assert (system["ADRESS"], system.call_routine(0xF18F).a) == (system["SAVMSC"] + 42, 2)
    system.set(OLDCOL=8, OLDROW=1, ROWCRS=3)
    system.call_routine(0xF9C2)
    system.call_routine(0xF9C4, a=5)
    assert np.argwhere(read_bitmap(system) == 2).tolist() == [[row, 8] for row in range(1, 6)]
