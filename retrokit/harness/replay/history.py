"""The public interface for moving to earlier and later cycles of a run."""

import numpy as np

from retrokit.harness.observers import StructArray
from retrokit.harness.runner import Runner
from retrokit.harness.system import DEFAULT_INPUT_STATE, INPUT_RANGES
from retrokit.jit.structs import get_struct_dtype
from retrokit.machine.state import TraceEntry


class History:
    """Seeks to any cycle from `start` to `end` by restoring an earlier state and replaying the journal.

    Running from a past cycle repeats the logged inputs and does not access the host's files. A new input or a memory
    write at a past cycle discards the later history.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def keep(self, seconds: int = 60) -> None:
        """Take a keyframe every second from now on, and retain enough of them to cover the last `seconds`."""
        self._runner.enable_keyframes(seconds + 2)

    @property
    def start(self) -> int:
        """The cycle of the program's first instruction, or of the loaded state."""
        return self._runner.origin.state.cycle

    @property
    def is_at_boot(self) -> bool:
        """Whether the machine is at the program's first instruction, as opposed to a later or a loaded state."""
        return self._runner.origin.is_boot and self._runner.core.cycles == self.start

    @property
    def end(self) -> int:
        """The furthest cycle that the run, or the recording being replayed, reaches."""
        return self._runner.end_cycle

    @property
    def keyframes(self) -> list[int]:
        """The cycles that `seek` reaches without replaying, oldest first."""
        return self._runner.keyframe_cycles

    @property
    def replaying(self) -> bool:
        """Whether the current cycle is before `end`."""
        return self._runner.core.cycles < self._runner.end_cycle

    @property
    def divergence_frame(self) -> int | None:
        """The frame at which a replay was first found to differ from its recording, or None."""
        return self._runner.divergence_frame

    @property
    def has_input(self) -> bool:
        """Whether repeating the run requires a recording, in addition to the program and the seed."""
        log = self._runner.get_run_log()
        has_inputs = any(event.name in INPUT_RANGES for _, event in log.inputs)
        return (
            not self._runner.origin.is_boot or has_inputs or bool(log.responses) or self._runner.config.medium.has_saves
        )

    @property
    def has_player_input(self) -> bool:
        """Whether a control was changed, apart from the Shift and Control keys, which host shortcuts also press."""
        inputs = (event for _, event in self._runner.get_run_log().inputs if event.name not in ("shift", "control"))
        return any(DEFAULT_INPUT_STATE.get(event.name, event.value) != event.value for event in inputs)

    def seek(self, cycle: int) -> None:
        """Move to the first instruction boundary at or after `cycle`. Observers receive only a state restore event."""
        self._runner.seek(cycle)

    def recent_trace(self, cycles: int) -> StructArray:
        """Replay the last `cycles` cycles and return their trace entries. The machine ends at the current cycle."""
        runner = self._runner
        end_cycle = runner.core.cycles
        chunks = [np.zeros(0, get_struct_dtype(TraceEntry))]
        runner.seek(end_cycle - cycles)
        with runner.observers.silence(), runner.observers.trace(lambda entries: chunks.append(entries.copy())):
            while runner.core.cycles < end_cycle:
                runner.run_to(end_cycle)
        return np.concatenate(chunks)

    def forget_future(self) -> None:
        """Make the current cycle the `end`, so that the run continues with live input."""
        self._runner.truncate_history()
