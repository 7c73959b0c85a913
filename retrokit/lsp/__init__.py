"""The language server for QUICK and MADS assembly.

`server` implements the protocol with pygls, `documents` converts its URIs and positions, and `publisher` schedules the
builds after an edit. `workspace` finds the programs that contain a file with the `include_graph`. A `program_cache`
holds the `analysis` of each: one real build of the editor's text. `quick_index` and `assembly_index` derive the
definitions and occurrences of `symbol_index` from that build's syntax trees and scopes, with `assembly_scanner` and
`drawing_index`. `diagnostics`, `hover`, `completion`, `outline` and `references`, which includes rename, produce the
results.
"""
