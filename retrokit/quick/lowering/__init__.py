"""Lowers the typed tree of one routine to the IR, for one execution context.

`statements.lower_routine` is the entry point, and expands inlined calls. It uses `for_loops` and `primitives`, and the
`builder` for expressions, conditions and memory accesses. `shared_words` makes the accesses to a shared WORD atomic.
`usage` summarizes what each routine does with variables, and `environment` holds the linker's conclusions from that.
`loop_bounds` clamps the bounds of a FOR loop to its counter's range.
"""
