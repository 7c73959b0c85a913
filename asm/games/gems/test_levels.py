"""Tests of level file parsing."""

import pytest

from retrokit import BuildError


def test_level_file_accepts_windows_formatting(build_with_level, make_game):
    """The file has CRLF line ends, rows without trailing spaces, and blank lines at the end."""
    game = make_game(build_with_level(b"apP#\r\n\r\n#jl" + b"\r\n" * 12)).start()
    assert [game.read_row(row) for row in range(4)] == [" pP#      ", " " * 10, "#jl       ", " " * 10]
    game.tap_stick("right", "down", "down", "right")
    game.atari.run_until("SHOW_ENDING")
    assert game.outcome == "escaped"


@pytest.mark.parametrize(
    ("level_bytes", "error_pattern"),
    [
        (b"ajl\n J", r"1\.tas:2:2: error: .*'J'"),
        ("ajl\n##§".encode("latin-1"), r"1\.tas:2:3: error: .*'§'"),
        (b" jl", r"1\.tas:1:1: error: .*'a'"),
        (b"ajl\n  a", r"1\.tas:2:3: error: .*'a'"),
        (b"aj", r"1\.tas:1:1: error: .*'l'"),
        (b"ajl#######j", r"1\.tas:1:11: error: "),
    ],
    ids=["unknown character", "Latin-1", "no start", "two starts", "no exit", "long row"],
)
def test_level_file_error_reports_line_and_column(build_with_level, level_bytes, error_pattern):
    with pytest.raises(BuildError, match=error_pattern):
        build_with_level(level_bytes)
