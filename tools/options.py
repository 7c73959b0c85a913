"""Command-line options and argument types that the tools share."""

from pathlib import Path

import click

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_PATH = click.Path(exists=True, path_type=Path)

os_option = click.option("--os", "os_rom", type=EXISTING_FILE, help="A 16 KB OS ROM, instead of the built-in one.")
tv_option = click.option("--tv", type=click.Choice(["pal", "ntsc"]), default="pal", show_default=True)
memory_option = click.option("--memory", type=click.Choice([64, 128, 320, 576, 1088]), default=64, show_default=True)
