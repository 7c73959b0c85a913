"""Runs a program on the atari800 emulator, loaded as a shared library through ctypes, for comparison.

The library is not part of retrokit. Build atari800's `libatari800` target as a shared library with
`NEW_CYCLE_EXACT` defined (see docs/accuracy.md), and pass its path:

    python -m tools.atari800 libatari800.so game.xex --frames 300 --hold fire --screenshot game.png
"""

import ctypes
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrokit.cli.exit_status import exit_on_error
from retrokit.errors import InputError
from retrokit.formats import car
from tools.options import EXISTING_FILE, memory_option, os_option, tv_option

HEIGHT, WIDTH = 240, 384
DRAWN_COLUMNS = slice(24, 360)  # atari800 does not draw the other columns
DIRECTIONS = {"up": 1, "down": 2, "left": 4, "right": 8}
BUTTONS = {"fire": "trig0", "start": "start", "select": "select", "option": "option"}
MACHINE_FLAGS = {64: "-xl", 128: "-xe", 320: "-rambo", 576: "-576xe", 1088: "-1088xe"}

_CPU_CRASH = 2
_SETTINGS = """Atari 800 Emulator
SCREEN_SHOW_IO_ACTIVITY=0
ENABLE_H_PATCH=0
ENABLE_P_PATCH=0
"""


class _Input(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_ubyte)
        for group in (
            ("keychar", "keycode", "special", "shift", "control", "start", "select", "option"),
            ("joy0", "trig0", "joy1", "trig1", "joy2", "trig2", "joy3", "trig3"),
            ("mousex", "mousey", "mouse_buttons", "mouse_mode"),
        )
        for name in group
    ]


