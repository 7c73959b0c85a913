from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from retrokit import Atari, build
from retrokit.assembler import assemble_lines
from retrokit.errors import Location
from retrokit.system_symbols import load_system_symbols

HERE = Path(__file__).parent
BUFFER = 0x4000
SCRATCH_CODE = 0x3000


class Result(NamedTuple):
    a: int
    x: int
    y: int
    p: int


@cache
def build_caller():
    return build(HERE / "caller.asm")


@cache
def assemble_source(source, origin=SCRATCH_CODE):
    """Assemble `source` at `origin`. It may use the symbols of the include files."""
    used = {name: value for name, value in build_caller().symbols.items() if name in source}
    lines = [f" org {origin}", *source.splitlines()]
    return assemble_lines([(line, Location("the test", number)) for number, line in enumerate(lines)], defines=used)


class System(Atari):
    """An Atari whose OS a test calls directly."""

    def __init__(self, program="caller", **options):
        super().__init__(build_caller() if program == "caller" else program, **options)
        self.names = build_caller().symbols

    def install(self, source):
        """Assemble `source` into memory, and return its symbols."""
        program = assemble_source(source)
        for address, data in program.segments:
            self.memory[address] = data
        return program.symbols

    def start(self, routine, a=0, x=0, y=0):
        """Point the CPU at a call of `routine`, with the given registers."""
        self.memory[build_caller().segments[0].address] = build_caller().segments[0].data
        self.memory.set_word(self.names["call"] + 1, self.names[routine] if isinstance(routine, str) else routine)
        self.cpu.a, self.cpu.x, self.cpu.y, self.cpu.pc = a, x, y, self.names["call"]

    def finish(self, max_frames=500):
        if self.cpu.pc != self.names["returned"]:
            self.run_until(self.names["returned"], max_frames)
        result = Result(self.cpu.a, self.cpu.x, self.cpu.y, self.cpu.p)
        self.step()
        return result

    def call_routine(self, routine, **registers):
        self.start(routine, **registers)
        return self.finish()

    def __getitem__(self, name):
        """Return the OS variable `name` at its full size: a byte, a word or bytes."""
        size = load_system_symbols()[name].size if isinstance(name, str) else 1
        data = self.read_bytes(name, size)
        return data if size > 2 else int.from_bytes(data, "little")

    def get(self, *names):
        return [self[name] for name in names]

    def set(self, **variables):
        for name, value in variables.items():
            self.memory[name] = value.to_bytes(load_system_symbols()[name].size, "little")

    def read_bytes(self, address, size):
        start = self.memory.address(address)
        return self.memory[start : start + size]

    def start_cio(self, channel, command, data=b"", length=None, aux=None, a=0):
        iocb = 0x340 + 16 * channel
        if data:
            self.memory[BUFFER] = data
        self.memory[iocb + 2] = self.names[f"CIO_{command}"] if isinstance(command, str) else command
        self.memory.set_word(iocb + 4, BUFFER)
        self.memory.set_word(iocb + 8, len(data) if length is None else length)
        if aux:
            self.memory[iocb + 10] = aux
        self.start("CIOV", a=a, x=16 * channel)

    def run_cio(self, channel, command, data=b"", **fields):
        """Run one command, and return its status."""
        self.start_cio(channel, command, data, **fields)
        return self.finish().y

    def read_received(self, channel):
        return self.read_bytes(BUFFER, self.memory.word(0x348 + 16 * channel))

    def get_byte(self, channel):
        self.start_cio(channel, "GET_BYTES")
        result = self.finish()
        assert result.y == 1
        return result.a

    def open(self, channel, name, aux1, aux2=0):
        return self.run_cio(channel, "OPEN", name + b"\x9b", aux=[aux1, aux2])

    def print(self, text):
        assert self.run_cio(0, "PUT_BYTES", text) == 1

    def open_graphics_mode(self, mode):
        """As BASIC's GRAPHICS: 16 more leaves out the text window, and 32 more keeps the screen."""
        self.run_cio(6, "CLOSE")
        return self.open(6, b"S:", 12 | (mode & 0x30) ^ 0x10, mode & 15)

    def read_text_rows(self):
        """Return the displayed text rows without trailing blanks and trailing empty rows."""
        self.run(2)
        return "\n".join(row.rstrip() for row in self.screen.text()).rstrip().split("\n")

    def reset(self):
        self.keyboard.hold("reset")


@pytest.fixture(scope="session")
def make_system():
    return System


@pytest.fixture
def system():
    return System()


@pytest.fixture(scope="session", name="assemble")
def assemble_fixture():
    return assemble_source
