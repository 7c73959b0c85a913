"""Searches for input that reaches new code, for `check --explore`. docs/check.md describes the method.

`inputs` defines and generates sequences of input. `search` is the search of one process, and `workers` runs one on each
core and exchanges their discoveries. `reproduction` confirms a fault from the start of the run and shortens its input.
"""
