"""The panes for the screen, its preview, and the origin of a clicked pixel."""

from functools import partial

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.images import ImageArea, PackedPixels, snap_scale
from retrokit.debugger.gui.state import GuiState, PixelSelection
from retrokit.debugger.memory_history import LastCpuWrite
from retrokit.debugger.pixel_inspection import inspect_pixel, list_changed_areas
from retrokit.debugger.views.messages import format_last_write
from retrokit.debugger.views.pixel_view import format_pixel_summary
from retrokit.harness.video import VISIBLE_COLUMNS
from retrokit.machine.state import FIRST_VISIBLE_COLOR_CLOCK, FIRST_VISIBLE_LINE, VISIBLE_LINE_COUNT

_WIDTH = VISIBLE_COLUMNS.stop - VISIBLE_COLUMNS.start
_MAGNIFIER_RADIUS, _MAGNIFICATION = 12, 4


def _draw_picture(state: GuiState, pixels: PackedPixels, is_preview: bool) -> ImageArea:
    """Draw the visible part of the frame `pixels` above one line for a caption. A click inspects a pixel."""
    available = imgui.get_content_region_avail()
    scale = snap_scale(
        min(available.x / _WIDTH, (available.y - imgui.get_text_line_height_with_spacing()) / len(pixels))
    )
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(available.x - scale * _WIDTH, 0) // 2)
    area = state.textures.draw_image("preview" if is_preview else "screen", pixels, scale, scale)
    if state.pixel and state.pixel.is_preview == is_preview:
        area.draw_outline(state.pixel.x - VISIBLE_COLUMNS.start, state.pixel.y, 1, 1, theme.ACCENT, margin=4 * scale)
    if imgui.is_item_hovered() and not state.is_running:
        column, y = area.get_mouse_position()
        x, y = min(max(column, 0), _WIDTH - 1) + VISIBLE_COLUMNS.start, min(max(y, 0), len(pixels) - 1)
        _show_magnifier(state, pixels, x, y)
        if imgui.is_mouse_clicked(0):
            state.deferred_calls.append(partial(_select_pixel, state, x, y, is_preview))
    return area


def _show_magnifier(state: GuiState, pixels: PackedPixels, x: int, y: int) -> None:
    if imgui.begin_tooltip():
        size, column = 2 * _MAGNIFIER_RADIUS + 1, x - VISIBLE_COLUMNS.start
        detail = np.pad(pixels, _MAGNIFIER_RADIUS)[y : y + size, column : column + size]
        scale = round(_MAGNIFICATION * imgui.get_style().font_scale_main)
        area = state.textures.draw_image("magnifier", detail, scale, scale)
        area.draw_outline(_MAGNIFIER_RADIUS, _MAGNIFIER_RADIUS, 1, 1, theme.ACCENT)
        imgui.same_line()
        position = f"scanline {y + FIRST_VISIBLE_LINE}\nx {x // 2 + FIRST_VISIBLE_COLOR_CLOCK}"
        widgets.draw_text(f"{position}\n\nClick to see\nwhat wrote it.")
        imgui.end_tooltip()


def _select_pixel(state: GuiState, x: int, y: int, is_preview: bool) -> None:
    info = inspect_pixel(state.session, x, y, is_preview)
    texts = [format_last_write(state.session, source.memory_range, source.last_write) for source in info.sources]
    state.pixel, state.requested_pane = PixelSelection(x, y, is_preview, info, texts), "Pixel"


