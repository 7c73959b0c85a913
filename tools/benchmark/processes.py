"""Wall-clock start-up times of the command line, and the window's CPU and memory use."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tools.benchmark.results import Measurement, check_maximum

RETROKIT_COMMAND = (sys.executable, "-m", "retrokit")
WINDOW_FRAME_ARGUMENTS = ("run", "worm", "--frames", "1")
HEADLESS_FRAME_ARGUMENTS = (*WINDOW_FRAME_ARGUMENTS, "--headless")
WINDOW_WARMUP_SECONDS = 3
WINDOW_SECONDS = 10


def time_command(arguments: tuple[str, ...], cache_directory: Path | None = None) -> float:
    """Return the wall time of retrokit with `arguments` and `cache_directory`. Raise CalledProcessError if it fails."""
    environment = os.environ | ({"RETROKIT_CACHE": str(cache_directory)} if cache_directory else {})
    start_seconds = time.perf_counter()
    subprocess.run([*RETROKIT_COMMAND, *arguments], env=environment, capture_output=True, check=True)
    return time.perf_counter() - start_seconds


def time_best_of_five(arguments: tuple[str, ...]) -> float:
    """Return the shortest wall time of five runs with `arguments`."""
    return min(time_command(arguments) for _ in range(5))


def measure_warm_starts() -> Iterator[Measurement]:
    """Yield the start-up times with a warm compile cache."""
    yield check_maximum("`retrokit --help`", time_best_of_five(("--help",)), 0.1, "s")
    yield check_maximum("The worm's first frame, headless", time_best_of_five(HEADLESS_FRAME_ARGUMENTS), 0.7, "s")
    with TemporaryDirectory() as directory:
        seconds = time_best_of_five(("build", "worm", "-o", str(Path(directory, "worm.html"))))
    yield check_maximum("Exporting the worm's web page", seconds, 1, "s")


def measure_cold_starts() -> Iterator[Measurement]:
    """Yield the window's start-up time with an empty compile cache."""
    with TemporaryDirectory() as directory:
        seconds = time_command(WINDOW_FRAME_ARGUMENTS, Path(directory))
    yield check_maximum("The first start ever, which compiles the core and the sound", seconds, 10, "s")


def measure_window() -> Iterator[Measurement]:
    """Yield the window's start-up time, CPU load and memory use."""
    with psutil.Popen(
        [*RETROKIT_COMMAND, "run", "worm"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            time.sleep(WINDOW_WARMUP_SECONDS)
            process.cpu_percent()
            time.sleep(WINDOW_SECONDS)
            if process.poll() is not None:
                yield Measurement("The window", "not measured: is there a display?", "stays open", is_met=False)
                return
            cpu_percent, resident_bytes = process.cpu_percent(), process.memory_info().rss
        finally:
            if process.poll() is None:
                process.terminate()
    yield check_maximum(
        "The worm's first frame in a window, and closing it", time_best_of_five(WINDOW_FRAME_ARGUMENTS), 0.7, "s"
    )
    yield check_maximum("The window at normal speed", cpu_percent, 15, "% of a core")
    yield check_maximum("The window's memory", resident_bytes / 1e6, 250, "MB")
