"""The emulated Atari XL/XE hardware, without files, wall clock or window.

`core.Core` is the Python interface. It accesses the `state.Machine` struct through `state_view`, and calls the compiled
`entry_points`. `fast_run` and `traced_run` alternate between the `scheduler` and the `cpu`, which runs up to the next
event. `bus` routes the accesses that have side effects to `antic`, `gtia`, `pokey`, `pia` and `mmu`, after `scanlines`
has advanced the beam. `audio` synthesizes samples afterwards from a log of register writes. `serialization` converts
the state to and from saved-file keys. `drive` is the disk drive, without its medium. `cartridge_types` describes the
cartridges, `flash` executes their flash commands, and `flash_image` tracks the changes that those make.
"""
