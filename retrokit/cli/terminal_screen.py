"""Prints the Atari's screen to standard output."""

import shutil
import sys

import click
import numpy as np
from numpy.typing import NDArray

from retrokit.harness.atari import Atari
from retrokit.harness.video import VISIBLE_COLUMNS

_SHADE_CHARACTERS = " .:-=+*#%@"
_MAX_COLUMN_COUNT = 168


def print_screen(atari: Atari) -> None:
    """Print the screen of `atari`.

    A terminal gets a colour image and the rows that contain text. A pipe or file gets the text, or ASCII art if
    there is no text.
    """
    rows = atari.screen.text()
    if sys.stdout.isatty():
        _print_color_image(_scale_screen(atari, "RGB"))
        rows = [row for row in rows if any(map(str.isalnum, row))]
    elif not any(map(str.strip, rows)):
        shades = _scale_screen(atari, "L")[::2].astype(int) * len(_SHADE_CHARACTERS) // 256
        rows = ["".join(_SHADE_CHARACTERS[shade] for shade in row) for row in shades]
    click.echo("\n".join(row.rstrip() for row in rows).strip("\n"))


def _scale_screen(atari: Atari, mode: str) -> NDArray[np.uint8]:
    """Return the screen in the Pillow `mode`, scaled to the terminal with two pixels per character cell."""
    from PIL import Image

    image = Image.fromarray(atari.screen.rgb()[:, VISIBLE_COLUMNS]).convert(mode)
    column_count, line_count = shutil.get_terminal_size()
    width = max(1, min(column_count, 2 * line_count * image.width // image.height, _MAX_COLUMN_COUNT))
    height = 2 * max(1, width * image.height // image.width // 2)
    return np.asarray(image.resize((width, height), Image.Resampling.BOX))


def _print_color_image(pixels: NDArray[np.uint8]) -> None:
    from rich.color import Color
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    cells = []
    for upper_row, lower_row in zip(pixels[::2].tolist(), pixels[1::2].tolist(), strict=True):
        for upper_rgb, lower_rgb in zip(upper_row, lower_row, strict=True):
            cells.append(Segment("▀", Style(color=Color.from_rgb(*upper_rgb), bgcolor=Color.from_rgb(*lower_rgb))))
        cells.append(Segment.line())
    Console().print(Segments(cells), end="")
