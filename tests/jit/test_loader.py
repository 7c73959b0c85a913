"""The loader's check of entry point signatures."""

from typing import Protocol

import pytest

from retrokit.jit import loader

MODULE = "retrokit.machine.entry_points"


def test_load_function_rejects_unknown_name():
    with pytest.raises(ImportError, match="no entry point missing_function with 1 parameters"):
        loader.load_function(MODULE, "missing_function", 1)


def test_load_module_rejects_wrong_parameter_count():
    class WrongEntryPoints(Protocol):
        def peek_byte(self, machine: int) -> int: ...

    with pytest.raises(ImportError, match="no entry point peek_byte with 1 parameters"):
        loader.load_module(MODULE, WrongEntryPoints)
