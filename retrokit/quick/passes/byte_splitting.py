"""Splits words into bytes and carries. A high byte that is constant or unused generates no code."""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import ONE, ZERO, Access, Callee, InlinedCall, Instruction, LinkConstant, make_const
from retrokit.quick.passes.addressing import MAX_INDEX_OFFSET
from retrokit.quick.passes.byte_arithmetic import ALL_BITS, SIGN_MASK, ByteBuilder, Word, plan_product
from retrokit.quick.semantic.runtime_library import RuntimeLibrary
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Variable

_LOW_FROM_LOW_OPS = frozenset(("+", "-", "*", "&", "|", "^", "phi"))  # their low byte ignores the operands' high bytes
_SHIFT_ROUTINES = {"<<": "shift_left", ">>": "shift_right", "s>>": "shift_signed"}
_ROUTINES_THAT_PRESERVE_Y = ("multiply_bytes", "divide_bytes")
_MAX_PRODUCT_COST = 18  # see plan_product; a longer sequence is larger than a call, and hardly faster


def split_words(function: Function, runtime: RuntimeLibrary) -> None:
    """Rewrite `function` with byte operations. Long multiplications, divisions and shifts become calls of `runtime`."""
    _Splitter(function, runtime).split_function()


def _find_needed_high_bytes(function: Function) -> set[Instruction]:
    """Return the values of `function` whose high byte is used."""
    worklist: list[Instruction] = []
    for instruction in function.iterate_instructions():
        op, operands = instruction.op, instruction.operands
        if op == "store":
            worklist += operands[-1:] if instruction.attribute.width == 2 else ()
        elif op == "<<":
            worklist += operands if operands[1].op != "const" else ()
        elif op not in _LOW_FROM_LOW_OPS and op not in ("load", "call", "bind", "extend"):
            worklist += operands
    needed = set()
    while worklist:
        value = worklist.pop()
        if value not in needed and value.minimum >> 8 != value.maximum >> 8:
            needed.add(value)
            if value.op in _LOW_FROM_LOW_OPS or value.op == "<<":
                worklist += value.operands
    return needed


def _find_updates(function: Function) -> set[Instruction]:
    """Return the values of `function` that are likely to replace their first operand, in a phi or in memory."""
    updates: set[Instruction] = set()
    for instruction in function.iterate_instructions():
        if instruction.op == "phi":
            updates.update(value for value in instruction.operands if value.op == "+" and value.operands[0].op == "phi")
        elif instruction.op == "store" and (value := instruction.operands[-1]).op == "+":
            source = value.operands[0]
            if (
                source.op == "load"
                and source.attribute.address == instruction.attribute.address
                and len(source.operands) < 2
            ):
                updates.add(value)
    return updates


