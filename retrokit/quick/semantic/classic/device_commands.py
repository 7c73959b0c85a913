"""The commands for text, files, graphics and sound."""

from functools import partial

from retrokit.quick.parser import ast
from retrokit.quick.parser.ast import Expression
from retrokit.quick.semantic import builtin_commands, expressions
from retrokit.quick.semantic.classic.memory_commands import CommandEmitter, emit_word_call
from retrokit.quick.semantic.classic.operands import (
    ExtensionSyntaxError,
    Number,
    Operand,
    Scalar,
    Text,
    WholeArray,
    resolve_as,
    resolve_operand,
    resolve_scalar_target,
    resolve_value,
)
from retrokit.quick.semantic.classic.template import Template
from retrokit.quick.semantic.classic.transfers import BYTE_ARGUMENTS, WORD_ARGUMENTS, emit_argument
from retrokit.quick.semantic.runtime_library import load_system_constants
from retrokit.quick.semantic.symbols import BYTE_MAX

_END_OF_LINE = b"\x9b"
_IOCB_SIZE = 16
_PRINTER_CHANNEL_OFFSET = 5 * _IOCB_SIZE


def _emit_print(channel_offset: int, template: Template, statement: ast.Command) -> None:
    """Emit PRINT or LPT, which write a space after each number."""
    context = template.context
    context.record_feature("input and output")
    template.emit(f"ldy #{channel_offset}", f"sty {template.format_runtime('CHANNEL')}")
    pending_text = b""
    for item in statement.arguments:
        with context.diagnostics:
            operand = _resolve_print_item(template, item)
            if isinstance(operand, Text) and len(pending_text + operand.characters) < BYTE_MAX:
                pending_text += operand.characters
                continue
            _emit_text(template, pending_text)
            pending_text = b""
            if isinstance(operand, Number | Scalar | WholeArray):
                _emit_print_item(template, operand)
                continue
            _emit_general_command(template, statement._replace(arguments=(item,), omits_newline=True))
            with context.capture_block():  # the indexes of a row have been evaluated already
                view = expressions.find_array(context, item)
            if not (expressions.evaluate_text(context, item) or (view and view.array.width == 1)):
                pending_text = b" "
            template.emit(f"ldy #{channel_offset}", f"sty {template.format_runtime('CHANNEL')}")
    _emit_text(template, pending_text if statement.omits_newline else pending_text + _END_OF_LINE)


def _resolve_print_item(template: Template, item: Expression) -> Operand | None:
    try:
        return resolve_operand(template.context, item)
    except ExtensionSyntaxError:
        return None


def _emit_text(template: Template, text: bytes) -> None:
    if text:
        template.call_runtime("print_inline_text", tuple(text))


def _emit_print_item(template: Template, operand: Number | Scalar | WholeArray) -> None:
    if isinstance(operand, WholeArray):
        address = template.format_address(operand.address)
        template.emit(f"lda #<{address}", f"ldx #>{address}", f"ldy #{operand.size}")
        template.call_runtime("print_whole_array")
    elif isinstance(operand, Scalar) and operand.width == 1:
        template.emit(f"lda {template.format_byte(operand)}")
        template.call_runtime("print_byte")
    else:
        template.emit(f"lda {template.format_byte(operand)}", f"ldx {template.format_byte(operand, 1)}")
        template.call_runtime("print_word")


def _emit_general_command(template: Template, statement: ast.Command) -> None:
    """Emit `statement` by the default rules, after the code that `template` holds so far."""
    template.finish()
    template.context.last_result = None
    builtin_commands.check_command(template.context, statement)


def _emit_input(template: Template, statement: ast.Command) -> None:
    prompt = ast.TextLiteral(statement.location, b">")
    _emit_print(0, template, statement._replace(arguments=(prompt,), omits_newline=True))
    _emit_general_command(template, statement)


def _emit_channel_offset(template: Template, channel: Expression) -> None:
    """Emit code that loads X with the IOCB offset of `channel`."""
    number = resolve_value(template.context, channel)
    template.context.record_feature("input and output")
    if isinstance(number, Number):
        template.emit(f"ldx #{number.value * _IOCB_SIZE & BYTE_MAX}")
    else:
        template.emit(f"lda {template.format_byte(number)}", *["asl @"] * 4, "tax")


