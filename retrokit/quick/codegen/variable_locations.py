"""Finds where the promoted variables are before each machine instruction. Only the debugger needs this."""

from collections.abc import Iterator
from typing import NamedTuple

from retrokit.quick.codegen.machine_code import (
    READ_MODIFY_WRITES,
    REGISTER_NAMES,
    STORES,
    WRITTEN_REGISTERS,
    Cell,
    MachineBlock,
    MachineInstruction,
)
from retrokit.quick.ir.instructions import InlinedCall, Instruction, LinkConstant
from retrokit.quick.semantic.symbols import Variable

type Storage = str | LinkConstant  # a register's name, or an address


class KnownValues(NamedTuple):
    """The value of each byte of a variable, by the variable and the byte's offset, and the value in each storage."""

    variables: dict[tuple[Variable | InlinedCall, int], Instruction]
    contents: dict[Storage, Instruction]

    def copy_values(self) -> KnownValues:
        """Return an independent copy."""
        return KnownValues(dict(self.variables), dict(self.contents))

    def list_storage(self, value: Instruction) -> list[Storage]:
        """Return the addresses and then the registers that hold `value`."""
        return sorted(
            (key for key, other in self.contents.items() if other is value), key=lambda key: isinstance(key, str)
        )


def iterate_known_values(blocks: list[MachineBlock]) -> Iterator[tuple[MachineInstruction | MachineBlock, KnownValues]]:
    """Yield each instruction of `blocks` with what holds before it, and each block with what holds at its end."""
    entry_values = {blocks[0]: KnownValues({}, {})}
    worklist = [blocks[0]]
    while worklist:
        block = worklist.pop()
        known = entry_values[block].copy_values()
        for instruction in block.code:
            _apply_instruction(known, instruction)
        for successor in block.successors:
            previous = entry_values.get(successor)
            merged = _intersect_values(previous, known) if previous else known
            if merged != previous:
                entry_values[successor] = merged
                worklist.append(successor)
    for block, entry in entry_values.items():
        known = entry.copy_values()
        for instruction in block.code:
            before = known.copy_values()
            _apply_instruction(known, instruction)
            # While a callee runs, only what survives the call is valid.
            yield instruction, known.copy_values() if instruction.mnemonic in ("jsr", "foreign") else before
        yield block, known


def _intersect_values(first: KnownValues, second: KnownValues) -> KnownValues:
    return KnownValues(
        dict(first.variables.items() & second.variables.items()), dict(first.contents.items() & second.contents.items())
    )


def _apply_instruction(known: KnownValues, instruction: MachineInstruction) -> None:
    mnemonic, (mode, target), _, value = instruction
    storage: Storage | None = target.address if isinstance(target, Cell) else target
    if mnemonic == "bind":
        _set_item(known.variables, target, value)
    elif mnemonic in ("jsr", "foreign"):
        surviving = {cell.address: survivor for survivor, cell in value[1]}
        for key, content in list(known.contents.items()):
            if surviving.get(key) is not content and not (
                content.op == "parameter" and key == content.attribute.address
            ):
                del known.contents[key]
    elif mnemonic == "define":
        _set_item(known.contents, storage if mode else REGISTER_NAMES[target], value)
    elif mnemonic in WRITTEN_REGISTERS or (mnemonic in READ_MODIFY_WRITES and not mode):
        _set_item(known.contents, REGISTER_NAMES[WRITTEN_REGISTERS.get(mnemonic, 0)], value)
    elif (mnemonic in STORES or mnemonic in READ_MODIFY_WRITES) and mode == "memory":
        _set_item(known.contents, storage, value if isinstance(target, Cell) else None)


def _set_item[Key](items: dict[Key, Instruction], key: Key | None, value: Instruction | None) -> None:
    if key is not None and value:
        items[key] = value
    elif key is not None:
        items.pop(key, None)
