"""Reads the debug information of other toolchains into a `Program`.

`discovery` finds the files beside a binary and selects a reader: `cc65`, `oscar64`, `fastbasic` or `assembly_listing`,
whose rows `listing_rows` parses. `mad_pascal` maps an assembled program back to its Pascal source. `context` holds the
binary and locates the sources, and `program_parts` has the constructors that the readers share.

For cc65, `dbg_file` parses the records, `cc65_link` joins them with the binary, and `cc65_variables` and `cc65_frames`
derive the static and the stack variables. `software_stack` follows the stack pointer of both C compilers. cc65 and
Mad-Pascal record no types, so `c_declarations` and `pascal_declarations` read them from the source.
"""
