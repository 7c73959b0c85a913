"""Lets the language server build unsaved text, and examine the intermediate results of a build even if it fails."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple


class BuildStopped(Exception):  # noqa: N818
    """Ends an inspected build that has no errors so far, after the last stage that was requested."""


class BuildInspection(NamedTuple):
    """The inputs that replace files during a build, and the intermediate results that its stages have recorded."""

    buffers: Mapping[Path, list[str]]  # the lines of unsaved files, by resolved path
    results: list[object]
    final_type: type | None  # the build stops when it has recorded a result of this type

    def get_results[T](self, result_type: type[T]) -> list[T]:
        """Return the recorded results of `result_type`, in the order of recording."""
        return [result for result in self.results if isinstance(result, result_type)]


_INSPECTION: ContextVar[BuildInspection | None] = ContextVar("inspection", default=None)


@contextmanager
def inspect_build(buffers: Mapping[Path, list[str]], final_type: type | None = None) -> Iterator[BuildInspection]:
    """Yield the inspection of the builds in the `with` block, which read `buffers` in place of those files.

    A build raises `BuildStopped` as soon as it has recorded a result of `final_type`.
    """
    inspection = BuildInspection(buffers, [], final_type)
    with _INSPECTION.set(inspection):
        yield inspection


def is_inspected() -> bool:
    """Return whether the current build is being inspected."""
    return _INSPECTION.get() is not None


def record_result[T](result: T) -> T:
    """Add `result` to the current inspection, if there is one, and return it."""
    if inspection := _INSPECTION.get():
        inspection.results.append(result)
        if type(result) is inspection.final_type:
            raise BuildStopped
    return result


def find_buffer(path: Path) -> list[str] | None:
    """Return the lines that replace the file at `path` in the current inspection, or None."""
    inspection = _INSPECTION.get()
    return inspection.buffers.get(path.resolve()) if inspection else None
