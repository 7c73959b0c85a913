"""The viewers for POKEY's channels and for the registers of every chip."""

from imgui_bundle import imgui

from retrokit.debugger.gui import theme, widgets
from retrokit.debugger.gui.state import GuiState
from retrokit.debugger.sound_channels import read_sound_channels
from retrokit.debugger.views import hardware

_MAX_VOLUME = 15


def draw_pokey(state: GuiState) -> None:
    """Draw the pitch, waveform and volume of each sound channel of `state`, and POKEY's other registers."""
    with widgets.open_table("channels", ("#", "AUDF", "AUDC", "Hz", "Note", "Sound", "Volume")):
        for number, channel in enumerate(read_sound_channels(state.session.atari.core), 1):
            widgets.draw_cells(
                str(number),
                f"${channel.divisor:02X}",
                f"${channel.control:02X}",
                f"{channel.frequency:,.0f}" if channel.frequency else "joined",
                channel.note,
                hardware.format_waveform(channel.control),
                color=theme.TEXT if channel.volume else theme.DIM,
            )
            imgui.table_next_column()
            imgui.progress_bar(channel.volume / _MAX_VOLUME, (-1, imgui.get_text_line_height()), str(channel.volume))
    imgui.spacing()
    _draw_registers(state, "pokey", hidden_prefixes=("AUDF", "AUDC1", "AUDC2", "AUDC3", "AUDC4"))


def draw_chips(state: GuiState) -> None:
    """Draw the decoded registers of each chip of `state`."""
    if imgui.begin_tab_bar("chips"):
        for chip in hardware.CHIP_NAMES:
            if imgui.begin_tab_item(chip.upper())[0]:
                imgui.begin_child(chip)
                _draw_registers(state, chip)
                imgui.end_child()
                imgui.end_tab_item()
        imgui.end_tab_bar()


def _draw_registers(state: GuiState, chip: str, hidden_prefixes: tuple[str, ...] = ()) -> None:
    with widgets.open_table(chip, ("", "")):
        for name, value in hardware.iter_chip_registers(state.session.atari.core, chip):
            if not name.startswith(hidden_prefixes):
                widgets.draw_cells(name, color=theme.DIM)
                imgui.table_next_column()
                widgets.draw_text(value, is_wrapped=True)
