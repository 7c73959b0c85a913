"""Runs Numba's type inference and lowering to LLVM IR, without code generation.

A decorator only declares its function. It is lowered if an entry point can reach it, and then alone: by default Numba
generates machine code for each function together with its callees, which doubles the compile time. This module uses
Numba's internals, so pyproject.toml pins Numba to one release.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache, partial
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import llvmlite.binding as llvm
import numba
from numba.core import cgutils, compiler, registry, typed_passes, types, typing, untyped_passes
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import PassManager

from retrokit.jit.structs import get_struct_dtype
from retrokit.jit.target import get_function_symbol

type Function = Callable[..., Any]

NUMBA_TYPES: dict[object, Any] = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
ENTRY_POINTS: list[Function] = []

_TYPING_CONTEXT, _TARGET_CONTEXT = registry.cpu_target.typing_context, registry.cpu_target.target_context
_IR_MODULES: list[Any] = []
_HELPER_LIBRARIES: dict[Any, None] = {}  # Numba's runtime helpers; a dict keeps the link order deterministic

_LIBRARY = _TARGET_CONTEXT.codegen().create_library("retrokit")
_LIBRARY.add_ir_module, _LIBRARY.add_linking_library = _IR_MODULES.append, _HELPER_LIBRARIES.setdefault

# Numba's other passes serve closures, `with` blocks and array expressions, which compiled code does not use.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Declaration(NamedTuple):
    function: Function
    attributes: tuple[str, ...]


_DECLARATIONS: dict[str, _Declaration] = {}  # by symbol


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pass_manager = PassManager("nopython")
        for compiler_pass in _PASSES:
            pass_manager.add_pass(compiler_pass)
        pass_manager.finalize()
        return [pass_manager]


@cache
def get_numba_type(hint: Any) -> Any:
    """Return the Numba type of the annotation `hint`: a scalar, a tuple or a struct class."""
    if get_origin(hint) is tuple:
        return types.Tuple([get_numba_type(part) for part in get_args(hint)])
    return NUMBA_TYPES[hint] if hint in NUMBA_TYPES else numba.from_dtype(get_struct_dtype(hint))


@cache
def get_signature(function: Function) -> Any:
    """Return the Numba signature that the annotations of `function` specify."""
    *parameters, result = map(get_numba_type, get_type_hints(function).values())
    return result(*parameters)


def declare_callee(function: Function, module: Any) -> Any:
    """Declare `function` in the IR `module`, in Numba's calling convention, and return the declaration."""
    signature = get_signature(function)
    function_type = _TARGET_CONTEXT.call_conv.get_function_type(signature.return_type, signature.args)
    return cgutils.get_or_insert_function(module, function_type, get_function_symbol(function))


def emit_call(function: Function, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit with `builder` a call of `function` with `signature` on `arguments`, and return its value."""
    callee = declare_callee(function, builder.module)
    status, value = context.call_conv.call_function(builder, callee, signature.return_type, signature.args, arguments)
    if context.enable_boundscheck:  # the only source of exceptions
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
    return value


def declare_function(function: Function, attributes: tuple[str, ...]) -> None:
    """Make `function` callable from compiled code, with the LLVM `attributes`."""
    signature = get_signature(function)
    _DECLARATIONS[get_function_symbol(function)] = _Declaration(function, attributes)
    _TYPING_CONTEXT.insert_user_function(
        function, typing.make_concrete_template(function.__name__, function, [signature])
    )
    _TARGET_CONTEXT.insert_func_defn([(partial(emit_call, function), function, signature.args)])


def _lower_function(symbol: str) -> Any:
    """Return the LLVM module that defines `symbol`."""
    function, attributes = _DECLARATIONS[symbol]
    signature, flags = get_signature(function), compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model = "numpy"
    name = compiler.compile_extra(
        _TYPING_CONTEXT,
        _TARGET_CONTEXT,
        function,
        signature.args,
        signature.return_type,
        flags,
        {},
        _LIBRARY,
        _Pipeline,
    ).fndesc.mangled_name
    ir_module = _IR_MODULES.pop()
    for attribute in attributes:
        ir_module.get_global(name).attributes.add(attribute)
    module = llvm.parse_assembly(str(ir_module))
    module.get_function(name).name = symbol
    return module


def lower_reachable_functions(
    roots: Iterable[Function], external_functions: Collection[Function], on_progress: Callable[[float], object]
) -> Any:
    """Return one LLVM module with `roots` and all that they call, except through `external_functions`.

    `on_progress` receives the fraction of the declared functions that has been lowered.
    """
    linked_module = llvm.parse_assembly("")
    worklist = list(dict.fromkeys(map(get_function_symbol, roots)))
    pending_symbols = _DECLARATIONS.keys() - worklist - set(map(get_function_symbol, external_functions))
    for index, symbol in enumerate(worklist):
        try:
            module = _lower_function(symbol)
        except Exception as error:
            error.add_note(f"in {symbol}")
            raise
        callees = [callee.name for callee in module.functions if callee.name in pending_symbols]
        pending_symbols.difference_update(callees)
        worklist += callees
        linked_module.link_in(module)
        on_progress(index / len(_DECLARATIONS))
    with global_compiler_lock:
        for helper in _HELPER_LIBRARIES:
            linked_module.link_in(helper._get_module_for_linking(), preserve=True)
    return linked_module
