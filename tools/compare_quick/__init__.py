"""Compares retrokit's QUICK with the original compilers, which run on the emulator from their own disks.

`original` drives those compilers, `disk_programs` compares the programs on the disks through `behaviour`, and
`random_programs` compares generated ones. Run `python -m tools.compare_quick --help`.
"""
