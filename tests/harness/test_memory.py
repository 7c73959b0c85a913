from dataclasses import replace

import pytest

from retrokit import Atari
from retrokit.program import CaseInsensitiveMap, VariableInfo


def test_memory_is_indexed_by_address_slice_or_name(idle_atari):
    memory = idle_atari.memory
    memory[0x600:0x603] = b"abc"
    memory[0x603] = -1
    memory["color4"] = 0x34
    memory.set_word(0x604, 0x1234)
    assert memory[0x600:0x606] == b"abc\xff\x34\x12"
    assert (memory[0x601], memory[712], memory.word(0x604), memory.word("SAVMSC")) == (98, 0x34, 0x1234, 0xBC40)
    assert len(memory[:]) == 0x10000


def test_memory_errors_name_cause(idle_atari):
    with pytest.raises(KeyError, match="did you mean SAVMSC"):
        idle_atari.memory["SAVMCS"]
    with pytest.raises(ValueError, match="256 does not fit"):
        idle_atari.memory[0x600] = 256
    with pytest.raises(ValueError, match="requires 2 contiguous bytes"):
        idle_atari.memory[0x600:0x602] = b"abc"
    with pytest.raises(IndexError):
        idle_atari.memory[0x10000]


def test_memory_read_of_hardware_has_no_side_effects(input_dependent_program):
    inspected, reference = Atari(input_dependent_program), Atari(input_dependent_program)
    for _ in range(3):
        assert inspected.memory[0xD000:0xD800] == inspected.memory[0xD000:0xD800]
        inspected.run()
        reference.run()
    assert inspected.memory[:] == reference.memory[:]


@pytest.mark.parametrize(
    ("variable", "value", "stored"),
    [
        (VariableInfo(0x600, 2), 0xFF38, b"\x38\xff"),
        (VariableInfo(0x600, 2, signed=True), -200, b"\x38\xff"),
        (VariableInfo(0x600, 1, 2), b"\x80\x7f", b"\x80\x7f"),
        (VariableInfo(0x600, 1, 2, signed=True), [-128, 127], b"\x80\x7f"),
        (VariableInfo(0x600, 2, 2), [1, 513], b"\1\0\1\2"),
    ],
)
def test_memory_variable_round_trip_preserves_value(idle_atari, variable, value, stored):
    memory = Atari(replace(idle_atari.program, variables=CaseInsensitiveMap([("it", variable)]))).memory
    memory["IT"] = value
    assert (memory["it"], memory[0x600:0x605]) == (value, stored.ljust(5, b"\0"))


def test_memory_uses_declared_size_of_quick_variables(tmp_path):
    source = tmp_path / "square.qik"
    lines = "WORD [ SCORE ]|WORD ARRAY [ ROWS(3) ]|MAIN|SCORE=1000|ROWS(1)=500|.SQUARE(3,SCORE)|ENDMAIN"
    lines += "|PROC SQUARE|IN|BYTE [ SIDE ]|OUT|WORD [ AREA ]|BEGIN|MULT(SIDE,SIDE,AREA)|ENDPROC"
    source.write_text(lines.replace("|", "\n"))
    atari = Atari(source)
    atari.run_until("square")
    assert (atari.memory["score"], atari.memory["ROWS"]) == (1000, [0, 500, 0])
    atari.memory["SCORE"] = 7
    assert atari.memory.word("SCORE") == 7
    atari.call("square", side=200)
    assert atari.memory["SQUARE.AREA"] == 40000
