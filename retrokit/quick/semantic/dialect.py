"""Selects between the default dialect and the original V2.0, whose statements `classic/` implements."""

from collections.abc import Iterable
from typing import NamedTuple

from retrokit.quick.parser import ast

_SIGNIFICANT_NAME_LENGTH = 8


class Dialect(NamedTuple):
    """The rules of one build. docs/quick-1990.md has the table of their differences."""

    is_original: bool  # the values, memory map and speed of V2.0
    shares_scratch: bool  # all execution contexts use one set of scratch and local variables, as in V2.0
    has_signed_bytes: bool  # OLD: SIGN also applies to comparisons of two BYTEs, as in V1.6

    def find_synonym(self, name: str, declared_names: Iterable[str]) -> str | None:
        """Return the one of `declared_names` that the undeclared `name` stands for: V2.0 reads only 8 characters."""
        prefix = name[:_SIGNIFICANT_NAME_LENGTH]
        synonyms = (other for other in declared_names if other[:_SIGNIFICANT_NAME_LENGTH] == prefix)
        return next(synonyms, None) if self.is_original else None


def select_dialect(main_module: ast.Module, *, classic: bool) -> Dialect:
    """Return the dialect of the program whose main file is `main_module`, given the build option `classic`."""
    return Dialect(
        is_original=classic or main_module.has_editor_header,
        shares_scratch=classic,
        has_signed_bytes=main_module.has_old_directive,
    )
