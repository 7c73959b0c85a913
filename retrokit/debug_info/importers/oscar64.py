"""Reads the JSON file that Oscar64 writes with `-g`."""

import json
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from retrokit.debug_info.importers.context import ImportContext, MismatchError
from retrokit.debug_info.importers.program_parts import (
    ElementType,
    ExactCaseFirstMap,
    build_memory_image,
    create_variable,
    is_whole_instructions,
    list_runtime_routines,
)
from retrokit.debug_info.importers.software_stack import StackAnalyzer
from retrokit.errors import Location
from retrokit.program import LocalVariable, Program, RoutineInfo, SourceSpan, VariableInfo

type _Json = dict[str, Any]


def import_oscar64(context: ImportContext, data: bytes) -> Program:
    """Return the program that `data`, the content of an Oscar64 .dbj file, describes in `context`."""
    # Oscar64 does not escape the backslashes of Windows paths.
    return _Oscar64Reader(context, json.loads(data.replace(b"\\", b"/"))).build_program()


def _create_routine(function: _Json) -> RoutineInfo:
    body_address = min((line["start"] for line in function["lines"]), default=function["start"])
    return RoutineInfo(function["name"], function["start"], function["end"], "proc", body_address - function["start"])


class _Oscar64Reader:
    """Also the program's `StackFrames`."""

    def __init__(self, context: ImportContext, document: _Json) -> None:
        self._context, self._document = context, document
        self._image = build_memory_image(context.segments)
        self._types = {entry["typeid"]: entry for entry in document["types"]}
        self._code_objects = [entry for entry in document["memory"] if entry["type"] == "NATIVE_CODE"]
        startup_files = (PureWindowsPath(entry["source"]) for entry in self._code_objects if entry["name"] == "startup")
        self._library_directories = [path.parent for path in startup_files]
        self._get_path = cache(self._find_current_source)
        self._functions = [entry for entry in document["functions"] if not self._is_library_source(entry["source"])]
        self._locals = [
            (function, [(entry, self._create_variable(entry)) for entry in function["variables"]])
            for function in self._functions
        ]

    def build_program(self) -> Program:
        routines = [*map(_create_routine, self._functions)]
        spans = tuple(span for function in self._functions for span in self._list_spans(function))
        routines += list_runtime_routines(
            [range(entry["start"], entry["end"]) for entry in self._code_objects],
            [range(routine.start, routine.end) for routine in routines],
            {entry["name"]: entry["start"] for entry in self._code_objects},
        )
        variables = {
            entry["name"]: self._create_variable(entry)
            for entry in self._document["variables"]
            if entry["end"] > entry["start"]
        }
        symbols = {name: variable.address for name, variable in variables.items()}
        symbols |= {entry["name"]: entry["start"] for entry in self._code_objects}
        return Program(
            self._context.data,
            symbols=ExactCaseFirstMap(symbols),
            variables=ExactCaseFirstMap(variables),
            routines=tuple(routines),
            spans=spans,
            is_high_level=True,
            stack_frames=self,
        )

    def _is_library_source(self, name: str) -> bool:
        return any(map(PureWindowsPath(name).is_relative_to, self._library_directories))

    def _find_current_source(self, name: str) -> Path | None:
        if self._is_library_source(name):
            return None
        if (path := self._context.find_source(name)) is None:
            self._context.report_missing_source(name)
        return self._context.reject_edited_source(path)

    def _list_spans(self, function: _Json) -> Iterator[SourceSpan]:
        """Yield the spans of `function`. A prologue has the heading's line, and inlined library code the caller's."""
        address, path = function["start"], self._get_path(function["source"])
        location = Location(str(path), function["line"]) if path else None
        locations_by_start = {address: location}
        for line in sorted(function["lines"], key=lambda line: line["start"]):
            if not self._is_library_source(line["source"]):
                path = self._get_path(line["source"])
                locations_by_start[line["start"]] = Location(str(path), line["line"]) if path else None
        ends = [*locations_by_start, function["end"]][1:]
        for (start, location), end in zip(locations_by_start.items(), ends, strict=True):
            if start < end and location:
                yield SourceSpan(start, end - start, location, True, data=self._image[start:end])
        if self._context.segments and not is_whole_instructions(self._image[address : function["end"]]):
            raise MismatchError(f"the binary has other code at ${address:04X}")

    def _create_variable(self, entry: _Json) -> VariableInfo:
        declared_type = element_type = self._types[entry["typeid"]]
        while element_type.get("type") == "array":
            element_type = self._types[element_type["eid"]]
        if element_type.get("type") in (None, "struct", "float"):
            return create_variable(entry["start"], entry["end"] - entry["start"], ElementType(1, is_array=True))
        return create_variable(
            entry["start"],
            entry["end"] - entry["start"],
            ElementType(element_type["size"], element_type["type"] == "int", declared_type is not element_type),
        )

    @cached_property
    def _analyzer(self) -> StackAnalyzer | None:
        pointers = [entry["base"] for _, entries in self._locals for entry, _ in entries if "base" in entry]
        return StackAnalyzer(self._image, min(pointers)) if pointers else None

    def get_depth(self, entry_address: int, pc: int) -> int | None:
        """Return the bytes that the routine at `entry_address` has pushed when it reaches `pc`, or None if unknown."""
        return self._analyzer.get_depth(entry_address, pc) if self._analyzer else 0

    def find_locals(self, pc: int) -> dict[str, LocalVariable]:
        """Return the variables whose scope contains the line at `pc`. The prologue has none."""
        for function, entries in self._locals:
            if line := next((line["line"] for line in function["lines"] if line["start"] <= pc < line["end"]), None):
                return {
                    entry["name"]: LocalVariable(variable, entry.get("base"))
                    for entry, variable in sorted(entries, key=lambda pair: pair[0].get("enter", 0))
                    if entry.get("enter", line) <= line <= entry.get("leave", line)
                }
        return {}
