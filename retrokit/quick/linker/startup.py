"""Adds the code that runs while the program loads: it switches BASIC off, and clears the zeroed data."""

import re
from collections.abc import Sequence

from retrokit.assembler import assemble_lines
from retrokit.errors import Location
from retrokit.formats.xex import STARTUP_ADDRESS
from retrokit.program import Segment
from retrokit.resources import ASM_DIRECTORY
from retrokit.system_symbols import load_system_symbols

_ZERO_RUN = re.compile(rb"\0{32,32767}")
_MAX_RANGE_COUNT = 12  # the code and its table leave half of the stack page to the stack
_MIN_SAVED_SIZE = 128  # pays for the code


def add_startup_code(data: Sequence[Segment], *, needs_basic_off: bool) -> tuple[list[Segment], list[Segment]]:
    """Return the segments of any startup code that is needed, and `data` without the zeros that it clears."""
    runs = [
        range(address + run.start(), address + run.end())
        for address, content in data
        if address > 0xFF
        for run in _ZERO_RUN.finditer(content)
    ]
    runs = sorted(runs, key=len)[-_MAX_RANGE_COUNT:]
    if sum(map(len, runs)) < _MIN_SAVED_SIZE:
        runs = []
    if not (runs or needs_basic_off):
        return [], list(data)
    path = ASM_DIRECTORY / "quick" / "startup.asm"
    lines = [
        f" org {STARTUP_ADDRESS}",
        *path.read_text("utf-8").splitlines(),
        *(f" dta a({run.start},{len(run)})" for run in runs),
        f" ini {STARTUP_ADDRESS}",
    ]
    names = ("PORTB", "BASICF", "TRIG3", "RAMTOP", "RAMSIZ", "EDITRV")
    defines = {name: load_system_symbols()[name].address for name in names}
    defines |= {"NEEDS_BASIC_OFF": needs_basic_off, "RANGE_COUNT": len(runs)}
    startup = assemble_lines(
        ((line, Location(str(path), number)) for number, line in enumerate(lines)), defines=defines
    )
    remaining = []
    for address, content in data:
        start, end = address, address + len(content)
        for run in (
            *sorted((run for run in runs if address <= run.start < end), key=lambda run: run.start),
            range(end, end),
        ):
            if start < run.start:
                remaining.append(Segment(start, content[start - address : run.start - address]))
            start = run.stop
    return list(startup.segments), remaining
