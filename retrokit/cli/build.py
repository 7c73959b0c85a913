"""`retrokit build`: compile or assemble a source file and write the output files."""

import gc
from pathlib import Path
from typing import Any

import click

from retrokit.builder import is_source
from retrokit.cli.options import (
    DENSITY_CHOICE,
    FILE_PATH,
    FORCE_OPTION,
    MEMORY_CHOICE,
    VIDEO_STANDARD_CHOICE,
    BuildOptions,
    add_build_options,
)
from retrokit.errors import InputError, RetrokitError
from retrokit.file_io import read_bytes, write_atomically
from retrokit.formats import atr, dos2, labels, xex
from retrokit.output_guard import OutputKind, check_output, remember_output
from retrokit.packager import DiskOptions, package_program
from retrokit.program import Program

_PAGE_SUFFIXES = (".html", ".htm")


@click.command("build")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=FILE_PATH,
    help="Output file. .atr and .xfd select a disk image, .car and .rom a cartridge, and .html a web page.",
)
@click.option("--file", "file_paths", type=FILE_PATH, multiple=True, help="Add a file to the disk or page, as D:NAME.")
@click.option("--density", type=DENSITY_CHOICE, help="Of the disk; by default the lowest that fits.")
@click.option("--title", help="Of the page; by default the name of SOURCE.")
@click.option("--save-id", metavar="TEXT", help="Pages with the same TEXT share their saves.")
@click.option("--tv", "video_standard", type=VIDEO_STANDARD_CHOICE, help="Of the page's machine.  [default: pal]")
@click.option("--memory", "memory_kb", type=MEMORY_CHOICE, help="Of the page's machine, in KB.  [default: 64]")
@click.option("--stereo", "is_stereo", is_flag=True, default=None, help="Add a second POKEY to the page's machine.")
@click.option("--artifacts", "has_artifacts", is_flag=True, default=None, help="Show a TV's colours in the page.")
@click.option("--basic", type=click.Choice(["builtin", "off"]), help="For the page of a disk image.")
@click.option("--listing", "listing_path", type=FILE_PATH, help="Write each line with its address and bytes.")
@click.option(
    "--labels",
    "labels_path",
    type=FILE_PATH,
    help="Write the labels, in VICE format for .lbl, otherwise in MADS format.",
)
@FORCE_OPTION
@add_build_options
def command(
    source: Path,
    output: Path | None,
    file_paths: tuple[Path, ...],
    density: str | None,
    listing_path: Path | None,
    labels_path: Path | None,
    force: bool,
    build_options: BuildOptions,
    **page_options: Any,
) -> None:
    """Build SOURCE, in assembly or QUICK. By default the executable is written to the directory of SOURCE.

    For another output format, SOURCE may also be a binary or a bundled game.
    """
    output = output or source.with_suffix(".xex")
    suffix = output.suffix.lower()
    is_page, is_disk = suffix in _PAGE_SUFFIXES, suffix in atr.SUFFIXES
    page_options = {name: value for name, value in page_options.items() if value is not None}
    if file_paths and not (is_disk or is_page):
        raise click.UsageError("--file requires an output whose name ends in .atr, .xfd or .html.")
    if density and not is_disk:
        raise click.UsageError("--density requires an output whose name ends in .atr or .xfd.")
    if page_options and not is_page:
        raise click.UsageError("The options for a page require an output whose name ends in .html.")

    def print_warning(warning: str) -> None:
        click.echo(f"{output}: warning: {warning}", err=True)

    files = [(path.name, read_bytes(path, dos2.MAX_FILE_SIZE)) for path in file_paths]
    medium = None if is_source(source) or suffix in xex.SUFFIXES else build_options.open(str(source))
    if medium:
        if not (medium.segments or is_page):
            raise InputError(f"{source}: not an executable, so it can be converted only to a web page")
        if medium.basic_launcher and not (is_disk or is_page):
            raise InputError(f"{source}: a BASIC program can be converted only to a disk image or a web page")
        program = Program(medium.data, medium.segments, files=(medium.path,) if medium.path else ())
    else:
        program = _build_source(source, build_options)
    if is_page:
        from retrokit.web.options import PageOptions
        from retrokit.web.page import export_page

        medium = medium or build_options.open(program)
        packaged_program = export_page(medium, PageOptions(files, **page_options), print_warning)
    else:
        packaged_program = package_program(program, output, DiskOptions(files, density), print_warning)
    output_files: list[tuple[Path, bytes, OutputKind]] = [(output, packaged_program, "program")]
    if listing_path:
        from retrokit.formats import listing

        output_files.append((listing_path, listing.serialize_listing(program), "listing"))
    if labels_path:
        output_files.append((labels_path, labels.serialize_labels(program.symbols, labels_path.suffix), "label file"))
    _validate_output_paths([path for path, *_ in output_files])
    for path, content, kind in output_files:
        check_output(path, kind, force=force, inputs=(*program.files, *file_paths), content=content)
    for path, content, kind in reversed(output_files):  # the program is last: a failure leaves it unchanged
        write_atomically(path, content)
        remember_output(path, kind)
    click.echo(f"{click.format_filename(output)}: {len(output_files[0][1]):,} bytes", err=not output.is_file())


def _build_source(source: Path, build_options: BuildOptions) -> Program:
    gc.disable()  # the syntax tree lives until exit, and collecting it would take a quarter of the run time
    try:
        program = build_options.build(source)
        gc.freeze()
    finally:
        gc.enable()
    for line in program.printed_lines:
        click.echo(line.encode("utf-8", "surrogateescape"))
    for warning in program.warnings:
        click.echo(warning, err=True)
    if not program.xex:
        raise RetrokitError(f"{source}: it builds to no bytes, so nothing was written")
    return program


def _validate_output_paths(paths: list[Path]) -> None:
    """Raise InputError if one of `paths` is a source name or a duplicate."""
    for index, path in enumerate(paths):
        if is_source(path):
            raise InputError(f"{path}: that is the name of a source, so nothing was written")
        if any(path.resolve() == earlier_path.resolve() for earlier_path in paths[:index]):
            raise InputError(f"{path}: named for two outputs, so nothing was written")
