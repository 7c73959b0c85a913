"""The checker's rules, compiled with Numba. Only the JIT compiler process imports them; see jit/loader.py.

`main_loop` passes each trace entry to `handlers` (entry, exit and decimal mode) and to `accesses`, which records reads
and writes for the rules in `scratch` and `torn_access`. All of them report through `violations`. `crossings` inspects
the display list. The rules for single instructions are in `bounds`, `uninitialized`, `control_flow` and `jitter`.
"""
