"""Build sources with MADS and with retrokit, and compare the output bytes or the build times.

Run as `python -m tools.compare_mads MADS PATH...`. A directory is searched recursively. Sources that MADS cannot build
on their own, such as include files, are skipped. MADS runs on a copy, because a source can make it write files.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

import click

from retrokit.assembler.directives.unsupported import UNSUPPORTED_MESSAGE
from retrokit.builder import ASSEMBLY_SUFFIXES
from retrokit.cli.options import BuildOptions, add_build_options
from retrokit.errors import BuildError, InputError
from tools.options import EXISTING_FILE, EXISTING_PATH

MADS_TIMEOUT_SECONDS = 20


class Verdict(StrEnum):
    """The result of comparing one source."""

    IDENTICAL = "identical"
    DIFFERENT = "different"
    FAILED = "failed"
    UNSUPPORTED = "refused"  # retrokit names a feature that it does not support


def format_mads_command(mads: Path, source: Path, output: Path, build_options: BuildOptions) -> list[str]:
    """Return the command line that makes `mads` assemble `source` to `output` with `build_options`."""
    defines = [f"-d:{name}={value}" for name, value in build_options.defines]
    include_options = [f"-i:{directory.resolve()}" for directory in build_options.include_dirs]
    switches = ["-x"] * build_options.exclude_unreferenced
    return [str(mads.resolve()), source.name, f"-o:{output}", *defines, *include_options, *switches]


def assemble_with_mads(mads: Path, source: Path, output: Path, build_options: BuildOptions) -> bytes:
    """Assemble `source` to `output` with `mads`, and return the bytes, or b"" on failure or timeout."""
    output.unlink(missing_ok=True)
    try:
        command = format_mads_command(mads, source, output, build_options)
        result = subprocess.run(command, cwd=source.parent, capture_output=True, timeout=MADS_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return b""
    return output.read_bytes() if result.returncode in (0, 1) and output.exists() else b""  # 1 means warnings


def compare_output(source: Path, expected: bytes, build_options: BuildOptions) -> tuple[Verdict, str]:
    """Assemble `source` with retrokit, and return the verdict against `expected` with a detail message."""
    try:
        actual = build_options.build(source).xex
    except InputError as error:
        return Verdict.FAILED, str(error)
    except BuildError as error:
        errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error"]
        unsupported_errors = [diagnostic for diagnostic in errors if UNSUPPORTED_MESSAGE in diagnostic.message]
        return (
            (Verdict.UNSUPPORTED, unsupported_errors[0].message)
            if unsupported_errors
            else (Verdict.FAILED, str(errors[0]))
        )
    if actual == expected:
        return Verdict.IDENTICAL, ""
    pairs = enumerate(zip(actual, expected, strict=False))
    offset = next((index for index, (byte, mads_byte) in pairs if byte != mads_byte), min(len(actual), len(expected)))
    return Verdict.DIFFERENT, f"from file offset {offset}; {len(actual)} bytes against MADS's {len(expected)}"


def copy_sources(paths: Sequence[Path], work_directory: Path) -> Iterator[tuple[Path, Path]]:
    """Copy the directories of `paths` into `work_directory`, and yield each source with its copy."""
    for index, path in enumerate(paths):
        directory = path if path.is_dir() else path.parent
        copy = shutil.copytree(directory, work_directory / str(index), ignore=shutil.ignore_patterns(".git"))
        sources = (file for file in sorted(path.rglob("*")) if file.suffix.lower() in ASSEMBLY_SUFFIXES)
        for source in sources if path.is_dir() else [path]:
            yield source, copy / source.relative_to(directory)


def compare_build_times(mads: Path, source: Path, output: Path, build_options: BuildOptions, run_count: int) -> str:
    """Time `run_count` builds of `source` by each assembler, and return a summary.

    The processes alternate, so that both run under the same system load.
    """
    retrokit_command = [sys.executable, "-m", "retrokit", "build", source.name, "-o", str(output)]
    include_dirs = tuple(directory.resolve() for directory in build_options.include_dirs)
    retrokit_command += build_options._replace(include_dirs=include_dirs).to_cli_arguments()
    commands = format_mads_command(mads, source, output, build_options), retrokit_command
    timings = [[time_command(command, source.parent) for command in commands] for _ in range(run_count)]
    mads_seconds, retrokit_seconds = map(statistics.median, zip(*timings, strict=True))
    speed_ratio = mads_seconds / retrokit_seconds
    return f"MADS {mads_seconds:.3f} s, retrokit {retrokit_seconds:.3f} s: {speed_ratio:.2f} times MADS's speed"


def time_command(command: list[str], directory: Path) -> float:
    """Run `command` in `directory`, and return its CPU time, or wall time if the system reports none."""
    wall_start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, cwd=directory, capture_output=True)
    return sum(os.times()[2:4]) - cpu_start or time.perf_counter() - wall_start


@click.command(help=__doc__)
@click.argument("mads", type=EXISTING_FILE)
@click.argument("paths", nargs=-1, required=True, type=EXISTING_PATH)
@click.option(
    "--time", "run_count", default=0, metavar="RUNS", help="Also report each assembler's median time over RUNS."
)
@add_build_options
def main(mads: Path, paths: tuple[Path, ...], run_count: int, build_options: BuildOptions) -> None:
    verdict_counts: Counter[Verdict] = Counter()
    with tempfile.TemporaryDirectory() as work_directory:
        output = Path(work_directory) / "output.xex"
        for source, copy in copy_sources(paths, Path(work_directory)):
            if expected := assemble_with_mads(mads, copy, output, build_options):
                verdict, detail = compare_output(source, expected, build_options)
                verdict_counts[verdict] += 1
                if run_count and verdict in (Verdict.IDENTICAL, Verdict.DIFFERENT):
                    times = compare_build_times(mads, copy, output, build_options, run_count)
                    detail = "; ".join(filter(None, (detail, times)))
                click.echo(f"{verdict:9} {click.format_filename(source)}{detail and ': '}{detail}")
    click.echo(", ".join(f"{verdict_counts[verdict]} {verdict}" for verdict in Verdict))
    sys.exit(bool(verdict_counts[Verdict.DIFFERENT] or verdict_counts[Verdict.FAILED] or not verdict_counts))


if __name__ == "__main__":
    main()
