"""Parses source files into syntax trees.

`includes.load_sources` is the entry point. It parses each file with `declarations`, which uses `statements`,
`expressions` and `lexer` in turn. `ast` defines the nodes.
`editor_file` reads the file format of the original editor.
"""
