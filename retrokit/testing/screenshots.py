"""Compares the screen with stored screenshots."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrokit.harness.video.screen import Screen
from retrokit.machine.state import FIRST_VISIBLE_LINE

_HIGHLIGHT_COLOR = (255, 0, 255)


class ScreenshotStore(NamedTuple):
    """The expected screenshots in `directory`. `create_output_directory` returns a directory for a difference image."""

    directory: Path
    should_update: bool
    create_output_directory: Callable[[], Path]

    def compare(self, name: str, screen: Screen) -> str | None:
        """Return how `screen` differs from the screenshot `name`, or None. With `should_update`, replace it instead."""
        path = self.directory / f"{name.removesuffix('.png')}.png"
        difference = self._describe_difference(path, screen)
        if difference and self.should_update:
            path.parent.mkdir(parents=True, exist_ok=True)
            screen.save(path)
            return None
        return difference and f"{difference}\nIf the screen is correct, run pytest with --atari-update-pictures."

    def _describe_difference(self, path: Path, screen: Screen) -> str | None:
        from PIL import Image

        if not path.exists():
            return f"There is no picture {path} yet."
        try:
            with Image.open(path) as image:
                expected_pixels, expected_rgb = np.asarray(image), np.asarray(image.convert("RGB"))
        except OSError as error:
            return f"{path} is not a readable picture: {error}"
        actual_rgb = screen.rgb()
        if expected_rgb.shape != actual_rgb.shape:
            return f"{path} is {expected_rgb.shape[1]} by {expected_rgb.shape[0]} pixels, and the screen is 384 by 240."
        # Either comparison may match: palette indices survive a change of retrokit's palette, and RGB values survive
        # a PNG optimizer that reorders the file's palette.
        is_different = (expected_rgb != actual_rgb).any(axis=2)
        if expected_pixels.ndim == 2:
            is_different = min(is_different, expected_pixels != screen.pixels, key=np.count_nonzero)
        if not is_different.any():
            return None
        difference_rgb = actual_rgb // 3
        difference_rgb[is_different] = _HIGHLIGHT_COLOR
        difference_path = self.create_output_directory() / f"{path.stem}-difference.png"
        Image.fromarray(difference_rgb).save(difference_path)
        rows, columns = is_different.nonzero()
        return (
            f"The screen differs from {path} in {len(rows):,} pixels, "
            f"within columns {columns.min()} to {columns.max()} "
            f"and scanlines {rows.min() + FIRST_VISIBLE_LINE} to {rows.max() + FIRST_VISIBLE_LINE}.\n"
            f"They are marked in {difference_path}"
        )
