"""Assembles the HTML file. docs/web.md describes the page."""

import base64
import gzip
import hashlib
import html
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from retrokit.errors import sanitize_text
from retrokit.formats import atr
from retrokit.harness.bundled_games import find_game
from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES, NAMED_KEY_CODES
from retrokit.harness.medium import Medium
from retrokit.harness.video import VISIBLE_COLUMNS
from retrokit.jit.object_code import get_object_code
from retrokit.jit.structs import get_struct_dtype
from retrokit.machine.audio.synthesizer import SAMPLE_RATE
from retrokit.machine.state import CARTRIDGE_ROM, FLASH_BLOCK_BITS, FRAMEBUFFER_STRIDE, VISIBLE_LINE_COUNT
from retrokit.web.boot_image import BootImage, create_boot_image
from retrokit.web.options import PageOptions
from retrokit.web.state import Console

_GENERIC_DIRECTORY_NAMES = ("src", "source", "asm", "bin", "build", "dist", "out", "release")
_COMPILED_MODULE = "retrokit.web.entry_points"
_ASSET_DIRECTORY = Path(__file__).with_name("assets")
# In dependency order. They share one scope.
_SCRIPT_NAMES = ("emulator", "dos2", "high_scores", "storage", "saves", "audio", "screen", "input", "touch", "main")
_SHARED_FIELDS = (
    *("sample_count", "samples", "pixels", "machine.memory", "drive.command", "drive.buffer"),
    *("drive.sector_offset", "drive.sector_length", "drive.geometry.sector_size", "drive.geometry.sector_count"),
    *("machine.flash.modified_blocks", "machine.cartridge.has_new_writes"),
)
_GENERIC_STEMS = ("game", "main")
_COMMENT_OR_INDENT = re.compile(r"^ *(/\*(?s:.*?)\*/\n|//.*\n)?", re.MULTILINE)


def export_page(medium: Medium, options: PageOptions, warn: Callable[[str], None]) -> bytes:
    """Return the HTML file that plays `medium` with `options`. `warn` receives warnings.

    Raises `RetrokitError` if `medium` cannot run in a page.
    """
    image = create_boot_image(medium, options, warn)
    parts = (
        get_object_code([_COMPILED_MODULE])[_COMPILED_MODULE],
        image.serialize_console(),
        atr.serialize_xfd(image.atari.disk) if image.atari.disk else b"",
    )
    game = find_game(medium.name) if medium.is_bundled else None
    values = {
        "title": html.escape(sanitize_text(options.title or _get_default_title(medium), "")),
        "instructions": html.escape(game.instructions if game else ""),
        "config": json.dumps(_create_config(medium, options, image) | {"partSizes": list(map(len, parts))}),
        "payload": base64.b64encode(gzip.compress(b"".join(parts), mtime=0)).decode(),
        "style": _read_asset("page.css"),
        "script": "".join(_read_asset(f"{name}.js") for name in _SCRIPT_NAMES),
    }
    values["config"] = values["config"].replace("<", "\\u003c")  # which could end the script element
    return re.sub(r"\{\{(\w+)\}\}", lambda match: values[match[1]], _read_asset("page.html")).encode()


def _read_asset(name: str) -> str:
    """Return the asset `name` without indentation and full-line comments."""
    return _COMMENT_OR_INDENT.sub("", (_ASSET_DIRECTORY / name).read_text("utf-8"))


def _get_default_title(medium: Medium) -> str:
    stem = Path(medium.name).stem
    if medium.is_bundled:
        return stem.capitalize()
    return medium.path.resolve().parent.name if medium.path and stem.lower() in _GENERIC_STEMS else stem


def _get_default_save_id(medium: Medium) -> str:
    """Return a name that survives a rebuild and a move of the project, but differs between projects."""
    names = (directory.name for directory in medium.path.resolve().parents) if medium.path else ()
    directory_name = next((name for name in names if name.lower() not in _GENERIC_DIRECTORY_NAMES), "")
    return f"{directory_name}/{Path(medium.name).stem}"


def _create_config(medium: Medium, options: PageOptions, image: BootImage) -> dict[str, object]:
    core, disk = image.atari.core, image.atari.disk
    save_id = os.fsencode(options.save_id or _get_default_save_id(medium))
    if disk and not image.has_dos:
        save_id += atr.serialize_xfd(disk)  # saved sectors are invalid on another image
    flash_content = core.flash_image.get_content() if core.flash_image else b""
    flash = {"offset": CARTRIDGE_ROM, "size": len(flash_content), "blockSize": 1 << FLASH_BLOCK_BITS}
    return {
        "saveId": hashlib.sha256(save_id + flash_content).hexdigest()[:16],
        "hasDos": image.has_dos,
        "frameRate": core.cycles_per_second / core.frame_cycles,
        "flash": flash if flash_content else None,
        "sampleRate": SAMPLE_RATE,
        "channelCount": 1 + options.is_stereo,
        "screen": {
            "left": VISIBLE_COLUMNS.start,
            "width": VISIBLE_COLUMNS.stop - VISIBLE_COLUMNS.start,
            "height": VISIBLE_LINE_COUNT,
            "stride": FRAMEBUFFER_STRIDE,
        },
        "offsets": {path: get_field_offset(path) for path in _SHARED_FIELDS},
        "keyCodes": CHARACTER_KEY_CODES | NAMED_KEY_CODES,
    }


def get_field_offset(path: str) -> int:
    """Return the byte offset in `Console` of the field with the dotted `path`."""
    dtype: np.dtype[Any] = get_struct_dtype(Console)
    total_offset = 0
    for name in path.split("."):
        assert dtype.fields
        dtype, offset = dtype.fields[name][:2]
        total_offset += offset
    return total_offset
