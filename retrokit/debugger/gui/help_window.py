"""The F1 window."""

from imgui_bundle import imgui

from retrokit.debugger.gui import actions, theme, widgets

_OTHER_KEYS = (
    ("F9", "Breakpoint at the selected or current line"),
    ("Ctrl +, Ctrl -", "Larger or smaller text"),
    ("Arrows, Space", "Joystick and fire, while running"),
    ("F2, F3, F4", "Start, Select, Option"),
    ("F6, F12", "Playing or typing; screenshot"),
)
_RECIPES = {
    "See what a handler does": "Tick VBI or DLI above the source, press F5, then step with F10 and F11. The Preview"
    " outlines what each step changed on the screen, and changed values turn pink. Shift+F10 undoes a step.",
    "Something on the screen is wrong": "Pause with F8 and click the pixel. The Pixel pane names the line that wrote"
    " it, and can go back to that write. For a wrong colour, see Colours and Events.",
    "A variable is wrong": "Right-click it in the source, in Variables or in Memory, to see who wrote it last or to"
    " stop at its writes. Click the answer's underlined goto to go there. Hover over a name for its value.",
    "It fails only now and then": "Tick Faults and play. The run stops where a handler clobbers a register or a"
    " variable, or overruns. If you missed the failure, drag the History slider back.",
    "When in the frame does it run?": "Events has a row for each scanline and a column for each cycle. Click a"
    " handler or a register write to go there. In the source, 12c is a line's cycles; green lines run in this frame.",
    "Stop at a line": "Click left of its number. Right-click for a condition or a log message. Double-click a"
    " routine's name to see it.",
    "Try a fix": "Save the source and press Shift+F8: the new build gets the same input, up to the same frame.",
}


def draw_help_window() -> bool:
    """Draw the keys and the common tasks in the middle of the window. Return whether the help stays open."""
    viewport, character_width = imgui.get_main_viewport(), widgets.get_character_width()
    imgui.set_next_window_pos(viewport.get_center(), imgui.Cond_.always.value, (0.5, 0.5))
    imgui.set_next_window_size_constraints((0, 0), (viewport.size.x, viewport.work_size.y))
    imgui.set_next_window_size((min(150 * character_width, viewport.size.x), 0))
    imgui.set_next_window_focus()
    flags = imgui.WindowFlags_.no_docking | imgui.WindowFlags_.no_saved_settings | imgui.WindowFlags_.no_decoration
    imgui.push_style_color(imgui.Col_.window_bg.value, imgui.get_color_u32(imgui.Col_.frame_bg.value))
    imgui.push_style_var(imgui.StyleVar_.window_padding.value, (3 * character_width, 2 * character_width))
    imgui.begin("Help", flags=int(flags))
    if imgui.begin_table("help", 2):
        imgui.table_setup_column("keys", imgui.TableColumnFlags_.width_fixed.value, 60 * character_width)
        imgui.table_next_column()
        key_groups = [[(action.key, action.description) for action in group] for group in actions.ACTION_GROUPS]
        for group in (*key_groups, _OTHER_KEYS):
            for key, description in group:
                widgets.draw_text(f"{key:15}", theme.ACCENT)
                imgui.same_line()
                widgets.draw_text(description)
            imgui.dummy((0, character_width))
        imgui.table_next_column()
        for title, text in _RECIPES.items():
            widgets.draw_text(title, theme.ACCENT)
            widgets.draw_text(text, is_wrapped=True)
            imgui.dummy((0, character_width / 2))
        imgui.end_table()
    is_open = not imgui.small_button("Close (F1)")
    imgui.same_line()
    widgets.draw_hint("Type help in the Console for every command. Drag a tab to rearrange the panes.")
    imgui.end()
    imgui.pop_style_var()
    imgui.pop_style_color()
    return is_open
