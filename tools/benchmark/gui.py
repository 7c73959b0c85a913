"""The graphical debugger's latency, idle load and memory, after more than a minute of play."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from unittest.mock import patch

import psutil

from retrokit import Atari
from retrokit.cli.debug import open_viewer
from retrokit.debugger.session import Session
from tools.benchmark.debugger import PLAYED_FRAME_COUNT
from tools.benchmark.frame_rates import run_with_input
from tools.benchmark.results import Measurement, check_maximum

STEP_COUNT = 25  # within the VBI; a step in the main program's wait loop runs for a second
IDLE_SECONDS = 5


def measure_gui() -> Iterator[Measurement]:
    """Yield the measurements of the worm in the default layout, or nothing without a display and OpenGL."""
    session = Session(Atari("worm"))
    run_with_input(session.atari, session.resume, PLAYED_FRAME_COUNT)
    session.resume(until="vbi")
    with ExitStack() as stack:
        viewer = open_viewer(session, False, stack, print, has_gui=True)
        if not (viewer and viewer.has_console):
            return
        console = viewer.create_console(lambda _: None, None)

        def time_repaint(command: str) -> float:
            # Leave out the rasterizer, which is the GPU's work on a desktop.
            with patch("imgui_bundle.imgui.backends.opengl3_render_draw_data"):
                start_seconds = time.thread_time()
                console.execute_and_report_errors(command)
                viewer.poll_events()
                return time.thread_time() - start_seconds

        def poll_for(seconds: float) -> float:
            start_seconds, deadline = time.process_time(), time.monotonic() + seconds
            while time.monotonic() < deadline:
                viewer.poll_events()
            return (time.process_time() - start_seconds) / seconds

        poll_for(1)
        step_seconds = max(time_repaint(command) for command in ("step", "back") for _ in range(STEP_COUNT))
        yield check_maximum("The slowest `step` or `back` in the graphical debugger", 1000 * step_seconds, 50, "ms")
        poll_for(5)  # until the start-up notice has expired, which causes a redraw
        yield check_maximum("The graphical debugger at a stop", 100 * poll_for(IDLE_SECONDS), 2, "% of a core")
        yield check_maximum("The graphical debugger's memory", psutil.Process().memory_info().rss / 1e6, 500, "MB")
