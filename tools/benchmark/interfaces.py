"""The ways in which users run a machine. Each is a context manager that yields a function to run a number of frames."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from retrokit import Atari, Checker, Profiler
from retrokit.analysis.coverage import Coverage
from retrokit.debugger.breakpoints import BreakpointSpec
from retrokit.debugger.session import Session
from retrokit.machine.audio.synthesizer import Synthesizer

type Advance = Callable[[int], object]

_UNREACHED_ADDRESS = "$D700"  # no memory or chip is there


@contextmanager
def run_batches(atari: Atari) -> Iterator[Advance]:
    """Run `atari` without reading its output."""
    yield atari.run


@contextmanager
def read_pixels(atari: Atari) -> Iterator[Advance]:
    """Read the color codes of every frame of `atari`."""

    def run_frames(frame_count: int) -> None:
        for _ in range(frame_count):
            atari.run(1)
            _ = atari.screen.pixels

    yield run_frames


@contextmanager
def read_rgb(atari: Atari) -> Iterator[Advance]:
    """Read the RGB values of every frame of `atari`."""

    def run_frames(frame_count: int) -> None:
        for _ in range(frame_count):
            atari.run(1)
            atari.screen.rgb()

    atari.screen.rgb()  # loads compiled code
    yield run_frames


@contextmanager
def read_sound(atari: Atari) -> Iterator[Advance]:
    """Read the color codes and synthesize the samples of every frame of `atari`."""
    synthesizer = Synthesizer(atari.core.cycles_per_second, atari.cycles)
    with atari.observe.sound(synthesizer.render_samples), read_pixels(atari) as advance:
        yield advance


@contextmanager
def attach_checker(atari: Atari) -> Iterator[Advance]:
    """Run `atari` under the checker with its default rules."""
    with closing(Checker(atari)):
        yield atari.run


@contextmanager
def attach_profiler(atari: Atari) -> Iterator[Advance]:
    """Run `atari` under the profiler."""
    with closing(Profiler(atari)):
        yield atari.run


@contextmanager
def attach_coverage(atari: Atari) -> Iterator[Advance]:
    """Run `atari` while counting its executed instructions."""
    with Coverage().attach(atari):
        yield atari.run


@contextmanager
def attach_debugger(atari: Atari) -> Iterator[Advance]:
    """Run `atari` in the debugger, with a breakpoint that is never reached."""
    with closing(Session(atari)) as session:
        session.breakpoints.add(BreakpointSpec.parse("break", _UNREACHED_ADDRESS))
        yield session.resume
