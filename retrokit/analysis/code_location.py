"""`CodeLocation`, in a module of its own so that importing `checker.findings` at start-up loads no machine code."""

from typing import NamedTuple

from retrokit.errors import Location


class CodeLocation(NamedTuple):
    """The address of an instruction or of data. `location` and `text` are set only if there is a source."""

    address: int
    name: str  # the address in hexadecimal, with the nearest label if there is one
    location: Location | None = None
    text: str = ""  # the source line

    def __str__(self) -> str:
        return str(self.location or self.name)
