"""In-memory snapshots of a run, and the store of periodic snapshots (keyframes) that makes seeking fast."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retrokit.harness.input_log import TimedInputEvent
from retrokit.harness.journal import HostResponse, JournalPosition
from retrokit.harness.system import SystemState
from retrokit.machine.state import NO_DEADLINE


class RunOrigin(NamedTuple):
    """The state at which the journal starts: the program's first instruction if `is_boot`, otherwise a loaded state."""

    state: SystemState
    is_boot: bool


class RunLog(NamedTuple):
    """The external input of a run from its origin to `end_cycle`."""

    inputs: Iterable[TimedInputEvent]
    responses: list[HostResponse]
    end_cycle: int
    checkpoints: Sequence[SystemState] = ()  # indexed by the checkpoint events among `inputs`


class Snapshot(NamedTuple):
    """A system state, with the origin and journal position that reproduce it."""

    state: SystemState
    journal_position: JournalPosition
    origin: RunOrigin


class KeyframeStore:
    """The most recent snapshots, taken `interval_cycles` apart. It stores none until `set_capacity` is called."""

    def __init__(self, interval_cycles: int) -> None:
        self.next_cycle = NO_DEADLINE  # when the next keyframe is due
        self._interval_cycles = interval_cycles
        self._capacity = 0
        self._keyframes: list[Snapshot] = []

    @property
    def cycles(self) -> list[int]:
        """The cycle of each keyframe, oldest first."""
        return [keyframe.state.cycle for keyframe in self._keyframes]

    def set_capacity(self, keyframe_count: int) -> None:
        """Retain up to `keyframe_count` keyframes. If the store was disabled, the first is due immediately."""
        if not self._capacity:
            self.next_cycle = 0
        self._capacity = keyframe_count

    def add(self, keyframe: Snapshot) -> None:
        """Append `keyframe`, evict those beyond the capacity, and schedule the next."""
        self._keyframes.append(keyframe)
        del self._keyframes[: -self._capacity]
        self.next_cycle = keyframe.state.cycle + self._interval_cycles

    def find_latest(self, cycle: int) -> Snapshot | None:
        """Return the last keyframe at or before `cycle`, or None."""
        index = bisect_right(self._keyframes, cycle, key=lambda keyframe: keyframe.state.cycle)
        return self._keyframes[index - 1] if index else None

    def discard_after(self, cycle: int) -> None:
        """Remove the keyframes later than `cycle`."""
        keyframes = self._keyframes
        while keyframes and keyframes[-1].state.cycle > cycle:
            keyframes.pop()
            self.next_cycle = keyframes[-1].state.cycle + self._interval_cycles if keyframes else 0

    def clear(self) -> None:
        """Remove all keyframes. If the store is enabled, the next is due immediately."""
        self._keyframes.clear()
        self.next_cycle = 0 if self._capacity else NO_DEADLINE
