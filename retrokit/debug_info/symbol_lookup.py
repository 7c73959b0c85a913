"""Resolves names to addresses. The program's symbols take precedence over the system's."""

from retrokit.errors import format_suggestion
from retrokit.program import Program, VariableInfo
from retrokit.system_symbols import load_system_symbols


def resolve_variable(program: Program, name: str) -> VariableInfo:
    """Return the storage of `name` in `program`, or raise KeyError. A symbol with no declared size is one byte."""
    if name in program.variables:
        return program.variables[name]
    if name in program.symbols:
        return VariableInfo(program.symbols[name], 1)
    if name in load_system_symbols():
        return VariableInfo(load_system_symbols()[name].address, 1)
    routine = next(
        (routine for routine in program.routines if routine.name.upper() == name.upper().rpartition(".")[0]), None
    )
    if (
        routine
        and program.stack_frames
        and name.upper().rpartition(".")[2] in program.stack_frames.find_locals(routine.start)
    ):
        raise KeyError(f"{name} has no fixed address; a QUICK local gets one if the program uses ADR on it")
    hint = format_suggestion(name, [*program.symbols, *program.variables, *load_system_symbols()])
    hint = hint or ("" if program.symbols else "; the program has no labels")
    raise KeyError(f"there is no symbol {name}{hint}")


def resolve_code_address(program: Program, target: int | str) -> int:
    """Return the address of `target`: a routine or label of `program`, or an address.

    Routines take precedence, because a QUICK variable can have the same name as a routine. Raises KeyError for an
    unknown name and ValueError for an address out of range.
    """
    if isinstance(target, str):
        routine = next((routine for routine in program.routines if routine.name.upper() == target.upper()), None)
        target = routine.start if routine else resolve_variable(program, target).address
    if not 0 <= target <= 0xFFFF:
        raise ValueError(f"{target} is not an address between 0 and $FFFF")
    return target
