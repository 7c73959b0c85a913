"""Lexing, and the parsing of operands and expressions.

`lexer` splits text into logical lines and fields. `expressions` compiles an expression into a constant or a function of
an `EvaluationContext` (`evaluation`), using `symbol_references` for the terms that read assembler state. `operands`
determines addressing modes. `opcodes`, `charsets` and `floats` are tables and conversions.
"""
