"""`retrokit new`: create a project from the starter or a bundled game."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from retrokit.errors import InputError
from retrokit.harness.bundled_games import find_game, format_game_names
from retrokit.resources import ASM_DIRECTORY
from retrokit.shell import format_command_line

_STARTER_DIRECTORY = ASM_DIRECTORY / "starter"
_QUICK_SOURCE, _ASSEMBLY_SOURCE = "game.qik", "game.asm"

type FileContents = dict[Path, bytes]


@click.command("new")
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--asm", "in_assembly", is_flag=True, help="Use assembly instead of QUICK.")
@click.option("--from", "game", metavar="GAME", help="Copy a bundled game, with its levels and tests.")
def command(directory: Path, in_assembly: bool, game: str | None) -> None:
    """Create a small game in DIR, with tests and a VS Code launch file. Existing files are never overwritten."""
    if in_assembly and game:
        raise click.UsageError("--from copies a game in its own language; omit --asm.")
    source_name, files = (
        _read_bundled_game(game) if game else _read_starter(_ASSEMBLY_SOURCE if in_assembly else _QUICK_SOURCE)
    )
    files[Path(".vscode", "launch.json")] = _build_launch_json(source_name)
    _create_files(directory, files)
    click.echo(f"Made {source_name} and its tests in {click.format_filename(directory)}. In that directory:")
    click.echo(f"  retrokit run {source_name} --watch")
    if not find_spec("pytest"):  # a pytest on PATH may belong to another Python, which lacks the plugin
        click.echo(f"  {format_command_line([sys.executable, '-m', 'pip', 'install', 'pytest'])}")
    click.echo("  pytest")


def _read_starter(source_name: str) -> tuple[str, FileContents]:
    """Return `source` and the starter's files. The QUICK and assembly versions share one test file."""
    names = (source_name, "test_game.py", "README.md")
    files = {Path(name): (_STARTER_DIRECTORY / name).read_bytes() for name in names}
    return source_name, {
        path: data.replace(_QUICK_SOURCE.encode(), source_name.encode()) for path, data in files.items()
    }


def _read_bundled_game(name: str) -> tuple[str, FileContents]:
    game = find_game(name)
    if not game:
        raise InputError(f"{name}: there is no such bundled game (those are: {format_game_names()})")
    paths = (path for path in sorted(game.directory.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return game.source_path.name, {path.relative_to(game.directory): path.read_bytes() for path in paths}


def _build_launch_json(source_name: str) -> bytes:
    configuration = {
        "name": source_name,
        "type": "retrokit",
        "request": "launch",
        "program": f"${{workspaceFolder}}/{source_name}",
    }
    return json.dumps({"version": "0.2.0", "configurations": [configuration]}, indent=2).encode() + b"\n"


def _create_files(directory: Path, files: FileContents) -> None:
    """Write all of `files` to `directory` or none, so that the command can be repeated after a failure."""
    if existing_paths := [str(path) for path in files if (directory / path).exists(follow_symlinks=False)]:
        raise InputError(f"{directory}: it already has {', '.join(existing_paths)}; nothing was written")
    created_paths = []
    try:
        for path, data in files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            with (directory / path).open("xb") as file:
                created_paths.append(directory / path)
                file.write(data)
    except BaseException:
        for path in created_paths:
            path.unlink()
        raise
