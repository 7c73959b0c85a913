"""The options that commands share. Each decorator passes its group of options as one argument.

@click.command("check")
@click.argument("program")
@add_machine_options  # includes the build options
def command(program: str, machine_options: MachineOptions) -> None:
    atari = machine_options.boot(program)
"""

import functools
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import click

from retrokit.errors import InputError
from retrokit.source.literals import parse_integer_literal

if TYPE_CHECKING:
    from retrokit.harness.atari import Atari
    from retrokit.harness.media import ProgramSource
    from retrokit.harness.medium import Medium
    from retrokit.program import Program

type Callback = Callable[..., None]

FILE_PATH = click.Path(dir_okay=False, path_type=Path)
DIRECTORY_PATH = click.Path(exists=True, file_okay=False, path_type=Path)
VIDEO_STANDARD_CHOICE = click.Choice(["pal", "ntsc"], case_sensitive=False)
MEMORY_CHOICE = click.Choice([64, 128, 320, 576, 1088])
DENSITY_CHOICE = click.Choice(["single", "enhanced", "double"], case_sensitive=False)
FORCE_OPTION = click.option("--force", is_flag=True, help="Let an output replace a file that retrokit did not write.")

_DEFINITION_PATTERN = re.compile(r"([A-Za-z_?@][\w?@.]*)(?:=(-?)(.*))?")


class BuildOptions(NamedTuple):
    """The options that control how a source file is built."""

    defines: tuple[tuple[str, int], ...] = ()
    include_dirs: tuple[Path, ...] = ()
    classic: bool = False
    cartridge_type: int | None = None
    exclude_unreferenced: bool = False
    debug_info: Path | None = None

    def to_cli_arguments(self) -> list[str]:
        """Return the command-line arguments that select these options."""
        return [
            *(f"-D{name}={value}" for name, value in self.defines),
            *(f"-I{directory}" for directory in self.include_dirs),
            *["--classic"] * self.classic,
            *[f"--cartridge-type={self.cartridge_type}"] * bool(self.cartridge_type),
            *["-x"] * self.exclude_unreferenced,
            *[f"--debug-info={self.debug_info}"] * bool(self.debug_info),
        ]

    def build(self, source: Path) -> Program:
        """Build `source` in memory, and return the program."""
        from retrokit.builder import build

        return build(
            source,
            defines=dict(self.defines),
            include_dirs=self.include_dirs,
            classic=self.classic,
            exclude_unreferenced=self.exclude_unreferenced,
        )

    def open(self, program: ProgramSource) -> Medium:
        """Build or load `program`, print the build's warnings, and return the medium."""
        from retrokit.builder import is_source
        from retrokit.harness.media import open_program

        medium = open_program(
            program,
            defines=dict(self.defines),
            include_dirs=self.include_dirs,
            classic=self.classic,
            cartridge_type=self.cartridge_type,
            exclude_unreferenced=self.exclude_unreferenced,
            debug_info=self.debug_info,
        )
        if isinstance(program, str | Path) and is_source(Path(program)):
            for warning in medium.program.warnings:
                click.echo(warning, err=True)
        return medium


class MachineOptions(NamedTuple):
    """The build options and the machine's configuration. None selects the default."""

    build_options: BuildOptions = BuildOptions()
    tv: Literal["pal", "ntsc"] | None = None
    memory: int | None = None
    stereo: bool = False
    artifacts: bool = False
    seed: int | None = None
    os_rom: Path | None = None
    basic_rom: Path | None = None
    host_directory: Path | None = None
    replay: Path | None = None
    inputs_only: bool = False
    write_disk: bool = False
    slow_disk: bool = False
    disks: tuple[Path, ...] = ()

    def boot(self, program: ProgramSource, keep_files: bool = True) -> Atari:
        """Return a machine with `program` loaded.

        Its file writes are discarded unless `keep_files` or --folder is set. Raise InputError if an option
        contradicts the recording given to --replay.
        """
        from retrokit.harness.atari import Atari

        if self.inputs_only and not self.replay:
            raise click.UsageError("--inputs-only requires --replay.")
        medium = self.build_options.open(program)
        atari = Atari(
            medium,
            tv=self.tv or "pal",
            memory=self.memory or 64,
            stereo=self.stereo,
            artifacts=self.artifacts,
            seed=self.seed or 0,
            folder=self.host_directory or (medium.data_directory if keep_files else None),
            os=self.os_rom,
            basic=self.basic_rom,
            disks=self.disks,
            replay=self.replay,
            inputs_only=self.inputs_only,
            fast_disk=not self.slow_disk,
            write_disk=self.write_disk,
        )
        for option, value in (("tv", atari.tv), ("memory", atari.memory_size), ("seed", atari.seed)):
            if getattr(self, option) not in (None, value):
                raise InputError(f"{self.replay}: recorded with --{option} {value}; omit that option")
        if self.stereo and not atari.stereo:
            raise InputError(f"{self.replay}: recorded without --stereo; omit that option")
        return atari


