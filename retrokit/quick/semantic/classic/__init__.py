"""The original dialect: each statement that V2.0 accepts becomes assembly with V2.0's result and cycle count.

Old programs are timed by their own code, read the registers that a statement leaves, and branch over statements from
INLINE, so the code is fixed and bypasses the optimizer. A statement that uses an addition goes to the other checkers.

`statements` is the entry point for one statement. It uses `control_flow`, `transfers` (assignments and calls),
`memory_commands` and `device_commands`, which resolve their `operands` and write to a `template`. `program` adds the
entry and exit code and the memory map. The runtime routines are in asm/quick/runtime/classic/.
"""
