"""The rule `array-bounds`: indexed accesses outside their array, and indexed stores into code."""

from retrokit.analysis.checker.compiled.violations import pack_site, report_instruction
from retrokit.analysis.checker.state import IS_CODE_BYTE, CheckerState, ExecutionContext, ViolationKind
from retrokit.isa import Mode
from retrokit.jit.decorators import cold, inline, to_int64
from retrokit.jit.intrinsics import unlikely
from retrokit.machine.state import TraceEntry
from retrokit.trace.opcode_tables import IS_DIRECT, IS_READ, IS_WRITE, MODES


@cold
def _report_array_access(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    bounds = state.array_bounds[entry.pc]
    if entry.operand == bounds.operand:  # otherwise the code has been modified or replaced
        kind = ViolationKind.ARRAY_WRITE.value if IS_WRITE[entry.opcode] else ViolationKind.ARRAY_READ.value
        report_instruction(state, context, entry, kind).value_after = entry.address
        bounds.excluded_size = 0


@cold
def _report_code_store(state: CheckerState, context: ExecutionContext, entry: TraceEntry) -> None:
    """A store whose base address is in code modifies it on purpose, and one of the assembled value installs it."""
    is_absolute = MODES[entry.opcode] != Mode.INDIRECT_X and MODES[entry.opcode] != Mode.INDIRECT_Y
    is_intended = is_absolute and state.code_bytes[entry.operand] != 0
    assembled_value = state.code_bytes[entry.address] - IS_CODE_BYTE
    if not is_intended and entry.previous_value == assembled_value and entry.value != assembled_value:
        violation = report_instruction(state, context, entry, ViolationKind.CODE_STORE.value)
        violation.value_after = entry.address
        violation.other_site = pack_site(context, entry) >> 48 << 48 | to_int64(entry.address) * 0x10001


@inline
def check_bounds(state: CheckerState, context: ExecutionContext, entry: TraceEntry, opcode: int) -> None:
    """Report `entry`, of `opcode`, if it is an indexed access outside its array or an indexed store into code."""
    if (IS_READ[opcode] or IS_WRITE[opcode]) and MODES[opcode] >= Mode.ZERO_PAGE and not IS_DIRECT[opcode]:
        bounds = state.array_bounds[entry.pc]
        if unlikely(to_int64(entry.address) - to_int64(bounds.end) & 0xFFFF < bounds.excluded_size):
            _report_array_access(state, context, entry)
        if IS_WRITE[opcode] and unlikely(state.code_bytes[entry.address] != 0):
            _report_code_store(state, context, entry)
