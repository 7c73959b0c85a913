"""Keeps the checker's records of an address apart for each bank of extended RAM."""

import numpy as np

from retrokit.analysis.checker.state import CheckerState
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE
from retrokit.harness.observers import StructArray
from retrokit.machine.banks import MAIN_BANK, RAM_WINDOW


class BankedRecords:
    """Swaps records in and out of `state` on demand, since a switch usually accesses little of the bank."""

    def __init__(self, state: CheckerState) -> None:
        tables = (np.asarray(state.byte_records), np.asarray(state.access_records))
        self._tables = [
            table.reshape(-1, ADDRESS_SPACE_SIZE)[:, RAM_WINDOW.start : RAM_WINDOW.stop] for table in tables
        ]
        self._owners = np.full(len(RAM_WINDOW), MAIN_BANK)  # the bank whose record is in `state`
        self._stored_tables: dict[int, list[StructArray]] = {}

    def load_records(self, entries: StructArray, bank: int) -> None:
        """Load the records of `bank` for the addresses that `entries` access, including their own operands."""
        if bank == MAIN_BANK and not self._stored_tables:
            return
        addresses = np.concatenate((entries["address"], entries["pc"] + 1, entries["pc"] + 2))
        offsets = addresses[(addresses >= RAM_WINDOW.start) & (addresses < RAM_WINDOW.stop)] - RAM_WINDOW.start
        offsets = np.unique(offsets[self._owners[offsets] != bank])
        for owner in np.unique(self._owners[offsets]).tolist():
            owned = offsets[self._owners[offsets] == owner]
            for table, old, new in zip(self._tables, self._get_tables(owner), self._get_tables(bank), strict=True):
                old[:, owned], table[:, owned] = table[:, owned], new[:, owned]
        self._owners[offsets] = bank

    def _get_tables(self, bank: int) -> list[StructArray]:
        if bank not in self._stored_tables:
            self._stored_tables[bank] = [np.zeros(table.shape, table.dtype) for table in self._tables]
        return self._stored_tables[bank]
