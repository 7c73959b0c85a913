"""Formats the origin of a pixel as plain text."""

from collections.abc import Iterator

from retrokit.debugger.pixel_inspection import PixelInfo
from retrokit.debugger.session import Session
from retrokit.debugger.views.hardware import format_display_instruction
from retrokit.debugger.views.messages import format_last_write


def format_pixel(session: Session, pixel: PixelInfo) -> Iterator[str]:
    """Yield the summary of `pixel`, and then the last write to each of its bytes."""
    yield from format_pixel_summary(session, pixel)
    yield from (format_last_write(session, source.memory_range, source.last_write) for source in pixel.sources)


def format_pixel_summary(session: Session, pixel: PixelInfo) -> Iterator[str]:
    """Yield the position and colour of `pixel`, its display list instruction, and the bytes that it shows."""
    yield f"scanline {pixel.scanline}, colour clock {pixel.color_clock}, colour ${pixel.color:02X}"
    if instruction := pixel.instruction:
        yield f"display list ${instruction.address:04X}: {format_display_instruction(session.inspector, instruction)}"
    yield from (f"{sprite.name}: from its GRAF register" for sprite in pixel.sprites if sprite.address is None)
    yield from (f"{source.owner}: {source.memory_range} = ${source.value:02X}" for source in pixel.sources)
    if pixel.character is not None:
        yield f"character {pixel.character} (${pixel.character:02X}), with its glyph at ${pixel.glyph_address:04X}"
