"""The commands for arithmetic, memory, machine code and interrupts."""

from collections.abc import Callable
from functools import partial

from retrokit.quick.parser import ast
from retrokit.quick.parser.ast import Expression
from retrokit.quick.semantic import builtin_commands
from retrokit.quick.semantic.classic.operands import (
    ExtensionSyntaxError,
    Number,
    Scalar,
    WholeArray,
    resolve_operand,
    resolve_scalar_target,
    resolve_target,
    resolve_value,
)
from retrokit.quick.semantic.classic.template import Template
from retrokit.quick.semantic.classic.transfers import WORD_ARGUMENTS, emit_argument, emit_transfer, get_argument
from retrokit.quick.semantic.constant_folding import extract_high_byte, extract_low_byte
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.initializers import ElementKind, InitializerEvaluator
from retrokit.quick.semantic.symbols import BYTE_MAX, Value
from retrokit.quick.semantic.typed_tree import Address, Const

type CommandEmitter = Callable[..., None]

SAVED_ZERO_PAGE = range(0x82, 0xAC)  # what ZPUSH saves: not the pointer of PEEK and POKE at $80
PUSH_INSTRUCTIONS = ("pha", "tya", "pha", "txa", "pha")
PULL_INSTRUCTIONS = ("pla", "tax", "pla", "tay", "pla")
_SAVED_ARGUMENT_COUNT = 12


def _emit_bytewise(
    instructions: tuple[str, ...], template: Template, first: Expression, second: Expression, result: Expression
) -> None:
    """Emit ADD, SUB, AND, OR or EOR. `instructions` is the mnemonic, after any that sets up the carry."""
    left, right = resolve_value(template.context, first), resolve_value(template.context, second)
    target = resolve_scalar_target(template.context, result)
    *carry_setup, mnemonic = instructions
    template.emit(*carry_setup)
    for index in range(target.width):
        template.emit(f"lda {template.format_byte(left, index)}", f"{mnemonic} {template.format_byte(right, index)}")
        template.emit(f"sta {template.format_byte(target, index)}")


def _emit_runtime_operation(
    routine: str, template: Template, first: Expression, second: Expression, result: Expression
) -> None:
    emit_word_call(routine, template, first, second)
    emit_transfer(template, get_argument(template, WORD_ARGUMENTS[2]), resolve_target(template.context, result))


def emit_word_call(routine: str, template: Template, *arguments: Expression) -> None:
    """Emit a call of the runtime's `routine`, with `arguments` in the words of ARGUMENTS."""
    for argument, offset in zip(arguments, WORD_ARGUMENTS, strict=False):
        emit_argument(template, argument, offset)
    template.call_runtime(routine)


def _emit_shift(
    instructions: tuple[str, ...], width: int, delay_cycles: int, template: Template, subject: Expression
) -> None:
    target = resolve_scalar_target(template.context, subject)
    if target.width < width:
        raise ExtensionSyntaxError
    low, high = template.format_byte(target), template.format_byte(target, 1)
    template.emit(*(instruction.format(low=low, high=high) for instruction in instructions))
    template.emit_delay(delay_cycles)


def _emit_asrb(template: Template, subject: Expression) -> None:
    _emit_shift(("lda {low}", "and #$80", "sta {low}"), 1, 14, template, subject)
    template.context.diagnostics.add_warning(template.context.location, "ASRB keeps only the sign bit, as in V2.0")


def _load_pointer(template: Template, address: Expression) -> str:
    """Emit a copy of `address` to the pointer of PEEK and POKE, and return the operand that accesses through it."""
    source = resolve_value(template.context, address)
    for index in range(2):
        template.emit(f"lda {template.format_byte(source, index)}", f"sta {template.format_runtime('POINTER', index)}")
    template.emit("ldy #0")
    return f"({template.format_runtime('POINTER')}),y"


def _emit_poke(width: int, template: Template, address: Expression, value: Expression) -> None:
    source, access = resolve_value(template.context, value), _load_pointer(template, address)
    for index in range(width):
        template.emit(*["iny"] * index, f"lda {template.format_byte(source, index)}", f"sta {access}")


def _emit_peek(width: int, template: Template, address: Expression, result: Expression) -> None:
    """Emit PEEK or DPEEK. PEEK leaves the high byte of a WORD `result` unchanged."""
    target, access = resolve_scalar_target(template.context, result), _load_pointer(template, address)
    if target.width < width:
        raise ExtensionSyntaxError
    for index in range(width):
        template.emit(*["iny"] * index, f"lda {access}", f"sta {template.format_byte(target, index)}")


def _is_in_handler(template: Template) -> bool:
    return bool(template.context.routine and template.context.routine.kind in ("vbi", "dli"))


