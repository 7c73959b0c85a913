"""`retrokit check`: run a program under the checker and print its findings."""

import click

from retrokit.analysis.checker.findings import RULES, Finding
from retrokit.cli.analysis_run import AnalysisRun, add_analysis_options
from retrokit.cli.exit_status import ExitStatus
from retrokit.cli.options import MachineOptions, add_machine_options

_MAX_PRINTED_FINDINGS = 20  # a crashed program violates every rule


@click.command("check")
@add_analysis_options
@click.option(
    "--ignore", type=click.Choice(RULES), multiple=True, metavar="RULE", help=f"Disable a rule: {', '.join(RULES)}."
)
@click.option(
    "--explore",
    "explore_seconds",
    type=click.IntRange(1, 10**6),
    metavar="SECONDS",
    help="Search on all cores for input that reaches new code, and list the lines never reached.",
)
@add_machine_options
def command(
    program: str,
    frame_count: int | None,
    random_stick: bool,
    ignore: tuple[str, ...],
    explore_seconds: int | None,
    machine_options: MachineOptions,
) -> None:
    """Run PROGRAM without a window, and report faults in its interrupt handlers, memory accesses and display.

    The exit status is 1 if there is a finding or the CPU jams. A warning does not change it.
    """
    if explore_seconds:
        if frame_count or random_stick or machine_options.host_directory or machine_options.write_disk:
            raise click.UsageError("--explore cannot be used with --frames, --random-stick, --folder or --write-disk.")
        from retrokit.cli.explore import explore_program

        findings, jams, run_frame_count = explore_program(
            program, machine_options, ignore, explore_seconds, _MAX_PRINTED_FINDINGS
        )
        _print_summary(findings, run_frame_count, f", and {_format_count(len(jams), 'jam')}" if jams else "", jams)
        has_failed = bool(jams) or not all(finding.is_warning for finding in findings)
    else:
        has_failed = _check_run(AnalysisRun(program, machine_options, frame_count, random_stick), ignore)
    if has_failed:
        raise SystemExit(ExitStatus.PROGRAM_ERROR)


def _check_run(analysis_run: AnalysisRun, ignored_rules: tuple[str, ...]) -> bool:
    """Print the findings of `analysis_run`, and return whether there is one, or a jam."""
    from retrokit.analysis.checker.checker import Checker

    atari = analysis_run.atari
    checker, first_frame = Checker(atari, ignore=ignored_rules), atari.frame
    try:
        analysis_run.run(analysis_run.frame_count, "Checking")
    finally:  # also report after Ctrl-C
        findings = [*checker.findings, *checker.warnings]
        for finding in findings[:_MAX_PRINTED_FINDINGS]:
            click.echo(f"{finding}\nDebug: {analysis_run.format_debug_command(finding.cycle)}\n", err=True)
        _print_summary(findings, atari.frame - first_frame, ", which ended in a jam" if atari.cpu.jammed else "", [])
    return bool(checker.findings or atari.cpu.jammed)


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _print_summary(findings: list[Finding], frame_count: int, jam_text: str, jam_locations: list[str]) -> None:
    warning_count = sum(finding.is_warning for finding in findings)
    error_count = len(findings) - warning_count
    count_text = _format_count(error_count, "finding") if error_count else "No findings"
    count_text += f" and {_format_count(warning_count, 'warning')}" if warning_count else ""
    click.echo(
        f"{count_text} in {_format_count(frame_count, 'frame')}{jam_text}{':' if findings or jam_locations else '.'}"
    )
    for location in jam_locations:
        click.echo(f"  jam at {location}")
    for finding in findings[:_MAX_PRINTED_FINDINGS]:
        click.echo(f"  {finding.rule}, frame {finding.frame}: {', '.join(dict.fromkeys(map(str, finding.places)))}")
    if len(findings) > _MAX_PRINTED_FINDINGS:
        click.echo(f"  and {len(findings) - _MAX_PRINTED_FINDINGS:,} more")
