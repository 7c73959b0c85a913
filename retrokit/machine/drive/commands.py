"""The compiled command set of a disk drive that reads and formats every density."""

from retrokit.jit.decorators import inline, noinline, to_int64
from retrokit.machine.drive.state import MAX_SECTOR_SIZE, REJECTED, DiskAccess, Drive, Geometry

_FORMAT, _FORMAT_ENHANCED, _GET_GEOMETRY, _SET_GEOMETRY = 0x21, 0x22, 0x4E, 0x4F
_PUT, _READ, _STATUS, _WRITE = 0x50, 0x52, 0x53, 0x57

_PERCOM_SIZE = 12
_SINGLE_SECTOR_SIZE, _DOUBLE_SECTOR_SIZE = 128, 256
_SIDE_SECTOR_COUNT, _ENHANCED_SECTOR_COUNT, _MAX_SECTOR_COUNT = 720, 1040, 0xFFFF
_BOOT_SECTOR_COUNT = 3  # these have 128 bytes in double density too
_MOTOR_ON, _DOUBLE_DENSITY, _ENHANCED_DENSITY = 0x10, 0x20, 0x80
_CONTROLLER_OK, _FORMAT_TIMEOUT = 0xFF, 0xE0


@inline
def _set_geometry(geometry: Geometry, sector_size: int, sector_count: int) -> None:
    geometry.sector_size, geometry.sector_count = sector_size, sector_count


@inline
def _get_density_bits(geometry: Geometry) -> int:
    if geometry.sector_size > _SINGLE_SECTOR_SIZE:
        return _DOUBLE_DENSITY
    return _ENHANCED_DENSITY if geometry.sector_count == _ENHANCED_SECTOR_COUNT else 0


@inline
def _encode_percom_block(drive: Drive, geometry: Geometry) -> None:
    """Put `geometry` in the buffer. A size that is not a standard floppy is reported as one track, as hard disks do."""
    sector_count, block = geometry.sector_count, drive.buffer
    track_count, side_count = 1, 1
    if sector_count in (_SIDE_SECTOR_COUNT, _ENHANCED_SECTOR_COUNT):
        track_count = 40
    elif sector_count == 2 * _SIDE_SECTOR_COUNT or sector_count == 4 * _SIDE_SECTOR_COUNT:
        track_count, side_count = sector_count // 36, 2
    sectors_per_track = sector_count // track_count // side_count
    block[0], block[1], block[2], block[3] = track_count, 1, sectors_per_track >> 8, sectors_per_track & 0xFF
    block[4], block[5] = side_count - 1, 4 if _get_density_bits(geometry) else 0
    block[6], block[7], block[8] = geometry.sector_size >> 8, geometry.sector_size & 0xFF, 0xFF
    block[9] = block[10] = block[11] = 0
    drive.reply_size = _PERCOM_SIZE


@inline
def _decode_percom_block(drive: Drive) -> None:
    """Set the format geometry from the buffer. As on real drives, an invalid one selects single density."""
    block = drive.buffer
    sector_count = to_int64(block[0]) * (to_int64(block[2]) << 8 | to_int64(block[3])) * (to_int64(block[4]) + 1)
    size = to_int64(block[6]) << 8 | to_int64(block[7])
    is_valid_size = size in (_SINGLE_SECTOR_SIZE, _DOUBLE_SECTOR_SIZE, MAX_SECTOR_SIZE)
    if not (is_valid_size and 0 < sector_count <= _MAX_SECTOR_COUNT):
        size, sector_count = _SINGLE_SECTOR_SIZE, _SIDE_SECTOR_COUNT
    _set_geometry(drive.format_geometry, size, sector_count)


@inline
def _format_disk(drive: Drive) -> None:
    geometry, format_geometry = drive.geometry, drive.format_geometry
    if drive.command == _FORMAT_ENHANCED:
        _set_geometry(geometry, _SINGLE_SECTOR_SIZE, _ENHANCED_SECTOR_COUNT)
    elif format_geometry.sector_count:
        _set_geometry(geometry, format_geometry.sector_size, format_geometry.sector_count)
    elif geometry.sector_size == _SINGLE_SECTOR_SIZE and geometry.sector_count <= _ENHANCED_SECTOR_COUNT:
        geometry.sector_count = _SIDE_SECTOR_COUNT
    format_geometry.sector_count, drive.reply_size = 0, geometry.sector_size
    for index in range(MAX_SECTOR_SIZE):
        drive.buffer[index] = 0xFF  # the list of bad sectors is empty


@noinline
def accept_command(drive: Drive, command: int, sector: int) -> int:
    """Make `command` for `sector` the current one. Return the number of data bytes that must follow, or REJECTED."""
    command &= 0x7F  # bit 7 requests an XF551's high speed, which only the transport sees
    drive.command, drive.sector = command, sector
    if command in (_READ, _PUT, _WRITE):
        if not 1 <= sector <= drive.geometry.sector_count:
            return REJECTED
        size = drive.geometry.sector_size
        short_count = _BOOT_SECTOR_COUNT if size == _DOUBLE_SECTOR_SIZE else 0
        drive.sector_length = _SINGLE_SECTOR_SIZE if sector <= short_count else size
        drive.sector_offset = (sector - 1) * size - min(sector - 1, short_count) * _SINGLE_SECTOR_SIZE
        return 0 if command == _READ else drive.sector_length
    if command == _SET_GEOMETRY:
        return _PERCOM_SIZE
    is_known = command in (_STATUS, _GET_GEOMETRY, _FORMAT, _FORMAT_ENHANCED)
    return 0 if is_known else REJECTED


@noinline
def execute_command(drive: Drive) -> int:
    """Execute the accepted command with the data in the buffer, set `reply_size`, and return the DiskAccess."""
    command, reply = drive.command, drive.buffer
    geometry = drive.format_geometry if drive.format_geometry.sector_count else drive.geometry
    drive.reply_size = 0
    if command == _READ:
        drive.reply_size = drive.sector_length
        return DiskAccess.READ.value
    if command in (_PUT, _WRITE):
        return DiskAccess.WRITE.value
    if command == _STATUS:
        reply[0], reply[1] = _MOTOR_ON | _get_density_bits(geometry), _CONTROLLER_OK
        reply[2], reply[3], drive.reply_size = _FORMAT_TIMEOUT, 0, 4
    elif command == _GET_GEOMETRY:
        _encode_percom_block(drive, geometry)
    elif command == _SET_GEOMETRY:
        _decode_percom_block(drive)
    else:
        _format_disk(drive)
        return DiskAccess.FORMAT.value
    return DiskAccess.NONE.value
