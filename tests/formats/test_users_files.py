"""Sources, images and label files as other programs save them."""

import os

import pytest
from PIL import Image

from retrokit import Atari, build


def build_bytes(write, source):
    return build(write("main.asm", source)).segments[0].data


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("comment", [b"was \x9b lda #2", b"\x9b lda #2 \x9b lda #3 \x9b\x9b\x9b"])
def test_code_page_character_does_not_end_comment(write, line_end, comment):
    assert build_bytes(write, line_end.join([b" org $2000", b" lda #1 ; " + comment, b""])) == b"\xa9\x01"


@pytest.mark.parametrize("ending", [b"", b"\x9b", b"\x9b\n"])
def test_atascii_source_may_contain_line_feed_character(write, ending):
    assert build_bytes(write, b" org $2000\x9b dta c'\n'\x9b nop\x9b nop" + ending) == b"\n\xea\xea"


def test_final_control_z_is_ignored_in_art(write):
    write("art.txt", b"#......#\r\n\x1a")
    assert build_bytes(write, " org $2000\n .sprites 'art.txt'") == b"\x81"


def test_final_control_z_is_ignored_in_labels(write):
    write("game.lab", b"00\t2000\tSTART\x1a")
    assert Atari(write("game.xex", bytes.fromhex("FFFF 0020 0020 60"))).memory.address("START") == 0x2000


def test_label_file_older_than_binary_is_not_loaded(write):
    os.utime(write("game.lab", "00\t2000\tSTART\n"), (0, 0))
    atari = Atari(write("game.xex", bytes.fromhex("FFFF 0020 0020 60")))
    assert (dict(atari.program.symbols), "game.lab is older than game.xex" in atari.notices[0]) == ({}, True)


@pytest.mark.parametrize(
    ("mode", "background", "foreground", "options", "expected"),
    [
        ("RGB", "white", "white", {}, 0xFF),
        ("RGBA", "white", "white", {}, 0xFF),
        ("RGB", "black", "black", {}, 0x00),
        ("RGBA", (0, 0, 0, 0), (0, 0, 0, 0), {}, 0x00),
        ("RGBA", (0, 0, 0, 0), "black", {}, 0x80),
        ("I;16", 1000, 60000, {}, 0x80),
        ("P", 0, 1, {}, 0x80),
        ("P", 1, 0, {"transparency": 1}, 0x80),
    ],
)
def test_png_sprite_sets_foreground_pixels(write, tmp_path, mode, background, foreground, options, expected):
    image = Image.new(mode, (8, 1), background)
    image.paste(Image.new(mode, (1, 1), foreground))
    if mode == "P":
        image.putpalette([255, 255, 255, 0, 0, 0])
    image.save(tmp_path / "ship.png", **options)
    assert build_bytes(write, " org $2000\n .sprites 'ship.png'") == bytes([expected])
