"""Binds the entry points of a compiled module to Python callables, without importing Numba.

A compiled module marks its functions with the decorators of `decorators`. Its structs are declared in another module,
so that callers can import them:

    class Counter(Protocol):
        def add_count(self, state: int, count: int) -> int: ...

    state, address = allocate_struct(CounterState)
    counter: Counter = loader.load_module("retrokit.counter", Counter)
    counter.add_count(address, 5)

Arguments are struct addresses and integers, passed by position. The result is an integer. Calls release the GIL.
With NUMBA_BOUNDSCHECK=1 in the environment, an index out of range raises IndexError.
"""

import ctypes
import functools
import threading
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, get_protocol_members

import llvmlite.binding as llvm

from retrokit.jit.object_code import ProgressCallback, get_object_code
from retrokit.jit.target import FAILURE_RESULT, create_target_machine, format_symbol, is_bounds_check_enabled

_ENGINE_LOCK = threading.Lock()
_LOADED_MODULES: set[str] = set()


@functools.cache
def _get_engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), create_target_machine())


def preload_modules(modules: Sequence[str], on_progress: ProgressCallback | None = None) -> None:
    """Load `modules` in order, compiling the uncached ones in parallel. `get_object_code` describes `on_progress`."""
    with _ENGINE_LOCK:
        new_modules = [module for module in modules if module not in _LOADED_MODULES]
        for module, code in get_object_code(new_modules, on_progress).items():
            _get_engine().add_object_file(llvm.ObjectFileRef.from_data(code))
            _get_engine().finalize_object()
            _LOADED_MODULES.add(module)


def _raise_on_failure(result: Any, *_: Any) -> Any:
    if result == FAILURE_RESULT:
        raise IndexError("compiled code indexed out of bounds")
    return result


@functools.cache
def load_function(module: str, name: str, parameter_count: int) -> Callable[..., int]:
    """Return the entry point `name` of `module`. Raise ImportError unless it exists with `parameter_count`."""
    preload_modules([module])
    with _ENGINE_LOCK:
        address = _get_engine().get_function_address(format_symbol(module, name, parameter_count))
    if not address:
        raise ImportError(f"{module} has no entry point {name} with {parameter_count} parameters")
    function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * parameter_count)(address)
    if is_bounds_check_enabled():
        function.errcheck = _raise_on_failure
    return function


@functools.cache
def load_module(module: str, protocol: type) -> Any:
    """Return an object that implements `protocol` with the entry points of `module`.

    Raise ImportError if a method has no entry point with the same name and parameter count.
    """
    return SimpleNamespace(
        {
            name: load_function(module, name, getattr(protocol, name).__code__.co_argcount - 1)
            for name in get_protocol_members(protocol)
        }
    )
