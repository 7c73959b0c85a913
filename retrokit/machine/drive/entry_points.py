"""The compiled functions that a host calls: a replacement for the OS's SIOV, and the steps of a serial command."""

from retrokit.jit.decorators import entry_point, inline, to_int64
from retrokit.machine.drive import commands
from retrokit.machine.drive.state import MAX_SECTOR_SIZE, REJECTED, DiskAccess, Drive
from retrokit.machine.state import Machine

_STATUS, _CRITIC = 0x30, 0x42
_DDEVIC, _DUNIT, _DCOMND, _DSTATS, _DBUFLO, _DBYTLO, _DAUX1 = 0x0300, 0x0301, 0x0302, 0x0303, 0x0304, 0x0308, 0x030A
_RECEIVE, _SEND = 0x40, 0x80
_OK, _TIMEOUT, _DEVICE_NAK, _BAD_CHECKSUM = 0x01, 0x8A, 0x8B, 0x8F
_NEGATIVE_FLAG, _ZERO_FLAG, _CARRY_FLAG = 0x80, 0x02, 0x01
_STATUS_OFFSET, _ZERO_OFFSET = MAX_SECTOR_SIZE, MAX_SECTOR_SIZE + 1  # in the drive's buffer


@inline
def _read_word(machine: Machine, address: int) -> int:
    return to_int64(machine.memory[address]) | to_int64(machine.memory[address + 1]) << 8


@inline
def _add_store(drive: Drive, address: int, offset: int, size: int) -> None:
    store = drive.stores[drive.store_count]
    store.address, store.offset, store.size = address, offset, size
    drive.store_count += 1


@inline
def _execute_dcb(machine: Machine, drive: Drive) -> tuple[int, int]:
    """Execute the request in the device control block, and return the SIO status and the DiskAccess."""
    direction = to_int64(machine.memory[_DSTATS])
    address, length = _read_word(machine, _DBUFLO), _read_word(machine, _DBYTLO)
    expected_size = commands.accept_command(drive, to_int64(machine.memory[_DCOMND]), _read_word(machine, _DAUX1))
    sent_size = length if direction & _SEND else 0
    if expected_size == REJECTED or 0 < expected_size < sent_size:
        return _DEVICE_NAK, DiskAccess.NONE.value
    if sent_size < expected_size:
        return _TIMEOUT, DiskAccess.NONE.value
    for index in range(expected_size):
        drive.buffer[index] = machine.memory[address + index & 0xFFFF]
    access = commands.execute_command(drive)
    if not direction & _RECEIVE:
        return _OK, access
    _add_store(drive, address, 0, min(length, drive.reply_size))
    return _OK if length == drive.reply_size else _TIMEOUT if length > drive.reply_size else _BAD_CHECKSUM, access


@entry_point
def get_device_id(machine: Machine) -> int:
    """Return the bus address that the SIOV call of `machine` is for."""
    return to_int64(machine.memory[_DDEVIC]) + to_int64(machine.memory[_DUNIT]) - 1 & 0xFF


@entry_point
def execute_siov(machine: Machine, drive: Drive, is_selected: int, rts_address: int) -> int:
    """Execute the SIOV call of `machine` on `drive`, or time out unless `is_selected`. Return the DiskAccess.

    The host must perform that access and then `drive.stores`. The CPU continues at the RTS at `rts_address`.
    """
    drive.store_count = 0
    status, access = _TIMEOUT, DiskAccess.NONE.value
    if is_selected:
        status, access = _execute_dcb(machine, drive)
    drive.buffer[_STATUS_OFFSET], drive.buffer[_ZERO_OFFSET] = status, 0
    _add_store(drive, _DSTATS, _STATUS_OFFSET, 1)
    _add_store(drive, _STATUS, _STATUS_OFFSET, 1)
    _add_store(drive, _CRITIC, _ZERO_OFFSET, 1)
    cpu = machine.cpu
    cpu.a, cpu.y, cpu.pc = 0, status, rts_address  # LiteDOS depends on that A, which the OS's SIO returns too
    cpu.p = cpu.p & ~(_NEGATIVE_FLAG | _ZERO_FLAG) | status & _NEGATIVE_FLAG | _CARRY_FLAG
    return access


@entry_point
def accept_command(drive: Drive, command: int, sector: int) -> int:
    """Return `commands.accept_command` of `drive`, `command` and `sector`, for a host that receives serial frames."""
    return commands.accept_command(drive, command, sector)


@entry_point
def execute_command(drive: Drive) -> int:
    """Return `commands.execute_command` of `drive`, for a host that receives serial frames."""
    return commands.execute_command(drive)
