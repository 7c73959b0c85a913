"""A 6502 assembler for the syntax of MADS.

`block_parser` and `line_parser` parse each distinct line once into a `Statement`, using the packages `syntax`,
`encoding` and `directives`. `passes` repeats layout passes, which run only the steps that affect addresses, until no
symbol changes. The final pass then emits the bytes and reports the errors. Statements run against an `AssemblyContext`
(`context`), which connects the symbol table (`symbols`), the components in `state`, and the `emitter` with its
`object_writer`. `modules` assembles a file that is part of a QUICK program.
`statement` has the constructors of statements, and `limits` bounds the size and expansion of a source.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from retrokit.assembler.directives.includes import read_logical_lines
from retrokit.assembler.passes import run_passes
from retrokit.assembler.syntax.lexer import split_logical_lines
from retrokit.errors import Location
from retrokit.program import Program
from retrokit.resources import ASM_DIRECTORY
from retrokit.source.manager import SourceManager

__all__ = ["assemble", "assemble_lines"]

_NO_DEFINES: Mapping[str, int] = MappingProxyType({})
_BUNDLED_DIRECTORIES = (ASM_DIRECTORY / "include", ASM_DIRECTORY / "quick")


def assemble(
    path: Path | str,
    *,
    defines: Mapping[str, int] = _NO_DEFINES,
    include_dirs: Iterable[Path | str] = (),
    exclude_unreferenced: bool = False,
) -> Program:
    """Assemble the file at `path`, with the symbols in `defines` and the search path `include_dirs`.

    `exclude_unreferenced` omits each `.proc` that nothing references.
    Raises `BuildError` with every error, or `InputError` if the file cannot be read.
    """
    path = Path(path)
    sources = SourceManager([path.parent, *map(Path, include_dirs), *_BUNDLED_DIRECTORIES])
    return run_passes(read_logical_lines(sources, path), sources, defines, exclude_unreferenced)


def assemble_lines(
    lines: Iterable[tuple[str, Location]],
    *,
    defines: Mapping[str, int] = _NO_DEFINES,
    include_dirs: Iterable[Path | str] = (),
) -> Program:
    """Assemble generated `lines`; `defines` and `include_dirs` are as in `assemble`.

    Each byte and each diagnostic maps to the location that is paired with its line. Raises `BuildError`.
    """
    sources = SourceManager([*map(Path, include_dirs), *_BUNDLED_DIRECTORIES])
    return run_passes(split_logical_lines(lines), sources, defines)
