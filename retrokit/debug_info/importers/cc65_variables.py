"""Derives the variables of a cc65 link, with their sizes and types."""

from bisect import bisect_right
from functools import cache, cached_property
from pathlib import Path

from retrokit.debug_info.importers.c_declarations import CDeclarations
from retrokit.debug_info.importers.cc65_frames import FunctionFrame
from retrokit.debug_info.importers.cc65_link import CODE_SEGMENTS, GENERATED_LABEL, Link
from retrokit.debug_info.importers.dbg_file import Record
from retrokit.debug_info.importers.program_parts import (
    ADDRESS_SPACE_SIZE,
    ElementType,
    create_variable,
)
from retrokit.program import VariableInfo

# The encoded type of a data directive is an array: $80, the element count, and the element's kind and size.
_ELEMENT_SIZE_MASK = 0x07


class VariableReader:
    """Reads the variables of `link`. Sizes follow from the distances between labels, and types from the source."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self.get_declarations = cache(self._parse_declarations)

    def collect_variables(self) -> dict[str, VariableInfo]:
        """Return the variables with a fixed address. A C variable also appears under its assembly name."""
        variables = {}
        function_symbols = {scope["sym"] for scope in self._link.scopes.values() if "sym" in scope}
        labels = [
            symbol
            for symbol in self._link.labels
            if symbol["id"] not in function_symbols
            and not self._link.is_library_symbol(symbol)
            and symbol.get_number("val") < ADDRESS_SPACE_SIZE
            and not GENERATED_LABEL.fullmatch(symbol["name"])
        ]
        for symbol in labels:
            name, module_id = self._link.get_qualified_name(symbol), self._link.get_module_id(symbol)
            prefix = self._link.get_module_prefix(symbol)
            if module_id in self._link.c_file_ids_by_module and "." not in name:
                c_name = name.removeprefix("_")
                element_type = self.get_declarations(module_id).global_types.get(c_name)
                variable = create_variable(symbol.get_number("val"), self._measure_size(symbol), element_type)
                variables[prefix + c_name] = variables[prefix + name] = variable
            elif assembly_variable := self._create_assembly_variable(symbol):
                variables[prefix + name] = assembly_variable
        for scope_id, frame in self.frames.items():
            variables |= self._collect_static_locals(scope_id, frame)
        return variables

    @cached_property
    def frames(self) -> dict[int, FunctionFrame]:
        """The frame of each C function of the user, by scope ID."""
        frames = {}
        for scope_id, routine in self._link.procedures.items():
            module_id = self._link.scopes[scope_id].get_number("mod")
            if module_id in self._link.c_file_ids_by_module:
                types = self.get_declarations(module_id).find_local_types(routine.name)
                frames[scope_id] = FunctionFrame(routine, {}, {}, types)
        for local in self._link.records["csym"].values():
            if (frame := frames.get(local.get_number("scope"))) and local["sc"] in ("auto", "reg"):
                offsets = frame.stack_offsets if local["sc"] == "auto" else frame.register_offsets
                offsets[local["name"]] = local.get_number("offs", 0)
        return frames

    def _parse_declarations(self, module_id: int) -> CDeclarations:
        def read_text(path: Path | None) -> str:
            return "\n".join(self._link.context.read_source(path)) if path else ""

        files = [file for file in self._link.records["file"].values() if module_id in file.get_ids("mod")]
        headers = [
            self._link.context.find_source(file["name"]) for file in files if file["name"].lower().endswith(".h")
        ]
        return CDeclarations(
            read_text(self._link.get_path(self._link.c_file_ids_by_module[module_id])), map(read_text, headers)
        )

    @cached_property
    def _spans_by_start(self) -> dict[tuple[int, int], Record]:
        """The shortest span that starts at each segment ID and address."""
        spans = sorted(self._link.spans.values(), key=lambda span: (-span.get_number("size"), "type" in span))
        return {(span.get_number("seg"), self._link.get_range(span).start): span for span in spans}

    @cached_property
    def _boundaries(self) -> dict[int, list[int]]:
        """For each segment ID, the sorted addresses of its labels and of the end of each module's part."""
        boundaries: dict[int, set[int]] = {segment_id: set() for segment_id in self._link.segments}
        for symbol in self._link.labels:
            boundaries[symbol.get_number("seg")].add(symbol.get_number("val"))
        for scope in (scope for scope in self._link.scopes.values() if "parent" not in scope):
            for span in (self._link.spans[span_id] for span_id in scope.get_ids("span")):
                boundaries[span.get_number("seg")].add(self._link.get_range(span).stop)
        return {segment_id: sorted(addresses) for segment_id, addresses in boundaries.items()}

    def _measure_size(self, symbol: Record) -> int:
        address, boundaries = symbol.get_number("val"), self._boundaries[symbol.get_number("seg")]
        index = bisect_right(boundaries, address)
        return boundaries[index] - address if index < len(boundaries) else 1

    def _create_assembly_variable(self, symbol: Record) -> VariableInfo | None:
        """Return the variable at the label `symbol` if a data directive or uninitialized storage follows it."""
        address, segment_id = symbol.get_number("val"), symbol.get_number("seg")
        span = self._spans_by_start.get((segment_id, address))
        if span is None:
            return None
        size = span.get_number("size")
        if "type" in span:
            width = (
                bytes.fromhex(self._link.records["type"][span.get_number("type")]["val"])[-1] & _ELEMENT_SIZE_MASK
            ) + 1
            size = self._measure_size(symbol)
            return create_variable(address, size, ElementType(width, is_array=size > width))
        if self._link.segments[segment_id]["type"] == "ro" or self._link.segments[segment_id]["name"] in CODE_SEGMENTS:
            return None
        if segment_id in self._link.contents and any(self._link.get_bytes(span)):
            return None
        return create_variable(address, size, ElementType(1, is_array=True) if size > 2 else None)

    @cached_property
    def _storage_labels_by_scope(self) -> dict[int, list[Record]]:
        labels: dict[int, list[Record]] = {}
        for symbol in sorted(self._link.labels, key=lambda symbol: symbol["name"]):
            if "scope" in symbol and GENERATED_LABEL.fullmatch(symbol["name"]):
                scope_id = symbol.get_number("scope")
                routine = self._link.procedures.get(scope_id)
                if routine and not routine.start <= symbol.get_number("val") <= routine.end:
                    labels.setdefault(scope_id, []).append(symbol)
        return labels

    def _collect_static_locals(self, scope_id: int, frame: FunctionFrame) -> dict[str, VariableInfo]:
        """Static locals have only numbered labels. If the counts agree, these are in the order of the declarations."""
        names = [name for name in frame.types if name not in frame.stack_offsets | frame.register_offsets]
        labels = self._storage_labels_by_scope.get(scope_id, [])
        return {
            f"{frame.routine.name}.{name}": create_variable(
                symbol.get_number("val"), self._measure_size(symbol), frame.types[name]
            )
            for name, symbol in (zip(names, labels, strict=True) if len(names) == len(labels) else ())
        }
