"""The debugger's JIT-compiled code.

`scan_loop` has the entry points and iterates over the trace. It calls `breakpoint_match` for each trace entry, which
evaluates conditions with `expression_vm`.
"""
