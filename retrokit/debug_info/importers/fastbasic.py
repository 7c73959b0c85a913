"""Reads FastBasic's line labels, for programs compiled to bytecode or to machine code."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from retrokit.debug_info.importers.context import ImportContext
from retrokit.debug_info.importers.program_parts import build_memory_image, list_runtime_routines
from retrokit.errors import Location
from retrokit.isa import Mode
from retrokit.program import CaseInsensitiveMap, Interpreter, Program, RoutineInfo, SourceSpan, VariableInfo

_LINE_LABEL = re.compile(r"@FASTBASIC_LINE_(\d+)(?:_\d+)?")
_VARIABLE_PREFIX, _LABEL_PREFIX = "FB_VAR_", "FB_LBL_"
_STRING_OR_COMMENT = re.compile(r""""[^"]*"|'.*|^\s*\..*""")
_DATA_STATEMENT = re.compile(r"\s*DA(?:TA\b|T?\.)", re.I)
_FLOAT_SIZE = 6
_SUFFIXES = (".bas", ".fb", ".fbas")


def has_line_labels(labels: Mapping[str, int]) -> bool:
    """Return whether `labels` are those of a FastBasic program."""
    return "BYTECODE_START" in labels and any(map(_LINE_LABEL.fullmatch, labels))


def import_fastbasic(context: ImportContext) -> Program:
    """Return the program that the labels of `context` describe."""
    labels = context.labels
    start = labels["BYTECODE_START"]
    line_starts = sorted(
        (address, int(match[1])) for name, address in labels.items() if (match := _LINE_LABEL.fullmatch(name))
    )
    end = _find_code_end(context, start, line_starts[-1][0])
    # Of several lines at one address, only the last has code.
    line_numbers = {address: line_number for address, line_number in line_starts if start <= address < end}
    path = context.reject_edited_source(_find_source(context))
    lines = [_STRING_OR_COMMENT.sub("", line) for line in context.read_source(path)] if path else []
    image, text = build_memory_image(context.segments), "\n".join(lines).upper()
    spans = [
        SourceSpan(
            first,
            last - first,
            Location(str(path), line_numbers[first]),
            not _DATA_STATEMENT.match(lines[line_numbers[first] - 1]),
            data=image[first:last],
        )
        for first, last in pairwise([*line_numbers, end])
        if 0 < line_numbers[first] <= len(lines)
    ]
    own_labels = _select_by_prefix(labels, _LABEL_PREFIX)
    procedures = {
        address: name
        for name, address in own_labels.items()
        if re.search(rf"\bPR(?:OC\s|O?\.)\s*{re.escape(name)}\b", text)
    }
    names = dict(sorted(({start: "MAIN"} | procedures).items()))
    routines = [RoutineInfo(names[first], first, last) for first, last in pairwise([*names, end]) if first < last]
    runtime_labels = {name: address for name, address in labels.items() if not name.startswith(("__", "@", "TOK_"))}
    if interpreter := _find_interpreter(labels):
        runtime_labels["(INTERPRETER)"] = interpreter.fetch_address + Mode.ABSOLUTE.size
    return Program(
        context.data,
        symbols=CaseInsensitiveMap(
            [*((name, labels[name]) for name in labels if not _LINE_LABEL.fullmatch(name)), *own_labels.items()]
        ),
        variables=_collect_variables(labels, text),
        routines=(*routines, *list_runtime_routines(_list_runtime_ranges(labels), [range(start, end)], runtime_labels)),
        spans=tuple(spans),
        is_high_level=True,
        interpreter=interpreter,
    )


def _select_by_prefix(labels: Mapping[str, int], prefix: str) -> dict[str, int]:
    return {name.removeprefix(prefix): address for name, address in labels.items() if name.startswith(prefix)}


def _get_segment_range(labels: Mapping[str, int], name: str) -> range:
    start = labels.get(f"__{name}_RUN__", 0)
    return range(start, start + labels.get(f"__{name}_SIZE__", 0))


def _find_code_end(context: ImportContext, start: int, last_line_address: int) -> int:
    ranges = [_get_segment_range(context.labels, "BYTECODE")]
    ranges += [range(address, address + len(data)) for address, data in context.segments]
    return next((addresses.stop for addresses in ranges if start in addresses), last_line_address + 1)


def _list_runtime_ranges(labels: Mapping[str, int]) -> list[range]:
    return [_get_segment_range(labels, name) for name in ("RUNTIME", "INTERP", "CODE")]


def _find_interpreter(labels: Mapping[str, int]) -> Interpreter | None:
    if "NEXT_INSTRUCTION" not in labels or labels.get("INTERPRETER_CPTR") != labels["NEXT_INSTRUCTION"] + 1:
        return None
    return Interpreter(fetch_address=labels["NEXT_INSTRUCTION"], fall_through_address=labels["NEXT_INS_INCSP"])


def _find_source(context: ImportContext) -> Path | None:
    """The labels do not name the source. It has their file's stem, or is the only one that has all their names."""
    stem = context.info_path.stem
    if path := next(filter(None, (context.find_source(stem + suffix) for suffix in _SUFFIXES)), None):
        return path
    names = {*_select_by_prefix(context.labels, _VARIABLE_PREFIX), *_select_by_prefix(context.labels, _LABEL_PREFIX)}
    candidates = [
        path
        for path in context.info_path.parent.iterdir()
        if path.suffix.lower() in _SUFFIXES
        and names <= set(re.findall(r"\w+", " ".join(context.read_source(path)).upper()))
    ]
    if len(candidates) == 1:
        return candidates[0]
    context.report_missing_source(stem + _SUFFIXES[0])
    return None


def _collect_variables(labels: Mapping[str, int], text: str) -> CaseInsensitiveMap[VariableInfo]:
    """Return the variables in `labels`, typed by their use in the source `text`. Arrays and strings are pointers."""
    variables = {}
    for name, address in _select_by_prefix(labels, _VARIABLE_PREFIX).items():
        use = re.search(rf"\b{re.escape(name)}([$%]?\s*\(|[$%])", text)
        if use and use[1] == "%":
            variable = VariableInfo(address, 1, _FLOAT_SIZE)
        else:
            variable = VariableInfo(address, 2, signed=not use)
        variables[name] = variables[_VARIABLE_PREFIX + name] = variable
    return CaseInsensitiveMap(variables.items())
