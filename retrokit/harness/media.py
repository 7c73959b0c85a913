"""Opening a program: a bundled game's name, a source file, a binary, a disk list or an archive."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from retrokit.builder import build, is_source
from retrokit.errors import InputError, RetrokitError, sanitize_text
from retrokit.file_io import read_bytes, read_lines
from retrokit.formats import archives, atr, basic, car, xex
from retrokit.harness.bundled_games import Game, find_game, format_game_names
from retrokit.harness.debug_files import add_debug_info, add_pascal_source
from retrokit.harness.media_formats import CARTRIDGE_SUFFIXES, DISK_SUFFIXES, is_cartridge_dump, parse_medium
from retrokit.harness.medium import Medium as Medium
from retrokit.program import Program
from retrokit.source.manager import find_file

_PROGRAM_SUFFIXES = (*DISK_SUFFIXES, *CARTRIDGE_SUFFIXES, *xex.SUFFIXES, ".exe", ".cas", *basic.SUFFIXES)
_PLAYLIST_SUFFIX = ".m3u"
_MAX_DISK_COUNT = 64

type ProgramSource = Medium | Program | str | os.PathLike[str] | bytes | None


def open_program(
    program: ProgramSource,
    *,
    defines: Mapping[str, int] | None = None,
    include_dirs: Iterable[Path] = (),
    classic: bool = False,
    exclude_unreferenced: bool = False,
    debug_info: str | os.PathLike[str] | None = None,
    cartridge_type: int | None = None,
) -> Medium:
    """Return the medium for `program`, which may be anything that `Atari` accepts.

    `defines`, `include_dirs`, `classic` and `exclude_unreferenced` are passed to `build` for a source. With `defines`
    or `classic`, a bundled game is rebuilt. `debug_info` is the debug information of a binary file, by default the one
    beside it. `cartridge_type` is the CAR type of a ROM dump. Raises `InputError` or `BuildError`.
    """
    match program:
        case None:
            return Medium()
        case Medium():
            return program
        case Program():
            return _open_built_program(program)
        case bytes():
            return parse_medium(_add_cartridge_header(program, cartridge_type), "the program")
    path = Path(program)
    game = find_game(program) if isinstance(program, str) and not path.is_file() else None
    if debug_info and (game or is_source(path)):
        raise InputError(f"{path}: it is built from source, so it takes no separate debug information")
    if game and not (defines or classic):
        return _open_bundled_game(game)
    path = game.source_path if game else path
    if is_source(path):
        built_program = build(
            path, defines=defines, include_dirs=include_dirs, classic=classic, exclude_unreferenced=exclude_unreferenced
        )
        return add_pascal_source(_open_built_program(built_program))
    if str(path).isidentifier() and not path.exists():
        raise InputError(f"{path}: there is no such file, and no such bundled game (those are: {format_game_names()})")
    if path.suffix.lower() == _PLAYLIST_SUFFIX:
        return _open_playlist(path)
    return add_debug_info(_open_binary_file(path, cartridge_type), path, Path(debug_info) if debug_info else None)


@lru_cache
def _open_bundled_game(game: Game) -> Medium:
    data = read_bytes(game.binary_path, xex.MAX_FILE_SIZE)
    segments = xex.parse_xex(data, game.name).segments
    return Medium(
        name=game.name,
        data=data,
        path=game.source_path,
        segments=segments,
        is_bundled=True,
        load_program=lambda: build(game.source_path),
    )


def _open_built_program(program: Program) -> Medium:
    path = program.files[0] if program.files else None
    name = path.name if path else "the program"
    if program.xex.startswith((xex.MAGIC, atr.MAGIC, car.MAGIC)) or is_cartridge_dump(program.xex):
        return parse_medium(program.xex, name, path, lambda: program)
    if not program.segments:
        raise RetrokitError(f"{name}: the build produced no runnable code")
    return parse_medium(xex.serialize_xex(program.segments), name, path, lambda: program)


def _open_binary_file(path: Path, cartridge_type: int | None) -> Medium:
    data = read_bytes(path, atr.MAX_FILE_SIZE)
    if data.startswith((archives.ZIP_MAGIC, archives.GZIP_MAGIC)):
        return _unpack_archive(data, path, cartridge_type)
    return parse_medium(_add_cartridge_header(data, cartridge_type), str(path), path)


def _unpack_archive(data: bytes, path: Path, cartridge_type: int | None) -> Medium:
    """Return the one program in the archive `data`, or the first of its disks with the rest as `other_disks`."""
    if data.startswith(archives.GZIP_MAGIC):
        members = {path.name.removesuffix(".gz").removesuffix(".GZ"): archives.unpack_gzip(data, str(path))}
    else:
        members = archives.unpack_zip(data, str(path), _PROGRAM_SUFFIXES)
    names = sorted(members, key=_get_natural_sort_key)
    if not names:
        raise InputError(f"{path}: the archive has no file whose name ends in {' '.join(_PROGRAM_SUFFIXES)}")
    is_disk_set = len(names) <= _MAX_DISK_COUNT and all(name.lower().endswith(DISK_SUFFIXES) for name in names)
    if len(names) > 1 and not is_disk_set:
        listed_names = ", ".join(map(sanitize_text, names[:5])) + ", ..." * (len(names) > 5)
        raise InputError(f"{path}: the archive has {len(names)} programs ({listed_names}); unpack it and run one")
    media = []
    for name in names:
        member_path = Path(sanitize_text(PurePosixPath(name).name))
        medium = parse_medium(
            _add_cartridge_header(members[name], cartridge_type), f"{path}: {member_path}", member_path
        )
        # A saved state must be able to parse `data` without the member's name.
        content = atr.serialize_atr(medium.disk) if medium.disk and not medium.protected_disk else medium.data
        media.append(replace(medium, data=content, path=path))
    return replace(media[0], other_disks=tuple(media[1:]))


def _open_playlist(path: Path) -> Medium:
    """Return the first disk that the M3U file at `path` lists, with the rest as `other_disks`."""
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1)]
    entries = [(number, line.partition("|")[0].strip(' "')) for number, line in lines if line and line[0] != "#"]
    if not 1 <= len(entries) <= _MAX_DISK_COUNT:
        raise InputError(f"{path}: it must list between 1 and {_MAX_DISK_COUNT} disks, and has {len(entries)}")
    media = []
    for number, name in entries:
        if not (disk_path := find_file(name, [path.parent])):
            raise InputError(f"{path}:{number}: there is no file {sanitize_text(name)}")
        if disk_path.suffix.lower() == _PLAYLIST_SUFFIX or not (medium := _open_binary_file(disk_path, None)).disk:
            raise InputError(f"{path}:{number}: {sanitize_text(name)} is not a disk image")
        media += [replace(medium, other_disks=()), *medium.other_disks]
    return replace(media[0], other_disks=tuple(media[1:]))


def _add_cartridge_header(data: bytes, cartridge_type: int | None) -> bytes:
    if cartridge_type is None:
        return data
    return car.serialize_car(cartridge_type, car.parse_car(data).rom if data.startswith(car.MAGIC) else data)


def _get_natural_sort_key(name: str) -> list[str]:
    return [part.zfill(9) if part.isdecimal() else part for part in re.split(r"(\d+)", name.lower())]
