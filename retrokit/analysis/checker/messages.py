"""Converts the violations of the compiled checker into messages and suggested fixes."""

from collections.abc import Callable
from typing import NamedTuple

from retrokit.analysis.checker.findings import Explanation, Note
from retrokit.analysis.checker.state import Violation, ViolationKind
from retrokit.analysis.locations import AddressResolver
from retrokit.resources import is_library_source
from retrokit.trace.buffer import DLI, IRQ, KIND_NAMES, VBI

_HANDLER_EXITS = {
    DLI: "a DLI ends with RTI",
    VBI: "a VBI that the OS calls ends with JMP XITVBV or JMP SYSVBV",
    IRQ: "an IRQ handler that the OS calls ends with PLA and RTI",
}


class Site(NamedTuple):
    """An instruction and the calls that led to it. An unknown address is 0."""

    pc: int
    user_pc: int  # equals `pc` in user code; in the OS or QUICK's runtime, the call from user code
    top_level_pc: int  # the outermost call, in the handler itself or in the main program
    overlay_set: int

    @classmethod
    def unpack(cls, packed_site: int) -> Site:
        """Return the site that compiled code has encoded as `packed_site`."""
        return cls(packed_site & 0xFFFF, packed_site >> 16 & 0xFFFF, packed_site >> 32 & 0xFFFF, packed_site >> 48)


class NoteBuilder:
    """Builds the notes of one violation. `handler`, `interrupted` and `variable` are phrases for its messages."""

    def __init__(self, violation: Violation, get_resolver: Callable[[int], AddressResolver]) -> None:
        self._violation, self._get_resolver = violation, get_resolver
        self.resolver = get_resolver(Site.unpack(violation.handler_site).overlay_set)
        self.handler = f"the {KIND_NAMES[violation.handler_kind]}"
        qualifier = "earlier " if violation.handler_kind == violation.interrupted_kind else ""
        self.interrupted = f"the {qualifier}{KIND_NAMES[violation.interrupted_kind]}"
        self.variable = self.resolver.format_variable(violation.address)

    @property
    def is_in_library(self) -> bool:
        """Whether the faulty instruction is in a bundled library routine that the user's handler has called."""
        site = Site.unpack(self._violation.handler_site)
        resolver = self._get_resolver(site.overlay_set)
        inner, outer = (resolver.get_location(pc).location for pc in (site.user_pc, site.top_level_pc))
        return bool(inner and outer and is_library_source(inner.path) and not is_library_source(outer.path))

    def make_note(self, packed_site: int, message: str) -> Note:
        """Return `message` at `packed_site`. An instruction of system code is shown at the call from user code."""
        pc, user_pc, _, overlay_set = Site.unpack(packed_site)
        resolver = self._get_resolver(overlay_set)
        if user_pc != pc:
            message += f" (at ${pc:04X}, in {resolver.get_system_code_name(pc)})" if user_pc else " (in the OS)"
        return Note(resolver.get_location(user_pc or pc), message)

    def make_interruption_note(self, packed_site: int) -> Note:
        """Return the note that the interrupt occurred at `packed_site`."""
        return self.make_note(packed_site, f"it had interrupted {self.interrupted} here")

    def make_caller_notes(self) -> list[Note]:
        """Return notes on the outermost calls, where they add information.

        They distinguish two contexts in the same routine, and are the lines to fix if the fault is in a library.
        """
        handler_site = Site.unpack(self._violation.handler_site)
        interrupted_site = Site.unpack(self._violation.interrupted_site)
        if handler_site.user_pc != interrupted_site.user_pc and not self.is_in_library:
            return []
        return [
            Note(
                self._get_resolver(site.overlay_set).get_location(site.top_level_pc),
                f"{context_name} gets there through this call",
            )
            for site, context_name in ((handler_site, self.handler), (interrupted_site, self.interrupted))
            if site.top_level_pc not in (0, site.user_pc)
        ]


def _explain_scratch(violation: Violation, builder: NoteBuilder) -> Explanation:
    handler, interrupted, variable = builder.handler, builder.interrupted, builder.variable
    if violation.kind == ViolationKind.SCRATCH:
        message = f"{handler} uses {variable} as scratch while {interrupted} is using it"
        store_message = f"{interrupted} had stored ${violation.value_before:02X} there"
        read_message = f"and then read back {handler}'s ${violation.value_after:02X}"
    else:
        message = f"{handler} uses {variable} as scratch, as does {interrupted}; only timing keeps them apart"
        store_message = f"{interrupted} stores to it"
        read_message = f"and reads it back; nothing prevents {handler} from running in between"
    fix = "Give the handler its own variable, or save this one on entry and restore it before returning."
    if builder.is_in_library:
        fix = "Call this library routine from the main program only; the handler can set a flag that requests it."
    notes = (
        builder.make_note(violation.interrupted_site, store_message),
        builder.make_note(violation.other_site, read_message),
        *builder.make_caller_notes(),
    )
    return Explanation("scratch", fix, builder.make_note(violation.handler_site, message), notes)


