"""From a key to CH, and through K: to ATASCII."""

import string

import pytest


@pytest.fixture
def system(make_system):
    system = make_system()
    assert system.open(1, b"K:", 4) == 1
    return system


def read_key(system, *presses):
    """Return the character that K: reads for `presses` such as "shift a"."""
    system.start_cio(1, "GET_BYTES", bytes(16), length=16)
    for keys in presses:
        system.keyboard.press(*keys.split())
    return system.read_bytes(0x4000, 16).rstrip(b"\0")


def test_keyboard_returns_printable_characters(system):
    text = string.ascii_uppercase + string.digits + " !\"#$%&'()*+,-./:;<=>?@[\\]^_|"
    system.start_cio(1, "GET_BYTES", length=len(text))
    system.keyboard.type(text)
    assert system.read_received(1) == text.encode()


@pytest.mark.parametrize(
    ("presses", "expected"),
    [
        (["return", "escape", "tab", "backspace"], b"\x9b\x1b\x7f\x7e"),
        (["up", "down", "left", "right", "clear", "insert", "delete"], b"\x1c\x1d\x1e\x1f\x7d\xff\xfe"),
        (["shift backspace", "shift >", "control tab", "shift tab", "control 2"], b"\x9c\x9d\x9e\x9f\xfd"),
        (["control a", "control z", "control .", "control ;"], b"\x01\x1a\x60\x7b"),
        (["caps", "a", "shift a", "caps", "a"], b"aAA"),
        (["control caps", "a", "1", "shift caps", "a"], b"\x011A"),
        (["inverse", "a", "return", "inverse", "a"], b"\xc1\x9bA"),
        (["shift control a", "control 4", "help", "b"], b"B"),
    ],
)
def test_keyboard_handles_special_keys(system, presses, expected):
    assert read_key(system, *presses) == expected


def test_ch_holds_the_code_until_it_is_read(system):
    system.keyboard.press("shift", "a")
    assert system.get("CH", "CH1") == [0x7F, 0x7F]
    assert (system.get_byte(1), system["CH"]) == (ord("A"), 0xFF)


def test_keyboard_handler_reads_key_written_to_ch(system):
    for entry in (system.memory.word(0xE424) + 1, 0xF2FD, 0xFDFC):
        system.set(CH=0x1F)
        assert system.call_routine(entry, a=1).a == ord("1")


@pytest.mark.parametrize(("frames", "count"), [(38, 1), (43, 2), (63, 6)])
def test_held_key_repeats(system, frames, count):
    system.start_cio(1, "GET_BYTES", bytes(16), length=16)
    system.keyboard.press("a", frames=frames)
    system.run(20)
    assert system.read_bytes(0x4000, 16).rstrip(b"\0") == b"A" * count


def test_help_goes_to_its_own_flag(system):
    system.keyboard.press("shift", "help")
    assert system.get("HELPFG", "CH") == [0x51, 0xFF]


def test_break_is_reported_once(system):
    system.keyboard.press("break")
    assert system["BRKKEY"] == 0
    assert system.run_cio(1, "GET_BYTES") == 128
    assert read_key(system, "a") == b"A"


def test_keydis_turns_the_keyboard_off(system):
    system.set(KEYDIS=255)
    system.keyboard.press("a", frames=50)
    assert system["CH"] == 0xFF


def test_keydef_points_at_a_table_that_can_be_replaced(system):
    table = bytearray(system.read_bytes(system["KEYDEF"], 192))
    table[0x1F] = ord("%")
    system.memory[0x5000] = table
    system.set(KEYDEF=0x5000)
    assert read_key(system, "1", "2") == b"%2"


@pytest.mark.parametrize(("noclik", "is_audible"), [(0, True), (255, False)])
def test_key_click_follows_noclik(system, noclik, is_audible):
    system.set(NOCLIK=noclik, CH=0x3F)
    system.core.set_sound_logging(True)
    system.get_byte(1)
    speaker = {value for _, register, value in system.core.drain_sound_log().tolist() if register == 16}
    assert (len(speaker) > 1) == is_audible
