"""RGB values for GTIA's color codes, in which the high four bits are the hue and the low four the luminance.

GTIA generates a hue by delaying the color carrier, so each hue is a rotation from hue 1 in the (U, V) plane.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from retrokit.harness.config import VideoStandard

# Degrees counterclockwise from +U, for typical delay and tint adjustments. An NTSC GTIA has fourteen equal delays, so
# hue 15 lies slightly past hue 1.
_NTSC_ANGLES = 168.0 - 26.8 * np.arange(15)[None]
# A PAL GTIA has seven delays and an inverter. It selects them differently on even and odd lines, and the display
# averages the two.
_PAL_DELAYS = np.array(
    [
        [0, -1, 6, 5, 4, 3, 1, 0, -1, 6, 4, 3, 2, 1, 0],
        [0, -1, -2, 5, 4, 3, 1, 0, -1, -2, 4, 3, 2, 1, 0],
    ]
)
_PAL_INVERTED = np.array([np.isin(np.arange(1, 16), hues) for hues in (range(3, 10), range(4, 11))])
_PAL_ANGLES = 142.0 + 19.0 * _PAL_DELAYS + 180.0 * _PAL_INVERTED
_SATURATION = 0.21
# Of a white pixel in an even column: blue. The angle depends on the computer model, and an odd column has the opposite.
_ARTIFACT_ANGLE, _ARTIFACT_SATURATION = np.radians(-40.0), 0.32
_YUV_TO_RGB = np.array([[1.0, 1.0, 1.0], [0.0, -0.395, 2.032], [1.140, -0.581, 0.0]])


def _compute_yuv(video_standard: VideoStandard) -> NDArray[np.float64]:
    """Return Y, U and V by hue and luminance."""
    angles = np.radians(_PAL_ANGLES if video_standard == "pal" else _NTSC_ANGLES)
    yuv = np.zeros((16, 16, 3))
    yuv[:, :, 0] = np.arange(16) / 15
    yuv[1:, :, 1] = _SATURATION * np.cos(angles).mean(axis=0)[:, None]
    yuv[1:, :, 2] = _SATURATION * np.sin(angles).mean(axis=0)[:, None]
    return yuv


def _convert_to_rgb(yuv: NDArray[np.float64]) -> NDArray[np.uint8]:
    colors: NDArray[np.uint8] = np.rint(255 * (yuv.reshape(-1, 3) @ _YUV_TO_RGB).clip(0, 1)).astype(np.uint8)
    colors.flags.writeable = False
    return colors


@cache
def compute_palette(video_standard: VideoStandard) -> NDArray[np.uint8]:
    """Return the read-only 256 by 3 array of RGB values for `video_standard`."""
    return _convert_to_rgb(_compute_yuv(video_standard))


@cache
def compute_artifact_palette(video_standard: VideoStandard) -> NDArray[np.uint8]:
    """Return the read-only RGB values of a TV of `video_standard`, indexed by `context << 8 | code`.

    PAL averages the chroma of each line with the previous line's, whose hue is the context. NTSC decodes a single
    pixel, which is half a period of the color carrier, as chroma: the context is `column_parity << 4 | luminance`,
    with the luminance of the pixel's surroundings.
    """
    yuv = _compute_yuv(video_standard)
    if video_standard == "pal":
        blended = np.tile(yuv, (16, 1, 1, 1))
        blended[..., 1:] = (yuv[..., 1:] + yuv[:, None, :1, 1:]) / 2
        return _convert_to_rgb(blended)
    luminances = yuv[0, :, 0]
    amplitudes = (luminances - luminances[:, None])[:, None, :, None]  # by surrounding luminance, hue and luminance
    carrier = _ARTIFACT_SATURATION * np.array([np.cos(_ARTIFACT_ANGLE), np.sin(_ARTIFACT_ANGLE)])
    return _convert_to_rgb(np.array([yuv + amplitudes * [-0.5, *(sign * carrier)] for sign in (1, -1)]))
