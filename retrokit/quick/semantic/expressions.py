"""Checks expressions and conditions, and converts them to typed values."""

from math import prod

from retrokit.errors import Location, format_suggestion
from retrokit.quick.parser import ast
from retrokit.quick.parser.expressions import COMPARISONS, get_start_location
from retrokit.quick.semantic.array_views import ArrayView, count_dimensions, create_view
from retrokit.quick.semantic.constant_folding import (
    ARITHMETIC_OPERATORS,
    COMPARISON_OPERATORS,
    CONST_ZERO,
    add_constant,
    convert_to_int,
    extend_sign,
    extract_low_byte,
    fold_binary,
    fold_comparison,
    fold_logical,
    get_constant,
    has_calls,
    negate_condition,
    split_link_constant,
    to_signed_word,
)
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.scopes import TypedValue, make_constant
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Value, Variable
from retrokit.quick.semantic.typed_tree import (
    Assign,
    BinaryOp,
    Branch,
    Condition,
    ConditionWithCalls,
    Const,
    If,
    MemoryAccess,
    SignExtend,
    VariableAccess,
    get_address,
)
from retrokit.source.diagnostics import SourceError

_BOOLEAN_OPERATORS = ("AND", "OR", "NOT", *COMPARISONS)
_MAX_CONSTANT = 1 << 64
_LOOP_WEIGHT = 8


def check_expression(context: CheckContext, expression: ast.Expression) -> TypedValue:
    """Return the typed value of `expression`. Calls in it are appended to `context.block`."""
    match expression:
        case ast.Name(location=location, name=name):
            symbol = context.resolve_symbol(name, location)
            if isinstance(symbol, TypedValue):
                return symbol
            if symbol.is_array:
                return TypedValue(get_address(symbol), is_address=True)
            if symbol.referent:
                return TypedValue(VariableAccess(symbol))
            return read_lvalue(context, symbol, VariableAccess(symbol))
        case ast.NumberLiteral():
            return make_constant(expression.value)._replace(is_address=expression.is_wide)
        case ast.CheckedExpression(result=TypedValue() as checked):
            return checked
        case ast.HighByte():
            return TypedValue(check_high_byte(context, expression)[1])
        case ast.OperatorExpression():
            return (
                _check_boolean_value(context, expression)
                if expression.operator in _BOOLEAN_OPERATORS
                else _check_arithmetic(context, expression)
            )
        case ast.IndexOrCall(location=location, name=name):
            if name in context.program.function_names and not is_array_name(context, name):
                return context.program.check_function_call(context, expression)
            array, access = check_element(context, expression)
            return read_lvalue(context, array, access)
        case ast.TextLiteral():
            return TypedValue(context.intern_data(tuple(add_terminator(expression))), is_address=True)
        case ast.ProcedureCall():
            result = context.program.check_call_expression(context, expression)
            return read_lvalue(context, result.variable, result)
    raise SourceError.from_location(expression.location)


def check_value(context: CheckContext, expression: ast.Expression) -> Value:
    """Return the value of `expression`. Raises SourceError if it is a constant that does not fit in 16 bits."""
    return require_word_range(check_expression(context, expression), expression).value


def check_unsigned_value(context: CheckContext, expression: ast.Expression) -> Value:
    """Return the value of `expression`, an address, length or column. SIGN does not sign-extend a single BYTE here."""
    if isinstance(expression, ast.IndexOrCall) and (row := find_array(context, expression)):
        return row.address
    return require_word_range(check_index(context, expression), expression).value


def check_index(context: CheckContext, expression: ast.Expression) -> TypedValue:
    """Return the value of `expression`, an index or an address, in which SIGN does not sign-extend a single BYTE."""
    result = check_expression(context, expression)
    if isinstance(result.value, SignExtend) and isinstance(expression, ast.Name | ast.IndexOrCall):
        entry = context.scope.find_entry(expression.name)
        if entry and isinstance(entry.symbol, Variable) and not (entry.symbol.referent or entry.symbol).is_signed:
            return TypedValue(result.value.byte)
    return result


def require_word_range(result: TypedValue, expression: ast.Item) -> TypedValue:
    """Return `result`, or raise SourceError at `expression` if it is a constant that does not fit in 16 bits."""
    if result.exact is not None and not -0x8000 <= result.exact <= WORD_MAX:
        raise SourceError.from_location(
            get_start_location(expression), f"the value is {result.exact}, which does not fit in a WORD"
        )
    return result


