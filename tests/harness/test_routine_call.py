import pytest

from retrokit import Atari

MULTIPLY_SOURCE = """
        jmp *
multiply
        sta $80
        lda #0
again   clc
        adc $80
        dex
        bne again
        sta $81
        rts
forever jmp forever
"""


def test_call_returns_registers_and_routine_cycle_count(assemble):
    atari = Atari(assemble(MULTIPLY_SOURCE))
    atari.run(2)
    registers = repr(atari.cpu)
    for _ in range(300):  # the calls start at all positions in a frame
        result = atari.call("multiply", a=6, x=20)
        assert (result.a, result.x, result.cycles) == (120, 0, 3 + 2 + 20 * 10 - 1 + 3 + 6)
    assert (atari.memory[0x81], repr(atari.cpu)) == (120, registers)
    rtclok = atari.memory[0x14]
    atari.run(5)
    assert atari.memory[0x14] != rtclok


def test_call_times_out_if_routine_never_returns(assemble):
    atari = Atari(assemble(MULTIPLY_SOURCE))
    with pytest.raises(TimeoutError, match="FOREVER"):
        atari.call("forever", max_cycles=1000)
    assert atari.cpu.pc == 0x2000
