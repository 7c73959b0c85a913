"""Parses the records of ld65's debug information file, version 2."""

import re
from collections import defaultdict
from pathlib import Path

from retrokit.errors import InputError

SIGNATURE = b"version\tmajor="

# A library adds tens of thousands of line records without spans, which are skipped.
_RECORD = re.compile(r"^(info|csym|file|mod|scope|seg|span|sym|type|line(?=[^\n]*span=))\t([^\r\n]*)", re.M)
_ATTRIBUTE = re.compile(r'(\w+)=(?:"([^"]*)"|([^,]*))')


class Record(dict[str, str]):
    """The attributes of one record."""

    def get_number(self, name: str, default: int | None = None) -> int:
        """Return the numeric attribute `name`, or `default`. Raises KeyError if both are missing."""
        return default if default is not None and name not in self else int(self[name], 0)

    def get_ids(self, name: str) -> list[int]:
        """Return the IDs in the optional attribute `name`."""
        return [int(text) for text in self[name].split("+")] if name in self else []


def parse_records(data: bytes, path: Path) -> dict[str, dict[int, Record]]:
    """Return the records in `data`, the content of `path`, by kind and ID. Raises `InputError` if some are missing."""
    if not data.startswith(SIGNATURE + b"2,"):
        raise InputError(f"{path}: only version 2 of ld65's debug information is supported")
    records: dict[str, dict[int, Record]] = defaultdict(dict)
    for kind, text in _RECORD.findall(data.decode(errors="surrogateescape")):
        record = Record((name, string or value) for name, string, value in _ATTRIBUTE.findall(text))
        records[kind][record.get_number("id", 0)] = record
    for kind in ("csym", "mod", "scope", "seg", "span", "sym", "type"):
        if len(records[kind]) != (expected_count := records["info"][0].get_number(kind)):
            raise InputError(f"{path}: damaged: it has {len(records[kind])} of its {expected_count} {kind} records")
    has_scope_cycle = any(scope.get_number("parent", -1) >= scope_id for scope_id, scope in records["scope"].items())
    parents = (records["sym"][symbol.get_number("parent")] for symbol in records["sym"].values() if "parent" in symbol)
    if has_scope_cycle or any("parent" in parent for parent in parents):
        raise InputError(f"{path}: damaged: a scope or a symbol has an invalid parent")
    return records
