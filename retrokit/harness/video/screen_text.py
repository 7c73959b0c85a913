"""Extracting the text on screen from the character mode lines of the display list."""

from retrokit.formats.atascii import CHARACTERS
from retrokit.harness.video.display_list import decode_display_list, read_wrapping
from retrokit.machine.antic.modes import SCREEN_BLOCK_SIZE
from retrokit.machine.core import Core

_SCREEN_CODES = CHARACTERS[32:96] + CHARACTERS[:32] + CHARACTERS[96:]
_FULL_FONT = _SCREEN_CODES * 2
_HALF_FONTS = (_SCREEN_CODES[:64] * 4, _SCREEN_CODES[64:] * 4)  # modes 6 and 7 use two bits for color


def read_screen_text(core: Core) -> list[str]:
    """Return one Unicode string for each character mode line that `core` displays."""
    half_font = _HALF_FONTS[core.chip_registers()["antic"]["chbase"] >> 1 & 1]
    return [
        read_wrapping(core, line.data_address, line.data_size, SCREEN_BLOCK_SIZE)
        .decode("latin-1")
        .translate(_FULL_FONT if line.mode < 6 else half_font)
        for line in decode_display_list(core)
        if 2 <= line.opcode & 15 <= 7 and line.data_size
    ]
