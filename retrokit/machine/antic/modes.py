"""The encoding of display list instructions, and the geometry of ANTIC's modes."""

# ANTIC's display list and screen address counters wrap within blocks of these sizes.
DISPLAY_LIST_BLOCK_SIZE, SCREEN_BLOCK_SIZE = 0x400, 0x1000

JUMP_MODE = 1
HORIZONTAL_SCROLL_BIT, VERTICAL_SCROLL_BIT, LMS_BIT, DLI_BIT = 0x10, 0x20, 0x40, 0x80

SCANLINE_COUNTS = (1, 1, 8, 10, 8, 16, 8, 16, 8, 4, 4, 2, 1, 2, 1, 1)  # by mode; mode 0 encodes its own count
_BYTES_AT_NORMAL_WIDTH = (0, 0, 40, 40, 40, 40, 20, 20, 10, 10, 20, 20, 20, 40, 40, 40)
# by playfield width, then by mode
DATA_SIZES = [[size * fifths // 5 for size in _BYTES_AT_NORMAL_WIDTH] for fifths in (0, 4, 5, 6)]
