"""Minimal kernels for the effects that real programs exposed in the screenshot comparison (docs/accuracy.md)."""

import numpy as np
import pytest

from retrokit import Atari, build

LIT_COLOR = 0x88
FIRST_LINE, FIRST_COLOR_CLOCK, RIGHT_EDGE = 8, 32, 211
KERNEL_LINE = 41
BLANK_ROWS = ":28 dta $70"
PROGRAM = """
        icl 'atari.asm'
        org $2000
start   sei
        mva #0 NMIEN
        sta COLBK
        mwa #display DLISTL
        mva #$88 COLPM0
frame   lda #20
        cmp:rne VCOUNT
{kernel}
        lda #100
        cmp:rne VCOUNT
        jmp frame
handler rti
display {rows}
        dta $41, a(display)
pixels  :48 dta $FF
        run start
"""


@pytest.fixture
def run_kernel(tmp_path):
    """Return a function that runs the instructions `kernel` in every frame, from scanline 40."""

    def run_instructions(*kernel, rows=BLANK_ROWS):
        source = tmp_path / "kernel.asm"
        source.write_text(PROGRAM.format(kernel="\n".join(f" {line}" for line in kernel), rows=rows))
        atari = Atari(build(source))
        atari.run(frames=4)
        return atari

    return run_instructions


def find_lit_color_clocks(atari, line=KERNEL_LINE):
    clocks = np.flatnonzero(atari.screen.pixels[line - FIRST_LINE, ::2] == LIT_COLOR) + FIRST_COLOR_CLOCK
    return [clock for clock in clocks.tolist() if clock <= RIGHT_EDGE]


def make_wide_player_kernel(position, shape):
    return [f"mva #{position} HPOSP0", f"mva #{shape} GRAFP0", "mva #3 SIZEP0", "sta WSYNC"]


@pytest.mark.parametrize("scroll", [2, 3])
def test_mid_line_color_change_matches_atari800(run_kernel, scroll):
    lines = [("sta WSYNC", "mva #$34 COLPF2", f":{nop_count} nop", "mva #$88 COLPF2") for nop_count in range(7, 15)]
    rows = ":4 dta $70\n :20 dta $5E, a(pixels)"
    atari = run_kernel(f"mva #{scroll} HSCROL", *(step for line in lines for step in line), rows=rows)
    assert [find_lit_color_clocks(atari, KERNEL_LINE + row)[0] for row in range(8)] == [
        65,
        81,
        97,
        113,
        125,
        133,
        141,
        149,
    ]


@pytest.mark.parametrize(("size", "expected_lock_count"), [(0, 0), (2, 2)])
def test_size_2_locks_wide_player_in_two_of_four_phases(run_kernel, size, expected_lock_count):
    runs = [
        run_kernel(*make_wide_player_kernel(position, 0xFF), ":30 nop", f"mva #{size} SIZEP0")
        for position in range(120, 124)
    ]
    assert sum(find_lit_color_clocks(atari)[-1] == RIGHT_EDGE for atari in runs) == expected_lock_count


def test_retriggered_player_keeps_old_bits(run_kernel):
    """The second image starts 18 color clocks after the first, whose last bit aligns to the new four-clock grid."""
    atari = run_kernel(*make_wide_player_kernel(130, 0x01), ":30 nop", "mva #148 HPOSP0")
    assert find_lit_color_clocks(atari) == [*range(156, 160), *range(176, 180)]


def test_dli_is_delayed_until_wsync_ends(run_kernel):
    rows = ":4 dta $70\n dta $90\n :20 dta $70"  # the DLI is on line 41
    instructions = ("sta WSYNC", "sta WSYNC", "nop", "nop")
    atari = run_kernel("mwa #handler VDSLST", "mva #$80 NMIEN", *instructions, rows=rows)
    atari.run_until("handler")
    assert atari.core.scanline == KERNEL_LINE + 1
