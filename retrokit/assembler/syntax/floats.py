"""Encodes the OS's floating-point format: a sign and a power of 100, then ten BCD digits."""

import re

from retrokit.source.diagnostics import SourceError

_NUMBER = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]{0,200})\.?([0-9]{0,200})(?:e([-+]?[0-9]{1,4}))?", re.I)
_EXPONENT_BIAS = 0x40


def encode_float(text: str) -> bytes:
    """Return the six-byte encoding of the decimal number `text`.

    Raises `SourceError` if it is malformed or out of range.
    """
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise SourceError(f"expected a decimal number, not '{text}'", text)
    sign, integer_part, fraction, exponent = match.groups("")
    digits = (integer_part + fraction).lstrip("0")
    if not digits:
        return bytes(6)
    integer_digit_count = len(digits) - len(fraction) + int(exponent or 0)
    if integer_digit_count % 2:
        digits, integer_digit_count = f"0{digits}", integer_digit_count + 1
    mantissa = (int(digits[:11].ljust(11, "0")) + 5) // 10
    power = integer_digit_count // 2 - 1
    if mantissa == 10**10:
        mantissa, power = 10**8, power + 1
    if not -_EXPONENT_BIAS < power < _EXPONENT_BIAS:
        raise SourceError(f"{text} is beyond the range of the Atari's floating point", text)
    return bytes([(0x80 if sign == "-" else 0) | power + _EXPONENT_BIAS]) + bytes.fromhex(f"{mantissa:010}")
