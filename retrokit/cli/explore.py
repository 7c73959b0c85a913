"""`retrokit check --explore`: search for input that reaches new code, and print each fault with a recording."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from retrokit.analysis.checker.checker import Checker
from retrokit.analysis.checker.findings import Finding
from retrokit.analysis.coverage import format_coverage_table
from retrokit.analysis.explorer.reproduction import JAM, Reproducer, list_fault_keys
from retrokit.analysis.explorer.workers import Explorer, play_recording
from retrokit.cli.analysis_run import AnalysisRun
from retrokit.cli.options import MachineOptions
from retrokit.cli.progress import track_progress
from retrokit.resources import is_library_source

_SHORTENING_TIME_FRACTION = 0.25  # of the duration of the search, for all faults together
_MIN_SHORTENING_SECONDS = 2


class Exploration(NamedTuple):
    """The confirmed findings and warnings of a search, and the location of each jam."""

    findings: list[Finding]
    jam_locations: list[str]
    frame_count: int


def explore_program(
    program: str, machine_options: MachineOptions, ignored_rules: tuple[str, ...], seconds: int, max_fault_count: int
) -> Exploration:
    """Explore `program` for `seconds` or until Ctrl-C, and print the coverage and up to `max_fault_count` faults."""
    analysis_run = AnalysisRun(program, machine_options, None, random_stick=False)
    atari = analysis_run.atari
    atari.keep_quiet_on_halts()
    with closing(Checker(atari, ignore=ignored_rules)) as checker:
        play_recording(atari)
        replayed_keys, reproducer = list_fault_keys(atari, checker), Reproducer(atari, checker.save_position())
    with closing(Explorer(partial(machine_options.boot, program, keep_files=False), ignored_rules)) as explorer:
        with suppress(KeyboardInterrupt):
            for _ in track_progress(range(seconds), "Exploring"):
                explorer.run_round(1)
        click.echo("\n".join(_format_coverage(explorer)))
    exploration = Exploration([*checker.findings, *checker.warnings], [], explorer.frame_count)
    for finding in exploration.findings[:max_fault_count]:
        click.echo(f"{finding}\nDebug: {analysis_run.format_debug_command(finding.cycle)}\n", err=True)
    keys = [key for key in explorer.faults if key.rule == JAM or key not in replayed_keys]
    keys.sort(key=lambda key: key.is_warning)  # no number of warnings may displace an error
    shortening_seconds = max(seconds * _SHORTENING_TIME_FRACTION, _MIN_SHORTENING_SECONDS)
    for key in keys:
        if len(exploration.findings) + len(exploration.jam_locations) >= max_fault_count:
            break
        if not reproducer.reproduce_fault(key, explorer.faults[key], shortening_seconds / len(keys)):
            continue
        if reproducer.finding:
            exploration.findings.append(reproducer.finding)
            text, cycle = str(reproducer.finding), reproducer.finding.cycle
        else:
            exploration.jam_locations.append(atari.where())
            text, cycle = f"The CPU jammed at {atari.where()}", atari.cycles
        command = analysis_run.format_debug_command(cycle, analysis_run.save_recording())
        click.echo(f"{text}\nDebug: {command}\n", err=True)
    return exploration


def _format_coverage(explorer: Explorer) -> Iterator[str]:
    line_counts = {path: counts for path, counts in explorer.get_line_counts().items() if not is_library_source(path)}
    if line_counts:
        yield from format_coverage_table(line_counts, Path.cwd())
    yield f"Reached {len(explorer.reached_addresses):,} instructions.\n"
