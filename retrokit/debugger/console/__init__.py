"""The command-line front end.

`repl` reads lines from a pipe, or from a terminal through `line_editor` and `completion`. `interpreter` dispatches each
line to a function in `commands`.
"""
