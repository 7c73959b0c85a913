"""`retrokit profile`: run a program under the profiler and print its report."""

from pathlib import Path

import click

from retrokit.cli.analysis_run import AnalysisRun, add_analysis_options
from retrokit.cli.exit_status import ExitStatus
from retrokit.cli.options import FILE_PATH, FORCE_OPTION, MachineOptions, add_machine_options
from retrokit.output_guard import check_output, remember_output


@click.command("profile")
@add_analysis_options
@click.option(
    "--skip",
    "skip_count",
    type=click.IntRange(0, 10**12),
    default=0,
    metavar="N",
    help="Run N frames before profiling.",
)
@click.option(
    "--top", "row_count", type=click.IntRange(1), default=10, metavar="N", help="Rows in each table.  [default: 10]"
)
@click.option(
    "--timeline", "timeline_path", type=FILE_PATH, metavar="F.png", help="Draw the worst frame's execution timeline."
)
@FORCE_OPTION
@add_machine_options
def command(
    program: str,
    frame_count: int | None,
    random_stick: bool,
    skip_count: int,
    row_count: int,
    timeline_path: Path | None,
    force: bool,
    machine_options: MachineOptions,
) -> None:
    """Run PROGRAM without a window, and report the cycles per frame of its routines, lines and handlers."""
    from retrokit.analysis.profiler.profiler import Profiler
    from retrokit.analysis.profiler.report import format_profile
    from retrokit.analysis.profiler.timeline import Timeline, validate_timeline_path
    from retrokit.trace.buffer import get_frame_at_cycle

    if timeline_path:
        validate_timeline_path(timeline_path)
    analysis_run = AnalysisRun(program, machine_options, frame_count, random_stick)
    atari = analysis_run.atari
    if timeline_path:
        check_output(timeline_path, "image", force=force, inputs=atari.program.files)
    analysis_run.run(skip_count, "Skipping")
    profiler = Profiler(atari)
    try:
        analysis_run.run(
            analysis_run.frame_count
            if frame_count or not machine_options.replay
            else max(analysis_run.frame_count - skip_count, 1),
            "Profiling",
        )
    finally:  # also report after Ctrl-C
        profiler.close()
        profile = profiler.result()
        for line in format_profile(profile, lambda cycle: get_frame_at_cycle(atari.core, cycle), row_count):
            click.echo(line)
    if profile.frames_over:
        click.echo(f"Debug: {analysis_run.format_debug_command(profile.worst.start_cycle)}")
    has_jammed = atari.cpu.jammed
    if timeline_path:
        atari.history.seek(
            min(profile.worst.start_cycle + profile.budget_cycles, atari.cycles)
            if profile.frame_count
            else atari.cycles
        )
        Timeline.from_last_frame(atari).save(timeline_path)
        remember_output(timeline_path, "image")
    if has_jammed:
        raise SystemExit(ExitStatus.PROGRAM_ERROR)
