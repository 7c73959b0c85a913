"""`icl` and `end`."""

import re
from contextlib import suppress
from functools import partial
from itertools import count, repeat
from pathlib import Path, PurePath

from retrokit.assembler.context import AssemblyContext, Statement
from retrokit.assembler.directives.variables import allocate_after_include
from retrokit.assembler.statement import Directive, create_action
from retrokit.assembler.syntax.lexer import STRING, Line, split_logical_lines, unquote_string
from retrokit.errors import InputError, Location
from retrokit.source.diagnostics import ExpansionFrame, SourceError
from retrokit.source.manager import SourceManager

_FILE_NAME = re.compile(STRING)


class EndOfFile(Exception):  # noqa: N818
    """Raised by `end` to stop running the current file."""


def read_logical_lines(sources: SourceManager, path: Path) -> list[Line]:
    """Return the logical lines of the file at `path`, read through `sources`. Raises `InputError`."""
    # tuple.__new__ is faster than the generated constructor of Location.
    locations = map(partial(tuple.__new__, Location), zip(repeat(str(path)), count(1), repeat(1)))
    return split_logical_lines(zip(sources.read_lines(path), locations, strict=False))


def list_candidate_names(name: str) -> tuple[str, ...]:
    """Return the file names that `icl` tries for `name`, in order."""
    return (name,) if PurePath(name.replace("\\", "/")).suffix else (f"{name}.asm", name, f"{name}.asx")


def _parse_include(_: str, operand: str) -> Statement:
    if not _FILE_NAME.fullmatch(operand):
        raise SourceError("icl needs a quoted file name", operand)
    name = unquote_string(operand)
    candidate_names = list_candidate_names(name)

    def include_file(context: AssemblyContext) -> None:
        path = next(filter(None, map(context.find_file, candidate_names)), None)
        if path is None:
            raise SourceError(f"cannot find '{name}'", name)
        try:
            block = context.parser.parse_file(path, lambda: read_logical_lines(context.sources, path))
        except InputError as error:
            raise SourceError(str(error), name) from error
        with suppress(EndOfFile):
            context.run_nested_block(block, ExpansionFrame(context.location, f"in {path.name}, included here"))
        allocate_after_include(context)

    return create_action(include_file)


def _end_file(_: AssemblyContext) -> None:
    raise EndOfFile


def _parse_end(_: str, __: str) -> Statement:
    return create_action(_end_file)


DIRECTIVES: dict[str, Directive] = {"icl": _parse_include, "end": _parse_end, ".en": _parse_end}
