"""The immutable content of an open file."""

from dataclasses import dataclass

_PAGE_SIZE = 4096


@dataclass(frozen=True, slots=True)
class FileBuffer:
    """Immutable bytes that snapshots can share. They are stored in pages, so that a write copies only a few."""

    _pages: tuple[bytes, ...] = ()

    @classmethod
    def from_bytes(cls, data: bytes) -> FileBuffer:
        """Return a buffer that contains `data`."""
        return cls(tuple(data[start : start + _PAGE_SIZE] for start in range(0, len(data), _PAGE_SIZE)))

    def __len__(self) -> int:
        return _PAGE_SIZE * (len(self._pages) - 1) + len(self._pages[-1]) if self._pages else 0

    def __bytes__(self) -> bytes:
        return b"".join(self._pages)

    def read(self, start: int, end: int) -> bytes:
        """Return the bytes from offset `start` up to `end`, or up to the end of the buffer."""
        first_page, offset = divmod(start, _PAGE_SIZE)
        return b"".join(self._pages[first_page : end // _PAGE_SIZE + 1])[offset : offset + end - start]

    def find(self, byte: bytes, start: int) -> int:
        """Return the offset of the first `byte` at or after `start`, or -1."""
        first_page, offset = divmod(start, _PAGE_SIZE)
        for page in range(first_page, len(self._pages)):
            if (index := self._pages[page].find(byte, offset if page == first_page else 0)) >= 0:
                return _PAGE_SIZE * page + index
        return -1

    def with_data(self, start: int, data: bytes) -> FileBuffer:
        """Return a copy with `data` written at offset `start`, which must not exceed the length."""
        first_page, offset = divmod(start, _PAGE_SIZE)
        end_page = (start + len(data)) // _PAGE_SIZE + 1
        old_data = b"".join(self._pages[first_page:end_page])
        replacement = FileBuffer.from_bytes(old_data[:offset] + data + old_data[offset + len(data) :])
        return FileBuffer(self._pages[:first_page] + replacement._pages + self._pages[end_page:])
