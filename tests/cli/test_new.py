import json
import subprocess
import sys
from pathlib import Path

import pytest

from retrokit import build
from retrokit.harness.bundled_games import list_games
from tests.support.cli import invoke_cli


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_launch_program(directory):
    (configuration,) = json.loads(Path(directory, ".vscode", "launch.json").read_text())["configurations"]
    return Path(configuration["program"].replace("${workspaceFolder}", directory))


@pytest.mark.parametrize(("options", "source"), [([], "game.qik"), (["--asm"], "game.asm")])
def test_new_starter_passes_its_tests(options, source):
    assert invoke_cli("new", "my gäme/one", *options).exit_code == 0
    assert read_launch_program("my gäme/one") == Path("my gäme/one", source)
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="my gäme/one", capture_output=True, text=True)
    assert "3 passed" in tests.stdout, tests.stdout


@pytest.mark.parametrize("game", list_games(), ids=lambda game: game.name)
def test_new_copies_complete_game(game):
    assert invoke_cli("new", "copy", "--from", game.name.upper()).exit_code == 0
    assert build(read_launch_program("copy")).xex == game.binary_path.read_bytes()
    tests = "".join(path.read_text("utf-8") for path in Path("copy").glob("*.py"))
    assert f'"{game.source_path.name}"' in tests, "its tests must run the copy, not the bundled game"


def test_new_suggests_installing_pytest_only_if_missing(monkeypatch):
    assert "install" not in invoke_cli("new", "one").stdout
    monkeypatch.setitem(sys.modules, "pytest", None)
    assert "-m pip install pytest\n  pytest" in invoke_cli("new", "two").stdout


def test_new_does_not_overwrite_files():
    Path("README.md").write_text("mine")
    result = invoke_cli("new", ".")
    assert result.exit_code == 2
    assert "already has README.md" in result.stderr
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


def test_new_removes_created_files_on_failure():
    Path(".vscode").write_text("a file")
    assert invoke_cli("new", ".").exit_code == 2
    assert list(Path().iterdir()) == [Path(".vscode")]


def test_new_lists_bundled_games_for_unknown_name():
    result = invoke_cli("new", "copy", "--from", "../wurm")
    assert result.exit_code == 2
    assert "worm" in result.stderr
    assert not Path("copy").exists()


def test_games_lists_instructions():
    listing = " ".join(invoke_cli("games").stdout.split())
    assert "worm" in listing
    for game in list_games():
        assert f"{game.name} {game.instructions[:20]}" in listing
