"""Parses timestamps: the MOMENT argument of `goto` and `--at`."""

import re

from retrokit.debugger.errors import DebuggerError
from retrokit.harness.atari import Atari
from retrokit.machine.state import CYCLES_PER_LINE, VBLANK_LINE

_MAX_FRAMES_AHEAD = 1_000_000  # beyond the end of the history

_TIMESTAMP_PATTERN = re.compile(
    r"(start|end)|(\d{1,18})|frame[: ]*(\d{1,12})(?:[:, ]+(?:scanline *)?(\d{1,3}))?", re.IGNORECASE
)


def parse_timestamp(text: str, atari: Atari) -> int:
    """Return the cycle since power-on that `text` denotes in the history of `atari`, or raise `DebuggerError`."""
    core, history = atari.core, atari.history
    if not (match := _TIMESTAMP_PATTERN.fullmatch(text.strip())):
        raise DebuggerError(
            f"MOMENT must be a cycle since power-on, `frame N`, `frame N scanline N`, `start` or `end`;"
            f" got {text[:40]!r}"
        )
    keyword, cycle_text, frame, scanline = match.groups()
    if keyword:
        return history.start if keyword.lower() == "start" else history.end
    scanline_count = core.frame_cycles // CYCLES_PER_LINE
    if int(scanline or 0) >= scanline_count:
        raise DebuggerError(f"scanline must be between 0 and {scanline_count - 1}, got {scanline}")
    frame_offset = (int(scanline or VBLANK_LINE) - VBLANK_LINE) % scanline_count * CYCLES_PER_LINE
    cycle = int(cycle_text) if cycle_text else core.frame_end(int(frame) - core.frame) + frame_offset
    if cycle > history.end + _MAX_FRAMES_AHEAD * core.frame_cycles:
        raise DebuggerError(f"{text.strip()} is more than {_MAX_FRAMES_AHEAD:,} frames ahead")
    return max(cycle, history.start)
