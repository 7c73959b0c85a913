"""The colours, font and spacing. Colours are packed as ImGui stores them."""

from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

_FONT_DIRECTORY = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_FONT_SIZE = 15.0


def pack_color(red: int, green: int, blue: int, alpha: int = 255) -> int:
    """Return the colour with the components `red`, `green`, `blue` and `alpha`, each 0 to 255."""
    return alpha << 24 | blue << 16 | green << 8 | red


TEXT, DIM = pack_color(222, 226, 234), pack_color(140, 149, 168)
ACCENT, CHANGED = pack_color(255, 205, 80), pack_color(255, 121, 198)
HIGHLIGHT = pack_color(255, 70, 255)  # more saturated than any Atari colour
ERROR, SUCCESS = pack_color(255, 105, 97), pack_color(110, 210, 140)
KEYWORD, NUMBER, STRING = pack_color(115, 185, 255), pack_color(240, 170, 120), pack_color(160, 215, 140)
CURRENT_ROW, SELECTED_ROW = pack_color(255, 205, 80, 48), pack_color(115, 185, 255, 48)
CHANGED_FILL, SHADE, BLACK = pack_color(255, 121, 198, 90), pack_color(0, 0, 0, 150), pack_color(0, 0, 0)

_PANE, _BAR, _CONTROL, _HOVER, _ACTIVE = (22, 25, 33), (14, 16, 22), (42, 48, 64), (60, 72, 100), (62, 96, 156)
_STYLE_COLORS = {
    _PANE: "window_bg tab_selected tab_dimmed_selected",
    _BAR: "menu_bar_bg title_bg title_bg_active tab tab_dimmed docking_empty_bg scrollbar_bg",
    (30, 34, 46): "popup_bg table_header_bg",
    _CONTROL: "frame_bg button header border separator table_border_light table_border_strong",
    _HOVER: "frame_bg_hovered button_hovered header_hovered tab_hovered scrollbar_grab",
    _ACTIVE: "frame_bg_active button_active header_active tab_dimmed_selected_overline",
    (255, 205, 80): "check_mark tab_selected_overline",
    (86, 136, 220): "slider_grab slider_grab_active plot_histogram",
    (222, 226, 234): "text",
    (140, 149, 168): "text_disabled",
}


def load_fonts() -> None:
    """Load the monospaced font, with icons merged into it."""
    fonts, icon_config = imgui.get_io().fonts, imgui.ImFontConfig()
    icon_config.merge_mode = True
    fonts.add_font_from_file_ttf(str(_FONT_DIRECTORY / "Inconsolata-Medium.ttf"), _FONT_SIZE)
    fonts.add_font_from_file_ttf(str(_FONT_DIRECTORY / "fontawesome-webfont.ttf"), _FONT_SIZE - 3, icon_config)


def apply_style(scale: float) -> None:
    """Set ImGui's colours, and its font size and spacing multiplied by `scale`."""
    style = imgui.get_style()
    for color, names in _STYLE_COLORS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], imgui.color_convert_u32_to_float4(pack_color(*color)))
    style.font_size_base, style.font_scale_main = _FONT_SIZE, scale
    sizes = {
        "window_padding": (6, 5),
        "frame_padding": (5, 3),
        "item_spacing": (6, 3),
        "item_inner_spacing": (3, 3),
        "cell_padding": (6, 1),
    }
    for name, (x, y) in sizes.items():
        setattr(style, name, imgui.ImVec2(round(x * scale), round(y * scale)))
    style.frame_rounding = style.tab_rounding = style.grab_rounding = style.popup_rounding = 3 * scale
    style.scrollbar_size = style.grab_min_size = round(11 * scale)
    style.tab_bar_overline_size = style.docking_separator_size = round(2 * scale)
    style.window_border_size = 0
    style.window_menu_button_position = imgui.Dir.none
