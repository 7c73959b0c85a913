"""Evaluates bracketed lists to bytes."""

from math import prod
from typing import Literal

from retrokit.errors import Location
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import get_start_location
from retrokit.quick.semantic import builtin_functions, expressions, file_data
from retrokit.quick.semantic.constant_folding import extract_high_byte, extract_low_byte, get_constant
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import Scope, ScopeEntry, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, Const
from retrokit.source.diagnostics import SourceError

type Content = list[int | Value]
# In an "untyped" list, a number above 255 takes two bytes. A "code" list also reads a variable name as its address.
type ElementKind = Literal["byte", "word", "untyped", "code"]

_MAX_ITEM_COUNT = 500_000


class InitializerEvaluator:
    """Evaluates one list of `element_kind` elements. `array` is the variable that it initializes, if any."""

    def __init__(self, context: CheckContext, element_kind: ElementKind, array: Variable | None = None) -> None:
        self.context = context
        self.element_kind = element_kind
        self.array = array
        self._item_count = 0
        self._row_shape = array.row_shape if array else ()  # of the items of the current list

    def evaluate_item(self, item: ast.Item) -> tuple[int | Value, ...]:
        """Return the bytes of `item`. A byte that depends on an address is a Value."""
        content: Content = []
        if isinstance(item, ast.ItemList):
            self._add_items(item, content)
        else:
            self._add_item(item, content)
        return tuple(content)

    def _add_items(self, items: ast.ItemList, content: Content) -> None:
        for item in items.items:
            with self.context.diagnostics:
                self._add_item(item, content)
            self._check_size(len(content), item.location)

    def _add_item(self, item: ast.Item, content: Content) -> None:
        self._item_count += 1
        match item:
            case ast.RepeatedItem(location=location, repeat_count=count_node, item=repeated):
                repeat_count = expressions.evaluate_constant(self.context, count_node, "the number of repeats", 0)
                start = len(content)
                self._add_item(repeated, content)
                self._check_size(start + (len(content) - start) * repeat_count, location)
                content[start:] *= repeat_count
            case ast.Comprehension():
                self._add_comprehension(item, content)
            case ast.FieldValue():
                self._add_field_value(item.item, content)
            case ast.ItemList() if self._row_shape:
                self._add_row(item, content)
            case ast.TextLiteral() | ast.OperatorExpression() if (
                self._row_shape and self.element_kind == "byte" and expressions.evaluate_text(self.context, item)
            ):
                self._add_row(ast.ItemList(item.location, (item,)), content)
            case ast.ItemList() if self.element_kind == "word":
                inner = InitializerEvaluator(self.context, "byte")
                self._add_data(inner_bytes := inner.evaluate_item(item), content)
                self._item_count += inner._item_count + len(inner_bytes)
            case ast.ItemList():
                self._add_items(item, content)
            case ast.IndexOrCall(name="RMT") if not expressions.is_array_name(self.context, "RMT"):
                self._add_music(item, content)
            case ast.IndexOrCall(name=name) if name in file_data.READERS and not expressions.is_array_name(
                self.context, name
            ):
                for data in file_data.READERS[name](self.context, item, self.array):
                    self._add_data(tuple(data), content, file_data.get_alignment(name, data))
            case _:
                self._add_expression(item, content)

    def _add_field_value(self, item: ast.Item, content: Content) -> None:
        start, width = len(content), 2 if self.element_kind == "word" else 1
        self._add_item(item, content)
        if len(content) - start != width:
            raise SourceError.from_location(
                get_start_location(item), f"this value has {len(content) - start} bytes, but its field has {width}"
            )

    def _add_row(self, items: ast.ItemList, content: Content) -> None:
        """Append `items` as one row of an array of several dimensions, padded with zeros."""
        shape, start, width = self._row_shape, len(content), 2 if self.element_kind == "word" else 1
        row_length = prod(shape)
        if start % (row_length * width):
            raise SourceError.from_location(items.location, "this row follows an incomplete one")
        self._row_shape = shape[1:]
        self._add_items(items, content)
        self._row_shape = shape
        if (element_count := (len(content) - start) // width) > row_length:
            raise SourceError.from_location(
                items.location, f"this row has {element_count} elements, but the array's rows have {row_length}"
            )
        content += [0] * ((row_length - element_count) * width)

    def _add_music(self, call: ast.IndexOrCall, content: Content) -> None:
        """Append the RMT module of `call`, relocated to its address, or to a word list that address."""
        if self.element_kind == "word":
            array, start = self._create_data_variable(), 0
        elif self.array:
            array, start = self.array, len(content)
        else:
            raise SourceError.from_location(call.location, "RMT belongs directly in the declaration of an array")
        module = file_data.read_rmt(self.context, call)
        data: Content = [*module.data]
        for low_offset, high_offset, target_offset in module.relocations:
            data[low_offset], data[high_offset] = _split_word(Address(array, start + target_offset))
        if array is self.array:
            content += data
        else:
            array.initializer, array.length = tuple(data), len(data)
            content += _split_word(Address(array))

    def _create_data_variable(self) -> Variable:
        variable = Variable("", self.context.location, 1, "hidden")  # not interned: the program may modify it
        variable.is_array = variable.is_volatile = True
        return variable

    def _add_data(self, data: tuple[int | Value, ...], content: Content, alignment: int = 1) -> None:
        """Append `data` to a byte list, or the address of a copy of `data` to a word list."""
        if self.element_kind == "word":
            variable = self._create_data_variable()
            variable.initializer, variable.length, variable.alignment = data, len(data), alignment
            content += _split_word(Address(variable))
        else:
            content += data
            if self.array:
                self.array.alignment = max(self.array.alignment, alignment)

    def _add_comprehension(self, item: ast.Comprehension, content: Content) -> None:
        context = self.context
        header = item.header
        start, end = (
            expressions.evaluate_constant(context, bound, "a bound of a table") for bound in (header.first, header.last)
        )
        stride = evaluate_step(context, header.step)
        outer = context.scope
        context.scope = Scope(outer)
        try:
            for counter_value in range(start, end + (1 if stride > 0 else -1), stride):
                context.scope.entries[header.variable.name] = ScopeEntry(
                    context.scope, None, make_constant(counter_value)
                )
                self._add_item(item.item, content)
                self._check_size(len(content), item.location)
        finally:
            context.scope = outer

    def _add_expression(self, item: ast.Expression, content: Content) -> None:
        context = self.context
        if text := expressions.evaluate_text(context, item):
            self._add_data(
                tuple(expressions.add_terminator(text) if self.element_kind == "word" else text.characters), content
            )
            return
        is_wide = self.element_kind == "word"
        if isinstance(item, ast.IndexOrCall) and item.name == "WORD" and len(item.arguments) == 1:
            item, is_wide = item.arguments[0], True
        result = expressions.require_word_range(expressions.check_expression(context, item), item)
        value = result.value
        if not value.is_link_constant and self.element_kind == "code" and isinstance(item, ast.Name):
            value, is_wide = builtin_functions.check_address_operand(context, item), True
        if not value.is_link_constant:
            raise SourceError.from_location(
                get_start_location(item), "a list holds constants only; the address of a variable is ADR(NAME)"
            )
        number = get_constant(value) if result.exact is None else result.exact
        fits_in_byte = number is None or -0x80 <= number <= BYTE_MAX
        if self.element_kind == "byte" and result.exact is not None and not (fits_in_byte or is_wide):
            raise SourceError.from_location(
                get_start_location(item), f"{result.exact} does not fit in a byte; WORD(...) gives two"
            )
        content += _split_word(value)[: 2 if is_wide or result.is_address or not fits_in_byte else 1]

    def _check_size(self, size: int, location: Location) -> None:
        if size > WORD_MAX or self._item_count > _MAX_ITEM_COUNT:
            limit = f"{WORD_MAX:,} bytes" if size > WORD_MAX else f"{_MAX_ITEM_COUNT:,} items"
            raise SourceError.from_location(location, f"this list is longer than the limit of {limit}")


def evaluate_step(context: CheckContext, step: ast.Expression | None) -> int:
    """Return the value of the STEP expression `step`, or 1 for None. Raises SourceError for 0."""
    stride = 1 if step is None else expressions.evaluate_constant(context, step, "STEP")
    if step is not None and not stride:
        raise SourceError.from_location(get_start_location(step), "with a STEP of 0 the loop would never end")
    return stride


def _split_word(value: Value) -> Content:
    halves = (extract_low_byte(value), extract_high_byte(value))
    return [half.number if isinstance(half, Const) else half for half in halves]
