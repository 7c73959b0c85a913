"""`retrokit disk`, and the disk options of `retrokit build`."""

import random

import pytest

from retrokit import Atari
from retrokit.formats import atr, dos2
from retrokit.harness.bundled_games import list_games
from tests.support.cli import invoke_cli

DATA = random.Random(1).randbytes(700)
DIRECTORY_OFFSET, FIRST_LINK_OFFSET, BITMAP_OFFSET = 16 + 360 * 128, 16 + 3 * 128 + 125, 16 + 359 * 128 + 10
LOW_MEMORY = "MEMORY\n[\n  $700 TO $BBFF\n]\n"
READER = """
ARRAY
[
  LEVEL(4)
]
MAIN
  OPEN(1,4,0,"D:LEVEL1.DAT")
  BGET(1,4,LEVEL)
  CLOSE(1)
  OPEN(1,8,0,"D:COPY.DAT")
  BPUT(1,4,LEVEL)
  CLOSE(1)
ENDMAIN
"""


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def image(tmp_path, write):
    invoke_cli("disk", "new", "disk.atr")
    invoke_cli("disk", "put", "disk.atr", write("host/level1.dat", DATA))
    return tmp_path / "disk.atr"


def patch_file(path, offset, data):
    content = path.read_bytes()
    path.write_bytes(content[:offset] + data + content[offset + len(data) :])


def read_disk_file(disk, name):
    file_system = dos2.FileSystem(disk, "disk")
    return file_system.read_file(file_system.find_file(name))


@pytest.mark.parametrize("name", ["disk.atr", "disk.XFD"])
@pytest.mark.parametrize(("density", "capacity"), [("single", 88_375), ("enhanced", 126_250), ("double", 178_871)])
def test_disk_round_trips_file_of_full_capacity(tmp_path, write, name, density, capacity):
    content = random.Random(2).randbytes(capacity)
    invoke_cli("disk", "new", name, "--density", density)
    empty_listing = invoke_cli("disk", "ls", name).output
    assert "0 sectors free" in invoke_cli("disk", "put", name, write("big.bin", content)).output
    invoke_cli("disk", "get", name, "big.bin", "-o", "copy.bin")
    assert (tmp_path / "copy.bin").read_bytes() == content
    invoke_cli("disk", "rm", name, "BIG.BIN")
    assert invoke_cli("disk", "ls", name).output == empty_listing


def test_put_replaces_file_of_same_name(image, write):
    invoke_cli("disk", "put", image, write("other.bin", b""), "--name", "Level1.dat")
    assert invoke_cli("disk", "ls", image).output == "LEVEL1.DAT         0 bytes    1 sectors\n706 sectors free\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.dat": b"a", "big.dat": bytes(88_000)}, "the disk is full: big.dat needs 704 sectors, and 700 are free"),
        ({"a.dat": b"a", "long_name.text": b""}, "not a DOS 2 file name"),
        ({"a.dat": b"a", "other/A.DAT": b"b"}, "2 files have this name"),
        ({f"f{index}": b"" for index in range(64)}, "the directory is full"),
    ],
)
def test_put_changes_nothing_after_error(image, write, files, message):
    original = image.read_bytes()
    result = invoke_cli("disk", "put", image, *(write(name, content) for name, content in files.items()))
    assert (result.exit_code, message in result.stderr, image.read_bytes()) == (2, True, original)


@pytest.mark.parametrize(
    ("offset", "data", "message"),
    [
        (FIRST_LINK_OFFSET, b"\0\4", "form a loop at sector 4"),
        (FIRST_LINK_OFFSET, b"\3\xff", "links to sector 1023"),
        (FIRST_LINK_OFFSET, b"\x08", "belongs to file number 2"),
        (FIRST_LINK_OFFSET + 2, b"\x7f", "invalid byte count"),
        (DIRECTORY_OFFSET + 3, b"\0\0", "links to sector 0"),
        (BITMAP_OFFSET, b"\x0f", "sector 4 is free"),
        (BITMAP_OFFSET - 10, b"\0", "not a DOS 2 disk"),
        (DIRECTORY_OFFSET, b"\x62", "LEVEL1.DAT is locked"),
    ],
)
def test_rm_rejects_damaged_or_locked_file(image, offset, data, message):
    patch_file(image, offset, data)
    original = image.read_bytes()
    result = invoke_cli("disk", "rm", image, "LEVEL1.DAT")
    assert (result.exit_code, message in result.stderr, image.read_bytes()) == (2, True, original)


def test_get_extracts_intact_file_of_damaged_disk(image, write, tmp_path):
    invoke_cli("disk", "put", image, write("host/intact", b"text"))
    patch_file(image, FIRST_LINK_OFFSET, b"\0\4")
    listing = invoke_cli("disk", "ls", image)
    assert (listing.exit_code, listing.stdout.split()[:2]) == (2, ["LEVEL1.DAT", "damaged"])
    invoke_cli("disk", "get", image, "intact")
    assert (tmp_path / "INTACT").read_bytes() == b"text"


