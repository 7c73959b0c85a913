"""The struct that `artifact_filter` works on. It is separate because importing that module imports Numba."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.jit.structs import ByteArray
from retrokit.machine.state import FRAMEBUFFER_STRIDE, VISIBLE_LINE_COUNT

PIXEL_COUNT = VISIBLE_LINE_COUNT * FRAMEBUFFER_STRIDE
MAX_COLOR_COUNT = 32 * 256


class ArtifactFrame:
    """A frame's color codes, and each pixel's palette index: a context in the high byte, and its code in the low."""

    codes: Annotated[ByteArray, (np.uint8, PIXEL_COUNT)]
    indices: Annotated[NDArray[np.uint16], (np.uint16, PIXEL_COUNT)]
