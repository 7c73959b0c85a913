"""6502 instructions whose operands still refer to cells, symbols and blocks."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from retrokit.quick.ir.instructions import Instruction, LinkConstant, Origin
from retrokit.quick.semantic.symbols import Label

A, X, Y = range(3)
REGISTER_NAMES = "axy"
STORES = frozenset(("sta", "stx", "sty"))
READ_MODIFY_WRITES = frozenset(("inc", "dec", "asl", "lsr", "rol", "ror"))
OPPOSITE_BRANCHES = {"beq": "bne", "bne": "beq", "bcc": "bcs", "bcs": "bcc", "bmi": "bpl", "bpl": "bmi"}
WRITTEN_REGISTERS = {
    **dict.fromkeys(("lda", "txa", "tya", "pla", "adc", "sbc", "and", "ora", "eor"), A),
    **dict.fromkeys(("ldx", "tax", "inx", "dex", "tsx"), X),
    **dict.fromkeys(("ldy", "tay", "iny", "dey"), Y),
}


class Cell:
    """The byte of memory that `values` share. Its `address` is set from the start, or by slot allocation."""

    def __init__(self, address: LinkConstant | None = None) -> None:
        self.address = address
        self.is_variable = address is not None  # it belongs to a variable of the program
        self.values: set[Instruction] = set()
        self.conflicts: set[Instruction] = set()  # those that are live where one of `values` is defined
        self.pointer: Pointer | None = None
        self.is_closed = False  # no further value may join it


class Pointer:
    """Two adjacent cells in zero page. If `is_page`, the low one always holds 0."""

    def __init__(self, low: Cell, high: Cell, *, is_page: bool = False) -> None:
        self.cells = low, high
        self.is_page = is_page
        low.pointer = high.pointer = self


type Mode = Literal["", "#", "<", ">", "memory", "x", "y", "(y)", "code"]


class Operand(NamedTuple):
    """`target` is a number for "#"; a routine, label, block or assembly for "code"; else a Cell or LinkConstant."""

    mode: Mode
    target: Any = None


IMPLIED = Operand("")


class MachineInstruction(NamedTuple):
    """A 6502 instruction, a skip such as `scc`, or one of these pseudo-instructions:

    - `foreign` holds the attribute of that IR operation, and `leave` returns from the routine.
    - `define` states that `operand` holds `value`, and `bind` that a variable does. Both generate no code.

    `value` is what the register or memory that the instruction writes then holds. For a call it is the IR
    instruction, and the values that survive it with their cells.
    """

    mnemonic: str
    operand: Operand
    origin: Origin
    value: Any = None


class MachineBlock:
    """Straight-line `code`. It ends with `branch` to the first successor, if that is set, and goes on to the last."""

    def __init__(self, code: list[MachineInstruction], origin: Origin, position: int) -> None:
        self.code = code
        self.origin = origin
        self.position = position  # orders the blocks as in the source
        self.branch: str | None = None
        self.successors: list[MachineBlock] = []
        self.jumps: list[MachineInstruction] = []  # the instructions that lead to them, once the blocks are ordered
        self.frequencies: list[float] = []  # of the edges
        self.frequency = 1.0
        self.sure_branch: str | None = None  # a branch that the flags at its end are known to take
        self.entry_label: Label | None = None
        self.is_entry = False


DEBUG_MNEMONICS = frozenset(("define", "bind"))
_MODE_COSTS = {
    "": (2, 1),
    "#": (2, 2),
    "<": (2, 2),
    ">": (2, 2),
    "memory": (3, 2),
    "x": (4, 3),
    "y": (4, 3),
    "(y)": (5, 2),
}


def estimate_cost(code: Iterable[MachineInstruction], frequency: float) -> float:
    """Return the cycles of `code` times `frequency`, plus its bytes. Memory operands are assumed to be in zero page."""
    cycle_count = byte_count = 0
    for mnemonic, operand, _, _ in code:
        if mnemonic not in DEBUG_MNEMONICS:
            cycles, size = _MODE_COSTS.get(operand.mode, (6, 3))
            cycle_count += cycles + 2 * (size > 1 and mnemonic in READ_MODIFY_WRITES)
            byte_count += size
    return cycle_count * frequency + byte_count