def draw_screen(state: GuiState) -> None:
    """Draw the frame of `state` up to the beam, and the rest of the previous frame darkened."""
    core = state.session.atari.core
    pixels = state.query("screen", lambda: state.get_palette()[core.picture(not state.is_running)[:, VISIBLE_COLUMNS]])
    area, row = _draw_picture(state, pixels, is_preview=False), core.scanline - FIRST_VISIBLE_LINE
    state.screen_rectangle = area.left, area.top, _WIDTH * area.x_scale, len(pixels) * area.y_scale
    if state.is_running:
        widgets.draw_text("Arrows and Space play. F2 is Start.", theme.DIM)
    elif 0 <= row < VISIBLE_LINE_COUNT:
        column = min(max(4 * core.beam_cycle - 2 * FIRST_VISIBLE_COLOR_CLOCK - VISIBLE_COLUMNS.start, 0), _WIDTH)
        draw_list = imgui.get_window_draw_list()
        area.draw_shade(0, row + 1, _WIDTH, len(pixels))
        draw_list.add_rect_filled(area.get_point(column, row), area.get_point(_WIDTH, row + 1), theme.ACCENT)
        widgets.draw_text(f"Drawn up to the beam, on scanline {core.scanline}", theme.DIM)
    else:
        widgets.draw_text("The last frame; the beam is in vertical blank", theme.DIM)


class PreviewPane:
    """The frame that memory and the registers would give now, with the changes of the last move outlined."""

    def __init__(self) -> None:
        self._stop_count = -1
        self._codes: NDArray[np.uint8] | None = None
        self._previous_codes: NDArray[np.uint8] | None = None
        self._changed_areas: list[tuple[int, int, int, int]] = []

    def __call__(self, state: GuiState) -> None:
        pixels = state.query_at_stop("preview", lambda: self._render_preview(state))
        if pixels is None:
            return
        area = _draw_picture(state, pixels, is_preview=True)
        if state.is_running:
            area.draw_shade(0, 0, _WIDTH, len(pixels))
            widgets.draw_text("At the last stop", theme.DIM)
            return
        for changed_area in self._changed_areas:
            area.draw_outline(*changed_area, theme.HIGHLIGHT, margin=3 * area.x_scale)
        if self._changed_areas:
            widgets.draw_text("Outlined: changed since the previous stop", theme.HIGHLIGHT)
        else:
            widgets.draw_text("What memory and the registers give now", theme.DIM)

    def _render_preview(self, state: GuiState) -> PackedPixels:
        if self._stop_count != state.stop_count:
            # The pane may have been hidden at the previous stop.
            self._previous_codes = self._codes if self._stop_count == state.stop_count - 1 else None
            self._stop_count = state.stop_count
        self._codes = state.session.atari.screen.render_preview()[:, VISIBLE_COLUMNS]
        has_previous = self._previous_codes is not None
        self._changed_areas = list_changed_areas(self._codes != self._previous_codes) if has_previous else []
        return state.get_palette()[self._codes]


def draw_pixel(state: GuiState) -> None:
    """Draw the origin of the selected pixel of `state`, and the last write to each of its bytes."""
    if not (pixel := state.pixel):
        widgets.draw_hint("Click a pixel of the screen or the preview to see where it comes from, and what wrote it.")
        return
    color = imgui.color_convert_u32_to_float4(int(state.get_palette()[pixel.info.color]))
    imgui.color_button("##color", color, imgui.ColorEditFlags_.no_tooltip.value, (2 * imgui.get_font_size(),) * 2)
    imgui.same_line()
    widgets.draw_text("\n".join(format_pixel_summary(state.session, pixel.info)), is_wrapped=True)
    for source, text in zip(pixel.info.sources, pixel.write_texts, strict=True):
        imgui.push_id(source.memory_range.name)
        # The buttons precede `text`, which a deep call stack extends past the bottom of the pane.
        imgui.separator()
        imgui.align_text_to_frame_padding()
        widgets.draw_text(source.owner, theme.ACCENT)
        imgui.same_line()
        if isinstance(source.last_write, LastCpuWrite):
            if imgui.button("Go to that write"):
                state.queue_command(f"goto {source.last_write.cycle}")
            imgui.same_line()
        if imgui.button("Stop at writes"):
            state.queue_command(f"watch {source.memory_range.name}")
        imgui.same_line()
        if imgui.button("Show in memory"):
            state.show_memory(source.memory_range.address)
        widgets.draw_text(text.rpartition("\n")[0] or text, is_wrapped=True)  # the last line names the `goto` command
        imgui.pop_id()
