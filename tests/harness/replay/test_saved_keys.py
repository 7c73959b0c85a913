"""The keys of saved files are a file format: renaming a Python identifier must not change them."""

import gzip
import json
from pathlib import Path

import pytest

from retrokit import Atari
from retrokit.formats import atr
from retrokit.formats.json_container import VERSION
from retrokit.harness.devices.host_io import FileOperation

SAMPLES = Path(__file__).parent.parent / "samples"
BOOT_SECTOR = bytes([0, 1, 0x00, 0x07, 0x06, 0x07, 0x4C, 0x06, 0x07])  # loads at $0700 and loops


def read_document(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def collect_keys(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in collect_keys(item, prefix)}
    if isinstance(value, dict):
        return {key for name, item in value.items() for key in collect_keys(item, f"{prefix}/{name}")}
    return {prefix}


@pytest.mark.parametrize("kind", ["state", "recording"])
def test_saved_file_has_keys_of_its_sample(kind, tmp_path):
    sample, output = SAMPLES / f"{kind}-{VERSION}.gz", tmp_path / kind
    atari = Atari(SAMPLES / "copier.asm", tv="ntsc", memory=128, replay=sample if kind == "recording" else None)
    if kind == "state":
        atari.load_state(sample)
        atari.save_state(output)
    else:
        atari.history.seek(atari.history.end)
        atari.save_input(output)
    assert collect_keys(read_document(output)) == collect_keys(read_document(sample))


def test_saved_state_has_released_serial_bus_keys(tmp_path):
    (tmp_path / "blank.atr").write_bytes(atr.serialize_atr(atr.parse_xfd(BOOT_SECTOR.ljust(128 * 720, b"\0")).disk))
    Atari(tmp_path / "blank.atr").save_state(tmp_path / "state")
    serial_bus = read_document(tmp_path / "state")["state"]["serial_bus"]
    assert set(serial_bus) == {"in_command", "received", "waiting_command", "cycles_per_bit"}


def test_file_operations_have_released_names():
    assert set(FileOperation) == {"read", "directory", "write", "delete", "rename", "size", "append"}
