"""Assembles a file as a module of a larger program, which supplies the symbols that the file does not define."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from retrokit.assembler.block_parser import SourceParser
from retrokit.assembler.context import AssemblyContext
from retrokit.assembler.directives.includes import read_logical_lines
from retrokit.assembler.passes import run_context
from retrokit.assembler.syntax.lexer import split_logical_lines
from retrokit.errors import BuildError, Location
from retrokit.program import Program
from retrokit.source.manager import SourceManager


class AssembledModule(NamedTuple):
    program: Program
    reserved_ranges: list[range]  # the addresses that it allocates without loading them
    next_zero_page_address: int  # of `.zpvar`


class ModuleAssembler:
    """Assembles the file at `path` at any origin, with the search path `directories`.

    `.zpvar` allocates from `zero_page_address`. `import_symbol` receives each undefined name with the location of a
    use, and returns whether the program supplies it. Raises InputError if the file cannot be read.
    """

    def __init__(
        self,
        path: Path,
        directories: Iterable[Path],
        zero_page_address: int,
        import_symbol: Callable[[str, Location], bool],
    ) -> None:
        self.sources = SourceManager([path.parent, *directories])
        self._location = Location(str(path), 1)
        self._lines = read_logical_lines(self.sources, path)
        self._zero_page_address = zero_page_address
        self._import_symbol = import_symbol
        self.imported_names: list[str] = []

    def assemble_at(self, origin: int, get_import_value: Callable[[str], int]) -> AssembledModule:
        """Return the module with the lines before its first `org` at `origin`. Raises BuildError.

        `get_import_value` returns the value of an imported name.
        """
        prologue = (f" .zpvar = {self._zero_page_address}", f" org {origin}")
        lines = split_logical_lines((line, self._location) for line in prologue) + self._lines
        while True:  # the value of one import can enable lines that need further ones
            context = AssemblyContext(self.sources, SourceParser(), excludes_unreferenced=False)
            context.is_module = True
            try:
                program = run_context(context, lines, {name: get_import_value(name) for name in self.imported_names})
            except BuildError:
                undefined = (item for item in context.undefined_names.items() if item[0] not in self.imported_names)
                new_names = [name for name, location in undefined if self._import_symbol(name, location)]
                if not new_names:
                    raise
                self.imported_names += new_names
            else:
                return AssembledModule(program, context.emitter.reserved_ranges, context.counter.zero_page_address)
