"""ATASCII, the Atari's character set."""

EOL = b"\x9b"

_GRAPHICS_CHARACTERS = "♥├▕┘┤┐╱╲◢▗◣▝▘▔▁▖♣┌─┼●▄▎┬┴▌└␛↑↓←→"  # noqa: RUF001
_ASCII = "".join(map(chr, range(128)))
# The Unicode character for each code below 128. The others are the same in inverse video.
CHARACTERS = _GRAPHICS_CHARACTERS + _ASCII[32:96] + "♦" + _ASCII[97:123] + "♠|↰◀▶"
