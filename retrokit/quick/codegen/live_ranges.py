"""Folds loads into the operands of their users, and computes the liveness of the remaining values."""

from itertools import takewhile

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.dataflow import solve_liveness
from retrokit.quick.ir.instructions import BARRIERS, ZERO, Instruction, LinkConstant, may_alias
from retrokit.quick.semantic.symbols import BYTE_MAX

_BINARY_OPS = frozenset(("adc", "sbc", "signed_sbc", "&", "|", "^", "branch"))


def get_step(instruction: Instruction) -> int:
    """Return the signed constant that `instruction` adds, if it is a short run of increments or decrements, else 0."""
    if instruction.op != "adc" or instruction.operands[2] is not ZERO or instruction.operands[1].op != "const":
        return 0
    step: int = (instruction.operands[1].attribute ^ 0x80) - 0x80
    return step if abs(step) <= 4 else 0


def is_carry_step(instruction: Instruction) -> bool:
    """Return whether `instruction` only increments or decrements its first operand on a condition."""
    op, operands = instruction.op, instruction.operands
    if op not in ("adc", "sbc"):
        return op == "inc_if_zero"
    return operands[2].op == "carry" and (operands[1] is ZERO or (op == "adc" and operands[1].minimum == BYTE_MAX))


class BlockUses:
    """The uses of values in one block, by the position of the instruction that consumes them."""

    def __init__(self) -> None:
        self.definitions: dict[Instruction, int] = {}
        self.last_use: dict[Instruction, int] = {}
        self.positions: dict[Instruction, list[int]] = {}  # by the value that a register would hold
        self.index_modes: dict[Instruction, str] = {}  # "x" or "y" if an index needs that register, else ""
        self.live_in: set[Instruction] = set()  # without the block's phis
        self.live_out: set[Instruction] = set()


