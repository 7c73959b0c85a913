"""ANTIC's timing and display. The expected values are those of the Altirra Hardware Reference Manual."""

import pytest

COLORS = {"COLPF0": 0x14, "COLPF1": 0x28, "COLPF2": 0x36, "COLPF3": 0x4A, "COLBK": 0x72}
FONT = 0x1400


def measure_dma_cycles(chips, line):
    """Return the cycles of `line` that the CPU does not receive."""
    cpu_cycles = set()
    chips.run_to_beam(line - 1, 113).run_cycles(1)
    while chips.core.scanline == line:
        cpu_cycles.add(chips.core.beam_cycle)
        chips.run_cycles(1)
    return sorted(set(range(114)) - cpu_cycles)


REFRESH_CYCLES = [*range(25, 58, 4)]


@pytest.mark.parametrize(
    ("instruction", "registers", "line", "expected"),
    [
        (0x0E, {"DMACTL": 0}, 8, REFRESH_CYCLES),
        (0x0E, {}, 8, [1, 6, 7, *range(20, 100, 2), *REFRESH_CYCLES]),
        (0x0E, {"DMACTL": 0x21}, 8, [1, 6, 7, *range(28, 92, 2), *REFRESH_CYCLES]),
        (0x0E, {"DMACTL": 0x2E}, 8, [*range(8), *range(20, 100, 2), *REFRESH_CYCLES]),
        (0x1E, {"HSCROL": 4}, 8, [1, 6, 7, *range(14, 106, 2), *REFRESH_CYCLES]),
        (0x0D, {}, 9, REFRESH_CYCLES),
        (0x02, {}, 8, [1, 6, 7, 18, *range(20, 99), 99]),
        (0x02, {}, 9, [*range(21, 100, 2), *range(26, 59, 4)]),
    ],
)
def test_dma_takes_documented_cycles(chips, instruction, registers, line, expected):
    assert measure_dma_cycles(chips.set_display(instruction, **registers), line) == sorted(expected)


@pytest.mark.parametrize(
    ("video_standard", "line", "cycle", "expected_vcount"),
    [("pal", 9, 110, 4), ("pal", 9, 111, 5), ("pal", 311, 111, 156), ("pal", 311, 112, 0), ("ntsc", 261, 111, 131)],
)
def test_vcount_changes_on_cycle_111(make_chips, video_standard, line, cycle, expected_vcount):
    assert make_chips(video_standard=video_standard).run_to_beam(line, cycle)["VCOUNT"] == expected_vcount


@pytest.mark.parametrize(("write_cycle", "line"), [(70, 20), (103, 20), (104, 21)])
def test_wsync_releases_cpu_on_cycle_105(chips, write_cycle, line):
    chips.run_to_beam(20, write_cycle - 3).start_program(" sta WSYNC\n nop\nafter nop")
    assert chips.collect_events(3) == [("after", line, 106)]  # the first NOP ran one cycle before the stall


def test_nmist_changes_on_cycle_7(chips):
    assert (chips.run_to_beam(248, 6)["NMIST"], chips.run_to_beam(248, 7)["NMIST"]) == (0x1F, 0x5F)


def test_nmires_is_ignored_on_cycle_7(chips):
    chips.run_to_beam(248, 7)
    assert chips.write_registers(NMIRES=0).run_cycles(1)["NMIST"] == 0x5F
    assert chips.write_registers(NMIRES=0).run_cycles(1)["NMIST"] == 0x1F


@pytest.mark.parametrize(
    ("before", "after", "write_cycle", "expected_cycles"),
    [(0, 0x40, 6, [11]), (0, 0x40, 7, [12]), (0, 0x40, 8, []), (0x40, 0, 6, []), (0x40, 0, 7, [10])],
)
def test_nmien_write_applies_until_deadline(chips, before, after, write_cycle, expected_cycles):
    chips.write_registers(NMIEN=before).run_to_beam(248, write_cycle - 5).start_program(
        f" lda #{after}\n sta NMIEN\n :8 nop\nnmi jmp *"
    )
    assert [cycle for name, _, cycle in chips.collect_events(1) if name == "VBI"] == expected_cycles


@pytest.mark.parametrize(("cycle", "handlers"), [(3, ["irq", "nmi"]), (4, ["irq"]), (5, ["nmi"])])
def test_brk_drops_or_yields_to_nmi_by_cycle(chips, cycle, handlers):
    chips.write_registers(NMIEN=0x40).run_to_beam(248, cycle).start_program(" brk\nirq nop\n jmp *\nnmi nop")
    assert [name for name, _, _ in chips.collect_events(1) if name.islower()] == handlers


def test_dli_occurs_on_last_line_of_instruction(chips):
    chips.set_display(0x82, 0xF0, NMIEN=0x80).run_to_beam(7, 0).start_program(" jmp *\nnmi rti")
    assert [line for name, line, _ in chips.collect_events(30) if name == "DLI"] == [15, 23]


