"""Checks the statements of a routine, and lowers its control structures."""

from collections.abc import Iterable
from itertools import chain

from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import assignments, builtin_commands, calls, expressions, loop_bounds
from retrokit.quick.semantic.classic.statements import try_check_statement
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    extend_sign,
    fold_comparison,
    fold_logical,
    negate_condition,
)
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.initializers import evaluate_step
from retrokit.quick.semantic.inline_assembly import AssemblyNameResolver, scan_assembly
from retrokit.quick.semantic.scopes import TypedValue, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Label, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    Block,
    Bound,
    Branch,
    Condition,
    For,
    If,
    LabelDefinition,
    Loop,
    LoopLabels,
    SignExtend,
    get_address,
)
from retrokit.source.diagnostics import SourceError


def check_block(context: CheckContext, block: ast.Block) -> None:
    """Check the statements of `block`, and append their typed form to `context.block`."""
    diagnostics = context.diagnostics
    for statement in block:
        context.start_statement(statement.location)
        with diagnostics:
            if context.is_original and try_check_statement(context, statement, check_block):
                continue
            match statement:
                case ast.Assignment():
                    assignments.check_assignment(context, statement)
                case ast.Command():
                    builtin_commands.check_command(context, statement)
                case ast.IfStatement():
                    # A generator, so that a SIGN in one branch applies to the next condition.
                    branches = (
                        (location, _check_guard(context, location, test), body)
                        for location, test, body in statement.branches
                    )
                    _emit_branches(context, statement.location, branches, statement.else_body)
                case ast.ProcedureCall():
                    calls.check_call_statement(context, statement)
                case ast.ForStatement():
                    _check_for(context, statement)
                case ast.WhileStatement() | ast.RepeatStatement():
                    _check_conditional_loop(context, statement)
                case ast.SelectStatement():
                    _check_select(context, statement)
                case ast.LabelStatement():
                    context.record_feature("label")
                    context.block.append(
                        LabelDefinition(statement.location, context.program.resolve_label(context, statement.number))
                    )
                case ast.AsmStatement():
                    _check_asm(context, statement)


def _check_nested_block(context: CheckContext, block: ast.Block) -> Block:
    with context.capture_block() as inner:
        check_block(context, block)
    return inner


def _check_guard(context: CheckContext, location: Location, expression: ast.Expression) -> Condition:
    """Check the condition of an IF or a loop. After an error, return a placeholder so that the body is checked."""
    context.start_statement(location)
    with context.diagnostics:
        return expressions.check_condition(context, expression)
    return fold_comparison("=", context.create_temporary(1), CONST_ZERO)


def _emit_branches(
    context: CheckContext,
    location: Location,
    branches: Iterable[tuple[Location, Condition, ast.Block]],
    else_body: ast.Block,
) -> None:
    """Check `branches` and `else_body`, and emit an If without the unreachable ones."""
    typed_branches = []
    has_true_branch = False
    for branch_location, condition, block in chain(branches, [(location, True, else_body)]):
        if has_true_branch or condition is False:
            with context.capture_references() as references:
                body = _check_nested_block(context, block)
            if "label" not in references.features:
                continue
            context.references.merge(references)  # the branch is reachable by a JUMP
        else:
            body = _check_nested_block(context, block)
        typed_branches.append(Branch(branch_location, False if has_true_branch else condition, body))
        has_true_branch |= condition is True
    typed_else_body = typed_branches.pop().body if typed_branches and typed_branches[-1].condition is True else []
    context.block.append(If(location, typed_branches, typed_else_body))


def _check_select(context: CheckContext, statement: ast.SelectStatement) -> None:
    subject = TypedValue(context.create_temporary(2))
    with context.diagnostics:
        value = expressions.check_expression(context, statement.subject)
        if isinstance(value.value, SignExtend):
            subject = TypedValue(extend_sign(context.evaluate_once(value.value.byte)), value.is_signed)
        else:
            subject = value._replace(value=context.evaluate_once(value.value))
    case_ranges: list[tuple[int, int, Location]] = []
    branches = []
    for case in statement.cases:
        condition: Condition = False
        for bounds in case.values:
            with context.diagnostics:
                condition = fold_logical(
                    condition,
                    _check_case_range(context, statement, subject, bounds, case_ranges),
                    short_circuit_value=True,
                )
        branches.append((case.location, condition, case.body))
    case_ranges.sort()
    for (_, end, first_location), (start, _, second_location) in zip(case_ranges, case_ranges[1:], strict=False):  # noqa: RUF007
        if start <= end:
            earlier, later = sorted((first_location, second_location))
            context.diagnostics.add_error(later, f"{start} already has a CASE, on line {earlier.line}")
    _emit_branches(context, statement.location, branches, statement.else_body)


def _check_case_range(
    context: CheckContext,
    select: ast.SelectStatement,
    subject: TypedValue,
    bounds: ast.ValueRange,
    case_ranges: list[tuple[int, int, Location]],
) -> Condition:
    """Return the condition that `subject` is within `bounds`, and add the range to `case_ranges`."""
    low, high = (expressions.evaluate_constant(context, bound, "a CASE") for bound in bounds)
    if low > high:
        raise SourceError.from_location(
            get_start_location(bounds.first), f"a CASE range must start with its smaller value, not {low}"
        )
    case_ranges.append((low, high, get_start_location(bounds.first)))

    def compare_subject(operator: str, number: int) -> Condition:
        return expressions.compare_operands(
            context, operator, subject, make_constant(number), select.subject, bounds.first
        )

    if low == high:
        return compare_subject("=", low)
    if subject.exact is not None:
        return low <= subject.exact <= high
    if subject.is_signed:
        signed_max = 0x7F if context.is_sign_mode and isinstance(subject.value, SignExtend) else 0x7FFF
        high = signed_max if low <= signed_max < high else high
        return fold_logical(compare_subject(">=", low), compare_subject("<=", high), short_circuit_value=False)
    if low < 0 and subject.value.max_value <= BYTE_MAX:
        low = min(max(low, -0x80), high)
    # In unsigned order, the negative part of a range is above the positive part.
    return fold_logical(compare_subject(">=", low), compare_subject("<=", high), short_circuit_value=low < 0 <= high)


