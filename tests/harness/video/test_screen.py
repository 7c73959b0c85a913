import numpy as np
import pytest
from PIL import Image

from retrokit import Atari
from retrokit.harness.video.palette import compute_palette


def test_screen_text_follows_display_list(assemble):
    atari = Atari(
        assemble("""
        mwa #list SDLSTL
        jmp *
list    dta $70, $46, a(big), $0D, $01, a(rest)
rest    dta $42, a($3FFC), $41, a(list)
big     dta d'Big'*, d' 1               '
        org $3000
        dta d'ped'
        org $3FFC
        dta d'wrap'
""")
    )
    atari.run(3)
    assert atari.screen.text() == ["BIG 1".ljust(20), "wrapped".ljust(40)]


def test_screen_pixels_are_not_changed_by_later_frames(idle_atari):
    idle_atari.run(2)
    before = idle_atari.screen.pixels
    idle_atari.memory["COLOR2"] = 0x36
    idle_atari.run(2)
    assert (before.shape, before.dtype) == ((240, 384), np.uint8)
    assert (before[100, 100], idle_atari.screen.pixels[100, 100]) == (0x94, 0x36)


def test_screen_save_writes_palette_colors(idle_atari, tmp_path):
    idle_atari.memory["COLOR2"] = 0x36
    idle_atari.run(2)
    idle_atari.screen.save(tmp_path / "shot.png")
    with Image.open(tmp_path / "shot.png") as image:
        assert (np.asarray(image.convert("RGB")) == idle_atari.screen.rgb()).all()


@pytest.mark.parametrize(("tv", "red", "blue", "green"), [("pal", 0x26, 0x76, 0xB6), ("ntsc", 0x36, 0x86, 0xC6)])
def test_palette_hues_depend_on_video_standard(tv, red, blue, green):
    colors = compute_palette(tv)
    assert [colors[code].argmax() for code in (red, green, blue)] == [0, 1, 2]
    assert (colors[0].tolist(), colors[15].tolist()) == ([0, 0, 0], [255, 255, 255])


def test_screen_text_uses_display_list_that_os_reloads(assemble):
    atari = Atari(assemble(" mwa #list SDLSTL\n jmp *\nlist dta $42, a(row), $41, a($9000)\nrow dta d'HELLO'"))
    atari.run(frames=3)
    assert [row.strip() for row in atari.screen.text()] == ["HELLO"]


def test_rgb_applies_palette_to_every_pixel():
    atari = Atari("pac")
    atari.run(100)
    assert np.array_equal(atari.screen.rgb(), atari.screen.palette[atari.screen.pixels])
