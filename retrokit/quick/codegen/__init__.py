"""Generates 6502 instructions from byte IR.

Each value has a memory cell, and A, X and Y cache values; a cell is written only when its value must leave a register.

| module | job |
|---|---|
| `machine_code` | the output: instructions, operands and blocks |
| `live_ranges` | folds loads into their users' operands, and computes liveness |
| `coalescing` | gives related values the same cell |
| `registers` | tracks the contents of the registers and flags, and loads and spills values |
| `selection` | the instructions for each IR operation |
| `edges` | the moves between the register states of two blocks |
| `generator` | the entry point: visits the blocks, and tries several register assignments for each loop |
| `loop_plans` | proposes those assignments |
| `layout` | orders the blocks, and adds the branches between them |
| `slot_allocation` | maps the cells to scratch variables, which routines share |
| `variable_locations` | finds where each promoted variable is at each instruction, for the debugger |
"""
