"""Gets the object code of modules from the cache, and compiles the missing ones in parallel."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from retrokit.jit import cache

type ProgressCallback = Callable[[float], object]  # receives the completed fraction, from 0 to 1

PROGRESS_DESCRIPTION = "retrokit: compiling for this computer, which happens once"

_PROGRESS_INTERVAL_SECONDS = 0.1


def get_object_code(modules: Iterable[str], on_progress: ProgressCallback | None = None) -> dict[str, bytes]:
    """Return the object code of each of `modules`. Raise CompilerError if one cannot be compiled.

    While any is being compiled, `on_progress` is called on this thread. By default, standard error shows the progress.
    """
    paths = {module: cache.get_entry_path(module) for module in modules}
    codes = {module: code for module, path in paths.items() if (code := cache.read_entry(path))}
    if missing_paths := {module: path for module, path in paths.items() if module not in codes}:
        with nullcontext(on_progress) if on_progress else _show_progress() as report_progress:
            codes |= _compile_modules(missing_paths, report_progress)
    return {module: codes[module] for module in paths}


@contextmanager
def _show_progress() -> Iterator[ProgressCallback]:
    if not sys.stderr or not sys.stderr.isatty():
        print(PROGRESS_DESCRIPTION, file=sys.stderr, flush=True)
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    columns = PROGRESS_DESCRIPTION, BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda fraction: progress.update(task, completed=fraction)


def _compile_modules(paths: dict[str, Path], on_progress: ProgressCallback) -> dict[str, bytes]:
    from concurrent.futures import CancelledError, ThreadPoolExecutor, wait

    from retrokit.jit.child_process import run_compiler

    fractions, cancellation = dict.fromkeys(paths, 0.0), threading.Event()

    def compile_module(module: str) -> bytes:
        def record_progress(fraction: float) -> None:
            if cancellation.is_set():
                raise CancelledError
            fractions[module] = fraction

        with cache.lock_entry(paths[module], cancellation.is_set):
            record_progress(0)
            code = cache.read_entry(paths[module])  # the previous holder of the lock may have written it
            if not code:
                code = run_compiler(module, record_progress)
                cache.write_entry(paths[module], code)
        record_progress(1)
        return code

    # Two processes are enough if the slowest module is first: it takes as long as all the others.
    with ThreadPoolExecutor(2) as executor:
        try:
            futures = {module: executor.submit(compile_module, module) for module in paths}
            while wait(futures.values(), _PROGRESS_INTERVAL_SECONDS).not_done:
                on_progress(sum(fractions.values()) / len(fractions))
        finally:
            cancellation.set()
    return {module: future.result() for module, future in futures.items()}
