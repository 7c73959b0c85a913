"""Gives a PROC that several contexts call one set of static locals.

Each context works on its own copy. A call fetches the shared state on entry and, if it changed anything, commits its
copy on exit. The shared state has two buffers, and a commit switches to the other one by incrementing a version, so no
call sees a part of another's commit.
"""

from collections.abc import Collection

from retrokit.quick.lowering.usage import Usage
from retrokit.quick.semantic.constant_folding import (
    CONST_ZERO,
    add_constant,
    fold_binary,
    fold_comparison,
    fold_logical,
)
from retrokit.quick.semantic.runtime_library import RuntimeLibrary
from retrokit.quick.semantic.symbols import BYTE_MAX, Label, Routine, Value, Variable, find_reachable_routines
from retrokit.quick.semantic.typed_tree import (
    Address,
    Assign,
    Block,
    Branch,
    Call,
    Condition,
    Const,
    If,
    Loop,
    LoopLabels,
    MemoryAccess,
    Primitive,
    RoutineBody,
    Statement,
    VariableAccess,
    has_local_addresses,
    iterate_data_symbols,
)

_ONE = Const(1)


def share_static_locals(
    routine: Routine, body: RoutineBody, live_on_entry: Collection[Variable], runtime: RuntimeLibrary
) -> None:
    """Add to `body` the code that fetches and commits the static locals of `routine`.

    `live_on_entry` holds the scalars that may be read before they are written. Arrays and variables whose address is
    taken always count as static.
    """
    usage, state = Usage(body.statements + body.epilogue), []
    aliased = {
        symbol
        for local in routine.variables
        for symbol in iterate_data_symbols((*local.initializer, local.fixed_address))
    }
    for variable in routine.variables:
        if variable in routine.inputs or variable.fixed_address or has_local_addresses(variable.initializer):
            continue  # a caller sets it, or it is cloned with the variable that contains it or that it points to
        is_written = variable in usage.written or variable in usage.exposed or variable in aliased
        if not is_written and variable not in routine.references.written:
            variable.is_static = True
        elif variable.is_volatile or variable in live_on_entry:
            state.append(variable)
    if state:
        writer = _StateWriter(routine, state, runtime)
        fetch, commit = writer.build_fetch(), writer.build_commit()
        if routine in find_reachable_routines(routine.references.called):
            fetch, commit = writer.restrict_to_outermost_call(fetch, commit)
        body.statements[:0] = fetch
        body.epilogue.extend(commit)


