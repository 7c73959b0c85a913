"""The directives, one module per group.

A module with single-line directives exports `DIRECTIVES`, which `line_parser` merges into its dispatch table.
Multi-line constructs export a parse function that `block_parser` calls with the body. A parser runs once per distinct
line, and returns a statement that runs in each pass.
"""