def evaluate_constant(
    context: CheckContext, expression: ast.Expression, description: str, minimum: int = -0x8000, maximum: int = WORD_MAX
) -> int:
    """Return the value of `expression`, which must be a constant from `minimum` to `maximum`.

    Otherwise this raises a SourceError that refers to the value as `description`.
    """
    result = check_expression(context, expression)
    number = get_constant(result.value) if result.exact is None else result.exact
    if number is None:
        raise SourceError.from_location(get_start_location(expression), f"{description} must be a constant")
    if not minimum <= number <= maximum:
        raise SourceError.from_location(
            get_start_location(expression), f"{description} must be from {minimum} to {maximum}, not {number}"
        )
    return number


def read_lvalue(context: CheckContext, variable: Variable, lvalue: VariableAccess | MemoryAccess) -> TypedValue:
    """Return the value of `lvalue`, a part of `variable`, sign-extended if it is a byte that is read as signed."""
    has_sign = lvalue.width == 2 or not context.is_original or context.program.dialect.has_signed_bytes
    is_signed = variable.is_signed or (context.is_sign_mode and has_sign)
    return TypedValue(extend_sign(lvalue) if is_signed and lvalue.width == 1 else lvalue, is_signed)


def add_terminator(text: ast.TextLiteral) -> bytes:
    """Return the bytes of `text` with a terminator: $FF for screen codes, else 0."""
    return text.characters + (b"\xff" if text.in_screen_codes else b"\0")


def evaluate_text(context: CheckContext, expression: ast.Item) -> ast.TextLiteral | None:
    """Return `expression` as a text literal, or None if it is not text. `"AB"+n` adds n to each character."""
    if isinstance(expression, ast.OperatorExpression) and expression.operator == "+" and expression.left is not None:
        if text := evaluate_text(context, expression.left):
            offset = evaluate_constant(context, expression.right, "what is added to text")
            return text._replace(characters=bytes(code + offset & BYTE_MAX for code in text.characters))
        return None
    return expression if isinstance(expression, ast.TextLiteral) else None


def find_array(context: CheckContext, expression: ast.Expression) -> ArrayView | None:
    """Return the array if `expression` is its name, or the row if it has fewer indexes than dimensions, else None."""
    if not isinstance(expression, ast.Name | ast.IndexOrCall):
        return None
    location, name = expression.location, expression.name
    index_count = len(expression.arguments) if isinstance(expression, ast.IndexOrCall) else 0
    if index_count >= count_dimensions(context, name, location):
        return None
    variable = context.resolve_symbol(name, location)
    assert isinstance(variable, Variable)
    view = create_view(context, variable, location)
    if not isinstance(expression, ast.IndexOrCall) or not index_count:
        return view
    offset = fold_binary("*", _check_indexes(context, expression, view), Const(view.array.width))
    length, *row_shape = view.row_shape[index_count - 1 :]
    address = context.evaluate_once(fold_binary("+", offset, view.address))
    return ArrayView(view.array, address, Const(length), tuple(row_shape))


def is_array_name(context: CheckContext, name: str) -> bool:
    """Return whether `name` is a declared array, which shadows a built-in function of that name."""
    entry = context.scope.find_entry(name)
    return bool(entry and isinstance(entry.symbol, Variable) and entry.symbol.indexed_array)


def check_element(context: CheckContext, expression: ast.IndexOrCall) -> tuple[Variable, MemoryAccess]:
    """Return the array and the memory access of the array element `expression`."""
    location, name, arguments = expression.location, expression.name, expression.arguments
    if not context.scope.find_entry(name) and (hint := format_suggestion(name, context.program.function_names)):
        raise SourceError.from_location(
            location, f"{name} is not declared{format_suggestion(name, context.scope.iterate_names()) or hint}"
        )
    array = context.resolve_symbol(name, location)
    view = create_view(context, array, location) if isinstance(array, Variable) else None
    if isinstance(array, TypedValue) or not view or not (array.indexed_array or array.fixed_address):
        raise SourceError.from_location(location, f"{name} is not an array, so it takes no index")
    if len(arguments) != (dimension_count := 1 + len(view.row_shape)):
        expected = f"{dimension_count} indexes" if view.row_shape else "one index"
        raise SourceError.from_location(location, f"{name} takes {expected}, not {len(arguments)}")
    width = view.array.width
    if array.indexed_array:
        index = _check_indexes(context, expression, view)
    else:
        index = check_expression(context, arguments[0]).value
    has_known_length = array.is_array and context.lookup_entry(name, location).is_evaluated
    offset = _compute_element_offset(array, index) if has_known_length else fold_binary("*", index, Const(width))
    address = fold_binary("+", offset, view.address)
    element = make_raw_access(context, address, width) if array.referent else MemoryAccess(address, width)
    if array.referent or (array.is_array and isinstance(array.fixed_address, Const)):
        element.array = view.array
    return view.array, element


