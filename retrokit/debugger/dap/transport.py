"""Reads and writes DAP messages: JSON with a Content-Length header."""

import itertools
import json
import re
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from retrokit.debugger.errors import DebuggerError
from retrokit.formats.json_object import JsonObject

_MAX_MESSAGE_BYTES = 4 << 20

type JsonBody = dict[str, Any]

_CONTENT_LENGTH_PATTERN = re.compile(rb"content-length:\s*(.*?)\s*$", re.IGNORECASE)


class DapRequest(NamedTuple):
    """A request. If `error` is set, the message was malformed, and the other fields hold what could be parsed."""

    seq: int = 0
    command: str = ""
    arguments: object = None
    error: str = ""

    def parse_arguments(self) -> JsonObject:
        """Return `arguments` for type-checked access. Raise `DebuggerError` if they are not an object or null."""
        if not isinstance(self.arguments, dict | None):
            raise DebuggerError("arguments must be an object")
        return JsonObject(self.arguments or {}, DebuggerError)


def read_requests(stream: BinaryIO) -> Iterator[DapRequest]:
    """Yield the requests on `stream`. After a malformed message, reading resumes at the next Content-Length."""
    length, has_header = b"", False
    while line := stream.readline(1 << 16):
        if match := _CONTENT_LENGTH_PATTERN.search(line):
            length = match[1]
        if line.strip():
            has_header = True
        elif has_header:
            if re.fullmatch(rb"\d{1,10}", length) and int(length) <= _MAX_MESSAGE_BYTES:
                yield _parse_request(stream.read(int(length)))
            else:
                yield DapRequest(error=f"a message needs a Content-Length of at most {_MAX_MESSAGE_BYTES:,} bytes")
            length, has_header = b"", False


def _parse_request(content: bytes) -> DapRequest:
    try:
        message = json.loads(content)
    except (ValueError, RecursionError) as error:
        return DapRequest(error=f"the message is not JSON: {error}")
    fields = message if isinstance(message, dict) else {}
    seq, command = fields.get("seq"), fields.get("command")
    if type(seq) is int and isinstance(command, str) and fields.get("type") == "request":
        return DapRequest(seq, command, fields.get("arguments"))
    return DapRequest(
        seq if type(seq) is int else 0,
        command if isinstance(command, str) else "",
        error='a request is an object with a seq, the type "request" and a command',
    )


class MessageSender:
    """Writes responses and events. It is thread-safe."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._sequence_numbers = itertools.count(1)
        self._lock = threading.Lock()

    def send_event(self, name: str, **body: object) -> None:
        """Send the event `name` with `body`."""
        self._send_message({"type": "event", "event": name, "body": body})

    def send_output(self, text: str, category: str = "console") -> None:
        """Send the line `text` as an output event of `category`."""
        self.send_event("output", category=category, output=f"{text}\n")

    def send_response(self, request: DapRequest, body: JsonBody | None) -> None:
        """Send a successful response to `request` with `body`."""
        self._send_reply(request, success=True, body=body or {})

    def send_error(self, request: DapRequest, reason: str) -> None:
        """Send an error response to `request` with the message `reason`."""
        # Pass `reason` as a variable, so that the client does not expand braces in it.
        error = {"id": 1, "format": "{_reason}", "variables": {"_reason": reason}}
        self._send_reply(request, success=False, message=reason, body={"error": error})

    def _send_reply(self, request: DapRequest, **fields: object) -> None:
        self._send_message({"type": "response", "request_seq": request.seq, "command": request.command, **fields})

    def _send_message(self, message: JsonBody) -> None:
        with self._lock:
            content = json.dumps({"seq": next(self._sequence_numbers), **message}).encode()
            self._stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(content), content))
            self._stream.flush()
