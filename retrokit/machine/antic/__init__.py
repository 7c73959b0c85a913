"""ANTIC, the display processor.

`display_list` starts each scanline, `dma` schedules its bus cycles, `pmg_dma` fetches players and missiles, `playfield`
generates the signal for GTIA, and `nmi` raises DLIs and VBIs. `registers` handles CPU accesses. `modes` has the
tables of the instruction set.
"""
