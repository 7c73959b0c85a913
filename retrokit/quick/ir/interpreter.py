"""Runs the IR of any stage, which shows the pass that changed a program's result."""

from collections.abc import Callable, Mapping

from retrokit.quick.ir.cfg import Function
from retrokit.quick.ir.instructions import (
    CARRY_OPS,
    WORD_OPS,
    Instruction,
    LinkConstant,
    evaluate_carry_op,
    evaluate_word_op,
    select_successor,
)
from retrokit.quick.ir.verifier import VerificationError
from retrokit.quick.semantic.symbols import BYTE_MAX, WORD_MAX, Routine

type Registers = dict[str, int]


class Interpreter:
    """Runs `functions` on `memory`.

    `evaluate_link` gives the value of a link-time constant. `run_external` runs a `foreign` instruction, or a `call`
    whose target is not in `functions`, and updates the registers that it is passed.
    """

    def __init__(
        self,
        functions: Mapping[Routine, Function],
        memory: bytearray,
        evaluate_link: Callable[[LinkConstant], int],
        run_external: Callable[[Instruction, Registers], None],
    ) -> None:
        self.functions = functions
        self.memory = memory
        self._evaluate_link = evaluate_link
        self._run_external = run_external
        self._registers: Registers = {}

    def run_routine(self, routine: Routine) -> None:
        """Run `routine` until it returns. Raises VerificationError if a value is outside its computed range."""
        function = self.functions[routine]
        values: dict[Instruction, int] = {}
        block = function.blocks[0]
        while True:
            for instruction in block.instructions[:-1]:
                if instruction.op != "bind":
                    values[instruction] = self._execute_instruction(function, instruction, values)
            if not block.successors:
                return
            terminator, index = block.terminator, 0
            if terminator.op == "branch":
                index = select_successor(terminator.attribute, *self._read_operands(terminator, values))
            successor = block.successors[index]
            index = successor.predecessors.index(block)
            values |= {phi: self._read_value(phi.operands[index], values) for phi in successor.phis}
            block = successor

    def _read_value(self, value: Instruction, values: Mapping[Instruction, int]) -> int:
        if value.op == "link":
            constant, part = value.attribute
            return self._evaluate_link(constant) >> (8 if part == ">" else 0) & (BYTE_MAX if part else WORD_MAX)
        if value.is_constant:
            return value.minimum
        if not (value.is_hoisted or value.minimum <= values[value] <= value.maximum):
            message = f"{value.op} is {values[value]}, outside its range {value.minimum} to {value.maximum}"
            raise VerificationError(f"{value.origin.location}: {message}")
        return values[value]

    def _read_operands(self, instruction: Instruction, values: Mapping[Instruction, int]) -> list[int]:
        return [self._read_value(operand, values) for operand in instruction.operands]

    def _execute_instruction(self, function: Function, instruction: Instruction, values: dict[Instruction, int]) -> int:
        op, attribute, operands = instruction.op, instruction.attribute, self._read_operands(instruction, values)
        if op in WORD_OPS:
            return evaluate_word_op(op, *operands)
        if op in CARRY_OPS:
            return evaluate_carry_op(op, *operands)[0]
        match op:
            case "load" | "parameter" | "store":
                return self._access_memory(function, instruction, operands)
            case "carry":
                producer = instruction.operands[0]
                return evaluate_carry_op(producer.op, *self._read_operands(producer, values))[1]
            case "sign":
                return BYTE_MAX * (operands[0] >> 7)
            case "inc_if_zero":
                return operands[0] + (not operands[1]) & BYTE_MAX
            case "offset":
                return int(operands[0] + attribute & BYTE_MAX)
            case "result":
                return self._registers[attribute]
            case "call" if attribute.target in self.functions:
                self.run_routine(attribute.target)
            case "call" | "foreign":
                self._registers = dict(zip(attribute.registers, operands, strict=True)) if op == "call" else {}
                self._run_external(instruction, self._registers)
        return operands[0] if operands else 0

    def _access_memory(self, function: Function, instruction: Instruction, operands: list[int]) -> int:
        access = instruction.attribute
        stored = operands.pop() if instruction.op == "store" else None
        if function.is_split and len(operands) > 1:
            operands[1] <<= 8
        start = self._evaluate_link(access.address) + sum(operands)
        addresses = [start + byte * access.high_offset & WORD_MAX for byte in range(access.width)]
        if stored is not None:
            for byte, address in enumerate(addresses):
                self.memory[address] = stored >> 8 * byte & BYTE_MAX
        return sum(self.memory[address] << 8 * byte for byte, address in enumerate(addresses))
