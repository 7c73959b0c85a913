"""The messages of the `list-boundary` and `screen-boundary` rules, which compiled/crossings.py detects."""

from retrokit.analysis.checker.findings import Explanation, Note
from retrokit.analysis.checker.state import Crossing
from retrokit.analysis.locations import AddressResolver
from retrokit.machine.antic.modes import DISPLAY_LIST_BLOCK_SIZE


def explain_crossing(crossing: Crossing, resolver: AddressResolver) -> Explanation:
    """Return the messages for `crossing`, with locations from `resolver`."""
    block_size, boundary = crossing.block_size, crossing.boundary
    location, origin_location = resolver.get_location(crossing.address), resolver.get_location(crossing.origin_address)
    boundary_text, effect = f"${boundary & 0xFFFF:04X}", f"ANTIC wraps to ${boundary - block_size:04X}"
    if block_size == DISPLAY_LIST_BLOCK_SIZE:
        return Explanation(
            "list-boundary",
            "Move the list so that it lies within one kilobyte, or jump over the boundary with instruction $01.",
            Note(location, f"the display list crosses the 1 KB boundary at {boundary_text}; {effect}"),
            (Note(origin_location, f"the list starts at ${crossing.start_address:04X}"),),
        )
    message = f"screen data crosses the 4 KB boundary at {boundary_text} on scanline {crossing.scanline}; {effect}"
    return Explanation(
        "screen-boundary",
        "Align the data so that a line starts on the boundary, and give that line a new address (add $40 to its mode).",
        Note(location, message),
        (Note(origin_location, f"the data starts at ${crossing.start_address:04X}"),),
    )
