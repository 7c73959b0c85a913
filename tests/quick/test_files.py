"""Source file encodings, file name resolution, and initializers that read files."""

import pytest
from PIL import Image

from retrokit import build

SOURCE = """* Grüße
INCLUDE
[
D1:STRING.LIB
]
BYTE [ N=$D01A ]  * für später
MAIN
  IF .STRLEN("12")=$A THEN N=SCR'!'
  ASM
        LDA N ; größer
  ENDASM
ENDMAIN
"""
LEVELS = """
LEGEND MAZE [ ' '=0, '#'=1, '§'=2, 'P'=3 COUNT 1, '7'=4 COUNT 0 OR 2, "ab"=5 ]
BYTE ARRAY [ DATA=%s("LEVEL.###",MAZE,4,3) ]
MAIN
ENDMAIN
"""


@pytest.mark.parametrize(
    "saved",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.lower().encode(),
        SOURCE.encode("latin-1"),
        SOURCE.replace("  ", "\t").replace("\n", " \n\n").encode(),
        SOURCE.encode("latin-1").replace(b"\n", b"\x9b").replace(b"  ", b"\x7f"),
    ],
    ids=["CRLF", "BOM", "lower case", "Latin-1", "tabs and blank lines", "ATASCII"],
)
def test_source_encoding_does_not_change_xex(tmp_path, compile_text, saved):
    (tmp_path / "SAVED.QIK").write_bytes(saved)
    assert build(tmp_path / "SAVED.QIK").xex == compile_text(SOURCE).xex


def test_atascii_literal_preserves_bytes(tmp_path):
    (tmp_path / "a.qik").write_bytes(
        b'BYTE ARRAY [ A=["\xc1\xa0\xc3\xa9\x00\x0d\x0a\x7d"] ]\x9b* \xc5\x9bMAIN\x9b\x9b\x9bENDMAIN\x9b'
    )
    assert build(tmp_path / "a.qik").segments[0].data == b"\xc1\xa0\xc3\xa9\x00\x0d\x0a\x7d"


@pytest.fixture
def case_variant_libraries(tmp_path):
    """Create Lib.lib and LIB.lib, which give the constant N different values."""
    (tmp_path / "Lib.lib").write_text("CONST [ N=1 ]")
    if (tmp_path / "LIB.lib").exists():
        pytest.skip("the file system ignores letter case")
    (tmp_path / "LIB.lib").write_text("CONST [ N=2 ]")


def test_include_with_ambiguous_letter_case_reports_error(case_variant_libraries, collect_errors):
    assert collect_errors("INCLUDE [ lib.lib ]\nMAIN\nENDMAIN") == [
        "1:11: 'lib.lib' is ambiguous: it matches LIB.lib and Lib.lib"
    ]


@pytest.mark.parametrize(("name", "expected"), [("Lib.lib", 1), ("LIB.lib", 2)])
def test_include_prefers_exact_letter_case(case_variant_libraries, compile_text, name, expected):
    assert compile_text(f"INCLUDE [ {name} ]\nMAIN\n?(N)\nENDMAIN").symbols["N"] == expected


def test_program_lists_data_files_as_binary_inputs(tmp_path, compile_text):
    (tmp_path / "tune.bin").write_bytes(b"a")
    Image.new("RGB", (8, 1)).save(tmp_path / "ship.png")
    program = compile_text('BYTE ARRAY [ A=FILE("tune.bin"), B=SPRITES("ship.png") ]\nMAIN\nENDMAIN')
    assert [path.name for path in program.binary_files] == ["tune.bin", "ship.png"]
    assert set(program.binary_files) < set(program.files)


def build_array_bytes(compile_text, item):
    program = compile_text(f"BYTE ARRAY [ DATA{item} ]\nMAIN\nENDMAIN")
    return program.span_at(program.symbols["DATA"]).data


def test_file_function_reads_byte_range(tmp_path, compile_text):
    (tmp_path / "Tune.bin").write_bytes(b"abcdef")
    assert build_array_bytes(compile_text, '=[ FILE("tune.bin",4), 0, FILE("tune.bin",1,2) ]') == b"ef\0bc"


def test_font_function_reads_text_image(tmp_path, compile_text):
    (tmp_path / "font.txt").write_text("@ SCR'A'  * two letters\n" + "#......#  123.\n" * 8)
    font = build_array_bytes(compile_text, '(512)=FONT("font.txt")')
    assert font == bytes(33 * 8) + b"\x81" * 8 + b"\x6c" * 8 + bytes(29 * 8)


def test_graphics_functions_read_png(tmp_path, compile_text):
    image = Image.new("RGB", (16, 2))
    image.putpixel((0, 0), (255, 255, 255))
    image.putpixel((15, 0), (255, 255, 255))
    image.save(tmp_path / "ship.png")
    assert build_array_bytes(compile_text, '=SPRITES("ship.png")') == b"\x80\0\1\0"
    assert build_array_bytes(compile_text, '=BITMAP("ship.png")') == b"\x80\1\0\0"


def test_invalid_pixel_reports_its_location(tmp_path, collect_errors):
    (tmp_path / "ship.txt").write_text("..##\n.x..\n")
    assert collect_errors('BYTE ARRAY [ A=SPRITES("ship.txt") ]\nMAIN\nENDMAIN')[0].startswith(
        "2:2: 'x' is not a pixel"
    )


@pytest.mark.parametrize(
    "saved", ["#P§\nb  \n".encode(), "#P§\r\nb\r\n\r\n".encode("latin-1"), "#P§\nb".encode("utf-8-sig")]
)
def test_level_functions_map_characters_to_bytes(tmp_path, compile_text, saved):
    (tmp_path / "LEVEL.001").write_bytes(saved)
    (tmp_path / "level.002").write_bytes(b"P")
    assert compile_text(LEVELS % "LEVELS").segments[0].data == bytes([3, 2, 1, 3, 2, 6, 0, 0, 1, 1, 3])
    assert compile_text(LEVELS % "GRIDS").segments[0].data[:13] == bytes([1, 3, 2, 0, 6, 0, 0, 0, 0, 0, 0, 0, 3])


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("P\n#?", "2:2: '?' is not in the legend"),
        ("##", "1:1: this level has no 'P', and needs 1"),
        ("P\n P", "2:2: this level has 2 'P', and needs 1"),
        ("P\n\n  7", "3:3: this level has 1 '7', and needs 0 or 2"),
        ("P####", "1:5: this row has 5 cells, but the maximum is 4"),
        ("P\n#\n#\n#", "4:1: this level has 4 rows, but the maximum is 3"),
    ],
)
def test_invalid_level_reports_its_location(tmp_path, collect_errors, level, expected):
    (tmp_path / "LEVEL.001").write_text(level)
    (message,) = collect_errors(LEVELS % "LEVELS")
    assert message.startswith(expected)


def test_missing_level_number_reports_error(tmp_path, collect_errors):
    for name in ("LEVEL.001", "LEVEL.003"):
        (tmp_path / name).write_text("P")
    assert collect_errors(LEVELS % "LEVELS") == ["2:26: there is a LEVEL.003, but no LEVEL.002"]


def test_level_with_appended_txt_suffix_reports_error(write, collect_errors):
    write("1.tas", "#")
    write("2.tas.txt", "#")
    errors = collect_errors("LEGEND L [ '#'=1 ]\nBYTE ARRAY [ A=GRIDS(\"#.tas\",L,1,1) ]\nMAIN\n?(A(0))\nENDMAIN")
    assert "rename it to 2.tas" in str(errors)
