"""An Atari 8-bit development kit: `from retrokit import Atari, build, BuildError`."""

from importlib import import_module

TYPE_CHECKING = False  # importing it from `typing` would slow the start of every command
if TYPE_CHECKING:
    from retrokit.analysis.checker.checker import Checker
    from retrokit.analysis.profiler.profiler import Profiler
    from retrokit.builder import build
    from retrokit.errors import BuildError, InputError
    from retrokit.harness.atari import Atari

__all__ = ["Atari", "BuildError", "Checker", "InputError", "Profiler", "build"]

_MODULE_BY_NAME = {
    "Atari": "harness.atari",
    "BuildError": "errors",
    "Checker": "analysis.checker.checker",
    "InputError": "errors",
    "Profiler": "analysis.profiler.profiler",
    "build": "builder",
}


def __getattr__(name: str) -> object:
    """Import the public `name` on first use, so that building a program does not load the emulator."""
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)
