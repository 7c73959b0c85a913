"""`retrokit build -o F.html`, without a browser."""

import re

import pytest

from tests.support.cli import invoke_cli

PROGRAM = " org $2000\n jmp *"


def export_text(program, path, *options):
    assert invoke_cli("build", program, "-o", path, *options).exit_code == 0
    return path.read_text("utf-8")


def test_worm_page_is_small_and_reproducible(tmp_path):
    first_page, second_page = (export_text("worm", tmp_path / name) for name in ("a.html", "b.HTM"))
    assert (len(first_page.encode()) < 200_000, first_page == second_page) == (True, True)


def test_save_id_depends_on_project_name_but_not_location(write, tmp_path):
    sources = [write(name, PROGRAM) for name in ("a/rocks/game.asm", "b/rocks/src/game.asm", "a/caves/game.asm")]
    pages = [export_text(source, tmp_path / "page.html") for source in sources]
    save_ids = [re.search(r'"saveId": "(\w+)"', page)[1] for page in pages]
    assert save_ids[0] == save_ids[1] != save_ids[2]
    assert "<title>rocks</title>" in pages[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "game.atr", "--title", "Game"], "require an output whose name ends in .html"),
        (["-o", "game.html", "--density", "single"], "requires an output whose name ends in .atr"),
        (["-o", "game.html", "--file", "not valid.dat"], "not a DOS 2 file name"),
    ],
)
def test_build_rejects_invalid_page_options(write, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write("not valid.dat", b"")
    result = invoke_cli("build", write("game.asm", PROGRAM), *arguments)
    assert (result.exit_code, message in result.stderr, list(tmp_path.glob("game.[ah]t*"))) == (2, True, [])


def test_export_warns_of_loader_that_bypasses_siov(write, tmp_path):
    # Jumps past the trap at SIOV, to the OS's own serial routine.
    source = write("boot.asm", " opt h-\n org $700\n dta 0,1,a($700),a($E4C0)\n mva #$40 $303\n jmp ($E45A)")
    assert invoke_cli("build", source, "-o", tmp_path / "boot.atr").exit_code == 0
    assert "programs the serial port" in invoke_cli("build", tmp_path / "boot.atr", "-o", tmp_path / "a.html").stderr
