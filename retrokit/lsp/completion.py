"""Lists the names and keywords that can stand at a position."""

import re
from collections.abc import Iterator

from lsprotocol import types

from retrokit.assembler.block_parser import BLOCK_KEYWORDS
from retrokit.assembler.directives import unsupported
from retrokit.assembler.line_parser import list_reserved_words
from retrokit.errors import Location
from retrokit.lsp.analysis import Analysis
from retrokit.lsp.assembly_scanner import strip_comments
from retrokit.lsp.documents import Documents
from retrokit.lsp.symbol_index import Definition, DefinitionKind
from retrokit.quick.parser.declarations import DECLARATION_WORDS
from retrokit.quick.parser.expressions import FILE_FUNCTIONS
from retrokit.quick.parser.statements import KEYWORDS
from retrokit.quick.semantic.builtin_commands import get_command_parameters
from retrokit.quick.semantic.builtin_functions import FUNCTIONS
from retrokit.system_symbols import load_system_symbols

_ITEM_KINDS: dict[DefinitionKind, types.CompletionItemKind] = {
    "constant": types.CompletionItemKind.Constant,
    "label": types.CompletionItemKind.Reference,
    "routine": types.CompletionItemKind.Function,
    "macro": types.CompletionItemKind.Function,
    "namespace": types.CompletionItemKind.Module,
    "type": types.CompletionItemKind.Struct,
    "field": types.CompletionItemKind.Field,
}
_QUICK_INNER_KEYWORDS = ("THEN", "TO", "STEP", "OF", "MOD", "NOT", "ENDASM")
_ASSEMBLY_NAME_CHARACTERS = re.compile(r"[\w?@.]*")
_INDEXES = r"\((?:[^()]|\([^()]*\))*\)"
_INDEXED_NAME = re.compile(rf"(?<![\w.?])(?:[\w?.]+{_INDEXES})+$")
_QUICK_NAME_CHARACTERS = re.compile(r"[\w?.]*")
_QUICK_LITERAL = re.compile(r""""[^"]*"|'.'""")
_QUICK_PARENTHESIS_OR_COMMENT = re.compile(r'[()*";]')
_HANDLER_ARGUMENT = re.compile(r"\s*(?:VBI|DLI)\s*\(\s*", re.IGNORECASE)
_ASSEMBLY_KEYWORD_POSITION = re.compile(r"(?:[\w?@.:]*\s+(?::\S+\s+)?)?")


def list_completions(analysis: Analysis, location: Location, documents: Documents) -> list[types.CompletionItem]:
    """Return the completions at `location` in `analysis`. `documents` converts the range that they replace."""
    is_assembly = analysis.is_assembly(location)
    text = analysis.get_line(location)[: location.column - 1]
    if not _is_in_code(text, is_assembly):
        return []
    match = (_ASSEMBLY_NAME_CHARACTERS if is_assembly else _QUICK_NAME_CHARACTERS).match(text[::-1])
    assert match
    word, preceding_text = match[0][::-1], text[: len(text) - match.end()]
    is_new_label = is_assembly and not preceding_text and not word.startswith(".")
    if is_new_label or word[:1].isdigit() or preceding_text.endswith("$"):
        return []
    is_handler = not is_assembly and _HANDLER_ARGUMENT.fullmatch(preceding_text)
    qualifier = "." if is_handler else word[: word.rfind(".") + 1].upper()
    if not is_assembly and qualifier.startswith(".") and (element := _INDEXED_NAME.search(preceding_text)):
        qualifier = re.sub(_INDEXES, "", element[0]).upper() + qualifier  # the fields of ENEMY(I). are those of ENEMY.
    is_keyword_position = is_assembly and bool(_ASSEMBLY_KEYWORD_POSITION.fullmatch(preceding_text))
    items: dict[str, types.CompletionItem] = {}
    if analysis.index:
        for definition in analysis.index.iterate_visible_definitions(location, qualifier):
            if not is_keyword_position or definition.kind in ("macro", "routine", "namespace", "type"):
                items.setdefault(definition.name, _create_item(analysis, definition))
    if is_keyword_position and qualifier in ("", "."):
        # An editor's word does not include the dot of a directive, so the edit names the range.
        word_range = documents.create_range(analysis, location._replace(column=len(preceding_text) + 1), len(word))
        return [*items.values(), *_iterate_assembly_keywords(qualifier, word_range)]
    return [*items.values(), *(() if is_assembly or qualifier else _iterate_quick_keywords())]


def _is_in_code(text: str, is_assembly: bool) -> bool:
    """Return whether the end of `text`, the start of a line, is outside comments and strings."""
    if is_assembly:
        return next(strip_comments([text + "x"])).endswith("x")
    depth = 0
    for character in _QUICK_PARENTHESIS_OR_COMMENT.findall(_QUICK_LITERAL.sub("", text)):
        if character in '";' or (character == "*" and depth <= 0):
            return False
        depth += (character == "(") - (character == ")")
    return True


def _create_item(analysis: Analysis, definition: Definition) -> types.CompletionItem:
    spelling = analysis.get_line(definition.location)[definition.location.column - 1 :][: len(definition.name)]
    system_symbol = load_system_symbols().get(definition.name)
    return types.CompletionItem(
        spelling or definition.name,
        kind=_ITEM_KINDS.get(definition.kind, types.CompletionItemKind.Variable),
        detail=definition.type_description,
        documentation=system_symbol.description
        if system_symbol and system_symbol.address == definition.value
        else None,
    )


def _iterate_assembly_keywords(prefix: str, word_range: types.Range) -> Iterator[types.CompletionItem]:
    for word in sorted((list_reserved_words() | BLOCK_KEYWORDS).difference(unsupported.DIRECTIVES)):
        if word.startswith(prefix) and word[-1].isalnum():
            yield types.CompletionItem(
                word, kind=types.CompletionItemKind.Keyword, text_edit=types.TextEdit(word_range, word)
            )


def _iterate_quick_keywords() -> Iterator[types.CompletionItem]:
    parameters_by_name = dict.fromkeys((*FUNCTIONS, *FILE_FUNCTIONS), "...") | get_command_parameters()
    keywords = dict.fromkeys((*KEYWORDS, *DECLARATION_WORDS, *_QUICK_INNER_KEYWORDS), "")
    for name, parameters in (parameters_by_name | keywords).items():
        kind = types.CompletionItemKind.Function if parameters else types.CompletionItemKind.Keyword
        yield types.CompletionItem(name, kind=kind, detail=f"{name}({parameters})" if parameters else None)