def _emit_clr(template: Template, page: Expression, page_count: Expression) -> None:
    """Emit CLR. Like PLAYER, it needs no ZPUSH in an INTER routine, so there it uses a pointer of its own."""
    name = "HANDLER_POINTER" if _is_in_handler(template) else "TARGET"
    low, high = template.format_runtime(name), template.format_runtime(name, 1)
    first, count = (template.format_byte(resolve_value(template.context, side)) for side in (page, page_count))
    template.emit(f"lda {first}", f"sta {high}", f"ldx {count}", "lda #0", f"sta {low}", "tay")
    template.emit("@CLEAR:", f"sta ({low}),y", "iny", "bne @CLEAR", f"inc {high}", "dex", "bne @CLEAR")


def _emit_player(template: Template, page: Expression, row: Expression, count: Expression, source: Expression) -> None:
    context, is_in_handler = template.context, _is_in_handler(template)
    pointer = template.get_runtime_operand("HANDLER_POINTER" if is_in_handler else "SOURCE", width=2)
    emit_transfer(template, resolve_value(context, source), pointer)
    for load, argument in (("lda", page), ("ldy", row), ("ldx", count)):
        template.emit(f"{load} {template.format_byte(resolve_value(context, argument))}")
    template.call_runtime("copy_player_in_handler" if is_in_handler else "copy_player")


def _resolve_address(context: CheckContext, expression: ast.Item) -> Value:
    """Return the number `expression`, or the address of the variable that it names: V2.0 does not read the variable."""
    operand = resolve_operand(context, expression)
    if isinstance(operand, Number):
        return Const(operand.value)
    if not isinstance(operand, Scalar | WholeArray):
        raise ExtensionSyntaxError
    return operand.address


def _evaluate_list(context: CheckContext, items: ast.ItemList, kind: ElementKind) -> tuple[int | Value, ...]:
    """Return the bytes of `items`. A variable gives its address, one byte in zero page.

    A high byte of 0 is omitted, even with `!`. So is that of -128 to -1, until the list has had a `!`.
    """
    has_wide_marker = False
    content: list[int | Value] = []
    for item in items.items:
        with context.diagnostics:
            try:
                address, operand = _resolve_address(context, item), resolve_operand(context, item)
            except ExtensionSyntaxError:
                content += InitializerEvaluator(context, kind).evaluate_item(ast.ItemList(item.location, (item,)))
                continue
            literal = item.right if isinstance(item, ast.OperatorExpression) else item
            has_wide_marker |= isinstance(literal, ast.NumberLiteral) and literal.is_wide
            is_short_number = isinstance(operand, Number) and operand.width == 1 and not has_wide_marker
            width = 1 if is_short_number or address.max_value <= BYTE_MAX else 2
            halves = (extract_low_byte(address), extract_high_byte(address))[:width]
            content += (half.number if isinstance(half, Const) else half for half in halves)
    return tuple(content)


def _emit_data(template: Template, statement: ast.Command) -> None:
    if len(statement.arguments) != 1 or not statement.items:
        raise ExtensionSyntaxError
    address = template.format_address(_resolve_address(template.context, statement.arguments[0]))
    template.emit(f"lda #<{address}", f"ldx #>{address}")
    template.call_runtime("store_inline_data", _evaluate_list(template.context, statement.items, "untyped"))


def _emit_inline(template: Template, statement: ast.Command) -> None:
    assert statement.items
    template.context.record_feature("foreign code")
    template.emit_data(_evaluate_list(template.context, statement.items, "code"))


def _emit_machine_call(template: Template, a: Expression, x: Expression, y: Expression, address: Expression) -> None:
    for load, argument in (("lda", a), ("ldx", x), ("ldy", y)):
        template.emit(f"{load} {template.format_byte(resolve_value(template.context, argument))}")
    template.emit_foreign_call(_resolve_address(template.context, address))
    template.context.record_feature("foreign code")


def _emit_register_store(instructions: tuple[str, ...], template: Template, result: Expression) -> None:
    target = template.format_byte(resolve_scalar_target(template.context, result))
    template.emit(*instructions[:-1], f"{instructions[-1]} {target}")


def _emit_jump(template: Template, number: Expression) -> None:
    template.emit(f"jmp {template.format_label(builtin_commands.resolve_jump_label(template.context, number))}")


def _emit_sign_mode(is_signed: bool, template: Template) -> None:
    template.context.is_sign_mode = is_signed
    template.context.record_feature("sign mode")
    template.emit(f"lda #{int(is_signed)}", f"sta {template.format_runtime('SIGN_MODE')}")


def _emit_vbi(template: Template, name: Expression) -> None:
    handler = template.format_address(Address(builtin_commands.resolve_handler(template.context, name, "vbi")))
    template.emit(f"ldy #<{handler}", f"ldx #>{handler}")
    template.call_runtime("install_vbi")


