"""Finds the declarations of routines and variables in Pascal source. A type that it cannot resolve is omitted."""

import re

from retrokit.debug_info.importers.program_parts import ElementType

_IGNORED_TEXT = re.compile(r"'[^'\n]*'|//[^\n]*|\{.*?\}|\(\*.*?\*\)", re.S)
_RECORD = re.compile(r"\bRECORD\b.*?\bEND\b", re.S)
_ROUTINE = re.compile(r"\b(?:PROCEDURE|FUNCTION|CONSTRUCTOR|DESTRUCTOR)\s+(?:\w+\.)?(\w+)")
_DECLARATION = re.compile(
    r"(\bVAR\s+|\bOUT\s+)?\b(\w+(?:\s*,\s*\w+)*+)\s*:(?!=)\s*(?:\[[^]]*\]\s*)?((?:ARRAY\s*(?:\[[^]]*\])?\s*OF\s+)*)(\^?\w+)"
)
_TYPE_ALIAS = re.compile(r"\b(\w+)\s*=\s*((?:ARRAY\s*\[[^]]*\]\s*OF\s+)*)(\^?\w+)\s*;")
_POINTER = ElementType(2)
_TYPES = {
    **dict.fromkeys(("BYTE", "CHAR", "BOOLEAN", "UINT8"), ElementType(1)),
    **dict.fromkeys(("SHORTINT", "INT8"), ElementType(1, True)),
    **dict.fromkeys(("WORD", "UINT16", "POINTER", "PCHAR", "PBYTE", "PWORD"), _POINTER),
    **dict.fromkeys(("SMALLINT", "INT16", "SHORTREAL"), ElementType(2, True)),
    **dict.fromkeys(("CARDINAL", "DWORD", "LONGWORD", "UINT32"), ElementType(4)),
    **dict.fromkeys(("INTEGER", "LONGINT", "INT32", "REAL"), ElementType(4, True)),
}


def _replace_with_line_ends(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


class PascalDeclarations:
    """The declarations in the source `lines`. Names are in upper case."""

    def __init__(self, lines: list[str]) -> None:
        text = _IGNORED_TEXT.sub(_replace_with_line_ends, "\n".join(lines).upper())
        self._records, text = _RECORD.findall(text), _RECORD.sub(_replace_with_line_ends, text)
        self._types = dict(_TYPES)
        for name, array_prefix, type_name in _TYPE_ALIAS.findall(text):
            if element_type := self._resolve_type(array_prefix, type_name):
                self._types[name] = element_type
        self._routine_lines: dict[str, list[int]] = {}
        self._variables: dict[str, list[tuple[int, ElementType]]] = {}
        for line_number, line in enumerate(text.split("\n"), 1):
            for name in _ROUTINE.findall(line):
                self._routine_lines.setdefault(name, []).append(line_number)
            for declaration in _DECLARATION.finditer(line):
                by_reference, names, array_prefix, type_name = declaration.groups()
                is_parameter = line.count("(", 0, declaration.start()) > line.count(")", 0, declaration.start())
                element_type = self._resolve_type(array_prefix, type_name)
                if is_parameter and (by_reference or array_prefix):
                    element_type = _POINTER
                for name in names.split(",") if element_type else ():
                    self._variables.setdefault(name.strip(), []).append((line_number, element_type or _POINTER))

    def _resolve_type(self, array_prefix: str, type_name: str) -> ElementType | None:
        element_type = _POINTER if type_name[0] == "^" else self._types.get(type_name)
        return element_type._replace(is_array=True) if element_type and array_prefix else element_type

    def find_routine_line(self, name: str, body_line: int | None) -> int | None:
        """Return the line of the last heading of the routine `name`, at or before `body_line` if that is given."""
        return max((line for line in self._routine_lines.get(name, ()) if line <= (body_line or line)), default=None)

    def find_field_type(self, name: str) -> ElementType | None:
        """Return the type of the record field `name`, or None unless all fields of that name agree."""
        types = {
            self._resolve_type(array_prefix, type_name)
            for record in self._records
            for _, names, array_prefix, type_name in _DECLARATION.findall(record)
            if name in map(str.strip, names.split(","))
        }
        return types.pop() if len(types) == 1 else None

    def list_types(self, name: str, lines: range) -> list[tuple[int, ElementType]]:
        """Return the line and the type of each declaration of the variable `name` in `lines`."""
        return [declaration for declaration in self._variables.get(name, ()) if declaration[0] in lines]
