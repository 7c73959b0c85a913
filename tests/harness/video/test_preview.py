import numpy as np
import pytest

from retrokit import Atari

KERNEL_SOURCE = """
        icl "atari.asm"
        org $2000
start   lda VCOUNT
        sta WSYNC
        sta COLBK
        eor #$F0
        :5 nop
        sta COLPF2
        jmp start
"""
# The main program writes COLBK only once in a frame; the OS's VBI makes the other write.
SPLIT_SOURCE = """
        icl "atari.asm"
        org $2000
start   lda #40
        cmp:rne VCOUNT
        sta WSYNC
        mva #$34 COLBK
        mva #$56 COLPF2
        lda #110
        cmp:rne VCOUNT
        sta WSYNC
        mva #$78 COLPF2
        jmp start
"""
DLI_SOURCE = """
        icl "atari.asm"
        org $2000
start   mwa #dli VDSLST
        mwa #list SDLSTL
        mva #$C0 NMIEN
        jmp *
dli     pha
        mva #$34 COLBK
        sta COLPF2
        pla
        rti
list    .byte $70, $70, $F0, $42
        .word text
        .byte $02, $41
        .word list
text    :80 .byte 33
"""


def boot_source(tmp_path, source):
    path = tmp_path / "test.asm"
    path.write_text(source)
    atari = Atari(path)
    atari.run(5)
    return atari


@pytest.mark.parametrize("source", [KERNEL_SOURCE, SPLIT_SOURCE, DLI_SOURCE], ids=["kernel", "split", "dli"])
@pytest.mark.parametrize("offset_cycles", [0, 3000, 20_000])
def test_preview_matches_next_frame_with_raster_effects(tmp_path, source, offset_cycles):
    atari = boot_source(tmp_path, source)
    atari.run_to(atari.cycles + offset_cycles)
    preview = atari.screen.render_preview()
    atari.run(1 if offset_cycles < 8000 else 2)
    assert len(np.unique(preview)) > 2
    assert np.array_equal(preview, atari.screen.pixels)


def test_preview_shows_memory_that_beam_has_not_drawn(tmp_path):
    atari = boot_source(tmp_path, DLI_SOURCE)
    before = atari.screen.render_preview()
    atari.memory["text"] = 0
    rows, columns = np.nonzero(atari.screen.render_preview() != before)
    assert set(rows // 8) == {3}
    assert set(columns // 8) == {4}


def test_preview_shows_register_write():
    atari = Atari()
    atari.memory[0xD01A] = 0x46
    assert atari.screen.render_preview()[0, 100] == 0x46


def test_preview_leaves_state_unchanged():
    atari = Atari("worm")
    atari.run(30)
    atari.run_to(atari.cycles + 15_000)
    snapshot = atari.core.take_snapshot()
    atari.screen.render_preview()
    assert atari.core.take_snapshot() == snapshot
