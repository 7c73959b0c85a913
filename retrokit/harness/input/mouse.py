"""An Atari ST mouse in port 2, which reports movement as quadrature signals on the joystick's direction lines."""

from collections.abc import Iterator
from itertools import count, dropwhile, zip_longest

from retrokit.harness.input.controls import STICK_BITS, Controls
from retrokit.harness.runner import Runner
from retrokit.harness.system import STICK_NAMES

MOUSE_CONTROL = STICK_NAMES[1]

_MAX_STEP_COUNT = 10_000
_CHANGES_PER_STEP = 2
_CHANGE_INTERVAL_CYCLES = 500
_VERTICAL_BLANK_SHARE = 0.3  # of a frame; a program does not poll the mouse during its VBI


class Mouse:
    """The mouse. Its signals change while the machine runs, at about 20 steps a frame on each axis."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._controls = Controls(runner)

    @property
    def fire(self) -> bool:
        """Whether the left button is pressed. It is the port's trigger."""
        return bool(self._controls[MOUSE_CONTROL] & STICK_BITS["fire"])

    @fire.setter
    def fire(self, is_pressed: bool) -> None:
        if is_pressed != self.fire:
            self._controls[MOUSE_CONTROL] ^= STICK_BITS["fire"]

    def move(self, right: int, down: int) -> None:
        """Queue a movement of `right` and `down` steps, each of which QUICK's MOUSE counts as 1."""
        if max(abs(right), abs(down)) > _MAX_STEP_COUNT:
            raise ValueError(f"right and down must be at most {_MAX_STEP_COUNT:,} steps, got {right} and {down}")
        pending = self._runner.pending_toggles
        lines = self._controls[MOUSE_CONTROL]
        for _, _, mask in pending:
            lines ^= mask
        masks = zip_longest(_iterate_toggles(lines, right), _iterate_toggles(lines >> 2, down), fillvalue=0)
        cycles = self._iterate_change_cycles(pending[-1][0] if pending else self._runner.core.cycles)
        pending.extend([(cycle, MOUSE_CONTROL, x | y << 2) for (x, y), cycle in zip(masks, cycles, strict=False)])

    def _iterate_change_cycles(self, last_cycle: int) -> Iterator[int]:
        core = self._runner.core
        delay = round(core.frame_cycles * _VERTICAL_BLANK_SHARE)
        frames = (
            range(core.frame_end(index) + delay, core.frame_end(index + 1), _CHANGE_INTERVAL_CYCLES)
            for index in count()
        )
        return dropwhile(lambda cycle: cycle <= last_cycle, (cycle for frame in frames for cycle in frame))


def _iterate_toggles(lines: int, step_count: int) -> Iterator[int]:
    """Yield the masks that move the axis in the two low bits of `lines` by `step_count`, through the Gray code."""
    for _ in range(abs(step_count) * _CHANGES_PER_STEP):
        are_equal = lines & 1 == lines >> 1 & 1
        yield (mask := 2 if are_equal == (step_count > 0) else 1)
        lines ^= mask
