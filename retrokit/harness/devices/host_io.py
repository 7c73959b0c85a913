"""The guest's only route to the host's files. Each request is logged in the journal, which answers it during replay."""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from retrokit.errors import InputError
from retrokit.formats import atr
from retrokit.harness.devices.disk_drive import DiskChange
from retrokit.harness.devices.disk_store import DiskLabel, get_saved_disk_path, load_saved_disk, store_sectors
from retrokit.harness.devices.flash_store import get_saved_flash_path, store_flash
from retrokit.harness.devices.host_directory import HOST_ERRORS, CioError, CioStatus, HostDirectory, encode_size
from retrokit.harness.journal import HostResponse, Journal
from retrokit.harness.medium import Medium


class FileOperation(StrEnum):
    """A request to the host directory. The values are written into recordings."""

    READ = "read"
    LIST = "directory"
    WRITE = "write"
    DELETE = "delete"
    RENAME = "rename"
    GET_SIZE = "size"
    APPEND = "append"


_HANDLERS: dict[FileOperation, Callable[..., bytes | None]] = {
    FileOperation.READ: HostDirectory.read,
    FileOperation.LIST: HostDirectory.list_directory,
    FileOperation.WRITE: HostDirectory.write,
    FileOperation.DELETE: HostDirectory.delete,
    FileOperation.RENAME: HostDirectory.rename,
    FileOperation.GET_SIZE: HostDirectory.get_size,
    FileOperation.APPEND: HostDirectory.append,
}
# Recordings of format version 1 log an append as a read and a write of the whole file.
_VERSION_1_OPERATIONS = {FileOperation.GET_SIZE: FileOperation.READ, FileOperation.APPEND: FileOperation.WRITE}


@dataclass
class _UnsavedWrites:
    old_disk: atr.Disk
    new_disk: atr.Disk
    sector_numbers: set[int] | None  # None after a format


class _Replay:
    """Answers the requests that are not in a recording's log, without changing the host's `directory`."""

    def __init__(self, directory: HostDirectory, responses: Iterable[HostResponse]) -> None:
        self._directory = directory
        self._sandbox: HostDirectory | None = None
        self._responses: dict[str, list[HostResponse]] = defaultdict(list)  # by operation and file name
        for response in responses:
            self._responses[" ".join(response.request.split()[:2])].append(response)

    @property
    def sandbox(self) -> HostDirectory:
        """A temporary copy of the directory, made on first use."""
        self._sandbox = self._sandbox or self._directory.create_temporary_copy()
        return self._sandbox

    def find_response(self, cycle: int, operation: str, name: str | bytes) -> HostResponse | None:
        """Return the recorded response to `operation` on the file `name` that is nearest to `cycle`, or None."""
        responses = self._responses.get(f"{operation} {name!s}", [])
        index = bisect_left(responses, cycle, key=lambda response: response.cycle)
        return min(responses[max(index - 1, 0) : index + 1], key=lambda item: abs(item.cycle - cycle), default=None)


