import pytest

from retrokit.source.literals import ASSEMBLER_PREFIXES, DEBUGGER_PREFIXES, parse_integer_literal


@pytest.mark.parametrize("text", ["42", "0042", "$2a", "$2A", "0X2a", "%101010", "0" * 5000 + "42"], ids=len)
def test_literal_accepts_common_prefixes(text):
    assert parse_integer_literal(text) == 42


@pytest.mark.parametrize(("text", "prefixes"), [("0q222", ASSEMBLER_PREFIXES), ("0B101010", DEBUGGER_PREFIXES)])
def test_literal_accepts_dialect_prefix(text, prefixes):
    assert parse_integer_literal(text, prefixes) == 42


@pytest.mark.parametrize("text", ["", "$", "-1", " 1", "1_0", "%2", "$0x1", "0b1", "0q1", "\u0664"])
def test_literal_rejects_malformed_text(text):
    with pytest.raises(ValueError, match="not an integer literal"):
        parse_integer_literal(text)


@pytest.mark.parametrize("text", ["256", "9" * 5000], ids=len)
def test_literal_rejects_value_above_bit_limit(text):
    with pytest.raises(OverflowError, match="8 bits"):
        parse_integer_literal(text, max_bit_count=8)
