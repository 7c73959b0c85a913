"""Computes how far a function has moved a C compiler's software stack pointer at each of its instructions.

cc65 addresses locals relative to a pointer that moves with every push, and records only their offsets from the frame's
origin. The analysis interprets the machine code with the pointer set to a known value and most other values unknown.
Compiled code moves the pointer equally on every path, so each instruction is interpreted once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from retrokit.isa import OPCODES, Access, Mode

_INITIAL_POINTER = 0x80  # the low byte; the high byte is not tracked
_OS_ADDRESSES = range(0xC000, 0xFFFF)  # $FFFF is the placeholder of a self-modifying jump
_MAX_CALL_DEPTH = 24
_MAX_INSTRUCTION_COUNT = 8000  # per routine
_STEPS = {"inx": ("x", 1), "iny": ("y", 1), "dex": ("x", -1), "dey": ("y", -1), "inc": ("", 1), "dec": ("", -1)}
_TRANSFERS = ("tax", "tay", "txa", "tya", "tsx")
_OTHER_ARITHMETIC = ("and", "ora", "asl", "lsr", "rol", "ror", "cmp", "cpx", "cpy", "plp")

# A register name or "c", an address, or ("frame", low byte) for a byte on the software stack.
type _Storage = str | int | tuple[str, int]


@dataclass
class _State:
    values: dict[_Storage, int | None]  # absent or None if unknown
    pushed_values: list[int | None] = field(default_factory=list)  # on the 6502's stack

    def copy(self) -> _State:
        return _State(self.values.copy(), self.pushed_values.copy())


class _Analysis(NamedTuple):
    depths: dict[int, int]  # the bytes pushed before each instruction, where known
    effect: int | None  # the bytes pushed on return


class StackAnalyzer:
    """Analyzes the code in the address space `image`, whose stack pointer is at `pointer_address`.

    `find_declared_effect(address, y)` returns the bytes that a call pushes if a declaration says so, or else None.
    """

    def __init__(
        self,
        image: bytes,
        pointer_address: int,
        find_declared_effect: Callable[[int, int | None], int | None] = lambda *_: None,
    ) -> None:
        self._find_declared_effect = find_declared_effect
        self._image = image + bytes(2)
        self._pointer_address = pointer_address
        self._get_analysis = cache(self._analyze_routine)
        self._call_effects: dict[tuple[int, int | None], int | None] = {}

    def get_depth(self, entry_address: int, pc: int) -> int | None:
        """Return the bytes that the routine at `entry_address` has pushed when it reaches `pc`, or None if unknown."""
        return self._get_analysis(entry_address).depths.get(pc)

    def _analyze_routine(self, entry_address: int, y: int | None = None, call_depth: int = 0) -> _Analysis:
        # The depth propagates along edges in both directions. Code after a call with an unknown effect, such as one
        # through a function pointer, thus gets its depth from a later merge or loop.
        edges: dict[int, list[tuple[int, int]]] = {}
        return_addresses = []
        for pc, next_pc, growth in self._iterate_edges(entry_address, y, call_depth):
            if next_pc is None:
                return_addresses.append(pc)
            elif growth is not None:
                edges.setdefault(pc, []).append((next_pc, growth))
                edges.setdefault(next_pc, []).append((pc, -growth))
        depths, worklist = {entry_address: 0}, [entry_address]
        for pc in worklist:
            for neighbor, growth in edges.get(pc, ()):
                if neighbor not in depths:
                    depths[neighbor] = depths[pc] + growth
                    worklist.append(neighbor)
        # A few error paths in cc65's library leave their arguments on the stack.
        return _Analysis(depths, min((depths[pc] for pc in return_addresses if pc in depths), default=None))

    def _get_call_effect(self, address: int, y: int | None, call_depth: int) -> int | None:
        """Return the bytes that a call of `address` pushes, or None. `y` is the argument size of a variadic call."""
        if (declared_effect := self._find_declared_effect(address, y)) is not None:
            return declared_effect
        if (address, y) not in self._call_effects and call_depth < _MAX_CALL_DEPTH:
            self._call_effects[address, y] = None  # for a recursive call
            self._call_effects[address, y] = self._analyze_routine(address, y, call_depth + 1).effect
        return self._call_effects.get((address, y))

    def _iterate_edges(
        self, entry_address: int, y: int | None, call_depth: int
    ) -> Iterator[tuple[int, int | None, int | None]]:
        """Yield each reachable address, a successor (None for a return), and the bytes pushed in between, if known."""
        worklist = [(entry_address, _State({"y": y, self._pointer_address: _INITIAL_POINTER}))]
        visited = set[int]()
        while worklist and len(visited) < _MAX_INSTRUCTION_COUNT:
            pc, state = worklist.pop()
            if pc in visited or pc > 0xFFFF:
                continue
            visited.add(pc)
            opcode = OPCODES[self._image[pc]]
            next_pc = pc + opcode.mode.size
            operand = int.from_bytes(self._image[pc + 1 : next_pc], "little")
            is_os_code = pc in _OS_ADDRESSES and not self._image[pc]  # which leaves the pointer alone
            if is_os_code or (opcode.mnemonic == "rts" and not state.pushed_values):  # else it is a computed jump
                yield pc, None, 0
            if opcode.mnemonic in ("rts", "rti", "brk", "jam") or opcode.mode == Mode.INDIRECT:
                continue
            successors = [next_pc]
            if opcode.mode == Mode.RELATIVE:
                successors.insert(0, next_pc + (operand ^ 0x80) - 0x80)
            elif opcode.mnemonic == "jmp":
                successors = [operand]
            growth = self._execute(state, pc, operand, call_depth)
            for index, successor in enumerate(successors):
                yield pc, successor, growth
                worklist.append((successor, state.copy() if index else state))

    def _execute(self, state: _State, pc: int, operand: int, call_depth: int) -> int | None:
        """Apply the instruction at `pc` to `state`, and return the number of bytes that it pushes, if known."""
        values, old_pointer = state.values, state.values[self._pointer_address] or 0
        if OPCODES[self._image[pc]].mnemonic == "jsr":
            growth = self._get_call_effect(operand, values.get("y"), call_depth)
            if growth == 1 and values.get("y") is not None:  # a variadic function saves its argument size
                values["frame", old_pointer - 1 & 0xFF] = values["y"]
            values |= dict.fromkeys("axyc")
        else:
            self._apply_instruction(state, pc, operand)
            new_pointer = values[self._pointer_address]
            growth = None if new_pointer is None else (old_pointer - new_pointer + 0x80 & 0xFF) - 0x80
        values[self._pointer_address] = old_pointer - (growth or 0) & 0xFF
        return growth

    def _apply_instruction(self, state: _State, pc: int, operand: int) -> None:
        opcode, values = OPCODES[self._image[pc]], state.values
        name, storage = opcode.mnemonic, self._find_storage(state, opcode.mode, operand)
        value = operand if opcode.mode == Mode.IMMEDIATE else values.get(storage) if storage != "unknown" else None
        a, carry = values.get("a"), values.get("c")
        if name in ("lda", "ldx", "ldy"):
            values[name[2]] = value
        elif name in ("sta", "stx", "sty"):
            values[storage] = values.get(name[2])
        elif name in _TRANSFERS:
            values[name[2]] = values.get(name[1])
        elif name in _STEPS:
            register, step = _STEPS[name]
            old_value = values.get(register or storage)
            values[register or storage] = None if old_value is None else old_value + step & 0xFF
        elif name in ("clc", "sec"):
            values["c"] = int(name == "sec")
        elif name in ("adc", "sbc"):
            values["a"] = values["c"] = None
            if a is not None and value is not None and carry is not None:
                values["c"], values["a"] = divmod(a + (value ^ 0xFF if name == "sbc" else value) + carry, 0x100)
        elif name == "eor":
            values["a"] = None if a is None or value is None else a ^ value
        elif name == "pha":
            state.pushed_values.append(a)
        elif name == "pla":
            values["a"] = state.pushed_values.pop() if state.pushed_values else None
        elif name in _OTHER_ARITHMETIC:
            values["c"] = None
            if name in ("and", "ora") or opcode.mode == Mode.ACCUMULATOR:
                values["a"] = None
            elif opcode.access is not Access.READ:
                values[storage] = None

    def _find_storage(self, state: _State, mode: Mode, operand: int) -> _Storage:
        if mode in (Mode.ZERO_PAGE, Mode.ABSOLUTE):
            return operand
        pointer, y = state.values[self._pointer_address], state.values.get("y")
        if mode == Mode.INDIRECT_Y and operand == self._pointer_address and pointer is not None and y is not None:
            return "frame", pointer + y & 0xFF
        return "unknown"
