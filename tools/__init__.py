"""Developer tools. Run each from the repository root as `python -m tools.NAME`.

`build_roms` builds roms/. `acid800` and `cpu_suites` run published test suites, `compare_*` compare retrokit with
other tools, and `benchmark` measures its speed. `atari800`, `corpus` and `options` are shared by them.
"""
