"""The struct that a page's JavaScript shares with its WebAssembly."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from retrokit.harness.video.artifact_frame import MAX_COLOR_COUNT, PIXEL_COUNT, ArtifactFrame
from retrokit.machine.audio.state import MAX_BATCH_SAMPLES, SynthesizerState
from retrokit.machine.drive.state import Drive
from retrokit.machine.state import Machine

FRAME_ENDED = -1  # a result of `continue_frame`; the others are a DiskAccess
OS_ROM_START = 0xC000
SAMPLE_CAPACITY = 2 * MAX_BATCH_SAMPLES


class Console:
    """A machine with its drive and its audio and video output."""

    machine: Machine
    drive: Drive
    synthesizers: Annotated[Sequence[SynthesizerState], (SynthesizerState, 2)]
    channel_count: int
    has_artifacts: int
    is_ntsc: int
    rts_address: int  # of an RTS in the OS ROM
    end_cycle: int  # of the current frame
    sample_count: int
    # Of the current frame, from -1 to 1, with the channels interleaved.
    samples: Annotated[NDArray[np.float32], (np.float32, SAMPLE_CAPACITY)]
    artifact_frame: ArtifactFrame
    palette: Annotated[NDArray[np.uint32], (np.uint32, MAX_COLOR_COUNT)]  # RGBA in memory order
    pixels: Annotated[NDArray[np.uint32], (np.uint32, PIXEL_COUNT)]
