"""Links a checked program.

`context_cloning` decides which routines and variables have a copy in each execution context, with `static_locals` for
the locals that must be shared. `call_graph` generates the code of each copy, `memory_layout` assigns addresses,
`emitter` writes assembly text, and `program_builder` combines the assembled code with the data. `fixed_blocks`
finds the memory that the layout must avoid, and `module_linking` adds the assembly modules.
`program_analysis` derives the whole-program facts for lowering, `startup` adds the code that runs during loading, and
`debug_information` describes inlined calls and promoted locals to the tools. `module_calls` finds the contexts in which
the assembly modules call PROCs.
"""
