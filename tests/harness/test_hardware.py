"""Hardware options and cartridge files, as observed by a running program."""

import pytest

from retrokit import Atari
from retrokit.formats import car

BANK_SIZE = 0x2000


@pytest.mark.parametrize(("memory", "bank_count"), [(64, 1), (128, 4), (320, 16), (576, 32), (1088, 64)])
def test_memory_option_sets_bank_count(assemble, memory, bank_count):
    atari = Atari(assemble(" jmp *"), memory=memory)
    portb_values = [portb for portb in range(256) if portb & 0x11 == 0x01]
    for portb in portb_values:
        atari.memory["PORTB"] = portb
        atari.memory[0x4000] = portb
    snapshot = atari.snapshot()
    atari = Atari(atari.program, memory=memory)
    atari.restore(snapshot)
    values_read = set()
    for portb in portb_values:
        atari.memory["PORTB"] = portb
        values_read.add(atari.memory[0x4000])
    assert len(values_read) == bank_count


@pytest.mark.parametrize(
    ("memory", "portb", "expected_roms"),
    [(320, 0x6D, [True, True]), (576, 0x6D, [False, True]), (1088, 0x6D, [False, False]), (1088, 0x7D, [True, True])],
)
def test_bank_number_bits_do_not_map_basic_or_self_test(assemble, memory, portb, expected_roms):
    atari = Atari(assemble(" jmp *"), memory=memory)
    atari.memory["PORTB"] = portb
    for address, is_rom in zip((0xA000, 0x5000), expected_roms, strict=True):
        old_value = atari.memory[address]
        atari.memory[address] = old_value ^ 0xFF
        assert (atari.memory[address] == old_value) == is_rom


@pytest.mark.parametrize(
    ("type_id", "bank_count", "window_address", "select_code"),
    [
        (13, 8, 0x8000, "lda #5\n sta $D500"),
        (36, 32, 0x8000, "lda #5\n sta $D500"),
        (41, 16, 0xA000, "sta $D505"),
        (42, 128, 0xA000, "sta $D505"),
        (8, 8, 0xA000, "lda $D505"),
    ],
    ids=["XEGS", "switchable XEGS", "MaxFlash 128 KB", "MaxFlash 1 MB", "Williams"],
)
def test_cartridge_bank_selection_survives_saved_state(
    assemble, tmp_path, type_id, bank_count, window_address, select_code
):
    """Each bank has its number in its first byte, and then the same code."""
    code = assemble(f" {select_code}\n jmp *", origin=0xA002).segments[0].data
    rom = b"".join(bytes([bank, 0x60]) + code.ljust(BANK_SIZE - 8) + b"\2\xa0\0\4\1\xa0" for bank in range(bank_count))
    atari = Atari(car.serialize_car(type_id, rom))
    assert atari.memory[window_address] != 5
    atari.run(20)
    atari.save_state(tmp_path / "state")
    other = Atari(atari.medium)
    other.load_state(tmp_path / "state")
    assert atari.memory[window_address] == other.memory[window_address] == 5


def test_pokey_receives_both_writes_of_increment(assemble):
    """The first write disables the timer's pending interrupt, which clears it, and the second enables it again."""
    atari = Atari(
        assemble("""
        sei
        mva #$FF AUDF1
        mva #1 IRQEN
        sta STIMER
pending bit IRQST
        bne pending
        inc IRQEN
done    jmp *
""")
    )
    atari.run_until("done")
    assert atari.memory["IRQST"] & 1 == 1
    atari.run(2)
    assert atari.memory["IRQST"] & 1 == 0
