"""The profiler's passes, compiled with Numba. Only the JIT compiler process imports them; see jit/loader.py.

`classification` assigns a category to each trace entry, `accounting` attributes its cycles to a routine and a line,
and `main_loop` runs both and checks the frame budget.
"""
