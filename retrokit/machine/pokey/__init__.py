"""POKEY as the CPU observes it.

`registers` handles CPU accesses, and `timers` drives `irq` and `serial`. `stereo` is the optional second chip.
`write_log` records the writes for the `audio` package, which also uses `clocks` and `lfsr`.
"""
