"""Parses unsigned integer literals. A dialect is a mapping from lower-case prefix to radix."""

from collections.abc import Mapping

COMMON_PREFIXES: Mapping[str, int] = {"$": 16, "0x": 16, "%": 2}
ASSEMBLER_PREFIXES: Mapping[str, int] = {**COMMON_PREFIXES, "0q": 4}
DEBUGGER_PREFIXES: Mapping[str, int] = {**COMMON_PREFIXES, "0b": 2}

_DIGITS = "0123456789abcdef"


def parse_integer_literal(text: str, prefixes: Mapping[str, int] = COMMON_PREFIXES, *, max_bit_count: int = 64) -> int:
    """Return the value of `text`, which is decimal or starts with one of `prefixes`, in either letter case.

    Raises `ValueError` if `text` is not a literal, and `OverflowError` if its value exceeds `max_bit_count` bits.
    """
    lowered_text = text.lower()
    prefix = next((prefix for prefix in prefixes if lowered_text.startswith(prefix)), "")
    radix, digits = prefixes.get(prefix, 10), lowered_text[len(prefix) :]
    if not digits or digits.strip(_DIGITS[:radix]):  # int() also accepts signs, spaces, "_" and non-ASCII digits
        raise ValueError(f"{text!r} is not an integer literal")
    digits = digits.lstrip("0") or "0"
    if len(digits) > max_bit_count or (value := int(digits, radix)) >> max_bit_count:
        raise OverflowError(f"the number exceeds {max_bit_count} bits")
    return value
