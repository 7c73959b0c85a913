"""The components of the assembler's state. Only `RelaxationState` and `ProgramMetadata` outlive a pass."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from retrokit.assembler import limits
from retrokit.errors import Location
from retrokit.program import RoutineInfo, VariableInfo
from retrokit.source.diagnostics import ExpansionFrame


@dataclass(slots=True)
class LocationCounter:
    """The addresses at which the next bytes and the next zero-page variable are allocated."""

    pc: int = 0  # the run address
    load_offset: int = 0  # the load address minus the run address
    has_load_address: bool = False  # `load_offset` was set by org, not by .proc or .local
    bank: int = 0
    zero_page_address: int = 0x80


class ExpansionStack:
    """The macro calls, includes and repeats being expanded, and the statement budget of the pass."""

    def __init__(self, abort_build: Callable[[str], NoReturn]) -> None:
        self._abort_build = abort_build
        self.depth = 0  # unlike `frames`, includes conditionals and single-line repeats
        self.frames: list[ExpansionFrame] = []
        self.callers: tuple[Location, ...] = ()  # macro calls only, outermost first
        self.repeat_index: int | None = None  # of the innermost repeat
        self.remaining_budget = limits.MAX_STATEMENT_COUNT

    def consume_budget(self, statement_count: int) -> None:
        """Subtract `statement_count` from the budget, and abort the build if the budget is exhausted."""
        self.remaining_budget -= statement_count
        if self.remaining_budget < 0:
            self._abort_build(
                "macros, repeats and includes expand to more than the limit of "
                f"{limits.MAX_STATEMENT_COUNT:,} statements"
            )

    def push(self, frame: ExpansionFrame | None, statement_count: int) -> None:
        """Enter a block of `statement_count` statements. `frame`, if given, describes the block in diagnostics."""
        self.consume_budget(statement_count)
        if self.depth >= limits.MAX_NESTING_DEPTH:
            self._abort_build(
                f"macros, repeats, includes and conditionals nest deeper than the limit of {limits.MAX_NESTING_DEPTH:,}"
            )
        self.depth += 1
        if frame:
            self.frames.append(frame)

    def pop(self, frame: ExpansionFrame | None) -> None:
        """Leave the block that `push` entered with `frame`."""
        self.depth -= 1
        if frame:
            self.frames.pop()


class RelaxationState:
    """Forces an oscillating layout to converge: once `is_monotonic` is set, a long encoding never shrinks again.

    A site is an instruction that has a short and a long encoding. Sites are numbered in execution order.
    """

    def __init__(self) -> None:
        self.is_monotonic = False
        self.long_sites: set[int] = set()
        self._site_index = 0

    def begin_pass(self) -> None:
        """Restart the numbering of sites."""
        self._site_index = 0

    def relax_instruction(self, needs_long_form: bool) -> bool:
        """Return whether the next site is long: if `needs_long_form` is true, or was in an earlier monotonic pass."""
        self._site_index += 1
        if needs_long_form:
            self.long_sites.add(self._site_index)
        return self._site_index in self.long_sites


class OpenBlock(NamedTuple):
    """A `.proc`, `.local`, `.pages`, `#if` or `#while` whose closing directive has not been reached."""

    kind: str
    location: Location
    close: Callable[[], None]
    begin_else: Callable[[], None] | None = None  # None if #else is not allowed


@dataclass(slots=True)
class PassState:
    """The state that directives and pseudo-instructions carry from line to line within one pass."""

    options: set[str] = field(default_factory=lambda: {"h", "o"})  # the enabled letters of opt
    last_label: str = ""
    anonymous_label_count: int = 0
    serial_numbers: Counter[str] = field(default_factory=Counter)
    unsupported_errors: list[tuple[Location, str, str]] = field(default_factory=list)  # with message and error token
    open_blocks: list[OpenBlock] = field(default_factory=list)
    pending_variables: list[Callable[[], None]] = field(default_factory=list)  # each allocates one .var variable
    stack_frame_size: int = 0  # of the current procedure, if its parameters are on the software stack
    is_excluded: bool = False  # the current procedure is unreferenced, and the build excludes such procedures
    named_segments: dict[str, tuple[int, int]] = field(default_factory=dict)  # the next address and the end address
    leave_segment: Callable[[], None] | None = None
    register_constants: dict[str, int] = field(default_factory=dict)  # loaded by mva and the other moves
    register_constants_pc: int = -1  # with opt r+, the address at which `register_constants` is still valid
    untracked_move_pc: int = -1  # the address of a move whose constants later moves must not rely on
    is_move_tracked: bool = False  # later moves may rely on the constants of the current move

    def allocate_serial_number(self, kind: str) -> int:
        """Return the next number, starting from 0, for naming an anonymous construct of `kind`."""
        serial_number = self.serial_numbers[kind]
        self.serial_numbers[kind] = serial_number + 1
        return serial_number


@dataclass(slots=True)
class ProgramMetadata:
    """The debug information and the `.print` output that the final pass records."""

    routines: list[RoutineInfo] = field(default_factory=list)
    variables: dict[str, VariableInfo] = field(default_factory=dict)
    printed_lines: list[str] = field(default_factory=list)
