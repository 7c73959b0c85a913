"""Splits a record or an array argument into the values of its variables, for assignments and calls."""

from itertools import groupby
from typing import NamedTuple

from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import expressions
from retrokit.quick.semantic.array_views import ArrayView, format_array_type
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue
from retrokit.quick.semantic.symbols import Value, Variable, get_root_name
from retrokit.quick.semantic.typed_tree import Const
from retrokit.source.diagnostics import SourceError


class Parameter(NamedTuple):
    """A parameter as the source declares it, with the `variables` that hold it."""

    name: str
    variables: list[Variable]


def group_parameters(variables: list[Variable]) -> list[Parameter]:
    """Return the parameters that `variables`, the inputs or the outputs of a routine, belong to."""
    groups = groupby(variables, lambda variable: get_root_name(variable.name))
    return [Parameter(name, list(group)) for name, group in groups]


def find_record(context: CheckContext, expression: ast.Expression) -> ast.RecordDeclaration | None:
    """Return the declaration of the record or array of records that `expression` names or indexes, or None."""
    entry = context.scope.find_entry(expression.name) if isinstance(expression, ast.Name | ast.IndexOrCall) else None
    return entry.declaration if entry and isinstance(entry.declaration, ast.RecordDeclaration) else None


def split_record(
    context: CheckContext, expression: ast.Expression, type_name: str, dimension_count: int = 0
) -> list[ast.Name | ast.IndexOrCall]:
    """Return an expression for each field of `expression`, whose indexes are evaluated once.

    Raises SourceError unless it is a record of the type `type_name`, or an array of them in `dimension_count`
    dimensions.
    """
    record, location = find_record(context, expression), get_start_location(expression)
    index_nodes = expression.arguments if isinstance(expression, ast.IndexOrCall) else ()
    if not record or record.type_name != type_name or record.dimension_count != len(index_nodes) + dimension_count:
        expected = "an array of records" if dimension_count else "one record"
        raise SourceError.from_location(location, f"expected {expected} of the TYPE {type_name}")
    indexes = []
    for node in index_nodes:
        index = expressions.check_index(context, node)
        indexes.append(ast.CheckedExpression(location, index._replace(value=context.evaluate_once(index.value))))
    names = (record.name + suffix for suffix in record.field_suffixes)
    return [ast.IndexOrCall(location, name, tuple(indexes)) if indexes else ast.Name(location, name) for name in names]


def split_argument(context: CheckContext, parameter: Parameter, argument: ast.Expression) -> list[ast.Expression]:
    """Return an expression for each variable of `parameter`, from its `argument`."""
    first = parameter.variables[0]
    parts: list[ast.Expression] = [argument]
    if first.records:
        record = first.records[0]
        parts = [*split_record(context, argument, record.type_name, record.dimension_count)]
    if not first.referent:
        return parts
    referents = [variable.referent for variable in parameter.variables if variable.referent]
    views = [_check_array_argument(context, *pair) for pair in zip(referents, parts, strict=True)]
    values: list[Value] = [*(view.address for view in views), views[0].length]
    return [ast.CheckedExpression(argument.location, TypedValue(value)) for value in values]


def _check_array_argument(context: CheckContext, referent: Variable, argument: ast.Expression) -> ArrayView:
    """Return the view that `argument` gives to an array parameter of the type of `referent`."""
    expected = format_array_type(referent, referent.row_shape)
    if (text := expressions.evaluate_text(context, argument)) and expected == "BYTE ARRAY()":
        return ArrayView(referent, expressions.check_value(context, text), Const(len(text.characters)), ())
    view = expressions.find_array(context, argument)
    if view and not referent.row_shape:
        view = view._replace(length=view.element_count, row_shape=())
    actual = view and format_array_type(view.array, view.row_shape)
    if not view or actual != expected:
        mismatch = f", not a {actual}" if actual else ""
        raise SourceError.from_location(get_start_location(argument), f"{referent.name} takes a {expected}{mismatch}")
    context.references.array_arguments[referent, view.array] = None
    return view
