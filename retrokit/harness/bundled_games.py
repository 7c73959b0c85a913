"""Discovery of the bundled games. Each has a directory in asm/games/ and an XEX of the same name in roms/."""

from pathlib import Path
from typing import NamedTuple

from retrokit.resources import ASM_DIRECTORY, ROM_DIRECTORY

_GAMES_DIRECTORY = ASM_DIRECTORY / "games"


class Game(NamedTuple):
    """A bundled game: its name, main source file and prebuilt executable."""

    name: str
    source_path: Path
    binary_path: Path

    @property
    def directory(self) -> Path:
        return self.source_path.parent

    @property
    def instructions(self) -> str:
        """The first paragraph under the heading of the game's README, joined into one line."""
        paragraphs = (self.directory / "README.md").read_text("utf-8").split("\n\n")
        return " ".join(next(text for text in paragraphs if not text.startswith(("#", "!"))).split())


def find_game_sources(games_directory: Path = _GAMES_DIRECTORY) -> dict[str, Path]:
    """Return the main source of each game in `games_directory` by name, sorted, whether or not it has been built."""
    directories = sorted(games_directory.iterdir())
    return {directory.name: source for directory in directories if (source := _find_main_source(directory))}


def find_game(name: str) -> Game | None:
    """Return the bundled game called `name`, ignoring letter case, or None if there is none."""
    name = name.lower()
    if not name.isidentifier():
        return None
    source_path, binary_path = _find_main_source(_GAMES_DIRECTORY / name), ROM_DIRECTORY / f"{name}.xex"
    return Game(name, source_path, binary_path) if source_path and binary_path.is_file() else None


def list_games() -> list[Game]:
    """Return all bundled games, sorted by name."""
    return [game for name in find_game_sources() if (game := find_game(name))]


def format_game_names() -> str:
    """Return the names of the bundled games as a comma-separated list."""
    return ", ".join(game.name for game in list_games())


def _find_main_source(directory: Path) -> Path | None:
    candidates = (directory / f"{directory.name}{suffix}" for suffix in (".qik", ".asm"))
    return next((path for path in candidates if path.is_file()), None)