def _check_indexes(context: CheckContext, expression: ast.IndexOrCall, view: ArrayView) -> Value:
    """Return the number of elements in `view` before the element or row `expression`."""
    is_evaluated = context.lookup_entry(expression.name, expression.location).is_evaluated
    lengths = (get_constant(view.length) if is_evaluated else None, *view.row_shape)
    element_index: Value = CONST_ZERO
    for dimension, node in enumerate(expression.arguments):
        index, length = check_index(context, node), lengths[dimension]
        if length and index.exact is not None and not 0 <= index.exact < length:
            suffix = f" in dimension {dimension + 1}" if view.row_shape else ""
            context.diagnostics.add_warning(
                get_start_location(node), f"{expression.name} has only the indexes 0 to {length - 1}{suffix}"
            )
        scaled = fold_binary("*", index.value, Const(prod(view.row_shape[dimension:])))
        element_index = fold_binary("+", element_index, scaled) if dimension else scaled
    return element_index


def check_high_byte(context: CheckContext, expression: ast.HighByte) -> tuple[Variable, MemoryAccess]:
    """Return the variable and the memory access of `expression`, the high byte of a WORD."""
    location, name = expression.variable
    variable = context.resolve_symbol(name, location)
    if isinstance(variable, TypedValue) or variable.indexed_array or variable.width != 2:
        raise SourceError.from_location(location, f"'/' takes a WORD variable, which {name} is not; use HI({name})")
    variable.is_volatile = True
    return variable, MemoryAccess(add_constant(get_address(variable), 1), 1)


def _compute_element_offset(array: Variable, index: Value) -> Value:
    """Return the byte offset of element `index`. For an `array` of up to 256 bytes, it fits in an index register."""
    width = Const(array.width)
    runtime_part, constant_part = split_link_constant(index)
    displacement = to_signed_word(constant_part.number) if isinstance(constant_part, Const) else None
    if index.is_link_constant or array.size > BYTE_MAX + 1:
        return fold_binary("*", index, width)
    if (
        displacement is not None
        and runtime_part.max_value < WORD_MAX - max(displacement, 0)
        and array.size - min(displacement, 0) * array.width <= BYTE_MAX + 1
    ):
        return add_constant(extract_low_byte(fold_binary("*", runtime_part, width)), displacement * array.width)
    return extract_low_byte(fold_binary("*", index, width))


def make_raw_access(context: CheckContext, address: Value, width: int) -> MemoryAccess:
    """Return the PEEK or POKE access of `width` bytes at `address`, and weight its pointer for zero-page allocation."""
    runtime_part = split_link_constant(address)[0]
    is_sum = isinstance(runtime_part, BinaryOp) and runtime_part.operator == "+"
    for part in runtime_part.operands if is_sum else (runtime_part,):
        if isinstance(part, VariableAccess) and part.width == 2:
            part.variable.pointer_use_weight += _LOOP_WEIGHT ** min(len(context.loops), 4)
    return MemoryAccess(address, width, is_raw=True)


def apply_operator(operator: str, left: TypedValue, right: TypedValue, location: Location) -> TypedValue:
    """Return `left operator right`. Constants are computed exactly; an overflow is reported at `location`."""
    if left.exact is not None and right.exact is not None:
        if operator in "/%" and right.exact == 0:
            return make_constant(left.exact if operator == "%" else WORD_MAX)
        result = ARITHMETIC_OPERATORS[operator](left.exact, right.exact)
        if abs(result) > _MAX_CONSTANT:
            raise SourceError.from_location(location, "this constant exceeds the limit of 64 bits")
        return make_constant(result)._replace(is_address=left.is_address or right.is_address)  # keeps a `!`
    is_signed = left.is_signed or (right.is_signed and operator not in ("<<", ">>"))
    if is_signed and operator in ("/", "%", ">>"):
        operator = "s" + operator
    result_value = fold_binary(operator, left.value, right.value)
    if not result_value.is_link_constant:
        return TypedValue(result_value, is_signed)
    if operator == "-" and left.is_address and right.is_address and isinstance(result_value, Const):
        return TypedValue(result_value, is_signed)
    if left.is_address or right.is_address:  # the result is an address unless it is a byte for every address
        first, second = (Value() if side.is_address else side.value for side in (left, right))
        return TypedValue(result_value, is_signed, is_address=fold_binary(operator, first, second).max_value > BYTE_MAX)
    return TypedValue(result_value, is_signed, is_address=operator in ("*", "<<") and result_value.max_value > BYTE_MAX)


