"""GTIA, which combines ANTIC's playfield signal with players and missiles (PMG).

`registers` logs CPU writes and splits a scanline into spans at those writes. `renderer` renders a span with the `pmg`
shift registers and the `priority` tables. `framebuffer` completes lines and frames, and skips lines that
`scanline_cache` finds unchanged.
"""
