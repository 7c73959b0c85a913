"""Compiled: finds each pixel's index in the palette of `palette.compute_artifact_palette`. Pages use it too."""

from retrokit.harness.video.artifact_frame import PIXEL_COUNT, ArtifactFrame
from retrokit.jit.decorators import entry_point, inline
from retrokit.jit.intrinsics import to_int64
from retrokit.machine.state import FRAMEBUFFER_STRIDE


@inline
def _get_ntsc_context(frame: ArtifactFrame, index: int) -> int:
    """Return the column's parity and the median luminance around `index`, which differs only at a single pixel."""
    left, right = to_int64(frame.codes[index - 1]) & 15, to_int64(frame.codes[index + 1]) & 15
    median = min(max(to_int64(frame.codes[index]) & 15, min(left, right)), max(left, right))
    return (index & 1) << 4 | median


@entry_point
def filter_frame(frame: ArtifactFrame, is_ntsc: int) -> None:
    """Fill `frame.indices` from `frame.codes`, for an NTSC display if `is_ntsc`, or else for a PAL display."""
    if is_ntsc:
        for index in range(1, PIXEL_COUNT - 1):
            frame.indices[index] = _get_ntsc_context(frame, index) << 8 | to_int64(frame.codes[index])
        for index in (0, PIXEL_COUNT - 1):
            frame.indices[index] = (to_int64(frame.codes[index]) & 15) << 8 | to_int64(frame.codes[index])
        return
    for index in range(FRAMEBUFFER_STRIDE):
        frame.indices[index] = to_int64(frame.codes[index]) >> 4 << 8 | to_int64(frame.codes[index])
    for index in range(FRAMEBUFFER_STRIDE, PIXEL_COUNT):
        previous_hue = to_int64(frame.codes[index - FRAMEBUFFER_STRIDE]) >> 4
        frame.indices[index] = previous_hue << 8 | to_int64(frame.codes[index])
