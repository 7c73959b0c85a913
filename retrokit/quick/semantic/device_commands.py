"""Checks the commands for text, files, graphics and sound."""

from retrokit.quick.parser import ast
from retrokit.quick.parser.ast import Expression
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import assignments, expressions
from retrokit.quick.semantic.builtin_functions import check_channel
from retrokit.quick.semantic.constant_folding import CONST_ZERO, extract_high_byte, extract_low_byte, fold_binary
from retrokit.quick.semantic.context import CheckContext, get_system_address
from retrokit.quick.semantic.memory_commands import CommandChecker, check_byte_value
from retrokit.quick.semantic.runtime_library import load_system_constants
from retrokit.quick.semantic.symbols import Value
from retrokit.quick.semantic.typed_tree import Assign, Const, MemoryAccess, VariableAccess, iterate_symbols
from retrokit.source.diagnostics import SourceError

_PRINTER_CHANNEL = Const(5 * 16)
_END_OF_LINE = b"\x9b"


def _emit_system_store(
    context: CheckContext, name: str, value: Value, offset: Value = CONST_ZERO, width: int = 1
) -> None:
    context.block.append(
        Assign(context.location, MemoryAccess(fold_binary("+", offset, get_system_address(name)), width), value)
    )


def _check_bit_field(context: CheckContext, expression: Expression, mask: int, shift: int = 0) -> Value:
    return fold_binary("<<", fold_binary("&", expressions.check_value(context, expression), Const(mask)), Const(shift))


def _emit_io_call(
    context: CheckContext, routine: str, channel: Value, word: Value | None = None, **variables: Value
) -> None:
    """Emit a call of the runtime `routine`, with the IOCB offset `channel` in Y and `word` in A and X."""
    context.record_feature("input and output")
    if word is None:
        context.call_runtime(routine, None, None, channel, **variables)
    else:
        word = word if isinstance(word, VariableAccess) else context.evaluate_once(word)
        context.call_runtime(routine, extract_low_byte(word), extract_high_byte(word), channel, **variables)


def _emit_transfer(context: CheckContext, command: str, channel: Value, address: Value, count: Value) -> None:
    context.record_feature("input and output")
    code, reads = Const(load_system_constants()[command]), address if command == "CIO_PUT_BYTES" else None
    context.call_runtime("transfer", code, None, channel, reads=reads, source=address, count=count)


def _make_print_checker(channel: Value) -> CommandChecker:
    def emit_text(context: CheckContext, text: bytes) -> None:
        if b"\0" in text:
            _emit_transfer(context, "CIO_PUT_BYTES", channel, context.intern_data(tuple(text)), Const(len(text)))
        elif text == _END_OF_LINE:
            _emit_io_call(context, "end_line", channel)
        elif text:
            _emit_io_call(context, "print_text", channel, context.intern_data((*text, 0)))

    def check_print(context: CheckContext, statement: ast.Command) -> None:
        pending_text = b""
        for item in statement.arguments:
            with context.diagnostics:
                if text := expressions.evaluate_text(context, item):
                    pending_text += text.characters
                    continue
                emit_text(context, pending_text)
                pending_text, context.last_result = b"", None
                _check_print_item(context, channel, item)
        emit_text(context, pending_text if statement.omits_newline else pending_text + _END_OF_LINE)

    return check_print


def _check_print_item(context: CheckContext, channel: Value, item: Expression) -> None:
    view = expressions.find_array(context, item)
    if view and view.array.width == 1:
        _emit_io_call(context, "print_array", channel, view.address, reads=view.address, count=view.size)
        return
    result = expressions.require_word_range(expressions.check_expression(context, item), item)
    is_signed = result.is_signed if result.exact is None else result.exact < 0
    _emit_io_call(context, "print_signed" if is_signed else "print_number", channel, left=result.value)


def _check_input(context: CheckContext, result: Expression) -> None:
    _, lvalue, view = assignments.check_target(context, result)
    if lvalue is None:
        assert view
        _emit_io_call(context, "input_text", CONST_ZERO, source=view.address, count=view.size)
    else:
        _emit_io_call(context, "input_number", CONST_ZERO)
        _emit_result_store(context, lvalue, VariableAccess(context.program.runtime.get_variable("LEFT")))


def _emit_result_store(context: CheckContext, lvalue: VariableAccess | MemoryAccess, result: Value) -> None:
    """Emit a store of `result` to `lvalue`, whose address computation may clobber the variable that holds `result`."""
    is_computed = isinstance(lvalue, MemoryAccess) and not lvalue.address.is_link_constant
    context.block.append(Assign(context.location, lvalue, context.evaluate_once(result) if is_computed else result))


def _check_open(
    context: CheckContext, channel: Expression, mode: Expression, option: Expression, name: Expression
) -> None:
    offset = check_channel(context, channel)
    auxiliary = fold_binary(
        "|", check_byte_value(context, mode), fold_binary("<<", check_byte_value(context, option), Const(8))
    )
    if text := expressions.evaluate_text(context, name):
        address = context.intern_data(tuple(text.characters + _END_OF_LINE))
        _emit_io_call(context, "open", offset, source=address, count=auxiliary)
    elif (name_value := expressions.check_expression(context, name)).value.max_value <= 0xFF:
        raise SourceError.from_location(
            get_start_location(name), 'expected the name of a file, such as "D:SCORES.DAT", or an array'
        )
    else:
        _emit_io_call(context, "open_named", offset, reads=name_value.value, source=name_value.value, count=auxiliary)


