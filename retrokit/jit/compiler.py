"""Compiles a module's entry points to one object file. `child_process` runs this module.

Numba types and lowers each function without optimization; LLVM then optimizes the whole module once. That is much
faster than optimizing each function together with its callees, and the result loads without Numba.

A module can export functions to other compiled modules, in a tuple `EXPORTS`. Those list them in `IMPORTS`, and must be
loaded after it. Both can then be compiled at the same time. A module that sets `IS_WEBASSEMBLY` is compiled for a web
page, together with everything that it calls.
"""

import gc
import importlib
import os
import sys
import threading
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

from retrokit.jit import lowering
from retrokit.jit.lowering import Function
from retrokit.jit.sources import collect_sources
from retrokit.jit.target import (
    CROSS_TARGET,
    FAILURE_RESULT,
    WEBASSEMBLY_TARGET,
    create_target_machine,
    format_symbol,
    get_function_symbol,
)
from retrokit.jit.webassembly import create_webassembly_machine, export_functions, strip_custom_sections

_INT64 = ir.IntType(64)
# Threaded dispatch: each opcode gets its own indirect jump, which host CPUs predict better. Late tail duplication keeps
# the compile time short.
_TAIL_DUPLICATION_OPTIONS = (
    "-tail-dup-size=16",
    "-tail-dup-pred-size=1000",
    "-tail-dup-succ-size=1000",
    "-disable-early-taildup",
)
_LOWERED_PERCENT, _OPTIMIZED_PERCENT = 65, 85  # typical shares of the compile time
_PROGRESS_INTERVAL_SECONDS = 0.1

_completed_percent = 0


def _record_progress(percent: float) -> None:
    global _completed_percent
    _completed_percent = int(percent)


def _build_c_wrapper(symbol: str, function: Function) -> Any:
    """Return an LLVM module that adapts Numba's calling convention (status and exception) to one integer result."""
    module = ir.Module()
    callee = lowering.declare_callee(function, module)
    parameters = callee.function_type.args[2:]
    wrapper = ir.Function(module, ir.FunctionType(_INT64, parameters), symbol)
    builder = ir.IRBuilder(wrapper.append_basic_block())
    result, exception = builder.alloca(_INT64), builder.alloca(_INT64)
    builder.store(_INT64(0), result)
    output_pointers = [
        builder.bitcast(slot, pointer_type)
        for slot, pointer_type in zip((result, exception), callee.function_type.args, strict=False)
    ]
    status = builder.call(callee, [*output_pointers, *wrapper.args])
    has_failed = builder.icmp_signed(">", status, status.type(0))
    builder.ret(builder.select(has_failed, _INT64(FAILURE_RESULT), builder.load(result)))
    return llvm.parse_assembly(str(module))


def link_functions(
    entry_points: Mapping[str, Function], exports: Collection[Function] = (), imports: Collection[Function] = ()
) -> Any:
    """Return an LLVM module that defines `entry_points`, by symbol, and `exports`, and leaves `imports` undefined."""
    module = lowering.lower_reachable_functions(
        [*entry_points.values(), *exports], imports, lambda fraction: _record_progress(fraction * _LOWERED_PERCENT)
    )
    for symbol, function in entry_points.items():
        module.link_in(_build_c_wrapper(symbol, function))
    public_symbols = {*entry_points, *map(get_function_symbol, exports)}
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in public_symbols:
            value.linkage = "internal"
    _record_progress(_LOWERED_PERCENT)
    return module


def emit_object(module: Any, target_machine: Any) -> bytes:
    """Optimize the LLVM `module`, and return its object code for `target_machine`."""
    module.triple, module.data_layout = target_machine.triple, str(target_machine.target_data)
    pass_builder = llvm.create_pass_builder(target_machine, llvm.create_pipeline_tuning_options(speed_level=3))
    pass_builder.getModulePassManager().run(module, pass_builder)
    _record_progress(_OPTIMIZED_PERCENT)
    return bytes(target_machine.emit_object(module))


def compile_module(module_name: str) -> bytes:
    """Return the object code of the entry points in `module_name`. Raise ImportError for an untracked import."""
    python_module = importlib.import_module(module_name)
    imported_modules = {name for name in sys.modules if name.partition(".")[0] == "retrokit"}
    if untracked_modules := sorted(imported_modules - collect_sources(module_name).keys()):
        raise ImportError(
            f"the cache key omits {untracked_modules}; import each at module level with `from ... import`"
        )
    entry_points = {
        format_symbol(module_name, function.__name__, function.__code__.co_argcount): function
        for function in lowering.ENTRY_POINTS
        if function.__module__ == module_name
    }
    if getattr(python_module, "IS_WEBASSEMBLY", False):
        with CROSS_TARGET.set(WEBASSEMBLY_TARGET):
            module = link_functions(entry_points)
        export_functions(module, {symbol: function.__name__ for symbol, function in entry_points.items()})
        return strip_custom_sections(emit_object(module, create_webassembly_machine()))
    for option in _TAIL_DUPLICATION_OPTIONS:
        llvm.set_option("retrokit", option)
    module = link_functions(entry_points, getattr(python_module, "EXPORTS", ()), getattr(python_module, "IMPORTS", ()))
    return emit_object(module, create_target_machine())


def _send_progress() -> None:
    """Write the progress to standard output repeatedly, and end the process when nothing reads it any more."""
    try:
        while True:
            os.write(sys.stdout.fileno(), b"progress %d%%\n" % _completed_percent)
            time.sleep(_PROGRESS_INTERVAL_SECONDS)
    finally:
        os._exit(1)


def _main(module_name: str, object_path: str) -> None:
    gc.disable()  # the process is short-lived and produces little garbage
    threading.Thread(target=_send_progress, daemon=True).start()
    Path(object_path).write_bytes(compile_module(module_name))
    os._exit(0)  # finalizing Numba's objects takes a second


if __name__ == "__main__":
    _main(*sys.argv[1:])