def _check_arithmetic(context: CheckContext, expression: ast.OperatorExpression) -> TypedValue:
    if expression.left is None:
        operand = check_expression(context, expression.right)
        return apply_operator(
            "^",
            operand,
            make_constant(WORD_MAX if 0x8000 <= (operand.exact or 0) <= WORD_MAX else -1),
            expression.location,
        )
    if text := evaluate_text(context, expression):
        return check_expression(context, text)
    return apply_source_operator(
        expression, check_expression(context, expression.left), check_expression(context, expression.right)
    )


def apply_source_operator(expression: ast.OperatorExpression, left: TypedValue, right: TypedValue) -> TypedValue:
    """Apply the binary operator of `expression` to its checked operands `left` and `right`."""
    operator, left_syntax, right_syntax = expression.operator, expression.left, expression.right
    assert left_syntax is not None
    if left.exact is None or right.exact is None:
        require_word_range(left, left_syntax)
        require_word_range(right, right_syntax)
    return apply_operator("%" if operator == "MOD" else operator, left, right, expression.location)


def _check_boolean_value(context: CheckContext, expression: ast.OperatorExpression) -> TypedValue:
    context.save_last_result()
    condition = check_condition(context, expression)
    if isinstance(condition, bool):
        return make_constant(condition)
    if not has_calls(condition):
        return TypedValue(convert_to_int(condition))
    result = context.create_temporary(1)
    assign_true, assign_false = (Assign(context.location, result, Const(outcome)) for outcome in (1, 0))
    context.block.append(If(context.location, [Branch(context.location, condition, [assign_true])], [assign_false]))
    return TypedValue(result)


def check_condition(context: CheckContext, expression: ast.Expression) -> Condition:
    """Return `expression` as a condition. Its calls stay inside the condition, so that AND and OR can skip them."""
    if isinstance(expression, ast.OperatorExpression):
        operator, left, right = expression.operator, expression.left, expression.right
        if operator == "NOT":
            return negate_condition(check_condition(context, right))
        if operator in ("AND", "OR") and left is not None:
            return fold_logical(
                check_condition(context, left), check_condition(context, right), short_circuit_value=operator == "OR"
            )
    try:
        with context.capture_block() as block:
            comparison = _check_comparison(context, expression)
        return ConditionWithCalls(block, comparison) if block else comparison
    finally:
        context.last_result = None


def _check_comparison(context: CheckContext, expression: ast.Expression) -> Condition:
    if not isinstance(expression, ast.OperatorExpression) or expression.operator not in COMPARISONS:
        return fold_comparison("<>", check_value(context, expression), CONST_ZERO)
    operator, left_syntax, right_syntax = expression.operator, expression.left, expression.right
    assert left_syntax is not None
    left, right = check_expression(context, left_syntax), check_expression(context, right_syntax)
    if left.exact is not None and right.exact is not None:
        return COMPARISON_OPERATORS[operator](left.exact, right.exact)
    if operator in ("=", "<>") and (evaluate_text(context, left_syntax) or evaluate_text(context, right_syntax)):
        raise SourceError.from_location(
            expression.location, "text cannot be compared with =; use .STRCMP of STRING.LIB, or 'A' for a letter"
        )
    return compare_operands(
        context,
        operator,
        require_word_range(left, left_syntax),
        require_word_range(right, right_syntax),
        left_syntax,
        right_syntax,
    )


def compare_operands(
    context: CheckContext, operator: str, left: TypedValue, right: TypedValue, *operand_nodes: ast.Expression
) -> Condition:
    """Return the condition `left operator right`. `operand_nodes` are the syntax nodes of the two operands."""
    left_value = _convert_byte_constant(context, left, right, operand_nodes[1])
    right_value = _convert_byte_constant(context, right, left, operand_nodes[0])
    return fold_comparison(operator, left_value, right_value, is_signed=left.is_signed or right.is_signed)


def _convert_byte_constant(
    context: CheckContext, operand: TypedValue, other: TypedValue, other_syntax: ast.Expression
) -> Value:
    """Return the value of `operand`. A byte constant takes the signedness of the BYTE `other`."""
    if (
        operand.exact is None
        or not -0x80 <= operand.exact <= BYTE_MAX
        or isinstance(other_syntax, ast.OperatorExpression)
    ):
        return operand.value
    if isinstance(other.value, SignExtend):
        return extend_sign(operand.value) if context.is_sign_mode else operand.value
    return (
        extract_low_byte(operand.value) if other.value.max_value <= BYTE_MAX and not other.is_signed else operand.value
    )
