"""Source encodings, line endings and file resolution."""

import pytest

SOURCE = " org $2000\nstart\tlda #1 ; one\n\n dta c'Hi'\n jmp start\n"


@pytest.mark.parametrize(
    "source_bytes",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode().replace(b"\n", b"\x9b").replace(b"\t", b"\x7f"),
        SOURCE.replace("one", "świeży żółw").encode("cp1250"),
        SOURCE.replace("one", "świeży żółw").encode(),
        SOURCE.replace("lda", "LDA").replace("jmp start", "Jmp START").encode(),
        SOURCE.encode() + b"\x1a",
    ],
)
def test_output_is_independent_of_source_encoding(assemble_source, source_bytes):
    assert assemble_source(source_bytes).xex[6:].hex() == "a90148694c0020"


@pytest.mark.parametrize("text", [b"\xb9\xea\xff\x80", "żś".encode(), b"\x01\x7f\t"])
def test_string_preserves_source_bytes(assemble_source, text):
    assert assemble_source(b" org $2000\n dta c'" + text + b"'").xex[6:] == text


def test_include_resolves_windows_path(assemble_source, write):
    write("Lib/Sound.ASM", " ins '..\\ART\\font.FNT',1,2")
    write("art/Font.fnt", b"\1\2\3\4")
    program = assemble_source(" org $2000\n icl 'lib\\sound'")
    assert program.xex[6:] == b"\2\3"
    assert [path.name for path in program.files] == ["main.asm", "Sound.ASM", "Font.fnt"]


def test_include_searches_source_then_include_then_bundled_directory(assemble_source, write):
    include_directory = write("other/atari.asm", "COLBK = 1").parent
    source = " icl 'atari.asm'\n org $2000\n dta a(COLBK)"
    assert assemble_source(source).xex[6:] == b"\x1a\xd0"
    assert assemble_source(source, include_dirs=[include_directory]).xex[6:] == b"\1\0"
    write("atari.asm", "COLBK = 2")
    assert assemble_source(source, include_dirs=[include_directory]).xex[6:] == b"\2\0"


def test_diagnostic_replaces_control_characters(collect_diagnostics):
    (error,) = collect_diagnostics(b" org $2000\n lda #1 \0\x1b\xff")
    assert "'???'" in str(error)
    assert all(line.isprintable() for line in str(error).split("\n"))
