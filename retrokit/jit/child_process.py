"""Runs `compiler` in a child process, so that the caller never imports Numba.

The child writes the object code to a file, and a progress line to a pipe several times a second. It exits when that
write fails, so it cannot outlive its parent. Any other output is shown only if it fails.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from retrokit.errors import RetrokitError
from retrokit.jit.sources import COMPILER_MODULE, SOURCE_ROOT
from retrokit.jit.target import is_bounds_check_enabled

_PROGRESS_PATTERN = re.compile(rb"progress (\d+)%\n")


class CompilerError(RetrokitError):
    """The compiler's process failed or was killed."""


def run_compiler(module: str, on_progress: Callable[[float], object]) -> bytes:
    """Return the object code of `module`. Raise CompilerError if the compiler fails.

    `on_progress` is called repeatedly with the completed fraction. If it raises an exception, the compiler stops.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment |= {"NUMBA_OPT": "0", "NUMBA_BOUNDSCHECK": str(int(is_bounds_check_enabled()))}
    environment["PYTHONPATH"] = os.pathsep.join([str(SOURCE_ROOT), *filter(None, sys.path)])
    messages = b""
    with TemporaryDirectory(prefix="retrokit-") as directory:
        object_path = Path(directory, "object")
        with subprocess.Popen(
            [sys.executable, "-P", "-m", COMPILER_MODULE, module, object_path],
            # On Windows, Python does not start while another thread reads an inherited pipe, as `retrokit dap` does.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
        ) as compiler:
            assert compiler.stdout
            for line in compiler.stdout:
                if match := _PROGRESS_PATTERN.search(line):
                    on_progress(int(match[1]) / 100)
                messages += _PROGRESS_PATTERN.sub(b"", line)
        if not compiler.returncode:
            return object_path.read_bytes()
    status = compiler.returncode
    cause = f"was ended by signal {-status}, perhaps for lack of memory" if status < 0 else f"exited with {status}"
    raise CompilerError(f"cannot compile {module}: the compiler {cause}\n{messages.decode(errors='replace')}".strip())
