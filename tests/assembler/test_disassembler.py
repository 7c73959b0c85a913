from pathlib import Path
from random import Random

import pytest

from retrokit.disassembler import disassemble
from retrokit.disassembler.formatter import format_instruction
from retrokit.errors import InputError
from retrokit.formats import xex
from retrokit.packager import package_program

PROGRAM = """
        org $2000
start   mwa #dli $200
        ldy #<vbi
        ldx #>vbi
        jsr $E45C
        lda $D20A
        sta $D20A
        lda.w $14
patched ldx text
        inc patched+1
        bne start
        jmp (pointer)
text    dta c'HELLO WORLD'
dli     rti
vbi     jmp $E462
pointer dta a(last)
last    rts
        run start
"""


def normalize_statements(source):
    return [" ".join(line.partition(";")[0].split()) for line in source.splitlines() if line]


def test_disassembler_traces_installed_handlers(assemble_source):
    lines = normalize_statements(disassemble(assemble_source(PROGRAM).xex))
    assert lines[lines.index("org $2000") + 1 :] == [
        "L2000 lda #<L2030",
        "sta VDSLST",
        "lda #>L2030",
        "sta VDSLST+1",
        "ldy #<L2031",
        "ldx #>L2031",
        "jsr SETVBV",
        "lda RANDOM",
        "sta SKRES",
        "lda.w RTCLOK+2",
        "L201A ldx L2025",
        "inc L201A+1",
        "bne L2000",
        "jmp (L2034)",
        "L2025 dta c'HELLO WORLD'",
        "L2030 rti",
        "L2031 jmp XITVBV",
        "L2034 dta a(L2036)",
        "L2036 rts",
        "run L2000",
    ]


def test_disassembler_traces_overlapping_segments(assemble_source):
    source = " org $600\n inx\n rts\n ini $600\n org $600\n iny\n rts\n ini $600"
    assert {"L0600 inx", "ini L0600", "L0600_2 iny", "ini L0600_2"} <= set(
        normalize_statements(disassemble(assemble_source(source).xex))
    )


def test_disassembler_labels_user_entry_point(assemble_source):
    data = assemble_source(" org $2000\n rts\n inx\n rts").xex
    source = disassemble(data, labels={"Main.Spare": 0x2001, "lda": 0x2000}, entry_points=[0x2001])
    assert normalize_statements(source) == ["org $2000", "rts", "MAIN_SPARE", "inx", "rts"]


@pytest.mark.parametrize("name", ["game.xex", "game.atr", "game.xfd", "game.car", "game.rom"])
def test_disassembler_round_trips_each_format(assemble_source, name):
    data = package_program(assemble_source(PROGRAM), Path(name))
    source = disassemble(data, name)
    assert "jmp " in source
    assert assemble_source(source).xex == data


@pytest.mark.parametrize("seed", range(60))
def test_disassembler_round_trips_random_executable(assemble_source, seed):
    """Random code, in segments that overlap, are adjacent, repeat the magic number or are truncated."""
    rng = Random(seed)
    data, address = b"\xff\xff", 0
    for _ in range(rng.randint(1, 6)):
        size = rng.choice([1, 2, 4, 60, 300])
        address = min(rng.choice([0, 0xF0, 0x2E0, 0x2E2, 0x2000, 0xFFFF, address]), 0x10000 - size)
        magic = b"\xff\xff" if len(data) > 2 and rng.random() < 0.1 else b""
        content = bytes(rng.choice([0, 0x20, 0xD0, rng.randrange(256), rng.randrange(256)]) for _ in range(size))
        data += magic + b"\xff\xff" * (address == 0xFFFF and not magic and len(data) > 2)
        data += address.to_bytes(2, "little") + (address + size - 1).to_bytes(2, "little") + content
        address += size
    data = rng.choice([data, data, data + b"\1", data[:-1] if len(data) > 7 else data])
    entries = [
        start + offset for start, content in xex.parse_xex(data).segments for offset in range(0, len(content), 7)
    ]
    assert assemble_source(disassemble(data, entry_points=entries)).xex == data


def test_disassembler_round_trips_all_opcodes(assemble_source):
    code = b"".join(bytes([opcode, 0x10, 0, 0x60]) for opcode in range(256))
    assert assemble_source(disassemble(code, origin=0x2000, entry_points=range(0x2000, 0x2400, 4))).xex == code


def test_disassembler_rejects_unknown_format():
    with pytest.raises(InputError, match="--origin"):
        disassemble(b"hello")


def test_disassembler_rejects_entry_point_outside_file():
    with pytest.raises(InputError, match=r"nothing at the entry \$9000"):
        disassemble(b"\x60", origin=0x2000, entry_points=[0x9000])


def test_disassembler_reports_corruption_in_first_line():
    assert disassemble(bytes.fromhex("FFFF00200F204C0020")).startswith("; the segment $2000-$200F has 3 of its 16")


def test_formatter_uses_system_symbol_or_hexadecimal_address():
    assert format_instruction(0x2000, b"\x9d\x1a\xd0") == "sta COLBK,x"
    assert format_instruction(0x2000, b"\xd0\xfe\0") == "bne $2000"
