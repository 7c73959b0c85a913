"""The event view: one row for each scanline of the frame and one column for each cycle."""

import numpy as np
from imgui_bundle import imgui

from retrokit.analysis.profiler.timeline import CATEGORY_COLORS, PALETTE, UNTRACED, WRITE_COLORS
from retrokit.debugger.frame_events import FrameEvents
from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.images import ImageArea, PackedPixels, pack_colors, snap_scale
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.views.hardware import format_register_write
from retrokit.debugger.views.messages import format_beam_position
from retrokit.machine.state import CYCLES_PER_LINE, VBLANK_LINE, VISIBLE_LINE_COUNT

_DMA_COLOR, _DMA_OPACITY = (118, 122, 140), 0.4
_AXIS_COLUMN_COUNT, _LEGEND_COLUMN_COUNT = 4, 16
_MAX_MARKER_COUNT = 600  # more writes than this are only coloured in the image
_ZOOM_FACTORS = (1, 3, 8)


def _render_events(events: FrameEvents) -> PackedPixels:
    colors = PALETTE[events.categories]
    colors[events.is_dma] = (1 - _DMA_OPACITY) * colors[events.is_dma] + _DMA_OPACITY * np.array(_DMA_COLOR)
    colors[events.writes.cycles - events.start_cycle] = PALETTE[events.write_categories]
    return pack_colors(colors).reshape(-1, CYCLES_PER_LINE)


class EventsPane:
    """The current frame from the start of vertical blank. A click goes to the cycle under the mouse."""

    def __init__(self) -> None:
        self._zoom_factor, self._view_key = 1, (0, 0)

    def __call__(self, state: GuiState) -> None:
        events = state.get_frame_events()
        if not events or (pixels := state.query_at_stop("event image", lambda: _render_events(events))) is None:
            return
        imgui.begin_child("frame", (-_LEGEND_COLUMN_COUNT * widgets.get_character_width(), 0))
        self._draw_frame(state, events, pixels)
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("legend")
        self._draw_legend()
        imgui.end_child()

    def _draw_frame(self, state: GuiState, events: FrameEvents, pixels: PackedPixels) -> None:
        axis_width, available = _AXIS_COLUMN_COUNT * widgets.get_character_width(), imgui.get_content_region_avail()
        height, text_height = imgui.get_window_height(), imgui.get_text_line_height()
        x_scale, y_scale = (available.x - axis_width) / CYCLES_PER_LINE, (height - text_height - 1) / len(pixels)
        y_scale = snap_scale(y_scale) * self._zoom_factor
        imgui.set_cursor_pos((axis_width, text_height))
        area = state.textures.draw_image("events", pixels, max(x_scale, 0.1), y_scale)
        if imgui.is_item_hovered() and not state.is_running:
            _handle_mouse(state, events, area)
        _draw_axes(area, len(pixels))
        _draw_write_markers(events, area)
        if state.is_running:
            area.draw_shade(0, 0, CYCLES_PER_LINE, len(pixels))
            return
        row, column = divmod(state.session.atari.cycles - events.start_cycle, CYCLES_PER_LINE)
        draw_list = imgui.get_window_draw_list()
        draw_list.add_line(area.get_point(0, row + 0.5), area.get_point(CYCLES_PER_LINE, row + 0.5), theme.ACCENT)
        draw_list.add_circle(area.get_point(column + 0.5, row + 0.5), text_height / 3, theme.ACCENT, thickness=2)
        if self._view_key != (view_key := (state.stop_count, self._zoom_factor)):
            self._view_key = view_key
            imgui.set_scroll_y(max(row * y_scale - height / 2, 0))

    def _draw_legend(self) -> None:
        for title, colors in (("Running", CATEGORY_COLORS | {"ANTIC DMA": _DMA_COLOR}), ("Writes", WRITE_COLORS)):
            widgets.draw_text(title, theme.DIM)
            for name, color in colors.items():
                swatch, size = imgui.color_convert_u32_to_float4(theme.pack_color(*color)), imgui.get_font_size()
                imgui.color_button(name, swatch, imgui.ColorEditFlags_.no_tooltip.value, (0.7 * size, size))
                imgui.same_line()
                widgets.draw_text(name)
        widgets.draw_text("Zoom", theme.DIM)
        for factor in _ZOOM_FACTORS:
            if imgui.selectable(f"{factor}x", factor == self._zoom_factor, size=(imgui.get_font_size(), 0))[0]:
                self._zoom_factor = factor
            imgui.same_line(0, imgui.get_font_size())


