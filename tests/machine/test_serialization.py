"""Importing saved values that lack a key. tests/harness/test_saved_keys.py checks the keys themselves."""

import pytest

from retrokit.machine.serialization import SAVED_INTEGERS


@pytest.fixture
def values_without_key(chips):
    values = chips.core.export_state()
    del values["cpu.a"]
    return values


def test_import_state_rejects_missing_key_without_default(chips, values_without_key):
    with pytest.raises(ValueError, match=r"cpu\.a is missing"):
        chips.core.import_state(values_without_key)


def test_import_state_uses_default_for_missing_key(chips, values_without_key, monkeypatch):
    monkeypatch.setitem(SAVED_INTEGERS, "cpu.a", SAVED_INTEGERS["cpu.a"]._replace(default=0x5A))
    chips.core.import_state(values_without_key)
    assert chips.core.cpu.a == 0x5A
