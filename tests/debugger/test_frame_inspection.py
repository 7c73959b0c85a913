"""The preview command, pixel inspection and the events of a frame."""

import numpy as np
import pytest
from PIL import Image

from retrokit import Atari
from retrokit.debugger.frame_events import FrameEvents
from retrokit.debugger.pixel_inspection import inspect_pixel
from retrokit.harness.video import VISIBLE_COLUMNS
from retrokit.machine.core import TraceEvent

MODE_LINE_SOURCE = """
start   mwa #list SDLSTL
        mva #{dmactl} SDMCTL
        mva #5 HSCROL
        mva #$FF $4007
        jmp *
list    .byte $70, $70, {opcode}
        .word $4000
        .byte $41
        .word list
"""


@pytest.fixture
def worm(attach_debugger):
    debugger = attach_debugger(Atari("worm"))
    debugger("run 40")
    return debugger


def test_preview_command_shows_poke_in_vertical_blank(worm, tmp_path):
    worm("watch LENGTH if @vbi and LENGTH = 9", "continue", "delete", f"preview {tmp_path}/before.png")
    screen = worm.atari.screen.pixels
    worm("watch LENGTH", "continue", f"preview {tmp_path}/after.png")
    before, after = (np.asarray(Image.open(tmp_path / name)) for name in ("before.png", "after.png"))
    rows, columns = np.nonzero(before != after)
    assert len(set(zip(rows // 8, columns // 8, strict=True))) == 1
    assert np.array_equal(worm.atari.screen.pixels, screen)


@pytest.mark.parametrize("opcode", [0x42, 0x46, 0x48, 0x4E, 0x52, 0x57, 0x5D])
@pytest.mark.parametrize("dmactl", [0x21, 0x22, 0x23])
def test_pixel_address_matches_rendered_byte(debug_assembly, opcode, dmactl):
    debugger = debug_assembly(MODE_LINE_SOURCE.format(opcode=opcode, dmactl=dmactl))
    debugger("run 3")
    shown = debugger.atari.screen.pixels
    debugger("set [$4007] = 0")
    rows, columns = np.nonzero((shown != debugger.atari.screen.render_preview())[:, : VISIBLE_COLUMNS.stop])
    for index in (columns.argmin(), columns.argmax()):
        source = inspect_pixel(debugger.session, int(columns[index]), int(rows[index])).sources[0]
        assert (source.memory_range.address, source.value) == (0x4007, 0xFF)


def test_pixel_names_character_and_writer(worm):
    row, column = divmod(worm.evaluate("DPEEK(#WORM + 8) - SAVMSC"), 40)
    output = worm(f"pixel {32 + 8 * column + 4} {24 + 8 * row + 4} preview")
    assert "character 84 ($54), with its glyph at $72A0" in output
    assert "(GROW" in output


def test_pixel_names_player_and_leaves_position(worm):
    registers = worm("regs")
    x = 2 * (worm.evaluate("SHIPX") + 4 - 32)
    assert any("player 0: $7C" in worm(f"pixel {x} {y}") for y in range(176, 216, 4))
    assert worm("regs") == registers


def test_pixel_names_dli_that_set_its_color(debugger):
    output = debugger("run 9", "pixel 26 100")
    assert "COLBK was last written by sample.asm" in output
    assert "in a DLI" in output


def test_frame_events_do_not_depend_on_position_in_frame(debugger):
    debugger("run 3")
    predicted = FrameEvents(debugger.session)
    registers = debugger("until scanline 240", "regs")
    recorded = FrameEvents(debugger.session)
    assert debugger("regs") == registers
    assert {TraceEvent.VBI, TraceEvent.DLI} < set(recorded.categories.tolist())
    assert np.array_equal(predicted.categories, recorded.categories)
    assert np.array_equal(predicted.writes.cycles, recorded.writes.cycles)


def test_frame_events_count_dma_cycles(debugger):
    debugger("run 3")
    # Refresh on each line, but only once on a mode line's first; 11 bytes of display list; 3 rows of text.
    expected_count = 9 * 312 - 8 * 3 + 11 + 3 * 40 * 9
    assert FrameEvents(debugger.session).is_dma.sum() == expected_count
