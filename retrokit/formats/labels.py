"""Label files: MADS's table (.lab), and the VICE commands that ld65 writes (.lbl). Altirra reads both."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from retrokit.errors import InputError
from retrokit.file_io import read_lines
from retrokit.program import CaseInsensitiveMap

SUFFIXES = (".lab", ".lbl")
MADS_SIGNATURE = "mads format, written by retrokit"  # Altirra identifies a label table or listing by its first word

# xasm marks an unused label with "n".
_MADS_LINE = re.compile(
    r"\s*(?:n\s+)?(?:(?P<bank>[0-9A-F]{2,4})\s+)?(?P<value>[0-9A-F]{4,16})\s+(?P<name>\S+)\s*", re.I
)
_VICE_LINE = re.compile(r"\s*al\s+(?:C:)?(?P<value>[0-9A-F]{1,8})\s+\.?(?P<name>\S+)\s*", re.I)
MADS_HEADING = "Label table:"
# In these banks the value is an index into MADS's tables of parameters, arrays, macros, types and external symbols.
_NON_ADDRESS_BANKS = range(0xFFF4, 0xFFFF)


def parse_labels(lines: Iterable[str]) -> CaseInsensitiveMap[int]:
    """Return the labels in `lines`, in either format. Other lines are ignored."""
    labels = []
    for line in lines:
        match = _VICE_LINE.fullmatch(line) or _MADS_LINE.fullmatch(line)
        if match and int(match.groupdict().get("bank") or "0", 16) not in _NON_ADDRESS_BANKS:
            labels.append((match["name"], int(match["value"], 16)))
    return CaseInsensitiveMap(labels)


def read_labels(path: Path) -> CaseInsensitiveMap[int]:
    """Return the labels in the file `path`. Raises `InputError` if it is not a label file."""
    lines = read_lines(path)
    labels = parse_labels(lines)
    if not labels and MADS_HEADING not in lines and any(line.strip() for line in lines):
        raise InputError(f"{path}: not a label file of MADS, VICE or ld65")
    return labels


def find_label_file(binary_path: Path) -> Path | None:
    """Return the label file with the same directory and stem as `binary_path`, or None."""
    candidates = (binary_path.with_suffix(suffix) for lower in SUFFIXES for suffix in (lower, lower.upper()))
    return next((path for path in candidates if path.is_file()), None)


def serialize_labels(symbols: Mapping[str, int], suffix: str = ".lab") -> bytes:
    """Return `symbols` as a VICE file if `suffix` is .lbl, and otherwise as a MADS table."""
    if suffix.lower() == ".lbl":
        lines = [f"al {value:06X} .{name}" for name, value in _select_addresses(symbols)]
    else:
        lines = [MADS_SIGNATURE, *format_mads_table(symbols)]
    return "".join(f"{line}\n" for line in lines).encode()


def format_mads_table(symbols: Mapping[str, int]) -> list[str]:
    """Return the lines of the MADS label table for `symbols`."""
    return [MADS_HEADING, *(f"00\t{value:04X}\t{name}" for name, value in _select_addresses(symbols))]


def _select_addresses(symbols: Mapping[str, int]) -> list[tuple[str, int]]:
    """Return the `symbols` that fit in 16 bits. Altirra would parse a longer value as an address and a name."""
    return [(name, value) for name, value in symbols.items() if 0 <= value <= 0xFFFF]
