"""Python's access to a flash cartridge's image. Snapshots hold only the blocks that differ from the inserted image."""

from collections.abc import Buffer

import numpy as np

from retrokit.jit.structs import get_word_indices
from retrokit.machine.state import CARTRIDGE_ROM, FLASH_BLOCK_BITS, Machine

_INDEX = get_word_indices(Machine)
_BLOCK_SIZE = 1 << FLASH_BLOCK_BITS


class FlashImage:
    """The flash in `machine`, whose 64-bit view is `words`. It was inserted with `original_image`."""

    def __init__(self, machine: Machine, words: memoryview, original_image: bytes) -> None:
        self._words = words
        self._original_blocks = np.frombuffer(original_image, np.uint8).reshape(-1, _BLOCK_SIZE)
        self._blocks = machine.memory[CARTRIDGE_ROM:][: len(original_image)].reshape(-1, _BLOCK_SIZE)
        self._modified_flags = machine.flash.modified_blocks[: len(self._blocks)]
        self._content = original_image

    @property
    def last_write_cycle(self) -> int:
        """The cycle of the last program or erase command, or 0 if there was none."""
        return self._words[_INDEX.flash.last_write_cycle]

    @property
    def changes_size(self) -> int:
        """The size in bytes of the blocks that are flagged as modified."""
        return int(np.count_nonzero(self._modified_flags)) * _BLOCK_SIZE

    def get_content(self) -> bytes:
        """Return the current image. It is copied only after a change."""
        if self._words[_INDEX.cartridge.has_new_writes]:
            self._content, self._words[_INDEX.cartridge.has_new_writes] = self._blocks.tobytes(), False
        return self._content

    def get_changes(self) -> bytes:
        """Return the concatenated blocks that are flagged as modified."""
        return self._blocks.compress(self._modified_flags, axis=0).tobytes()

    def load_changes(self, changes: Buffer) -> None:
        """Restore the image from `changes`, a result of `get_changes`. The flags must already be restored."""
        self._blocks[:] = self._original_blocks
        self._blocks[self._modified_flags != 0] = np.frombuffer(changes, np.uint8).reshape(-1, _BLOCK_SIZE)
        self._words[_INDEX.cartridge.has_new_writes] = True
