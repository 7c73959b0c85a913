"""`.font`, `.sprites` and `.bitmap`."""

import pytest

from retrokit import build
from retrokit.errors import BuildError

BOX = "########\n" + "#......#\n" * 6 + "########\n"
BOX_BYTES = bytes([0xFF, *[0x81] * 6, 0xFF])


def assemble_directive(tmp_path, line, drawing):
    (tmp_path / "art.txt").write_text(drawing, newline="")
    (tmp_path / "main.asm").write_text(f"TILE = 3\n org $2000\n {line}\n")
    return build(tmp_path / "main.asm").segments[0].data


@pytest.mark.parametrize(("code", "at"), [("SCR'A'", 33), ("TILE+1   * a comment", 4), ("SCR'*'", 10)])
def test_font_directive_overrides_bundled_glyph(tmp_path, code, at):
    font = assemble_directive(tmp_path, ".font 'game/letters.txt', 'art.txt'", f"@ {code}\n{BOX}")
    assert (len(font), font[at * 8 : at * 8 + 8]) == (1024, BOX_BYTES)
    assert any(font[34 * 8 : 35 * 8])


@pytest.mark.parametrize(("word", "data"), [(".sprites", b"\xa0\x10\x60\x00"), (".bitmap", b"\x6c\x01")])
def test_directives_pack_multicolour_images(tmp_path, word, data):
    assert assemble_directive(tmp_path, f"{word} 'art.txt'", "\ufeff123.\r\n...1\r\n\r\n") == data


@pytest.mark.parametrize(
    ("line", "drawing", "message"),
    [
        (".sprites 'art.txt'", "#..x\n", "art.txt:1:4: 'x' is not a pixel"),
        (".font 'art.txt'", "##\n", "characters are 8 by 8"),
        (".font 'art.txt'", f"@ NOWHERE\n{BOX}", "NOWHERE"),
        (".bitmap 'art.txt'", "", "no picture"),
        (".bitmap 'other.txt'", "", "cannot find"),
        (".bitmap art", "", "quoted names"),
    ],
)
def test_errors_name_their_cause(tmp_path, line, drawing, message):
    with pytest.raises(BuildError, match=message):
        assemble_directive(tmp_path, line, drawing)
