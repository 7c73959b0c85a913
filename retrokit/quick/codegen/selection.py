"""Selects the 6502 instructions for each IR operation, given what the registers hold."""

from retrokit.quick.codegen.live_ranges import get_step, is_carry_step
from retrokit.quick.codegen.machine_code import IMPLIED, REGISTER_NAMES, A, Operand, X, Y
from retrokit.quick.codegen.registers import RegisterFile, RegisterState
from retrokit.quick.ir.instructions import ONE, UNDEFINED, ZERO, Instruction, LinkConstant, make_const
from retrokit.quick.semantic.symbols import BYTE_MAX

_BITWISE_MNEMONICS = {"&": "and", "|": "ora", "^": "eor"}
_SHIFT_MNEMONICS = {"rol": "asl", "ror": "lsr"}  # with a carry in of 0
_COMPARE_MNEMONICS = ("cmp", "cpx", "cpy")

# A conditional branch, or None for the last way out, and the index of the successor that it leads to.
type Exit = tuple[str | None, int]


class InstructionSelector(RegisterFile):
    """Generates IR instructions. Values that are live across one of `recursive_calls` are saved on the stack."""

    recursive_calls: frozenset[Instruction] = frozenset()

    def select_instruction(self, instruction: Instruction) -> None:
        """Generate `instruction`, which is not a terminator."""
        op, operands = instruction.op, instruction.operands
        if op == "bind":
            self._select_bind(instruction)
        elif op == "store":
            self._select_store(instruction)
        elif op == "parameter" or instruction in self.ranges.residents:
            self.emit("define", self.prepare_operand(instruction), instruction)
        elif op == "load":
            self._select_load(instruction)
        elif op == "carry":
            self.state.carry = instruction
        elif op in _BITWISE_MNEMONICS:
            self._emit_accumulator_op(_BITWISE_MNEMONICS[op], instruction, *self._order_operands(*operands))
        elif op in _SHIFT_MNEMONICS:
            self._select_rotation(instruction)
        elif op == "inc_if_zero":
            self._select_conditional_step(instruction)
        elif op in ("adc", "sbc"):
            self._select_arithmetic(instruction)
        elif op == "signed_sbc":
            operand = self._prepare_accumulator_op(operands[0], operands[1])
            self.load_carry(operands[2])
            self.emit("sbc", operand)
            self.emit("svc")
            self.emit("eor", Operand("#", 0x80), instruction)
            self._finish_carry_op(instruction, A)
        elif op == "copy":
            self._select_copy(instruction)
        elif op == "offset":
            self._emit_index_step(instruction, self.choose_index_register(instruction), instruction.attribute)
        elif op == "sign":
            self._emit_accumulator_op("ora", instruction, operands[0], make_const(0x7F))
            self.emit("smi")
            self.emit("lda", Operand("#", 0), instruction)
        elif op == "result":
            self.define_value(REGISTER_NAMES.index(instruction.attribute), instruction)
            self.state.flags = None
        else:
            self._select_barrier(instruction)

    def _select_bind(self, bind: Instruction) -> None:
        value = bind.operands[0] if bind.operands else None
        self.emit("bind", Operand("code", bind.attribute), value and self.ranges.get_label(value))

    def _select_load(self, load: Instruction) -> None:
        leader, state = load.leader, self.state
        if leader is not load and state.registers[A] is leader and not self.is_live(leader):
            state.dirty.discard(leader)
            has_flags = state.flags is leader
            self.emit("define", Operand("", A), load)
            state.registers[A], state.flags = load, load if has_flags else state.flags
            state.dirty.add(load)
            return
        register = A
        if len(load.operands) < 2 and (load in self.uses.index_modes or self.find_reserved_register(load)):
            register = self.choose_index_register(load)
            index_register = load.operands and self.choose_index_register(load.operands[0])
            if index_register == register:
                other = X + Y - register
                is_unconstrained = not (self.uses.index_modes.get(load) or self.find_reserved_register(load))
                register = other if is_unconstrained and self.get_priority(other) < self.get_priority(register) else A
        elif not load.operands and self.uses.positions.get(load, [self.position])[0] > self.position + 1:
            register = A if load in self.ranges.memory_operands else self.find_free_index_register() or A
        operand = self.prepare_address(load, keeps_a=register != A)
        if register == A:
            self.evict_register(A)
            operand = self.prepare_address(load, keeps_a=False)
        else:
            self.evict_register(register)
        self.emit("ld" + REGISTER_NAMES[register], operand, load)
        self.define_value(register, load)

    def _select_store(self, store: Instruction) -> None:
        value, address = store.operands[-1], store.attribute.address
        if value in self.ranges.updates and value not in self.state.dirty:
            if self.ranges.updates[value] is store:
                return
        elif (
            store.attribute.is_home
            and value not in self.ranges.folded
            and not value.is_constant
            and self.cells.get_cell(value).address == address
        ):
            self.flush_value(value)
            return
        if value is UNDEFINED:
            self.emit("sta", self.prepare_address(store))
        elif len(store.operands) == 1:
            self.store_value(value, Operand("memory", address))
        else:
            if not self.is_in_register(value, A) and not self.is_indexed(value) and self.find_register(value) is None:
                self.prepare_address(store, keeps_a=False)
            self.load_register(A, value)
            self.emit("sta", self.prepare_address(store))
        if self.ranges.updates.get(value) is store:
            self.state.dirty.discard(value)

    def _select_copy(self, copy: Instruction) -> None:
        source = copy.operands[0]
        if self.cells.is_same_cell(copy, source):
            self.flush_value(source)
        else:
            self.store_value(source, self.prepare_operand(copy))

    def _order_operands(self, left: Instruction, right: Instruction) -> tuple[Instruction, Instruction]:
        """Return the operands of a commutative operation, with the one that is better taken from a register first."""

        def rank_operand(value: Instruction) -> int:
            register = self.find_register(value)
            if register is None:
                return 1 if self.is_indexed(value) else -1 if value.is_constant else 0
            return 4 if register == A else 3 if value in self.state.dirty else 2

        return (right, left) if rank_operand(right) > rank_operand(left) else (left, right)

    def _prepare_accumulator_op(self, left: Instruction, right: Instruction, *, is_overwritten: bool = True) -> Operand:
        """Put `left` in A, and return the operand of `right`. If `is_overwritten`, save `left` if it is needed."""
        if not self.is_indexed(right):
            self.prepare_operand(right)
        elif not self.is_in_register(left, A) and not self.is_indexed(left) and self.find_register(left) is None:
            self.prepare_operand(right, keeps_a=False)
        self.load_register(A, left)
        operand = self.prepare_operand(right)
        if is_overwritten:
            self.evict_register(A, is_consumed=True)
        return operand

    def _emit_accumulator_op(self, mnemonic: str, result: Instruction, left: Instruction, right: Instruction) -> None:
        self.emit(mnemonic, self._prepare_accumulator_op(left, right), result)
        self.define_value(A, result)

    def _select_arithmetic(self, instruction: Instruction) -> None:
        op, (left, right, carry), state = instruction.op, instruction.operands, self.state
        if instruction not in self.ranges.carry_producers:
            if (step := get_step(instruction)) and self._try_step(instruction, step):
                return
            if is_carry_step(instruction) and (
                self._is_updatable(instruction) or self._find_step_register(instruction)
            ):
                self._select_conditional_step(instruction)
                return
        if op == "adc":
            left, right = self._order_operands(left, right)
        elif carry is ONE and not self.is_live_after(instruction):
            self._emit_comparison(left, right)
            return
        elif self._is_last_copy_in_a(right) and self.ranges.get_label(left) is not right:
            self._emit_reversed_subtraction(instruction)
            return
        operand = self._prepare_accumulator_op(left, right)
        if operand.mode == "#" and carry.op == "const" and state.carry in (ZERO, ONE):
            # The other carry in, with an adjusted constant, gives the same result and carry out.
            adjusted = operand.target + (carry.attribute - state.carry.attribute) * (1 if op == "adc" else -1)
            if 0 <= adjusted <= BYTE_MAX:
                operand, carry = Operand("#", adjusted), state.carry
        self.load_carry(carry)
        self.emit(op, operand, instruction)
        self._finish_carry_op(instruction, A)

    def _is_last_copy_in_a(self, value: Instruction) -> bool:
        return self.is_in_register(value, A) and value in self.state.dirty and not self.is_live_after(value)

    def _emit_reversed_subtraction(self, instruction: Instruction) -> None:
        """Generate `instruction`, whose subtrahend is in A, as the sum of its complement, the minuend and the carry."""
        operand = self.prepare_operand(instruction.operands[0])
        self.evict_register(A, is_consumed=True)
        self.emit("eor", Operand("#", BYTE_MAX))
        self.load_carry(instruction.operands[2])
        self.emit("adc", operand, instruction)
        self._finish_carry_op(instruction, A)

    def _finish_carry_op(self, instruction: Instruction, register: int | None) -> None:
        if register is not None:
            self.define_value(register, instruction)
        self.state.carry = None if instruction.attribute is None else make_const(instruction.attribute)

    def _is_updatable(self, instruction: Instruction) -> bool:
        """Return whether `instruction` can modify its first operand in memory, and no register offers a faster way."""
        source = instruction.operands[0]
        if instruction in self.ranges.updates:
            return True
        return self.cells.is_same_cell(instruction, source) and self.find_register(source) is None

    def _prepare_update(self, instruction: Instruction) -> Operand:
        if instruction in self.ranges.updates:
            return self.prepare_address(instruction.operands[0], register=X)
        return self.prepare_operand(instruction)

    def _find_step_register(self, instruction: Instruction) -> int | None:
        """Return the index register that holds the first operand of `instruction` and may be overwritten, or None."""
        source, reserved = instruction.operands[0], self.find_reserved_register(instruction)
        for register in (reserved,) if reserved else (X, Y):
            if self.is_in_register(source, register) and (reserved or not self.is_live_after(source)):
                return register
        return None

    def _try_step(self, instruction: Instruction, step: int) -> bool:
        """Generate `instruction`, which adds `step`, with increments or decrements if they are faster than ADC."""
        source = instruction.operands[0]
        register = self._find_step_register(instruction) or self.find_reserved_register(instruction)
        if not register and abs(step) == 1 and self._is_updatable(instruction):
            self.emit("inc" if step > 0 else "dec", self._prepare_update(instruction), instruction)
            self.state.flags = instruction
            return True
        if not register and abs(step) <= 2 and not self.is_indexed(source):
            if instruction in self.uses.index_modes:
                register = self.choose_index_register(instruction)
            elif abs(step) == 1 and self.find_register(source) is None and instruction not in self.ranges.updates:
                register = self.find_free_index_register()
        if not register or self.is_indexed(source):
            return False
        self._emit_index_step(instruction, register, step)
        return True

    def _emit_index_step(self, instruction: Instruction, register: int, step: int) -> None:
        self.load_register(register, instruction.operands[0], keeps_a=False)
        self.evict_register(register, is_consumed=True)
        self.emit_steps(register, step, instruction)
        self.define_value(register, instruction)

    def _select_conditional_step(self, instruction: Instruction) -> None:
        """Generate the high byte of a sum as a branch around an increment or a decrement."""
        source, condition, state = instruction.operands[0], instruction.operands[-1], self.state
        is_increment = instruction.op == "inc_if_zero" or (instruction.operands[1] is ZERO and instruction.op == "adc")
        is_updatable, register = self._is_updatable(instruction), self._find_step_register(instruction)
        skip = "sne" if instruction.op == "inc_if_zero" else "scc" if is_increment else "scs"
        if not register and not is_updatable:  # only inc_if_zero: 0 >= condition sets the carry
            self._emit_comparison(ZERO, condition)
            self.load_register(A, source)
            self.evict_register(A, is_consumed=True)
            self.emit("adc", Operand("#", 0), instruction)
            self.define_value(A, instruction)
            state.carry = None
            return
        if not register:
            operand = self._prepare_update(instruction)
        if skip == "sne" and state.flags is not self.ranges.get_label(condition):
            if self.find_register(condition) is None:
                self.load_register(A, condition)
            self.load_flags(condition)
        if register:
            self.evict_register(register, is_consumed=True)
        self.emit(skip)
        if register:
            self.emit_steps(register, 1 if is_increment else -1, instruction)
            self.define_value(register, instruction)
        else:
            self.emit("inc" if is_increment else "dec", operand, instruction)
        state.flags = None

    def _select_rotation(self, instruction: Instruction) -> None:
        op, (source, carry) = instruction.op, instruction.operands
        mnemonic = _SHIFT_MNEMONICS[op] if carry is ZERO else op
        # In memory it takes 5 cycles, which only pays if A is in use or the result belongs in memory anyway.
        is_used_in_a = (
            instruction in self.uses.positions and carry is ZERO and instruction not in self.ranges.carry_producers
        )
        prefers_a = is_used_in_a and self.is_accumulator_free() and instruction not in self.ranges.updates
        if self._is_updatable(instruction) and not prefers_a:
            operand, register = self._prepare_update(instruction), None
        else:
            self.load_register(A, source)
            self.evict_register(A, is_consumed=True)
            operand, register = IMPLIED, A
        if carry is not ZERO:
            self.load_carry(carry)
        self.emit(mnemonic, operand, instruction)
        self.state.flags = instruction
        self._finish_carry_op(instruction, register)

    def _select_barrier(self, instruction: Instruction) -> None:
        state, callee = self.state, instruction.attribute if instruction.op == "call" else None
        keeps_y = bool(callee and callee.preserves_y)
        survivors = [value for value in self.uses.live_out.union(self.uses.last_use) if self._is_live_across(value)]
        for register, value in enumerate(state.registers):
            if value and self.is_live_after(value) and not (keeps_y and register == Y):
                self.flush_value(value)
        stacked = []
        effect = instruction, [(value, self.cells.get_cell(value)) for value in survivors]
        if instruction in self.recursive_calls:
            stacked = [self.prepare_operand(value) for value in sorted(survivors, key=lambda value: value.number)]
            for operand in stacked:
                self.evict_register(A)
                self.emit("lda", operand)
                self.emit("pha")
        if callee:
            for name, value in sorted(
                zip(callee.registers, instruction.operands, strict=True), key=lambda pair: pair[0] == "a"
            ):
                self.load_register(REGISTER_NAMES.index(name), value)
            is_address = isinstance(callee.target, LinkConstant)
            self.emit("jsr", Operand("memory" if is_address else "code", callee.target), effect)
        else:
            self.emit("foreign", Operand("code", instruction.attribute), effect)
        kept = state.registers[Y] if keeps_y else None
        self.state = RegisterState((None, None, kept), state.dirty & {kept} if kept else ())
        for operand in reversed(stacked):
            self.emit("pla")
            self.emit("sta", operand)

    def _is_live_across(self, value: Instruction) -> bool:
        return self.is_live_after(value) and self.uses.definitions.get(value, -1) < self.position

    def _emit_comparison(self, left: Instruction, right: Instruction) -> None:
        if self.is_indexed(right) or self.is_indexed(left):
            register, operand = A, self._prepare_accumulator_op(left, right, is_overwritten=False)
        else:
            self.prepare_operand(right)
            register, operand = self.load_anywhere(left), self.prepare_operand(right)
        self.emit(_COMPARE_MNEMONICS[register], operand)
        self.state.carry = self.state.flags = None

    def select_branch(self, branch: Instruction) -> list[Exit]:
        """Generate the comparison of `branch`, and return its ways out, in order."""
        comparison, (left, right) = branch.attribute, branch.operands
        if left.op == "carry":
            return [("bcc", 0), (None, 1)]
        if comparison == "=" and right is ZERO:
            self.load_flags(left)
            return [("beq", 0), (None, 1)]
        is_sign_test = comparison == "<" and right.minimum == right.maximum == 0x80
        if is_sign_test and (self.state.flags is self.ranges.get_label(left) or self.find_register(left) is None):
            self.load_flags(left)
            return [("bpl", 0), (None, 1)]
        right_register = self.find_register(right)
        is_swapped = (
            right_register is not None
            and not right.is_constant
            and self.find_register(left) not in (A, right_register)
            and (right in self.state.dirty or (right_register == A and comparison != "<"))
            and (left not in self.state.dirty or right_register == A)
        )
        self._emit_comparison(*((right, left) if is_swapped else (left, right)))
        if comparison == "=":
            return [("beq", 0), (None, 1)]
        if comparison == "<=>":
            return [("bcc", 2 if is_swapped else 0), ("bne", 0 if is_swapped else 2), (None, 1)]
        return [("bcc", 1), ("beq", 1), (None, 0)] if is_swapped else [("bcc", 0), (None, 1)]
