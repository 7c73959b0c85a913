from contextlib import closing
from pathlib import Path

import pytest

from retrokit import BuildError
from retrokit.cli.file_watcher import FileWatcher
from retrokit.harness.media import open_program


@pytest.fixture
def wait_for_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts").mkdir()
    Path("game.asm").write_text(' org $2000\n icl "parts/one.asm"\n')
    Path("parts/one.asm").write_text(" dta 1\n")
    with closing(FileWatcher(Path("game.asm"), open_program)) as watcher:

        def wait_for_build():
            result = watcher.results.get(timeout=30)
            return result if isinstance(result, Exception) else result.segments[0].data

        assert wait_for_build() == b"\1"
        yield wait_for_build


def test_watcher_follows_include_after_build_error(wait_for_build):
    Path("parts/one.asm").write_text(" dta oops\n")
    assert isinstance(wait_for_build(), BuildError)
    Path("parts/one.asm").write_text(" dta 2\n")
    assert wait_for_build() == b"\2"


def test_watcher_follows_include_created_later(wait_for_build):
    Path("parts/one.asm").write_text(' icl "two.asm"\n')
    assert isinstance(wait_for_build(), BuildError)
    Path("parts/two.asm").write_text(" dta oops\n")
    assert "two.asm:1" in str(wait_for_build())
    Path("parts/two.asm").write_text(" dta 3\n")
    assert wait_for_build() == b"\3"


def test_watcher_detects_deletion_and_save_by_rename(wait_for_build):
    Path("game.asm").rename("game.asm~")
    assert "game.asm" in str(wait_for_build())
    Path("draft").write_text(" org $2000\n dta 4\n")
    Path("draft").replace("game.asm")
    assert wait_for_build() == b"\4"


def test_watcher_follows_directory_that_is_recreated(wait_for_build):
    Path("parts").rename("old_parts")
    assert isinstance(wait_for_build(), BuildError)
    Path("new_parts").mkdir()
    Path("new_parts/one.asm").write_text(" dta 6\n")
    Path("new_parts").rename("parts")
    assert wait_for_build() == b"\6"


def test_watcher_follows_files_read_by_failed_build(wait_for_build):
    Path("parts/names.asm").write_text("LIFES = 5\n")
    Path("game.asm").write_text(' icl "parts/names.asm"\n org $2000\n dta LIVES\n')
    assert "game.asm:3" in str(wait_for_build())
    Path("parts/names.asm").write_text("LIVES = 5\n")
    assert wait_for_build() == b"\5"
