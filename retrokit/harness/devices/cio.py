"""The D: and H: devices. A trap on CIOV executes each command on the host, using no guest memory.

Open files are part of the system state. The content is read from the host at OPEN and written back at CLOSE.
"""

import re
import struct
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from retrokit.harness.devices.file_buffer import FileBuffer
from retrokit.harness.devices.guest_access import GuestAccess, HostTrap
from retrokit.harness.devices.host_directory import (
    DOS_SECTOR_SIZE,
    MAX_HOST_FILE_SIZE,
    CioError,
    CioStatus,
    is_valid_name,
)
from retrokit.harness.devices.host_io import FileOperation, HostIo
from retrokit.harness.devices.xex_loader import LoaderPhase, XexLoader
from retrokit.harness.medium import Medium

CIOV = 0xE456
CHANNEL_COUNT = 8

_LOADING_CHANNEL = 1
_IOCB_BASE = 0x0340
_IOCB_FIELDS = struct.Struct("<BxBxH2xHB")  # handler, command, buffer, length, mode
_STATUS_OFFSET, _PUT_VECTOR_OFFSET, _LENGTH_OFFSET, _POSITION_OFFSET = 3, 6, 8, 12
_CLOSED_HANDLER, _HOST_HANDLER = 0xFF, 0x7E  # both exceed any offset into the OS's handler table
CIOV_TRAP_GUARD = _IOCB_BASE, _HOST_HANDLER  # skips the trap for channels open on an OS device, such as the screen
_EOL = b"\x9b"
_APPEND, _DIRECTORY, _READ, _WRITE = 1, 2, 4, 8
_DEVICE_PATTERN = re.compile(rb"([DH])[1-9]?:", re.IGNORECASE)
_FILE_NAME_PATTERN = re.compile(rb"([\w@*?]*)(?:\.+([\w@*?]*))?([/\\:<>]?)")
_WRITER = "a file"


class CioCommand(IntEnum):
    OPEN = 3
    GET_RECORD = 5
    GET_BYTES = 7
    PUT_RECORD = 9
    PUT_BYTES = 11
    CLOSE = 12
    STATUS = 13
    RENAME = 32
    DELETE = 33
    POINT = 37
    NOTE = 38


_GET_COMMANDS = (CioCommand.GET_RECORD, CioCommand.GET_BYTES)


class OpenFile(NamedTuple):
    """The immutable state of one open channel."""

    name: str
    mode: int
    content: FileBuffer = FileBuffer()
    position: int = 0
    is_changed: bool = False
    is_complete: bool = True  # false once a write has failed
    original_put_vector: int = 0  # restored to the IOCB at CLOSE
    append_offset: int | None = None  # in append mode, the size of the host file, which `content` does not include


class Iocb(NamedTuple):
    """The fields of the I/O control block for `channel`, as the program set them."""

    channel: int
    handler: int
    command: int
    buffer: int
    length: int
    mode: int

    def get_field_address(self, offset: int) -> int:
        """Return the guest address of the IOCB field at `offset`."""
        return _IOCB_BASE + 16 * self.channel + offset


