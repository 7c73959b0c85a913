"""Runs two builds of a program with the same input, and compares their screens, files and pace."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit import Atari
from retrokit.assembler import assemble_lines
from retrokit.errors import Location
from retrokit.formats import xex
from retrokit.isa import OPCODES, Access
from retrokit.machine.state import TraceEvent
from retrokit.program import Program
from tools.compare_quick.original import Files, write_files

type InputScript = tuple[str | tuple[str, ...], ...]

# Each step is text to type, or controls to hold, and is followed by a pause.
CONTROL_SCRIPT: InputScript = ("", "3\n", "2\n", ("start",), ("fire",), " ", ("right", "fire"), "1\n")
FILE_NAME_SCRIPT: InputScript = ("", "D:IN.DAT\n", "D:OUT.DAT\n", "J\n", "\n", "")
NUMBER_SCRIPT: InputScript = ("", "12\n", "7\n", "40\n", "0\n", "")
INPUT_FILE = {"IN.DAT": b"".join(b"LINE %d OF THE INPUT\x9b" % number for number in range(12))}
MAX_PACE_ERROR = 0.1
_STEP_FRAMES = 120
_KEY_FRAMES, _HOLD_FRAMES = 4, 20
_SAMPLE_FRAMES = 40
_MAX_TORN_FRAMES = 3  # the OS takes this long to scroll a logical line
_MAX_MOVING_PIXEL_SHARE = 0.01
_MIN_TIMED_CYCLES = 100_000
_BRK = 0x00
_IS_WRITE = np.array([opcode.access in (Access.WRITE, Access.MODIFY) for opcode in OPCODES])

# RANDOM depends on the cycle at which it is read, so both builds call this generator instead. It fits below the stack.
_READ_RANDOM = bytes.fromhex("ad0ad2")  # lda RANDOM
_GENERATOR_ADDRESS = 0x0100
_GENERATOR_SOURCE = f"""
        org {_GENERATOR_ADDRESS}
        php                     ; a 16-bit xorshift, which changes only A and its flags
        lda high
        lsr @
        lda low
        ror @
        eor high
        sta high
        ror @
        eor low
        sta low
        eor high
        sta high
        plp
        lda high
        rts
low     dta $A7
high    dta $35
"""


class Recording(NamedTuple):
    """What one run did. `changes` has, for each input step, the trace entries that changed the watched memory."""

    frames: list[NDArray[np.uint8]]
    files: Files
    changes: list[NDArray[np.void]]
    crash_frame: int | None  # the first in which the CPU executed BRK, as it does in empty memory


class Comparison(NamedTuple):
    """`pace` is our time divided by the original's for the same work, or None if there was too little to time."""

    different_frame: int | None  # the first sampled frame of the original that ours does not show
    different_files: list[str]
    pace: float | None
    crash_frame: int | None  # the original's, after which nothing is compared

    @property
    def is_equivalent(self) -> bool:
        is_on_pace = self.pace is None or abs(self.pace - 1) <= MAX_PACE_ERROR
        return self.different_frame is None and not self.different_files and is_on_pace


def compare_builds(original: bytes, ours: Program, files: Files, script: InputScript) -> Comparison:
    """Run the executable `original` and `ours`, each with its own copy of `files`, under the input `script`."""
    watched = _select_watched_addresses(original, ours)
    expected, actual = (record_run(binary, files, script, watched) for binary in (original, ours.xex))
    names = sorted(expected.files.keys() | actual.files.keys())
    return Comparison(
        different_frame=_find_different_frame(expected.frames, actual.frames, expected.crash_frame),
        different_files=[name for name in names if expected.files.get(name) != actual.files.get(name)],
        pace=_measure_pace(expected.changes, actual.changes),
        crash_frame=expected.crash_frame,
    )


def _select_watched_addresses(original: bytes, ours: Program) -> NDArray[np.bool_]:
    """Return a mask of the memory that both builds change identically: the main file's variables and free RAM."""
    watched = np.zeros(0x10000, dtype=np.bool_)
    watched[0x2000:0xB000] = watched[0xBC20:0xC000] = True
    for segment in (*xex.parse_xex(original).segments, *ours.segments):
        watched[segment.address : segment.address + len(segment.data)] = False
    watched[0x4100:0x5000] = False
    declared = {variable.address for name, variable in ours.variables.items() if not name.startswith("QUICK.")}
    for span in ours.spans:
        if span.address >= 0xB080 and span.address in declared and span.location.path == str(ours.files[0]):
            watched[span.address : span.address + span.size] = True
    return watched


def _replace_random(binary: bytes) -> bytes:
    generator = assemble_lines([(line, Location("generator", 1)) for line in _GENERATOR_SOURCE.splitlines()])
    return generator.xex + binary.replace(_READ_RANDOM, b"\x20" + _GENERATOR_ADDRESS.to_bytes(2, "little"))


