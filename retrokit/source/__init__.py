"""Source handling that the assembler, the QUICK compiler and the debugger share.

`manager` resolves and reads the files of one build. `diagnostics` collects errors and warnings and attaches the source
lines that the manager has read. `literals` parses integer literals, with the prefixes of each dialect.
`inspection` gives the language server access to a build.
"""
