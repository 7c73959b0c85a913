"""The QUICK compiler.

`driver.compile_file` runs the layers in order: `parser` builds a syntax tree for each file, `semantic` turns them into
one typed tree, `lowering` converts a routine to the `ir`, `passes` optimizes that, `codegen` generates its 6502
instructions, and `linker` assigns addresses and produces the Program. A layer imports only earlier ones.
"""
