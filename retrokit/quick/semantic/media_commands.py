"""Checks the commands for screen rectangles, the mouse and sampled sound."""

from retrokit.quick.parser.ast import Expression
from retrokit.quick.semantic import expressions
from retrokit.quick.semantic.constant_folding import extract_high_byte
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.memory_commands import CommandChecker, check_byte_value
from retrokit.quick.semantic.typed_tree import Const

_MOUSE_POSITION_ADDRESS = Const(178)


def _check_cut(
    context: CheckContext, x1: Expression, y1: Expression, x2: Expression, y2: Expression, address: Expression
) -> None:
    left, top = expressions.check_unsigned_value(context, x1), check_byte_value(context, y1)
    right, bottom = expressions.check_unsigned_value(context, x2), check_byte_value(context, y2)
    buffer = expressions.check_unsigned_value(context, address)
    context.call_runtime("cut", None, bottom, top, count=left, target=right, source=buffer)


def _check_paste(context: CheckContext, mode: Expression, x: Expression, y: Expression, address: Expression) -> None:
    keeps_screen, left = check_byte_value(context, mode), expressions.check_unsigned_value(context, x)
    top, buffer = check_byte_value(context, y), expressions.check_unsigned_value(context, address)
    context.call_runtime("paste", keeps_screen, None, top, reads=buffer, count=left, source=buffer)


def _check_mouse(context: CheckContext) -> None:
    context.record_absolute_write(_MOUSE_POSITION_ADDRESS, Const(2))
    context.call_runtime("read_mouse")


def _check_digi(context: CheckContext, speed: Expression, first: Expression, last: Expression) -> None:
    delay = check_byte_value(context, speed)
    first_page, last_page = (extract_high_byte(expressions.check_unsigned_value(context, end)) for end in (first, last))
    context.record_feature("sound")
    context.call_runtime("play_samples", delay, first_page, last_page)


COMMANDS: dict[str, tuple[str, CommandChecker]] = {
    "CUT": ("x1,y1,x2,y2,address", _check_cut),
    "PASTE": ("mode,x,y,address", _check_paste),
    "MOUSE": ("", _check_mouse),
    "DIGI": ("speed,first,last", _check_digi),
}
