"""The two fonts, as the screen shows them."""

import numpy as np
import pytest

STANDARD, INTERNATIONAL = 0xE000, 0xCC00
ACCENTED = [*range(0x40, 0x5B), 0x60, 0x7B]


def read_glyphs(system, font):
    return [system.read_bytes(font + 8 * code, 8) for code in range(128)]


@pytest.mark.parametrize("font", [STANDARD, INTERNATIONAL])
def test_font_glyphs_are_distinct(system, font):
    shapes = read_glyphs(system, font)
    assert shapes[0] == bytes(8)
    assert len({*shapes, *(bytes(row ^ 0xFF for row in shape) for shape in shapes)}) == 256


def test_international_font_replaces_only_the_graphics(system):
    pairs = zip(read_glyphs(system, STANDARD), read_glyphs(system, INTERNATIONAL), strict=True)
    assert [code for code, (standard, international) in enumerate(pairs) if standard != international] == ACCENTED


def test_box_corners_meet_the_lines(system):
    shapes = [np.unpackbits(np.frombuffer(shape, np.uint8)).reshape(8, 8) for shape in read_glyphs(system, STANDARD)]
    across, down = shapes[0x52][:, 0], shapes[0x7C][0]
    arms = {0x51: "rd", 0x45: "ld", 0x5A: "ru", 0x43: "lu", 0x41: "rud", 0x44: "lud", 0x57: "lrd", 0x58: "lru"}
    for code, sides in {**arms, 0x53: "lrud"}.items():
        shape = shapes[code]
        edges = {"l": (shape[:, 0], across), "r": (shape[:, 7], across), "u": (shape[0], down), "d": (shape[7], down)}
        assert all((edge == line * (side in sides)).all() for side, (edge, line) in edges.items()), hex(code)


@pytest.mark.parametrize("font", [STANDARD, INTERNATIONAL])
def test_chbas_selects_displayed_font(system, font):
    system.set(CHBAS=font >> 8)
    system.print(b"\x14")
    system.run(2)
    cell = system.screen.pixels[24:32, 48:56]
    assert np.packbits(cell != 0x94).tobytes() == read_glyphs(system, font)[0x54]
