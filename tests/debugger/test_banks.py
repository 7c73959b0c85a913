"""Breakpoints, watchpoints and expressions tell banks apart."""

from pathlib import Path

import pytest

from retrokit import Atari

SOURCE_PATH = Path(__file__).parent / "programs" / "banks.asm"


@pytest.fixture
def debugger(attach_debugger):
    return attach_debugger(Atari(SOURCE_PATH, memory=128))


@pytest.mark.parametrize("target", ["step1", "banks.asm:21", "1:$4004"])
def test_breakpoint_stops_only_in_its_bank(debugger, target):
    lines = debugger.collect_lines(f"break {target}", "break done", *["continue"] * 3, "reverse-continue")
    assert lines[-4:] == ["step1 inc count1", "step1 inc count1", "done jmp done", "step1 inc count1"]


@pytest.mark.parametrize(("target", "values"), [("count0", [11, 12]), ("1:$4000", [21, 22]), ("main:$4000", [7])])
def test_watchpoint_stops_only_in_its_bank(debugger, target, values):
    debugger("until start", f"watch {target}", "break done")
    for value in values:
        assert f" = {value} " in debugger("continue")
    assert "Watchpoint" not in debugger("continue")


@pytest.mark.parametrize(("target", "line_number"), [("count0", 15), ("count1", 21), ("main:$4000", 34), ("$4000", 34)])
def test_who_names_write_in_same_bank(debugger, target, line_number):
    assert f"written by banks.asm:{line_number} " in debugger("until done", f"who {target}")


def test_unmapped_bank_is_read_but_not_changed(debugger, tmp_path):
    debugger("until done")
    expressions = ("count0", "count1", "count0 + count1", "[$4000]", "1:$4001", "DPEEK(0:$4000)", "[count1+1]")
    assert [debugger.evaluate(text) for text in expressions] == [12, 22, 34, 7, 2, 0x10C, 2]
    assert debugger("memory 1:$4000 4").startswith("$4000  16 02 02 02")
    assert "inc " in debugger("disassemble 1:$4004 1")
    debugger(f"dump {tmp_path / 'bank.bin'} 0:$4000..$4003")
    assert (tmp_path / "bank.bin").read_bytes() == bytes([12, 1, 1, 1])
    assert "bank 1 is not mapped" in debugger("set count1 = 0")
    assert "its banks are main and 0 to 3" in debugger("print 4:$4000")
    assert "no banks there" in debugger("print 0:$2000")


def test_condition_reads_unmapped_bank(debugger):
    debugger("break step0 if count1 = 22", "continue")
    assert debugger.evaluate("count0") == 11


def test_banks_lists_mapping_and_segments(debugger):
    assert debugger("until step1", "banks").splitlines() == [
        "$4000..$7FFF  mapped: 1; extended RAM has 0 to 3",
        "     0:$4000..$4007  from banks.asm:14",
        "     1:$4000..$4007  from banks.asm:20",
    ]


def test_cartridge_banks_are_told_apart(attach_debugger, tmp_path):
    loop = bytes.fromhex("ad01d5 2004a0 ad02d5 2004a0 4c0006")  # calls $A004 in banks 1 and 2
    start = bytes.fromhex("a20f bd20a1 9d0006 ca 10f7 4c0006").ljust(0x20, b"\0") + loop
    banks = [bytes([index] * 4) + bytes.fromhex("e680 60") for index in range(8)]
    image = b"".join(
        (bank.ljust(0x100, b"\0") + start).ljust(0x1FFA, b"\0") + bytes.fromhex("00a1 0004 06a0") for bank in banks
    )
    (tmp_path / "game.rom").write_bytes(image)
    debugger = attach_debugger(Atari(tmp_path / "game.rom", cartridge_type=8))
    for _ in range(2):
        debugger("delete", "break 2:$A004", "continue")
        assert [debugger.evaluate(text) for text in ("[$A000]", "5:$A000", "[$80] & 1")] == [2, 5, 1]
    assert "$A000..$BFFF  mapped: 2; the cartridge has 0 to 7" in debugger("banks")
