"""Building a QUICK or assembly source. The file suffix selects the language."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from retrokit.errors import BuildError, Diagnostic, InputError, Location
from retrokit.program import Program
from retrokit.source.manager import SourceManager

ASSEMBLY_SUFFIXES = (".asm", ".s", ".a65", ".asx")
QUICK_SUFFIXES = (".qik", ".q")
SOURCE_SUFFIXES = (*ASSEMBLY_SUFFIXES, *QUICK_SUFFIXES)


def is_source(path: Path) -> bool:
    """Return whether `path` has the suffix of a QUICK or assembly source."""
    return path.suffix.lower() in SOURCE_SUFFIXES


def build(
    source: Path | str,
    *,
    defines: Mapping[str, int] | None = None,
    include_dirs: Iterable[Path | str] = (),
    classic: bool = False,
    exclude_unreferenced: bool = False,
) -> Program:
    """Build the QUICK or assembly file `source` in memory, and return the program.

    `defines` are predefined constants, `include_dirs` are searched for included files, and `classic` selects QUICK's
    1989 runtime. `exclude_unreferenced` omits each assembly `.proc` that nothing references. Raises `BuildError` with
    all diagnostics, or `InputError` if `source` cannot be read.
    """
    path = Path(source)
    directories = [Path(directory) for directory in include_dirs]
    if not is_source(path):
        raise InputError(f"{path}: not a source; the name of one ends in {', '.join(SOURCE_SUFFIXES)}")
    is_quick = path.suffix.lower() in QUICK_SUFFIXES
    try:
        if is_quick:
            from retrokit.quick.driver import compile_file

            return compile_file(path, defines or {}, directories, classic=classic)
        from retrokit.assembler import assemble

        return assemble(
            path, defines=defines or {}, include_dirs=directories, exclude_unreferenced=exclude_unreferenced
        )
    except BuildError:
        _check_language_mismatch(path, is_quick)
        raise


def _check_language_mismatch(path: Path, is_quick: bool) -> None:
    """Raise one `BuildError` if `path` has the wrong language's suffix, in place of a misleading error per line."""
    lines = SourceManager().read_lines(path)
    line_index_by_first_word = {
        line.upper().split()[0]: line_index for line_index, line in enumerate(lines) if line.split()
    }
    if is_quick:
        line_index = (
            None
            if line_index_by_first_word.keys() & {"MAIN", "ENDMAIN", "ASM"}
            else line_index_by_first_word.get("ORG")
        )
        message = f"this is assembly, not QUICK; end the file's name in {ASSEMBLY_SUFFIXES[0]}"
    else:
        line_index = None if "ORG" in line_index_by_first_word else line_index_by_first_word.get("ENDMAIN")
        message = f"this is QUICK, not assembly; end the file's name in {QUICK_SUFFIXES[0]}"
    if line_index is not None:
        column = len(lines[line_index]) - len(lines[line_index].lstrip()) + 1
        raise BuildError(
            [Diagnostic(Location(str(path), line_index + 1, column), message, lines[line_index])]
        ) from None
