"""Builds each program of the disks with both compilers, and compares the results."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from retrokit import BuildError, build
from retrokit.builder import is_source
from retrokit.program import Program
from tools.compare_quick.behaviour import (
    CONTROL_SCRIPT,
    FILE_NAME_SCRIPT,
    INPUT_FILE,
    NUMBER_SCRIPT,
    Comparison,
    compare_builds,
)
from tools.compare_quick.original import STANDARD_LIBRARIES, CompileError, Files, OriginalCompiler, write_files

_LIBRARY_SUFFIXES = (".LIB", ".L", ".H")


class DiskProgram(NamedTuple):
    """The source `name` on `disk`. `files` are those of its disk, and any library that only another disk has."""

    disk: str
    name: str
    files: Files


class Result(NamedTuple):
    version: str | None  # of the first original compiler that accepts the source
    original_error: str
    our_error: str
    comparisons: list[Comparison]  # one for each input script


def find_programs(disks: Mapping[str, Files]) -> Iterator[DiskProgram]:
    """Yield each distinct program on `disks`. A standard library that its disk lacks is left to each compiler."""
    libraries = {
        name: content
        for files in disks.values()
        for name, content in files.items()
        if name.endswith(_LIBRARY_SUFFIXES) and name not in STANDARD_LIBRARIES
    }
    seen_sources = set()
    for disk, files in sorted(disks.items(), reverse=True):
        for name, content in files.items():
            if is_source(Path(name)) and b"\x9bMAIN" in content.replace(b" ", b"") and content not in seen_sources:
                seen_sources.add(content)
                yield DiskProgram(disk, name, libraries | files)


def build_with_original(program: DiskProgram, compiler: OriginalCompiler) -> bytes:
    """Return the executable that `compiler` makes of `program`. Raises CompileError."""
    libraries = {name: content for name, content in program.files.items() if name.endswith(_LIBRARY_SUFFIXES)}
    return compiler.compile_source(program.files[program.name], libraries)


def build_with_retrokit(program: DiskProgram, *, classic: bool) -> Program:
    """Return our build of `program`, with the build option `classic`. Raises BuildError."""
    with tempfile.TemporaryDirectory() as directory:
        write_files(Path(directory), program.files)
        return build(Path(directory) / program.name, classic=classic)


def compare_program(program: DiskProgram, compilers: Mapping[str, OriginalCompiler], *, classic: bool) -> Result:
    """Build `program` with the first of `compilers` that accepts it and with ours, and run both builds."""
    result, original, ours = Result(None, "", "", []), None, None
    for version, compiler in compilers.items():
        try:
            original = build_with_original(program, compiler)
        except CompileError as error:
            result = result._replace(original_error=result.original_error or str(error))
        else:
            result = result._replace(version=version)
            break
    try:
        ours = build_with_retrokit(program, classic=classic)
    except BuildError as error:
        message = next(entry.message for entry in error.diagnostics if entry.severity == "error")
        result = result._replace(our_error=message)
    if original and ours:
        files = program.files | INPUT_FILE
        # V2.0's INPUT gives an arbitrary number for text that is none.
        scripts = (CONTROL_SCRIPT, NUMBER_SCRIPT if "QUICK.INPUT_NUMBER" in ours.symbols else FILE_NAME_SCRIPT)
        result.comparisons.extend(compare_builds(original, ours, files, script) for script in scripts)
    return result