class LiveRanges:
    """The analysis of `function`.

    A value in `folded` has no instruction or cell of its own: each user reads its memory again. A load in
    `residents` has no instruction either, and its variable is its cell. `updates` maps each
    value that a read-modify-write instruction can compute to its store.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self.folded: set[Instruction] = set()
        self._stored_values: dict[tuple[BasicBlock, BasicBlock], dict[Instruction, Instruction]] = {}
        self.updates: dict[Instruction, Instruction] = {}
        self.uses = {block: BlockUses() for block in function.blocks}
        self.use_counts = function.count_uses()
        self.carry_producers = {value.operands[0] for value in self.use_counts if value.op == "carry"}
        self.memory_operands = {  # the values that an instruction reads from memory, and not from a register
            value
            for user in function.iterate_instructions()
            for value in (
                user.operands[1:2]
                if user.op in _BINARY_OPS
                else user.operands
                if user.op == "copy" or self._is_word_shift(user)
                else ()
            )
        }
        for block in function.blocks:
            self._fold_operands(block)
            self._collect_uses(block)
        self.variable_loads = {  # a register that holds one of these may save a later load
            load.leader
            for load in self.folded
            if load.op == "load" and not (load.operands or load.attribute.is_volatile)
        }
        self._solve_liveness()
        self._live_blocks: dict[Instruction, list[BasicBlock]] = {}
        for block, uses in self.uses.items():
            for value in (*uses.live_in, *uses.definitions):
                self._live_blocks.setdefault(value, []).append(block)
        self.residents = {
            value
            for value in self._live_blocks
            if value.op == "load"
            and not (value.operands or value.attribute.is_volatile)
            and self.is_unchanged_while_live(value, value)
        }

    def is_unchanged_while_live(self, load: Instruction, value: Instruction) -> bool:
        """Return whether the memory that `load` reads keeps its content while `value` is live."""
        for block in self._live_blocks[value]:
            uses = self.uses[block]
            end = None if value in uses.live_out else uses.last_use.get(value, 0)
            if _is_clobbered(load, block.instructions[uses.definitions.get(value, 0) : end]):
                return False
        return True

    def find_stored_values(self, predecessor: BasicBlock, block: BasicBlock) -> dict[Instruction, Instruction]:
        """Return the last values that `predecessor` stores in the variables that `block` starts by loading, by load."""
        if (predecessor, block) not in self._stored_values:
            stored: dict[LinkConstant, Instruction] = {}
            for instruction in predecessor.instructions:
                if instruction.op in BARRIERS:
                    stored.clear()
                elif instruction.op == "store" and len(instruction.operands) == 1:
                    stored[instruction.attribute.address] = self.get_label(instruction.operands[0])
            values = self._stored_values[predecessor, block] = {}
            for load in takewhile(lambda item: item.op != "store" and item.op not in BARRIERS, block.instructions):
                is_variable = load.op == "load" and not (load.operands or load.attribute.is_volatile)
                if is_variable and load in self.folded and load.leader is load and load.attribute.address in stored:
                    values[load] = stored[load.attribute.address]
        return self._stored_values[predecessor, block]

    def _is_word_shift(self, value: Instruction) -> bool:
        return value.op in ("rol", "ror") and (value in self.carry_producers or value.operands[1].op == "carry")

    def get_label(self, value: Instruction) -> Instruction:
        """Return the value by which a register that holds `value` is known."""
        return value.leader if value in self.folded else value

    def _fold_operands(self, block: BasicBlock) -> None:
        instructions = block.instructions
        users: dict[Instruction, list[Instruction]] = {}
        read_positions: dict[Instruction, int] = {}  # where each instruction consumes its operands
        repeated: set[Instruction] = set()
        for position in reversed(range(len(instructions))):
            instruction = instructions[position]
            op = instruction.op
            if op == "bind":
                continue
            read_positions[instruction] = position
            local_users = users.get(instruction, [])
            is_local = len(local_users) == self.use_counts[instruction] > 0
            if (op == "offset" and is_local and all(_is_index_of(instruction, user) for user in local_users)) or (
                op == "copy" and is_local and _is_zero_page_load(instruction.operands[0])
            ):
                self.folded.add(instruction)
            elif (
                op == "load"
                and is_local
                and self._may_fold_load(instruction, local_users * (1 + (instruction in repeated)))
            ):
                last_position = max(read_positions[user] for user in local_users)
                if not _is_clobbered(instruction, instructions[position + 1 : last_position]):
                    self.folded.add(instruction)
            if instruction in self.folded:
                read_positions[instruction] = max(read_positions[user] for user in local_users)
            is_transparent = instruction in self.folded and op != "load"  # each of its users reads its operand
            for operand in instruction.operands:
                users.setdefault(operand, []).append(instruction)
                if is_transparent and len(local_users) > 1:
                    repeated.add(operand)
        self._unfold_incomplete_pointers(instructions)
        self._find_updates(
            [instruction for instruction in instructions if instruction.op not in ("bind", "carry")], users
        )

    def _unfold_incomplete_pointers(self, instructions: list[Instruction]) -> None:
        """Keep a pointer folded only if its halves are the folded bytes of one WORD in zero page."""
        for instruction in instructions:
            if instruction.op in ("load", "store") and len(halves := instruction.address_operands[:-1]) == 2:
                is_direct = all(half in self.folded and half.operands[0] in self.folded for half in halves)
                if is_direct:
                    low, high = (half.operands[0].attribute.address for half in halves)
                    is_direct = low.add_offset(1) == high
                if not is_direct:
                    self.folded.difference_update(halves)

    def _may_fold_load(self, load: Instruction, users: list[Instruction]) -> bool:
        if not load.operands:
            return len(users) == 1 or not load.attribute.is_volatile
        if len(users) > 1 or (len(load.operands) > 1 and not self._function.shares_pointers):
            return False
        user = users[0]  # an index register cannot be loaded from an indexed operand while A is in use
        return user.op not in ("call", "load", "offset") and (user.op != "store" or user.operands[-1] is load)

    def _find_updates(self, instructions: list[Instruction], users: dict[Instruction, list[Instruction]]) -> None:
        for value, store, following in zip(instructions, instructions[1:], instructions[2:], strict=False):
            if store.op != "store" or store.operands[-1] is not value or len(store.operands) > 2 or not value.operands:
                continue
            source = value.operands[0]
            is_step = abs(get_step(value)) == 1 or is_carry_step(value)
            if not ((is_step and value not in self.carry_producers) or value.op in ("rol", "ror")):
                continue
            if source.op != "load" or source not in self.folded or source.attribute.address != store.attribute.address:
                continue
            if [self.get_label(index) for index in source.operands] != [
                self.get_label(index) for index in store.operands[:-1]
            ]:
                continue
            other_users = [user for user in users[value] if user is not store and user.op != "carry"]
            is_local = len(users[value]) == self.use_counts[value]
            if is_local and all(_tests_for_zero(user, value, following) for user in other_users):
                self.updates[value] = store

    def _collect_uses(self, block: BasicBlock) -> None:
        uses, folded = self.uses[block], self.folded

        def add_uses(user: Instruction, position: int) -> None:
            if user.op in ("load", "store") and (address := user.address_operands):
                mode = "y" if len(address) > 1 else "x" if self.updates.get(user.operands[-1]) is user else ""
                label = self.get_label(address[-1])
                uses.index_modes[label] = uses.index_modes.get(label) or mode
            for operand in user.operands if user.op != "carry" else ():
                if operand in folded:
                    uses.positions.setdefault(operand.leader, []).append(position)
                    add_uses(operand, position)
                else:
                    uses.positions.setdefault(operand, []).append(position)
                    if not operand.is_constant:
                        uses.last_use[operand] = position
                        if operand in self.updates:  # it is read back from its variable
                            add_uses(operand.operands[0], position)

        for position, instruction in enumerate(block.instructions):
            if instruction.op != "bind" and instruction not in folded:
                uses.definitions[instruction] = position
                add_uses(instruction, position)

    def _solve_liveness(self) -> None:
        blocks = self._function.blocks
        phi_sources = {
            block: {
                source
                for successor in block.successors
                for phi in successor.phis
                if not (source := phi.operands[successor.predecessors.index(block)]).is_constant
            }
            for block in blocks
        }
        defined = {block: {*block.phis, *block.instructions} for block in blocks}
        used = {block: (self.uses[block].last_use.keys() | phi_sources[block]) - defined[block] for block in blocks}
        live_in = solve_liveness(blocks, lambda block: block.successors, used, defined)
        for block in blocks:
            self.uses[block].live_in = live_in[block]
            self.uses[block].live_out = phi_sources[block].union(*(live_in[other] for other in block.successors))


def _is_index_of(value: Instruction, user: Instruction) -> bool:
    """Return whether `user` is a load or store that uses `value` in its address, and not as the stored value."""
    return user.op == "load" or (user.op == "store" and value is not user.operands[-1])


def _tests_for_zero(user: Instruction, value: Instruction, following: Instruction) -> bool:
    """Return whether `user` needs only the Z flag of `value`, whose store `following` comes after."""
    if user.op == "inc_if_zero":
        return user.operands[0] is not value
    return user is following and user.op == "branch" and user.attribute == "=" and user.operands[1] is ZERO


def _is_zero_page_load(value: Instruction) -> bool:
    return value.op == "load" and not value.operands and value.attribute.is_zero_page


def _is_clobbered(load: Instruction, following: list[Instruction]) -> bool:
    """Return whether `load` cannot be delayed past the instructions `following`."""
    is_volatile = load.attribute.is_volatile
    for other in following:
        op = other.op
        if op in BARRIERS and (is_volatile or op == "foreign" or not other.attribute.is_arithmetic):
            return True
        if op == "store" and may_alias(load, other):
            return True
        if (
            is_volatile
            and other.origin is not load.origin
            and (op == "store" or (op == "load" and other.attribute.is_volatile))
        ):
            return True
    return False
