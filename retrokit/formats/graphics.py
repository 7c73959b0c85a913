"""Reading images from text or PNG files, and packing them as characters, sprites or bitmaps."""

import io
import re
from collections.abc import Iterable
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from retrokit.errors import InputError, Location
from retrokit.file_io import MAX_SOURCE_SIZE, read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

_PIXEL_VALUES = {".": 0, "#": 1, "0": 0, "1": 1, "2": 2, "3": 3}
_CHARACTER_HEIGHT = 8
_MAX_PNG_PIXEL_COUNT = 8 << 16  # a larger image cannot fit in 64 KB


class GraphicsError(Exception):
    """An error in an image, at `location` in its file."""

    def __init__(self, at: Location, message: str) -> None:
        self.location = at
        self.message = message


class PixelImage(NamedTuple):
    """Rows of pixel values: 0 to 1, or 0 to 3 if `is_multicolor`."""

    location: Location
    rows: list[list[int]]
    is_multicolor: bool
    screen_code_source: tuple[str, Location] | None = None  # the screen code line, with its @ blanked


def parse_text_images(path: Path, lines: Iterable[str]) -> list[PixelImage]:
    """Return the images drawn in `lines`, read from `path`. Raises `GraphicsError`, or `InputError` if none."""
    images: list[PixelImage] = []
    rows: list[tuple[list[re.Match[str]], Location]] = []
    screen_code_source = None
    for line_number, line in enumerate([*lines, ""], 1):
        location, text = Location(str(path), line_number), line.strip()
        if text.startswith("*"):
            continue
        if rows and (not text or text[0] == "@"):
            images += _parse_image_group(rows, screen_code_source)
            rows, screen_code_source = [], None
        if text.startswith("@"):
            screen_code_source = (line.replace("@", " ", 1), location)
        elif text:
            rows.append((list(re.finditer(r"\S+", line.partition("*")[0])), location))
    if not images:
        raise InputError(f"{path}: the file contains no picture")
    return images


def _parse_image_group(
    rows: list[tuple[list[re.Match[str]], Location]], screen_code_source: tuple[str, Location] | None
) -> list[PixelImage]:
    """Return the images that `rows` draw side by side. `screen_code_source` applies to the first."""
    top_words, top_location = rows[0]
    for words, location in rows:
        for word, top_word in zip(words, top_words, strict=False):
            for offset, character in enumerate(word[0]):
                if character not in _PIXEL_VALUES:
                    message = f"{character!r} is not a pixel; draw with . and #, or with . 1 2 3"
                    raise GraphicsError(location._replace(column=word.start() + offset + 1), message)
            if len(word[0]) != len(top_word[0]):
                message = f"this row has {len(word[0])} pixels, and the picture's first has {len(top_word[0])}"
                raise GraphicsError(location._replace(column=word.start() + 1), message)
        if len(words) != len(top_words):
            raise GraphicsError(
                location,
                f"this line crosses {len(words)} pictures, and line {top_location.line} crosses {len(top_words)}",
            )
    images = []
    for index, top_word in enumerate(top_words):
        texts = [words[index][0] for words, _ in rows]
        is_multicolor = len(top_word[0]) == 4 or any(character in "123" for text in texts for character in text)
        pixels = [[_PIXEL_VALUES[character] for character in text] for text in texts]
        images.append(
            PixelImage(top_location._replace(column=top_word.start() + 1), pixels, is_multicolor, screen_code_source)
        )
        screen_code_source = None
    return images


def read_png(path: Path) -> PixelImage:
    """Return the PNG at `path`. Palette indices below 4 are used as is; otherwise colors are ranked by brightness.

    Raises `InputError` if the file is unreadable, too large, or has more than four colors.
    """
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(read_bytes(path, MAX_SOURCE_SIZE)), formats=["PNG"])
        if image.width * image.height > _MAX_PNG_PIXEL_COUNT:
            raise InputError(f"{path}: {image.width} by {image.height} pixels is too large for the Atari's memory")
        values = _read_pixel_values(image, path)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: not a PNG file, or a damaged one") from error
    rows = [list(row) for row in batched(values, image.width, strict=True)]
    return PixelImage(Location(str(path), 1), rows, max(values) > 1)


def _read_pixel_values(image: Image, path: Path) -> list[int]:
    if image.mode.startswith("I"):  # 16-bit grey, which conversion to RGBA would clip to white
        image = image.convert("I").point(lambda grey: grey * (1 / 257)).convert("L")
    transparent = ()
    pixels = [
        pixel if pixel[3] >= 128 else transparent for pixel in batched(image.convert("RGBA").tobytes(), 4, strict=True)
    ]
    if image.mode == "P" and max(indices := image.tobytes()) < 4:
        # A transparent index is the background: it becomes 0, and the indices below it move up.
        hidden = {index for index, pixel in zip(indices, pixels, strict=True) if pixel == transparent}
        order = [index for index in range(4) if index not in hidden]
        return [0 if index in hidden else order.index(index) + bool(hidden) for index in indices]
    colors = sorted(set(pixels), key=lambda pixel: (sum(pixel), pixel))
    if len(colors) > 4:
        raise InputError(f"{path}: the image has {len(colors)} colours; the maximum is 4")
    if len(colors) == 1:  # with no background to compare it to, any colour but black is set
        return [int(any(colors[0][:3]))] * len(pixels)
    return [colors.index(pixel) for pixel in pixels]


def _pack_pixels(pixels: list[int], bits_per_pixel: int) -> bytes:
    groups = batched(pixels, 8 // bits_per_pixel, strict=False)
    return bytes(sum(pixel << 8 - bits_per_pixel * index for index, pixel in enumerate(group, 1)) for group in groups)


def _pack_rows(image: PixelImage) -> list[bytes]:
    return [_pack_pixels(row, 2 if image.is_multicolor else 1) for row in image.rows]


def pack_bitmap(image: PixelImage) -> bytes:
    """Return `image` packed row by row, at one or two bits per pixel."""
    return b"".join(_pack_rows(image))


def pack_sprite(image: PixelImage) -> bytes:
    """Return `image` as 8-pixel columns, with one set of columns for each bit plane."""
    data = bytearray()
    for plane in range(2 if image.is_multicolor else 1):
        for column in zip(*(_pack_pixels([pixel >> plane & 1 for pixel in row], 1) for row in image.rows), strict=True):
            data += bytes(column)
    return bytes(data)


def pack_characters(image: PixelImage, font: bytearray, screen_code: int) -> int:
    """Store `image` in `font` as characters starting at `screen_code`, and return the next unused code."""
    width, height = len(image.rows[0]), len(image.rows)
    character_width = 4 if image.is_multicolor else 8
    if width % character_width or height % _CHARACTER_HEIGHT:
        raise GraphicsError(
            image.location, f"this picture is {width} by {height}; characters are {character_width} by 8"
        )
    for band in batched(_pack_rows(image), _CHARACTER_HEIGHT, strict=True):
        for rows in zip(*band, strict=True):
            if screen_code * _CHARACTER_HEIGHT >= len(font):
                raise GraphicsError(
                    image.location, f"this goes past the font's {len(font) // _CHARACTER_HEIGHT} characters"
                )
            font[screen_code * _CHARACTER_HEIGHT : (screen_code + 1) * _CHARACTER_HEIGHT] = rows
            screen_code += 1
    return screen_code
