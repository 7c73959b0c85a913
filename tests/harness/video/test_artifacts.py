"""NTSC artifact colours and PAL blending."""

import numpy as np
import pytest
from PIL import Image

from retrokit import Atari
from retrokit.capture.recorders import GifRecorder

# Mode F in white on black. Each line has set pixels in even columns, in odd columns, in pairs, and in shifted pairs.
HIRES_PATTERNS = """
        mwa #list SDLSTL
        mva #0 COLOR2
        mva #14 COLOR1
        jmp *
list    dta $70,$70,$70
        :20 dta $4F,a(line)
        dta $41,a(list)
line    :10 dta $AA
        :10 dta $55
        :10 dta $CC
        :10 dta $66
"""
PATTERN_ROW = 30
EVEN_COLUMNS, ODD_COLUMNS, PAIRED_COLUMNS = slice(40, 104), slice(120, 184), slice(200, 344)
ALTERNATING_HUES = """
        mva #0 SDMCTL
loop    sta WSYNC
        mva #$48 COLBK
        sta WSYNC
        mva #$08 COLBK
        jmp loop
"""


@pytest.fixture
def run_program(assemble):
    def run_source(source, **options):
        atari = Atari(assemble(source), **options)
        atari.run(4)
        return atari

    return run_source


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
def test_artifacts_leave_pixels_unchanged(run_program, tv):
    plain, filtered = (run_program(HIRES_PATTERNS, tv=tv, artifacts=artifacts) for artifacts in (False, True))
    assert np.array_equal(plain.screen.pixels, filtered.screen.pixels)


def test_ntsc_single_pixels_fill_area_with_color_of_their_column(run_program):
    row = run_program(HIRES_PATTERNS, tv="ntsc", artifacts=True).screen.rgb()[PATTERN_ROW].astype(int)
    (even_color,), (odd_color,) = (np.unique(row[columns], axis=0) for columns in (EVEN_COLUMNS, ODD_COLUMNS))
    assert even_color[2] - even_color[0] > 100  # blue
    assert odd_color[0] - odd_color[2] > 100  # orange


def test_ntsc_pixel_pairs_keep_their_color(run_program):
    screen = run_program(HIRES_PATTERNS, tv="ntsc", artifacts=True).screen
    expected = screen.palette[screen.pixels]
    assert np.array_equal(screen.rgb()[PATTERN_ROW, PAIRED_COLUMNS], expected[PATTERN_ROW, PAIRED_COLUMNS])


def test_pal_averages_chroma_of_adjacent_lines(run_program):
    screen = run_program(ALTERNATING_HUES, artifacts=True).screen
    assert np.abs(screen.rgb()[100:102, 200] - screen.palette[[0x48, 0x08]].mean(axis=0)).max() <= 1


def test_pal_leaves_high_resolution_pixels(run_program):
    screen = run_program(HIRES_PATTERNS, artifacts=True).screen
    assert np.array_equal(screen.rgb(), screen.palette[screen.pixels])


@pytest.mark.parametrize("suffix", [".png", ".gif", ".bmp"])
def test_screenshot_has_artifacts(run_program, tmp_path, suffix):
    screen = run_program(HIRES_PATTERNS, tv="ntsc", artifacts=True).screen
    screen.save(tmp_path / f"shot{suffix}")
    with Image.open(tmp_path / f"shot{suffix}") as image:
        assert np.array_equal(image.convert("RGB"), screen.rgb())


def test_gif_recording_has_artifacts(assemble, tmp_path):
    atari = Atari(assemble(HIRES_PATTERNS), tv="ntsc", artifacts=True)
    recorder = GifRecorder(tmp_path / "run.gif", atari)
    for _ in range(8):
        recorder.add_frame(atari)
        atari.run()
    recorder.close()
    with Image.open(tmp_path / "run.gif") as image:
        image.seek(image.n_frames - 1)
        assert np.array_equal(image.convert("RGB"), atari.screen.rgb())
