"""The public interface to the framebuffer and the text on screen."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retrokit.errors import InputError
from retrokit.file_io import write_atomically
from retrokit.harness.runner import Runner
from retrokit.harness.system import create_core
from retrokit.harness.video.artifact_frame import ArtifactFrame
from retrokit.harness.video.palette import compute_artifact_palette, compute_palette
from retrokit.harness.video.screen_text import read_screen_text
from retrokit.jit import loader
from retrokit.jit.structs import allocate_struct
from retrokit.machine.core import Core

if TYPE_CHECKING:
    from PIL.Image import Image

SCREENSHOT_SUFFIXES = (".png", ".gif", ".bmp")

type ColorIndices = NDArray[np.uint8 | np.uint16]


class Screen:
    """The video output of one machine, available as `Atari.screen`. `has_artifacts` adds a TV's color artifacts."""

    def __init__(self, runner: Runner, has_artifacts: bool = False) -> None:
        self.has_artifacts = has_artifacts
        self._runner = runner
        self._clones: dict[Core, Core] = {}  # at most one, keyed by its original

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A copy of the last complete frame: 240 rows of 384 GTIA color codes."""
        return self._runner.core.picture()

    @property
    def palette(self) -> NDArray[np.uint8]:
        """The RGB value of each color code in this machine's video standard."""
        return compute_palette(self._runner.config.hardware.video_standard)

    def apply_artifacts(self, pixels: NDArray[np.uint8]) -> tuple[ColorIndices, NDArray[np.uint8]]:
        """Return the frame `pixels` as it is displayed: color indices, and their RGB values.

        Without `has_artifacts`, those are `pixels` and `palette`.
        """
        if not self.has_artifacts:
            return pixels, self.palette
        video_standard = self._runner.config.hardware.video_standard
        frame, address = allocate_struct(ArtifactFrame)
        frame.codes[:] = pixels.ravel()
        filter_frame = loader.load_function("retrokit.harness.video.artifact_filter", "filter_frame", 2)
        filter_frame(address, video_standard == "ntsc")
        return frame.indices.reshape(pixels.shape), compute_artifact_palette(video_standard)

    def rgb(self) -> NDArray[np.uint8]:
        """Return the last complete frame as a 240 by 384 by 3 RGB array."""
        pixels = self.pixels
        if self.has_artifacts:
            indices, palette = self.apply_artifacts(pixels)
            return palette.take(indices, axis=0)
        image = np.empty((*pixels.shape, 3), np.uint8)
        convert_to_rgb = loader.load_function("retrokit.harness.video.rgb_conversion", "convert_to_rgb", 3)
        convert_to_rgb(pixels.ctypes.data, self.palette.ctypes.data, image.ctypes.data)
        return image

    def text(self) -> list[str]:
        """Return each character row of the display list at its full width, without color or inverse video."""
        return read_screen_text(self._runner.core)

    def render_preview(self) -> NDArray[np.uint8]:
        """Return, in the format of `pixels`, the frame that memory and the registers would give now.

        It includes the register writes of the program's DLIs and kernels. The machine's state does not change.
        """
        from retrokit.harness.video.preview import run_preview

        clone = self.clone_core()
        run_preview(clone)
        return clone.picture()

    def clone_core(self) -> Core:
        """Return a copy of the machine's core, without host devices. The next call reuses the same object."""
        core = self._runner.core
        if core not in self._clones:
            self._clones = {core: create_core(self._runner.config)}
        self._clones[core].restore_snapshot(core.take_snapshot())
        return self._clones[core]

    def image(self, pixels: NDArray[np.uint8] | None = None) -> Image:
        """Return `pixels`, by default the last complete frame, as a Pillow image.

        Its indices are color codes, unless `has_artifacts` makes it an RGB image.
        """
        from PIL import Image

        indices, palette = self.apply_artifacts(self.pixels if pixels is None else pixels)
        if self.has_artifacts:
            return Image.fromarray(palette.take(indices, axis=0))
        image = Image.fromarray(indices)
        image.putpalette(palette.tobytes())
        return image

    def save(self, path: str | os.PathLike[str], pixels: NDArray[np.uint8] | None = None) -> None:
        """Write `image(pixels)` to `path`. Raises `InputError` unless its suffix is .png, .gif or .bmp."""
        path = Path(path)
        if path.suffix.lower() not in SCREENSHOT_SUFFIXES:
            raise InputError(f"{path}: the name of a screenshot ends in one of {' '.join(SCREENSHOT_SUFFIXES)}")
        file = io.BytesIO()
        self.image(pixels).save(file, path.suffix[1:])
        write_atomically(path, file.getvalue())
