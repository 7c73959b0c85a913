"""Checks PROC calls. A call in an expression is hoisted into a statement of its own."""

from collections.abc import Iterator, Sequence

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import aggregates, assignments, expressions
from retrokit.quick.semantic.aggregates import Parameter, group_parameters
from retrokit.quick.semantic.array_views import ArrayView, create_static_view
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.symbols import Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import Assign, Call, Const, MemoryAccess, VariableAccess, get_address
from retrokit.source.diagnostics import SourceError


def check_call_statement(context: CheckContext, call: ast.ProcedureCall) -> None:
    """Check the statement `call`, and emit it with the copies of its OUT variables to their targets."""
    routine = resolve_callee(context, call)
    call = _add_default_arguments(routine, call)
    argument_count = len(call.arguments)
    inputs, results = group_parameters(routine.inputs), group_parameters(routine.outputs)
    discards_result = len(results) == 1 and argument_count == len(inputs) and context.program.uses_extensions
    if argument_count != len(inputs) + len(results) and not discards_result:
        raise _make_argument_count_error(call, inputs + results)
    target_nodes = list(_split_arguments(context, results, call.arguments[len(inputs) :]))
    targets = [assignments.check_target(context, node) for node in target_nodes]
    _emit_call(context, routine, call)
    values = [expressions.read_lvalue(context, output, VariableAccess(output)).value for output in routine.outputs]
    outputs = routine.outputs
    if _may_parameters_alias(context, routine, outputs):
        values = [
            value if output.is_array else context.evaluate_once(value)
            for output, value in zip(outputs, values, strict=True)
        ]
        outputs = [
            _copy_to_temporary_array(context, create_static_view(output)) if output.is_array else output
            for output in outputs
        ]
    for copy in zip(outputs, values, targets, target_nodes, strict=False):
        _emit_output_copy(context, *copy)


def check_call_expression(context: CheckContext, call: ast.ProcedureCall) -> VariableAccess:
    """Emit `call`, which is part of an expression, and return an access to its OUT variable."""
    if not context.routine:
        raise SourceError.from_location(
            call.location, f"a PROC cannot be called here; its address is ADR(.{call.name})"
        )
    routine = resolve_callee(context, call)
    if len(routine.outputs) != 1 or routine.outputs[0].is_array:
        raise SourceError.from_location(
            call.location, f".{call.name} returns no value: that requires one OUT variable, a BYTE or WORD"
        )
    if len(call.arguments) != len(inputs := group_parameters(routine.inputs)):
        raise _make_argument_count_error(call, inputs)
    _emit_call(context, routine, call)
    context.last_result = VariableAccess(routine.outputs[0])
    return context.last_result


def resolve_callee(context: CheckContext, call: ast.ProcedureCall) -> Routine:
    """Return the PROC that `call` names, and record the call. Raises SourceError if there is none."""
    routine = context.program.resolve_routine(call.name, call.location)
    if routine.kind != "proc":
        raise SourceError.from_location(
            call.location, f"{call.name} is an interrupt routine; install it with {routine.kind.upper()}(...)"
        )
    context.references.called[routine] = call.location
    return routine


def _add_default_arguments(routine: Routine, call: ast.ProcedureCall) -> ast.ProcedureCall:
    """Return `call` with the initial values of the IN variables that it omits, if `routine` has no OUT variable."""
    omitted = [] if routine.outputs else group_parameters(routine.inputs)[len(call.arguments) :]
    defaults = []
    for _, (parameter, *_) in omitted:
        content = [byte for byte in parameter.initializer if isinstance(byte, int)]
        if parameter.is_array or parameter.records or len(content) != parameter.width:
            return call
        defaults.append(ast.NumberLiteral(call.location, int.from_bytes(content, "little", signed=parameter.is_signed)))
    return call._replace(arguments=(*call.arguments, *defaults))


def _make_argument_count_error(call: ast.ProcedureCall, parameters: list[Parameter]) -> SourceError:
    names = ",".join(parameter.name for parameter in parameters)
    expected = f"{len(parameters)} argument{'s' * (len(parameters) != 1)} ({names})" if names else "no arguments"
    return SourceError.from_location(call.location, f".{call.name} takes {expected}, not {len(call.arguments)}")


def _split_arguments(
    context: CheckContext, parameters: list[Parameter], arguments: Sequence[ast.Expression]
) -> Iterator[ast.Expression]:
    for parameter, argument in zip(parameters, arguments, strict=False):
        yield from aggregates.split_argument(context, parameter, argument)


def _emit_call(context: CheckContext, routine: Routine, call: ast.ProcedureCall) -> None:
    context.save_last_result()
    values = []
    texts = []
    arguments = _split_arguments(context, group_parameters(routine.inputs), call.arguments)
    for parameter, argument in zip(routine.inputs, arguments, strict=False):
        with context.diagnostics:
            if not parameter.is_array:
                values.append(
                    (parameter, assignments.check_scalar_source(context, VariableAccess(parameter), argument))
                )
            elif text := assignments.check_text_source(context, argument):
                texts.append((parameter, text))
            else:
                raise SourceError.from_location(
                    get_start_location(argument), f"{parameter.name} is an array, so it takes text or an array"
                )
    if _may_parameters_alias(context, routine, routine.inputs):
        values = [(parameter, context.evaluate_once(value)) for parameter, value in values]
        for index, (parameter, text) in enumerate(texts[1:], 1):
            array = text.array.array if text.array else parameter
            if text.array and array is not parameter and (array.fixed_address or array in routine.inputs):
                copy = _copy_to_temporary_array(context, text.array)
                texts[index] = parameter, assignments.TextSource(create_static_view(copy))
    for parameter, text in texts:
        assignments.emit_text_copy(context, assignments.make_variable_target(parameter), text)
    context.block.append(Call(context.location, routine, tuple(values)))
    context.last_result = None


def _may_parameters_alias(context: CheckContext, routine: Routine, parameters: list[Variable]) -> bool:
    """Return whether copying one of `parameters`, in or out, may overwrite the source of another."""
    return len(parameters) > 1 and (
        routine is context.routine or any(parameter.fixed_address for parameter in parameters)
    )


def _copy_to_temporary_array(context: CheckContext, view: ArrayView) -> Variable:
    array, source = view.array, view.address
    copy = context.create_temporary(array.width).variable
    copy.is_array = copy.is_volatile = True
    copy.length = view.element_count.max_value
    context.call_runtime("move", reads=source, source=source, target=get_address(copy), count=Const(copy.size))
    return copy


def _emit_output_copy(
    context: CheckContext,
    output: Variable,
    value: Value,
    target: assignments.AssignmentTarget,
    argument: ast.Expression,
) -> None:
    variable, lvalue, _ = target
    if output.is_array and variable.is_array and variable.width == 1:
        assignments.emit_text_copy(context, target, assignments.TextSource(create_static_view(output)))
    elif output.is_array or lvalue is None:
        expected = "an array of bytes" if output.is_array else "a BYTE or WORD"
        raise SourceError.from_location(argument.location, f"the result {output.name} must be assigned to {expected}")
    else:
        if variable.is_untyped and isinstance(lvalue, MemoryAccess):
            lvalue = MemoryAccess(lvalue.address, output.width)
        context.block.append(Assign(context.location, lvalue, value))