def _emit_open(template: Template, channel: Expression, mode: Expression, option: Expression, name: Expression) -> None:
    for argument, offset in zip((mode, option), BYTE_ARGUMENTS, strict=False):
        emit_argument(template, argument, offset)
    _emit_channel_offset(template, channel)
    if isinstance(text := resolve_operand(template.context, name), Text):
        template.call_runtime("open_inline_name", (*text.characters, 0))
        return
    address = template.format_address(resolve_as(template.context, name, WholeArray).address)
    template.emit(f"lda #<{address}", f"sta {template.format_runtime('SOURCE')}")
    template.emit(f"lda #>{address}", f"sta {template.format_runtime('SOURCE', 1)}")
    template.call_runtime("open_channel")


def _emit_close(template: Template, channel: Expression) -> None:
    _emit_channel_offset(template, channel)
    template.emit(f"lda #{load_system_constants()['CIO_CLOSE']}", f"sta {template.format_system('ICCOM')},x")
    template.call_runtime("call_channel")


def _emit_block_transfer(
    command: str, template: Template, channel: Expression, count: Expression, address: Expression
) -> None:
    for argument, offset in zip((count, address), WORD_ARGUMENTS, strict=False):
        emit_argument(template, argument, offset)
    _emit_channel_offset(template, channel)
    template.emit(f"lda #{load_system_constants()[command]}")
    template.call_runtime("transfer_block")


def _format_values(template: Template, *arguments: Expression) -> list[str]:
    return [template.format_byte(resolve_value(template.context, argument)) for argument in arguments]


def _emit_pos(template: Template, x: Expression, y: Expression) -> None:
    column, (row,) = resolve_value(template.context, x), _format_values(template, y)
    template.context.record_feature("cursor")
    for index in range(2):
        template.emit(f"lda {template.format_byte(column, index)}", f"sta {template.format_system('COLCRS', index)}")
    template.emit(f"lda {row}", f"sta {template.format_system('ROWCRS')}")


def _emit_drawing(routine: str, template: Template, x: Expression, y: Expression) -> None:
    emit_word_call(routine, template, x, y)
    template.context.record_feature("cursor")
    template.context.record_feature("input and output")


def _emit_locate(template: Template, result: Expression) -> None:
    target = resolve_scalar_target(template.context, result)
    template.context.record_feature("input and output")
    template.call_runtime("read_pixel")
    template.emit(f"sta {template.format_byte(target)}")
    if target.width == 2:
        template.emit("lda #0", f"sta {template.format_byte(target, 1)}")


def _emit_color(template: Template, colour: Expression) -> None:
    template.emit(f"lda {_format_values(template, colour)[0]}", f"sta {template.format_runtime('PEN')}")
    template.context.record_feature("cursor")


def _emit_setcol(template: Template, *arguments: Expression) -> None:
    register, hue, luminance = _format_values(template, *arguments)
    template.emit(f"ldx {register}", f"lda {hue}", *["asl @"] * 4, f"ora {luminance}")
    template.emit(f"sta {template.format_system('COLOR0')},x")


def _emit_sound(template: Template, *arguments: Expression) -> None:
    voice, pitch, distortion, volume = _format_values(template, *arguments)
    template.emit(f"lda {voice}", "asl @", "tax", f"lda {pitch}", f"sta {template.format_system('AUDF1')},x")
    template.emit(f"lda {distortion}", *["asl @"] * 5, f"ora {volume}", f"sta {template.format_system('AUDC1')},x")


def _emit_sync(template: Template, line_count: Expression) -> None:
    count = resolve_as(template.context, line_count, Number)
    if count.value > BYTE_MAX:
        raise ExtensionSyntaxError
    template.emit(*[f"sta {template.format_system('WSYNC')}"] * count.value)


COMMANDS: dict[str, tuple[int | None, CommandEmitter]] = {
    "PRINT": (None, partial(_emit_print, 0)),
    "LPT": (None, partial(_emit_print, _PRINTER_CHANNEL_OFFSET)),
    "INPUT": (None, _emit_input),
    "OPEN": (4, _emit_open),
    "CLOSE": (1, _emit_close),
    "BGET": (3, partial(_emit_block_transfer, "CIO_GET_BYTES")),
    "BPUT": (3, partial(_emit_block_transfer, "CIO_PUT_BYTES")),
    "POS": (2, _emit_pos),
    "PLOT": (2, partial(_emit_drawing, "plot_point")),
    "DRAW": (2, partial(_emit_drawing, "draw_line")),
    "LOCATE": (1, _emit_locate),
    "COLOR": (1, _emit_color),
    "SETCOL": (3, _emit_setcol),
    "SOUND": (4, _emit_sound),
    "SYNC": (1, _emit_sync),
}