@contextmanager
def _redirect_stdout(log_path: Path) -> Iterator[None]:
    """Redirect file descriptor 1, which C code prints to, to `log_path`."""
    original_descriptor = os.dup(1)
    with log_path.open("wb") as file:
        os.dup2(file.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(original_descriptor, 1)
        os.close(original_descriptor)


class Atari800:
    """An XL at power-on. Without `os_rom` it runs atari800's built-in OS, and with `basic` its built-in BASIC.

    With `patches`, atari800 intercepts SIOV, which loading an XEX requires. It then overwrites the jump at $E459 and
    the two bytes at $C31D, where the original OS tests its checksum.
    """

    def __init__(
        self,
        library: Path,
        program: Path | None = None,
        *,
        os_rom: Path | None = None,
        tv: str = "pal",
        memory: int = 64,
        basic: bool = False,
        sound: bool = False,
        patches: bool = True,
        seed: int = 0,
    ) -> None:
        # Copy the library, whose state is global, and the program, which atari800 may write to.
        self._temporary_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        directory = Path(self._temporary_directory.name)
        settings_path = directory / "atari800.cfg"
        settings_path.write_text(_SETTINGS, encoding="ascii")
        self.program_copy = Path(shutil.copyfile(program, directory / program.name)) if program else None
        self._library = ctypes.CDLL(str(shutil.copyfile(library, directory / library.name)))

        arguments = ["-config", str(settings_path), MACHINE_FLAGS[memory], f"-{tv}", "-basic" if basic else "-nobasic"]
        arguments += ["-sound", "-audio16"] if sound else ["-nosound"]
        arguments += ["-xlxe_rom", str(os_rom), "-xl-rev", "custom"] if os_rom else ["-xl-rev", "altirra"]
        arguments += [] if patches else ["-nopatchall"]
        if self.program_copy and self.program_copy.suffix.lower() == ".rom":
            cartridge_type = car.STANDARD_TYPE_BY_SIZE.get(self.program_copy.stat().st_size, 0)
            arguments += ["-cart", str(self.program_copy), "-cart-type", str(cartridge_type)]
        elif self.program_copy and self.program_copy.suffix.lower() == ".cas":
            arguments += ["-tape" if basic else "-boottape", str(self.program_copy)]
        elif self.program_copy:
            arguments.append(str(self.program_copy))
        argv = (ctypes.c_char_p * len(arguments))(*(argument.encode() for argument in arguments))
        with _redirect_stdout(directory / "start.log"):
            has_started = self._library.libatari800_init(len(arguments), argv)
            self._library.fflush(None)
        if not has_started:
            raise InputError(f"atari800 failed to start with the arguments: {' '.join(arguments)}")
        self._library.libatari800_continue_emulation_on_brk(1)
        self._library.POKEY_SetRandomCounter(seed)  # the default seed comes from the clock

        self._input = _Input()
        self._input_pointer = ctypes.byref(self._input)
        self._screen = self._map_array("libatari800_get_screen_ptr", HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
        self.frame = 0

    def _map_array(self, getter_name: str, size: int) -> NDArray[np.uint8]:
        function = self._library[getter_name]
        function.restype = ctypes.POINTER(ctypes.c_ubyte)
        return np.ctypeslib.as_array(function(), (size,))

    def run(self, frames: int = 1) -> None:
        """Emulate `frames` complete frames, rendering each, with audio if that is enabled."""
        next_frame, controls = self._library.libatari800_next_frame, self._input_pointer
        for _ in range(frames):
            next_frame(controls)
        self.frame += frames

    def hold(self, *controls: str) -> None:
        """Press exactly `controls`: joystick directions, fire, console keys, or one keyboard character."""
        ctypes.memset(self._input_pointer, 0, ctypes.sizeof(self._input))
        for control in controls:
            if control in DIRECTIONS:
                self._input.joy0 |= DIRECTIONS[control]
            elif control in BUTTONS:
                setattr(self._input, BUTTONS[control], 1)
            else:
                self._input.keychar = ord(control.lower())  # a capital would add Shift

    def type(self, text: str) -> None:
        """Type `text`, slowly enough for the OS's debounce."""
        for character in text:
            self.hold(character)
            self.run(3)
            self.hold()
            self.run(5)

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """GTIA colour codes, laid out as `Atari.screen.pixels`. Only DRAWN_COLUMNS are valid."""
        return self._screen.copy()

    @property
    def memory(self) -> bytes:
        """The 64 KB that the CPU addresses."""
        return self._map_array("libatari800_get_main_memory_ptr", 0x10000).tobytes()

    @property
    def pc(self) -> int:
        """The program counter."""
        return ctypes.c_uint16.in_dll(self._library, "CPU_regPC").value

    @property
    def jammed(self) -> bool:
        """Whether the CPU has executed a JAM opcode."""
        return ctypes.c_int.in_dll(self._library, "libatari800_error_code").value == _CPU_CRASH

    def save_screenshot(self, path: Path) -> None:
        """Write the screen to `path` in atari800's palette."""
        colors = (ctypes.c_int * 256).in_dll(self._library, "Colours_table")
        image = Image.fromarray(self._screen[:, DRAWN_COLUMNS])
        image.putpalette(b"".join(color.to_bytes(3) for color in colors))
        image.save(path)


@click.command()
@click.argument("library", type=EXISTING_FILE)
@click.argument("program", type=EXISTING_FILE, required=False)
@os_option
@tv_option
@memory_option
@click.option("--patches/--no-patches", default=True, help="Without patches, disks load over the serial port.")
@click.option("--frames", "frame_count", default=300, help="Frames to run before any input.")
@click.option("--type", "text", default="", help="Text to type after that; 50 more frames follow.")
@click.option("--hold", multiple=True, type=click.Choice([*DIRECTIONS, *BUTTONS]), help="Hold it for those 50 frames.")
@click.option("--screenshot", type=click.Path(dir_okay=False, path_type=Path), required=True)
@exit_on_error()
def main(
    library: Path,
    program: Path | None,
    os_rom: Path | None,
    tv: str,
    memory: int,
    patches: bool,
    frame_count: int,
    text: str,
    hold: tuple[str, ...],
    screenshot: Path,
) -> None:
    """Run PROGRAM on the atari800 in LIBRARY, and save a screenshot."""
    emulator = Atari800(library, program, os_rom=os_rom, tv=tv, memory=memory, patches=patches)
    emulator.run(frame_count)
    if text or hold:
        emulator.type(text)
        emulator.hold(*hold)
        emulator.run(50)
    emulator.save_screenshot(screenshot)
    click.echo(f"frame {emulator.frame}: PC ${emulator.pc:04X}{', jammed' if emulator.jammed else ''}")


if __name__ == "__main__":
    main()
