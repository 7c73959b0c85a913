"""Finds the types of variables in C source, without preprocessing it. An unresolved type is None."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from retrokit.debug_info.importers.program_parts import ElementType

_IGNORED_TEXT = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\n|[^\n])*""", re.S | re.M
)
_INNERMOST_BRACES = re.compile(r"\{[^{}]*\}")
_FUNCTION_DEFINITION = re.compile(r"(\w+)\s*\(((?:[^(){};]|\([^(){};]*\))*)\)\s*\{")
_BRACE = re.compile(r"[{}]")
_BRACKETED = re.compile(r"\[[^][]*\]")
_FUNCTION_POINTER = re.compile(r"\(\s*(?:__\w+\s*)?(\*[^()]*)\)\s*\([^()]*\)")
_PARENTHESIZED = re.compile(r"\([^()]*\)")
_DECLARATOR = re.compile(r"([\w\s*]*?)(\w+)\s*((?:\[\]\s*)*)")
_RETURN_TYPE = re.compile(r"\w[\w\s*]*[\s*]")
_QUALIFIERS = frozenset(["const", "volatile", "static", "register", "auto", "extern", "typedef"])
_STATEMENT_KEYWORDS = frozenset(["return", "goto", "else", "do"])
_INTEGER_WORDS = frozenset(["char", "short", "int", "long", "signed", "unsigned"])
_RECORD = ElementType(1, is_array=True)  # a structure is shown as its bytes
_POINTER = ElementType(2)


class Prototype(NamedTuple):
    """How a function takes its arguments. A variadic call passes their size in Y."""

    stack_size: int  # of the arguments on the software stack
    is_variadic: bool


class CDeclarations:
    """The declarations in `source`, which may use the type definitions in the texts `headers`."""

    def __init__(self, source: str, headers: Iterable[str] = ()) -> None:
        self._typedefs: dict[str, ElementType | None] = {}
        self._text = _IGNORED_TEXT.sub(" ", source)
        self.global_types: dict[str, ElementType | None] = {}
        self._headers = [_IGNORED_TEXT.sub(" ", header) for header in headers]
        typedef_headers = [header for header in self._headers if "typedef" in header]
        for text in (*typedef_headers * 2, self._text):  # twice, because a header precedes those that it includes
            self.global_types = dict(self._parse_statements(text))
        self._definitions = {match[1]: match for match in _FUNCTION_DEFINITION.finditer(self._text)}

    def find_prototype(self, function_name: str) -> Prototype | None:
        """Return the prototype of `function_name` in a header, or None if there is none or a type is unknown."""
        pattern = re.compile(rf"{re.escape(function_name)}\s*\(((?:[^();]|\([^();]*\))+)\)\s*(?:;|__attribute__)")
        for header in self._headers:
            for match in pattern.finditer(header):
                prefix = header[header.rfind("\n", 0, match.start()) + 1 : match.start()]
                if _RETURN_TYPE.fullmatch(prefix):
                    return self._parse_prototype(match[1], is_fastcall="cdecl" not in prefix)
        return None

    def _parse_prototype(self, parameter_list: str, is_fastcall: bool) -> Prototype | None:
        if "..." in parameter_list:
            return Prototype(0, is_variadic=True)
        sizes = []
        for parameter in _PARENTHESIZED.sub("*", parameter_list).split(","):
            words = [word for word in parameter.split() if word not in _QUALIFIERS]
            if "*" in parameter or "[" in parameter or words[:1] == ["enum"]:
                sizes.append(_POINTER.width)
            elif words != ["void"]:
                element_type = self._resolve_type(words) or self._resolve_type(words[:-1])
                if element_type is None or element_type.is_array:
                    return None
                sizes.append(element_type.width)
        return Prototype(sum(sizes[:-1] if is_fastcall else sizes), is_variadic=False)

    def find_local_types(self, function_name: str) -> dict[str, ElementType | None]:
        """Return the types of the parameters of `function_name` and of the variables of its outermost block."""
        definition = self._definitions.get(function_name)
        if definition is None:
            return {}
        depth, end = 0, len(self._text)
        for brace in _BRACE.finditer(self._text, definition.end() - 1):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                end = brace.start()
                break
        parameters = self._parse_statements(_FUNCTION_POINTER.sub(r"\1", definition[2]).replace(",", ";"))
        types = {
            name: _POINTER if element_type and element_type.is_array else element_type
            for name, element_type in parameters
        }
        return dict(self._parse_statements(self._text[definition.end() : end])) | types

    def _parse_statements(self, text: str) -> Iterator[tuple[str, ElementType | None]]:
        """Yield the variables that `text` declares outside braces, and record its type definitions."""
        text = _remove_nested(_INNERMOST_BRACES, " @ ", text)
        text = _FUNCTION_POINTER.sub(r"\1", re.sub(r"\)\s*@", ");", text))
        text = _remove_nested(_PARENTHESIZED, "!", _BRACKETED.sub("[]", text))
        for statement in text.split(";"):
            base_words: list[str] = []
            for index, part in enumerate(statement.split(",")):
                declarator = _DECLARATOR.fullmatch(part.partition("=")[0].replace("@", " ").strip())
                if declarator is None:
                    break
                prefix, name, brackets = declarator.groups()
                if not index:
                    base_words = [word for word in prefix.replace("*", " ").split() if word not in _QUALIFIERS]
                element_type = _POINTER if "*" in prefix and base_words else self._resolve_type(base_words)
                if element_type and brackets:
                    element_type = element_type._replace(is_array=True)
                if "typedef" in statement.split():
                    self._typedefs[name] = element_type
                elif base_words and base_words[0] not in _STATEMENT_KEYWORDS:
                    yield name, element_type

    def _resolve_type(self, words: list[str]) -> ElementType | None:
        if not words:
            return None
        if words[0] in ("struct", "union"):
            return _RECORD
        if _INTEGER_WORDS.issuperset(words):
            if "char" in words:
                return ElementType(1, "signed" in words)  # cc65's plain char is unsigned
            return ElementType(4 if "long" in words else 2, "unsigned" not in words)
        return self._typedefs.get(words[0])


def _remove_nested(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    """Replace the matches of `pattern` in `text` from the innermost outwards."""
    count = 1
    while count:
        text, count = pattern.subn(replacement, text)
    return text
