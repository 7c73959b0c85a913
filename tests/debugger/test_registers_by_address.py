"""Values that depend on what an address is, and not on what the program calls it."""

import pytest

from retrokit import Atari
from tests.support.cli import invoke_cli

SOURCE = """
COLBAK = $D01A
SHAPE  = $D010
BUTTON = $D011
        org $2000
start   mva #$88 COLBAK
        sta SHAPE
        lda BUTTON
done    jmp done
"""


def run_commands(path, *commands):
    return invoke_cli("debug", path, "--headless", input="\n".join(commands)).stdout


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("print COLBAK", "COLBAK = 136 ($88)"),
        ("who COLBAK", "COLBAK = 136 ($88)"),
        ("who $D01A", "= 136 ($88)"),
        ("print SHAPE", "SHAPE = 136 ($88)"),
        ("print BUTTON", "BUTTON = 1 ($01)"),
    ],
)
def test_register_with_own_name_shows_value_in_use(write, command, expected):
    assert expected in run_commands(write("game.asm", SOURCE), "until done", command).partition(command)[2]


def test_get_written_returns_stored_value_through_mirror(write):
    atari = Atari(write("game.asm", SOURCE))
    atari.run(1)
    assert [atari.memory.get_written(key) for key in ("COLBAK", "COLBK", 0xD03A)] == [0x88] * 3


@pytest.mark.parametrize("key", [0x600, "WSYNC"])
def test_get_written_rejects_address_without_stored_value(key):
    with pytest.raises(ValueError, match="not a hardware register"):
        Atari().memory.get_written(key)


@pytest.mark.parametrize(
    ("name", "source"), [("a.asm", SOURCE), ("a.qik", "INCLUDE [ ATARI.LIB ]\nMAIN\nPOKE(SAVMSC,1)\nENDMAIN")]
)
def test_memory_command_follows_pointer(write, name, source):
    assert "$BC40" in run_commands(write(name, source), "memory DPEEK(SAVMSC)").partition("DPEEK")[2]
