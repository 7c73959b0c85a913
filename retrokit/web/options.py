"""The settings of an export."""

from collections.abc import Sequence
from typing import NamedTuple

from retrokit.harness.config import VideoStandard


class PageOptions(NamedTuple):
    """`files` are (name, content) for D:. Pages with the same `save_id` share their saves. None selects a default."""

    files: Sequence[tuple[str, bytes]] = ()
    title: str | None = None
    save_id: str | None = None
    video_standard: VideoStandard = "pal"
    memory_kb: int = 64
    is_stereo: bool = False
    has_artifacts: bool = False
    basic: str | None = None
