"""Describes arrays, their rows and array parameters in one form: an element type, an address and a shape."""

from math import prod
from typing import NamedTuple

from retrokit.errors import Location
from retrokit.quick.semantic.constant_folding import fold_binary
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.symbols import Value, Variable, format_length_name
from retrokit.quick.semantic.typed_tree import Const, VariableAccess, get_address


class ArrayView(NamedTuple):
    """`length` rows of the shape `row_shape` at `address`, with elements of the type of `array`."""

    array: Variable
    address: Value
    length: Value
    row_shape: tuple[int, ...]

    @property
    def element_count(self) -> Value:
        return fold_binary("*", self.length, Const(prod(self.row_shape)))

    @property
    def size(self) -> Value:
        """The size in bytes."""
        return fold_binary("*", self.length, Const(prod(self.row_shape) * self.array.width))


def create_static_view(array: Variable) -> ArrayView:
    """Return the view of all of `array`, which is not an array parameter."""
    return ArrayView(array, get_address(array), Const(array.length // prod(array.row_shape)), array.row_shape)


def create_view(context: CheckContext, variable: Variable, location: Location) -> ArrayView:
    """Return the view of all of `variable`, an array or an array parameter that is used at `location`."""
    context.program.evaluate_entry(context.lookup_entry(variable.name, location), location, allow_cycle=True)
    if not variable.referent:
        return create_static_view(variable)
    length = context.resolve_symbol(format_length_name(variable.name), location)
    assert isinstance(length, Variable)
    return ArrayView(variable.referent, VariableAccess(variable), VariableAccess(length), variable.referent.row_shape)


def count_dimensions(context: CheckContext, name: str, location: Location) -> int:
    """Return the number of indexes of an element of `name`, used at `location`, or 0 if it is not an array."""
    entry = context.scope.find_entry(name)
    if not (entry and isinstance(entry.symbol, Variable) and entry.symbol.indexed_array):
        return 0
    context.program.evaluate_entry(entry, location, allow_cycle=True)
    return 1 + len(entry.symbol.indexed_array.row_shape)


def format_array_type(array: Variable, row_shape: tuple[int, ...]) -> str:
    """Return the type of an array with the elements of `array` and rows of `row_shape`, as in `BYTE ARRAY(,40)`."""
    dimensions = "".join(f",{length}" for length in row_shape)
    return f"{'SIGNED ' * array.is_signed}{'BYTE' if array.width == 1 else 'WORD'} ARRAY({dimensions})"
