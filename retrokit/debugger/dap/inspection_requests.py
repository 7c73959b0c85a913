"""The DAP requests that inspect a stopped program: stack, variables, memory and disassembly."""

import base64
import binascii
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from retrokit.debugger.call_stack import StackFrame
from retrokit.debugger.dap.breakpoints import ACCESS_TYPES
from retrokit.debugger.dap.locations import (
    ClientNumbering,
    format_memory_reference,
    get_source_path,
    parse_memory_reference,
)
from retrokit.debugger.dap.transport import JsonBody
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import FLAG_BITS, REGISTER_NAMES, ExpressionScope
from retrokit.debugger.session import Session
from retrokit.debugger.views.disassembly import format_instruction, iter_instructions, read_preceding_instructions
from retrokit.debugger.views.hardware import CHIP_NAMES, iter_chip_registers
from retrokit.debugger.views.messages import format_beam_position
from retrokit.formats.json_object import JsonObject

_PREVIEW_ELEMENT_COUNT = 8
_MAX_INSTRUCTION_COUNT = 0x2000


class _VariableContainer(NamedTuple):
    """The target of a `variablesReference`. Each child's name maps to an expression or a complete DAP variable."""

    scope: ExpressionScope
    get_children: Callable[[], dict[str, str | JsonBody]]


