"""A control-flow disassembler whose output reassembles to the same bytes.

`segments` splits the file into sections, `control_flow` finds the code in them, and `writer` generates the source.
`formatter` formats single instructions, also for the debugger, and `cycles` counts their cycles.
"""

from collections.abc import Mapping, Sequence

from retrokit.disassembler.control_flow import trace_control_flow
from retrokit.disassembler.segments import split_file
from retrokit.disassembler.writer import write_source
from retrokit.errors import InputError

__all__ = ["MAX_INPUT_SIZE", "disassemble"]

MAX_INPUT_SIZE = 1536 << 10  # the source for a larger file could exceed the assembler's limits


def disassemble(
    data: bytes,
    name: str = "the file",
    *,
    labels: Mapping[str, int] | None = None,
    entry_points: Sequence[int] = (),
    origin: int | None = None,
) -> str:
    """Return the source for `data`: an executable, disk or cartridge, or raw code that loads at `origin`.

    `name` is the file name, `labels` supplies names for addresses, and `entry_points` are additional code addresses.
    Raises `InputError` if the format is unknown or an entry point is outside the file.
    """
    layout = split_file(data, name, origin)
    for entry_point in entry_points:
        if not any(
            section.address is not None and 0 <= entry_point - section.address < len(section.data)
            for section in layout.sections
        ):
            raise InputError(f"{name}: it loads nothing at the entry ${entry_point:04X}")
    return write_source(layout, trace_control_flow(layout, entry_points), labels or {})
