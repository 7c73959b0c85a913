"""The viewers for the display list, fonts, players and missiles, collisions and colours."""

import numpy as np
from imgui_bundle import imgui

from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.images import PackedPixels
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.views import hardware
from retrokit.harness.video.sprites import Sprite, read_collisions, read_sprites
from retrokit.machine.state import FIRST_VISIBLE_LINE, VISIBLE_LINE_COUNT
from retrokit.system_symbols import load_system_symbols

_FONT_SIZE, _FONT_COLUMN_COUNT = 0x400, 16
_GLYPH_CELL_SIZE = 9  # a glyph and the gap after it
_EMPTY_COLOR = theme.pack_color(10, 11, 15)
_COLOR_SHADOWS = {
    **{f"COLPM{number}": f"PCOLR{number}" for number in range(4)},
    **{f"COLPF{number}": f"COLOR{number}" for number in range(4)},
    "COLBK": "COLOR4",
}
_MIN_SHAPE_ROW_COUNT = 24


def _get_registers(state: GuiState) -> dict[str, dict[str, int]]:
    return state.query("registers", state.session.atari.core.chip_registers)


def draw_display_list(state: GuiState) -> None:
    """Draw the display list of `state`, with the row at the beam highlighted."""
    session = state.session
    rows = state.query("display list", lambda: hardware.list_display_rows(session.inspector))
    if not rows:
        widgets.draw_hint(hardware.NO_DISPLAY_LIST_MESSAGE)
        return
    with widgets.open_table("display list", ("Address", "Bytes", "Scanlines", "Instruction")):
        for index, (address, data, scanlines, description) in enumerate(rows):
            if widgets.draw_row_selector(index, not state.is_running and session.atari.core.scanline in scanlines):
                state.show_memory(address)
            widgets.draw_text(f"${address:04X}", theme.DIM)
            widgets.draw_cells(data.hex(" ").upper(), f"{scanlines.start}-{scanlines.stop - 1}", color=theme.DIM)
            widgets.draw_cells(description, color=theme.NUMBER if description.endswith("DLI") else theme.TEXT)


