import pytest

from retrokit.errors import InputError
from retrokit.formats import labels


@pytest.mark.parametrize("suffix", labels.SUFFIXES)
def test_labels_round_trip_through_file_next_to_binary(tmp_path, suffix):
    symbols = {"MAIN": 0x2000, "MAIN.LOOP": 0x2003, "ABCD": 0x80}
    (tmp_path / f"game{suffix}").write_bytes(labels.serialize_labels(symbols, suffix))
    assert dict(labels.read_labels(labels.find_label_file(tmp_path / "game.xex"))) == symbols


def test_labels_parser_accepts_mads_and_vice_lines():
    lines = [
        "mads 2.1.8",
        "Label table:",
        "n       2000 MAIN",
        "FFFD\t0000\tMACRO",
        "al C:0600 .start",
        "al 0000A0 .@p",
    ]
    assert dict(labels.parse_labels(lines)) == {"MAIN": 0x2000, "START": 0x600, "@P": 0xA0}


@pytest.mark.parametrize("bank", range(0xFFF4, 0xFFFF))
def test_labels_parser_omits_mads_table_indices(bank):
    assert dict(labels.parse_labels([f"{bank:04X}\t0001\tTABLE", "02\t4000\tBANKED"])) == {"BANKED": 0x4000}


def test_labels_reader_rejects_other_file_type(tmp_path):
    (tmp_path / "notes.lab").write_text("some notes on the lab\n")
    with pytest.raises(InputError, match="not a label file"):
        labels.read_labels(tmp_path / "notes.lab")
