"""The window size, zoom and pane layout, which are kept between sessions."""

import contextlib
import json
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from retrokit.errors import InputError
from retrokit.file_io import read_bytes, write_atomically
from retrokit.formats.json_object import JsonObject

ZOOM_PERCENTAGES = range(50, 301, 10)
_WINDOW_LENGTHS = range(1 << 15)
_MAX_FILE_SIZE = 1 << 20


class GuiSettings(NamedTuple):
    """A `width` of 0 selects a size for the desktop. `layout` is ImGui's INI text, or empty for the default layout."""

    width: int = 0
    height: int = 0
    zoom_percent: int = 100
    layout: str = ""


def _get_settings_path() -> Path:
    return user_state_path("retrokit", appauthor=False) / "debugger-layout.json"


def load_settings() -> GuiSettings:
    """Return the saved settings, or the defaults if they are missing or invalid."""
    try:
        fields = JsonObject(json.loads(read_bytes(_get_settings_path(), _MAX_FILE_SIZE)), InputError)
        return GuiSettings(
            fields.get("width", int, allowed=_WINDOW_LENGTHS),
            fields.get("height", int, allowed=_WINDOW_LENGTHS),
            fields.get("zoom_percent", int, allowed=ZOOM_PERCENTAGES),
            fields.get("layout", str),
        )
    except InputError, ValueError:
        return GuiSettings()


def save_settings(settings: GuiSettings) -> None:
    """Save `settings`. In a read-only home directory they last only for this session."""
    with contextlib.suppress(OSError, InputError):
        _get_settings_path().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_get_settings_path(), json.dumps(settings._asdict()).encode())
