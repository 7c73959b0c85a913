"""Runs a `Search` in one process for each core, and passes the discoveries of each to the others."""

import io
import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from typing import NamedTuple

from retrokit.analysis.checker.checker import Checker
from retrokit.analysis.coverage import Coverage, LineCounts
from retrokit.analysis.explorer.inputs import InputSequence
from retrokit.analysis.explorer.reproduction import FaultKey
from retrokit.analysis.explorer.search import COUNTING_MODULE, Discovery, Search
from retrokit.harness.atari import Atari
from retrokit.jit import loader

_MEMORY_LIMIT = 900 << 20
_PROCESS_SIZE = 130 << 20  # without stored states
_MIN_STORE_SIZE, _MAX_STORE_SIZE = 20 << 20, 150 << 20
_MAX_WORKER_COUNT = (_MEMORY_LIMIT - _PROCESS_SIZE) // (_PROCESS_SIZE + _MIN_STORE_SIZE)


class _RoundResult(NamedTuple):
    discoveries: list[Discovery]
    faults: dict[FaultKey, InputSequence]
    frame_count: int


class _Worker(NamedTuple):
    search: Search
    coverage: Coverage


_worker: _Worker  # of this process


def play_recording(atari: Atari) -> None:
    """Run `atari` to the end of the recording that it replays, if any."""
    while atari.history.replaying:
        atari.run_to(atari.history.end)


def _start_worker(boot: Callable[[], Atari], ignored_rules: Collection[str], index: int, max_size: int) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process reports after Ctrl-C
    with redirect_stderr(io.StringIO()):  # the main process has printed the same notices
        atari = boot()
    atari.keep_quiet_on_halts()
    checker, coverage = Checker(atari, ignore=ignored_rules), Coverage()
    coverage.attach(atari)
    play_recording(atari)
    _worker = _Worker(Search(atari, checker, atari.seed * _MAX_WORKER_COUNT + index, max_size), coverage)


def _run_round(seconds: float, discoveries: list[Discovery]) -> _RoundResult:
    search, deadline = _worker.search, time.monotonic() + seconds
    for discovery in discoveries:
        search.import_discovery(discovery)
    search.discoveries, start_frame_count, known_keys = [], search.frame_count, set(search.faults)
    while time.monotonic() < deadline:
        search.run_episode()
    new_faults = {key: steps for key, steps in search.faults.items() if key not in known_keys}
    return _RoundResult(search.discoveries, new_faults, search.frame_count - start_frame_count)


def _get_line_counts() -> LineCounts:
    return _worker.coverage.get_line_counts()


class Explorer:
    """Explores the machine that the picklable `boot` returns, under all rules but `ignored_rules`, until `close`.

    `faults` has the input for each fault, which `Reproducer` has yet to confirm.
    """

    def __init__(self, boot: Callable[[], Atari], ignored_rules: Collection[str]) -> None:
        self.faults: dict[FaultKey, InputSequence] = {}
        self.reached_addresses: set[int] = set()
        self.frame_count = 0
        loader.preload_modules([COUNTING_MODULE])  # compiles it once, not in each worker
        worker_count = min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)
        store_size = min((_MEMORY_LIMIT - _PROCESS_SIZE) // worker_count - _PROCESS_SIZE, _MAX_STORE_SIZE)
        # One pool for each worker, because each call must reach the process that holds its search.
        context = multiprocessing.get_context("spawn")
        self._pools = [
            ProcessPoolExecutor(1, context, _start_worker, (boot, ignored_rules, index, store_size))
            for index in range(worker_count)
        ]
        self._discoveries: list[Discovery] = []

    def run_round(self, seconds: float) -> None:
        """Let every worker search for `seconds`, starting with the discoveries of the previous round."""
        futures = [pool.submit(_run_round, seconds, self._discoveries) for pool in self._pools]
        self._discoveries = []
        for result in (future.result() for future in futures):
            self.faults = self.faults | {key: steps for key, steps in result.faults.items() if key not in self.faults}
            self.frame_count += result.frame_count
            self._discoveries += result.discoveries
            self.reached_addresses.update(*(discovery.addresses for discovery in result.discoveries))

    def get_line_counts(self) -> LineCounts:
        """Return the execution count of every source line, over all workers."""
        coverage = Coverage()
        for future in [pool.submit(_get_line_counts) for pool in self._pools]:
            coverage.merge(future.result())
        return coverage.get_line_counts()

    def close(self) -> None:
        """Stop the workers."""
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)
