"""The set of panes and their default arrangement."""

from collections.abc import Callable

from imgui_bundle import imgui
from imgui_bundle.imgui import internal

from retrokit.debugger.gui.panes import chips, graphics, program_state, screen
from retrokit.debugger.gui.panes.console import ConsolePane
from retrokit.debugger.gui.panes.disassembly import DisassemblyPane
from retrokit.debugger.gui.panes.events import EventsPane
from retrokit.debugger.gui.panes.memory import MemoryPane
from retrokit.debugger.gui.panes.source import SourcePane
from retrokit.debugger.gui.state import GuiState

type Pane = Callable[[GuiState], None]


class PaneLayout:
    """Draws the panes in a dock space. Without `has_saved_layout`, it starts with the default arrangement."""

    def __init__(self, has_saved_layout: bool) -> None:
        self.needs_reset = not has_saved_layout
        self.console_pane = ConsolePane()
        # The panes of a group start as tabs of one dock node.
        self._groups: dict[str, dict[str, Pane]] = {
            "code": {"Source": SourcePane(), "Disassembly": DisassemblyPane()},
            "screen": {"Screen": screen.draw_screen},
            "preview": {"Preview": screen.PreviewPane()},
            "variables": {"Variables": program_state.VariablesPane()},
            "stack": {"Call stack": program_state.draw_call_stack},
            "viewers": {
                "Events": EventsPane(),
                "Pixel": screen.draw_pixel,
                "Font": graphics.FontPane(),
                "Players": graphics.draw_sprites,
                "Collisions": graphics.draw_collisions,
                "Colours": graphics.draw_colors,
                "POKEY": chips.draw_pokey,
            },
            "console": {
                "Console": self.console_pane,
                "Memory": MemoryPane(),
                "Breakpoints": program_state.draw_breakpoints,
                "Display list": graphics.draw_display_list,
                "Chips": chips.draw_chips,
            },
        }
        self.panes = {name: pane for group in self._groups.values() for name, pane in group.items()}

    def draw_panes(self, state: GuiState) -> None:
        """Draw the visible panes for `state`, after raising the one that it requests."""
        dock_id = imgui.get_id("panes")
        if self.needs_reset:
            self.needs_reset = False
            self._arrange_panes(dock_id)
        imgui.dock_space_over_viewport(dock_id)
        requested_pane, state.requested_pane = state.requested_pane, ""
        for name, pane in self.panes.items():
            if name == requested_pane:
                imgui.set_next_window_focus()
            is_visible = imgui.begin(name, flags=imgui.WindowFlags_.no_focus_on_appearing.value)[0]
            if name == requested_pane:
                _select_current_tab()
            # With a saved layout, the first frame fits each pane to its content, which gives wrong scroll positions.
            if is_visible and imgui.get_frame_count() > 1:
                pane(state)
            imgui.end()

    def _arrange_panes(self, dock_id: int) -> None:
        internal.dock_builder_remove_node(dock_id)
        internal.dock_builder_add_node(dock_id)
        internal.dock_builder_set_node_size(dock_id, imgui.get_main_viewport().work_size)
        right, left = _split_node(dock_id, imgui.Dir.right, 0.547)
        pictures, details = _split_node(right, imgui.Dir.up, 0.437)
        nodes: dict[str, int] = {}
        nodes["code"], nodes["console"] = _split_node(left, imgui.Dir.up, 0.62)
        nodes["screen"], nodes["preview"] = _split_node(pictures, imgui.Dir.left, 0.5)
        program, nodes["viewers"] = _split_node(details, imgui.Dir.left, 0.36)
        nodes["variables"], nodes["stack"] = _split_node(program, imgui.Dir.up, 0.66)
        for group, panes in self._groups.items():
            for name in panes:
                internal.dock_builder_dock_window(name, nodes[group])
        internal.dock_builder_finish(dock_id)


def _select_current_tab() -> None:
    """Raise the current window's tab. Focus alone does not if another pane takes the keyboard in the same frame."""
    window = internal.get_current_window()
    if window.dock_node and window.dock_node.tab_bar:
        window.dock_node.tab_bar.next_selected_tab_id = window.tab_id


def _split_node(node_id: int, direction: imgui.Dir, fraction: float) -> tuple[int, int]:
    """Split the node `node_id`. Return the part in `direction`, which gets `fraction` of the space, and the rest."""
    result = internal.dock_builder_split_node(node_id, direction, fraction)
    return result.id_at_dir, result.id_at_opposite_dir
