"""Saved states and recordings after the program, the compiler or the machine's timing has changed."""

import gzip
import json
import tracemalloc

import pytest

from retrokit import Atari

# Counts frames in $80 and presses in $81. In frame 40 it saves an empty file.
COUNTER = """
        icl 'atari.asm'
frames  = $80
presses = $81
        org $2000
start   {padding}
        lda:cmp:req RTCLOK+2
        lda TRIG0
        sne:inc presses
        inc frames
        lda frames
        cmp #40
        bne start
        ldx #16
        mva #3 ICCOM,x
        mwa #name ICBAL,x
        mva #8 ICAX1,x
        jsr CIOV
        mva #12 ICCOM,x
        jsr CIOV
        jmp start
name    dta c'D:N.DAT',155
"""
LOGGER = """
BYTE ARRAY [ TEXT(40) ]
BYTE [ LAST, CLOCK=20 ]
MAIN
  OPEN(1,8,0,"D:LOG.TXT")
  CLOSE(1)
  REPEAT
    OPEN(1,9,0,"D:LOG.TXT")
    BPUT(1,40,TEXT)
    CLOSE(1)
    LAST=CLOCK
    REPEAT
    UNTIL CLOCK<>LAST
  UNTIL 0
ENDMAIN
"""


@pytest.fixture
def original(write, tmp_path):
    """A machine that has run 600 frames of the counter, and has saved `input` and `state`."""
    atari = Atari(write("counter.asm", COUNTER.format(padding="")))
    atari.run(5)
    atari.joystick.press("fire", frames=7)
    atari.run(588)
    atari.save_input(tmp_path / "input")
    atari.save_state(tmp_path / "state")
    return atari


@pytest.fixture
def rebuilt(original, write):
    return write("counter.asm", COUNTER.format(padding="nop").replace("$80", "$90"))


def edit_document(path, edit):
    document = json.loads(gzip.decompress(path.read_bytes()))
    edit(document)
    path.write_bytes(gzip.compress(json.dumps(document).encode()))


def convert_to_version_1(document):
    document["program"] = {"name": document["program"]["name"], "sha256": document["program"]["sha256"], "image": None}
    document["version"] = 1
    if "inputs" in document:
        document["inputs"] = [item for item in document["inputs"] if not item["name"].startswith("check")]
        document["answers"] = [answer | {"data": ""} for answer in document["answers"]]
        for key in ("start", "start_cycle", "is_boot", "checkpoints", "pages"):
            del document[key]


def replay_to_end(program, tmp_path, **options):
    atari = Atari(program, replay=tmp_path / "input", **options)
    atari.history.seek(atari.history.end)
    return atari


def test_state_carries_its_program_and_symbols(original, rebuilt, tmp_path):
    atari = Atari(rebuilt)
    atari.load_state(tmp_path / "state")
    assert (atari.medium.data, atari.memory["frames"]) == (original.medium.data, original.memory["frames"])
    assert "another version of counter.asm" in atari.notices[0]


def test_recording_carries_its_program(original, rebuilt, tmp_path):
    atari = replay_to_end(rebuilt, tmp_path)
    assert (atari.memory[:], atari.history.divergence_frame) == (original.memory[:], None)


def test_version_1_state_opens_without_stale_symbols(original, rebuilt, tmp_path):
    edit_document(tmp_path / "state", convert_to_version_1)
    for _ in range(2):  # also after it is saved again
        atari = Atari(rebuilt)
        atari.load_state(tmp_path / "state")
        atari.save_state(tmp_path / "state")
        assert atari.memory[:] == original.memory[:]
        assert "no longer match" in atari.notices[0]
        assert not atari.program.symbols


def test_version_1_recording_plays_inputs_on_new_build(rebuilt, tmp_path):
    edit_document(tmp_path / "input", convert_to_version_1)
    atari = replay_to_end(rebuilt, tmp_path)
    assert atari.memory["presses"] == 7
    assert "only its inputs are played" in atari.notices[0]


def test_inputs_only_plays_controls_on_new_build(original, rebuilt, tmp_path):
    atari = replay_to_end(rebuilt, tmp_path, inputs_only=True)
    assert (atari.memory["presses"], atari.memory[0x90], atari.frame) == (7, original.memory[0x80], original.frame)
    assert atari.notices == []


def insert_timing_change(document):
    """Make the replay differ as under a changed core: its frame counter starts one lower, so it saves a frame later."""
    cycle = document["inputs"][0]["cycle"]
    document["inputs"].insert(0, {"cycle": cycle, "name": "memory", "value": 0x80, "data": "/w=="})


def test_diverged_recording_reaches_recorded_end(original, tmp_path):
    edit_document(tmp_path / "input", insert_timing_change)
    atari = replay_to_end(original.medium, tmp_path)
    assert (atari.cycles, atari.memory[:]) == (original.cycles, original.memory[:])
    assert atari.history.divergence_frame == original.frame - 599
    assert f"diverged from its recording at frame {original.frame - 599}" in atari.notices[0]


@pytest.mark.parametrize("version", [1, 2])
def test_diverged_replay_never_writes_to_host(original, tmp_path, write, version):
    if version == 1:
        edit_document(tmp_path / "input", convert_to_version_1)
    edit_document(tmp_path / "input", insert_timing_change)
    file = write("host/N.DAT", b"precious")
    atari = replay_to_end(original.medium, tmp_path, folder=file.parent)
    atari.run(300)
    assert (file.read_bytes(), bool(atari.history.divergence_frame)) == (b"precious", True)


def test_appending_takes_memory_linear_in_appended_data(write):
    atari = Atari(write("log.qik", LOGGER))
    tracemalloc.start()
    atari.run(1000)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (atari.folder / "LOG.TXT").stat().st_size >= 999 * 40
    assert size < 1_500_000  # a copy of the file for each frame would be 20 MB
