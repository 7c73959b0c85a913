"""Chooses the 6502 addressing mode of each load and store.

An address is flattened into terms. A byte that changes in the innermost loop becomes the index, and the other terms
form the base or a pointer, which `licm` can then move out of the loop.
"""

from typing import NamedTuple

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import WORD_OPS, ZERO, Instruction, LinkConstant, make_const
from retrokit.quick.semantic.constant_folding import to_signed_word
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX

MAX_INDEX_OFFSET = 3  # up to this distance, INY is cheaper than another pointer or an addition
_MAX_TERM_COUNT = 4


class _Sum(NamedTuple):
    """An address: `terms`, from the least to the most deeply nested definition, plus `constant`."""

    terms: list[Instruction]
    constant: LinkConstant


def select_addressing_modes(function: Function) -> None:
    """Rewrite the (address, 0) operands of each load and store of `function` as (), (index) or (pointer, index)."""
    _AddressSelector(function).rewrite_accesses()


def _compute_variance_depths(function: Function) -> dict[Instruction, int]:
    """Return the depth of the innermost loop in which each value of `function` may change, if there is one."""
    depths: dict[Instruction, int] = {}
    written = {loop: loop.find_written_variables() for loop in function.loops}
    for block in function.blocks:
        if not (loop := block.loop):
            continue
        for instruction in block.phis + block.instructions:
            depth = loop.depth
            if instruction.op in WORD_OPS:
                depth = max(depths.get(operand, 0) for operand in instruction.operands)
            elif instruction.op == "load" and instruction.attribute.kind == "plain":
                variables = written[loop]
                if variables is not None and instruction.attribute.variable not in variables:
                    depth = max([depth - 1, *(depths.get(operand, 0) for operand in instruction.operands)])
            depths[instruction] = min(depth, loop.depth)
    return depths


