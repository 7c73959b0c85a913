"""The initializer functions that read files. Each reader in `READERS` returns one byte string for each file."""

from collections.abc import Callable
from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import MAX_SOURCE_SIZE
from retrokit.formats import fonts, graphics, rmt
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import ExpressionParser, get_start_location
from retrokit.quick.parser.includes import resolve_source_file
from retrokit.quick.parser.lexer import Lexer
from retrokit.quick.semantic import expressions, levels
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Variable
from retrokit.source.diagnostics import SourceError

type FileReader = Callable[[CheckContext, ast.IndexOrCall, Variable | None], list[bytes]]


def get_alignment(function: str, data: bytes) -> int:
    """Return the alignment that `data`, a result of the file function named `function`, requires."""
    return len(data) if function == "FONT" else 1


def _get_file_name(argument: ast.Expression) -> str:
    if not isinstance(argument, ast.TextLiteral):
        raise SourceError.from_location(get_start_location(argument), "expected the name of a file, in quotes")
    return argument.characters.decode("utf-8", "surrogateescape")


def _resolve_path(context: CheckContext, argument: ast.Expression) -> Path:
    return resolve_source_file(_get_file_name(argument), argument.location, context.diagnostics.sources)


def _check_argument_count(call: ast.IndexOrCall, usage: str, *allowed_counts: int) -> None:
    if len(call.arguments) not in allowed_counts:
        raise SourceError.from_location(call.location, f"{call.name} is written {call.name}({usage})")


def _read_binary_file(context: CheckContext, call: ast.IndexOrCall, _: Variable | None) -> list[bytes]:
    _check_argument_count(call, '"name") or FILE("name",offset,length', 1, 2, 3)
    path = _resolve_path(context, call.arguments[0])
    data = context.diagnostics.sources.read_binary(path, MAX_SOURCE_SIZE)
    if len(call.arguments) > 1:
        data = data[expressions.evaluate_constant(context, call.arguments[1], "the offset", 0, len(data)) :]
    if len(call.arguments) > 2:
        data = data[: expressions.evaluate_constant(context, call.arguments[2], "the length", 0, len(data))]
    if len(data) > WORD_MAX:
        raise SourceError.from_location(
            call.location, f"{path.name} has {len(data):,} bytes, more than the Atari's memory"
        )
    return [data]


def _read_pictures(context: CheckContext, argument: ast.Expression) -> list[graphics.PixelImage]:
    path, diagnostics = _resolve_path(context, argument), context.diagnostics
    if path.suffix.lower() != ".png":
        return graphics.parse_text_images(path, diagnostics.sources.read_lines(path))
    diagnostics.sources.read_binary(path, MAX_SOURCE_SIZE)  # records the file as an input of the build
    return [graphics.read_png(path)]


def _read_binary_font(context: CheckContext, name: ast.Expression, number_node: ast.Expression | None) -> bytes:
    path = _resolve_path(context, name)
    file_fonts = fonts.parse_fonts(context.diagnostics.sources.read_binary(path, MAX_SOURCE_SIZE), path)
    description = f"the number of a font in {path.name}"
    number = expressions.evaluate_constant(context, number_node, description, 1, len(file_fonts)) if number_node else 1
    return file_fonts[number - 1]


def read_rmt(context: CheckContext, call: ast.IndexOrCall) -> rmt.RmtModule:
    """Return the music that `call`, a call of RMT, names. Raises SourceError if it cannot be read."""
    _check_argument_count(call, '"name"', 1)
    path = _resolve_path(context, call.arguments[0])
    try:
        return rmt.parse_rmt(context.diagnostics.sources.read_binary(path, MAX_SOURCE_SIZE), path.name)
    except InputError as error:
        raise SourceError.from_location(call.location, str(error)) from error


