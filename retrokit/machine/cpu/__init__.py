"""The NMOS 6502.

`interpreter` dispatches opcodes to `instructions`, which are built from `bus_cycles` and `alu`. `idle_loop` skips the
iterations of polling loops, and `delay_loop` those of countdowns. `flat_memory` runs the CPU without chips, for test
suites.
"""
