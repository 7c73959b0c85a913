"""Formats the mapped banks, and the parts of the program in each bank."""

from collections.abc import Iterator
from pathlib import Path

from retrokit.debugger.inspector import Inspector
from retrokit.debugger.source_map import sanitize_line
from retrokit.machine.banks import CARTRIDGE_WINDOW, RAM_WINDOW, format_bank


def format_banks(inspector: Inspector) -> Iterator[str]:
    """Yield a line for each bank window of the machine, and one for each segment that has been found in a bank."""
    banks, source_map = inspector.banks, inspector.source_map
    if not banks.has_banks:
        yield "This machine has no banks. --memory 128 adds extended RAM."
    address = RAM_WINDOW.start
    while address < CARTRIDGE_WINDOW.stop:
        end_address = banks.get_bank_end(address)
        if choices := banks.list_banks(address):
            owner = "extended RAM" if address in RAM_WINDOW else "the cartridge"
            mapped_bank = format_bank(banks.get_bank(address))
            yield f"${address:04X}..${end_address - 1:04X}  mapped: {mapped_bank}; {owner} has 0 to {choices[-1]}"
        address = end_address
    for segment in source_map.locate_segments(banks):
        if segment.bank is not None:
            path, line_number, _ = segment.spans[0].reported_location
            addresses = f"${segment.address:04X}..${segment.address_slice.stop - 1:04X}"
            yield f"  {format_bank(segment.bank):>4}:{addresses}  from {sanitize_line(Path(path).name)}:{line_number}"
