"""Rebuilds a program whenever one of its input files changes."""

import queue
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from retrokit.errors import RetrokitError
from retrokit.file_io import track_reads
from retrokit.harness.medium import Medium

_QUIET_MILLISECONDS = 40  # files must be unchanged for this long, so that a partial write is not built
_EVENT_STEP_MILLISECONDS = 20
_MAX_DEBOUNCE_MILLISECONDS = 400
_RESCAN_MILLISECONDS = 500

type BuildResult = Medium | RetrokitError
type FileSignatures = dict[Path, tuple[int, int, int] | None]


class FileWatcher:
    """Watches the inputs of `source` and calls `build` on a background thread.

    `results` receives the first build, then each build that follows an edit or differs from the previous one.
    """

    def __init__(self, source: Path, build: Callable[[Path], Medium]) -> None:
        self.results: queue.Queue[BuildResult] = queue.Queue()
        self._source = source
        self._build = build
        self.input_files = {source}
        self._signatures = _read_signatures(self._get_watched_paths())
        self._previous_output: bytes | str = ""
        self._must_poll = False
        self._is_closed = threading.Event()
        self._rebuild(is_edited=True)
        threading.Thread(target=self._run_watch_loop, daemon=True).start()

    def close(self) -> None:
        """Stop watching."""
        self._is_closed.set()

    def _get_watched_paths(self) -> set[Path]:
        """Return the input files and their directories: a new file, such as a missing include, can change the build."""
        return self.input_files | {path.parent for path in self.input_files}

    def _run_watch_loop(self) -> None:
        while signatures := self._wait_for_change():
            is_edited = any(signatures[path] != self._signatures[path] for path in self.input_files)
            self._signatures = signatures
            self._rebuild(is_edited)

    def _wait_for_change(self) -> FileSignatures | None:
        """Return the new signatures once one of them changes, or None once the watcher is closed.

        Directories are watched instead of files, because an editor that saves by rename replaces the file.
        Signatures are also compared on a timeout, which detects a save made before the watch was installed.
        """
        import watchfiles

        while not self._is_closed.is_set():
            try:
                for _ in watchfiles.watch(
                    *{path.parent for path in self.input_files if path.parent.is_dir()},
                    watch_filter=None,
                    debounce=_MAX_DEBOUNCE_MILLISECONDS,
                    step=_EVENT_STEP_MILLISECONDS,
                    stop_event=self._is_closed,
                    rust_timeout=_RESCAN_MILLISECONDS,
                    yield_on_timeout=True,
                    force_polling=self._must_poll or None,
                    recursive=False,
                    ignore_permission_denied=True,
                ):
                    if (signatures := _read_signatures(self._signatures)) != self._signatures:
                        return self._wait_until_stable(signatures)
            except OSError, RuntimeError:  # the system's watch limit is reached, or a directory has just been removed
                self._must_poll = True
                self._is_closed.wait(_RESCAN_MILLISECONDS / 1000)
        return None

    def _wait_until_stable(self, signatures: FileSignatures) -> FileSignatures | None:
        """Return `signatures` once they stop changing. watchfiles does not wait for repeated writes to one file."""
        while not self._is_closed.wait(_QUIET_MILLISECONDS / 1000):
            previous_signatures, signatures = signatures, _read_signatures(signatures)
            if signatures == previous_signatures:
                return signatures
        return None

    def _rebuild(self, is_edited: bool) -> None:
        build_result: BuildResult
        with track_reads() as read_paths:
            try:
                build_result = self._build(self._source)
                self.input_files = {self._source, *build_result.program.files}
            except RetrokitError as error:
                build_result = error
                self.input_files |= read_paths
        # Keep the signatures taken before the build, so that a save during the build is detected.
        self._signatures = {
            path: self._signatures.get(path, signature)
            for path, signature in _read_signatures(self._get_watched_paths()).items()
        }
        output = build_result.data if isinstance(build_result, Medium) else str(build_result)
        if is_edited or output != self._previous_output:
            self.results.put(build_result)
        self._previous_output = output


def _read_signatures(paths: Iterable[Path]) -> FileSignatures:
    return {path: _read_signature(path) for path in paths}


def _read_signature(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
