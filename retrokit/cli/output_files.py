"""Validates and writes the output files of `retrokit run`."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from retrokit.capture.recorders import GifRecorder, WavRecorder
from retrokit.errors import InputError
from retrokit.harness.atari import Atari
from retrokit.harness.video.screen import SCREENSHOT_SUFFIXES
from retrokit.output_guard import OutputKind, check_output, remember_output

_ALLOWED_SUFFIXES = {"screenshot": SCREENSHOT_SUFFIXES, "record": (".gif",), "wav": (".wav",)}
_OUTPUT_KINDS: dict[str, OutputKind] = {
    "screenshot": "image",
    "record": "image",
    "wav": "sound file",
    "save_input": "recording",
}


class OutputPaths(NamedTuple):
    """The output paths, by option name. None means that the output was not requested."""

    screenshot: Path | None
    record: Path | None
    wav: Path | None
    save_input: Path | None

    def validate(self, force: bool, inputs: Iterable[Path] = ()) -> None:
        """Raise InputError, before the run, for an invalid path. `force` and `inputs` are as in `check_output`."""
        requested_paths = {option: path for option, path in self._asdict().items() if path}
        for option, path in requested_paths.items():
            if option in _ALLOWED_SUFFIXES and path.suffix.lower() not in _ALLOWED_SUFFIXES[option]:
                raise InputError(
                    f"{path}: the name for --{option} must end in {' or '.join(_ALLOWED_SUFFIXES[option])}"
                )
            check_output(path, _OUTPUT_KINDS[option], force=force, inputs=inputs)
        if len({path.resolve() for path in requested_paths.values()}) < len(requested_paths):
            raise InputError("two options name the same file to write")


class OutputCapture:
    """A context manager that records a run and writes `outputs` on any exit, including a signal."""

    def __init__(self, outputs: OutputPaths, atari: Atari) -> None:
        self._outputs = outputs
        self._atari = atari
        self._gif_recorder = GifRecorder(outputs.record, atari) if outputs.record else None
        self._wav_recorder = WavRecorder(outputs.wav, atari) if outputs.wav else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        writers: dict[str, Callable[[Path], None]] = {
            "screenshot": self._atari.screen.save,
            "save_input": self._atari.save_input,
            "record": lambda _: self._gif_recorder.close() if self._gif_recorder else None,
            "wav": lambda _: self._wav_recorder.close() if self._wav_recorder else None,
        }
        with ExitStack() as pending_writes:  # a failed write must not prevent the others
            for option, path in self._outputs._asdict().items():
                if path:
                    pending_writes.callback(_write_output, path, _OUTPUT_KINDS[option], writers[option])

    def switch_to(self, atari: Atari) -> None:
        """Continue the capture on `atari`."""
        self._atari = atari
        if self._wav_recorder:
            self._wav_recorder.switch_to(atari)

    def add_frame(self, atari: Atari) -> None:
        """Append the current frame of `atari` to the GIF, if one is being recorded."""
        if self._gif_recorder:
            self._gif_recorder.add_frame(atari)


def _write_output(path: Path, kind: OutputKind, write: Callable[[Path], None]) -> None:
    write(path)
    remember_output(path, kind)
