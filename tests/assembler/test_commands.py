import subprocess
import sys

import pytest

from retrokit.formats import labels
from retrokit.harness.bundled_games import find_game
from tests.support.cli import invoke_cli

SOURCE = " org $2000\nstart lda #LIVES\n .print 'at ',start\n rts\n"


def test_build_writes_outputs_beside_source(write):
    source = write("żółw gra/My Game.ASM", SOURCE)
    output, table, listing = (source.with_suffix(suffix) for suffix in (".xex", ".lab", ".lst"))
    result = invoke_cli("build", source, "-D", "LIVES=$10", "--labels", table, "--listing", listing)
    assert (result.exit_code, result.stdout) == (0, f"at $2000\n{output}: 9 bytes\n")
    assert output.read_bytes().hex() == "ffff00200220a91060"
    assert labels.read_labels(table)["start"] == 0x2000
    assert "     2 2000 A9 10" in listing.read_text("utf-8")


def test_disasm_reads_label_file_beside_program(write):
    source = write("żółw gra/My Game.ASM", SOURCE)
    output = source.with_suffix(".xex")
    invoke_cli("build", source, "-D", "LIVES=$10", "--labels", source.with_suffix(".lab"))
    assert "START   lda #$10" in invoke_cli("disasm", output).stdout


def test_disasm_accepts_bundled_game_name(assemble_source):
    assert assemble_source(invoke_cli("disasm", "worm").stdout).xex == find_game("worm").binary_path.read_bytes()


def test_build_failure_preserves_old_output(write):
    source, output = write("game.asm", SOURCE), write("game.xex", b"old")
    result = invoke_cli("build", source)
    assert (result.exit_code, output.read_bytes()) == (1, b"old")
    assert result.stderr == f"{source}:2:12: error: LIVES is not defined\nstart lda #LIVES\n           ^\n"


@pytest.mark.parametrize(
    "options",
    [
        ["-o", "game.asm"],
        ["-o", "other.qik"],
        ["--listing", "data.bin"],
        ["--labels", "game.xex"],
        ["--listing", "gone/game.lst"],
    ],
)
def test_build_rejects_unsafe_output_path(write, tmp_path, monkeypatch, options):
    files = {"game.asm": b" org $2000\n ins 'data.bin'", "data.bin": b"\1", "other.qik": b"MAIN", "game.xex": b"old"}
    for name, content in files.items():
        write(name, content)
    monkeypatch.chdir(tmp_path)
    assert invoke_cli("build", "game.asm", *options).exit_code == 2
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("command", "name", "content", "status", "message"),
    [
        ("build", "gone.asm", None, 2, "cannot read it"),
        ("build", "empty.asm", b"", 1, "no bytes"),
        ("build", "game.xex", b"\xff\xff", 2, "not a source"),
        ("build", "binary.asm", b"\xff\xff\0\x20\0\x20\x60", 2, "not text"),
        ("build", "binary.qik", b"\xff\xff\0\x20\0\x20\x60", 2, "not text"),
        ("build", "picture.asm", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 2, "not text"),
        ("build", "wide.asm", " nop".encode("utf-16"), 2, "UTF-16"),
        ("disasm", "gone.xex", None, 2, "cannot read it"),
        ("disasm", "empty.xex", b"", 2, "it is empty"),
        ("disasm", "game.asm", b" nop", 2, "this is a source"),
        ("disasm", "backwards.xex", b"\xff\xff\0\x20\0\x10\x60", 2, "damaged"),
    ],
)
def test_command_reports_invalid_file_in_one_line(write, tmp_path, command, name, content, status, message):
    result = invoke_cli(command, tmp_path / name if content is None else write(name, content))
    assert (result.exit_code, len(result.stderr.splitlines())) == (status, 1)
    assert message in result.stderr


def test_build_does_not_import_emulator_dependencies(write):
    script = "import sys; from retrokit.cli import main; main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "build", write("game.asm", SOURCE), "-DLIVES"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "retrokit.assembler" in modules
    assert not {"numba", "numpy", "pygame"} & set(modules)
