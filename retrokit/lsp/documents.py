"""Converts between the protocol's URIs and positions and the build's paths and locations."""

import re
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from retrokit.errors import Location
from retrokit.lsp.analysis import Analysis
from retrokit.lsp.symbol_index import Occurrence

_LINE_END = re.compile("\r\n|[\r\n]")  # the protocol's; str.splitlines also splits at ATASCII cursor characters
_BYTE_ORDER_MARK = "\ufeff"


def resolve_uri(uri: str) -> Path | None:
    """Return the resolved path of `uri`, or None if it is not a file URI."""
    path = to_fs_path(uri)
    return Path(path).resolve() if path else None


class Documents:
    """The client's spelling of paths and positions."""

    def __init__(self) -> None:
        self.codec = PositionCodec()
        self._client_paths: dict[Path, Path] = {}  # of open documents and workspace roots, by resolved path
        self._uris: dict[Path, str] = {}
        self._marked_paths: set[Path] = set()  # of documents whose text starts with a byte order mark

    def register_uri(self, uri: str) -> Path | None:
        """Return the resolved path of `uri` or None, and use the spelling of `uri` for that path from now on."""
        if path := resolve_uri(uri):
            self._uris[path], self._client_paths[path] = uri, Path(to_fs_path(uri) or path)
        return path

    def split_text(self, path: Path, text: str) -> list[str]:
        """Return the lines of `text`, the new content of the document `path`."""
        (self._marked_paths.add if text.startswith(_BYTE_ORDER_MARK) else self._marked_paths.discard)(path)
        return _LINE_END.split(text.removeprefix(_BYTE_ORDER_MARK))

    def get_uri(self, source_name: str) -> str:
        """Return the URI of the file `source_name`, through the symbolic links that the client used."""
        path = Path(source_name).resolve()
        if path in self._uris:
            return self._uris[path]
        root = next((parent for parent in path.parents if parent in self._client_paths), None)
        return (self._client_paths[root] / path.relative_to(root) if root else path).as_uri()

    def parse_position(self, analysis: Analysis, source_name: str, position: types.Position) -> Location:
        """Return the location of `position` in the file `source_name` of `analysis`."""
        location = Location(source_name, position.line + 1)
        prefix = self._get_prefix(location)
        # The trailing space stops pygls from moving a position past the end of the line back by one character.
        line = f"{prefix}{analysis.get_line(location)} "
        index = self.codec.position_from_client_units([line], types.Position(0, position.character)).character
        return location._replace(column=max(index - len(prefix), 0) + 1)

    def create_range(self, analysis: Analysis, location: Location, length: int) -> types.Range:
        """Return the range of `length` characters at `location` in `analysis`."""
        line = analysis.get_line(location)
        start = self._count_units(self._get_prefix(location) + line[: location.column - 1])
        width = self._count_units(line[location.column - 1 : location.column - 1 + length]) if line else length
        line_index = max(location.line - 1, 0)
        return types.Range(types.Position(line_index, start), types.Position(line_index, start + width))

    def locate_name(self, analysis: Analysis, occurrence: Occurrence) -> types.Location:
        """Return the URI and range of `occurrence` in `analysis`."""
        location, name = occurrence.location, occurrence.definition.name
        return types.Location(self.get_uri(location.path), self.create_range(analysis, location, len(name)))

    def _count_units(self, text: str) -> int:
        """pygls counts character by character, which is slow for a long line of data."""
        return len(text) if text.isascii() else self.codec.client_num_units(text)

    def _get_prefix(self, location: Location) -> str:
        is_marked = location.line == 1 and Path(location.path).resolve() in self._marked_paths
        return _BYTE_ORDER_MARK if is_marked else ""
