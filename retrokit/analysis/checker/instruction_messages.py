"""Explains the violations of the rules for single instructions, which involve no second context."""

from collections.abc import Callable, Hashable

from retrokit.analysis.checker.arrays import get_array_map
from retrokit.analysis.checker.findings import Explanation, Note
from retrokit.analysis.checker.messages import NoteBuilder, Site
from retrokit.analysis.checker.state import CHACTL_INDEX, CHBASE_INDEX, VISIBLE_REGISTER_COUNT, Violation, ViolationKind
from retrokit.harness.atari import Atari
from retrokit.harness.video.display_list import decode_display_list
from retrokit.isa import Access
from retrokit.machine.state import COLBK, PRIOR
from retrokit.system_symbols import find_system_symbol

_COLPF0 = COLBK - 4
_DLI_BIT = 0x80
# The ANTIC modes in which the playfield shows a change of each register. Modes 0 and 1 are blank lines.
_MODES_BY_REGISTER = {
    _COLPF0: range(4, 15),
    _COLPF0 + 1: (2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15),
    _COLPF0 + 2: (2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15),
    _COLPF0 + 3: range(4, 8),
    COLBK: (0, 1, *range(4, 15)),
    PRIOR: range(2, 16),
    CHACTL_INDEX: range(2, 8),
    CHBASE_INDEX: range(2, 8),
}

# The explanation with a key that is equal for the violations of one fault, or None if there is no fault.
type _Result = tuple[Hashable, Explanation] | None


def _make_call_notes(builder: NoteBuilder, packed_site: int) -> list[Note]:
    site = Site.unpack(packed_site)
    if site.top_level_pc in (0, site.user_pc):
        return []
    return [Note(builder.resolver.get_location(site.top_level_pc), f"{builder.handler} gets there through this call")]


def _explain_array_access(violation: Violation, builder: NoteBuilder, atari: Atari) -> _Result:
    array_map, address = get_array_map(atari.program), violation.value_after
    access, is_write = array_map.accesses[violation.address], violation.kind == ViolationKind.ARRAY_WRITE
    array = min(access.arrays, key=lambda array: max(array.start - address, address - array.end + 1))
    if address < array.start:
        position = f"before the start of {array.name}"
    else:
        position = f"past the end of {array.name}" if address >= array.end else f"outside its half of {array.name}"
    message = (
        f"{builder.handler} {'writes' if is_write else 'reads'} {builder.resolver.format_variable(address)}, {position}"
    )
    error = builder.make_note(violation.handler_site, message)
    fix = "Check the index before the access, or make the array larger."
    is_warning = not (is_write and access.is_subscript)
    notes = (array_map.make_declaration_note(array),)
    return (str(error.location), array, is_write), Explanation("array-bounds", fix, error, notes, is_warning)


def _explain_code_store(violation: Violation, builder: NoteBuilder, _: Atari) -> _Result:
    error = builder.make_note(
        violation.handler_site, f"{builder.handler} overwrites code at ${violation.value_after:04X}"
    )
    note = builder.make_note(violation.other_site, "this is the code")
    fix = "Check the index or the pointer, or move the buffer away from the code."
    return str(error.location), Explanation("array-bounds", fix, error, (note,), is_warning=True)


def _explain_uninitialized(violation: Violation, builder: NoteBuilder, _: Atari) -> _Result:
    use = "uses an address" if violation.value_before else "branches on a value"
    variable = builder.resolver.format_variable(violation.value_after)
    error = builder.make_note(
        violation.handler_site, f"{builder.handler} {use} from {variable}, which nothing has written"
    )
    note = builder.make_note(violation.other_site, "it was read here")
    fix = "Initialize it at start-up. RAM is zero here, but after a DOS or a menu it holds their leftovers."
    return str(note.location), Explanation("uninitialized-read", fix, error, (note,), is_warning=True)


def _explain_stack_overflow(violation: Violation, builder: NoteBuilder, _: Atari) -> _Result:
    message = f"the stack overflows; {violation.value_before} of its 256 bytes were pushed here"
    error = builder.make_note(violation.other_site, message)
    notes = (
        builder.make_note(violation.handler_site, f"the stack pointer wraps here, in {builder.handler}"),
        *_make_call_notes(builder, violation.other_site),
    )
    fix = "Limit the recursion, match each push with a pull, and leave each subroutine by RTS instead of a jump."
    # Only the first overflow is reported, because it usually crashes the program.
    return None, Explanation("stack-overflow", fix, error, notes)


def _explain_os_entry(violation: Violation, builder: NoteBuilder, _: Atari) -> _Result:
    message = f"{builder.handler} enters the OS ROM at ${violation.value_after:04X}, which is not a documented entry"
    fix = "Use the jump table at $E450, CIO, or a vector. This address differs between revisions of the OS."
    error, notes = builder.make_note(violation.handler_site, message), _make_call_notes(builder, violation.handler_site)
    return violation.value_after, Explanation("undocumented-os-entry", fix, error, tuple(notes), is_warning=True)


def _explain_jitter(violation: Violation, builder: NoteBuilder, atari: Atari) -> _Result:
    scanline, register = divmod(violation.address, VISIBLE_REGISTER_COUNT)
    started = [instruction for instruction in decode_display_list(atari.core) if instruction.scanline <= scanline]
    if not started or started[-1].mode not in _MODES_BY_REGISTER.get(register, range(16)):
        return None
    symbol = find_system_symbol(violation.other_site, Access.WRITE)
    message = (
        f"the DLI changes {symbol[0] if symbol else 'a register'} inside the picture, "
        f"between cycles {violation.value_before} and {violation.value_after} of scanline {scanline}"
    )
    requests = [instruction.address for instruction in started if instruction.opcode & _DLI_BIT]
    notes = tuple(Note(builder.resolver.get_location(address), "this line requests it") for address in requests[-1:])
    error = builder.make_note(violation.handler_site, message)
    fix = "Load the values, store to WSYNC, and then store to the registers, which then change between scanlines."
    # One missing WSYNC affects every later store of the handler, whose address is in `interrupted_site`.
    return violation.interrupted_site, Explanation("dli-jitter", fix, error, notes, is_warning=True)


INSTRUCTION_EXPLAINERS: dict[int, Callable[[Violation, NoteBuilder, Atari], _Result]] = {
    ViolationKind.ARRAY_READ: _explain_array_access,
    ViolationKind.ARRAY_WRITE: _explain_array_access,
    ViolationKind.CODE_STORE: _explain_code_store,
    ViolationKind.UNINITIALIZED: _explain_uninitialized,
    ViolationKind.STACK_OVERFLOW: _explain_stack_overflow,
    ViolationKind.OS_ENTRY: _explain_os_entry,
    ViolationKind.JITTER: _explain_jitter,
}
