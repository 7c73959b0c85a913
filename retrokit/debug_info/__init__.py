"""Queries on the debug information of a built `Program`. Nothing here needs a running machine.

`symbol_lookup` maps names to addresses, `symbolizer` maps addresses to names, and `trace_formatter` uses those names
to format trace entries. `importers` reads the debug information of other toolchains, and `bytecode_trace` makes an
interpreted program traceable by line.
`overlays` finds the segments that share addresses, and their banks.
"""
