"""Exports a program as one web page, which runs the emulator's own core, synthesizer and drive as WebAssembly.

`entry_points` is the compiled code, and `state` its struct. `boot_image` runs the native machine to the program's start
and copies it into that struct. `page` embeds both in the HTML, CSS and JavaScript of `assets/`. `options` has
the settings of an export.
"""
