"""Colour bands, sprites, numbers and pages."""

import random

import pytest

MISSILES, PLAYERS = 0xB300, 0xB400


def test_band_changes_four_colours_in_horizontal_blank(game):
    game.memory[game.memory.address("LETTERS")] = bytes([0b00011011]) * 8
    game.run(frames=2)
    pixels = game.screen.pixels
    assert list(pixels[31, 32:40:2]) == [0x10, 0x12, 0x14, 0x16]
    assert list(pixels[32, 32:40:2]) == [0x20, 0x22, 0x24, 0x26]
    assert (pixels[31, 24:360] < 0x20).all()


def test_sprite_memory_matches_model_after_moves(make_game):
    game = make_game(check=False)
    game.run()
    rng = random.Random(1)
    shapes = rng.randbytes(256)
    start = game.memory.address("SCRATCH")
    game.memory[start] = shapes
    sprites = [{"y": 0, "shape": b""} for _ in range(8)]

    for _ in range(300):
        for number in rng.sample(range(8), 3):
            sprite = sprites[number]
            if rng.random() < 0.3:
                rows, offset = rng.choice((0, 1, 16, 16, 16, 40)), rng.randrange(200)
                game.call("SET_SHAPE", sprite=number, rows=rows, shape=start + offset)
                sprite["shape"] = shapes[offset : offset + rows]
            sprite["y"] = rng.choice([(sprite["y"] + rng.randint(-17, 17)) % 256] * 4 + [0, rng.randrange(256)])
            game.call("MOVE_SPRITE", sprite=number, colour_clock=100, scanline=sprite["y"])
        game.run(frames=2)

        pages = [(bytes(one["y"]) + one["shape"] * bool(one["y"]) + bytes(256))[:256] for one in sprites]
        missiles = [sum(page[y] & 3 << 2 * n for n, page in enumerate(pages[4:])) for y in range(256)]
        assert game.memory[PLAYERS : PLAYERS + 1024] == b"".join(pages[:4])
        assert list(game.memory[MISSILES:PLAYERS]) == missiles


def test_joined_missiles_look_like_a_player(game):
    game.memory["SCRATCH"] = bytes([0b10110001])
    game.memory["PCOLR0"] = 0x28  # as playfield 3 is there
    game.call("JOIN_MISSILES")
    for sprite, scanline in ((0, 100), (4, 101)):
        game.call("SET_SHAPE", sprite=sprite, rows=1, shape=game.memory.address("SCRATCH"))
        game.call("MOVE_SPRITE", sprite=sprite, colour_clock=100, scanline=scanline)
    game.run(frames=3)
    player, missiles = game.screen.pixels[92:94]
    assert (player == 0x28).sum() == 8
    assert (player == missiles).all()


@pytest.mark.parametrize(("value", "digits", "text"), [(0, 1, "0"), (65535, 6, "065535"), (1234, 3, "234")])
def test_put_number_writes_last_digits(game, value, digits, text):
    game.call("PUT_NUMBER", place=game.memory.address("SCREEN"), value=value, digits=digits)
    assert game.screen.text()[0].strip() == text


def test_score_accumulates_up_to_999999(game):
    def add_and_display_score(*additions):
        for points in additions:
            game.call("ADD_SCORE", points=points)
        game.call("PUT_SCORE", place=game.memory.address("SCREEN"))
        game.call("PUT_BEST", place=game.memory.address("SCREEN") + 7)
        return game.screen.text()[0].strip()

    assert add_and_display_score(99, 1) == "000100 000600"
    assert add_and_display_score(65535, 34365) == "100000 100000"
    assert add_and_display_score(*[65535] * 14) == "999999 999999"


def test_page_layout_matches_documented_geometry(make_atari, tmp_path):
    source = tmp_path / "page.qik"
    source.write_text("""
        INCLUDE [ game/game.lib ]
        BYTE ARRAY
        [
          PAGE=[ PAGE_GAP,21, PAGE_WIDE,$28,SCR"WIDE", PAGE_MORE,SCR"MORE!!", PAGE_BIG,$48,SCR"BIG!"
                 PAGE_PAPER,$80, PAGE_SMALL,10,SCR"small", PAGE_END ]
        ]
        MAIN
          .OPEN_GAME($E0)
          .SHOW_PAGE(PAGE)
          .WAIT_FOR_FIRE
        ENDMAIN
    """)
    atari = make_atari(source)
    atari.run(frames=10)
    assert atari.screen.text() == ["WIDE".center(20), "MORE!!".center(20), "BIG!".center(20), f"{'small':^40}"]
    paper_from = 8 + list(atari.screen.pixels[:, 26]).index(0x80)
    assert paper_from == 24 + 21 + 10 + 8 + 18 + 1  # the colours change between a row's two blank lines


SMALL, MORE, GAP, PICTURE, SCORES, END = 0xF2, 0xF6, 0xF7, 0xF8, 0xFA, 0xFF
LONG_PAGES = {
    "rows": ([SMALL, 14, 33, *[MORE, 34] * 40], 24, 1),
    "bands": ([GAP, 4] * 60, 0, 42),
    "picture": ([PICTURE, 0, 0x40, 100, *[0x28] * 50], 0, 42),
    "scores": ([SCORES, 0x28] * 4, 24, 24),
    "list": ([GAP, 250] * 12, 0, 7),
}


@pytest.mark.parametrize(("items", "rows", "bands"), LONG_PAGES.values(), ids=LONG_PAGES)
def test_page_is_truncated_when_full(make_game, items, rows, bands):
    game = make_game(check=False)
    memory, text_end = game.memory, 0xB800 + 24 * 40
    beyond = memory[text_end:0xC000]
    memory["SCRATCH"] = bytes([*items, END])
    memory["WANTS_PAGE"] = 1
    game.run_until(lambda: not memory["WANTS_PAGE"])
    assert memory[text_end:0xC000] == beyond
    assert (24 - memory["GAME.ROWS_LEFT"], memory["GAME.BANDS_SIZE"] // 6) == (rows, bands)
    assert memory[0xB000 : 0xB000 + memory["GAME.LIST_SIZE"]].endswith(b"\x41\x00\xb0")
