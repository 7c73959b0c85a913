import pytest

from retrokit import build
from retrokit.machine.core import Core, TraceEvent, TraceMode
from retrokit.system_symbols import load_system_symbols

JAM = b"\x02"
CYCLES_PER_LINE = 114
DISPLAY_LIST, SCREEN = 0x0800, 0x1000


class ChipDriver:
    """Drives the chips without an OS. The CPU is jammed until `start_program`, so a test can act on any cycle."""

    def __init__(self, directory, video_standard="pal", memory_kb=64):
        self.directory = directory
        self.core = Core(JAM * 0x4000, JAM * 0x2000, video_standard, memory_kb)
        self.core.write_memory(0x0202, JAM)  # the target of the reset vector
        self.run_to_beam(1, 0)

    def run_to_beam(self, line, cycle):
        """Run until the beam is next at `line` and `cycle`, or to the first CPU cycle after that."""
        core = self.core
        end_cycle = core.cycles + (line * CYCLES_PER_LINE + cycle - core.cycles) % core.frame_cycles
        return self.run_cycles(end_cycle - core.cycles)

    def run_cycles(self, cycles):
        end_cycle = self.core.cycles + cycles
        while self.core.cycles < end_cycle:
            self.core.run_until(end_cycle)
        return self

    def write_registers(self, **registers):
        for name, value in registers.items():
            self.core.poke(load_system_symbols()[name].address, value)
        return self

    def __getitem__(self, name):
        return self.core.peek(load_system_symbols()[name].address)

    def set_display(self, *instructions, data=b"", **registers):
        """Start a display list of `instructions` on line 8. The first instruction reads its screen from `data`."""
        first, *rest = instructions
        self.core.write_memory(DISPLAY_LIST, bytes([first | 0x40, 0, SCREEN >> 8, *rest, 0x41, 0, DISPLAY_LIST >> 8]))
        self.core.write_memory(SCREEN, data)
        return self.write_registers(**{"DLISTL": 0, "DLISTH": DISPLAY_LIST >> 8, "DMACTL": 0x22} | registers)

    def read_pixels(self, line):
        """Finish the frame and return the pixels of `line`: two per color clock, from color clock 0."""
        self.run_to_beam(248, 0)
        return bytes(64) + self.core.picture()[line - 8].tobytes()

    def find_color_clocks(self, line, color):
        return [color_clock for color_clock, pixel in enumerate(self.read_pixels(line)[::2]) if pixel == color]

    def start_program(self, source):
        """Assemble `source` and start it on this cycle, with IRQs enabled and vectors to its `nmi` and `irq` labels."""
        path = self.directory / "program.asm"
        path.write_text(f" icl 'atari.asm'\n org $2000\n{source}\n jmp *\n")
        program, core = build(path), self.core
        self.write_registers(PBCTL=0x38, PORTB=0xFF)
        self.write_registers(PBCTL=0x3C, PORTB=0xFE)  # map RAM instead of the OS ROM
        for segment in program.segments:
            core.write_memory(*segment)
        for name, vector in (("nmi", 0xFFFA), ("irq", 0xFFFE)):
            core.write_memory(vector, program.symbols.get(name, 0).to_bytes(2, "little"))
        core.cpu.pc, core.cpu.p, core.cpu.jammed = 0x2000, 0, False
        self.symbols = program.symbols
        core.set_trace_mode(TraceMode.FULL)
        return self

    def collect_events(self, line_count):
        """Run `line_count` lines. Return (name, line, cycle) for each label reached and each interrupt."""
        names = {address: name.lower() for name, address in self.symbols.items() if address >> 12 == 2}
        events = []
        for entry in self.run_cycles(line_count * CYCLES_PER_LINE).core.drain_trace():
            name = TraceEvent(entry["event"]).name if entry["event"] else names.get(entry["pc"])
            if name:
                events.append((name, *divmod(int(entry["cycle"]) % self.core.frame_cycles, CYCLES_PER_LINE)))
        return events


@pytest.fixture
def make_chips(tmp_path):
    return lambda **options: ChipDriver(tmp_path, **options)


@pytest.fixture
def chips(make_chips):
    return make_chips()