class InspectionHandler:
    """Handles inspection requests for one stop. Its frame IDs and variable references are invalid afterwards."""

    def __init__(self, session: Session, numbering: ClientNumbering) -> None:
        self._session, self._inspector, self._numbering = session, session.inspector, numbering
        self._containers: list[_VariableContainer] = []
        self.handlers: dict[str, Callable[[JsonObject], JsonBody]] = {
            "stackTrace": self._on_stack_trace,
            "scopes": self._on_scopes,
            "variables": self._on_variables,
            "setVariable": lambda arguments: self._assign_variable(*self._get_child_expression(arguments), arguments),
            "setExpression": lambda arguments: self._assign_variable(
                arguments.get("expression", str), self._get_scope(arguments), arguments
            ),
            "dataBreakpointInfo": self._on_data_breakpoint_info,
            "breakpointLocations": self._on_breakpoint_locations,
            "readMemory": self._on_read_memory,
            "writeMemory": self._on_write_memory,
            "disassemble": self._on_disassemble,
        }

    def evaluate(self, arguments: JsonObject) -> JsonBody:
        """Return the response body for an `evaluate` request with `arguments`."""
        variable = self._make_variable(arguments.get("expression", str), self._get_scope(arguments))
        return {"result": variable.pop("value"), **variable}

    def _iter_stack_rows(self) -> Iterator[tuple[StackFrame, str]]:
        """Yield each frame with an empty label, and an additional labelled row for each interrupt."""
        frames = self._session.get_call_stack()
        for index, frame in enumerate(frames):
            yield frame, ""
            if frame.interrupt:
                beam = format_beam_position(self._session.atari, frame.interrupt.cycle)
                yield frames[index + 1], f"{frame.interrupt.name} at {beam}"

    def _on_stack_trace(self, arguments: JsonObject) -> JsonBody:
        rows = []
        for frame_id, (frame, label) in enumerate(self._iter_stack_rows(), 1):
            row: JsonBody = {"id": frame_id, "name": label or frame.name, "line": 0, "column": 0}
            if label:
                row["presentationHint"] = "label"
            elif frame.line:
                row |= self._numbering.encode_location(frame.line) | {"column": self._numbering.first_column}
            else:
                row["presentationHint"] = "subtle"
            rows.append(row | {"instructionPointerReference": format_memory_reference(frame.pc)})
        requested_rows = rows[max(arguments.get("startFrame", int, 0), 0) :]
        return {
            "stackFrames": requested_rows[: max(arguments.get("levels", int, 0), 0) or None],
            "totalFrames": len(rows),
        }

    def _get_scope(self, arguments: JsonObject) -> ExpressionScope:
        if not (frame_id := arguments.get("frameId", int, 0)):
            return self._inspector.get_scope()
        if not (row := dict(enumerate(self._iter_stack_rows(), 1)).get(frame_id)):
            raise DebuggerError(f"there is no stack frame {frame_id}")
        return self._inspector.get_frame_scope(row[0].depth)

    def _register_container(self, scope: ExpressionScope, get_children: Callable[[], dict[str, str | JsonBody]]) -> int:
        self._containers.append(_VariableContainer(scope, get_children))
        return len(self._containers)

    def _on_scopes(self, arguments: JsonObject) -> JsonBody:
        scope = self._get_scope(arguments)
        global_scope = scope._replace(routine=None)
        register_expressions = {name.upper(): f"@{name}" for name in REGISTER_NAMES} | {
            f"flag {name.upper()}": f"@{name}" for name in FLAG_BITS
        }
        register_expressions |= {name: f"@{name}" for name in ("frame", "scanline", "cycle")}
        references = {
            "Locals": self._register_container(scope, lambda: {name: name for name in scope.list_locals()}),
            "Globals": self._register_container(
                global_scope, lambda: {name: name for name in global_scope.list_globals()}
            ),
            "Registers": self._register_container(scope, lambda: dict(register_expressions)),
            "Chips": self._register_container(
                scope, lambda: {chip.upper(): self._make_chip_variable(chip, scope) for chip in CHIP_NAMES}
            ),
        }
        hints = {"Locals": {"presentationHint": "locals"}, "Registers": {"presentationHint": "registers"}}
        return {
            "scopes": [
                {"name": name, "variablesReference": reference, "expensive": False, **hints.get(name, {})}
                for name, reference in references.items()
            ]
        }

    def _make_chip_variable(self, chip: str, scope: ExpressionScope) -> JsonBody:
        def list_registers() -> dict[str, str | JsonBody]:
            read_only_fields = {"variablesReference": 0, "presentationHint": {"attributes": ["readOnly"]}}
            return {
                name: {"value": value, **read_only_fields}
                for name, value in iter_chip_registers(self._session.atari.core, chip)
            }

        return {"value": "", "variablesReference": self._register_container(scope, list_registers)}

    def _make_variable(self, text: str, scope: ExpressionScope) -> JsonBody:
        term = self._inspector.parse_term(text, scope)
        variable: JsonBody = {
            "value": self._inspector.format_value(term, _PREVIEW_ELEMENT_COUNT),
            "variablesReference": 0,
        }
        if term.storage:
            variable["memoryReference"] = format_memory_reference(self._inspector.get_storage_address(term))
        if term.fields and not term.record_dimension_count:
            children: dict[str, str | JsonBody] = {name: f"{text}.{name}" for name, _ in term.fields}
            variable["variablesReference"] = self._register_container(scope, lambda: children)
        elif length := self._inspector.count_rows(term):
            elements_reference = self._register_container(
                scope, lambda: {f"[{index}]": f"{text}[{index}]" for index in range(length)}
            )
            variable |= {"variablesReference": elements_reference, "indexedVariables": length}
        return variable

    def _get_container(self, arguments: JsonObject) -> _VariableContainer:
        reference = arguments.get("variablesReference", int)
        if not 1 <= reference <= len(self._containers):
            raise DebuggerError(f"variablesReference {reference} is not valid at this stop")
        return self._containers[reference - 1]

    def _on_variables(self, arguments: JsonObject) -> JsonBody:
        scope, get_children = self._get_container(arguments)
        kind_filter = arguments.get("filter", str, "")
        items = [
            item for item in get_children().items() if kind_filter in ("", "indexed" if item[0][0] == "[" else "named")
        ]
        start, count = (max(arguments.get(name, int, 0), 0) for name in ("start", "count"))
        return {
            "variables": [
                {
                    "name": name,
                    **(
                        {"evaluateName": child, **self._make_variable(child, scope)}
                        if isinstance(child, str)
                        else child
                    ),
                }
                for name, child in items[start:][: count or None]
            ]
        }

    def _get_child_expression(self, arguments: JsonObject) -> tuple[str, ExpressionScope]:
        (scope, get_children), name = self._get_container(arguments), arguments.get("name", str)
        if not isinstance(child := get_children().get(name), str):
            raise DebuggerError(f"{name} is not a variable")
        return child, scope

    def _assign_variable(self, text: str, scope: ExpressionScope, arguments: JsonObject) -> JsonBody:
        """Assign to `text`. The client pre-fills the displayed value, so a trailing ` ($05)` is ignored."""
        value = arguments.get("value", str).partition(" ($")[0]
        self._inspector.assign_values(
            self._inspector.parse_term(text, scope), [self._inspector.evaluate_text(value, scope)]
        )
        return self._make_variable(text, scope)

    def _on_data_breakpoint_info(self, arguments: JsonObject) -> JsonBody:
        try:
            is_child = arguments.get_optional("variablesReference", int)
            text, scope = (
                self._get_child_expression(arguments)
                if is_child
                else (arguments.get("name", str), self._get_scope(arguments))
            )
            memory_range = self._inspector.parse_memory_range(text, scope)
        except DebuggerError as error:
            return {"dataId": None, "description": str(error)}
        is_local = scope.routine and text.partition("[")[0].partition(".")[0].upper() in scope.list_locals()
        name = f"{scope.routine.name}.{text}" if scope.routine and is_local else text
        return {"dataId": name, "description": str(memory_range), "accessTypes": list(ACCESS_TYPES), "canPersist": True}

    def _on_breakpoint_locations(self, arguments: JsonObject) -> JsonBody:
        source_map, first_line = self._session.source_map, arguments.get("line", int)
        requested_lines = range(first_line, arguments.get("endLine", int, first_line) + 1)
        try:
            lines = source_map.list_code_lines(source_map.find_file(get_source_path(arguments)))
        except DebuggerError:
            lines = []
        return {
            "breakpoints": [
                {"line": line} for line in map(self._numbering.to_client_line, lines) if line in requested_lines
            ]
        }

    def _on_read_memory(self, arguments: JsonObject) -> JsonBody:
        requested_address, byte_count = parse_memory_reference(arguments), max(arguments.get("count", int), 0)
        address = max(requested_address, 0)
        size = max(min(requested_address + byte_count, 0x10000) - address, 0)
        data = self._session.atari.core.read_memory(address, size) if size else b""
        return {"address": format_memory_reference(address), "data": base64.b64encode(data).decode()}

    def _on_write_memory(self, arguments: JsonObject) -> JsonBody:
        try:
            data = base64.b64decode(arguments.get("data", str).encode(errors="replace"), validate=True)
        except binascii.Error as error:
            raise DebuggerError("data is not base64") from error
        self._inspector.write_memory(parse_memory_reference(arguments), data)
        return {"bytesWritten": len(data)}

    def _on_disassemble(self, arguments: JsonObject) -> JsonBody:
        """Return exactly `instructionCount` rows, as DAP requires, with invalid ones outside memory."""
        inspector, address = self._inspector, parse_memory_reference(arguments)
        offset, instruction_count = arguments.get("instructionOffset", int, 0), arguments.get("instructionCount", int)
        if not (
            0 <= address <= 0xFFFF
            and 0 <= instruction_count <= _MAX_INSTRUCTION_COUNT
            and abs(offset) <= _MAX_INSTRUCTION_COUNT
        ):
            raise DebuggerError(
                f"the address must be between 0 and $FFFF, and instructionCount and instructionOffset at most"
                f" {_MAX_INSTRUCTION_COUNT:,}; got {address}, {instruction_count} and {offset}"
            )
        preceding = read_preceding_instructions(inspector, address, -offset) if offset < 0 else []
        following = islice(iter_instructions(inspector, address), max(offset + instruction_count, 0))
        instructions = dict(enumerate([*preceding, *following], -len(preceding)))
        rows = []
        for index in range(offset, offset + instruction_count):
            if not (instruction := instructions.get(index)):
                rows.append({"address": "-1", "instruction": "", "presentationHint": "invalid"})
                continue
            row: JsonBody = {
                "address": format_memory_reference(instruction.address),
                "instructionBytes": instruction.data.hex(" ").upper(),
            }
            if label := inspector.symbolizer.find_exact_name(instruction.address):
                row["symbol"] = label
            if macro_stack := inspector.get_macro_stack(instruction.address):
                location = self._numbering.encode_location(macro_stack[-1])
                row |= {"location": location["source"], "line": location["line"]}
            rows.append(row | {"instruction": format_instruction(inspector, instruction)})
        return {"instructions": rows}
