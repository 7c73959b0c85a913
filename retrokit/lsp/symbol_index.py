"""The language-independent model of a program's names: definitions, and their occurrences in the source."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from retrokit.errors import Location

type DefinitionKind = Literal[
    "constant", "variable", "array", "parameter", "label", "routine", "macro", "namespace", "type", "field"
]


@dataclass(frozen=True)
class Definition:
    """A named entity. Equality ignores the description, so all expansions of a label in a macro are one entity."""

    location: Location  # of the name
    name: str  # unqualified, in upper case
    kind: DefinitionKind = field(compare=False)
    qualified_name: str = field(compare=False)
    type_description: str = field(default="", compare=False)
    value: int | None = field(default=None, compare=False)  # the address, or the value of a constant
    size: int = field(default=0, compare=False)  # in bytes; 0 if unknown


class Occurrence(NamedTuple):
    """A name in the source, and the definition that it refers to."""

    location: Location
    definition: Definition
    is_definition: bool = False
    end_line: int = 0  # of the block that the name heads, such as a routine


class SymbolIndex(Protocol):
    """The names of one build."""

    def list_occurrences(self, path: str) -> list[Occurrence]:
        """Return the occurrences in the file `path`. A name in a macro has one for each entity that it refers to."""

    def iterate_global_definitions(self) -> Iterator[Definition]:
        """Yield the definitions of the outermost scope."""

    def iterate_visible_definitions(self, location: Location, qualifier: str) -> Iterator[Definition]:
        """Yield the definitions that a name at `location` can refer to, innermost first.

        `qualifier` is the text before the name up to its last dot, such as "PLAYER.", or "" if there is no dot.
        """
