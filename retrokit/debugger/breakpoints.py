"""Resolves the user's breakpoints and watchpoints to the trace scanner's stop conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from retrokit.debug_info.symbolizer import decode_instructions
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.parser import parse_expression
from retrokit.debugger.expression.scope import (
    EQUAL,
    GREATER,
    LESS,
    Bytecode,
    emit_binary_op,
    emit_constant,
    get_bank_number,
)
from retrokit.debugger.inspector import Inspector, MemoryRange
from retrokit.debugger.logpoints import parse_hit_condition, validate_log_message
from retrokit.debugger.source_map import SourceLine
from retrokit.debugger.structs import Trigger, VmInput, VmOp
from retrokit.debugger.trace_scanner import StopCondition, check_probe_capacity
from retrokit.machine.banks import format_bank
from retrokit.machine.state import CYCLES_PER_LINE
from retrokit.resources import is_library_source
from retrokit.system_symbols import load_system_symbols
from retrokit.trace.buffer import HANDLER_KINDS
from retrokit.trace.call_stack import BREAK

type BreakpointKind = Literal["break", "watch", "rwatch", "awatch"]

_CHECK_KEYWORD = "check"
BREAK_KEYWORDS = (*HANDLER_KINDS, "scanline", "brk", _CHECK_KEYWORD)

_LIBRARY_HANDLERS = {"vbi": "GAME.VERTICAL_BLANK", "dli": "GAME.BAND_INTERRUPT"}
# Assembly code that refers to one of these symbols is assumed to install its own handler.
_HANDLER_SYMBOLS = {"vbi": ("XITVBV", "VVBLKD"), "dli": ("VDSLST",)}
_WATCH_TRIGGERS = {"watch": Trigger.WRITE, "rwatch": Trigger.READ, "awatch": Trigger.ACCESS}


class BreakpointSpec(NamedTuple):
    """A breakpoint as the user wrote it, which can be resolved again after a rebuild."""

    kind: BreakpointKind
    target: str
    condition: str = ""
    hit_condition: str = ""  # see `logpoints.parse_hit_condition`
    log_message: str = ""  # makes it a logpoint, which does not stop

    @classmethod
    def parse(cls, kind: BreakpointKind, text: str) -> BreakpointSpec:
        """Split `text`, written `TARGET [if CONDITION]`, into a spec of `kind`."""
        target, *condition = re.split(r"(?:^|\s)if\b(?!.*:\d)", text, maxsplit=1, flags=re.IGNORECASE)
        if condition and not condition[0].strip():
            raise DebuggerError("expected a condition after `if`")
        return cls(kind, target.strip(), "".join(condition).strip())


@dataclass
class Breakpoint:
    """A resolved breakpoint or watchpoint. `number` is 0 for the temporary breakpoint of `until`."""

    spec: BreakpointSpec
    description: str
    stop_conditions: list[StopCondition]
    line: SourceLine | None = None
    memory_range: MemoryRange | None = None  # set only for a watchpoint
    number: int = 0
    is_enabled: bool = True
    hit_count: int = 0

    @property
    def title(self) -> str:
        noun = "Logpoint" if self.spec.log_message else "Watchpoint" if self.memory_range else "Breakpoint"
        return f"{noun} {self.number}"

    @property
    def code_addresses(self) -> list[int]:
        """The addresses of the instructions at which it stops."""
        return [condition.first for condition in self.stop_conditions if condition.trigger is Trigger.EXECUTE]

    @property
    def is_check(self) -> bool:
        return not self.stop_conditions

    def __str__(self) -> str:
        return f"{self.title} {self.description}{' if ' * bool(self.spec.condition)}{self.spec.condition}"


class BreakpointTable:
    """The numbered breakpoints and watchpoints of a session."""

    def __init__(self, inspector: Inspector) -> None:
        self._inspector = inspector
        self._by_number: dict[int, Breakpoint] = {}
        self.last_number = 0

    def __iter__(self) -> Iterator[Breakpoint]:
        return iter(list(self._by_number.values()))

    def __getitem__(self, number: int) -> Breakpoint:
        if number not in self._by_number:
            raise DebuggerError(f"there is no breakpoint {number}")
        return self._by_number[number]

    def add(self, spec: BreakpointSpec, number: int | None = None) -> Breakpoint:
        """Resolve `spec`, store it under `number` (by default the next unused one), and return the breakpoint."""
        added = self.resolve(spec)
        parse_hit_condition(spec.hit_condition)
        if added.is_check and (spec.hit_condition or spec.log_message):
            raise DebuggerError("`check` takes no hit count and no log message")
        validate_log_message(self._inspector, spec.log_message, next(iter(added.code_addresses), None))
        check_probe_capacity(
            [stop_condition for existing in (*self, added) for stop_condition in existing.stop_conditions]
        )
        added.number = number or self.last_number + 1
        self.last_number = max(self.last_number, added.number)
        self._by_number[added.number] = added
        return added

    def remove(self, number: int) -> None:
        """Delete the breakpoint `number`, or raise `DebuggerError` if there is none."""
        del self._by_number[self[number].number]

    def list_enabled(self) -> list[Breakpoint]:
        """Return the enabled breakpoints."""
        return [candidate for candidate in self if candidate.is_enabled]

    def resolve(self, spec: BreakpointSpec) -> Breakpoint:
        """Return an unnumbered breakpoint for `spec` without storing it. Raise `DebuggerError` if `spec` is invalid."""
        if spec.kind != "break":
            return self._resolve_watchpoint(spec)
        inspector, target = self._inspector, spec.target
        keyword, _, argument = target.lower().partition(" ")
        if keyword == "scanline":
            return self._resolve_scanline(spec, argument)
        if target.lower() in BREAK_KEYWORDS:
            return self._resolve_event(spec, keyword)
        if line := inspector.parse_source_line(target):
            return self._resolve_line(spec, line)
        if not target:
            spec = spec._replace(target=f"${inspector.atari.cpu.pc:04X}")
        return self._resolve_addresses(spec, self.resolve_entry_addresses(spec.target))

    def _compile_condition(self, spec: BreakpointSpec, address: int | None = None) -> Bytecode:
        scope = self._inspector.get_scope(address)
        return parse_expression(spec.condition, scope).value_bytecode if spec.condition else ()

    def _resolve_watchpoint(self, spec: BreakpointSpec) -> Breakpoint:
        memory_range, trigger = self._inspector.parse_memory_range(spec.target), _WATCH_TRIGGERS[spec.kind]
        stop_condition = StopCondition(
            trigger,
            memory_range.address,
            memory_range.last_address,
            self._compile_condition(spec),
            memory_range.is_multibyte,
            memory_range.term.bank,
        )
        access_description = {"watch": "writes to", "rwatch": "reads of", "awatch": "reads of and writes to"}[spec.kind]
        return Breakpoint(spec, f"on {access_description} {memory_range}", [stop_condition], memory_range=memory_range)

    def _resolve_scanline(self, spec: BreakpointSpec, text: str) -> Breakpoint:
        scanline_count = self._inspector.atari.core.frame_cycles // CYCLES_PER_LINE
        scanline = self._inspector.evaluate_text(text) if text.strip() else -1
        if not 0 <= scanline < scanline_count:
            raise DebuggerError(f"scanline must be between 0 and {scanline_count - 1}, got {text.strip() or 'nothing'}")
        stop_condition = StopCondition(Trigger.SCANLINE, scanline, scanline, self._compile_condition(spec))
        return Breakpoint(spec, f"at scanline {scanline}", [stop_condition])

    def _resolve_event(self, spec: BreakpointSpec, keyword: str) -> Breakpoint:
        if keyword == _CHECK_KEYWORD:
            if spec.condition:
                raise DebuggerError("`break check` takes no condition")
            return Breakpoint(spec, "on each finding of check", [])
        if keyword == "brk":
            stop_condition = StopCondition(Trigger.HANDLER, BREAK, BREAK, self._compile_condition(spec))
            return Breakpoint(spec, "before each BRK", [stop_condition])
        condition = self._compile_condition(spec)
        for start in self._find_excluded_handlers(keyword):
            condition = _emit_conjunction(
                emit_binary_op((VmOp.PUSH_INPUT, VmInput.PC), VmOp.COMPARE, emit_constant(start), LESS | GREATER),
                condition,
            )
        stop_condition = StopCondition(Trigger.HANDLER, HANDLER_KINDS[keyword], HANDLER_KINDS[keyword], condition)
        return Breakpoint(spec, f"at the program's {keyword.upper()} handler", [stop_condition])

    def _find_excluded_handlers(self, kind: str) -> list[int]:
        """Return the addresses of the game library's `kind` handler if the program also has its own."""
        routines = self._inspector.program.routines
        starts = [routine.start for routine in routines if routine.name.upper() == _LIBRARY_HANDLERS.get(kind)]
        return starts if starts and self._has_own_handler(kind) else []

    def _has_own_handler(self, kind: str) -> bool:
        program = self._inspector.program
        if any(routine.kind == kind for routine in program.routines):
            return True
        symbol_addresses = {load_system_symbols()[name].address for name in _HANDLER_SYMBOLS[kind]}
        own_spans = (span for span in program.spans if not is_library_source(span.location.path))
        return any(operand in symbol_addresses for _, operand in decode_instructions(own_spans))

    def _resolve_line(self, spec: BreakpointSpec, requested_line: SourceLine) -> Breakpoint:
        source_map = self._inspector.source_map
        line, starts = source_map.find_next_code_line(requested_line)
        stop_conditions = [self._make_execute_condition(address, line, spec) for address in dict.fromkeys(starts)]
        address_text = f"${starts[0]:04X}" if len(starts) == 1 else f"at {len(starts)} addresses"
        moved_note = "" if line == requested_line else f"; line {requested_line.number} has no code"
        return Breakpoint(
            spec, f"at {source_map.format_location(line)} ({address_text}{moved_note})", stop_conditions, line
        )

    def resolve_entry_addresses(self, target: str) -> list[int]:
        """Return the code addresses of `target`. QUICK compiles one copy of a routine for each calling context."""
        inspector, name = self._inspector, target.removeprefix(".").upper()
        copies = [
            candidate for candidate in inspector.program.routines if candidate.name.upper().partition("@")[0] == name
        ]
        routines = [candidate for candidate in copies if candidate.kind != "runtime"] or copies
        if not routines and name in inspector.program.variables:
            raise DebuggerError(f"{target} is a variable; `watch {target}` stops when it is written")
        starts = [routine.start + routine.prologue_size for routine in routines]
        return [*starts, *inspector.program.inlined_entries.get(name, ())] or [inspector.evaluate_address(target)]

    def _resolve_addresses(self, spec: BreakpointSpec, addresses: list[int]) -> Breakpoint:
        stop_conditions = [self._make_execute_condition(address, spec.target, spec) for address in addresses]
        inspector, address, bank = self._inspector, addresses[0], get_bank_number(stop_conditions[0].bank)
        if bank is None or bank == inspector.banks.get_bank(address):
            return Breakpoint(spec, f"at {inspector.format_code_address(address, spec.target)}", stop_conditions)
        name = "" if ":" in spec.target else f" ({spec.target})"
        return Breakpoint(spec, f"at {format_bank(bank)}:${address:04X}{name}", stop_conditions)

    def _make_execute_condition(self, address: int, owner: str | SourceLine, spec: BreakpointSpec) -> StopCondition:
        """Return a stop condition at `address`. In an overlay, it matches only while the code of `owner` is loaded."""
        condition = self._compile_condition(spec, address)
        for opcode_address, opcode in self._inspector.source_map.get_fingerprint(owner, address).items():
            opcode_test = emit_binary_op(
                (*emit_constant(opcode_address), VmOp.LOAD, 1), VmOp.COMPARE, emit_constant(opcode), EQUAL
            )
            condition = _emit_conjunction(opcode_test, condition)
        is_name = not isinstance(owner, str) or owner.removeprefix(".").replace("@", "").isidentifier()
        bank = self._inspector.find_bank(owner, address) if is_name else self._inspector.evaluate_bank(spec.target)
        return StopCondition(Trigger.EXECUTE, address, address, condition, bank=bank)


def _emit_conjunction(test: Bytecode, condition: Bytecode) -> Bytecode:
    return emit_binary_op(test, VmOp.MULTIPLY, condition) if condition else test
