"""Parsers and serializers for file formats. None depends on the emulator.

`xex`, `atr` and `car` handle executables, disks and cartridges, and `dos2` the files on a disk.
`dcm`, `atx`, `cas` and `archives` are only read, and so are `basic`'s programs. `atascii` is the character set.
`high_scores` merges the games' score files. `labels` and `listing` handle build output for other tools.
`graphics` reads text and PNG images, `fonts` character sets, and `rmt` music.
`json_container` is the envelope of saved states and recordings, and
`json_object` validates the fields of parsed JSON.
"""
