"""Loading and rejection of saved states and recordings. samples/ has one of each for every format version."""

import gzip
import json
from pathlib import Path

import pytest

from retrokit import Atari, InputError
from retrokit.formats import json_container
from retrokit.resources import ROM_DIRECTORY

SAMPLES = Path(__file__).parent.parent / "samples"
VERSIONS = range(1, json_container.VERSION + 1)


@pytest.fixture(params=["state", "recording"])
def kind(request):
    return request.param


@pytest.fixture
def path(kind, input_dependent_program, tmp_path):
    atari = Atari(input_dependent_program)
    atari.joystick.press("up", frames=2)
    (atari.save_state if kind == "state" else atari.save_input)(tmp_path / kind)
    return tmp_path / kind


def load_saved_file(kind, path, program, **options):
    if kind == "recording":
        return Atari(program, replay=path, **options)
    atari = Atari(program, **options)
    atari.load_state(path)
    return atari


def replace_fields(data, **fields):
    return gzip.compress(json.dumps(json.loads(gzip.decompress(data)) | fields).encode())


@pytest.mark.parametrize("version", VERSIONS)
def test_saved_file_of_every_version_loads_completely(kind, version):
    """The program copies D:IN to D:OUT, a byte for each press of fire. Both files were made after two presses."""
    atari = load_saved_file(kind, SAMPLES / f"{kind}-{version}.gz", SAMPLES / "copier.asm", tv="ntsc", memory=128)
    atari.history.seek(atari.history.end)
    assert (atari.seed, atari.joystick.held, atari.screen.text()[0].strip()) == (7, {"left"}, "ab")
    assert not any(atari.folder.iterdir())
    for _ in range(2):
        atari.joystick.press("fire", frames=2)
        atari.run(2)
    assert (atari.folder / "OUT").read_bytes() == b"abc"


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"text", "not a"),
        (lambda data: data[:-20], "truncated"),
        (lambda data: data[:-6] + bytes([data[-6] ^ 1]) + data[-5:], "checksum"),
        (lambda data: gzip.compress(b"[1]"), "not a"),
        (lambda data: replace_fields(data, version=json_container.VERSION + 1), "from a later retrokit"),
        (lambda data: replace_fields(data, tv="secam"), "the field tv has an invalid value"),
        (lambda data: replace_fields(data, seed=None), "the field seed is missing"),
    ],
)
def test_corrupt_saved_file_error_names_cause(kind, path, input_dependent_program, corrupt, cause):
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(InputError, match=f"{kind}: .*{cause}"):
        load_saved_file(kind, path, input_dependent_program)


def test_saved_file_for_other_program_or_rom_is_rejected(kind, path, input_dependent_program, assemble):
    with pytest.raises(InputError, match=r"made with source0\.asm, and not with source1\.asm"):
        load_saved_file(kind, path, assemble(" rts"))
    with pytest.raises(InputError, match="made without --os"):
        load_saved_file(kind, path, input_dependent_program, os=ROM_DIRECTORY / "os.rom")


def test_saved_file_of_other_kind_is_rejected(kind, path, input_dependent_program):
    with pytest.raises(InputError, match=r"not a .*, but a"):
        load_saved_file("state" if kind == "recording" else "recording", path, input_dependent_program)


def test_saved_file_over_size_limit_is_not_written(kind, path, input_dependent_program, monkeypatch):
    old, atari = path.read_bytes(), Atari(input_dependent_program)
    monkeypatch.setattr(json_container, "MAX_FILE_SIZE", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        (atari.save_state if kind == "state" else atari.save_input)(path)
    assert path.read_bytes() == old


def test_rejected_state_leaves_machine_unchanged(input_dependent_program, tmp_path):
    Atari(input_dependent_program, memory=128).save_state(tmp_path / "state")
    atari = Atari(input_dependent_program)
    atari.run(2)
    before = atari.cycles, atari.memory[:]
    with pytest.raises(InputError, match="--memory 128"):
        atari.load_state(tmp_path / "state")
    assert (atari.cycles, atari.memory[:]) == before
