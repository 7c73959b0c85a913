"""Tests of the bundled level files and of level file parsing."""

from pathlib import Path

import pytest

from retrokit import BuildError

LEVELS = sorted(Path(__file__).parent.glob("levels/LEVEL.*"))


def test_bundled_levels_use_every_item():
    used = set("".join(level.read_text("utf-8") for level in LEVELS))
    assert used == set('!"§$%&/() P.FCITXkKdDRGBYrgby7890123456\n')


def test_level_file_accepts_windows_formatting(build_with_levels, make_game):
    """The file has Latin-1 text, CRLF line ends, a row without trailing spaces, and blank lines at the end."""
    game = make_game(build_with_levels("§§§§\r\n§P\r\n§F.§\r\n\r\n\r\n".encode("latin-1"))).start()
    assert game.get_tile_position() == (9, 5), "a small maze is in the middle of the view"
    game.atari.run()
    for direction in ("right", "down", "left"):
        game.walk(direction)
    assert game["OUTCOME"] == game.symbols["LEVEL_DONE"]


@pytest.mark.parametrize(
    ("level_bytes", "error_pattern"),
    [
        (b"PF.\n.Z.", r"LEVEL.001:2:2: error: .*'Z'"),
        (b".F.", r"LEVEL.001:1:1: error: .*'P'"),
        (b"PF.\n..8", r"LEVEL.001:2:3: error: .*'8'"),
    ],
    ids=["unknown character", "no start", "lone teleporter"],
)
def test_level_file_error_reports_line_and_column(build_with_levels, level_bytes, error_pattern):
    with pytest.raises(BuildError, match=error_pattern):
        build_with_levels(level_bytes)
