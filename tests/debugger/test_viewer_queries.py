"""The queries behind the graphical debugger's panes."""

import numpy as np
import pytest

from retrokit.debugger.frame_events import FrameEvents
from retrokit.debugger.pixel_inspection import list_changed_areas
from retrokit.debugger.sound_channels import read_sound_channels
from retrokit.debugger.views.disassembly import count_line_cycles


@pytest.mark.parametrize(
    ("audctl", "audf1", "audf2", "channel_index", "expected_note"),
    [(0, 121, 0, 0, "C4"), (1, 0, 17, 1, "A4"), (0x40, 249, 0, 0, "A7"), (0x50, 0xD8, 0x07, 1, "A4")],
)
def test_sound_channel_gives_note(debugger, audctl, audf1, audf2, channel_index, expected_note):
    debugger(f"set [$D200] = {audf1}, $A8, {audf2}, $A8", f"set [$D208] = {audctl}")
    assert read_sound_channels(debugger.atari.core)[channel_index].note == expected_note


def test_line_cycles_match_measured_straight_code(debug_assembly):
    debugger = debug_assembly(".macro bump\n inc $600\n nop\n.endm\nstart mwa #1 $80\n bump\n :3 pha\n jmp *")
    static_counts, usages = count_line_cycles(debugger.atari.program), FrameEvents(debugger.session).measure_lines()
    measured_counts = {line: usage.cycle_count for line, usage in usages.items() if usage.run_count == 1}
    assert sorted(measured_counts.values()) == [2, 6, 8, 9, 10]
    assert measured_counts.items() < static_counts.items()


def test_register_by_line_follows_dli(debugger):
    debugger("run 9")
    colors = FrameEvents(debugger.session).get_register_by_line("COLBK", 0) & 0xFE
    debugger("run")
    assert np.array_equal(colors[20:], debugger.atari.screen.pixels[20:, 26])
    assert colors[0] != colors[-1]


def test_changed_areas_separate_distant_changes():
    is_changed = np.zeros((240, 336), bool)
    is_changed[10, 20] = is_changed[12, 23] = is_changed[11, 200] = is_changed[100, 20] = True
    assert list_changed_areas(is_changed) == [(20, 10, 4, 3), (200, 11, 1, 1), (20, 100, 1, 1)]
