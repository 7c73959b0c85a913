"""The terms of expressions that read assembler state: symbols, addresses, counters and files."""

import re

from retrokit.assembler.symbols import CALLABLE_SUFFIX, Symbol
from retrokit.assembler.syntax.evaluation import EvaluationContext, Expression
from retrokit.assembler.syntax.lexer import NAME, STRING
from retrokit.source.diagnostics import SourceError

_REFERENCED_NAME = re.compile(rf"{STRING}|\.(?:LEN|SIZEOF)[\s(\[]*{NAME}|[.$0-9]\w*|(:?{NAME})")
_PC_REFERENCE = re.compile(r"(?:^|[-+(\[<>])\s*\*")


def resolve_symbol(context: EvaluationContext, name: str) -> Symbol:
    """Return the symbol `name` in `context`, or a placeholder if it is undefined.

    A ":" prefix selects the root scope.
    """
    if name[0] == ":":
        return context.symbol_table.root[name[1:]]
    return context.scope[context.qualify_temporary_label(name)]


def _find_symbol(context: EvaluationContext, name: str) -> Symbol | None:
    """Return the symbol `name` in `context`, or None. The lookup does not count as a reference."""
    scope = context.symbol_table.root if name[0] == ":" else context.scope
    return scope.find(context.qualify_temporary_label(name.lstrip(":")))


def find_callable(context: EvaluationContext, name: str) -> Symbol | None:
    """Return the macro, procedure or type `name` in `context`, or None."""
    scope = context.symbol_table.root if name[0] == ":" else context.scope
    key = name.lstrip(":") + CALLABLE_SUFFIX
    symbol = scope.get(key)
    if symbol is None and (symbol := scope.find(key)):
        scope[key] = symbol
    return symbol


def depends_on_address(context: EvaluationContext, text: str) -> bool:
    """Return whether the expression `text` depends, directly or not, on a label or variable in `context`.

    MADS does not optimize loads and comparisons of such values.
    """
    worklist = [(context.scope, text)]
    visited_symbols: set[Symbol] = set()
    while worklist:
        scope, formula = worklist.pop()
        if visited_symbols and _PC_REFERENCE.search(formula):
            return True
        for name in filter(None, _REFERENCED_NAME.findall(formula.upper())):
            symbol = context.symbol_table.root.find(name[1:]) if name[0] == ":" else scope.find(name)
            if symbol and (symbol.is_label or symbol.data_type):
                return True
            if symbol and symbol.formula and symbol not in visited_symbols:
                visited_symbols.add(symbol)
                worklist.append(symbol.formula)
    return False


def create_value_reference(name: str) -> Expression:
    """Return an expression for the value of the symbol `name`."""
    if name[0] in ":?":
        return lambda context: resolve_symbol(context, name).value
    return lambda context: context.scope[name].value


def create_size_reference(name: str) -> Expression:
    """Return an expression for the size of the symbol `name`. As in MADS, it does not count as a reference."""

    def get_size(context: EvaluationContext) -> int:
        symbol = _find_symbol(context, name)
        return (symbol if symbol and symbol.is_resolved else resolve_symbol(context, name)).size

    return get_size


def create_bank_reference(name: str) -> Expression:
    """Return an expression for the bank of the symbol `name`."""
    return lambda context: resolve_symbol(context, name).bank


def create_load_address_reference(name: str) -> Expression:
    """Return an expression for the load address of the symbol `name`."""

    def get_load_address(context: EvaluationContext) -> int:
        symbol = resolve_symbol(context, name)
        return symbol.value + symbol.load_offset

    return get_load_address


def create_defined_test(name: str) -> Expression:
    """Return an expression for `.def name`. As in MADS, a definition on a later line or in an earlier pass counts.

    An excluded procedure and its labels are not defined.
    """

    def test_defined(context: EvaluationContext) -> int:
        symbol = _find_symbol(context, name) or find_callable(context, name)
        if context.is_excluded(symbol) or context.is_excluded(_find_symbol(context, name.partition(".")[0])):
            return 0
        return int(symbol is not None or context.is_text_macro(name))

    return test_defined


