"""Builds the tree of the definitions in one file."""

from lsprotocol import types

from retrokit.errors import Location
from retrokit.lsp.analysis import Analysis
from retrokit.lsp.documents import Documents
from retrokit.lsp.symbol_index import DefinitionKind

_SYMBOL_KINDS: dict[DefinitionKind, types.SymbolKind] = {
    "constant": types.SymbolKind.Constant,
    "variable": types.SymbolKind.Variable,
    "array": types.SymbolKind.Array,
    "label": types.SymbolKind.Key,
    "routine": types.SymbolKind.Function,
    "macro": types.SymbolKind.Method,
    "namespace": types.SymbolKind.Namespace,
    "type": types.SymbolKind.Struct,
    "field": types.SymbolKind.Field,
}


def build_outline(analysis: Analysis, source_name: str, documents: Documents) -> list[types.DocumentSymbol]:
    """Return the definitions in the file `source_name` of `analysis`, with positions converted by `documents`."""
    occurrences = {
        occurrence.location: occurrence
        for occurrence in reversed(analysis.list_occurrences(source_name))
        if occurrence.is_definition and occurrence.definition.kind in _SYMBOL_KINDS
    }
    outline: list[types.DocumentSymbol] = []
    open_blocks: list[tuple[int, list[types.DocumentSymbol]]] = []  # the last line and the children of each
    for location, (_, definition, _, end_line) in sorted(occurrences.items()):
        while open_blocks and location.line > open_blocks[-1][0]:
            open_blocks.pop()
        name_range = full_range = documents.create_range(analysis, location, len(definition.name))
        children: list[types.DocumentSymbol] = []
        siblings = open_blocks[-1][1] if open_blocks else outline
        if end_line >= location.line:
            end_location = Location(source_name, end_line)
            end_range = documents.create_range(analysis, end_location, len(analysis.get_line(end_location)))
            full_range = types.Range(types.Position(name_range.start.line, 0), end_range.end)
            open_blocks.append((end_line, children))
        name = analysis.get_line(location)[location.column - 1 :][: len(definition.name)]
        kind, detail = _SYMBOL_KINDS[definition.kind], definition.type_description
        siblings.append(types.DocumentSymbol(name, kind, full_range, name_range, detail, children=children))
    return outline
