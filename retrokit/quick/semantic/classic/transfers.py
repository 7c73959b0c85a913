"""Assignments, and the PROC calls and runtime arguments that follow the same rules."""

from retrokit.quick.parser import ast
from retrokit.quick.semantic import calls
from retrokit.quick.semantic.classic.operands import (
    Element,
    ExtensionSyntaxError,
    Number,
    Operand,
    Scalar,
    Text,
    WholeArray,
    make_variable_operand,
    resolve_operand,
    resolve_scalar_target,
    resolve_target,
)
from retrokit.quick.semantic.classic.template import Template

# Offsets in the runtime's ARGUMENTS: four bytes, then three words.
BYTE_ARGUMENTS = (0, 1, 2, 3)
WORD_ARGUMENTS = (4, 6, 8)


def emit_assignment(template: Template, statement: ast.Assignment) -> None:
    """Emit `statement`, which is `target=operand`, or `V+` or `V-` for a BYTE."""
    context = template.context
    if not statement.operator:
        emit_transfer(template, resolve_operand(context, statement.value), resolve_target(context, statement.target))
        return
    target = resolve_scalar_target(context, statement.target)
    if statement.operator not in ("+", "-") or target.width != 1 or resolve_operand(context, statement.value) != (1, 1):
        raise ExtensionSyntaxError
    template.emit(f"{'inc' if statement.operator == '+' else 'dec'} {template.format_byte(target)}")


def emit_procedure_call(template: Template, call: ast.ProcedureCall) -> None:
    """Emit `call`, with the copies of its IN and OUT arguments. V2.0 ignores any further arguments."""
    context = template.context
    routine = calls.resolve_callee(context, call)
    parameter_count = len(routine.inputs) + len(routine.outputs)
    has_aggregates = any(parameter.records or parameter.referent for parameter in (*routine.inputs, *routine.outputs))
    if len(call.arguments) < parameter_count or has_aggregates:
        raise ExtensionSyntaxError
    if len(call.arguments) > parameter_count:
        context.diagnostics.add_warning(
            call.location, f".{call.name} has too many arguments; those past {parameter_count} are ignored, as in V2.0"
        )
    for parameter, argument in zip(routine.inputs, call.arguments, strict=False):
        emit_transfer(template, resolve_operand(context, argument), make_variable_operand(parameter))
    template.emit_call(routine)
    for parameter, argument in zip(routine.outputs, call.arguments[len(routine.inputs) :], strict=False):
        emit_transfer(template, make_variable_operand(parameter), resolve_target(context, argument))


def emit_argument(template: Template, source: ast.Expression | Operand, offset: int) -> None:
    """Emit a copy of `source` to the byte or word at `offset` in the runtime's ARGUMENTS."""
    if not isinstance(source, Number | Scalar | Element | WholeArray | Text):
        source = resolve_operand(template.context, source)
    emit_transfer(template, source, get_argument(template, offset))


def get_argument(template: Template, offset: int) -> Scalar:
    """Return the byte or word at `offset` in the runtime's ARGUMENTS."""
    return template.get_runtime_operand("ARGUMENTS", offset, 1 if offset in BYTE_ARGUMENTS else 2)


def emit_transfer(template: Template, source: Operand, target: Scalar | Element | WholeArray) -> None:
    """Emit a copy of `source` to `target`. Raises ExtensionSyntaxError if V2.0 rejects that pair of types."""
    match source, target:
        case Number(width=2), Scalar(width=1):
            raise ExtensionSyntaxError
        case ((Number() | Scalar()) as source, Scalar() as target):
            for index in range(target.width):
                template.emit(
                    f"lda {template.format_byte(source, index)}", f"sta {template.format_byte(target, index)}"
                )
        case ((Number() | Scalar()) as source, Element() as target):
            offset, array = _prepare_offset(template, target), template.format_address(target.address)
            template.emit(f"lda {template.format_byte(source)}", f"ldx {offset}", f"sta {array},x")
            if source.width == 2:
                template.emit("inx", f"lda {template.format_byte(source, 1)}", f"sta {array},x")
        case Element() as source, Scalar() as target:
            offset, array = _prepare_offset(template, source), template.format_address(source.address)
            template.emit(f"ldx {offset}", f"lda {array},x", f"sta {template.format_byte(target)}")
            if target.width == 2:
                template.emit("inx", f"lda {array},x", f"sta {template.format_byte(target, 1)}")
        case Element() as source, Element() as target:
            _emit_element_copy(template, source, target)
        case WholeArray() as source, Element() as target:
            template.emit(f"ldx {_prepare_offset(template, target)}", "ldy #0")
            _emit_copy_loop(template, source, target, "y", source.size)
        case WholeArray() as source, WholeArray() as target:
            template.emit("ldx #0")
            _emit_copy_loop(template, source, target, "x", min(source.size, target.size))
        case Text() as source, WholeArray() as target:
            address = template.format_address(target.address)
            template.emit(f"lda #<{address}", f"ldx #>{address}")
            template.call_runtime("store_inline_text", (*source.characters[: target.size - 1], 0))
        case _:
            raise ExtensionSyntaxError


def _prepare_offset(template: Template, element: Element) -> str:
    """Return the assembly operand of the offset of `element`. V2.0 passes a constant offset through memory."""
    if isinstance(element.offset, Scalar):
        return template.format_byte(element.offset)
    template.emit(f"lda {template.format_byte(element.offset)}", f"sta {template.format_runtime('INDEX')}")
    return template.format_runtime("INDEX")


def _emit_element_copy(template: Template, source: Element, target: Element) -> None:
    if isinstance(source.offset, Number) and isinstance(target.offset, Number) and source.offset != target.offset:
        template.context.diagnostics.add_warning(
            template.context.location,
            f"with two constant indexes, V2.0 uses {source.offset.value} for both; copy through a variable",
        )
    target_offset, source_offset = _prepare_offset(template, target), _prepare_offset(template, source)
    template.emit(f"ldy {source_offset}", f"ldx {target_offset}", f"lda {template.format_address(source.address)},y")
    template.emit(f"sta {template.format_address(target.address)},x")


def _emit_copy_loop(
    template: Template, source: WholeArray, target: Element | WholeArray, source_register: str, size: int
) -> None:
    loop = template.create_local_label()
    template.emit(f"{loop}:", f"lda {template.format_address(source.address)},{source_register}")
    template.emit(f"sta {template.format_address(target.address)},x", "inx", *["iny"] * (source_register == "y"))
    template.emit(f"cp{source_register} #{size}", f"bne {loop}")