class CioHandler:
    """Executes the CIO calls of `guest` for H:, and for D: unless `medium` is a disk, through `host_io`."""

    def __init__(self, guest: GuestAccess, host_io: HostIo, loader: XexLoader, medium: Medium) -> None:
        self.open_files: tuple[OpenFile | None, ...] = (None,) * CHANNEL_COUNT
        self._guest = guest
        self._host_io = host_io
        self._loader = loader
        self._device_letters = b"H" if medium.disk else b"DH"
        self._is_cartridge = medium.cartridge is not None

    def on_ciov(self) -> None:
        """Execute the CIOV call if it is for a host device, and otherwise leave it to the OS."""
        iocb = self._read_iocb()
        if iocb is None or not self._guest.is_os_entry_mapped(CIOV):
            return
        if file := self._get_open_file(iocb):
            self._run_command(iocb, lambda: self._execute_channel_command(iocb, file))
        elif self._is_executable_read(iocb):
            self._run_command(iocb, lambda: self._read_executable(iocb))
        elif iocb.handler == _CLOSED_HANDLER and (iocb.command == CioCommand.OPEN or iocb.command >= CioCommand.STATUS):
            file_spec = self._guest.read(iocb.buffer, 64)
            device = _DEVICE_PATTERN.match(file_spec)
            if device and device[1].upper() in self._device_letters:
                if self._is_cartridge and device[1].upper() == b"D":
                    self._host_io.report_cartridge_disk_access()
                self._run_command(iocb, lambda: self._execute_named_command(iocb, file_spec[device.end() :]))

    def on_put_byte(self) -> None:
        """Write the accumulator for a call through the IOCB's put-byte vector, which BASIC's PRINT uses."""
        iocb = self._read_iocb()
        file = iocb and self._get_open_file(iocb)
        if iocb and file:
            self._run_command(iocb, lambda: self._write_file(iocb, file, bytes([self._guest.core.cpu.a])))
        else:
            self._guest.return_status(CioStatus.NOT_OPEN)

    def _read_iocb(self) -> Iocb | None:
        channel, misalignment = divmod(self._guest.core.cpu.x, 16)
        if misalignment or channel >= CHANNEL_COUNT:
            return None
        return Iocb(channel, *_IOCB_FIELDS.unpack(self._guest.read(_IOCB_BASE + 16 * channel, _IOCB_FIELDS.size)))

    def _get_open_file(self, iocb: Iocb) -> OpenFile | None:
        """Return the channel's file. After a reset has cleared the IOCB, the file is dropped without being saved."""
        return self.open_files[iocb.channel] if iocb.handler == _HOST_HANDLER else None

    def _is_executable_read(self, iocb: Iocb) -> bool:
        """Return whether an INITAD routine is reading the executable from channel 1, which DOS would keep open.

        Here the IOCB stays closed, so that the routine can also open that channel itself.
        """
        is_loading = self._loader.state.phase is LoaderPhase.LOADING and iocb.channel == _LOADING_CHANNEL
        return is_loading and iocb.handler == _CLOSED_HANDLER and iocb.command | 1 in _GET_COMMANDS

    @cached_property
    def _executable(self) -> FileBuffer:
        return FileBuffer.from_bytes(self._loader.file_data)

    def _read_executable(self, iocb: Iocb) -> None:
        loader = self._loader
        self._read_file(
            iocb,
            OpenFile(name="", mode=_READ, content=self._executable, position=loader.state.file_offset),
            loader.seek_file,
        )

    def _run_command(self, iocb: Iocb, execute: Callable[[], None]) -> None:
        """Call `execute`, and return its status to the guest."""
        status = CioStatus.OK
        try:
            execute()
        except CioError as error:
            status = error.status
        self._guest.store(iocb.get_field_address(_STATUS_OFFSET), bytes([status]), _WRITER)
        self._guest.return_status(status)

    def _execute_named_command(self, iocb: Iocb, file_spec: bytes) -> None:
        match iocb.command:
            case CioCommand.OPEN:
                self._open_file(iocb, file_spec)
            case CioCommand.STATUS:
                self._send_request(FileOperation.READ, _parse_file_name(file_spec, allow_wildcards=True))
            case CioCommand.DELETE:
                self._send_request(FileOperation.DELETE, _parse_file_name(file_spec))
            case CioCommand.RENAME:
                self._send_request(
                    FileOperation.RENAME, _parse_file_name(file_spec), _parse_file_name(file_spec.partition(b",")[2])
                )
            case _:
                raise CioError(CioStatus.UNSUPPORTED)

    def _execute_channel_command(self, iocb: Iocb, file: OpenFile) -> None:
        # The OS ignores bit 0 of the GET and PUT commands.
        match iocb.command | (4 <= iocb.command <= CioCommand.PUT_BYTES):
            case CioCommand.OPEN:
                raise CioError(CioStatus.ALREADY_OPEN)
            case command if command in _GET_COMMANDS:
                self._read_file(
                    iocb, file, lambda position: self._set_open_file(iocb, file._replace(position=position))
                )
            case CioCommand.PUT_RECORD | CioCommand.PUT_BYTES as command:
                data = self._guest.read(iocb.buffer, iocb.length) or bytes([self._guest.core.cpu.a])
                if command == CioCommand.PUT_RECORD:
                    data = data.partition(_EOL)[0] + _EOL
                self._write_file(iocb, file, data)
                self._guest.store_word(iocb.get_field_address(_LENGTH_OFFSET), min(len(data), iocb.length), _WRITER)
            case CioCommand.CLOSE:
                self._close_file(iocb, file)
            case CioCommand.NOTE:
                file_position = struct.pack("<HB", *divmod(file.position + (file.append_offset or 0), DOS_SECTOR_SIZE))
                self._guest.store(iocb.get_field_address(_POSITION_OFFSET), file_position, _WRITER)
            case CioCommand.POINT:
                sector, offset = struct.unpack("<HB", self._guest.read(iocb.get_field_address(_POSITION_OFFSET), 3))
                position = sector * DOS_SECTOR_SIZE + offset - (file.append_offset or 0)
                if not 0 <= position <= len(file.content):
                    raise CioError(CioStatus.BAD_POSITION)
                self._set_open_file(iocb, file._replace(position=position))
            case command if command != CioCommand.STATUS:
                raise CioError(CioStatus.BAD_COMMAND if command < CioCommand.OPEN else CioStatus.UNSUPPORTED)

    def _open_file(self, iocb: Iocb, file_spec: bytes) -> None:
        mode = iocb.mode
        if not mode & (_READ | _WRITE):
            raise CioError(CioStatus.BAD_COMMAND)
        if mode & _DIRECTORY:
            pattern = _parse_file_name(file_spec, allow_wildcards=True, default="*.*")
            file = OpenFile(pattern, _READ, FileBuffer.from_bytes(self._send_request(FileOperation.LIST, pattern)))
        elif mode & _APPEND and not mode & _READ:
            name = _parse_file_name(file_spec)
            file = OpenFile(name, mode, append_offset=int(self._send_request(FileOperation.GET_SIZE, name)))
        elif mode & _READ:
            name = _parse_file_name(file_spec, allow_wildcards=not mode & _WRITE)
            content = FileBuffer.from_bytes(self._send_request(FileOperation.READ, name))
            file = OpenFile(name, mode, content, position=len(content) if mode & _APPEND else 0)
        else:
            file = OpenFile(_parse_file_name(file_spec), mode, is_changed=True)
        self._set_open_file(
            iocb, file._replace(original_put_vector=self._guest.read_word(iocb.get_field_address(_PUT_VECTOR_OFFSET)))
        )
        self._set_iocb_handler(iocb, _HOST_HANDLER, HostTrap.PUT_BYTE - 1)

    def _read_file(self, iocb: Iocb, file: OpenFile, set_position: Callable[[int], None]) -> None:
        if not file.mode & _READ:
            raise CioError(CioStatus.WRITE_ONLY)
        end = file.position + (iocb.length or 1)
        if iocb.command | 1 == CioCommand.GET_RECORD and iocb.length:
            end = file.content.find(_EOL, file.position) + 1 or len(file.content) + 1
        data = file.content.read(file.position, end)
        set_position(file.position + len(data))
        is_truncated = len(data) > iocb.length > 0
        stored_data = data[: iocb.length - 1] + _EOL if is_truncated else data[: iocb.length]
        self._guest.store(iocb.buffer, stored_data, _WRITER)
        self._guest.store_word(iocb.get_field_address(_LENGTH_OFFSET), len(stored_data), _WRITER)
        if data:
            self._guest.core.cpu.a = data[-1]
        if end > len(file.content):
            raise CioError(CioStatus.END_OF_FILE)
        if is_truncated:
            raise CioError(CioStatus.TRUNCATED)

    def _write_file(self, iocb: Iocb, file: OpenFile, data: bytes) -> None:
        if not file.mode & _WRITE:
            raise CioError(CioStatus.READ_ONLY)
        end = file.position + len(data)
        if end + (file.append_offset or 0) > MAX_HOST_FILE_SIZE:
            self._set_open_file(iocb, file._replace(is_complete=False))
            raise CioError(CioStatus.DISK_FULL)
        content = file.content.with_data(file.position, data)
        self._set_open_file(iocb, file._replace(content=content, position=end, is_changed=True))

    def _close_file(self, iocb: Iocb, file: OpenFile) -> None:
        self._set_open_file(iocb, None)
        self._set_iocb_handler(iocb, _CLOSED_HANDLER, file.original_put_vector)
        if not file.is_complete:
            raise CioError(CioStatus.DISK_FULL)
        if file.is_changed:
            operation = FileOperation.WRITE if file.append_offset is None else FileOperation.APPEND
            self._send_request(operation, file.name, bytes(file.content))

    def _set_iocb_handler(self, iocb: Iocb, handler: int, put_vector: int) -> None:
        self._guest.store(iocb.get_field_address(0), bytes([handler, 1]), _WRITER)
        self._guest.store_word(iocb.get_field_address(_PUT_VECTOR_OFFSET), put_vector, _WRITER)

    def _set_open_file(self, iocb: Iocb, file: OpenFile | None) -> None:
        self.open_files = (*self.open_files[: iocb.channel], file, *self.open_files[iocb.channel + 1 :])

    def _send_request(self, operation: FileOperation, *arguments: str | bytes) -> bytes:
        return self._host_io.send_request(self._guest.core.cycles, operation, *arguments)


def _parse_file_name(file_spec: bytes, allow_wildcards: bool = False, default: str = "") -> str:
    """Return the name at the start of `file_spec`, truncated to 8.3 as in DOS. Raises `CioError` for a path."""
    match = _FILE_NAME_PATTERN.match(file_spec.upper())
    assert match
    name = b".".join((match[1][:8], (match[2] or b"")[:3])).decode().removesuffix(".") or default
    if match[3] or not is_valid_name(re.sub(r"[*?]", "_", name) if allow_wildcards else name):
        raise CioError(CioStatus.BAD_NAME)
    return name