class HostIo:
    """Performs file requests on `directory` and saves disk changes, unless `journal` already has the response.

    Host failures are reported to `notify`. `write_disk` allows writes to the original disk image.
    """

    def __init__(
        self, directory: HostDirectory, journal: Journal, notify: Callable[[str], None], write_disk: bool
    ) -> None:
        self.has_diverged = False  # a replay made a request that its recording does not have at that cycle
        self._directory = directory
        self._journal = journal
        self._notify = notify
        self._write_disk = write_disk
        self._last_directory_signature: object = None
        self._replay: _Replay | None = None
        self._unsaved: dict[DiskLabel, _UnsavedWrites] = {}
        self._images: dict[DiskLabel, Medium] = {}  # the disks that are written to their own files

    def start_replay(self, responses: Iterable[HostResponse]) -> None:
        """Make the host read-only for the replay of a recording that has `responses`."""
        self._replay = _Replay(self._directory, responses)

    def end_replay(self) -> None:
        """Allow writes to the host again, because the user has taken over."""
        self._replay = None

    def send_request(self, cycle: int, operation: FileOperation, *arguments: str | bytes) -> bytes:
        """Return the result of `operation` with `arguments` at `cycle`. Raises `CioError` for an error status."""
        # Responses logged before a restore hide the program's own later writes, as intended. They must not hide changes
        # that were made to the directory from outside.
        if (
            self._journal.has_abandoned_responses(cycle)
            and self._directory.get_signature() != self._last_directory_signature
        ):
            self._journal.discard_later_responses()
        response = self._journal.get_response(
            cycle, _format_request(operation, *arguments), lambda: self._execute_request(cycle, operation, arguments)
        )
        if response.status != CioStatus.OK:
            raise CioError(CioStatus(response.status))
        return response.data

    def _execute_request(
        self, cycle: int, operation: FileOperation, arguments: tuple[str | bytes, ...]
    ) -> tuple[int, bytes]:
        replay = self._replay
        if replay and cycle < self._journal.end_cycle:
            response = replay.find_response(cycle, operation, arguments[0])
            if not response and operation in _VERSION_1_OPERATIONS:
                response = replay.find_response(cycle, _VERSION_1_OPERATIONS[operation], arguments[0])
                if response and operation is FileOperation.GET_SIZE:
                    response = response._replace(pages=(encode_size(len(response.data)),))
            self.has_diverged |= not response or response.cycle != cycle
            if response:
                return response.status, response.data
        try:
            return CioStatus.OK, _HANDLERS[operation](replay.sandbox if replay else self._directory, *arguments) or b""
        except CioError as error:
            return error.status, b""
        except HOST_ERRORS as error:
            self._notify(f"The program could not access the host directory: {error}")
            return CioStatus.DEVICE_ERROR, b""
        finally:
            self._last_directory_signature = self._directory.get_signature()

    def report_cartridge_disk_access(self) -> None:
        """Notify the user that a cartridge depends on the host's D: device."""
        self._notify(
            "The cartridge uses D:, which is the host directory here. On a real Atari a cartridge has no D: "
            "(status 130) unless a DOS has booted; an .atr file from `retrokit build` has one."
        )

    def register_disk(self, medium: Medium) -> Medium:
        """Return the disk `medium` as it is stored now, and note the file that receives its writes."""
        if self._write_disk and medium.disk_image_path:
            self._images[DiskLabel(medium.name, medium.digest)] = medium
            return medium
        return medium if self._directory.is_temporary else load_saved_disk(medium, self._directory.path)

    def record_disk_change(self, cycle: int, label: DiskLabel, change: DiskChange) -> None:
        """Mark `change` of the disk `label` for `flush_disks`, unless it is replayed or repeats one at `cycle`."""

        def execute_request() -> tuple[int, bytes]:
            if not self._replay:
                unsaved = self._unsaved.setdefault(label, _UnsavedWrites(change.old_disk, change.disk, set()))
                unsaved.new_disk = change.disk
                if change.sector_number is None:
                    unsaved.sector_numbers = None
                elif unsaved.sector_numbers is not None:
                    unsaved.sector_numbers.add(change.sector_number)
            return CioStatus.OK, b""

        self._journal.get_response(cycle, _format_request("change-disk", change.request), execute_request)

    def flush_disks(self) -> None:
        """Save the pending writes: to each disk's saved copy, or with `write_disk` to its image.

        Raises `InputError` if that fails.
        """
        while self._unsaved:
            label, writes = self._unsaved.popitem()
            image = self._images.get(label)
            path = (image and image.disk_image_path) or get_saved_disk_path(label, self._directory.path)
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                is_atr = not image or image.data.startswith(atr.MAGIC)
                backup_path = store_sectors(path, writes.old_disk, writes.new_disk, writes.sector_numbers, is_atr)
            except HOST_ERRORS as error:
                raise InputError(f"the program's writes to {label.name} could not be saved: {error}") from error
            if backup_path:
                self._notify(f"The program overwrote sectors of another run; their old content is in {backup_path}")
            if not image:
                self._report_saved_copy(label.name, path)

    def save_flash(self, medium: Medium, old_image: bytes, new_image: bytes) -> None:
        """Save the change of the cartridge `medium` from `old_image` to `new_image`, unless a recording is replayed.

        Raises `InputError` if that fails.
        """
        assert medium.cartridge
        if self._replay or new_image == old_image:
            return
        path = get_saved_flash_path(medium, self._directory.path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            backup_path = store_flash(path, medium.cartridge.type_id, old_image, new_image)
        except HOST_ERRORS as error:
            raise InputError(f"the program's writes to {medium.name} could not be saved: {error}") from error
        if backup_path:
            self._notify(f"The program overwrote the flash saves of another run; they are in {backup_path}")
        self._report_saved_copy(medium.name, path)

    def _report_saved_copy(self, name: str, path: Path) -> None:
        is_temporary = self._directory.is_temporary
        lifetime = "until this machine is deleted" if is_temporary else "and the next run continues there"
        self._notify(f"{name} is unchanged; the program's writes are saved in {path}, {lifetime}")


def _format_request(operation: str, *arguments: str | bytes) -> str:
    """Return the request's text as written into recordings. Data is represented by its hash."""
    words = (
        argument if isinstance(argument, str) else hashlib.sha256(argument).hexdigest()[:16] for argument in arguments
    )
    return " ".join((operation, *words))