def _check_close(context: CheckContext, channel: Expression) -> None:
    _emit_io_call(context, "close", check_channel(context, channel))


def _make_block_transfer_checker(command: str) -> CommandChecker:
    def check_transfer(context: CheckContext, channel: Expression, count: Expression, address_node: Expression) -> None:
        offset = check_channel(context, channel)
        size, address = (
            expressions.check_unsigned_value(context, count),
            expressions.check_unsigned_value(context, address_node),
        )
        if command == "CIO_GET_BYTES":
            context.record_absolute_write(address, size)
        _emit_transfer(context, command, offset, address, size)

    return check_transfer


def _check_pos(context: CheckContext, x: Expression, y: Expression) -> None:
    _emit_cursor_move(context, expressions.check_unsigned_value(context, x), check_byte_value(context, y))


def _emit_cursor_move(context: CheckContext, column: Value, row: Value) -> None:
    context.record_feature("cursor")
    if _may_read_cursor(row):
        row = context.evaluate_once(row)
    _emit_system_store(context, "COLCRS", column, width=2)
    _emit_system_store(context, "ROWCRS", row)


def _may_read_cursor(value: Value) -> bool:
    if isinstance(value, VariableAccess):
        return value.variable.fixed_address is not None
    if isinstance(value, MemoryAccess) and (value.is_raw or not any(iterate_symbols(value.address))):
        return True
    return any(map(_may_read_cursor, value.operands))


def _make_drawing_checker(routine: str) -> CommandChecker:
    def check_drawing(context: CheckContext, x: Expression, y: Expression) -> None:
        _check_pos(context, x, y)
        context.record_feature("input and output")
        context.call_runtime(routine)

    return check_drawing


def _check_locate(context: CheckContext, *arguments: Expression) -> None:
    *position, result = arguments
    coordinates = (
        (expressions.check_unsigned_value(context, position[0]), check_byte_value(context, position[1]))
        if position
        else None
    )
    lvalue = assignments.check_scalar_target(context, result)[1]
    if coordinates:
        _emit_cursor_move(context, *coordinates)
    context.record_feature("input and output")
    context.call_runtime("locate")
    _emit_result_store(context, lvalue, extract_low_byte(VariableAccess(context.program.runtime.get_variable("LEFT"))))


def _check_color(context: CheckContext, colour: Expression) -> None:
    context.record_feature("cursor")
    context.block.append(
        Assign(
            context.location,
            VariableAccess(context.program.runtime.get_variable("PEN")),
            check_byte_value(context, colour),
        )
    )


def _check_setcol(context: CheckContext, register: Expression, hue: Expression, luminance: Expression) -> None:
    offset = check_byte_value(context, register)
    _emit_system_store(
        context,
        "COLOR0",
        fold_binary("|", _check_bit_field(context, hue, 15, 4), _check_bit_field(context, luminance, 15)),
        offset,
    )


def _check_sound(
    context: CheckContext, voice: Expression, pitch: Expression, distortion: Expression, volume: Expression
) -> None:
    offset = _check_bit_field(context, voice, 3, 1)
    frequency = check_byte_value(context, pitch)
    control = fold_binary("|", _check_bit_field(context, distortion, 7, 5), _check_bit_field(context, volume, 31))
    offset = context.evaluate_once(offset)
    context.record_feature("sound")
    _emit_system_store(context, "AUDF1", frequency, offset)
    _emit_system_store(context, "AUDC1", control, offset)


def emit_sound_setup(context: CheckContext) -> None:
    """Emit the POKEY initialization that a program with SOUND runs first."""
    _emit_system_store(context, "AUDCTL", Const(0))
    _emit_system_store(context, "SKCTL", Const(3))


COMMANDS: dict[str, tuple[str, CommandChecker]] = {
    "PRINT": ("...", _make_print_checker(CONST_ZERO)),
    "LPT": ("...", _make_print_checker(_PRINTER_CHANNEL)),
    "INPUT": ("variable", _check_input),
    "POS": ("x,y", _check_pos),
    "OPEN": ("channel,aux1,aux2,name", _check_open),
    "CLOSE": ("channel", _check_close),
    "BGET": ("channel,count,address", _make_block_transfer_checker("CIO_GET_BYTES")),
    "BPUT": ("channel,count,address", _make_block_transfer_checker("CIO_PUT_BYTES")),
    "SETCOL": ("register,hue,luminance", _check_setcol),
    "COLOR": ("colour", _check_color),
    "PLOT": ("x,y", _make_drawing_checker("plot")),
    "DRAW": ("x,y", _make_drawing_checker("draw")),
    "LOCATE": ("result|x,y,result", _check_locate),
    "CHARSET": ("page", lambda context, page: _emit_system_store(context, "CHBAS", check_byte_value(context, page))),
    "SOUND": ("voice,pitch,distortion,volume", _check_sound),
    "SYNC": ("lines", lambda context, lines: context.emit_primitive("sync", check_byte_value(context, lines))),
}
