"""What the compiler and the loader must agree on: the processor, the build settings and the symbol names."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

FAILURE_RESULT = -(1 << 63)  # returned by an entry point that raised an exception


class HostTarget(NamedTuple):
    """LLVM's description of this computer's processor."""

    triple: str
    cpu_name: str
    features: str

    @property
    def table_lookup_intrinsic(self) -> str | None:
        """The LLVM intrinsic that looks up 16 bytes in a 16-byte table, or None if the processor has none."""
        if self.triple.startswith(("aarch64", "arm64")):  # NEON is mandatory there, and macOS reports no features
            return "aarch64.neon.tbl1.v16i8"
        if self.triple.startswith("wasm"):
            return "wasm.swizzle"
        return "x86.ssse3.pshuf.b.128" if "+ssse3" in self.features.split(",") else None


WEBASSEMBLY_TARGET = HostTarget("wasm32-unknown-unknown", "mvp", "+simd128,+bulk-memory,+sign-ext")
CROSS_TARGET: ContextVar[HostTarget | None] = ContextVar("cross_target", default=None)  # replaces the host's


@cache
def get_host_target() -> HostTarget:
    """Return the target that code is compiled for."""
    return HostTarget(llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


def create_target_machine() -> Any:
    """Return an LLVM target machine for this computer's processor."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu_name, features = get_host_target()
    # Keep the default code model: with the small one, llvmlite can abort on x86 when it loads the object.
    return llvm.Target.from_triple(triple).create_target_machine(cpu_name, features, opt=3, jit=True)


def is_bounds_check_enabled() -> bool:
    """Return whether NUMBA_BOUNDSCHECK requests index checks in compiled code."""
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"


def format_symbol(module: str, name: str, parameter_count: int) -> str:
    """Return the symbol of entry point `name` of `module`. It includes `parameter_count`, so a mismatch cannot link."""
    return f"{module}.{name}.{parameter_count}"


def get_function_symbol(function: Callable[..., Any]) -> str:
    """Return the symbol under which the compiled `function` is called by other compiled code."""
    return f"{function.__module__}.{function.__qualname__}"
