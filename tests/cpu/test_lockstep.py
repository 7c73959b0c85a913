"""Runs the CPU in lockstep with py65, an independent 6502 emulator, on every documented opcode."""

import random

import pytest
from py65.devices.mpu6502 import MPU

from retrokit.isa import OPCODES
from retrokit.machine.cpu.flat_memory import FlatMemoryCpu

DOCUMENTED_OPCODES = [opcode for opcode in OPCODES if opcode.is_documented]
REGISTERS = ("a", "x", "y", "p", "pc")
UNSTORED_FLAGS = 0x30
BOUNDARY_BYTES = (0x00, 0x01, 0x7F, 0x80, 0xFE, 0xFF)
DEC_ABSOLUTE = 0xCE
STEP_COUNT = 10_000


class LockstepPair:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.actual = FlatMemoryCpu()
        self.actual.memory[:] = self.rng.randbytes(0x10000)
        self.reference = MPU(memory=bytearray(self.actual.memory))
        self.set_registers(pc=0x2000, s=0xFF, a=0, x=0, y=0, p=UNSTORED_FLAGS)

    def set_registers(self, **registers):
        for name, value in registers.items():
            setattr(self.actual.cpu, name, value)
            setattr(self.reference, "sp" if name == "s" else name, value)

    def write_code(self, *code):
        for address, byte in enumerate(code, self.actual.cpu.pc):
            self.actual.memory[address] = self.reference.memory[address] = byte

    def choose_byte(self):
        return self.rng.choice(BOUNDARY_BYTES) if self.rng.random() < 0.3 else self.rng.randrange(256)

    def step_both(self, step_cpu):
        """Run one instruction on both CPUs, using `step_cpu` for retrokit's. Return (actual, expected) states."""
        cpu, reference = self.actual.cpu, self.reference
        start_cycle, reference_start_cycle = self.actual.cycles, reference.processorCycles
        step_cpu(self.actual)
        reference.step()
        actual = {name: getattr(cpu, name) for name in REGISTERS} | {
            "s": cpu.s,
            "cycles": self.actual.cycles - start_cycle,
        }
        expected = {name: getattr(reference, name) for name in REGISTERS}
        expected |= {"s": reference.sp, "cycles": reference.processorCycles - reference_start_cycle}
        actual["p"] |= UNSTORED_FLAGS
        expected["p"] |= UNSTORED_FLAGS
        return actual, expected


def step_fast_cpu(cpu):
    cpu.run_cycles(1)


@pytest.mark.parametrize("step_cpu", [step_fast_cpu, FlatMemoryCpu.step_instruction])
@pytest.mark.parametrize("seed", range(2))
def test_cpu_matches_py65_on_random_instructions(seed, step_cpu):
    pair = LockstepPair(seed)
    for step in range(STEP_COUNT):
        if not 0x200 <= pair.actual.cpu.pc < 0xFFF0:
            pair.set_registers(pc=0x2000)
        if step % 4 == 0:
            pair.set_registers(a=pair.choose_byte(), x=pair.choose_byte(), y=pair.choose_byte())
        opcode = pair.rng.choice(DOCUMENTED_OPCODES)
        code = (opcode.byte, pair.choose_byte(), pair.choose_byte())
        pair.write_code(*code)
        before = repr(pair.reference)
        actual, expected = pair.step_both(step_cpu)
        if opcode.byte == DEC_ABSOLUTE:
            expected["cycles"] += 3
        assert actual == expected, f"{opcode.mnemonic} {bytes(code).hex(' ')} from\n{before}"
        assert bytes(pair.actual.memory) == pair.reference.memory


def test_dec_absolute_takes_six_cycles_unlike_py65():
    """The data sheet gives 6 cycles, as for INC."""
    pair = LockstepPair(0)
    pair.write_code(DEC_ABSOLUTE, 0x00, 0x30)
    actual, expected = pair.step_both(step_fast_cpu)
    assert (actual["cycles"], expected["cycles"]) == (6, 3)