def _draw_axes(area: ImageArea, line_count: int) -> None:
    draw_list, text_height = imgui.get_window_draw_list(), imgui.get_text_line_height()
    for cycle in range(0, CYCLES_PER_LINE - 10, 20):
        draw_list.add_text((area.get_point(cycle, 0)[0], area.top - text_height), theme.DIM, str(cycle))
    scanline_step = next(step for step in (8, 16, 32, 64, 128, 1024) if step * area.y_scale > 1.5 * text_height)
    for scanline in (VBLANK_LINE, *range(8, VBLANK_LINE, scanline_step)):
        top = area.get_point(0, (scanline - VBLANK_LINE) % line_count)[1] - text_height / 2
        draw_list.add_text((area.left - imgui.calc_text_size(f"{scanline} ").x, top), theme.DIM, str(scanline))
    first_row = line_count - VISIBLE_LINE_COUNT
    draw_list.add_line(area.get_point(0, first_row), area.get_point(CYCLES_PER_LINE, first_row), theme.DIM)
    right, bottom = area.get_point(CYCLES_PER_LINE, first_row)
    label = "vertical blank "
    draw_list.add_text((right - imgui.calc_text_size(label).x, bottom - text_height - 1), theme.TEXT, label)


def _draw_write_markers(events: FrameEvents, area: ImageArea) -> None:
    if len(events.write_categories) > _MAX_MARKER_COUNT:
        return
    draw_list, radius = imgui.get_window_draw_list(), imgui.get_font_size() / 8
    offsets, colors = events.writes.cycles - events.start_cycle, pack_colors(PALETTE)[events.write_categories]
    markers = zip(events.write_categories.tolist(), offsets.tolist(), colors.tolist(), strict=True)
    for _, offset, color in sorted(markers, reverse=True):  # colour writes on top
        x, y = area.get_point(offset % CYCLES_PER_LINE + 0.5, offset // CYCLES_PER_LINE + 0.5)
        draw_list.add_rect_filled((x - radius - 1, y - radius - 1), (x + radius + 1, y + radius + 1), theme.BLACK)
        draw_list.add_rect_filled((x - radius, y - radius), (x + radius, y + radius), color)


def _handle_mouse(state: GuiState, events: FrameEvents, area: ImageArea) -> None:
    """Describe the register write near the mouse, or else the cycle under it, and go there on a click."""
    session, (column, row) = state.session, area.get_mouse_position()
    rows, columns = np.divmod(events.writes.cycles - events.start_cycle, CYCLES_PER_LINE)
    distances = np.hypot((rows - row) * area.y_scale, (columns - column) * area.x_scale)
    offset, lines = min(max(row * CYCLES_PER_LINE + column, 0), len(events.categories) - 1), []
    if len(distances) and distances.min() <= imgui.get_font_size() / 3:
        offset = int(events.writes.cycles[distances.argmin()]) - events.start_cycle
        write = events.writes.entries[distances.argmin()]
        lines.append(format_register_write(int(write["address"]), int(write["value"])))
    entry = events.find_entry(events.start_cycle + offset)
    if entry is None or events.categories[offset] == UNTRACED:
        return
    activity = list(CATEGORY_COLORS)[events.categories[offset]] + ", halted by DMA" * bool(events.is_dma[offset])
    lines += [
        f"{format_beam_position(session.atari, events.start_cycle + offset)}: {activity}",
        session.inspector.format_code_address(int(entry["pc"])),
        "Click to go there.",
    ]
    widgets.show_tooltip("\n".join(lines))
    if imgui.is_mouse_clicked(0):
        state.queue_command(f"goto {entry['cycle']}")