def _emit_dli(template: Template, name: Expression) -> None:
    handler = template.format_address(Address(builtin_commands.resolve_handler(template.context, name, "dli")))
    template.emit(f"ldy #<{handler}", f"ldx #>{handler}")
    template.call_runtime("install_dli")


def _emit_block_copy(template: Template, source: str, target: str, size: int) -> None:
    template.emit(f"ldy #{size - 1}", "@COPY:", f"lda {source},y", f"sta {target},y", "dey", "bpl @COPY")


def _emit_zpush(template: Template) -> None:
    buffer = template.format_runtime("SAVED_ZERO_PAGE")
    _emit_block_copy(template, str(SAVED_ZERO_PAGE.start), buffer, len(SAVED_ZERO_PAGE))


def _emit_zpull(template: Template) -> None:
    buffer = template.format_runtime("SAVED_ZERO_PAGE")
    _emit_block_copy(template, buffer, str(SAVED_ZERO_PAGE.start), len(SAVED_ZERO_PAGE))


def _emit_ipush(template: Template) -> None:
    buffer = template.format_runtime("SAVED_ARGUMENTS")
    _emit_block_copy(template, template.format_runtime("ARGUMENTS"), buffer, _SAVED_ARGUMENT_COUNT)
    for address in SAVED_ZERO_PAGE[:3]:  # includes the COLOR and the SIGN mode
        template.emit(f"lda {address}", "pha")


def _emit_ipull(template: Template) -> None:
    buffer = template.format_runtime("SAVED_ARGUMENTS")
    _emit_block_copy(template, buffer, template.format_runtime("ARGUMENTS"), _SAVED_ARGUMENT_COUNT)
    for address in reversed(SAVED_ZERO_PAGE[:3]):
        template.emit("pla", f"sta {address}")


# Maps a name to its argument count and emitter. With None, the emitter receives the whole statement.
COMMANDS: dict[str, tuple[int | None, CommandEmitter]] = {
    "ADD": (3, partial(_emit_bytewise, ("clc", "adc"))),
    "SUB": (3, partial(_emit_bytewise, ("sec", "sbc"))),
    "AND": (3, partial(_emit_bytewise, ("and",))),
    "OR": (3, partial(_emit_bytewise, ("ora",))),
    "EOR": (3, partial(_emit_bytewise, ("eor",))),
    "MULT": (3, partial(_emit_runtime_operation, "multiply_arguments")),
    "DIV": (3, partial(_emit_runtime_operation, "divide_arguments")),
    "ASLB": (1, partial(_emit_shift, ("asl {low}",), 1, 0)),
    "ASLW": (1, partial(_emit_shift, ("asl {low}", "rol {high}"), 2, 0)),
    "LSRB": (1, partial(_emit_shift, ("lsr {low}",), 1, 0)),
    "LSRW": (1, partial(_emit_shift, ("lsr {high}", "ror {low}"), 2, 0)),
    "ASRB": (1, _emit_asrb),
    "ASRW": (1, partial(_emit_shift, ("lda {high}", "cmp #$80", "ror {high}", "ror {low}", "lda {high}"), 2, 12)),
    "POKE": (2, partial(_emit_poke, 1)),
    "DPOKE": (2, partial(_emit_poke, 2)),
    "PEEK": (2, partial(_emit_peek, 1)),
    "DPEEK": (2, partial(_emit_peek, 2)),
    "CLR": (2, _emit_clr),
    "PLAYER": (4, _emit_player),
    "BMOVE": (3, partial(emit_word_call, "move_block")),
    "FMOVE": (3, partial(emit_word_call, "move_forward")),
    "DATA": (None, _emit_data),
    "INLINE": (None, _emit_inline),
    "CALL": (4, _emit_machine_call),
    "REGA": (1, partial(_emit_register_store, ("sta",))),
    "REGX": (1, partial(_emit_register_store, ("stx",))),
    "REGY": (1, partial(_emit_register_store, ("sty",))),
    "REGP": (1, partial(_emit_register_store, ("php", "pla", "sta"))),
    "JUMP": (1, _emit_jump),
    "SIGN": (0, partial(_emit_sign_mode, True)),
    "UNSIGN": (0, partial(_emit_sign_mode, False)),
    "VBI": (1, _emit_vbi),
    "DLI": (1, _emit_dli),
    "PUSH": (0, lambda template: template.emit(*PUSH_INSTRUCTIONS)),
    "PULL": (0, lambda template: template.emit(*PULL_INSTRUCTIONS)),
    "ZPUSH": (0, _emit_zpush),
    "ZPULL": (0, _emit_zpull),
    "IPUSH": (0, _emit_ipush),
    "IPULL": (0, _emit_ipull),
}
