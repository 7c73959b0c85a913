"""Converts line numbers, paths and addresses to and from their DAP representation."""

from pathlib import Path
from typing import NamedTuple

from retrokit.debugger.dap.transport import JsonBody
from retrokit.debugger.expression.parser import parse_number
from retrokit.debugger.source_map import SourceLine
from retrokit.formats.json_object import JsonObject


class ClientNumbering(NamedTuple):
    """The numbers, 0 or 1, that the client uses for the first line and the first column."""

    first_line: int = 1
    first_column: int = 1

    def from_client_line(self, line: int) -> int:
        """Convert the client's `line` to a 1-based line number."""
        return line + 1 - self.first_line

    def to_client_line(self, line: int) -> int:
        """Convert the 1-based `line` to the client's numbering."""
        return line - 1 + self.first_line

    def encode_location(self, line: SourceLine) -> JsonBody:
        """Return the DAP `source` and `line` fields for `line`."""
        path = Path(line.path)
        return {"source": {"name": path.name, "path": str(path.absolute())}, "line": self.to_client_line(line.number)}


def format_memory_reference(address: int) -> str:
    """Return `address` as a DAP memory reference."""
    return f"0x{address:04X}"


def parse_memory_reference(arguments: JsonObject, name: str = "memoryReference") -> int:
    """Return the address in the field `name` of `arguments`, plus their `offset`."""
    return parse_number(arguments.get(name, str)[:100]) + arguments.get("offset", int, 0)


def get_source_path(arguments: JsonObject) -> str:
    """Return the path, or else the name, of the `source` in `arguments`."""
    source = arguments.get_object("source")
    return source.get_optional("path", str) or source.get("name", str)
