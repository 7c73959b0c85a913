"""The object code cache, tested with a minimal module that compiles quickly."""

import contextlib
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import retrokit
from retrokit.jit import cache
from retrokit.jit.target import HostTarget

CALLER_SOURCE = """from retrokit.jit.decorators import entry_point
from retrokit.machine.probes import callee

@entry_point
def scale_number(number: int) -> int:
    return number * callee.get_factor()
"""
CALLEE_TEMPLATE = """from retrokit.jit.decorators import inline

@inline
def get_factor() -> int:
    return {}
"""
CALL_SCRIPT = (
    "from retrokit.jit import loader; print(loader.load_function('retrokit.machine.probe', 'scale_number', 1)(7))"
)


@pytest.fixture
def package_directory(tmp_path):
    """Return a copy of the retrokit package with two additional compiled modules."""
    package_directory = shutil.copytree(Path(retrokit.__file__).parent, tmp_path / "retrokit")
    (package_directory / "machine/probe.py").write_text(CALLER_SOURCE)
    (package_directory / "machine/probes").mkdir()
    (package_directory / "machine/probes/__init__.py").touch()
    (package_directory / "machine/probes/callee.py").write_text(CALLEE_TEMPLATE.format(6))
    return package_directory


def start_process(package_directory, arguments=("-c", CALL_SCRIPT), **options):
    environment = os.environ | {"RETROKIT_CACHE": str(package_directory.parent / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(
        [sys.executable, *arguments], cwd=package_directory.parent, env=environment, text=True, **pipes
    )


def get_outcome(process):
    """Return the integer that `process` printed, and whether it reported compiling."""
    output, messages = process.communicate()
    assert process.returncode == 0, messages
    return int(output), "compiling" in messages


def run_in_compiler(package_directory, statements):
    """Make the compiler's process execute `statements`."""
    (package_directory / "machine/probe.py").write_text(f"import os, sys, time\n{statements}\n{CALLER_SOURCE}")


def find_cache_file(package_directory):
    (cache_file,) = (package_directory.parent / "cache").glob("*.bin")
    return cache_file


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and signals")


def test_cache_compiles_once_for_concurrent_processes(package_directory):
    run_in_compiler(package_directory, "print('compiled', file=open('log', 'a'), flush=True)")
    processes = start_process(package_directory), start_process(package_directory)
    assert [get_outcome(process)[0] for process in processes] == [42, 42]
    assert get_outcome(start_process(package_directory)) == (42, False)
    assert (package_directory.parent / "log").read_text() == "compiled\n"


def test_cache_recompiles_corrupt_file(package_directory):
    get_outcome(start_process(package_directory))
    cache_file = find_cache_file(package_directory)
    cache_file.write_bytes(cache_file.read_bytes()[:-9])
    assert get_outcome(start_process(package_directory)) == (42, True)


@posix_only
def test_cache_is_private_with_permissive_umask(package_directory):
    get_outcome(start_process(package_directory, umask=0))
    cache_file = find_cache_file(package_directory)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache_file.parent, cache_file)] == [0o700, 0o600]


@posix_only
def test_cache_ignores_file_that_others_can_write(tmp_path):
    cache.write_entry(tmp_path / "module.bin", b"code")
    assert cache.read_entry(tmp_path / "module.bin") == b"code"
    (tmp_path / "module.bin").chmod(0o666)
    assert cache.read_entry(tmp_path / "module.bin") is None


def test_cache_prunes_least_recently_used_entries(tmp_path):
    notes, *paths = [tmp_path / "notes.bin"] + [
        tmp_path / f"module-{index:024x}.bin" for index in range(cache.MAX_ENTRY_COUNT + 1)
    ]
    for age, path in enumerate([notes, *paths[:-1]]):
        cache.write_entry(path, b"code")
        os.utime(path, (age, age))
    cache.read_entry(paths[0])
    cache.write_entry(paths[-1], b"code")
    assert set(tmp_path.iterdir()) == {notes, *paths} - {paths[1]}


def test_compiler_output_is_not_cached(package_directory):
    run_in_compiler(package_directory, "print('no line end', end='', flush=True); print('text', file=sys.stderr)")
    assert [get_outcome(start_process(package_directory)) for _ in range(2)] == [(42, True), (42, False)]


def test_compiler_does_not_inherit_standard_input(package_directory):
    run_in_compiler(package_directory, "assert not sys.stdin.read()")
    (package_directory.parent / "input").write_text("a request of the editor")
    with (package_directory.parent / "input").open() as standard_input:
        assert get_outcome(start_process(package_directory, stdin=standard_input)) == (42, True)


def test_compiler_exits_after_parent_is_killed(package_directory):
    run_in_compiler(package_directory, "open('started', 'w').close(); time.sleep(600)")
    with start_process(package_directory) as process:
        while not (package_directory.parent / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        (compiler,) = psutil.Process(process.pid).children()
        process.kill()
    deadline = time.monotonic() + 60
    with contextlib.suppress(psutil.NoSuchProcess):
        while compiler.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@posix_only
def test_killed_compiler_is_reported_without_traceback(package_directory):
    for module in ("entry_points", "fast_run"):
        (package_directory / f"machine/{module}.py").write_text("import os\nos.kill(os.getpid(), 9)")
    for directory in ("asm", "roms"):
        (package_directory.parent / directory).symlink_to(Path(retrokit.__file__).parents[1] / directory)
    process = start_process(package_directory, arguments=("-m", "retrokit", "run", "--headless", "--frames", "1"))
    assert process.communicate()[1].splitlines()[1:] == [
        "error: cannot compile retrokit.machine.entry_points: "
        "the compiler was ended by signal 9, perhaps for lack of memory"
    ]


def test_table_lookup_uses_neon_without_reported_features():
    assert "neon" in HostTarget("arm64-apple-darwin25.0.0", "apple-m2", "").table_lookup_intrinsic


def test_cache_recompiles_after_dependency_edit(package_directory):
    get_outcome(start_process(package_directory))
    (package_directory / "machine/probes/callee.py").write_text(CALLEE_TEMPLATE.format(100))
    assert get_outcome(start_process(package_directory)) == (700, True)


def test_compiler_rejects_import_missing_from_cache_key(package_directory):
    (package_directory / "machine/probe.py").write_text(f"import retrokit.shell\n{CALLER_SOURCE}")
    assert "the cache key omits ['retrokit.shell']" in start_process(package_directory).communicate()[1]


def test_cache_tolerates_unwritable_directory(package_directory):
    (package_directory.parent / "cache").write_text("not a directory")
    assert get_outcome(start_process(package_directory)) == (42, True)
