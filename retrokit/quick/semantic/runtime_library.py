"""Loads the runtime routines from asm/quick/runtime/, one for each file, and creates their working variables."""

from functools import cache

from retrokit.errors import Location
from retrokit.quick.semantic.inline_assembly import AssemblyNameResolver, scan_assembly
from retrokit.quick.semantic.symbols import Routine, Value, Variable, VariableOrigin
from retrokit.quick.semantic.typed_tree import Address, Const, RoutineBody
from retrokit.resources import ASM_DIRECTORY
from retrokit.source.diagnostics import DiagnosticCollector
from retrokit.system_symbols import load_system_symbols

_POINTER_NAMES = ("POINTER", "SOURCE", "TARGET", "HANDLER_POINTER")
_SCRATCH_SIZES = {
    "POINTER": 2,  # used by PEEK and POKE in a classic build
    "SOURCE": 2,
    "TARGET": 2,
    "COUNT": 2,
    "LEFT": 2,  # arithmetic has its own three, as it can run while the variables above are being set
    "RIGHT": 2,
    "REMAINDER": 2,
    "DIGITS": 8,
    "IO_STATE": 153,  # OS state that a handler saves around its own I/O
    "IO_SAVED": 1,
    "REGISTERS": 4,  # A, X, Y and P after CALL or INLINE
    # The rest belong to the original dialect.
    "ARGUMENTS": 12,
    "SAVED_ARGUMENTS": 12,  # by IPUSH
    "SAVED_ZERO_PAGE": 42,  # by ZPUSH
    "HANDLER_POINTER": 2,
    "INDEX": 1,
    "CHANNEL": 1,
}
_SHARED_SIZES = {"PEN": 1, "IO_DEPTH": 1, "MOUSE_LINES": 1, "SIGN_MODE": 1}  # all execution contexts share one copy


@cache
def load_system_constants() -> dict[str, int]:
    """Return the constants of asm/include/constants.asm by name."""
    lines = (
        line.partition(";")[0] for line in (ASM_DIRECTORY / "include" / "constants.asm").read_text("utf-8").splitlines()
    )
    entries = (line.partition("=") for line in lines if "=" in line)
    return {name.strip(): int(value.strip().replace("$", "0x"), 0) for name, _, value in entries}


class RuntimeLibrary:
    """The runtime routines and variables of one build, each created on first use."""

    def __init__(self, diagnostics: DiagnosticCollector, location: Location) -> None:
        self._diagnostics = diagnostics
        self._location = location
        self.bodies: dict[Routine, RoutineBody] = {}
        self._routines: dict[str, Routine] = {}
        self._variables: dict[str, Variable] = {}

    def get_variable(self, name: str) -> Variable:
        """Return the runtime's working variable `name`, such as SOURCE."""
        if name not in self._variables:
            origin: VariableOrigin = "scratch" if name in _SCRATCH_SIZES else "hidden"
            size = (_SCRATCH_SIZES | _SHARED_SIZES)[name]
            variable = self._variables[name] = Variable(name, self._location, size if size <= 2 else 1, origin)
            if size > 2:
                variable.is_array, variable.length = True, size
            variable.is_volatile = variable.is_array or origin == "hidden"
            variable.needs_zero_page = name in _POINTER_NAMES
        return self._variables[name]

    def load_routine(self, name: str) -> Routine:
        """Return the runtime routine `name`, reading its file on first use."""
        if name not in self._routines:
            path = next((ASM_DIRECTORY / "quick" / "runtime").rglob(f"{name}.asm"))
            lines = [
                (text, Location(str(path), line_number))
                for line_number, text in enumerate(self._diagnostics.sources.read_lines(path), 1)
            ]
            routine = self._routines[name] = Routine(name, lines[0][1], lines[-1][1], "runtime")
            resolver = AssemblyNameResolver(
                self._resolve_value, lambda callee_name, _: self.load_routine(callee_name.lower())
            )
            self.bodies[routine] = RoutineBody([scan_assembly(routine.location, lines, resolver)], [])
        return self._routines[name]

    def _resolve_value(self, name: str, _: Location, __: bool) -> Value | None:
        if name in _SCRATCH_SIZES or name in _SHARED_SIZES:
            return Address(self.get_variable(name))
        if name in load_system_symbols():
            return Const(load_system_symbols()[name].address)
        return Const(load_system_constants()[name]) if name in load_system_constants() else None
