"""Each program's directory in the user's data directory."""

import hashlib
import os

from retrokit.harness.media import open_program

SOURCE = " org $2000\n rts\n"


def save_file(path):
    directory = open_program(path).data_directory
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "N.DAT").write_text(path.name)


def read_file(path):
    file = open_program(path).data_directory / "N.DAT"
    return file.read_text() if file.exists() else None


def test_directory_of_first_release_is_found(write, data_root):
    path = write(f"{'long' * 12}.asm", SOURCE)
    directory = data_root / f"{'long' * 10}-{hashlib.sha256(os.fsencode(path.parent.resolve())).hexdigest()[:8]}"
    directory.mkdir(parents=True)
    assert open_program(path).data_directory == directory


def test_long_names_get_separate_directories(write):
    paths = [write(f"{'long' * 12}{index}.asm", SOURCE) for index in range(2)]
    for path in paths:
        save_file(path)
    assert [read_file(path) for path in paths] == [path.name for path in paths]


def test_moved_and_edited_project_keeps_its_files(write, tmp_path):
    save_file(write("old/game.asm", SOURCE))
    (tmp_path / "old").rename(tmp_path / "new")
    assert read_file(write("new/game.asm", SOURCE + " nop\n")) == "game.asm"


def test_copied_project_does_not_take_files_of_original(write):
    original = write("old/game.asm", SOURCE)
    save_file(original)
    assert (read_file(write("copy/game.asm", SOURCE)), read_file(original)) == (None, "game.asm")
