"""Finds the source files that a compiled module depends on, without importing it."""

import re
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]
COMPILER_MODULE = "retrokit.jit.compiler"

_IMPORT_PATTERN = re.compile(rb"^from (retrokit[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _read_module(module: str) -> tuple[bytes, list[str]] | None:
    """Return the source of `module` and the names that may be modules which it imports, or None if it is no module."""
    stem = SOURCE_ROOT.joinpath(*module.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    if not path.is_file():
        return None
    source = path.read_bytes()
    imported_names = [module.rpartition(".")[0] or module]
    for package, names in _IMPORT_PATTERN.findall(source):
        imported_names.append(package.decode())
        if SOURCE_ROOT.joinpath(*package.decode().split(".")).is_dir():
            imported_names += (f"{package.decode()}.{name.decode()}" for name in re.findall(rb"\b[a-z]\w*", names))
    return source, imported_names


def collect_sources(module: str) -> dict[str, bytes]:
    """Return the source of `module`, of the compiler, and of all that they import from retrokit, by module name.

    The compiler fails if it imported a module that is missing here, so the cache key cannot omit a dependency.
    """
    sources: dict[str, bytes] = {}
    worklist = [module, COMPILER_MODULE]
    while worklist:
        name = worklist.pop()
        if name not in sources and (result := _read_module(name)):
            sources[name], imported_names = result
            worklist += imported_names
    return sources
