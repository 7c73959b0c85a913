"""The DAP breakpoint requests. Each replaces a complete list of one kind, and can arrive before `launch`."""

from collections.abc import Iterator

from retrokit.debugger.breakpoints import BreakpointKind, BreakpointSpec
from retrokit.debugger.dap.locations import (
    ClientNumbering,
    format_memory_reference,
    get_source_path,
    parse_memory_reference,
)
from retrokit.debugger.dap.transport import JsonBody
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.session import Session
from retrokit.formats.json_object import JsonObject

EXCEPTION_FILTERS = [
    {"filter": "check", "label": "Interrupt faults", "description": "Stop at each finding of retrokit check"},
    {"filter": "vbi", "label": "VBI handler", "supportsCondition": True},
    {"filter": "dli", "label": "DLI handler", "supportsCondition": True},
    {"filter": "brk", "label": "BRK instruction", "supportsCondition": True},
]
ACCESS_TYPES: dict[str, BreakpointKind] = {"write": "watch", "read": "rwatch", "readWrite": "awatch"}
BREAKPOINT_REQUESTS = (
    "setBreakpoints",
    "setFunctionBreakpoints",
    "setExceptionBreakpoints",
    "setInstructionBreakpoints",
    "setDataBreakpoints",
)


class EditorBreakpoints:
    """Synchronizes the client's breakpoint lists with a session."""

    def __init__(self, numbering: ClientNumbering) -> None:
        self._numbering = numbering
        self._session: Session | None = None
        self._spec_lists: dict[tuple[str, str], dict[int, BreakpointSpec]] = {}
        self._last_number = 0

    def replace_list(self, command: str, arguments: JsonObject) -> JsonBody:
        """Handle `command`, one of BREAKPOINT_REQUESTS, with `arguments`, and return the response body."""
        path = get_source_path(arguments) if command == "setBreakpoints" else ""
        specs = list(self._parse_specs(command, arguments, path))
        old_specs = self._spec_lists.pop((command, path), {})
        if self._session:
            for existing in self._session.breakpoints:
                if existing.number in old_specs:
                    self._session.breakpoints.remove(existing.number)
            self._last_number = max(self._last_number, self._session.breakpoints.last_number)
        new_specs = self._spec_lists[command, path] = dict(enumerate(specs, self._last_number + 1))
        self._last_number += len(new_specs)
        return {"breakpoints": [self._add_breakpoint(number, spec) for number, spec in new_specs.items()]}

    def attach_session(self, session: Session) -> list[JsonBody]:
        """Set the breakpoints that arrived before `session` existed, and return their new DAP states."""
        self._session = session
        return [
            self._add_breakpoint(number, spec) for specs in self._spec_lists.values() for number, spec in specs.items()
        ]

    def _add_breakpoint(self, number: int, spec: BreakpointSpec) -> JsonBody:
        if not self._session:
            return {"id": number, "verified": False, "reason": "pending", "message": "The program is not built yet"}
        self._session.breakpoints.last_number = self._last_number
        try:
            added = self._session.breakpoints.add(spec, number)
        except DebuggerError as error:
            return {"id": number, "verified": False, "reason": "failed", "message": str(error)}
        return {"id": number, "verified": True} | (self._numbering.encode_location(added.line) if added.line else {})

    def _parse_specs(self, command: str, arguments: JsonObject, path: str) -> Iterator[BreakpointSpec]:
        items = arguments.get_objects("filterOptions" if command == "setExceptionBreakpoints" else "breakpoints")
        yield from (BreakpointSpec("break", name) for name in arguments.get_list("filters", str))
        for item in items or [JsonObject({"line": line}, DebuggerError) for line in arguments.get_list("lines", int)]:
            kind: BreakpointKind = "break"
            match command:
                case "setBreakpoints":
                    target = f"{path}:{self._numbering.from_client_line(item.get('line', int))}"
                case "setFunctionBreakpoints":
                    target = item.get("name", str)
                case "setExceptionBreakpoints":
                    target = item.get("filterId", str)
                case "setInstructionBreakpoints":
                    target = format_memory_reference(parse_memory_reference(item, "instructionReference"))
                case _:
                    target = item.get("dataId", str)
                    kind = ACCESS_TYPES.get(item.get("accessType", str, "write"), "watch")
            options = (item.get(name, str, "").strip() for name in ("condition", "hitCondition", "logMessage"))
            yield BreakpointSpec(kind, target.strip(), *options)
