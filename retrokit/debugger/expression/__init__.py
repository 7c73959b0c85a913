"""The debugger's expression language.

`parser` compiles text to bytecode, resolving names through `scope`. `evaluator` runs the bytecode on the stopped
machine. `time_spec` parses timestamps.
"""