def _explain_registers(violation: Violation, builder: NoteBuilder) -> Explanation:
    values = zip(
        "AXY", *(value.to_bytes(3, "little") for value in (violation.value_before, violation.value_after)), strict=True
    )
    changes = [f"{name} changed from ${old:02X} to ${new:02X}" for name, old, new in values if old != new]
    return Explanation(
        "registers",
        "On entry, push each register that the handler changes, and pull them in reverse order before returning.",
        builder.make_note(violation.handler_site, f"{builder.handler} returns with {' and '.join(changes)}"),
        (builder.make_interruption_note(violation.interrupted_site),),
    )


def _explain_stack(violation: Violation, builder: NoteBuilder) -> Explanation:
    excess_size = violation.value_after
    size_text = f"{abs(excess_size)} byte{'s' * (abs(excess_size) > 1)}"
    if violation.kind == ViolationKind.RETURNS_BY_RTS:
        problem = "ends with RTS, though no JSR called it"
    elif excess_size > 0:
        problem = f"returns with {size_text} left on the stack"
    else:
        problem = f"pulls {size_text} more than were pushed"
    return Explanation(
        "stack",
        f"Match every push with one pull on every path through the handler; {_HANDLER_EXITS[violation.handler_kind]}.",
        builder.make_note(violation.handler_site, f"{builder.handler} {problem}"),
        (builder.make_interruption_note(violation.interrupted_site),),
    )


def _explain_decimal(violation: Violation, builder: NoteBuilder) -> Explanation:
    message = f"{builder.handler} does arithmetic in the decimal mode of {builder.interrupted}"
    if violation.interrupted_site:
        note = builder.make_note(violation.interrupted_site, f"{builder.interrupted} sets decimal mode here")
    else:
        note = builder.make_interruption_note(violation.other_site)
    fix = "Start the handler with CLD; its RTI restores the flag."
    return Explanation("decimal", fix, builder.make_note(violation.handler_site, message), (note,))


def _explain_reentry(violation: Violation, builder: NoteBuilder) -> Explanation:
    if violation.handler_kind == VBI:
        rule, message = "vbi-overrun", "the VBI runs into the next one"
        fix = "Do less in each VBI, or move the long job to the main loop; `retrokit profile` shows the cycle counts."
    else:
        rule, message = "dli-reentry", "the DLI is interrupted by the next one"
        fix = "Shorten the handler, or leave more scanlines between the display list's interrupts."
    note = builder.make_note(violation.interrupted_site, f"it was still here after {violation.value_before:,} cycles")
    return Explanation(rule, fix, builder.make_note(violation.handler_site, message), (note,))


def _explain_torn_write(violation: Violation, builder: NoteBuilder) -> Explanation:
    message = f"{builder.variable} is seen half written: {builder.interrupted} has stored one byte"
    if violation.other_site:
        notes = [
            builder.make_note(violation.handler_site, f"when {builder.handler} reads both"),
            builder.make_note(violation.other_site, "before the other is stored"),
        ]
    else:
        jump_message = f"when {builder.handler} jumps through it, to ${violation.value_after:04X}"
        notes = [builder.make_note(violation.handler_site, jump_message)]
    fix = (
        "Change both bytes while the interrupt cannot occur: with SETVBV for a VBI vector or a timer, "
        "with its bit of NMIEN off, or behind a flag that the handler tests."
    )
    return Explanation("half-written", fix, builder.make_note(violation.interrupted_site, message), tuple(notes))


def _explain_torn_read(violation: Violation, builder: NoteBuilder) -> Explanation:
    return Explanation(
        "half-written",
        "Read the high byte, the low byte and the high byte again, and retry if the high byte has changed.",
        builder.make_note(violation.other_site, f"{builder.interrupted} sees {builder.variable} half written"),
        (
            builder.make_note(violation.interrupted_site, "it had read the other byte"),
            builder.make_note(violation.handler_site, f"when {builder.handler} changed both"),
        ),
    )


_EXPLAINERS: dict[int, Callable[[Violation, NoteBuilder], Explanation]] = {
    ViolationKind.SCRATCH: _explain_scratch,
    ViolationKind.LATENT_SCRATCH: _explain_scratch,
    ViolationKind.REGISTERS: _explain_registers,
    ViolationKind.STACK: _explain_stack,
    ViolationKind.RETURNS_BY_RTS: _explain_stack,
    ViolationKind.DECIMAL: _explain_decimal,
    ViolationKind.REENTERED: _explain_reentry,
    ViolationKind.TORN_WRITE: _explain_torn_write,
    ViolationKind.TORN_READ: _explain_torn_read,
}


def explain_violation(violation: Violation, get_resolver: Callable[[int], AddressResolver]) -> Explanation:
    """Return the rule and the messages for `violation`, with the names that `get_resolver` has for an overlay set."""
    return _EXPLAINERS[violation.kind](violation, NoteBuilder(violation, get_resolver))
