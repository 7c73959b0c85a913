"""Prints the table of docs/performance.md. The exit status is 1 if a target is missed.

python -m tools.benchmark libatari800.so programs/ --held-out new_programs/ --dormann 6502_functional_test.bin
python -m tools.benchmark libatari800.so programs/ --only checker --each
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import click

from retrokit.cli.exit_status import exit_on_error
from retrokit.errors import InputError
from retrokit.harness.bundled_games import list_games
from tools.benchmark import calls, debugger, frame_rates, gui, processes
from tools.benchmark.cpu import measure_cpu
from tools.benchmark.frame_rates import INTERFACES
from tools.benchmark.results import Measurement, format_results
from tools.corpus import CorpusProgram, find_programs
from tools.options import EXISTING_FILE, EXISTING_PATH

PARTS = (*INTERFACES, "busy", "threads", "calls", "memory", "starts", "compile", "window", "debugger", "gui")
FRAME_COUNT = 1000
BUSY_FRAME_COUNT = 10_000


def measure_corpus(
    paths: list[Path], held_out: list[Path], library: Path, interface_names: list[str], should_print_each: bool
) -> Iterator[Measurement]:
    """Measure `interface_names` on `paths` and `held_out` against `library`, and return the summary rows."""
    rates_by_path = {}
    if should_print_each:
        click.echo(" " * 40 + "".join(f"{name:>10}" for name in interface_names), err=True)
    for path in [*paths, *held_out] if interface_names else []:
        try:
            rates = frame_rates.measure_program(CorpusProgram(path), library, FRAME_COUNT, interface_names)
        except InputError as error:
            click.echo(f"skipped: {error}", err=True)
            continue
        if rates:
            rates_by_path[path] = rates
        if should_print_each:
            ratios = "".join(f"{rate.ratio:9.2f}x" for rate in rates.values()) if rates else "  is not playing"
            click.echo(f"{path.name:40}{ratios}", err=True)
    return frame_rates.summarize_rates(rates_by_path, held_out)


@click.command()
@click.argument("library", type=EXISTING_FILE)
@click.argument("programs", type=EXISTING_PATH, nargs=-1)
@click.option("--dormann", type=EXISTING_FILE, help="Klaus Dormann's test, to time the CPU against py65's.")
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, help="Measure only this part; repeatable.")
@click.option("--held-out", type=EXISTING_PATH, multiple=True, help="Programs that tuning has not seen; repeatable.")
@click.option("--each", is_flag=True, help="Show each program's rates, on standard error.")
@exit_on_error()
def main(
    library: Path,
    programs: tuple[Path, ...],
    dormann: Path | None,
    parts: tuple[str, ...],
    held_out: tuple[Path, ...],
    each: bool,
) -> None:
    """Time retrokit against the atari800 in LIBRARY, on the bundled games and PROGRAMS (files or directories)."""
    paths = [*find_programs(programs), *(game.binary_path for game in list_games())]
    interface_names = [name for name in parts or PARTS if name in INTERFACES]
    benchmarks: dict[str, Callable[[], Iterable[Measurement]]] = {
        "busy": lambda: [frame_rates.measure_busy_loop(library, BUSY_FRAME_COUNT)],
        "threads": lambda: [frame_rates.measure_thread_scaling()],
        "calls": calls.measure_api_calls,
        "memory": lambda: [calls.measure_memory_growth()],
        "starts": processes.measure_warm_starts,
        "compile": processes.measure_cold_starts,
        "window": processes.measure_window,
        "debugger": debugger.measure_reverse_execution,
        "gui": gui.measure_gui,
    }
    other_rows = [row for part in parts or PARTS if part in benchmarks for row in benchmarks[part]()]
    # The corpus runs last: its copies of atari800 cannot be unloaded, and would count as retrokit's memory.
    measurements = [*measure_corpus(paths, find_programs(held_out), library, interface_names, each), *other_rows]
    if dormann:
        measurements.append(measure_cpu(dormann))
    click.echo("\n".join(format_results(measurements)))
    sys.exit(0 if all(measurement.is_met for measurement in measurements) else 1)


if __name__ == "__main__":
    main()
