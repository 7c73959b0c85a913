"""Decorators that compile a function. This module imports Numba, so only the compiler process imports it.

Each function is compiled once, for the types in its annotations. Parameters are structs (see `structs`), `int`, `float`
or `bool`. Compiled code must not allocate.
"""

from collections.abc import Callable
from typing import Any

from retrokit.jit import lowering
from retrokit.jit.intrinsics import to_int64 as to_int64


def _declare_function[F: Callable[..., Any]](function: F, *attributes: str) -> F:
    lowering.declare_function(function, attributes)
    return function


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` for inlining into every caller."""
    return _declare_function(function, "alwaysinline")


def noinline[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` as a real call, which keeps its callers small."""
    return _declare_function(function, "noinline")


def cold[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` as a rarely executed call: register allocation favours the callers' other paths."""
    return _declare_function(function, "noinline", "cold")


def entry_point[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` for export to `loader`. It takes structs and integers, and returns an integer or None."""
    lowering.ENTRY_POINTS.append(function)
    return noinline(function)
