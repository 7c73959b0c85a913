"""Building blocks for compiled code that reads the instruction trace: the debugger, the checker and the profiler.

`buffer` declares the trace array and the kinds of code, `call_stack` declares the reconstructed call stack,
`call_tracker` updates it from trace entries, and `opcode_tables` classifies opcodes. The last two import Numba.
"""
