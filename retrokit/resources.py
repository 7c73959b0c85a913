"""The locations of the bundled Atari sources and ROMs, in a wheel or an editable install."""

from functools import lru_cache
from importlib import import_module
from pathlib import Path

ASM_DIRECTORY = Path(import_module("retrokit.asm").__path__[0])
ROM_DIRECTORY = Path(import_module("retrokit.roms").__path__[0])


@lru_cache(maxsize=256)
def is_library_source(source_path: str) -> bool:
    """Return whether `source_path` is one of retrokit's include or runtime files, rather than the user's code."""
    path = Path(source_path).resolve()
    return any(path.is_relative_to((ASM_DIRECTORY / directory).resolve()) for directory in ("quick", "include"))