class _Splitter(ByteBuilder):
    def __init__(self, function: Function, runtime: RuntimeLibrary) -> None:
        super().__init__(function.blocks[0].terminator.origin)
        self._function = function
        self._runtime = runtime
        self._needed_high = _find_needed_high_bytes(function)
        self._updates = _find_updates(function)
        self._words: dict[Instruction, Word] = {}
        self._blocks: dict[Instruction, BasicBlock] = {}  # of the bytes that are defined in a loop
        self._block = function.blocks[0]
        self._divisions: dict[object, tuple[BasicBlock, Word, Word]] = {}

    def split_function(self) -> None:
        function = self._function
        word_phis = []
        branches = []
        for block in function.blocks:
            self._block, instructions, phis = block, block.instructions, block.phis
            block.instructions, block.phis = [], []
            self.start_block(block.instructions)
            for phi in phis:
                word_phis.append(phi)
                low, high = (Instruction("phi", [], phi.attribute, phi.origin, BYTE_MAX) for _ in range(2))
                self._define_word(phi, (low, high), [low])
                block.phis += [byte for byte in self._words[phi] if byte.op == "phi"]
            for instruction in instructions[:-1]:
                self.origin, self.is_hoisted = instruction.origin, instruction.is_hoisted
                start = len(self.output)
                if word := self._split_instruction(instruction):
                    self._define_word(instruction, word, self.output[start:])
            block.instructions.append(instructions[-1])
            if block.loop:
                self._blocks |= dict.fromkeys(block.phis + block.instructions, block)
            if block.terminator.op == "branch":
                branches.append(block)
        for phi in word_phis:
            for index, byte in enumerate(self._words[phi]):
                if byte.op == "phi":
                    byte.operands = [self._get_word(operand)[index] for operand in phi.operands]
        self.is_hoisted = False
        for block in branches:
            self._split_branch(block)
        function.is_split = True
        if branches:
            function.analyze_control_flow()

    def _get_word(self, value: Instruction) -> Word:
        if value.op == "const":
            return make_const(value.attribute & BYTE_MAX), make_const(value.attribute >> 8)
        if value.op == "link":
            constant, make_link = value.attribute[0], self._function.make_link
            is_aligned = isinstance(constant.base, Variable) and constant.base.alignment > BYTE_MAX
            low = make_const(constant.offset & BYTE_MAX) if is_aligned else make_link(constant, "<")
            return low, make_link(constant, ">") if value.maximum > BYTE_MAX else ZERO
        return (value, ZERO) if value.is_constant else self._words[value]

    def _define_word(self, value: Instruction, word: Word, new_bytes: list[Instruction]) -> None:
        """Record `word` as the bytes of `value`, with the high byte replaced if it is constant or unused."""
        low, high = word
        if value.minimum >> 8 == value.maximum >> 8:
            high = make_const(value.maximum >> 8)
            if low in new_bytes:  # an older byte has other uses too
                low.minimum = max(low.minimum, value.minimum & BYTE_MAX)
                low.maximum = max(min(low.maximum, value.maximum & BYTE_MAX), low.minimum)
        elif value not in self._needed_high and value.op != "pointer":
            high = ZERO
        self._words[value] = low, high

    def _split_instruction(self, instruction: Instruction) -> Word | None:
        op, attribute = instruction.op, instruction.attribute
        if op in ("load", "store", "parameter"):
            return self._split_access(instruction)
        if op == "bind":
            self._split_bind(instruction)
            return None
        operands = [self._get_word(operand) for operand in instruction.operands]
        if op in ("call", "foreign"):
            self.emit(op, *(low for low, _ in operands), attribute=attribute)
            return None
        left, right, needs_high = operands[0], operands[-1], instruction in self._needed_high
        count = instruction.operands[-1].attribute if instruction.operands[-1].op == "const" else None
        match op:
            case "+" if count == 1 and needs_high and instruction in self._updates:
                return self.increment_word(left)
            case "+" | "-":
                return self.add_words(op, left, right, needs_high=needs_high)
            case "&" | "|" | "^":
                low = self.emit_bitwise(op, left[0], right[0])
                return low, self.emit_bitwise(op, left[1], right[1]) if needs_high else ZERO
            case "extend":
                return left[0], self.emit_sign(left[0]) if needs_high else ZERO
            case "pointer":
                return self._split_pointer(left)
            case "*":
                return self._split_product(left, right, count, needs_high=needs_high)
            case "<<" if count is not None:
                return self.shift_left(left, min(count, 16), needs_high=needs_high)
            case ">>" | "s>>" if count is not None:
                return self.shift_right(left, min(count, 16), is_signed=op == "s>>")
            case "<<" | ">>" | "s>>":
                # A count above 255 shifts every bit out, as 255 does.
                is_long = self.emit_carry_op("adc", right[1], ALL_BITS, ZERO)[1]
                steps = self.emit_bitwise("|", right[0], self.emit_carry_op("sbc", ZERO, is_long, ONE)[0])
                self._call_runtime(_SHIFT_ROUTINES[op], steps, LEFT=left)
                return self.emit("result", attribute="a"), self.emit("result", attribute="x")
        return self._split_division(instruction, left, right)

    def _split_bind(self, bind: Instruction) -> None:
        variable, value = bind.attribute[0], bind.operands[0]
        if isinstance(variable, InlinedCall):
            self.output.append(bind)
            return
        word = self._get_word(value) if value.is_constant or value in self._words else None
        is_high_known = value.is_constant or value in self._needed_high or value.minimum >> 8 == value.maximum >> 8
        for offset in range(variable.width):
            self.emit(
                "bind",
                *([word[offset]] if word and (is_high_known or not offset) else []),
                attribute=(variable, offset),
            )

    def _split_access(self, instruction: Instruction) -> Word | None:
        access, address = instruction.attribute, instruction.address_operands
        pointer = self._get_word(address[0]) if len(address) == 2 else ()
        is_store = instruction.op == "store"
        leader = self._words.get(instruction.leader) if instruction.leader is not instruction else None
        parts = [ZERO, ZERO]
        for byte in range(access.width if is_store or instruction in self._needed_high else 1):
            byte_access = access._replace(
                address=access.address.add_offset(0 if pointer else byte * access.high_offset), width=1
            )
            operands = [*pointer, self._split_index(address[-1], byte if pointer else 0)] if address else []
            if is_store:
                operands.append(self._get_word(instruction.operands[-1])[byte])
            parts[byte] = self.emit(instruction.op, *operands, attribute=byte_access)
            if leader and (not byte or instruction.leader in self._needed_high):
                if leader[byte].is_constant:
                    parts[byte] = leader[byte]
                else:
                    parts[byte].leader = leader[byte].leader
        return None if is_store else (parts[0], parts[1])

    def _split_index(self, index: Instruction, offset: int) -> Instruction:
        """Return the byte of `index` plus `offset`. A small constant is left to INX or INY."""
        byte = self._get_word(index)[0]
        if byte.op == "const":
            return make_const(byte.attribute + offset & BYTE_MAX)
        if index.attribute == "index" and index.operands[1].op == "const":
            total = index.operands[1].attribute + offset
            if total <= MAX_INDEX_OFFSET:
                byte, offset = self._get_word(index.operands[0])[0], total
        return self.emit_pure("offset", byte, attribute=offset) if offset else byte

    def _split_pointer(self, word: Word) -> Word:
        """Return the halves of a pointer to `word`. A low half of 0 is preset, and an invariant one is set once."""
        low, loop = word[0], self._block.loop
        if low is not ZERO:
            is_defined_here = any(low is other for other in (*self._block.phis, *self.output))
            definition = self._block if is_defined_here else self._blocks.get(low)
            low = self.emit("copy", low, attribute=0)
            if loop and loop.preheader and definition not in loop.members and self._may_hoist_pointer():
                low.origin, low.is_hoisted = loop.preheader.terminator.origin, True
                loop.preheader.instructions.insert(-1, self.output.pop())
        return low, self.emit("copy", word[1], attribute=1)

    def _may_hoist_pointer(self) -> bool:
        loop = self._block.loop
        return bool(loop and loop.is_innermost and self._function.shares_pointers)

    def _split_product(self, left: Word, right: Word, factor: int | None, *, needs_high: bool) -> Word:
        mask = WORD_MAX if needs_high else BYTE_MAX
        if factor is not None:
            if not factor & mask:
                return ZERO, ZERO
            cost, negated_cost = (plan_product(number & mask)[0] for number in (factor, -factor))
            if min(cost, negated_cost) <= _MAX_PRODUCT_COST:
                is_negated = negated_cost + 2 < cost
                product = self.multiply_by_constant(
                    left, (-factor if is_negated else factor) & mask, needs_high=needs_high
                )
                return self.add_words("-", (ZERO, ZERO), product, needs_high=needs_high) if is_negated else product
        if not needs_high or left[1] is right[1] is ZERO:
            self._call_runtime("multiply_bytes", right[0], RIGHT=left[:1])
        else:
            self._call_runtime("multiply", None, LEFT=left, RIGHT=right)
        return self.emit("result", attribute="a"), self.emit("result", attribute="x")

    def _split_division(self, instruction: Instruction, left: Word, right: Word) -> Word:
        """Return the quotient or remainder of `instruction`. One call gives both."""
        key = (instruction.op[0] == "s", instruction.is_hoisted, *(operand.leader for operand in instruction.operands))
        if key not in self._divisions or not self._divisions[key][0].dominates(self._block):
            self._divisions[key] = self._block, *self._call_division(instruction, left, right)
        _, quotient, remainder = self._divisions[key]
        return quotient if instruction.op[-1] == "/" else remainder

    def _call_division(self, instruction: Instruction, left: Word, right: Word) -> tuple[Word, Word]:
        """Return the quotient and the remainder of `left` by `right`, the operands of `instruction`."""
        is_signed, may_be_zero = instruction.op[0] == "s", not instruction.operands[1].minimum
        if left[1] is right[1] is ZERO:
            self._call_runtime("divide_bytes", left[0], RIGHT=right[:1])
            remainder, quotient = self.emit("result", attribute="a"), self._load_runtime_word("LEFT")[0]
            is_nonzero = self.emit_carry_op("sbc", right[0], ONE, ONE)[1] if may_be_zero else ONE
            return (quotient, self.emit_carry_op("sbc", ZERO, ZERO, is_nonzero)[0]), (remainder, ZERO)
        if right[1] is ZERO and not (is_signed or may_be_zero):
            self._call_runtime("divide_by_byte", right[0], LEFT=left)
            remainder = self.emit("result", attribute="a")
            return self._load_runtime_word("LEFT"), (remainder, ZERO)
        self._call_runtime("divide_signed" if is_signed else "divide", None, LEFT=left, RIGHT=right)
        return self._load_runtime_word("LEFT"), self._load_runtime_word("REMAINDER")

    def _describe_runtime_byte(self, name: str, offset: int) -> Access:
        variable = self._runtime.get_variable(name)
        return Access(LinkConstant(variable, offset), 1, "volatile", variable)

    def _load_runtime_word(self, name: str) -> Word:
        low, high = (self.emit("load", attribute=self._describe_runtime_byte(name, offset)) for offset in range(2))
        return low, high

    def _call_runtime(self, name: str, accumulator: Instruction | None, **variables: tuple[Instruction, ...]) -> None:
        for variable_name, content in variables.items():
            for offset, byte in enumerate(content):
                self.emit("store", byte, attribute=self._describe_runtime_byte(variable_name, offset))
        callee = Callee(
            self._runtime.load_routine(name),
            "a" * bool(accumulator),
            name in _ROUTINES_THAT_PRESERVE_Y,
            is_arithmetic=True,
        )
        self.emit("call", *filter(None, [accumulator]), attribute=callee)

    def _split_branch(self, block: BasicBlock) -> None:
        branch = block.instructions.pop()
        self.origin = branch.origin
        self.start_block(block.instructions)
        comparison, (left, right) = branch.attribute, branch.operands
        (low, high), (other_low, other_high) = self._get_word(left), self._get_word(right)
        if comparison == "s<":
            if right is ZERO:
                block.successors.reverse()
                self._emit_byte_branch(block, "<", high, SIGN_MASK)
                return
            if high.op != "const" != other_high.op:
                carry = self.emit_carry_op("sbc", low, other_low, ONE)[1]
                block.successors.reverse()
                self._emit_byte_branch(block, "<", self.emit("signed_sbc", high, other_high, carry), SIGN_MASK)
                return
            high, other_high = self.emit_bitwise("^", high, SIGN_MASK), self.emit_bitwise("^", other_high, SIGN_MASK)
            comparison = "<"
        if high is other_high:
            if comparison == "=" and other_low is ALL_BITS and _is_small_decrement(low):
                block.successors.reverse()
                comparison, other_low = "<", SIGN_MASK
            self._emit_byte_branch(block, comparison, low, other_low)
        elif low is other_low or (comparison == "<" and other_low is ZERO):
            self._emit_byte_branch(block, comparison, high, other_high)
        elif comparison == "=" and right is ZERO:
            self._emit_byte_branch(block, "=", self.emit_bitwise("|", high, low), ZERO)
        elif comparison == "<" and not block.loop and ZERO not in (high, other_high):
            carry = self.emit_carry_op("sbc", high, other_high, self.emit_carry_op("sbc", low, other_low, ONE)[1])[1]
            self._emit_byte_branch(block, "=", carry, ZERO)
        else:
            self._emit_two_branches(block, comparison, (low, high), (other_low, other_high))

    def _emit_two_branches(self, block: BasicBlock, comparison: str, left: Word, right: Word) -> None:
        """Compare one byte of `left` and `right` in `block`, and the other byte in a new block if they are equal."""
        block.instructions.append(Instruction("branch", [], None, self.origin))
        if_true, if_false = (block.split_edge(successor) for successor in list(block.successors))
        block.instructions.pop()
        block.remove_successor(if_true)
        block.remove_successor(if_false)
        second = BasicBlock()
        second.position = block.position
        byte = int(comparison == "<" or "carry" in (left[1].op, right[1].op))
        if comparison == "=" or right[1] is ZERO:
            block.add_successors(second, if_false)
        elif left[1] is ZERO:
            block.add_successors(second, if_true)
        else:
            block.add_successors(if_true, second, if_false)
        self._emit_byte_branch(block, "=" if len(block.successors) == 2 else "<=>", left[byte], right[byte])
        self.start_block(second.instructions)
        second.add_successors(if_true, if_false)
        self._emit_byte_branch(second, comparison, left[1 - byte], right[1 - byte])

    def _emit_byte_branch(self, block: BasicBlock, comparison: str, left: Instruction, right: Instruction) -> None:
        """End `block` with a branch, in a form that tests a flag where possible."""
        if left.is_constant and not right.is_constant and comparison != "<=>":
            if comparison == "=":
                left, right = right, left
            elif left.op == "const" and left is not ALL_BITS:
                left, right = right, make_const(left.attribute + 1)
                block.successors.reverse()
        if (comparison, right) == ("<", ONE):
            comparison, right = "=", ZERO
        if (comparison, right) == ("=", ZERO) and left.op == "&" and left.operands[1] is SIGN_MASK:
            comparison, left, right = "<", left.operands[0], SIGN_MASK
        if (comparison, right) == ("<", SIGN_MASK):
            if left.op == "sign":
                left = left.operands[0]
            elif (left.op, left.operands[:2]) in (
                ("sbc", [ZERO, ZERO]),
                ("adc", [ZERO, ALL_BITS]),
                ("adc", [ALL_BITS, ZERO]),
            ):
                comparison, left, right = "=", left.operands[2], ZERO  # it is 0 if the carry is set, and otherwise $FF
                block.successors.reverse()
        self.emit("branch", left, right, attribute=comparison)


def _is_small_decrement(byte: Instruction) -> bool:
    """Return whether `byte` is one less than a value below 128, so that its sign tells whether it is $FF."""
    return byte.op == "adc" and byte.operands[1:] == [ALL_BITS, ZERO] and byte.operands[0].maximum < 0x80
