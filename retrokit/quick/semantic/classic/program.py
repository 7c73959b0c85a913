"""The whole-program rules of V2.0: the entry and exit code of MAIN and of handlers, and the memory map."""

from collections.abc import Iterable
from itertools import dropwhile
from typing import NamedTuple

from retrokit.quick.parser import ast
from retrokit.quick.semantic.classic.memory_commands import PULL_INSTRUCTIONS, PUSH_INSTRUCTIONS
from retrokit.quick.semantic.classic.operands import has_original_type
from retrokit.quick.semantic.classic.template import Template
from retrokit.quick.semantic.context import CheckContext
from retrokit.quick.semantic.runtime_library import RuntimeLibrary
from retrokit.quick.semantic.symbols import Routine, Variable, find_reachable_routines
from retrokit.quick.semantic.typed_tree import AssemblyBlock, Block, LabelDefinition, RoutineBody, Statement

_RUNTIME_CODE = range(0x4142, 0x4FFE)  # after V2.0's jump table, which programs patch
_PROGRAM_CODE = range(0x5000, 0xB000)
_VARIABLES = range(0xB080, 0xC000)
_BOOT_SCREEN_ADDRESS = 0xBC20
_MIN_DATA_SIZE = 0x100
_SCRATCH_ZERO_PAGE = range(0x85, 0xB2)
_USER_POINTERS = range(0xB6, 0xCB)  # for inline assembly; ZPULL must not restore them
_RUNTIME_ZERO_PAGE = {"POINTER": 0x80, "PEN": 0x82, "SIGN_MODE": 0x84, "INDEX": 0xFF}
_RUNTIME_ARRAYS = {"ARGUMENTS": 0xB000, "SAVED_ARGUMENTS": 0xB040, "SAVED_ZERO_PAGE": 0xB050}


class MemoryMap(NamedTuple):
    """The `ranges` for the allocator, as MEMORY would give them, and the range of the runtime's code, if separate."""

    ranges: list[range]
    runtime_range: range | None


def assign_addresses(variables: Iterable[Variable], runtime: RuntimeLibrary, ranges: list[range]) -> MemoryMap:
    """Give V2.0's addresses to `variables`, which are in declaration order, and to the variables of `runtime`.

    `ranges` are those of MEMORY. Any that are outside zero page replace V2.0's map.
    """
    has_own_map = any(span.start > 0xFF for span in ranges)
    for name, address in (_RUNTIME_ZERO_PAGE if has_own_map else _RUNTIME_ZERO_PAGE | _RUNTIME_ARRAYS).items():
        runtime.get_variable(name).preferred_address = address
    next_address, next_pointer = _VARIABLES.start, _USER_POINTERS.start
    for variable in variables:
        if variable.fixed_address:
            continue
        if variable.needs_zero_page:
            if next_pointer + variable.size <= _USER_POINTERS.stop:
                variable.preferred_address, next_pointer = next_pointer, next_pointer + variable.size
        elif not has_own_map and _is_original_variable(variable) and next_address + variable.size <= _VARIABLES.stop:
            variable.preferred_address, next_address = next_address, next_address + variable.size
    zero_page = [] if any(span.start <= 0xFF for span in ranges) else [_SCRATCH_ZERO_PAGE]
    if has_own_map:
        return MemoryMap(zero_page, None)
    data_end = _BOOT_SCREEN_ADDRESS if next_address + _MIN_DATA_SIZE <= _BOOT_SCREEN_ADDRESS else _VARIABLES.stop
    return MemoryMap([*zero_page, _PROGRAM_CODE, *filter(None, [range(next_address, data_end)])], _RUNTIME_CODE)


def _is_original_variable(variable: Variable) -> bool:
    return has_original_type(variable) and variable.alignment == 1 and variable.boundary > _VARIABLES.stop


def wrap_main(context: CheckContext, body: RoutineBody, *, has_original_map: bool) -> None:
    """Add the entry and exit code to `body`, which is that of MAIN. ENDMAIN waits for ever, so the screen stays."""
    assert context.routine
    if has_original_map:  # a screen that is opened later lies below the variables
        ramtop = Template(context).format_system("RAMTOP")
        body.statements[:0] = _build_code(context, f"lda #{_PROGRAM_CODE.stop >> 8}", f"sta {ramtop}")
    context.start_statement(context.routine.end_location)
    body.epilogue.extend(_build_code(context, "@WAIT:", "jmp @WAIT"))


def protect_handler(context: CheckContext, source: ast.Block, bodies: dict[Routine, RoutineBody]) -> None:
    """Make the handler of `context`, whose statements are `source`, preserve the state that V2.0 leaves to it.

    That is the SIGN mode and, for a DLI, the registers and the decimal flag. A handler gets only the code that it
    needs, because its colour changes are timed from its entry.
    """
    assert context.routine
    body, reachable = bodies[context.routine], find_reachable_routines([context.routine])
    sets_sign_mode = any("sign mode" in routine.references.features for routine in reachable)
    if sets_sign_mode:
        with context.capture_block() as block:
            template = Template(context)
            template.emit(f"lda {template.format_runtime('SIGN_MODE')}", "pha")
            template.finish()
            template.emit("pla", f"sta {template.format_runtime('SIGN_MODE')}")
            template.finish()
        body.statements.insert(0, block[0])
        body.epilogue.append(block[1])
    if context.routine.kind != "dli":
        return
    if sets_sign_mode or not _has_own_register_saving(source):
        body.statements[:0] = _build_code(context, *PUSH_INSTRUCTIONS)
        body.epilogue.extend(_build_code(context, *PULL_INSTRUCTIONS))
    if any(_may_add(statement) for routine in reachable for statement in bodies[routine].statements):
        body.statements[:0] = _build_code(context, "cld")


def _has_own_register_saving(source: ast.Block) -> bool:
    """Return whether the handler `source` starts with PUSH or machine code, or does nothing but SYNC."""
    names = (statement.name if isinstance(statement, ast.Command) else "" for statement in source)
    return next(dropwhile(lambda name: name == "SYNC", names), "PUSH") in ("PUSH", "INLINE")


def _may_add(statement: Statement) -> bool:
    return not isinstance(statement, AssemblyBlock | LabelDefinition) or (
        isinstance(statement, AssemblyBlock) and bool(statement.mnemonics & {"adc", "sbc", "jsr"})
    )


def _build_code(context: CheckContext, *instructions: str) -> Block:
    with context.capture_block() as block:
        template = Template(context)
        template.emit(*instructions)
        template.finish()
    return block
