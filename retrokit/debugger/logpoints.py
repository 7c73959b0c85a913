"""The two ways in which a breakpoint can match without stopping: a log message, and a condition on its hit count."""

import operator
import re
from collections.abc import Callable

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.inspector import Inspector

_PLACEHOLDER_PATTERN = re.compile(r"\{([^{}]+)\}")
_HIT_CONDITION_PATTERN = re.compile(r"(==|=|>=|>|<=|<|%|)\s*0*([1-9]\d{0,17})")
_HIT_OPERATORS: dict[str, Callable[[int, int], bool]] = {
    **dict.fromkeys(("", ">="), operator.ge),
    **dict.fromkeys(("=", "=="), operator.eq),
    ">": operator.gt,
    "<": operator.lt,
    "<=": operator.le,
    "%": lambda hit_count, period: hit_count % period == 0,
}
_MAX_ELEMENT_COUNT = 8


def parse_hit_condition(text: str) -> Callable[[int], bool]:
    """Return the test of a hit count that `text` denotes, such as `5` (from the fifth hit), `== 5` or `% 5`."""
    if not (match := _HIT_CONDITION_PATTERN.fullmatch(text or "1")):
        raise DebuggerError(f"a hit count must be a positive number, alone or after ==, >, >=, <, <= or %; got {text}")
    return lambda hit_count: _HIT_OPERATORS[match[1]](hit_count, int(match[2]))


def validate_log_message(inspector: Inspector, message: str, address: int | None) -> None:
    """Raise `DebuggerError` if an `{EXPR}` in `message` is invalid in the scope of the code at `address`."""
    for expression in _PLACEHOLDER_PATTERN.findall(message):
        inspector.parse_term(expression, inspector.get_scope(address))


def format_log_message(inspector: Inspector, message: str) -> str:
    """Return `message` with each `{EXPR}` replaced by its current value, or by the error that evaluating it raises."""

    def format_placeholder(match: re.Match[str]) -> str:
        try:
            return inspector.format_value(inspector.parse_term(match[1]), _MAX_ELEMENT_COUNT)
        except DebuggerError as error:
            return f"<{error}>"

    return _PLACEHOLDER_PATTERN.sub(format_placeholder, message)