class FontPane:
    """The 128 glyphs of the current font, or of another that the frame uses."""

    def __init__(self) -> None:
        self._selected_address = -1
        self._is_multicolor = False

    def __call__(self, state: GuiState) -> None:
        current_page, events = _get_registers(state)["antic"]["chbase"], state.get_frame_events()
        frame_pages = events.get_register_by_line("CHBASE", current_page).tolist() if events else []
        addresses = sorted({page << 8 & -_FONT_SIZE for page in (current_page, *frame_pages)})
        address = self._selected_address if self._selected_address in addresses else current_page << 8 & -_FONT_SIZE
        for choice in addresses[:4]:
            if imgui.radio_button(f"${choice:04X}", choice == address):
                self._selected_address = choice
            imgui.same_line()
        self._is_multicolor = imgui.checkbox("Four colours", self._is_multicolor)[1]
        key = "font", address, self._is_multicolor
        pixels, available = (
            state.query(key, lambda: self._render_font(state, address)),
            imgui.get_content_region_avail(),
        )
        scale = max(min(available.x / pixels.shape[1], available.y / pixels.shape[0]) // 1, 1)
        area = state.textures.draw_image("font", pixels, scale, scale)
        if imgui.is_item_hovered():
            column, row = (coordinate // _GLYPH_CELL_SIZE for coordinate in area.get_mouse_position())
            code = row * _FONT_COLUMN_COUNT + column & 0x7F
            area.draw_outline(column * _GLYPH_CELL_SIZE, row * _GLYPH_CELL_SIZE, 8, 8, theme.ACCENT)
            widgets.show_tooltip(f"character {code} (${code:02X}) at ${address + 8 * code:04X}")
            if imgui.is_mouse_clicked(0):
                state.show_memory(address + 8 * code)

    def _render_font(self, state: GuiState, address: int) -> PackedPixels:
        data = np.frombuffer(state.session.atari.core.read_antic_memory(address, _FONT_SIZE), np.uint8)
        bits, gtia = np.unpackbits(data).reshape(-1, _FONT_COLUMN_COUNT, 8, 8), _get_registers(state)["gtia"]
        if self._is_multicolor:
            colors = state.get_palette()[[gtia[name] for name in ("colbk", "colpf0", "colpf1", "colpf2")]]
            glyphs = colors[(2 * bits[..., ::2] + bits[..., 1::2]).repeat(2, axis=-1)]
        else:
            glyphs = np.array([_EMPTY_COLOR, theme.TEXT], np.uint32)[bits]
        cells = np.pad(glyphs, ((0, 0), (0, 0), (0, 1), (0, 1))).transpose(0, 2, 1, 3)
        return cells.reshape(-1, _FONT_COLUMN_COUNT * _GLYPH_CELL_SIZE)


def draw_sprites(state: GuiState) -> None:
    """Draw the position and shape of each player and missile of `state`."""
    core = state.session.atari.core
    sprites = state.query("sprites", lambda: read_sprites(core))
    widgets.draw_hint(hardware.format_pmg_mode(core, sprites))
    if not imgui.begin_table("sprites", len(sprites) + 1, imgui.TableFlags_.sizing_stretch_same.value):
        return
    for label, texts in {
        "": [f"{sprite.kind[0].upper()}{sprite.number}" for sprite in sprites],
        "x": [str(sprite.position) for sprite in sprites],
        "y": [str(sprite.scanlines.start) if sprite.scanlines else "-" for sprite in sprites],
        "size": [f"{sprite.width}x" for sprite in sprites],
        "col": [f"${sprite.color:02X}" for sprite in sprites],
    }.items():
        widgets.draw_cells(label, color=theme.DIM)
        widgets.draw_cells(*texts, color=theme.TEXT if label else theme.KEYWORD)
    imgui.table_next_column()
    for sprite in sprites:
        imgui.table_next_column()
        _draw_shape(state, sprite)
    imgui.end_table()


def _draw_shape(state: GuiState, sprite: Sprite) -> None:
    """Draw the rows of `sprite` from its first non-empty one."""
    scanlines, available = sprite.scanlines, imgui.get_content_region_avail()
    rows = sprite.rows.strip(b"\0").ljust(_MIN_SHAPE_ROW_COUNT, b"\0")
    bits = np.unpackbits(np.frombuffer(rows, np.uint8)).reshape(-1, 8)[:, -sprite.bit_count :]
    background = _EMPTY_COLOR if sprite.color & 15 > 1 or not scanlines else theme.DIM
    pixels, x_scale = (
        np.array([background, state.get_palette()[sprite.color]], np.uint32)[bits],
        max(available.x // 8, 1),
    )
    state.textures.draw_image(sprite.name, pixels, x_scale, max(min(x_scale, (available.y - 4) / len(rows)), 0.5))
    source = "its GRAF register" if sprite.address is None else f"${sprite.address:04X}"
    widgets.add_tooltip(f"{sprite.name}: {hardware.format_vertical_extent(sprite)}, from {source}")
    if imgui.is_item_clicked() and sprite.address is not None:
        state.show_memory(sprite.address + (sprite.get_row_index(scanlines.start) if scanlines else 0))


def draw_collisions(state: GuiState) -> None:
    """Draw the collision registers of `state` as a table of players and missiles against what they have hit."""
    core = state.session.atari.core
    targets = [f"{prefix}{number}" for prefix in ("PF", "P") for number in range(4)]
    with widgets.open_table("collisions", ("", *targets, "")):
        for sprite in state.query("sprites", lambda: read_sprites(core)):
            playfields, players = read_collisions(core, sprite)
            widgets.draw_cells(sprite.name)
            for bit in range(len(targets)):
                has_hit = (playfields | players << 4) >> bit & 1
                widgets.draw_cells("hit" if has_hit else " . ", color=theme.CHANGED if has_hit else theme.DIM)
            widgets.draw_cells("")
    widgets.draw_hint("Hits of playfields (PF) and players (P) since HITCLR was last written.")


def draw_colors(state: GuiState) -> None:
    """Draw each colour register of `state`: its value, its shadow, and its value on each scanline of the frame."""
    palette, events, gtia = state.get_palette(), state.get_frame_events(), _get_registers(state)["gtia"]
    # In vertical blank, the screen pane shows the previous frame, but `events` predicts the next one.
    is_drawing = 0 <= state.session.atari.core.scanline - FIRST_VISIBLE_LINE < VISIBLE_LINE_COUNT
    frame_title = f"{'This' if is_drawing or state.is_running else 'Next'} frame, by scanline"
    with widgets.open_table("colors", ("Register", "Now", "OS shadow", frame_title)):
        for name, shadow_name in _COLOR_SHADOWS.items():
            value, shadow = (
                gtia[name.lower()],
                state.session.atari.core.peek(load_system_symbols()[shadow_name].address),
            )
            imgui.table_next_column()
            imgui.align_text_to_frame_padding()
            widgets.draw_text(name)
            for label, code in ((f"${value:02X}", value), (f"${shadow:02X} {shadow_name}", shadow)):
                imgui.table_next_column()
                swatch = imgui.color_convert_u32_to_float4(int(palette[code]))
                imgui.color_button(f"{name}{label}", swatch, imgui.ColorEditFlags_.no_tooltip.value)
                widgets.add_tooltip(hardware.format_color(code))
                imgui.same_line()
                widgets.draw_text(label)
            imgui.table_next_column()
            if events:
                codes, width = events.get_register_by_line(name, value), max(imgui.get_content_region_avail().x, 1)
                area = state.textures.draw_image(
                    name, palette[codes][None], width / len(codes), imgui.get_frame_height()
                )
                if imgui.is_item_hovered():
                    row = min(max(area.get_mouse_position()[0], 0), VISIBLE_LINE_COUNT - 1)
                    widgets.show_tooltip(f"scanline {row + FIRST_VISIBLE_LINE}: ${codes[row]:02X}")
    _draw_palette(palette)


def _draw_palette(palette: PackedPixels) -> None:
    available = imgui.get_content_region_avail()
    x_scale, y_scale = max(available.x // 16, 1), max(min(available.y // 8, imgui.get_font_size()), 4)
    left, top = imgui.get_cursor_screen_pos().x, imgui.get_cursor_screen_pos().y
    imgui.invisible_button("palette", (16 * x_scale, 8 * y_scale))
    for code in range(0, 256, 2):
        corner = left + (code >> 4) * x_scale, top + (code & 15) // 2 * y_scale
        opposite_corner = corner[0] + x_scale, corner[1] + y_scale
        imgui.get_window_draw_list().add_rect_filled(corner, opposite_corner, int(palette[code]))
        if imgui.is_item_hovered() and imgui.is_mouse_hovering_rect(corner, opposite_corner):
            widgets.show_tooltip(f"${code:02X}: {hardware.format_color(code)}")
