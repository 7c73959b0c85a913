"""Runs seeded random programs under every compiled reader of the trace, to find out-of-range indices."""

import random
import sys

from retrokit import Atari, Profiler
from retrokit.analysis.checker.checker import Checker
from retrokit.analysis.profiler.report import format_profile
from retrokit.analysis.profiler.timeline import Timeline
from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.session import Session
from retrokit.isa import OPCODES, Mode
from retrokit.program import Program, Segment

START, SIZE = 0x2000, 0x400
VECTORS = (0x200, 0x206, 0x210, 0x222, 0x224)  # DLI, BRK, timer 1 and the two VBIs
INTERRUPT_SETUP = ((0xD40E, 0xC0), (0xD200, 40), (0x10, 0xC1), (0xD20E, 0xC1), (0xD209, 0))  # for DLIs and the timer
EDGES = (0, 0xFF, 0x100, 0x1FF, 0xD301, 0xD40A, 0xD500, 0xFFFE, 0xFFFF)
CONTROL_OPCODES = [
    opcode for opcode in OPCODES if opcode.mnemonic in ("jsr", "rts", "rti", "pha", "pla", "txs", "cli", "sed")
]
NON_JAM_OPCODES = [opcode for opcode in OPCODES if opcode.mnemonic != "jam"]
COMMANDS = (
    *("break vbi if [$FFFF] > a", "break dli", "break scanline 0", "awatch $FFFF", "watch $1FF if @value / x"),
    *("run 1", "step 2", "next", "finish", "reverse-continue", "reverse-next", "who $FF", "where", "history"),
)


def generate_program(rng):
    """Return random instructions and their addresses. Jumps target instructions; operands favour boundaries."""
    code, starts = b"", [START]
    while len(code) < SIZE:
        starts.append(START + len(code))
        opcode = rng.choice(CONTROL_OPCODES if rng.random() < 0.05 else NON_JAM_OPCODES)
        operand = rng.choice((rng.choice(EDGES), rng.randrange(0x10000), rng.randrange(0x80, 0x90)))
        if opcode.mnemonic in ("jmp", "jsr"):
            operand = rng.choice(starts)
        elif opcode.mode is Mode.RELATIVE:
            operand = rng.choice(starts[-8:]) - starts[-1] - 2 & 0xFF
        code += bytes([opcode.byte]) + operand.to_bytes(2, "little")[: opcode.mode.size - 1]
    return code + b"\x4c" + START.to_bytes(2, "little"), starts


def make_random_machine(rng):
    code, starts = generate_program(rng)
    atari = Atari(Program(b"", (Segment(START, code),)), notify=lambda _: None)
    for vector in rng.sample(VECTORS, 3):
        atari.memory[vector] = rng.choice(starts).to_bytes(2, "little")
    atari.memory[atari.memory.word("SDLSTL") + 6] = b"\x82" * rng.randrange(1, 20)
    for address, value in INTERRUPT_SETUP:
        atari.memory[address] = value
    return atari


def run_analyzers(atari):
    checker, profiler = Checker(atari), Profiler(atari)
    atari.run(3)
    profiler.close()
    checker.close()
    Timeline.from_last_frame(atari)
    return [*format_profile(profiler.result(), int, 3)], [*map(str, checker.findings)]


def run_debugger(atari):
    session = Session(atari)
    session.timeout_frames = 1
    console = Console(session, COMMAND_GROUPS, write_line=lambda _: None)
    for command in COMMANDS:
        console.execute_and_report_errors(command)


if __name__ == "__main__":
    with_findings = 0
    for seed in range(int(sys.argv[1])):
        print("seed", seed, file=sys.stderr)
        with_findings += bool(run_analyzers(make_random_machine(random.Random(seed)))[1])
        run_debugger(make_random_machine(random.Random(seed)))
    print(with_findings)
