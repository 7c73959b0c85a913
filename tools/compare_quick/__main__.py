"""The commands of the comparison. DISKS is a directory that holds the QUICK disk images, at any depth."""

import sys
from pathlib import Path

import click

from retrokit.file_io import read_source_lines
from tools.compare_quick import disk_programs, random_programs
from tools.compare_quick.behaviour import MAX_PACE_ERROR, Comparison
from tools.compare_quick.original import VERSIONS, CompileError, OriginalCompiler, convert_to_editor_file, read_disks
from tools.options import EXISTING_FILE, EXISTING_PATH

_disks_argument = click.argument("disk_directory", metavar="DISKS", type=EXISTING_PATH)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("programs")
@_disks_argument
@click.argument("names", nargs=-1)
@click.option("--classic", is_flag=True, help="Build ours with --classic.")
def compare_programs(disk_directory: Path, names: tuple[str, ...], classic: bool) -> None:
    """Build and run each program on DISKS, or only those called NAMES, with both compilers."""
    disks = read_disks(disk_directory)
    compilers = {version: OriginalCompiler(disks, version) for version in VERSIONS}
    results = []
    for program in disk_programs.find_programs(disks):
        if not names or program.name in names:
            results.append(result := disk_programs.compare_program(program, compilers, classic=classic))
            details = "  ".join(map(_format_comparison, result.comparisons))
            errors = filter(None, (result.original_error, result.our_error and f"ours: {result.our_error}"))
            click.echo(
                f"{program.disk:9}{program.name:13}{result.version or '-':5}{details} {'; '.join(errors)}".rstrip()
            )
    compiled = [result for result in results if result.version]
    built = [result for result in compiled if not result.our_error]
    equivalent_count = sum(all(comparison.is_equivalent for comparison in result.comparisons) for result in built)
    click.echo(
        f"{len(results)} programs: the originals compile {len(compiled)}, "
        f"of which retrokit builds {len(built)}, and {equivalent_count} are equivalent"
    )


def _format_comparison(comparison: Comparison) -> str:
    parts = [
        "equivalent" if comparison.is_equivalent else "DIFFERENT",
        f"pace {comparison.pace:.3f}" if comparison.pace else "",
    ]
    parts += [f"frame {comparison.different_frame}"] * (comparison.different_frame is not None)
    parts += [f"(BRK in frame {comparison.crash_frame})"] * (comparison.crash_frame is not None)
    return f"{' '.join(filter(None, [*parts, *comparison.different_files])):22}"


@main.command("random")
@_disks_argument
@click.option("--count", default=2000, show_default=True)
@click.option("--first-seed", default=0, show_default=True)
def compare_random_programs(disk_directory: Path, count: int, first_seed: int) -> None:
    """Compare the variables, memory and screen that random programs leave under V2.0 and under ours."""
    compiler = OriginalCompiler(read_disks(disk_directory))
    same_count, paces = 0, []
    for seed in range(first_seed, first_seed + count):
        is_same, pace = random_programs.compare_seed(seed, compiler)
        same_count += is_same
        paces.append(pace)
        if not is_same or abs(pace - 1) > MAX_PACE_ERROR:
            click.echo(f"seed {seed}: {'the same' if is_same else 'different'} values, pace {pace:.2f}")
    click.echo(f"{same_count} of {count} give the same values, in {min(paces):.2f} to {max(paces):.2f} of V2.0's time")
    sys.exit(same_count < count)


@main.command("build")
@_disks_argument
@click.argument("source", type=EXISTING_FILE)
@click.argument("output", type=click.File("wb"))
def build_source(disk_directory: Path, source: Path, output: click.utils.LazyFile) -> None:
    """Convert the plain text SOURCE to the editor's form, compile it with V2.0, and write the executable OUTPUT."""
    editor_file = convert_to_editor_file("\n".join(read_source_lines(source)))
    try:
        output.write(OriginalCompiler(read_disks(disk_directory)).compile_source(editor_file, {}))
    except CompileError as error:
        raise click.ClickException(f"{source}: {error}") from None


if __name__ == "__main__":
    main()
