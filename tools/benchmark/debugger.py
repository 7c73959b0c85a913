"""The latency of the debugger's reverse execution, after more than a minute of play."""

import time
from collections.abc import Iterator
from pathlib import Path

from retrokit import Atari
from retrokit.debugger.console.commands import COMMAND_GROUPS
from retrokit.debugger.console.interpreter import Console
from retrokit.debugger.session import Session
from tools.benchmark.frame_rates import BUSY_SOURCE, run_with_input
from tools.benchmark.results import Measurement, check_maximum

PLAYED_FRAME_COUNT = 3500
BACK_STEP_COUNT = 20


def _time_reverse_commands(program: str | Path) -> tuple[float, float, float]:
    """Return the CPU seconds of the slowest `back`, of `who` and of `reverse-continue` on `program`."""
    session = Session(Atari(program))
    console = Console(session, COMMAND_GROUPS, lambda _: None)

    def time_commands(*commands: str) -> float:
        start_seconds = time.process_time()
        for command in commands:
            console.execute_command(command)
        return time.process_time() - start_seconds

    run_with_input(session.atari, session.resume, PLAYED_FRAME_COUNT)
    back_seconds = 0.0
    for _ in range(BACK_STEP_COUNT):  # at different distances from a snapshot
        session.resume(frame_count=3)
        back_seconds = max(back_seconds, time_commands("back"))
    # The condition is evaluated on every write and is never true.
    return back_seconds, time_commands("who SDLSTL"), time_commands("watch 0..$FFFF if frame = 1", "reverse-continue")


def measure_reverse_execution() -> Iterator[Measurement]:
    """Yield each command's worse time on the worm and the busy loop."""
    back_seconds, who_seconds, search_seconds = map(
        max, _time_reverse_commands("worm"), _time_reverse_commands(BUSY_SOURCE), strict=True
    )
    yield check_maximum("The debugger's `back`", back_seconds, 0.1, "s")
    yield check_maximum("`who`, for a byte that was written only at the start", who_seconds, 2, "s")
    yield check_maximum(
        "`reverse-continue` through the whole run, with a condition on every write", search_seconds, 2, "s"
    )
