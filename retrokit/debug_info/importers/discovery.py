"""Finds the debug information of a binary, selects its reader, and turns what cannot be used into notices."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from retrokit.debug_info.importers import assembly_listing, cc65, dbg_file, fastbasic, mad_pascal, oscar64
from retrokit.debug_info.importers.context import MAX_FILE_SIZE, ImportContext, MismatchError
from retrokit.debug_info.importers.program_parts import ADDRESS_SPACE_SIZE
from retrokit.errors import InputError
from retrokit.file_io import is_older_than, read_bytes, read_display_lines, read_lines
from retrokit.formats import labels, xex
from retrokit.program import CaseInsensitiveMap, Program

_EXECUTABLE_SUFFIXES = (".xex", ".obx", ".com", ".exe")
# What a reader raises when it indexes or converts the content of a damaged file.
_CONTENT_ERRORS = (LookupError, ValueError, TypeError, AttributeError, OverflowError, RecursionError)

type ImportResult = tuple[Program, tuple[str, ...]]


def import_debug_info(binary: Program, info_paths: list[Path], is_required: bool) -> ImportResult:
    """Return `binary`, whose only file is its path, with the debug information in `info_paths`, and the notices.

    The first usable file supplies the lines, and a label file adds its symbols. A stale or damaged file is left out
    with a notice. If `is_required`, such a first file raises `InputError`.
    """
    notices: list[str] = []
    program, symbols = binary, CaseInsensitiveMap[int]()
    # The label file is read first, because the other readers use its symbols.
    for path in sorted(info_paths, key=lambda path: path.suffix.lower() not in labels.SUFFIXES):
        is_path_required = is_required and path == info_paths[0]
        try:
            imported_program, new_notices = _import_file(binary, path, symbols, is_path_required)
        except InputError as error:
            if is_path_required:
                raise
            notices.append(f"{error}; it was not loaded")
            continue
        program, symbols = imported_program or program, (imported_program or program).symbols
        notices += new_notices
        if program.spans:
            break
    return replace(program, xex=binary.xex, segments=binary.segments, files=(*binary.files, *info_paths)), (*notices,)


def import_pascal_source(program: Program) -> ImportResult:
    """Return `program` with its Pascal lines if it was built from Mad-Pascal's output, and the notices."""
    if not mad_pascal.is_compiler_output(read_display_lines(program.files[0])):
        return program, ()
    context = ImportContext(program.files[0], program.xex, program.segments)
    return mad_pascal.map_to_pascal(context, program), tuple(context.notices)


def _import_file(
    binary: Program, path: Path, symbols: CaseInsensitiveMap[int], is_required: bool
) -> tuple[Program | None, list[str]]:
    """Return the program that `path` describes, or None if it is an unrelated file, and the notices."""
    data, mismatch = read_bytes(path, MAX_FILE_SIZE), None
    for context in _list_contexts(binary, path, symbols):
        try:
            program = _read_file(context, data, binary.files[0], is_required)
            return program and _validate_addresses(program), context.notices
        except MismatchError as error:
            mismatch = error
        except _CONTENT_ERRORS as error:
            raise InputError(f"{path}: damaged: {type(error).__name__}: {error}") from error
    raise InputError(f"{path} is from another build than {binary.files[0].name}: {mismatch}")


def _validate_addresses(program: Program) -> Program:
    """Return `program`, or raise ValueError if any of its parts is outside the address space."""
    extents = [(span.address, span.size) for span in program.spans]
    extents += [(routine.start, routine.end - routine.start) for routine in program.routines]
    extents += [(routine.start, routine.prologue_size) for routine in program.routines]
    extents += [(variable.address, variable.size) for variable in program.variables.values()]
    for address, size in extents:
        if not 0 <= address <= address + size <= ADDRESS_SPACE_SIZE:
            raise ValueError(f"{size} bytes at address {address} are outside memory")
    return program


def _list_contexts(binary: Program, path: Path, symbols: CaseInsensitiveMap[int]) -> Iterator[ImportContext]:
    """Yield the binaries that `path` may describe: for a disk or a cartridge, first the executable that it carries."""
    for executable in (path.with_suffix(suffix) for suffix in _EXECUTABLE_SUFFIXES if not binary.segments):
        is_current = executable.is_file() and not is_older_than(binary.files[0], executable)
        if is_current and (data := read_bytes(executable, MAX_FILE_SIZE)).startswith(xex.MAGIC):
            yield ImportContext(path, data, xex.parse_xex(data, str(executable)).segments, symbols)
    yield ImportContext(path, binary.xex, binary.segments, symbols)


def _read_file(context: ImportContext, data: bytes, binary_path: Path, is_required: bool) -> Program | None:
    path, suffix = context.info_path, context.info_path.suffix.lower()
    if data.startswith(dbg_file.SIGNATURE):
        return cc65.import_cc65(context, data)
    if suffix != ".dbj":
        lines = read_lines(path)
        if assembly_listing.is_listing(lines):
            program = assembly_listing.import_listing(context, lines)
            is_pascal = program.files and mad_pascal.is_compiler_output(context.read_source(program.files[0]))
            return mad_pascal.map_to_pascal(context, program) if is_pascal else program
        if suffix == ".lst" and not is_required:
            return None  # BASIC and ca65 also write files with this suffix
        if suffix not in labels.SUFFIXES and not labels.parse_labels(lines):
            raise InputError(f"{path}: not debug information of ld65, MADS, xasm, ATasm, FastBasic or Oscar64")
    # The remaining formats have too little of the binary's content to be compared with it.
    if is_older_than(path, binary_path) and not (is_required and not context.segments):
        raise InputError(f"{path} is older than {binary_path.name}")
    if suffix == ".dbj":
        return oscar64.import_oscar64(context, data)
    context.labels = labels.read_labels(path)
    if fastbasic.has_line_labels(context.labels):
        return fastbasic.import_fastbasic(context)
    return Program(context.data, symbols=context.labels)
