"""What the lowering of a routine must know about the rest of the program."""

from collections.abc import Collection, Container, Mapping, Sequence
from typing import NamedTuple

from retrokit.quick.lowering.usage import Usage
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.symbols import ExecutionContext, Label, Routine, Variable


class PendingStore(NamedTuple):
    """The variables that describe one context's store to a shared WORD while it is in progress."""

    target: Variable
    state: Variable  # 0 if no store is in progress
    value: Variable
    offset: Variable | None  # of the element, for an array


class InterruptedStore(NamedTuple):
    """A store that a handler may interrupt, to a WORD that the handler accesses."""

    pending: PendingStore
    is_written: bool  # by the handler
    is_nested: bool  # a callee or a caller of the handler may complete it too


class SharedWord(NamedTuple):
    """How one context accesses a WORD, or the elements of a WORD ARRAY, that other contexts access too."""

    own_store: PendingStore | None  # set if this context writes it and an interrupting context accesses it
    is_written_by_interrupts: bool


class Environment(NamedTuple):
    """The facts about the whole `program` that hold for the code of `context`."""

    program: CheckedProgram
    context: ExecutionContext
    is_optimized: bool
    usages: Mapping[Routine, Usage]
    volatile_variables: Container[Variable]  # escaped arrays, and variables that an interrupting context writes
    pointers: Container[Variable]  # WORDs that will be in zero page
    shared_words: Mapping[Variable, SharedWord]
    array_targets: Mapping[Variable, Sequence[Variable]]  # the arrays that are passed to each parameter's referent
    interrupted_stores: Mapping[Routine, Sequence[InterruptedStore]]  # by handler
    entry_labels: Container[Label]  # the targets of a JUMP from another routine
    unpromoted_routines: Container[Routine]  # recursive, or joined to another routine by a JUMP
    callback_routines: Container[Routine]  # called by address or from assembly, so without arguments
    cloned_callbacks: Collection[Routine]  # PROCs whose address is that of their clone in another context
    reads_registers: bool
    inlinable_routines: Container[Routine]
