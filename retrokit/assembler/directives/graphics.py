"""`.font`, `.sprites` and `.bitmap`: emit the graphics files that QUICK also reads."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.statement import Directive, create_data_statement, create_dynamic_fragment
from retrokit.assembler.syntax import expressions
from retrokit.assembler.syntax.lexer import STRING, split_fields, unquote_string
from retrokit.errors import InputError
from retrokit.formats import graphics
from retrokit.formats.graphics import GraphicsError, PixelImage
from retrokit.source.diagnostics import SourceError

type _Packer = Callable[[AssemblyContext, list[list[PixelImage]]], bytes]

_FONT_SIZE = 1024
_QUICK_SCREEN_CODE = re.compile(r"SCR'(.)'", re.I)
_QUICK_COMMENT = re.compile(r"\s\*.*")


@lru_cache(32)
def _load_images(path: Path, content: bytes | tuple[str, ...]) -> list[PixelImage]:
    """`content`, a PNG or the lines of a drawing, is in the cache key, so that only a changed file is parsed again."""
    return [graphics.read_png(path)] if isinstance(content, bytes) else graphics.parse_text_images(path, content)


def _read_images(context: AssemblyContext, name: str) -> list[PixelImage]:
    content = context.read_binary(name)
    path = context.find_file(name)
    assert path
    return _load_images(path, content if path.suffix.lower() == ".png" else tuple(context.sources.read_lines(path)))


def _pack_font(context: AssemblyContext, files: list[list[PixelImage]]) -> bytes:
    font = bytearray(_FONT_SIZE)
    for images in files:
        code = 0
        for image in images:
            if image.screen_code_source:
                text = _QUICK_COMMENT.sub("", _QUICK_SCREEN_CODE.sub(r'"\1"', image.screen_code_source[0]))
                code = expressions.parse_expression(text.strip())(context) & 0x7F
            code = graphics.pack_characters(image, font, code)
    return bytes(font)


def _create_image_packer(convert: Callable[[PixelImage], bytes]) -> _Packer:
    return lambda _, files: b"".join(convert(image) for images in files for image in images)


def _parse_graphics_directive(pack: _Packer, _: str, operand: str) -> Statement:
    fields = split_fields(operand, ",")
    if not fields or not all(re.fullmatch(STRING, field) for field in fields):
        raise SourceError("expected the quoted names of graphics files", operand)

    def encode_images(context: AssemblyContext) -> bytes:
        try:
            content = pack(context, [_read_images(context, unquote_string(field)) for field in fields])
        except GraphicsError as error:
            raise SourceError(f"{error.location}:{error.location.column}: {error.message}", operand) from error
        except InputError as error:
            raise SourceError(str(error), operand) from error
        context.counter.pc += len(content)
        return content

    return create_data_statement(create_dynamic_fragment(encode_images))


DIRECTIVES: dict[str, Directive] = {
    ".font": partial(_parse_graphics_directive, _pack_font),
    ".sprites": partial(_parse_graphics_directive, _create_image_packer(graphics.pack_sprite)),
    ".bitmap": partial(_parse_graphics_directive, _create_image_packer(graphics.pack_bitmap)),
}