@pytest.mark.parametrize(
    ("mode", "height", "pixel_width"),
    [(8, 8, 4), (9, 4, 2), (0xA, 4, 2), (0xB, 2, 1), (0xC, 1, 1), (0xD, 2, 1), (0xE, 1, 1)],
)
def test_bitmap_mode_has_documented_pixel_size(chips, mode, height, pixel_width):
    chips.set_display(mode, data=b"\x80" if mode in (9, 0xB, 0xC) else b"\x40", **COLORS)
    assert chips.find_color_clocks(7 + height, COLORS["COLPF0"]) == [*range(48, 48 + pixel_width)]
    assert chips.find_color_clocks(8 + height, COLORS["COLPF0"]) == []


@pytest.mark.parametrize(
    ("mode", "name", "chactl", "pixels"),
    [
        (2, 0x01, 0, "36 36 36 38 38 36 38 38"),
        (2, 0x81, 2, "38 38 38 36 36 38 36 36"),
        (2, 0x81, 1, "36 36 36 36 36 36 36 36"),
        (2, 0x01, 4, "36 36 36 36 36 36 36 36"),
        (3, 0x61, 0, "36 36 36 36 36 36 36 36"),
        (4, 0x01, 0, "72 72 14 14 28 28 36 36"),
        (5, 0x81, 0, "72 72 14 14 28 28 4a 4a"),
        (6, 0x41, 0, "72 72 72 72 72 72 28 28"),
        (7, 0xC1, 0, "72 72 72 72 72 72 4a 4a"),
    ],
)
def test_text_mode_colors_glyph(chips, mode, name, chactl, pixels):
    chips.core.write_memory(FONT + (name & (0x7F if mode < 6 else 0x3F)) * 8, bytes([0b00011011]))
    chips.set_display(mode, data=bytes([name]), CHBASE=FONT >> 8, CHACTL=chactl, **COLORS)
    assert chips.read_pixels(8)[96:104].hex(" ") == pixels


@pytest.mark.parametrize(("width", "first", "last"), [(1, 64, 191), (2, 48, 207), (3, 44, 219)])
def test_playfield_width_sets_edges(chips, width, first, last):
    chips.set_display(0x0E, data=b"\x55" * 48, DMACTL=0x20 | width, **COLORS)
    # A wide line's last fetch is too late to be displayed.
    assert chips.find_color_clocks(8, COLORS["COLPF0"]) == [*range(first, last + 1)]


@pytest.mark.parametrize("hscrol", [0, 1, 6, 15])
def test_hscrol_shifts_line_right(chips, hscrol):
    chips.set_display(0x1E, data=bytes(4) + b"\x40", HSCROL=hscrol, **COLORS)
    assert chips.find_color_clocks(8, COLORS["COLPF0"]) == [48 + hscrol]


def test_vscrol_shortens_boundary_lines_of_region(chips):
    chips.set_display(0xA2, 0xA2, 0x82, VSCROL=3, NMIEN=0x80).run_to_beam(7, 0).start_program(" jmp *\nnmi rti")
    assert [line for name, line, _ in chips.collect_events(30) if name == "DLI"] == [12, 20, 24]


def test_antic_counters_wrap_at_1kb_and_4kb(chips):
    chips.core.write_memory(0x0BFE, b"\x4e\xfe")
    chips.core.write_memory(0x0800, b"\x1f")
    chips.core.write_memory(0x1000, b"\x40")
    chips.write_registers(DLISTL=0xFE, DLISTH=0x0B, DMACTL=0x22, **COLORS)
    assert chips.find_color_clocks(8, COLORS["COLPF0"]) == [56]


@pytest.mark.parametrize(("cycle", "expected_clocks"), [(59, [128]), (61, [])])
def test_screen_write_is_visible_only_before_fetch(chips, cycle, expected_clocks):
    # This byte is fetched on cycle 60.
    chips.set_display(0x0E, **COLORS).run_to_beam(8, cycle).core.poke(0x1000 + 20, 0x40)
    assert chips.find_color_clocks(8, COLORS["COLPF0"]) == expected_clocks


def test_late_fetch_latches_cpu_bus_value(chips):
    chips.set_display(0x17, DMACTL=0x23, HSCROL=2, CHBASE=FONT >> 8, **COLORS)
    chips.run_to_beam(10, 0).start_program(" sta WSYNC\n lda $5000")
    assert chips.find_color_clocks(10, COLORS["COLPF0"]) == [219, 221]


@pytest.mark.parametrize(
    ("portb", "cpu_value", "antic_value"), [(0xFF, 0, 0), (0xEF, 7, 0), (0xDF, 0, 7), (0xCF, 7, 7)]
)
def test_130xe_selects_cpu_and_antic_banks_separately(make_chips, portb, cpu_value, antic_value):
    chips = make_chips(memory_kb=128).write_registers(PBCTL=0x38, PORTB=0xFF).write_registers(PBCTL=0x3C, PORTB=0xEF)
    chips.core.poke(0x4000, 7)
    chips.write_registers(PORTB=portb)
    assert (chips.core.peek(0x4000), *chips.core.read_antic_memory(0x4000, 1)) == (cpu_value, antic_value)
