"""Measure each kernel of tools/kernels as QUICK and as C, and check that both compute the same checksum.

Run as `python -m tools.compare_oscar64 OSCAR64 [NAME...]`, where OSCAR64 is the path of that compiler.
"""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import click

from retrokit import Atari, build
from retrokit.isa import OPCODES, Mode
from retrokit.program import Program
from retrokit.tables import format_table

KERNEL_DIRECTORY = Path(__file__).parent / "kernels"
_CHECKSUM_ADDRESS = 1536
_MAP_ENTRY = re.compile(r"^(\w{4}) - (\w{4}) : (\S+), (NATIVE_CODE|DATA):", re.MULTILINE)


class Measurement(NamedTuple):
    """The result of one call of a kernel's BENCH. `byte_count` includes its callees and the compiler's tables."""

    checksum: int
    cycle_count: int
    byte_count: int


def list_kernels() -> list[str]:
    """Return the path of each kernel without its suffix, relative to KERNEL_DIRECTORY. Held-out kernels are last."""
    names = (path.relative_to(KERNEL_DIRECTORY).with_suffix("") for path in KERNEL_DIRECTORY.rglob("*.qik"))
    return [name.as_posix() for name in sorted(names, key=lambda name: (len(name.parts), name))]


def measure_quick_kernel(name: str) -> Measurement:
    """Build the QUICK version of the kernel `name`, run its MAIN, and measure its BENCH."""
    program = build(KERNEL_DIRECTORY / f"{name}.qik")
    atari = Atari(program)
    atari.call("MAIN")
    routines = [range(routine.start, routine.end) for routine in program.routines]
    return _measure_routine(atari, program.symbols["BENCH"], routines, [])


def measure_c_kernel(name: str, compiler: Path) -> Measurement:
    """Build the C version of the kernel `name` with `compiler`, run it up to `bench`, and measure that function."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "kernel.xex"
        subprocess.run([compiler, "-tm=atari", "-O2", f"-o={output}", KERNEL_DIRECTORY / f"{name}.c"], check=True)
        entries = _MAP_ENTRY.findall(output.with_suffix(".map").read_text())
        atari = Atari(Program(output.read_bytes()))
    ranges = {symbol: range(int(start, 16), int(end, 16)) for start, end, symbol, _ in entries}
    routines = [ranges[symbol] for _, _, symbol, kind in entries if kind == "NATIVE_CODE"]
    tables = [ranges[symbol] for _, _, symbol, kind in entries if kind == "DATA" and symbol.startswith("__")]
    atari.run_until(ranges["bench"].start)
    return _measure_routine(atari, ranges["bench"].start, routines, tables)


def _measure_routine(atari: Atari, start: int, routines: Sequence[range], tables: Sequence[range]) -> Measurement:
    cycle_count = atari.call(start).cycles
    used = [routine for routine in routines if start in routine]
    for extent in used:  # grows as callees are found
        address = extent.start
        while extent in routines and address < extent.stop:
            opcode = OPCODES[atari.memory[address]]
            if opcode.mode.size == 3 or opcode.mode is Mode.RELATIVE:
                operand = atari.memory.word(address + 1)
                target = operand if opcode.mode.size == 3 else address + 2 + (operand & 0xFF ^ 0x80) - 0x80
                used += [other for other in (*routines, *tables) if target in other and other not in used]
            address += opcode.mode.size
    return Measurement(atari.memory.word(_CHECKSUM_ADDRESS), cycle_count, sum(map(len, used)))


@click.command(help=__doc__)
@click.argument("compiler", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
def main(compiler: Path, names: tuple[str, ...]) -> None:
    rows = []
    ratios: dict[str, tuple[float, float]] = {}
    for name in names or list_kernels():
        quick, c = measure_quick_kernel(name), measure_c_kernel(name, compiler)
        if quick.checksum != c.checksum:
            raise click.ClickException(f"{name}: the checksum is {quick.checksum} in QUICK and {c.checksum} in C")
        cycle_ratio, byte_ratio = ratios[name] = quick.cycle_count / c.cycle_count, quick.byte_count / c.byte_count
        cycle_cells = f"{quick.cycle_count:,}", f"{c.cycle_count:,}", f"{cycle_ratio:.2f}"
        rows.append((name, *cycle_cells, str(quick.byte_count), str(c.byte_count), f"{byte_ratio:.2f}"))
    for title, prefix in (("geometric mean", ""), ("geometric mean, held out", "held_out/")):
        if group := [pair for name, pair in ratios.items() if name.startswith(prefix)]:
            cycle_ratio, byte_ratio = map(geometric_mean, zip(*group, strict=True))
            rows.append((title, "", "", f"{cycle_ratio:.2f}", "", "", f"{byte_ratio:.2f}"))
    header = "kernel", "cycles", "Oscar64", "ratio", "bytes", "Oscar64", "ratio"
    click.echo("\n".join(format_table(header, rows, right_aligned_columns=range(1, 7), as_markdown=True)))


if __name__ == "__main__":
    main()