def _check_loop_body(context: CheckContext, block: ast.Block) -> tuple[Block, LoopLabels]:
    assert context.routine
    context.loops.append(LoopLabels(Label(context.routine), Label(context.routine)))
    return _check_nested_block(context, block), context.loops.pop()


def _check_conditional_loop(context: CheckContext, statement: ast.WhileStatement | ast.RepeatStatement) -> None:
    if isinstance(statement, ast.WhileStatement):
        location = statement.location
        condition = _check_guard(context, location, statement.condition)
        body, labels = _check_loop_body(context, statement.body)
    else:
        location = get_start_location(statement.until)
        body, labels = _check_loop_body(context, statement.body)
        condition = negate_condition(_check_guard(context, location, statement.until))
    context.block.append(
        Loop(
            location=location,
            condition=condition,
            is_pretest=isinstance(statement, ast.WhileStatement),
            body=body,
            labels=labels,
        )
    )


def _check_for(context: CheckContext, statement: ast.ForStatement) -> None:
    header = None
    if statement.header:
        with context.diagnostics:
            header = _check_for_header(context, statement.header)
    with context.capture_references() as references:
        body, labels = _check_loop_body(context, statement.body)
    context.references.merge(references)
    if header:
        variable, first, last, step, counter_range = header
        loop = For(
            location=statement.location,
            variable=variable,
            first=first,
            last=last,
            step=step,
            counter_range=counter_range,
            body=body,
            references=references,
            labels=labels,
            end_location=statement.end_location,
        )
        context.program.for_loops.append(loop)
        context.references.counters[loop.variable] = loop.location
        context.block.append(loop)


def _check_for_header(context: CheckContext, header: ast.LoopHeader) -> tuple[Variable, Bound, Bound, int, range]:
    """Return the counter, first bound, last bound, step and counter range of the loop `header`."""
    variable, _ = assignments.check_scalar_target(context, header.variable)
    is_signed = variable.is_signed or context.is_sign_mode
    first, exact_first = loop_bounds.check_bound(context, header.first, is_signed=is_signed)
    last, exact_last = loop_bounds.check_bound(context, header.last, is_signed=is_signed)
    bounds = [(first, header.first), (last, header.last)]
    step = evaluate_step(context, header.step)
    max_value = BYTE_MAX if variable.width == 1 else WORD_MAX
    counter_range = range(-(max_value + 1) // 2, max_value // 2 + 1) if is_signed else range(max_value + 1)
    empty_loop = variable, Bound(1), Bound(0), 1, counter_range
    upper, upper_node = bounds[step > 0]
    if (upper.exact or 0) < 0 and not is_signed and _is_difference(upper_node):
        return empty_loop
    if first.exact is not None and last.exact is not None and (last.exact - first.exact) * step < 0:
        if (
            header.step is None
            and isinstance(header.first, ast.NumberLiteral)
            and isinstance(header.last, ast.NumberLiteral)
        ):
            context.diagnostics.add_warning(context.location, "this loop never runs; to count down, add STEP -1")
        return empty_loop
    for bound, node in bounds:
        if bound.exact is not None and bound.exact not in counter_range:
            required_type = "SIGNED" if bound.exact < 0 and not is_signed else "a WORD"
            raise SourceError.from_location(
                get_start_location(node),
                f"{variable.name} cannot hold {bound.exact}; it would have to be {required_type}",
            )
    if abs(step) > max_value and header.step:
        raise SourceError.from_location(
            get_start_location(header.step), f"STEP {step} is too large for {variable.name}; the limit is {max_value}"
        )
    return variable, exact_first, exact_last, step, counter_range


def _is_difference(expression: ast.Expression) -> bool:
    """Return whether `expression` is a binary subtraction such as N-1, and not a negation such as -1."""
    return (
        isinstance(expression, ast.OperatorExpression)
        and expression.operator == "-"
        and get_start_location(expression) != expression.location
    )


def _check_asm(context: CheckContext, statement: ast.AsmStatement) -> None:
    def resolve_value(name: str, location: Location, is_pointer: bool) -> Value | None:
        if not context.scope.find_entry(name):
            return None
        symbol = context.resolve_symbol(name, location)
        if isinstance(symbol, TypedValue):
            return symbol.value
        symbol.is_volatile = True
        symbol.needs_zero_page |= is_pointer and not symbol.fixed_address
        return get_address(symbol)

    def resolve_routine(name: str, location: Location) -> Routine | None:
        if not context.program.has_routine(name):
            return None
        routine = context.program.resolve_routine(name, location)
        (context.references.called if routine.kind == "proc" else context.references.addressed)[routine] = location
        return routine

    context.record_feature("foreign code")
    context.block.append(
        scan_assembly(statement.location, statement.lines, AssemblyNameResolver(resolve_value, resolve_routine))
    )
