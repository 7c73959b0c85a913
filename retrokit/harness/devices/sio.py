"""The transports to the disk drive: an immediate transfer when SIOV is called, or bytes over POKEY's serial port."""

from typing import NamedTuple

from retrokit.formats.atr import Disk
from retrokit.harness.devices.disk_drive import DiskDrive
from retrokit.harness.devices.drive_bay import DriveBay
from retrokit.harness.devices.guest_access import GuestAccess
from retrokit.harness.devices.protected_disk import read_protected_sector
from retrokit.machine.core import Core
from retrokit.machine.drive.state import SIOV as SIOV

_NO_DISK = Disk(0, ())
_WRITER = "the disk drive"

_ACK, _NAK, _COMPLETE, _ERROR = b"A", b"N", b"C", b"E"
_READ, _STATUS = 0x52, 0x53
_HIGH_SPEED_COMMANDS = range(0xC0, 0x100)  # of an XF551; below these, bit 7 selects a sector layout for formatting
_HIGH_SPEED_CYCLES_PER_BIT = 46
COMMAND_FRAME_SIZE = 5
_BITS_PER_BYTE = 10  # with the start and stop bits
_ACK_DELAY_CYCLES = 1_800  # 1 ms, above the protocol's minimum of 850 µs after a data frame
_COMPLETE_DELAY_CYCLES = 9_000


def transfer_immediately(guest: GuestAccess, drive: DiskDrive | None) -> None:
    """Perform the SIOV call of `guest` on `drive` in zero cycles. Without a drive it times out."""
    for address, data in (drive or DiskDrive(_NO_DISK)).execute_siov(guest.core, guest.rts_address):
        guest.store(address, data, _WRITER)


class SerialBusState(NamedTuple):
    is_command_asserted: bool = False
    received_bytes: bytes = b""
    pending_command: bytes = b""  # an accepted command frame whose data frame has not arrived yet
    cycles_per_bit: int = 0


class SerialBus:
    """The serial interface of `drives`, connected to `core`. It replies at the bit rate of the request."""

    def __init__(self, core: Core, drives: DriveBay) -> None:
        self.state = SerialBusState()
        self._core = core
        self._drives = drives

    def on_activity(self) -> None:
        """Process the bytes that the core has sent and any change of the command line."""
        is_asserted = self._core.is_command_line_asserted
        if is_asserted and not self.state.is_command_asserted:
            self.state = SerialBusState(is_command_asserted=True)
        for byte, cycles_per_bit in self._core.drain_serial_output():
            self._receive_byte(byte, cycles_per_bit)
        if self.state.is_command_asserted and not is_asserted:
            self._handle_command_frame(self._take_frame())

    def _receive_byte(self, byte: int, cycles_per_bit: int) -> None:
        received_bytes, command = self.state.received_bytes, self.state.pending_command
        if not command and not (self.state.is_command_asserted and len(received_bytes) < COMMAND_FRAME_SIZE):
            return
        received_bytes += bytes([byte])
        self.state = self.state._replace(received_bytes=received_bytes, cycles_per_bit=cycles_per_bit)
        if command and len(received_bytes) > (self._get_expected_size(command) or 0):
            if _has_valid_checksum(self._take_frame()):
                self._execute_command(command, received_bytes[:-1])
            else:
                self._send_bytes(_NAK, _ACK_DELAY_CYCLES)

    def _take_frame(self) -> bytes:
        frame = self.state.received_bytes
        self.state = SerialBusState(cycles_per_bit=self.state.cycles_per_bit)
        return frame

    def _handle_command_frame(self, frame: bytes) -> None:
        if len(frame) < COMMAND_FRAME_SIZE or not self._drives.find_disk(frame[0]) or not _has_valid_checksum(frame):
            return
        frame_start_cycle = self._core.cycles - COMMAND_FRAME_SIZE * _BITS_PER_BYTE * self.state.cycles_per_bit
        if self._core.last_serial_input_cycle > frame_start_cycle:  # the drive was still replying, and missed it
            return
        expected_size = self._get_expected_size(frame)
        if expected_size == 0:
            self._execute_command(frame, b"")
            return
        self._send_bytes(_NAK if expected_size is None else _ACK, _ACK_DELAY_CYCLES)
        if expected_size:
            self.state = self.state._replace(pending_command=frame)

    def _get_expected_size(self, frame: bytes) -> int | None:
        if not (disk := self._drives.find_disk(frame[0])):
            return None  # it was removed during the command
        with self._drives.open_drive(disk) as drive:
            return drive.get_expected_size(frame[1], frame[2] | frame[3] << 8)

    def _execute_command(self, frame: bytes, data: bytes) -> None:
        command, sector = frame[1], frame[2] | frame[3] << 8
        if not (disk := self._drives.find_disk(frame[0])) or self._get_expected_size(frame) != len(data):
            return
        with self._drives.open_drive(disk) as drive:
            reply = drive.execute(command, sector, data)
        result, delay_cycles = _COMPLETE, _COMPLETE_DELAY_CYCLES
        if disk.atx_image and command & 0x7F == _READ:
            reply, delay_cycles, head = read_protected_sector(
                disk.atx_image, disk.head, sector, reply, self._core.cycles
            )
            self._drives.update_disk(disk._replace(head=head))
            result = _ERROR if head.error_bits else _COMPLETE
        elif command & 0x7F == _STATUS:
            reply = bytes((reply[0], reply[1] & ~disk.head.error_bits, *reply[2:]))
        self._send_bytes(_ACK, _ACK_DELAY_CYCLES)
        if command in _HIGH_SPEED_COMMANDS:
            self.state = self.state._replace(cycles_per_bit=_HIGH_SPEED_CYCLES_PER_BIT)
        self._send_bytes(result, delay_cycles)
        if reply:
            self._send_bytes(reply + bytes([compute_checksum(reply)]), _ACK_DELAY_CYCLES)

    def _send_bytes(self, data: bytes, delay_cycles: int) -> None:
        self._core.queue_serial_input(data, delay_cycles, self.state.cycles_per_bit)


def compute_checksum(data: bytes) -> int:
    """Return the 8-bit sum of `data` with end-around carry."""
    total = sum(data)
    return (total - 1) % 255 + 1 if total else 0


def _has_valid_checksum(frame: bytes) -> bool:
    return compute_checksum(frame[:-1]) == frame[-1]