def _parse_definition(text: str) -> tuple[str, int]:
    if match := _DEFINITION_PATTERN.fullmatch(text):
        name, sign, literal = match.groups()
        with suppress(ValueError, OverflowError):
            value = 1 if literal is None else parse_integer_literal(literal)
            return name, -value if sign else value
    raise ValueError(f"{text!r} is not NAME=NUMBER with at most 64 bits, such as LIVES=3 or START=$2000")


def _add_option_group(
    argument_name: str, group_type: type[BuildOptions | MachineOptions], callback: Callback, *options: Any
) -> Callback:
    """Add `options` to `callback`, which receives their values as one `group_type` named `argument_name`."""

    @functools.wraps(callback)
    def call_with_group(**values: Any) -> None:
        group = group_type(*(values.pop(field) for field in group_type._fields))
        callback(**values, **{argument_name: group})

    for option in reversed(options):
        option(call_with_group)
    return call_with_group


def add_build_options(callback: Callback) -> Callback:
    """Add the build options to the command `callback`, as its parameter `build_options`."""
    return _add_option_group(
        "build_options",
        BuildOptions,
        callback,
        click.option(
            "-D", "defines", type=_parse_definition, multiple=True, metavar="NAME=VALUE", help="Define a constant."
        ),
        click.option(
            "-I",
            "include_dirs",
            type=DIRECTORY_PATH,
            multiple=True,
            metavar="DIR",
            help="Add a directory to the include search path.",
        ),
        click.option("--classic", is_flag=True, help="Build QUICK with its 1989 runtime."),
        click.option("--cartridge-type", type=click.IntRange(1, 255), metavar="N", help="The CAR type of a ROM dump."),
        click.option("-x", "--exclude-unreferenced", is_flag=True, help="Omit each .proc that nothing references."),
        click.option("--debug-info", type=FILE_PATH, help="A binary's debug information, if it is not beside it."),
    )


def add_machine_options(callback: Callback) -> Callback:
    """Add the build and machine options to the command `callback`, as its parameter `machine_options`."""
    return add_build_options(
        _add_option_group(
            "machine_options",
            MachineOptions,
            callback,
            click.option("--tv", type=VIDEO_STANDARD_CHOICE, help="Video standard: PAL or NTSC.  [default: pal]"),
            click.option("--memory", type=MEMORY_CHOICE, help="Kilobytes of RAM.  [default: 64]"),
            click.option("--stereo", is_flag=True, help="Add a second POKEY at $D210."),
            click.option("--artifacts", is_flag=True, help="Show NTSC artifact colours, or PAL colour blending."),
            click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="Seed of the RANDOM register."),
            click.option(
                "--os", "os_rom", type=FILE_PATH, metavar="ROM", help="Use this OS ROM instead of the built-in one."
            ),
            click.option(
                "--basic",
                "basic_rom",
                type=FILE_PATH,
                metavar="ROM",
                help="Use this BASIC ROM, or `builtin`, or `off`.",
            ),
            click.option(
                "--folder",
                "host_directory",
                type=DIRECTORY_PATH,
                metavar="DIR",
                help="The host directory behind D: and H:.",
            ),
            click.option("--replay", type=FILE_PATH, help="Repeat a run that --save-input recorded."),
            click.option("--inputs-only", is_flag=True, help="With --replay: play only the controls, on this build."),
            click.option("--write-disk", is_flag=True, help="Write to the disk image itself instead of a copy."),
            click.option("--slow-disk", is_flag=True, help="Load over the serial port, at a real drive's speed."),
            click.option(
                "--disk",
                "disks",
                type=FILE_PATH,
                multiple=True,
                metavar="IMAGE",
                help="Mount a disk in drive 2, 3, then 4.",
            ),
        )
    )