class _StateWriter:
    """Builds the statements that move the variables `state` of `routine` to and from the shared buffers."""

    def __init__(self, routine: Routine, state: list[Variable], runtime: RuntimeLibrary) -> None:
        self._routine = routine
        self._runtime = runtime
        self._location = routine.location
        self._offsets: dict[Variable, int] = {}
        self._size = 0
        initializer: list[int | Value] = []
        for variable in state:
            self._offsets[variable] = self._size
            initializer += (*variable.initializer, *bytes(variable.size - len(variable.initializer)))
            self._size += variable.size
        self._buffers = self._create_variable(length=2 * self._size, is_static=True)
        self._buffers.initializer = tuple(initializer)
        self._fetched = self._create_variable(length=self._size)
        self._version = VariableAccess(self._create_variable(is_static=True))
        self._is_committing = VariableAccess(self._create_variable(is_static=True))

    def build_fetch(self) -> Block:
        """Return the code that copies the current buffer, again if a commit interrupts it, and then the variables."""
        version, fetched = VariableAccess(self._create_variable()), Address(self._fetched)
        copy = [
            self._assign(version, self._version),
            self._copy_bytes(self._select_buffer(version), fetched, self._size),
        ]
        return [
            self._repeat_while(copy, fold_comparison("<>", version, self._version)),
            *(self._copy_variable(variable, fetched, is_fetch=True) for variable in self._offsets),
        ]

    def build_commit(self) -> Block:
        """Return the code that commits a changed state. If it interrupts a commit, that one ends later and prevails."""
        self._location = self._routine.end_location
        has_changed, buffer = VariableAccess(self._create_variable()), VariableAccess(self._create_variable(width=2))
        statements = [self._assign(has_changed, CONST_ZERO)]
        for variable in self._offsets:
            statements += self._detect_change(variable, has_changed)
        commit = [
            self._assign(self._is_committing, _ONE),
            self._assign(buffer, self._select_buffer(add_constant(self._version, 1))),
            *(self._copy_variable(variable, buffer, is_fetch=False) for variable in self._offsets),
            self._assign(self._version, add_constant(self._version, 1)),
            self._assign(self._is_committing, CONST_ZERO),
        ]
        is_idle = fold_comparison("=", self._is_committing, CONST_ZERO)
        condition = fold_logical(fold_comparison("<>", has_changed, CONST_ZERO), is_idle, short_circuit_value=False)
        return [*statements, self._make_if(condition, commit)]

    def restrict_to_outermost_call(self, fetch: Block, commit: Block) -> tuple[Block, Block]:
        """Return `fetch` and `commit`, guarded so that recursive calls share the context's copy."""
        depth = VariableAccess(self._create_variable())
        depth.variable.is_volatile = True
        is_outermost = fold_comparison("=", depth, CONST_ZERO)
        commit = [self._assign(depth, add_constant(depth, -1)), self._make_if(is_outermost, commit)]
        self._location = self._routine.location
        return [self._make_if(is_outermost, fetch), self._assign(depth, add_constant(depth, 1))], commit

    def _create_variable(self, *, width: int = 1, length: int = 0, is_static: bool = False) -> Variable:
        variable = Variable("", self._location, width, "hidden", self._routine)
        variable.is_array, variable.length = length > 0, length or 1
        variable.is_static, variable.is_volatile = is_static, is_static or variable.is_array
        return variable

    def _select_buffer(self, version: Value) -> Value:
        return fold_binary(
            "+", fold_binary("*", fold_binary("&", version, _ONE), Const(self._size)), Address(self._buffers)
        )

    def _detect_change(self, variable: Variable, has_changed: VariableAccess) -> Block:
        fetched, mark = Address(self._fetched, self._offsets[variable]), [self._assign(has_changed, _ONE)]
        if not variable.is_array:
            return [
                self._make_if(
                    fold_comparison("<>", VariableAccess(variable), MemoryAccess(fetched, variable.width)), mark
                )
            ]
        index = VariableAccess(self._create_variable(width=1 + (variable.size > BYTE_MAX)))
        sides = (MemoryAccess(fold_binary("+", index, base), 1, is_raw=True) for base in (Address(variable), fetched))
        body = [self._assign(index, add_constant(index, -1)), self._make_if(fold_comparison("<>", *sides), mark)]
        return [
            self._assign(index, Const(variable.size)),
            self._repeat_while(body, fold_comparison("<>", index, CONST_ZERO)),
        ]

    def _copy_variable(self, variable: Variable, buffer: Value, *, is_fetch: bool) -> Statement:
        address = add_constant(buffer, self._offsets[variable])
        if variable.is_array:
            source, target = (address, Address(variable)) if is_fetch else (Address(variable), address)
            return self._copy_bytes(source, target, variable.size)
        own, shared = VariableAccess(variable), MemoryAccess(address, variable.width)
        return self._assign(own, shared) if is_fetch else self._assign(shared, own)

    def _copy_bytes(self, source: Value, target: Value, size: int) -> Statement:
        if size <= BYTE_MAX:
            return Primitive(self._location, "copy", (source, target, Const(size)))
        arguments = zip(
            map(self._runtime.get_variable, ("SOURCE", "TARGET", "COUNT")), (source, target, Const(size)), strict=True
        )
        return Call(self._location, self._runtime.load_routine("move"), tuple(arguments))

    def _assign(self, target: VariableAccess | MemoryAccess, value: Value) -> Statement:
        return Assign(self._location, target, value)

    def _make_if(self, condition: Condition, body: Block) -> Statement:
        return If(self._location, [Branch(self._location, condition, body)], [])

    def _repeat_while(self, body: Block, condition: Condition) -> Statement:
        labels = LoopLabels(Label(self._routine), Label(self._routine))
        return Loop(location=self._location, condition=condition, is_pretest=False, body=body, labels=labels)
