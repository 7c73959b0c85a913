"""The interface through which a parsed expression reads the state of the assembler."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from retrokit.assembler.state import ExpansionStack, LocationCounter, PassState
from retrokit.assembler.symbols import Scope, Symbol, SymbolTable
from retrokit.errors import Location

type Expression = Callable[[EvaluationContext], int]


class EvaluationContext(Protocol):
    """The subset of `AssemblyContext` that expressions use. It cannot emit bytes or run statements."""

    symbol_table: SymbolTable
    scope: Scope
    counter: LocationCounter
    expansion: ExpansionStack
    state: PassState
    location: Location
    binary_buffer: bytearray
    is_final_pass: bool

    def qualify_temporary_label(self, name: str) -> str:
        """Return the symbol table's name for the label `name`."""

    def is_excluded(self, symbol: Symbol | None) -> bool:
        """Return whether `symbol` is a procedure that the build excludes because nothing references it."""

    def is_text_macro(self, name: str) -> bool:
        """Return whether `.define` has defined `name`."""

    def find_file(self, name: str) -> Path | None:
        """Return the path of the file `name`, or None."""

    def read_binary(self, name: str) -> bytes:
        """Return the content of the file `name`."""

    def report_error(self, message: str, error_token: str = "") -> None:
        """Report the error `message` at `error_token` in the current line."""

    def report_warning(self, message: str, error_token: str = "") -> None:
        """Report the warning `message` at `error_token` in the current line."""
