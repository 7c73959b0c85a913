"""The routines that draw text and tiles, and correct colours."""

import pytest


@pytest.mark.parametrize(
    ("text", "expected_row"),
    [(b"", b"\0\0\0\0\0"), (b"12", b"\00012\0\0"), (b"123", b"\000123\0"), (b"12345", b"12345")],
)
def test_centred_text_replaces_only_its_row(game, text, expected_row):
    screen, scratch = game.memory.address("SCREEN"), game.memory.address("SCRATCH")
    game.memory[screen], game.memory[scratch] = b"#" * 7, text + b"\xff"
    game.call("PUT_CENTRED_TEXT", place=screen + 1, text=scratch, width=5)
    assert game.memory[screen : screen + 7] == b"#" + expected_row + b"#"


def test_square_tile_covers_two_rows(game):
    screen = game.memory.address("SCREEN")
    game.call("DRAW_SQUARE_TILE", place=screen + 1, first_character=0xFC, stride=4)
    assert game.memory[screen : screen + 8] == bytes([0, 0xFC, 0xFD, 0, 0, 0xFE, 0xFF, 0])


@pytest.mark.parametrize(("tv", "expected_colours"), [("pal", [0x0E, 0x34, 0xF6]), ("ntsc", [0x0E, 0x44, 0x16])])
def test_hue_is_corrected_on_ntsc_except_for_grey(make_game, tv, expected_colours):
    game = make_game(tv=tv)
    assert [game.call("CORRECT_NTSC_HUE", colour=colour).a for colour in (0x0E, 0x34, 0xF6)] == expected_colours
