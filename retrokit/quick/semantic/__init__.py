"""Semantic analysis: resolves names, folds constants, reports errors, and lowers the syntax trees to a typed tree.

The output is defined by `symbols` and `typed_tree`, and `constant_folding` constructs its expressions. `analyzer` is
the entry point. It evaluates `declarations` on demand and checks the `statements` of each reachable routine, which use
`builtin_commands`, `calls`, `assignments` and `expressions`. All of these take a `context.CheckContext`, which holds
the current scope and the output block. `dialect` selects the original V2.0, whose statements go to `classic/`.

`record_types` expands each record into variables before any of this, `array_views` gives arrays, rows and array
parameters one form, and `aggregates` splits records and arrays for assignments and calls. `assembly_modules` loads the
included assembly files.

`device_commands`, `media_commands` and `memory_commands` check the commands, `builtin_functions` and `trigonometry` the
functions, and `loop_bounds` the bounds of FOR. `initializers` evaluates lists, with `file_data` and `levels`. `scopes`
holds the symbol tables, `runtime_library` loads the runtime routines, `inline_assembly` finds the names in ASM blocks,
and `address_warnings` reports an address that was probably meant as an initial value.
"""
