"""Commands that show hardware state."""

from collections.abc import Callable, Iterable
from pathlib import Path

from retrokit.debugger.console.interpreter import CommandGroup, Console
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.pixel_inspection import inspect_pixel
from retrokit.debugger.views import hardware
from retrokit.debugger.views.banks import format_banks
from retrokit.debugger.views.pixel_view import format_pixel
from retrokit.output_guard import OutputKind, check_output, remember_output

group = CommandGroup("Hardware")


def parse_path(text: str) -> Path:
    """Return the path in the argument `text`, without quotes and with a leading `~/` expanded."""
    if "\0" in text:
        raise DebuggerError("a file name cannot contain a NUL character")
    return Path(text.strip("\"'")).expanduser() if text.startswith("~/") else Path(text.strip("\"'"))


def save_output(console: Console, text: str, kind: OutputKind, write: Callable[[Path], None]) -> list[str]:
    """Call `write` with the path in `text`, which may end in --force, unless a protected file is there."""
    path = parse_path(text.removesuffix("--force").strip())
    check_output(path, kind, force=text.endswith("--force"), inputs=console.session.atari.program.files)
    write(path)
    remember_output(path, kind)
    return [f"Saved {path}"]


@group.register_command("dlist")
def show_display_list(console: Console, _: str) -> Iterable[str]:
    """Show the display list, with its scanlines and DLIs."""
    return hardware.format_display_list(console.session.inspector)


@group.register_command("banks")
def show_banks(console: Console, _: str) -> Iterable[str]:
    """Show the mapped banks, and where the program's segments are. Write an address in a bank as 2:$4000."""
    return format_banks(console.session.inspector)


@group.register_command("players", "pm")
def show_players(console: Console, _: str) -> Iterable[str]:
    """Show the players' and missiles' positions and shapes."""
    return hardware.format_players_and_missiles(console.session.atari.core)


@group.register_command("collisions")
def show_collisions(console: Console, _: str) -> Iterable[str]:
    """Show the collisions of players and missiles."""
    return hardware.format_collisions(console.session.atari.core)


def _register_chip_command(chip: str) -> None:
    def show_registers(console: Console, _: str) -> Iterable[str]:
        return hardware.format_chip_registers(console.session.atari.core, chip)

    show_registers.__doc__ = f"Show {'the PIA' if chip == 'pia' else chip.upper()}'s registers."
    group.register_command(chip)(show_registers)


for _chip in hardware.CHIP_NAMES:
    _register_chip_command(_chip)


@group.register_command("screen [FILE.png]")
def show_screen(console: Console, text: str) -> Iterable[str]:
    """Show the text on the screen, or save a screenshot of the last complete frame."""
    screen = console.session.atari.screen
    if not text:
        return [row.rstrip() for row in screen.text()] or ["The display list has no rows of text."]
    return save_output(console, text, "image", screen.save)


@group.register_command("preview FILE.png")
def save_preview(console: Console, text: str) -> Iterable[str]:
    """Save the frame that memory and the registers would give now."""
    screen = console.session.atari.screen
    return save_output(console, text, "image", lambda path: screen.save(path, screen.render_preview()))


@group.register_command("pixel X Y [preview]")
def show_pixel(console: Console, text: str) -> Iterable[str]:
    """Show where a pixel of the screen or the preview comes from, and what wrote it.

    X is 0 to 383 and Y is 0 to 239, as in a screenshot.
    """
    session, words = console.session, text.replace(",", " ").split()
    if len(words) < 2 or words[2:] not in ([], ["preview"]):
        raise DebuggerError("usage: pixel X Y [preview]")
    x, y = map(session.inspector.evaluate_text, words[:2])
    return format_pixel(session, inspect_pixel(session, x, y, is_preview=bool(words[2:])))


@group.register_command("timeline [FILE.png]")
def show_timeline(console: Console, text: str) -> Iterable[str]:
    """Show where in the frame handlers ran and registers were written.

    timeline            turns the window's overlay on or off
    timeline last.png   saves one frame's duration, ending at the current cycle
    """
    from retrokit.analysis.profiler.timeline import Timeline

    session, window = console.session, console.window
    if text and text.lower() not in ("on", "off"):
        return save_output(console, text, "image", Timeline.from_last_frame(session.atari).save)
    if not window:
        raise DebuggerError("the overlay needs a window; use `timeline FILE.png` to save an image")
    window.shows_timeline = text.lower() == "on" if text else not window.shows_timeline
    return [f"The timeline is {'on' if window.shows_timeline else 'off'}."]
