"""Calls a DOS through CIO, as an Atari program does."""

import struct

READ, DIRECTORY, WRITE, APPEND, UPDATE = 4, 6, 8, 9, 12
OPEN, GET_RECORD, GET_BYTES, PUT_BYTES, CLOSE, STATUS = 3, 5, 7, 11, 12, 13
RENAME, DELETE, LOCK, UNLOCK, POINT, NOTE = 32, 33, 35, 36, 37, 38
OK, END_OF_FILE = 1, 136

_CIOV, _IOCB_BASE, _BUFFER = 0xE456, 0x0340, 0x3000
_MAX_TRANSFER_SIZE = 0x8000


class DosClient:
    """Executes CIO commands on `atari`, which has booted a DOS. Each method returns the CIO status unless noted."""

    def __init__(self, atari):
        self.atari = atari

    def run_command(self, command, data=b"", channel=1, mode=None, size=None):
        """Execute `command` with `data`, which is text for a file name, in a buffer of `size` bytes."""
        data = data.encode() + b"\x9b" if isinstance(data, str) else data
        memory, iocb = self.atari.memory, _IOCB_BASE + 16 * channel
        memory[_BUFFER : _BUFFER + len(data)] = data
        memory[iocb + 2] = command
        memory[iocb + 4 : iocb + 6] = struct.pack("<H", _BUFFER)
        memory[iocb + 8 : iocb + 10] = struct.pack("<H", len(data) if size is None else size)
        if mode is not None:
            memory[iocb + 10] = mode
        return self.atari.call(_CIOV, x=16 * channel).y

    def open_file(self, name, mode, channel=1):
        """Open `name` in `mode`. The channel is closed again if that fails."""
        status = self.run_command(OPEN, name, channel, mode)
        if status != OK:
            self.close_file(channel)
        return status

    def close_file(self, channel=1):
        return self.run_command(CLOSE, channel=channel)

    def put_bytes(self, data, channel=1):
        chunks = (data[start : start + _MAX_TRANSFER_SIZE] for start in range(0, len(data), _MAX_TRANSFER_SIZE))
        return max((self.run_command(PUT_BYTES, chunk, channel) for chunk in chunks), default=OK)

    def get_bytes(self, size, channel=1, command=GET_BYTES):
        """Return the status and up to `size` bytes."""
        status = self.run_command(command, channel=channel, size=size)
        return status, self.atari.memory[_BUFFER : _BUFFER + self.atari.memory.word(_IOCB_BASE + 16 * channel + 8)]

    def write_file(self, name, data, mode=WRITE, channel=1):
        status = self.open_file(name, mode, channel)
        return max(self.put_bytes(data, channel), self.close_file(channel)) if status == OK else status

    def read_file(self, name, mode=READ, channel=1):
        """Return the content of `name`, which must exist."""
        assert self.open_file(name, mode, channel) == OK
        status, content = OK, b""
        while status < 128:
            status, data = self.get_bytes(_MAX_TRANSFER_SIZE, channel)
            content += data
        assert (status, self.close_file(channel)) == (END_OF_FILE, OK)
        return content
