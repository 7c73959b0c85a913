"""Dynamic analysis of a running program, from its instruction trace.

`checker` finds interrupt and display list faults, `profiler` measures cycles, and `coverage` counts executed source
lines with `instruction_counts`; the three are independent. They share `address_flags` (facts about each address, for
compiled code), `locations` and `code_location` (addresses as source lines and names). `random_input` plays a program
during a run, and `explorer` searches for the input that reaches new code.
"""