class _AddressSelector:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._depths = _compute_variance_depths(function)
        self._phi_operands = {operand for block in function.blocks for phi in block.phis for operand in phi.operands}
        self._use_counts = function.count_uses()
        self._offsets: dict[object, list[int]] = {}  # of the accesses that differ only in their constant
        self._output: list[Instruction] = []
        self._access = ZERO

    def rewrite_accesses(self) -> None:
        sums = {}
        for block in self._function.blocks:
            depth = block.loop.depth if block.loop else 0
            for instruction in block.instructions:
                if instruction.op in ("load", "store") and instruction.address_operands:
                    self._access = instruction
                    address = sums[instruction] = self._flatten_address(instruction, depth)
                    offset = to_signed_word(address.constant.offset)
                    self._offsets.setdefault(self._make_group_key(block, address), []).append(offset)
        for block in self._function.blocks:
            self._output = []
            for instruction in block.instructions:
                if instruction in sums:
                    self._access = instruction
                    base, operands = self._select_mode(block, sums[instruction])
                    instruction.attribute = instruction.attribute._replace(address=base)
                    instruction.operands[:2] = operands
                self._output.append(instruction)
            block.instructions = self._output

    @staticmethod
    def _make_group_key(block: BasicBlock, address: _Sum) -> object:
        return block.loop, address.constant.base, *(term.leader for term in address.terms)

    def _flatten_address(self, access: Instruction, depth: int) -> _Sum:
        terms: list[Instruction] = []
        constant, worklist = access.attribute.address, [access.operands[0]]
        while worklist:
            value = worklist.pop()
            if value.op == "const":
                constant = constant.add_offset(value.attribute)
            elif value.op == "link" and not constant.base:
                constant = value.attribute[0].add_offset(constant.offset)
            elif value.op == "+" and len(terms) + len(worklist) < _MAX_TERM_COUNT and self._is_flattened(value, depth):
                worklist += reversed(value.operands)
            else:
                terms.append(value)
        terms.sort(key=lambda term: (self._get_depth(term), term.maximum <= BYTE_MAX))
        return _Sum(terms, constant)

    def _is_flattened(self, addition: Instruction, depth: int) -> bool:
        """Return whether the operands of `addition` are better terms than its result, for an access at loop `depth`."""
        left, right = addition.operands
        is_indexable = right.is_constant and left.maximum <= BYTE_MAX
        if self._access.attribute.high_offset > 1 or (is_indexable and right.op == "link"):
            return is_indexable  # no pointer reaches both halves of a split array
        if addition in self._phi_operands or addition.attribute == "step":  # its old value would stay live beside it
            return False
        if is_indexable and self._use_counts[addition] == 1:
            return True
        if self._get_depth(addition) < depth:
            return right.is_constant and addition.origin is self._access.origin
        if right.is_constant or self._get_depth(left) != self._get_depth(right):
            return True
        return addition.maximum > BYTE_MAX and (
            self._use_counts[addition] == 1
            or min(left.maximum, right.maximum) <= BYTE_MAX < max(left.maximum, right.maximum)
        )

    def _get_depth(self, value: Instruction) -> int:
        """Return the depth of the innermost loop in which `value` may change."""
        return self._depths.get(value, 0)

    def _select_mode(self, block: BasicBlock, address: _Sum) -> tuple[LinkConstant, list[Instruction]]:
        terms, constant = address
        max_index = BYTE_MAX + 1 - self._access.attribute.width
        if not terms:
            return constant, []
        if sum(term.maximum for term in terms) <= BYTE_MAX:
            return constant, [self._emit_sum(terms)]
        assert self._access.attribute.high_offset == 1
        *others, last = terms
        if last.maximum <= max_index:
            index = last
        elif (
            not others
            and last.op in ("load", "phi", "parameter")
            and not constant.base
            and constant.offset <= max_index
        ):
            return LinkConstant(None), [self._emit("pointer", last), make_const(constant.offset)]
        elif others and others[-1].maximum <= max_index and self._get_depth(others[-1]) == self._get_depth(last):
            index = others.pop()
            others.append(last)
        elif max_index < BYTE_MAX:
            index, others = ZERO, terms
        else:  # the low byte is the index, so that the pointer needs no carry
            index = self._emit("&", last, make_const(BYTE_MAX), maximum=BYTE_MAX)
            others.append(self._emit("&", last, make_const(0xFF00), maximum=last.maximum & 0xFF00))
        offset = to_signed_word(constant.offset)
        start = self._choose_pointer_offset(block, address, others, max_index - index.maximum)
        if offset != start:
            index = self._emit("+", index, make_const(offset - start), maximum=index.maximum + offset - start)
            index.attribute = "index"
        base = self._function.make_link(LinkConstant(constant.base, start & WORD_MAX))
        pointer = self._emit_sum(others if base is ZERO and others else [*others, base])
        return LinkConstant(None), [self._emit("pointer", pointer), index]

    def _choose_pointer_offset(
        self, block: BasicBlock, address: _Sum, pointer_terms: list[Instruction], slack: int
    ) -> int:
        """Return the part of the constant offset that is in the pointer. The index takes up to `slack`."""
        if block.loop and all(self._get_depth(term) < block.loop.depth for term in pointer_terms):
            slack = min(slack, MAX_INDEX_OFFSET)
        offset = to_signed_word(address.constant.offset)
        offsets = sorted(self._offsets[self._make_group_key(block, address)])
        start = 0 if not address.constant.base and 0 <= offsets[0] <= slack else offsets[0]
        for other in offsets:
            if other <= offset and other - start > slack:
                start = other
        return start

    def _emit_sum(self, terms: list[Instruction]) -> Instruction:
        terms = sorted(terms, key=lambda term: (self._get_depth(term), term.is_constant))
        total = terms[0]
        for term in terms[1:]:
            total = self._emit("+", total, term, maximum=min(total.maximum + term.maximum, WORD_MAX))
        return total

    def _emit(self, op: str, *operands: Instruction, maximum: int = WORD_MAX) -> Instruction:
        self._output.append(instruction := Instruction(op, list(operands), None, self._access.origin, maximum))
        self._depths[instruction] = max(map(self._get_depth, operands))
        return instruction
