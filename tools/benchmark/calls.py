"""The cost of single Python API calls, in a process that has already run the worm."""

import gc
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import closing

import psutil

from retrokit import Atari, Checker, build
from retrokit.harness.bundled_games import find_game
from tools.benchmark.frame_rates import run_with_input
from tools.benchmark.results import Measurement, check_maximum, check_minimum

LONG_RUN_FRAME_COUNT = 1_000_000
UNITS_PER_SECOND = {"ms": 1e3, "µs": 1e6}


def time_call(call: Callable[[], object]) -> float:
    """Return the CPU seconds of one `call`, from the fastest of five batches."""
    timer = timeit.Timer(call, timer=time.process_time)
    call_count = max(1, timer.autorange()[0] // 4)
    return min(timer.repeat(5, call_count)) / call_count


def measure_api_calls() -> Iterator[Measurement]:
    """Yield the time of each frequently used API call."""
    worm = find_game("worm")
    assert worm
    program = build(worm.source_path)
    atari = Atari(program)
    atari.run(frames=50)
    state = atari.snapshot()

    def run_checked_frame() -> None:
        checked_atari = Atari(program)
        with closing(Checker(checked_atari)):
            checked_atari.run(1)

    calls: list[tuple[str, Callable[[], object], float, str]] = [
        ("`Atari(program)`", lambda: Atari(program), 2, "ms"),
        ("`Atari(program)` with a checker, and one frame", run_checked_frame, 5, "ms"),
        ("`snapshot()`", atari.snapshot, 20, "µs"),
        ("`restore(state)`", lambda: atari.restore(state), 20, "µs"),
        ('`memory["LENGTH"]`', lambda: atari.memory["LENGTH"], 2, "µs"),
        ("`screen.text()`", atari.screen.text, 0.2, "ms"),
    ]
    for description, call, target, unit in calls:
        yield check_maximum(description, time_call(call) * UNITS_PER_SECOND[unit], target, unit)

    atari.run_until("ENDING", max_frames=10_000)
    frame_count = atari.frame - Atari(program).frame
    run_until_seconds = time_call(lambda: Atari(program).run_until("ENDING", max_frames=10_000))
    run_seconds = time_call(lambda: Atari(program).run(frame_count))
    yield check_minimum("`run_until(label)`, against `run` over the same frames", run_seconds / run_until_seconds, 0.95)


def measure_memory_growth() -> Measurement:
    """Return the growth of resident memory over a long run."""
    atari = Atari("worm")
    run_with_input(atari, atari.run, LONG_RUN_FRAME_COUNT // 100)
    gc.collect()  # earlier measurements' garbage would otherwise be freed during the run, and hide its growth
    initial_bytes = psutil.Process().memory_info().rss
    run_with_input(atari, atari.run, LONG_RUN_FRAME_COUNT)
    growth_bytes = psutil.Process().memory_info().rss - initial_bytes
    return check_maximum("Growth of memory in a million frames of play", growth_bytes / 1e6, 1, "MB")
