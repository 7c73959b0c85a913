"""Replaces a product of a loop counter with a running sum, and makes an unused counter count down to zero."""

from collections import Counter
from typing import NamedTuple

from retrokit.quick.ir.cfg import BasicBlock, Function, Loop
from retrokit.quick.ir.instructions import ZERO, Instruction, make_const
from retrokit.quick.passes.dead_code import remove_dead_code
from retrokit.quick.semantic.constant_folding import SIGN_BIT, to_signed_word
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX

_MIN_REDUCED_SHIFT = 3  # a shorter shift of a byte is cheaper than a second induction variable


class _Induction(NamedTuple):
    """A `phi` that is `first` in the first iteration, and then `following`, which is `step` more."""

    phi: Instruction
    first: Instruction
    following: Instruction
    step: int


def reduce_strength(function: Function) -> None:
    """Optimize the induction variables of the loops of `function`."""
    loops = [(loop, loop.preheader) for loop in function.loops if loop.preheader and len(loop.latches) == 1]
    if not loops:
        return
    use_counts, has_changed = function.count_uses(), False
    for loop, preheader in loops:
        optimizer = _LoopOptimizer(loop, preheader, use_counts)
        for induction in optimizer.find_inductions():
            has_changed |= optimizer.reduce_products(induction)
    if has_changed:
        function.apply_replacements()
        remove_dead_code(function)
        use_counts = function.count_uses()
    for loop, preheader in loops:
        if loop.is_innermost:
            optimizer = _LoopOptimizer(loop, preheader, use_counts)
            for induction in optimizer.find_inductions():
                optimizer.count_down(induction)


class _LoopOptimizer:
    def __init__(self, loop: Loop, preheader: BasicBlock, use_counts: Counter[Instruction]) -> None:
        self._loop = loop
        self._preheader = preheader
        self._use_counts = use_counts
        self._latch = loop.latches[0]
        self._variant = set(loop.iterate_instructions())

    def find_inductions(self) -> list[_Induction]:
        """Return the phis of the header that change by a constant in each iteration."""
        inductions, entry_index = [], self._loop.header.predecessors.index(self._preheader)
        for phi in self._loop.header.phis:
            addition = following = phi.operands[1 - entry_index]
            if phi.attribute == "counter" and following.op == "&":  # a counter wraps only when its loop ends
                addition = following.operands[0]
            if addition.op == "+" and addition.operands[0] is phi and addition.operands[1].op == "const":
                step = to_signed_word(addition.operands[1].attribute)
                inductions.append(_Induction(phi, phi.operands[entry_index], following, step))
        return inductions

    def reduce_products(self, induction: _Induction) -> bool:
        """Replace each product of `induction` and an invariant with a phi. Return whether there is one."""
        blocks = [block for block in self._loop.blocks if block.loop is self._loop and block.dominates(self._latch)]
        products = [
            instruction
            for block in blocks
            for instruction in block.instructions
            if self._is_reducible(instruction, induction.phi)
        ]
        for product in products:
            factor = product.operands[product.operands[0] is induction.phi]
            first = self._emit_invariant(product.op, induction.first, factor)
            step = self._emit_invariant(product.op, make_const(induction.step & WORD_MAX), factor)
            sums = (
                user for block in blocks for user in block.instructions if user.op == "+" and product in user.operands
            )
            if self._use_counts[product] == 1 and (total := next(sums, None)) and not total.replacement:
                addend = total.operands[total.operands[0] is product]
                is_array_index = addend.op == "link" and product.maximum <= BYTE_MAX
                if addend not in self._variant and not is_array_index:
                    first, product = self._emit_invariant("+", first, addend), total
            product.replacement = self._create_phi(first, step, product.minimum, product.maximum)[0]
        return bool(products)

    def count_down(self, induction: _Induction) -> None:
        """Replace `induction` with a byte that counts down to zero, if only the loop's last test uses it."""
        phi, first, following, step = induction
        branch = self._latch.terminator
        if phi.attribute != "counter" or branch.attribute != "=" or branch.operands[0] is not following:
            return
        stop = branch.operands[1]
        if stop in self._variant or self._latch.successors[1] is not self._loop.header or (stop, step) == (ZERO, -1):
            return
        if first.op == stop.op == "const":
            wrap_count = BYTE_MAX + 1 if following.maximum <= BYTE_MAX else WORD_MAX + 1
            distance = (stop.attribute - first.attribute) * (1 if step > 0 else -1) % wrap_count or wrap_count
            is_countable = distance % step == 0 and distance // abs(step) <= BYTE_MAX + 1
        else:
            distance, is_countable = None, abs(step) == 1 and following.maximum <= BYTE_MAX
        if not is_countable:
            return
        use_counts = self._use_counts
        if use_counts[phi] > 1 or use_counts[following] > 2 or use_counts[following.operands[0]] > 1:
            return
        if distance:
            count = make_const(distance // abs(step) & BYTE_MAX)
        else:
            difference = self._emit_invariant("-", *((stop, first) if step > 0 else (first, stop)))
            count = self._emit_invariant("&", difference, make_const(BYTE_MAX))
            count.maximum = BYTE_MAX
        branch.operands = [self._create_phi(count, make_const(WORD_MAX), 0, BYTE_MAX)[1], ZERO]

    def _is_reducible(self, instruction: Instruction, phi: Instruction) -> bool:
        if instruction.op not in ("*", "<<") or phi not in instruction.operands:
            return False
        left, right = instruction.operands
        if instruction.op == "*":
            return (right if left is phi else left) not in self._variant
        is_long = right.minimum >= _MIN_REDUCED_SHIFT or instruction.maximum > BYTE_MAX
        return right.op == "const" and right.attribute < 8 and is_long and phi.maximum < SIGN_BIT

    def _emit_invariant(self, op: str, *operands: Instruction) -> Instruction:
        instruction = Instruction(op, list(operands), None, self._preheader.terminator.origin)
        self._preheader.instructions.insert(-1, instruction)
        return instruction

    def _create_phi(self, first: Instruction, step: Instruction, minimum: int, maximum: int) -> list[Instruction]:
        """Return a new phi from `minimum` to `maximum` that starts at `first` and adds `step`, and its next value."""
        header, instructions, origin = self._loop.header, self._latch.instructions, self._latch.terminator.origin
        phi = Instruction("phi", [], None, origin, maximum)
        phi.minimum = minimum
        update = [Instruction("+", [phi, step], None, origin)]
        if maximum <= BYTE_MAX:
            update.append(Instruction("&", [update[0], make_const(BYTE_MAX)], None, origin, BYTE_MAX))
        phi.operands = [first if other is self._preheader else update[-1] for other in header.predecessors]
        header.phis.append(phi)
        position = len(instructions) - 1
        while position and instructions[position - 1].origin is origin:  # the counter's update stays next to its test
            position -= 1
        instructions[position:position] = update
        self._variant.update((phi, *update))
        return [phi, update[-1]]
