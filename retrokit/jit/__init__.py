"""Compiles annotated Python functions to native code with Numba and LLVM, and loads the result without Numba.

A compiled module is written with `decorators`, `intrinsics` and `simd`, and keeps its state in `structs`. `loader`
binds its entry points to Python callables. It gets their `object_code` from the `cache`, whose key covers the module's
`sources` and the `target`. On a miss, `child_process` runs `compiler`, which drives Numba through `lowering`.
`webassembly` is the target for web pages. No other package imports Numba or llvmlite.
"""
