"""The tape recorder: answers the OS's SIOV calls for the cassette from a CAS image, immediately."""

import struct
from collections.abc import Sequence

from retrokit.formats.cas import skip_leader
from retrokit.harness.devices.guest_access import GuestAccess
from retrokit.harness.devices.sio import compute_checksum

_STATUS, _CRITIC, _DCB, _DSTATS = 0x30, 0x42, 0x0300, 0x0303
_RTCLOK, _BLIM, _CASBUF = 0x12, 0x028A, 0x03FD
_DCB_FIELDS = struct.Struct("<B2xBH2xH")  # device, direction, buffer, length
_CASSETTE_DEVICE_ID, _RECEIVE = 0x60, 0x40
_OK, _TIMEOUT, _BAD_CHECKSUM = 0x01, 0x8A, 0x8F
_WRITER = "the tape"


def read_tape_record(guest: GuestAccess, records: Sequence[bytes], position: int) -> int | None:
    """Serve the SIOV call of `guest` from `records[position]`, and return the next position.

    Return None, and do nothing, unless the call is a read from the cassette.
    """
    device, direction, buffer, length = _DCB_FIELDS.unpack(guest.read(_DCB, _DCB_FIELDS.size))
    if device != _CASSETTE_DEVICE_ID or not direction & _RECEIVE:
        return None
    if buffer == _CASBUF and not guest.core.peek(_BLIM):  # the bundled OS's first read since it opened the tape
        position = skip_leader(records, position)
    record = records[position] if position < len(records) else b""
    status = _TIMEOUT
    if len(record) > length:
        status = _OK if compute_checksum(record[:length]) == record[length] else _BAD_CHECKSUM
    guest.store(buffer, record[:length], _WRITER)
    # Copy protection checks how long the load took. At 600 baud, a byte takes about one frame.
    clock = int.from_bytes(guest.read(_RTCLOK, 3)) + len(record)
    guest.store(_RTCLOK, (clock & 0xFFFFFF).to_bytes(3), _WRITER)
    for address, value in ((_DSTATS, status), (_STATUS, status), (_CRITIC, 0)):
        guest.store(address, bytes([value]), _WRITER)
    guest.return_status(status)
    return min(position + 1, len(records))
