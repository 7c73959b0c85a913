"""A progress bar for long runs, shown only on a terminal."""

import sys
import time
from collections.abc import Iterator

_BAR_DELAY_SECONDS = 0.5


def track_progress(steps: range, description: str) -> Iterator[int]:
    """Yield `steps`. After half a second, show a bar labelled `description` if standard error is a terminal."""
    start_seconds = time.monotonic()
    is_terminal = sys.stderr.isatty()
    for completed_count, step in enumerate(steps):
        if is_terminal and time.monotonic() - start_seconds > _BAR_DELAY_SECONDS:
            yield from _track_with_bar(steps, completed_count, description)
            return
        yield step


def _track_with_bar(steps: range, completed_count: int, description: str) -> Iterator[int]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(
            steps[completed_count:], total=len(steps), completed=completed_count, description=escape(description)
        )