@pytest.mark.parametrize(
    ("stored_name", "host_name"),
    [(b"../../X    ", "_._.._X"), (b"C:\\X    BAT", "C__X.BAT"), (b"NUL        ", "_NUL"), (b" " * 11, "_")],
)
def test_get_keeps_stored_name_inside_directory(image, tmp_path, stored_name, host_name):
    patch_file(image, DIRECTORY_OFFSET + 5, stored_name)
    (output_directory := tmp_path / "a" / "b").mkdir(parents=True)
    invoke_cli("disk", "get", image, "*", "-o", output_directory)
    assert {path.name: path.read_bytes() for path in output_directory.iterdir()} == {host_name: DATA}


def test_get_protects_edited_file(image, write):
    path = write("LEVEL1.DAT", b"edited")
    assert (invoke_cli("disk", "get", image, "LEVEL1.DAT").exit_code, path.read_bytes()) == (2, b"edited")
    assert (invoke_cli("disk", "get", image, "LEVEL1.DAT", "--force").exit_code, path.read_bytes()) == (0, DATA)


def test_new_protects_existing_image(image):
    original = image.read_bytes()
    assert (invoke_cli("disk", "new", image).exit_code, image.read_bytes()) == (2, original)


def test_extracted_atascii_source_builds(image, write):
    invoke_cli("disk", "put", image, write("host/old.qik", READER.encode().replace(b"\n", b"\x9b")))
    invoke_cli("disk", "get", image, "OLD.QIK")
    assert invoke_cli("build", "OLD.QIK").exit_code == 0


@pytest.mark.parametrize("memory_range", ["", LOW_MEMORY])
def test_built_disk_serves_added_file(write, memory_range):
    source = write("game.qik", memory_range + READER)
    assert invoke_cli("build", source, "-o", "game.atr", "--file", write("level1.dat", DATA)).exit_code == 0
    atari = Atari("game.atr", notify=lambda _: None)
    atari.run(frames=60)
    assert read_disk_file(atari.disk, "COPY.DAT") == DATA[:4]


@pytest.mark.parametrize(("size", "geometry"), [(80_000, (128, 720)), (84_000, (128, 1040)), (130_000, (256, 720))])
def test_build_selects_lowest_density_with_spare_sectors(write, tmp_path, size, geometry):
    invoke_cli("build", write("game.qik", READER), "-o", "game.atr", "--file", write("big", bytes(size)))
    disk = atr.parse_atr((tmp_path / "game.atr").read_bytes()).disk
    assert (disk.sector_size, len(disk.sectors)) == geometry


@pytest.mark.parametrize("game", [game.name for game in list_games()])
def test_bundled_game_leaves_dos_intact(game):
    invoke_cli("build", game, "-o", "game.atr")
    atari = Atari("game.atr", notify=lambda _: None)
    atari.run(frames=150)
    dos_memory = atari.memory[0x0700:0x1D00]
    atari.joystick.hold("fire")
    atari.run(frames=300)
    assert read_disk_file(atari.disk, "AUTORUN.SYS") == Atari(game).medium.data
    assert atari.memory[0x0700:0x1D00] == dos_memory


def test_build_warns_of_missing_dos(write):
    result = invoke_cli("build", write("game.qik", LOW_MEMORY + READER), "-o", "game.atr")
    assert (result.exit_code, "it gets no DOS and no D:" in result.stderr) == (0, True)


def test_build_rejects_file_option_for_executable(write):
    result = invoke_cli("build", write("game.qik", READER), "--file", write("level1.dat", DATA))
    assert (result.exit_code, "requires an output whose name ends in .atr" in result.stderr) == (2, True)


def test_cartridge_with_disk_access_gets_warning_and_notice(write):
    assert "a cartridge has no D:" in invoke_cli("build", write("game.qik", READER), "-o", "game.car").stderr
    atari = Atari("game.car", notify=lambda _: None)
    atari.run(frames=30)
    assert "a cartridge has no D:" in atari.notices[0]


def test_basic_listing_and_its_saved_form_run_from_disk(write, tmp_path):
    listing = '10 SAVE "D:SAVED.BAS":OPEN #1,4,0,"D:LEVEL1.DAT":GET #1,A:POKE 1791,A\n'
    invoke_cli("build", write("game.lst", listing), "-o", "listed.atr", "--file", write("level1.dat", DATA))
    listed = Atari("listed.atr", notify=lambda _: None)
    listed.run(frames=100)
    saved_path = write("game.bas", read_disk_file(listed.disk, "SAVED.BAS"))
    invoke_cli("build", saved_path, "-o", "saved.atr", "--file", "level1.dat")
    saved = Atari("saved.atr", notify=lambda _: None)
    saved.run(frames=100)
    assert listed.memory[1791] == saved.memory[1791] == DATA[0]
