"""`retrokit disk`: list, extract, add and delete the files of a DOS 2 disk image."""

import ntpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import click

from retrokit.cli.options import DENSITY_CHOICE, FILE_PATH, FORCE_OPTION
from retrokit.errors import InputError, sanitize_text
from retrokit.file_io import lock_file, read_bytes, write_atomically
from retrokit.formats import atr, dos2
from retrokit.output_guard import check_output, remember_output

_IMAGE_ARGUMENT = click.argument("image", type=FILE_PATH)


@click.group("disk")
def command() -> None:
    """Work with the files in a DOS 2 disk image (ATR or XFD), in single, enhanced or double density."""


@command.command("ls")
@_IMAGE_ARGUMENT
def list_files(image: Path) -> None:
    """List the files in IMAGE."""
    file_system = _open_file_system(image, read_bytes(image, atr.MAX_FILE_SIZE))
    errors = []
    for entry in file_system.list_files():
        try:
            size = f"{len(file_system.read_file(entry)):>7} bytes"
        except InputError as error:
            size = f"{'damaged':>13}"
            errors.append(error)
        lock_mark = "  locked" if entry.is_locked else ""
        click.echo(f"{sanitize_text(entry.name, ''):<12} {size} {entry.sector_count:>4} sectors{lock_mark}")
    click.echo(f"{file_system.free_sector_count} sectors free")
    if errors:
        raise errors[0]


@command.command("get")
@_IMAGE_ARGUMENT
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default=".",
    help="Output file or existing directory; by default the current directory.",
)
@FORCE_OPTION
def extract_files(image: Path, name: str, output: Path, force: bool) -> None:
    """Copy the file NAME out of IMAGE. With * or ? in NAME, copy every file that matches."""
    file_system = _open_file_system(image, read_bytes(image, atr.MAX_FILE_SIZE))
    entries = [entry for entry in file_system.list_files() if _matches_pattern(entry.name, name)]
    entries = entries or [file_system.find_file(name)]
    if output.is_dir():
        paths = [output / _make_host_name(entry.name) for entry in entries]
        dos2.check_unique_names(path.name for path in paths)
    elif len(entries) == 1:
        paths = [output]
    else:
        raise InputError(f"{output}: not a directory, and {len(entries)} files match {name}")
    contents = list(map(file_system.read_file, entries))
    for path, content in zip(paths, contents, strict=True):
        if output.is_dir() and path.is_symlink():
            raise InputError(f"{path}: a symbolic link, so nothing was written")
        check_output(path, "extracted file", force=force, inputs=[image], content=content)
    for path, content in zip(paths, contents, strict=True):
        write_atomically(path, content)
        remember_output(path, "extracted file")
        click.echo(f"{click.format_filename(path)}: {len(content):,} bytes", err=not path.is_file())


@command.command("put")
@_IMAGE_ARGUMENT
@click.argument("files", nargs=-1, required=True, type=FILE_PATH)
@click.option("--name", help="The name on the disk of a single file; by default its own.")
def add_files(image: Path, files: tuple[Path, ...], name: str | None) -> None:
    """Copy FILES into IMAGE. Each replaces an unlocked file of the same name."""
    names = [path.name if name is None else name for path in files]
    dos2.check_unique_names(names)
    with _edit_image(image) as file_system:
        for path, disk_name in zip(files, names, strict=True):
            file_system.write_file(disk_name, read_bytes(path, dos2.MAX_FILE_SIZE))


@command.command("rm")
@_IMAGE_ARGUMENT
@click.argument("names", nargs=-1, required=True)
def delete_files(image: Path, names: tuple[str, ...]) -> None:
    """Delete the files NAMES from IMAGE."""
    with _edit_image(image) as file_system:
        for name in names:
            file_system.delete_file(file_system.find_file(name))


@command.command("new")
@_IMAGE_ARGUMENT
@click.option("--density", type=DENSITY_CHOICE, default="single", help="90, 130 or 180 KB.", show_default=True)
@FORCE_OPTION
def create_image(image: Path, density: str, force: bool) -> None:
    """Create IMAGE as an empty disk, which is not bootable."""
    if image.suffix.lower() not in atr.SUFFIXES:
        raise InputError(f"{image}: the name of a disk image ends in {' or '.join(atr.SUFFIXES)}")
    serialize = atr.serialize_xfd if image.suffix.lower() == ".xfd" else atr.serialize_atr
    if image.exists() and not force:
        raise InputError(f"{image}: it exists, so nothing was written; choose another name, or replace it with --force")
    write_atomically(image, serialize(dos2.FileSystem.create(density, str(image)).disk))


def _open_file_system(image: Path, data: bytes) -> dos2.FileSystem:
    parse = atr.parse_xfd if image.suffix.lower() == ".xfd" and not data.startswith(atr.MAGIC) else atr.parse_atr
    disk, notices = parse(data, str(image))
    file_system = dos2.FileSystem(disk, str(image))
    for notice in notices:
        click.echo(notice, err=True)
    return file_system


@contextmanager
def _edit_image(image: Path) -> Iterator[dos2.FileSystem]:
    """Yield the file system of `image`, and store it if the `with` block succeeds."""
    with lock_file(image):
        data = read_bytes(image, atr.MAX_FILE_SIZE)
        file_system = _open_file_system(image, data)
        yield file_system
        serialize = atr.serialize_atr if data.startswith(atr.MAGIC) else atr.serialize_xfd
        write_atomically(image, serialize(file_system.disk))
    click.echo(f"{click.format_filename(image)}: {file_system.free_sector_count} sectors free")


def _matches_pattern(name: str, pattern: str) -> bool:
    """Return whether `name` matches `pattern`. As in DOS, *.* also matches a name without an extension."""
    escaped_pattern = pattern.upper().replace("[", "[[]")
    return any(fnmatchcase(spelling, escaped_pattern) for spelling in (name.upper(), name.upper() + "."))


def _make_host_name(name: str) -> str:
    """Return a file name for the directory entry `name` that is neither a path, a hidden file nor a Windows device."""
    host_name = re.sub(r"[^\w@.-]|^\.|\.$", "_", name, flags=re.ASCII)
    return f"_{host_name}" if not host_name or ntpath.isreserved(host_name) else host_name