def create_anonymous_reference(token: str) -> Expression:
    """Return an expression for `token`: `@+` is the next `@` label, `@+1` the one after it, `@-` the previous one."""
    distance = int(token[2:] or 0)
    offset = distance if token[1] == "+" else -1 - distance
    return lambda context: context.symbol_table.root[f"{context.state.anonymous_label_count + offset}@"].value


def create_element_reference(name: str, indices: list[Expression], field_name: str) -> Expression:
    """Return an expression for the address of `name[indices].field_name`. `field_name` may be empty."""

    def get_element_address(context: EvaluationContext) -> int:
        unresolved_count = context.symbol_table.unresolved_count
        symbol = resolve_symbol(context, name)
        if context.symbol_table.unresolved_count != unresolved_count:
            return 0
        if len(indices) > len(symbol.dimensions):
            context.report_error(f"{name} does not take {len(indices)} index(es)", name)
        result = symbol.value
        for index, (length, stride) in zip(indices, symbol.dimensions, strict=False):
            index_value = index(context)
            if not 0 <= index_value < length:
                context.report_warning(f"index {index_value} is outside {name}, which has {length} elements", name)
            result += index_value * stride
        if field_name:
            fields = symbol.data_type.fields if symbol.data_type else ()
            field = next((field for field in fields if field.name == field_name), None)
            if field is None:
                context.report_error(f"{name} has no field {field_name}", field_name)
            result += field.offset if field else 0
        return result

    return get_element_address


def create_scoped_expression(name: str, expression: Expression) -> Expression:
    """Return `expression` evaluated in the scope of the procedure or enumeration `name`, as in `colors(red|blue)`."""

    def evaluate_in_scope(context: EvaluationContext) -> int:
        outer_scope = context.scope
        scope = context.symbol_table.scopes.get(resolve_symbol(context, name).name + ".")
        if scope is None:
            context.report_error(f"{name} is not an enumeration", name)
            return 0
        context.scope = scope
        try:
            return expression(context)
        finally:
            context.scope = outer_scope

    return evaluate_in_scope


def create_buffer_read(index: Expression, width: int) -> Expression:
    """Return an expression for the little-endian value of `width` bytes at `index` in the `.get` buffer."""

    def read_buffer(context: EvaluationContext) -> int:
        start = index(context)
        if not 0 <= start < len(context.binary_buffer):
            context.report_error(f"index {start} is outside the buffer of .get")
        return int.from_bytes(context.binary_buffer[start : start + width], "little")

    return read_buffer


def create_file_size_query(name: str) -> Expression:
    """Return an expression for the size of the file `name`."""

    def get_file_size(context: EvaluationContext) -> int:
        try:
            return len(context.read_binary(name))
        except SourceError as error:
            context.report_error(error.message, error.error_token)
            return 0

    return get_file_size


def create_file_exists_test(name: str) -> Expression:
    """Return an expression that is 1 if the file `name` exists, and otherwise 0."""
    return lambda context: int(context.find_file(name) is not None)


def get_pc(context: EvaluationContext) -> int:
    """Return the value of `*` in `context`."""
    return context.counter.pc


def get_current_bank(context: EvaluationContext) -> int:
    """Return the value of `=*` in `context`."""
    return context.counter.bank


def get_zero_page_address(context: EvaluationContext) -> int:
    """Return the value of `.zpvar` in `context`: the next free zero-page address."""
    return context.counter.zero_page_address


def get_repeat_index(context: EvaluationContext) -> int:
    """Return the value of `#` in `context`: the iteration index of the innermost repeat."""
    if context.expansion.repeat_index is None:
        context.report_error("# is the repeat counter, and is valid only inside a repeat", "#")
    return context.expansion.repeat_index or 0


def generate_random_byte(context: EvaluationContext) -> int:
    """Return the value of `.rnd` in `context`: a hash of the line and repeat index, so that builds are reproducible."""
    seed = (context.location.line * 0x10001 + (context.expansion.repeat_index or 0)) * 0x9E3779B1 & 0xFFFFFFFF
    return (seed ^ seed >> 15) * 0x85EBCA6B >> 24 & 0xFF
