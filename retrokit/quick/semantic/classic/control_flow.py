"""IF, WHILE and REPEAT, as comparisons and jumps."""

from collections.abc import Callable

from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import COMPARISONS, get_start_location
from retrokit.quick.semantic.classic.operands import (
    Element,
    ExtensionSyntaxError,
    Number,
    Scalar,
    resolve_operand,
)
from retrokit.quick.semantic.classic.template import Template
from retrokit.quick.semantic.classic.transfers import WORD_ARGUMENTS, emit_argument
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.symbols import Label
from retrokit.quick.semantic.typed_tree import LabelDefinition, LoopLabels
from retrokit.source.diagnostics import SourceError

type BlockChecker = Callable[[CheckContext, ast.Block], None]
type _Comparand = Number | Scalar | Element

# After CMP, these branch to @TRUE, or else reach @FALSE.
_BRANCHES = {
    "=": ("beq @TRUE",),
    "<>": ("bne @TRUE",),
    "<": ("bcc @TRUE",),
    ">=": ("bcs @TRUE",),
    ">": ("beq @FALSE", "bcs @TRUE"),
    "<=": ("beq @TRUE", "bcc @TRUE"),
}
_FALSE_RESULT_CYCLES = 7  # the extra time that V2.0 takes to decode a false result of its comparison routine


def check_if(context: CheckContext, statement: ast.IfStatement, check_block: BlockChecker) -> None:
    """Emit `statement`, whose blocks are checked by `check_block`."""
    if len(statement.branches) > 1:
        raise ExtensionSyntaxError
    location, condition, body = statement.branches[0]
    else_label = end_label = _create_label(context)
    _build_test(context, location, condition, else_label).finish()
    check_block(context, body)
    if statement.else_body:
        end_label = _create_label(context)
        _emit_jump(context, context.location, end_label)
        context.block.append(LabelDefinition(location, else_label))
        check_block(context, statement.else_body)
    context.block.append(LabelDefinition(location, end_label))


def check_while(context: CheckContext, statement: ast.WhileStatement, check_block: BlockChecker) -> None:
    """Emit `statement`, whose body is checked by `check_block`."""
    labels = LoopLabels(_create_label(context), _create_label(context))
    test = _build_test(context, statement.location, statement.condition, labels.break_label)
    context.block.append(LabelDefinition(statement.location, labels.continue_label))
    test.finish()
    _check_loop_body(context, statement.body, labels, check_block)
    _emit_jump(context, statement.location, labels.continue_label)
    context.block.append(LabelDefinition(statement.location, labels.break_label))


def check_repeat(context: CheckContext, statement: ast.RepeatStatement, check_block: BlockChecker) -> None:
    """Emit `statement`, whose body is checked by `check_block`."""
    start_label, labels = _create_label(context), LoopLabels(_create_label(context), _create_label(context))
    location = get_start_location(statement.until)
    test = _build_test(context, location, statement.until, start_label)
    context.block.append(LabelDefinition(statement.location, start_label))
    _check_loop_body(context, statement.body, labels, check_block)
    context.block.append(LabelDefinition(location, labels.continue_label))
    test.finish()
    context.block.append(LabelDefinition(location, labels.break_label))


def _check_loop_body(context: CheckContext, body: ast.Block, labels: LoopLabels, check_block: BlockChecker) -> None:
    context.loops.append(labels)
    check_block(context, body)
    context.loops.pop()


def _create_label(context: CheckContext) -> Label:
    assert context.routine
    return Label(context.routine, is_opaque=True)


def _emit_jump(context: CheckContext, location: Location, label: Label) -> None:
    context.start_statement(location)
    template = Template(context)
    template.emit(f"jmp {template.format_label(label)}")
    template.finish()


def _build_test(context: CheckContext, location: Location, condition: ast.Expression, false_label: Label) -> Template:
    """Return the unfinished code that jumps to `false_label` unless `condition` is true."""
    if not isinstance(condition, ast.OperatorExpression) or condition.operator not in COMPARISONS:
        raise ExtensionSyntaxError
    assert condition.left is not None
    context.start_statement(location)
    left, right = _resolve_comparand(context, condition.left), _resolve_comparand(context, condition.right)
    template = Template(context)
    is_inline = False
    match left, right:
        case (Scalar(width=1) as left, (Scalar(width=1) | Number(width=1)) as right) if (
            not context.program.dialect.has_signed_bytes
        ):
            template.emit(f"lda {template.format_byte(left)}", f"cmp {template.format_byte(right)}")
            is_inline = True
        case _:
            for operand, offset in zip((left, right), WORD_ARGUMENTS, strict=False):
                emit_argument(template, operand, offset)
            template.call_runtime("compare_bytes" if _is_byte_comparison(left, right) else "compare_words")
    template.emit(*_BRANCHES[condition.operator], "@FALSE:")
    template.emit_delay(0 if is_inline else _FALSE_RESULT_CYCLES)
    template.emit(f"jmp {template.format_label(false_label)}", "@TRUE:")
    return template


def _resolve_comparand(context: CheckContext, expression: ast.Expression) -> _Comparand:
    try:
        operand = resolve_operand(context, expression)
    except SourceError:
        raise ExtensionSyntaxError from None  # the general checker reports it, and still checks the body
    if not isinstance(operand, Number | Scalar | Element):
        raise ExtensionSyntaxError
    return operand


def _is_byte_comparison(left: _Comparand, right: _Comparand) -> bool:
    """Return whether V2.0 ignores the high bytes of `left` and `right`, as it does if either is a BYTE variable."""
    match left, right:
        case (Scalar(width=1), _) | (_, Scalar(width=1)) | (Element(), Number()) | (Number(), Element()):
            return True
    return False
