"""The log of all external input: input events and host responses. Replaying it reproduces any part of a run."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from retrokit.harness.input_log import InputEvent, InputLog, TimedInputEvent
from retrokit.machine.state import NO_DEADLINE

_PAGE_SIZE = 1024


class HostResponse(NamedTuple):
    """The CIO status and data that the host returned for `request` at `cycle`."""

    cycle: int
    request: str
    status: int
    pages: tuple[bytes, ...]  # the data in parts, which successive versions of a file share

    @property
    def data(self) -> bytes:
        return b"".join(self.pages)


class JournalPosition(NamedTuple):
    """A position in a journal. The logs are append-only, so a position references them without copying."""

    inputs: InputLog
    input_index: int
    responses: list[HostResponse]
    response_index: int


@lru_cache(maxsize=4096)
def _deduplicate_value[T: (str, bytes)](value: T) -> T:
    """Return one shared object for equal values, which keeps the log of a long run small."""
    return value


def split_pages(data: bytes) -> tuple[bytes, ...]:
    """Return `data` as the `pages` of a `HostResponse`."""
    return tuple(_deduplicate_value(data[start : start + _PAGE_SIZE]) for start in range(0, len(data), _PAGE_SIZE))


class Journal:
    """Both logs, each with a cursor. Entries after the cursors are the future that a replay will repeat."""

    end_cycle: int  # the furthest cycle that the run is known to reach
    next_input_cycle: int  # NO_DEADLINE if no logged input is pending

    def __init__(self) -> None:
        self.reset(0)

    def reset(
        self, end_cycle: int, inputs: Iterable[TimedInputEvent] = (), responses: Iterable[HostResponse] = ()
    ) -> None:
        """Replace the logs with `inputs` and `responses`, which extend to `end_cycle`, and move to their start."""
        self.end_cycle = end_cycle
        self._inputs = InputLog(inputs)
        self._valid_input_count = len(self._inputs)
        self._responses = list(responses)
        self._set_cursors(0, 0)

    def record_input(self, cycle: int, event: InputEvent) -> None:
        """Log the new `event` at `cycle`, and discard all later inputs."""
        if self._input_index < len(self._inputs):
            self._inputs = self._inputs.copy_prefix(self._input_index)
        self._inputs.append((cycle, event))
        self._input_index += 1
        self.truncate(cycle)

    def take_next_input(self) -> InputEvent:
        """Return the logged input that is due at `next_input_cycle`, and advance past it."""
        _, event = self._inputs[self._input_index]
        self._set_cursors(self._input_index + 1, self._response_index)
        return event

    def get_response(self, cycle: int, request: str, execute: Callable[[], tuple[int, bytes]]) -> HostResponse:
        """Return the logged response to `request` at `cycle`. If there is none, call `execute` and log its result."""
        index = self._response_index
        if index < len(self._responses):
            logged = self._responses[index]
            if logged.cycle != cycle or logged.request != request:
                self.discard_later_responses()
        if index == len(self._responses):
            status, data = execute()
            self._responses.append(
                HostResponse(cycle=cycle, request=_deduplicate_value(request), status=status, pages=split_pages(data))
            )
        self._response_index += 1
        return self._responses[index]

    def has_abandoned_responses(self, cycle: int) -> bool:
        """Return whether, at `cycle`, the next responses belong to a future that was truncated."""
        return cycle >= self.end_cycle and self._response_index < len(self._responses)

    def discard_later_responses(self) -> None:
        """Remove the responses after the cursor, so that later requests go to the host."""
        self._responses = self._responses[: self._response_index]

    def truncate(self, cycle: int) -> None:
        """Make `cycle` the end of the run, and invalidate the inputs after the cursor."""
        self.end_cycle = cycle
        self._valid_input_count = self._input_index
        self.next_input_cycle = NO_DEADLINE

    def get_position(self) -> JournalPosition:
        """Return the current position, for `rewind` or `start_branch`."""
        return JournalPosition(
            inputs=self._inputs,
            input_index=self._input_index,
            responses=self._responses,
            response_index=self._response_index,
        )

    def rewind(self, position: JournalPosition | None) -> None:
        """Move to `position` in the current run, or to its start if that is None. Later entries are kept."""
        if position:
            self._set_cursors(position.input_index, position.response_index)
        else:
            self._set_cursors(0, 0)

    def start_branch(self, position: JournalPosition, cycle: int) -> None:
        """Move to `position`, which may be from any run, and make `cycle` the end.

        Later inputs are discarded. Later responses stay valid for as long as the program repeats the same requests.
        """
        self._inputs, self._input_index = position.inputs, position.input_index
        self._response_index = position.response_index
        last_index = position.response_index - 1
        if last_index >= len(self._responses) or (
            last_index >= 0 and self._responses[last_index] is not position.responses[last_index]
        ):
            self._responses = position.responses[: position.response_index]
        self.truncate(cycle)

    def iterate_inputs(self) -> Iterator[TimedInputEvent]:
        """Return an iterator over the inputs of the run, each with its cycle."""
        return (self._inputs[index] for index in range(self._valid_input_count))

    def list_responses(self) -> list[HostResponse]:
        """Return the host responses before `end_cycle`."""
        return [response for response in self._responses if response.cycle < self.end_cycle]

    def _set_cursors(self, input_index: int, response_index: int) -> None:
        self._input_index, self._response_index = input_index, response_index
        self.next_input_cycle = self._inputs[input_index][0] if input_index < self._valid_input_count else NO_DEADLINE
