"""CIO, against a device T: that reads from one page and writes to another."""

import pytest

SOURCE, SINK = 0x5000, 0x5100
DEVICE = """
table   .word open-1, close-1, get-1, put-1, status-1, special-1
        jmp init
        :5 dta 0
open    mva ICDNOZ $83
        mva ICAX2Z $84
        stx $85
status  ldy #1
special rts
close   inc $86
        jmp status
get     ldy #ERROR_END_OF_FILE
        ldx $80
        cpx $81
        beq special
        lda $5000,x
        inc $80
        jmp status
put     ldx $82
        sta $5100,x
        inc $82
        jmp status
init    inc $87
        clc
        rts
"""


def get_table_registers(system):
    table = system.install(DEVICE)["table"]
    return {"a": table >> 8, "y": table & 0xFF}


@pytest.fixture
def system(make_system):
    system = make_system()
    assert not system.call_routine("PHENTV", x=ord("T"), **get_table_registers(system)).p & 1
    return system


def set_device_input(system, data):
    system.memory[SOURCE] = data
    system.memory[0x81] = len(data)
    assert system.open(1, b"T:", 4) == 1


def get_device_output(system):
    return system.read_bytes(SINK, system.memory[0x82])


@pytest.mark.parametrize(("name", "unit"), [(b"T:", 1), (b"T", 1), (b"T3:FILE", 3), (b"T9:", 9)])
def test_open_passes_unit_and_channel_to_handler(system, name, unit):
    assert system.open(2, name, 12, 0x55) == 1
    assert system.get(0x83, 0x84, 0x85) == [unit, 0x55, 0x20]
    assert system.get(0x360, 0x361, 0x363) == [15, unit, 1]


def test_close_is_idempotent(system):
    system.open(1, b"T:", 12)
    assert [system.run_cio(1, "CLOSE"), system.run_cio(1, "CLOSE")] == [1, 1]
    assert system.get(0x350, 0x86) == [0xFF, 1]


@pytest.mark.parametrize(
    ("mode", "command", "status"),
    [
        (4, "OPEN", 129),
        (8, "GET_BYTES", 131),
        (4, 2, 132),
        (None, "GET_RECORD", 133),
        (None, "PUT_BYTES", 133),
        (4, "PUT_RECORD", 135),
        (4, "GET_BYTES", 136),
        (4, 40, 146),
    ],
)
def test_error_is_in_y_the_sign_flag_and_the_iocb(system, mode, command, status):
    if mode:
        system.open(1, b"T:", mode)
    system.start_cio(1, command, b"T:\x9b")
    result = system.finish()
    assert (result.y, result.x, result.p & 0x80, system.memory[0x353]) == (status, 0x10, 0x80, status)


def test_cio_rejects_invalid_device_or_channel(system):
    assert (system.open(1, b"Q:", 4), system.memory[0x350]) == (130, 0xFF)
    assert [system.call_routine("CIOV", x=x).y for x in (1, 0x80)] == [134, 134]


@pytest.mark.parametrize(
    ("command", "length", "status", "expected", "consumed"),
    [
        ("GET_RECORD", 20, 1, b"ABC\x9b", 4),
        ("GET_RECORD", 4, 1, b"ABC\x9b", 4),
        ("GET_RECORD", 2, 137, b"A\x9b", 4),
        ("GET_BYTES", 5, 1, b"ABC\x9bD", 5),
        ("GET_BYTES", 300, 136, b"ABC\x9bDE", 6),
    ],
)
def test_get_commands_transfer_expected_bytes(system, command, length, status, expected, consumed):
    set_device_input(system, b"ABC\x9bDE")
    assert system.run_cio(1, command, length=length) == status
    assert (system.read_received(1), system.memory[0x80], system.memory.word(0x354)) == (expected, consumed, 0x4000)


@pytest.mark.parametrize(
    ("command", "data", "expected", "count"),
    [
        ("PUT_RECORD", b"AB\x9bCD", b"AB\x9b", 3),
        ("PUT_RECORD", b"AB", b"AB\x9b", 2),
        ("PUT_BYTES", b"AB\x9bCD", b"AB\x9bCD", 5),
    ],
)
def test_put_commands_transfer_expected_bytes(system, command, data, expected, count):
    system.open(1, b"T:", 8)
    assert system.run_cio(1, command, data) == 1
    assert (get_device_output(system), system.memory.word(0x358)) == (expected, count)


def test_length_zero_moves_one_byte_in_a(system):
    set_device_input(system, b"XY")
    assert [system.get_byte(1), system.get_byte(1)] == list(b"XY")
    system.open(2, b"T:", 8)
    assert (system.run_cio(2, "PUT_BYTES", a=ord("Z")), get_device_output(system)) == (1, b"Z")


def test_put_vector_writes_without_cio_while_the_channel_is_open(system):
    system.open(1, b"T:", 8)
    assert system.call_routine(system.memory.word(0x356) + 1, a=ord("!"), x=0x10).y == 1
    system.run_cio(1, "CLOSE")
    assert system.call_routine(system.memory.word(0x356) + 1, a=ord("?"), x=0x10).y == 133
    assert get_device_output(system) == b"!"


def test_status_on_closed_channel_calls_named_device(system):
    assert (system.run_cio(1, "STATUS", b"T:\x9b"), system.memory[0x350]) == (1, 0xFF)


def test_handler_lookup_prefers_newest_entry(system):
    system.memory[system.names["HATABS"] + 15] = ord("E")
    system.open(1, b"E:", 8)
    system.run_cio(1, "PUT_BYTES", b"MINE")
    assert get_device_output(system) == b"MINE"


def test_phentv_reports_a_known_letter_and_a_full_table(system):
    table = get_table_registers(system)
    known = system.call_routine("PHENTV", x=ord("T"), **table)
    assert (known.p & 0x81, known.x) == (1, 16)
    assert [system.call_routine("PHENTV", x=letter, **table).p & 0x81 for letter in b"1234567"] == [0] * 6 + [0x81]


def test_linked_handler_survives_reset_until_unlinked(system):
    table = get_table_registers(system)
    system.memory.set_word(0x3000 + 16, 0x123)
    system.set(DOSVEC=system.names["returned"])
    assert not system.call_routine("PHINIV", **table).p & 1
    system.call_routine("WARMSV")
    assert system.get(0x87, "MEMLO") == [2, 0x823]
    assert [system.call_routine("PHUNLV", **table).p & 1 for _ in range(2)] == [0, 1]
    system.call_routine("WARMSV")
    assert system.get(0x87, "MEMLO") == [2, 0x700]


def test_cioinv_closes_every_channel(system):
    system.open(7, b"T:", 4)
    system.call_routine("CIOINV")
    assert system.memory[0x340:0x3C0:16] == b"\xff" * 8