def _read_font(context: CheckContext, call: ast.IndexOrCall, array: Variable | None) -> list[bytes]:
    _check_argument_count(call, '"name",...', *range(1, 100))
    font = bytearray(fonts.FONT_SIZE // (2 if array and array.size == fonts.FONT_SIZE // 2 else 1))
    diagnostics = context.diagnostics
    arguments = list(call.arguments)
    while arguments:
        argument = arguments.pop(0)
        if Path(_get_file_name(argument)).suffix.lower() in fonts.FONT_SUFFIXES:
            has_number = arguments and not isinstance(arguments[0], ast.TextLiteral)
            characters = _read_binary_font(context, argument, arguments.pop(0) if has_number else None)[: len(font)]
            font[: len(characters)] = characters
            continue
        code = 0
        for picture in _read_pictures(context, argument):
            with diagnostics:
                if picture.screen_code_source:
                    text, location = picture.screen_code_source
                    lexer = Lexer(location.path, [text], diagnostics, location.line)
                    lexer.advance_line()
                    expression = ExpressionParser(lexer, ast.Module()).parse_expression()
                    lexer.expect_line_end()
                    code = expressions.evaluate_constant(context, expression, "a screen code", 0, BYTE_MAX) & 0x7F
            code = graphics.pack_characters(picture, font, code)
    return [bytes(font)]


def _make_graphics_reader(convert: Callable[[graphics.PixelImage], bytes]) -> FileReader:
    def read_graphics(context: CheckContext, call: ast.IndexOrCall, _: Variable | None) -> list[bytes]:
        _check_argument_count(call, '"name"', 1)
        return [b"".join(map(convert, _read_pictures(context, call.arguments[0])))]

    return read_graphics


def _evaluate_legend(context: CheckContext, argument: ast.Expression) -> levels.Legend:
    entry = context.lookup_entry(argument.name, argument.location) if isinstance(argument, ast.Name) else None
    if not entry or not isinstance(entry.declaration, ast.LegendDeclaration):
        raise SourceError.from_location(get_start_location(argument), "expected the name of a LEGEND")
    legend_context = CheckContext(context.program, entry.scope, entry.declaration.location)
    legend = levels.Legend({}, [])
    for location, key, value, counts in entry.declaration.entries:
        characters = levels.decode_escapes(key)
        first_value = expressions.evaluate_constant(
            legend_context, value, "the value of a cell", -0x80, BYTE_MAX + 1 - len(characters)
        )
        for offset, character in enumerate(characters):
            if character in legend.values:
                raise SourceError.from_location(location, f"'{character}' is in this legend twice")
            legend.values[character] = first_value + offset & BYTE_MAX
        bounds = [
            [expressions.evaluate_constant(legend_context, bound, "a COUNT", 0) for bound in count] for count in counts
        ]
        if bounds:
            legend.counts.append(levels.CountConstraint(characters, [range(low, high + 1) for low, high in bounds]))
    return legend


def _read_levels(context: CheckContext, call: ast.IndexOrCall, _: Variable | None) -> list[bytes]:
    _check_argument_count(call, '"name",legend,width,height', 4)
    name, legend_name, *sizes = call.arguments
    legend = _evaluate_legend(context, legend_name)
    width, height = (expressions.evaluate_constant(context, size, "the size of a level", 1, BYTE_MAX) for size in sizes)
    paths = levels.find_level_files(_get_file_name(name), name.location, context.diagnostics.sources)
    diagnostics = context.diagnostics
    return [
        levels.read_level(path, legend, width, height, diagnostics, has_fixed_size=call.name == "GRIDS")
        for path in paths
    ]


def _translate_errors(reader: FileReader) -> FileReader:
    """Return `reader`, wrapped so that its file and drawing errors become SourceErrors."""

    def read_data(context: CheckContext, call: ast.IndexOrCall, array: Variable | None) -> list[bytes]:
        try:
            return reader(context, call, array)
        except InputError as error:
            raise SourceError.from_location(call.location, str(error)) from error
        except graphics.GraphicsError as error:
            raise SourceError.from_location(error.location, error.message) from error

    return read_data


READERS: dict[str, FileReader] = {
    "FILE": _translate_errors(_read_binary_file),
    "FONT": _translate_errors(_read_font),
    "SPRITES": _translate_errors(_make_graphics_reader(graphics.pack_sprite)),
    "BITMAP": _translate_errors(_make_graphics_reader(graphics.pack_bitmap)),
    "LEVELS": _translate_errors(_read_levels),
    "GRIDS": _translate_errors(_read_levels),
}
