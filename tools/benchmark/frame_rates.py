"""Frames per CPU second on atari800, and on retrokit through each of its interfaces, with the same OS and input."""

import itertools
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from retrokit import Atari, build
from tools.atari800 import Atari800
from tools.benchmark import interfaces
from tools.benchmark.interfaces import Advance
from tools.benchmark.results import Measurement, check_minimum
from tools.corpus import CorpusProgram, hold_controls

BUSY_SOURCE = Path(__file__).with_name("busy.asm")
LOADING_FRAME_COUNT = 500
INPUT_HOLD_FRAMES = 50
TITLE_SCREEN_INPUT = (("start",), (), ("fire",), ())
GAMEPLAY_INPUT = (("right", "fire"), ("up",), ("left", "fire"), ("down",))
THREAD_FRAME_COUNT = 20_000


class Interface(NamedTuple):
    """A way to call retrokit. The targets are multiples of atari800's rate, with sound only if `has_sound`."""

    description: str
    attach: Callable[[Atari], AbstractContextManager[Advance]]
    mean_target: float
    worst_target: float | None = None
    has_sound: bool = False


INTERFACES = {
    "run": Interface("`run(N)`", interfaces.run_batches, 3),
    "pixels": Interface("`run(1)` and `screen.pixels`", interfaces.read_pixels, 3, worst_target=1),
    "rgb": Interface("`run(1)` and `screen.rgb()`", interfaces.read_rgb, 0.75),
    "sound": Interface("Pixels and sound, against atari800 with sound", interfaces.read_sound, 3, has_sound=True),
    "checker": Interface("`run(N)` under the checker", interfaces.attach_checker, 2),
    "profiler": Interface("`run(N)` under the profiler", interfaces.attach_profiler, 1.5),
    "coverage": Interface("`run(N)` under coverage", interfaces.attach_coverage, 1.5),
    "continue": Interface("The debugger's `continue`", interfaces.attach_debugger, 1.5),
}


class FrameRates(NamedTuple):
    """One interface's frames per CPU second on one program, and atari800's."""

    retrokit: float
    atari800: float

    @property
    def ratio(self) -> float:
        return self.retrokit / self.atari800


type RatesByInterface = dict[str, FrameRates]


def run_with_input(machine: Atari | Atari800, advance: Advance, frame_count: int) -> None:
    """Run `frame_count` frames through `advance`, while cycling the joystick input of `machine`."""
    for controls in itertools.islice(itertools.cycle(GAMEPLAY_INPUT), frame_count // INPUT_HOLD_FRAMES):
        hold_controls(machine, controls)
        advance(INPUT_HOLD_FRAMES)


def skip_title_screen[Machine: (Atari, Atari800)](machine: Machine) -> Machine:
    """Run `machine` past loading and the title screen, and return it."""
    machine.run(max(0, LOADING_FRAME_COUNT - machine.frame))
    for controls in TITLE_SCREEN_INPUT:
        hold_controls(machine, controls)
        machine.run(INPUT_HOLD_FRAMES)
    return machine


def _measure_rate(machine: Atari | Atari800, advance: Advance, frame_count: int) -> float:
    start_seconds = time.process_time()
    run_with_input(machine, advance, frame_count)
    return frame_count / (time.process_time() - start_seconds)


def _is_playing(atari: Atari, frame_count: int) -> bool:
    """Run `frame_count` frames. Return whether the program keeps running, and most sampled frames are distinct."""
    samples = []

    def sample_frame(step_count: int) -> None:
        atari.run(step_count)
        samples.append(atari.screen.pixels.tobytes())

    run_with_input(atari, sample_frame, frame_count)
    return atari.status == "running" and 2 * len(set(samples)) > len(samples)


def measure_program(
    program: CorpusProgram, library: Path, frame_count: int, interface_names: Collection[str]
) -> RatesByInterface | None:
    """Return the rates of `program` over `frame_count` frames, or None if it is not playing or jams on atari800."""
    atari = skip_title_screen(program.boot_retrokit())
    gameplay_state = atari.snapshot()
    if not _is_playing(atari, frame_count):
        return None
    atari800_rates, rates = {}, {}
    for has_sound in {INTERFACES[name].has_sound for name in interface_names}:
        reference = skip_title_screen(program.boot_atari800(library, sound=has_sound))
        atari800_rates[has_sound] = _measure_rate(reference, reference.run, frame_count)
        if reference.jammed:
            return None
    for name in interface_names:
        atari.restore(gameplay_state)
        with INTERFACES[name].attach(atari) as advance:
            rate = _measure_rate(atari, advance, frame_count)
        rates[name] = FrameRates(rate, atari800_rates[INTERFACES[name].has_sound])
    return rates


def _check_mean(description: str, rates: list[FrameRates], target: float) -> Measurement:
    mean = FrameRates(*map(geometric_mean, zip(*rates, strict=True)))
    return check_minimum(description, mean.ratio, target, f"{mean.retrokit:,.0f} and {mean.atari800:,.0f} frames/s")


def summarize_rates(rates_by_path: dict[Path, RatesByInterface], held_out: Collection[Path]) -> Iterator[Measurement]:
    """Yield each interface's geometric mean over `rates_by_path` and over its `held_out` part, and its worst ratio."""
    for name in next(iter(rates_by_path.values()), ()):
        description, _, mean_target, worst_target, _ = INTERFACES[name]
        rates = {path: program_rates[name] for path, program_rates in rates_by_path.items()}
        yield _check_mean(f"{description}: {len(rates)} programs", [*rates.values()], mean_target)
        if held_out_rates := [rates[path] for path in held_out if path in rates]:
            yield _check_mean(f"... the {len(held_out_rates)} held out", held_out_rates, mean_target)
        if worst_target:
            worst_path = min(rates, key=lambda path: rates[path].ratio)
            yield check_minimum("... the worst program", rates[worst_path].ratio, worst_target, worst_path.name)


def measure_busy_loop(library: Path, frame_count: int) -> Measurement:
    """Return the speed relative to `library` over `frame_count` frames of busy.asm, the worst case."""
    with TemporaryDirectory() as directory:
        program = Path(directory, "busy.xex")
        program.write_bytes(build(BUSY_SOURCE).xex)
        rates = measure_program(CorpusProgram(program), library, frame_count, ["pixels"])
    assert rates
    return _check_mean("A loop that never waits, on a changing screen, with `screen.pixels`", [rates["pixels"]], 1.5)


def measure_thread_scaling() -> Measurement:
    """Return the throughput of two machines on two threads, relative to one."""

    def time_machines(machine_count: int) -> float:
        machines = [Atari(BUSY_SOURCE) for _ in range(machine_count)]
        with ThreadPoolExecutor(machine_count) as executor:
            start_seconds = time.perf_counter()
            list(executor.map(lambda atari: atari.run(THREAD_FRAME_COUNT), machines))
            return time.perf_counter() - start_seconds

    return check_minimum("Two machines on two threads, against one", 2 * time_machines(1) / time_machines(2), 1.8)