def record_run(binary: bytes, files: Mapping[str, bytes], script: InputScript, watched: NDArray[np.bool_]) -> Recording:
    """Run `binary` with `files` under the input `script`, and time the changes to the addresses in `watched`.

    The picture freezes if the program calls machine code that is not there: the result depends on the memory's content.
    """
    atari = Atari(_replace_random(binary), memory=128, notify=lambda _: None)
    write_files(atari.folder, files)
    frames: list[NDArray[np.uint8]] = []
    changes: list[NDArray[np.void]] = []
    chunks: list[NDArray[np.void]] = []
    crash_frames: list[int] = []

    def record_changes(trace: NDArray[np.void]) -> None:
        if np.any((trace["opcode"] == _BRK) & (trace["event"] == TraceEvent.INSTRUCTION)):
            crash_frames.append(len(frames))
        entries = trace[watched[trace["address"]]]
        chunks.append(entries[_IS_WRITE[entries["opcode"]] & (entries["value"] != entries["previous_value"])])

    with atari.observe.trace(record_changes):
        for step in script:
            for _ in _apply_step(atari, step):
                atari.run(
                    0 if crash_frames and len(frames) > crash_frames[0] + 1 else 1
                )  # one more shows the last output
                # Without a display list, the players show whatever the CPU last put on the bus.
                frames.append(atari.screen.pixels * np.uint8(atari.memory.get_written("DMACTL") != 0))
            changes.append(np.concatenate(chunks) if chunks else changes[-1][:0])  # a stopped CPU leaves no trace
            chunks.clear()
    final_files = {path.name: path.read_bytes() for path in atari.folder.iterdir()}
    return Recording(frames, final_files, changes, next(iter(crash_frames), None))


def _apply_step(atari: Atari, step: str | tuple[str, ...]) -> Iterator[None]:
    """Apply the input `step` at fixed times, and yield once for each frame."""
    if isinstance(step, str):
        for character in step:
            atari.keyboard.hold(character)
            yield from [None] * _KEY_FRAMES
            atari.keyboard.release()
            yield from [None] * _KEY_FRAMES
    else:
        device = atari.keyboard if step == ("start",) else atari.joystick
        device.hold(*step)
        yield from [None] * _HOLD_FRAMES
        device.release()
    yield from [None] * _STEP_FRAMES


def _find_different_frame(
    expected: list[NDArray[np.uint8]], actual: list[NDArray[np.uint8]], crash_frame: int | None
) -> int | None:
    """Return the first sampled index of `expected` whose picture `actual` does not show at about that time, or None.

    A still picture must match exactly. A moving one is caught mid-update, so it or one of the next frames must be made
    of two consecutive frames of `actual`, except for a few pixels. That tolerance also applies from `crash_frame` on.
    """
    for index in range(_SAMPLE_FRAMES, len(expected) - _SAMPLE_FRAMES, _SAMPLE_FRAMES):
        picture, margin = expected[index], 2 + round(index * MAX_PACE_ERROR)
        candidates = range(index - margin, min(index + margin + 1, len(actual)))
        nearest_first = sorted(candidates, key=lambda other: abs(other - index))
        is_frozen = crash_frame is not None and index >= crash_frame
        if not is_frozen and all(np.array_equal(picture, other) for other in expected[index - 4 : index + 5]):
            is_shown = any(np.array_equal(picture, actual[other]) for other in nearest_first)
        else:
            is_shown = any(
                np.mean((sample != actual[other]) & (sample != actual[other - 1])) <= _MAX_MOVING_PIXEL_SHARE
                for other in nearest_first
                for sample in expected[index : index + _MAX_TORN_FRAMES + 1]
            )
        if not is_shown:
            return index
    return None


def _measure_pace(expected: list[NDArray[np.void]], actual: list[NDArray[np.void]]) -> float | None:
    """Return the ratio of the times that `actual` and `expected` take for the changes that both make in each step."""
    expected_cycles = actual_cycles = 0
    for first, second in zip(expected, actual, strict=True):
        _, first_indices, second_indices = np.intersect1d(
            _identify_changes(first), _identify_changes(second), assume_unique=True, return_indices=True
        )
        if len(first_indices):
            expected_cycles += int(np.ptp(first["cycle"][first_indices]))
            actual_cycles += int(np.ptp(second["cycle"][second_indices]))
    return actual_cycles / expected_cycles if expected_cycles >= _MIN_TIMED_CYCLES else None


def _identify_changes(changes: NDArray[np.void]) -> NDArray[np.int64]:
    """Return a key for each of `changes`: its address, its value, and how many such changes precede it."""
    keys: NDArray[np.int64] = changes["address"].astype(np.int64) << 8 | changes["value"]
    order = np.argsort(keys, kind="stable")
    repeat_counts = np.empty_like(keys)
    repeat_counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    keys |= repeat_counts << 24
    return keys
