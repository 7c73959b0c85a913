"""The final machine state must not depend on optimizations, or on where a run is stopped, saved or traced."""

import os
import random
import subprocess
import sys

import numpy as np
import pytest

from retrokit.machine.core import Optimization, StopReason, TraceEvent, TraceMode
from tests.support import machine_fuzzer
from tests.support.machine_fuzzer import create_random_machine, encode_absolute, run_to_cycle

SEEDS = range(int(os.environ.get("MACHINE_SEEDS", "40")))  # use thousands after a change to the core
FRAME_COUNT = 9


def find_differing_keys(core, other_core):
    other_values = other_core.export_state()
    return [key for key, value in core.export_state().items() if value != other_values[key]]


@pytest.fixture(scope="module", params=SEEDS)
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def reference_core(seed):
    """Return the machine of `seed` after a run without optimizations."""
    core = create_random_machine(seed)
    core.optimizations = Optimization(0)
    run_to_cycle(core, core.frame_end(FRAME_COUNT) + seed * 997 % core.frame_cycles)
    return core


@pytest.mark.parametrize("optimizations", [*Optimization, ~Optimization(0)], ids=lambda flags: flags.name)
def test_optimization_preserves_state(seed, reference_core, optimizations):
    core = create_random_machine(seed)
    core.optimizations = optimizations | Optimization.FAST_CPU  # the instrumented CPU does not detect idle loops
    run_to_cycle(core, reference_core.cycles)
    assert not find_differing_keys(core, reference_core)


def create_receiving_machine(seed, optimizations):
    """Return a machine that polls the serial port at a random rate, and sums all that it can observe."""
    rng, core = random.Random(seed), create_random_machine(seed)
    audctl, divisor, skctl = rng.choice((0x28, 0x28, 0x08, 0)), rng.randrange(50), rng.choice((0x13, 0x33, 0x23))
    toggle_cycles = divisor + 7 if audctl & 0x20 else 28 * (divisor % 4 + 1)
    divisor = divisor if audctl & 0x20 else divisor % 4
    writes = {0xD204: divisor, 0xD206: 0 if audctl else divisor, 0xD208: audctl, 0xD20F: skctl, 0xD209: 0}
    code = b"\x78" + b"".join(
        bytes([0xA9, value]) + encode_absolute(0x8D, address) for address, value in writes.items()
    )
    loop = b"".join(bytes([0xA9, value]) + encode_absolute(0x8D, 0xD20E) for value in (0, 0x20))
    loop += encode_absolute(0x2C, 0xD20E) + b"\xd0\xfb"  # wait for a byte
    for address in rng.sample((0xD20D, 0xD20A, 0xD20F), 2):
        loop += (
            bytes([0xA2, rng.randrange(1, 30), 0xCA, 0xD0, 0xFD]) + encode_absolute(0xAD, address) + b"\x65\x81\x85\x81"
        )
    core.write_memory(machine_fuzzer.MAIN, code + loop + encode_absolute(0x4C, machine_fuzzer.MAIN + len(code)))
    core.queue_serial_input(rng.randbytes(300), 1000, 2 * toggle_cycles + rng.choice((0, 0, 1, -9)))
    core.optimizations = optimizations
    return core


def test_lazy_timers_preserve_serial_input(seed):
    cores = [create_receiving_machine(seed, optimizations) for optimizations in (Optimization(0), ~Optimization(0))]
    for cycle in sorted(random.Random(seed).sample(range(150_000), 4)):
        for core in cores:
            run_to_cycle(core, cycle)
        assert not find_differing_keys(*cores)


def continue_unchanged(core, seed):
    return core


def copy_by_snapshot(core, seed):
    copy = create_random_machine(seed)
    copy.restore_snapshot(core.take_snapshot())
    return copy


def copy_by_export(core, seed):
    copy = create_random_machine(seed)
    copy.import_state(core.export_state())
    return copy


def toggle_tracing(core, seed):
    core.set_trace_mode(TraceMode(core.cycles % len(TraceMode)))
    return core


@pytest.mark.parametrize("resume_core", [continue_unchanged, copy_by_snapshot, copy_by_export, toggle_tracing])
def test_stop_and_resume_preserves_state(seed, reference_core, resume_core):
    core = create_random_machine(seed)
    for cycle in sorted(random.Random(seed).sample(range(reference_core.cycles), 6)):
        run_to_cycle(core, cycle)
        core = resume_core(core, seed)
    run_to_cycle(core, reference_core.cycles)
    assert not find_differing_keys(core, reference_core)


def run_to_delayed_trap(core, drain_trace=None):
    """Install an NMI handler that reaches a trap when its counter wraps, and return the reason that the run stops."""
    run_to_cycle(core, core.frame_end(20))
    core.write_memory(machine_fuzzer.NMI, bytes([0xE6, 0x80, 0xD0, 0x01, 0xEA, 0x40]))
    core.set_trap(machine_fuzzer.NMI + 4)
    end_cycle = core.frame_end(40)
    while (stop_reason := core.run_until(end_cycle, drain_trace)) == StopReason.LOG_FULL:
        drain_trace()
    return stop_reason


def test_frame_skip_renders_frame_before_trap(seed):
    unoptimized_core, core = create_random_machine(seed), create_random_machine(seed)
    unoptimized_core.optimizations = Optimization(0)
    assert run_to_delayed_trap(core) == run_to_delayed_trap(unoptimized_core)
    assert not find_differing_keys(core, unoptimized_core)


def trace_to_delayed_trap(seed, trace_mode):
    """Return the core of `seed` after `run_to_delayed_trap`, and its trace."""
    core, chunks = create_random_machine(seed), []
    core.set_trace_mode(trace_mode)
    run_to_delayed_trap(core, lambda: chunks.append(core.drain_trace().copy()))
    return core, np.concatenate([*chunks, core.drain_trace()])


def expand_repeat_entries(entries):
    """Return the addresses of the instructions that `entries` represent."""
    parts, start = [], 0
    for index in np.flatnonzero(entries["event"] == TraceEvent.REPEAT):
        iteration = entries["pc"][index - entries["operand"][index] : index]
        parts += entries["pc"][start:index], np.tile(iteration, entries["address"][index])
        start = index + 1
    return np.concatenate([*parts, entries["pc"][start:]])


def test_compact_trace_represents_full_trace(seed):
    (full_core, full_trace), (core, trace) = (
        trace_to_delayed_trap(seed, mode) for mode in (TraceMode.FULL, TraceMode.COMPACT)
    )
    assert np.array_equal(expand_repeat_entries(trace), full_trace["pc"])
    assert not find_differing_keys(core, full_core)


def test_compact_trace_is_shorter_for_enough_seeds():
    traces = (trace_to_delayed_trap(seed, TraceMode.COMPACT)[1] for seed in SEEDS[:20])
    assert sum(len(expand_repeat_entries(trace)) > 2 * len(trace) for trace in traces) >= 3


def test_delayed_trap_is_reached_by_enough_seeds():
    """Without this, the previous test could pass with no run stopping early."""
    trap_count = sum(run_to_delayed_trap(create_random_machine(seed)) == StopReason.TRAP for seed in SEEDS)
    assert trap_count > len(SEEDS) // 4


def test_random_programs_terminate_within_array_bounds():
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    result = subprocess.run(
        [sys.executable, machine_fuzzer.__file__, "150"], env=environment, capture_output=True, text=True, timeout=400
    )
    assert result.stdout == "ran 150\n", result.stderr
