"""GTIA's signal decoding and priority logic, as 16-byte lookup tables."""

from collections.abc import Callable

import numpy as np

from retrokit.jit.structs import ByteArray

# Decode modes for a signal code. The middle three are the values of PRIOR's top two bits: GRAPHICS 9, 10 and 11.
FOUR_COLORS, LUMINANCES, NINE_COLORS, HUES, HIGH_RESOLUTION = range(5)

# Offsets of the tables of one decode mode, each indexed by signal code.
PLAYFIELDS, COLLIDING_PLAYFIELDS, PLAYERS, LEFT_AND_MASK, RIGHT_AND_MASK, LEFT_OR_MASK, RIGHT_OR_MASK, CODES = range(
    0, 128, 16
)
DECODE_STRIDE = 128
# Offsets of the tables of one priority setting. A_BY_B gives the visible A, indexed by the mask of present B.
PLAYERS_BY_PLAYERS, PLAYERS_BY_PLAYFIELDS, PLAYFIELDS_BY_PLAYERS = range(0, 48, 16)
PRIORITY_STRIDE = 48


def _decode_signal(decode_mode: int, code: int) -> tuple[int, ...]:
    """Return the table entries for `code`. A pixel is color & and_mask | or_mask.

    In high resolution the OR mask selects playfield 1's luminance.
    """
    playfields = 1 << (code & 3) if code & 4 and decode_mode not in (LUMINANCES, HUES) else 0
    if decode_mode == HIGH_RESOLUTION:
        left, right = (code >> 1 & 1) * 15, (code & 1) * 15
        return playfields and 4, 4 if code > 4 else 0, 0, 255 - left, 255 - right, left, right, code
    players = 1 << code if decode_mode == NINE_COLORS and code < 4 else 0
    and_mask = 0xF0 if decode_mode == HUES and not code else 0xFF
    or_mask = code if decode_mode == LUMINANCES else code << 4 if decode_mode == HUES else 0
    return playfields, playfields, players, and_mask, and_mask, or_mask, or_mask, code


def _resolve_priority(prior: int, present_mask: int) -> tuple[int, ...]:
    prior_0, prior_1, prior_2, prior_3, is_multicolor = (bool(prior >> bit & 1) for bit in range(5))
    low_pair, high_pair = present_mask & 3, present_mask & 12

    def get_visible_mask(low_is_hidden: object, high_is_hidden: object) -> int:
        return (0 if low_is_hidden else 3) | (0 if high_is_hidden else 12)

    return (
        (present_mask if is_multicolor else present_mask & ~((present_mask & 5) << 1))
        & get_visible_mask(False, low_pair),
        get_visible_mask(
            (low_pair and (prior_2 or prior_3)) or (high_pair and prior_2),
            (high_pair and (prior_1 or prior_2)) or (low_pair and not prior_0),
        ),
        get_visible_mask(
            (low_pair and (prior_0 or prior_1)) or (high_pair and prior_0),
            (high_pair and (prior_0 or prior_3)) or (low_pair and not prior_2),
        ),
    )


def _build_tables(compute_entry: Callable[[int, int], tuple[int, ...]], setting_count: int) -> ByteArray:
    entries = np.array(
        [[compute_entry(setting, index) for index in range(16)] for setting in range(setting_count)], np.uint8
    )
    return entries.transpose(0, 2, 1).flatten()


DECODE_TABLES = _build_tables(_decode_signal, 5)
PRIORITY_TABLES = _build_tables(_resolve_priority, 32)  # indexed by PRIOR's bits 0 to 3, with its bit 5 as bit 4

# For four players and four playfields: $FF for each visibility mask that enables its color. Playfield 3 hides the other
# playfields.
COLOR_ENABLE_MASKS = np.array(
    [255 * (bits >> index % 4 & 1) * (not 4 <= index < 7 or bits < 8) for index in range(8) for bits in range(16)],
    np.uint8,
)
