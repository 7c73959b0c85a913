"""The panes of the graphical debugger in an ImGui context without a window."""

import pytest

from retrokit import Atari
from retrokit.debugger.gui import theme

MEMORY_ADDRESS_FIELD = (20, 458)
NESTED_WRITE_SOURCE = """
start   ldy #0
        jsr initialize_the_options_screen_and_its_menu
done    jmp done
initialize_the_options_screen_and_its_menu
        jsr draw_the_title_line_of_the_options_screen
        rts
draw_the_title_line_of_the_options_screen
        jsr draw_character_and_set_background_color
        rts
draw_character_and_set_background_color
        mva #$21 (SAVMSC),y
        mva #$34 COLOR2
        rts
"""


def test_source_pane_reveals_current_line_with_saved_layout(open_panes, debug_assembly):
    debugger = debug_assembly("\n" * 32 + "start jmp start" + "\n" * 32)
    panes = open_panes(debugger, layout=open_panes(debugger).save_layout())
    assert panes.find_text("jmp").is_visible


def test_source_pane_highlights_assembly_header_as_assembly(open_panes, debug_assembly, tmp_path):
    (tmp_path / "code.h").write_text("start jmp start ; forever\n")
    assert open_panes(debug_assembly(' icl "code.h"')).find_text("; forever").color == theme.DIM


def test_call_stack_keeps_location_of_long_name_visible(open_panes, debug_assembly):
    name = "UPDATE_THE_POSITION_OF_EVERY_ENEMY"
    panes = open_panes(debug_assembly(f"{name} jmp {name}"))
    assert panes.find_text("test.asm:3").is_visible
    panes.move_mouse(panes.find_text("UPDATE_THE_…EVERY_ENEMY"))
    assert panes.find_text(f"{name} at test.asm:3")


def test_requested_pane_is_raised_while_console_takes_keyboard(open_panes, debugger):
    panes = open_panes(debugger)
    panes.state.requested_pane = "Pixel"
    panes.layout.console_pane.restore_focus()
    panes.draw_frames()
    assert any(item.text.startswith("Click a pixel") for item in panes.texts)


def test_colors_pane_names_frame_that_it_shows(open_panes, debugger):
    debugger("run")
    assert open_panes(debugger, "Colours").find_text("Next frame, by scanline")
    debugger("until scanline 100")
    assert open_panes(debugger, "Colours").find_text("This frame, by scanline")


def test_pixel_pane_keeps_buttons_visible_below_deep_call_stack(open_panes, debug_assembly):
    debugger = debug_assembly(NESTED_WRITE_SOURCE)
    debugger("run 3")
    panes = open_panes(debugger)
    left, top, *_ = panes.state.screen_rectangle
    panes.click((left + 8, top + 24))
    assert any("called from INITIALIZE" in item.text for item in panes.texts)
    assert [item.is_visible for item in panes.texts if item.text == "Go to that write"] == [True, True]


@pytest.fixture
def banked_panes(open_panes, attach_debugger, programs_directory):
    """The memory pane for a program that has stored 12 at 0:$4000, 22 at 1:$4000, and 7 in the mapped main RAM."""
    debugger = attach_debugger(Atari(programs_directory / "banks.asm", memory=128))
    debugger("until done")
    return open_panes(debugger, "Memory")


def find_first_byte(panes, row_label):
    return panes.texts[panes.texts.index(panes.find_text(row_label)) + 1]


@pytest.mark.parametrize(
    ("text", "row_label", "expected"),
    [("1:$4000", "1:$4000", "16"), ("count0", "0:$4000", "0C"), ("main:$4000", "main:$4000", "07")],
)
def test_memory_pane_shows_bank(banked_panes, text, row_label, expected):
    banked_panes.enter_text(MEMORY_ADDRESS_FIELD, text)
    assert find_first_byte(banked_panes, row_label).text == expected
    assert banked_panes.find_text("$3FF0")  # outside the bank's window


def test_memory_pane_returns_to_mapped_bank(banked_panes):
    banked_panes.state.show_memory(0x4000, 1)
    banked_panes.draw_frames()
    banked_panes.enter_text(MEMORY_ADDRESS_FIELD, "$4000")
    assert find_first_byte(banked_panes, "$4000").text == "07"


def test_memory_pane_reports_missing_bank(banked_panes):
    banked_panes.enter_text(MEMORY_ADDRESS_FIELD, "4:$4000")
    assert "there is no bank 4" in banked_panes.state.log[-1][0]


def test_memory_pane_menu_commands_name_bank(banked_panes):
    banked_panes.enter_text(MEMORY_ADDRESS_FIELD, "1:$4000")
    for label in ("Add to the watches", "Who wrote it last?"):
        banked_panes.state.requested_pane = "Memory"
        banked_panes.draw_frames()
        banked_panes.click(find_first_byte(banked_panes, "1:$4000"), button=1)
        banked_panes.click(banked_panes.find_text(label))
    assert list(banked_panes.state.commands) == ["display [1:$4000]", "who 1:$4000"]
