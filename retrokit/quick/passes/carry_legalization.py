"""Fits the carries of the IR to the 6502's one carry flag."""

from retrokit.quick.ir.cfg import Function
from retrokit.quick.ir.instructions import BARRIERS, CARRY_OPS, ONE, ZERO, Instruction
from retrokit.quick.semantic.symbols import BYTE_MAX

_CARRY_CLOBBERING_OPS = CARRY_OPS | BARRIERS | {"inc_if_zero"}


def legalize_carries(function: Function) -> None:
    """Make each `carry` usable from the carry flag: its users are carry inputs or a branch, before the flag changes.

    Other users get a byte that is made from the flag, and a carry input that is a byte gets a comparison.
    """
    byte_forms: dict[Instruction, Instruction] = {}

    def get_byte(value: Instruction) -> Instruction:
        if value.op != "carry":
            return value
        if value not in byte_forms:
            byte_forms[value] = Instruction("rol", [ZERO, value], 0, value.origin, 1)
        return byte_forms[value]

    flag_users: dict[Instruction, list[Instruction]] = {}
    for block in function.blocks:
        flag = None
        for instruction in block.phis + block.instructions:
            op, operands = instruction.op, instruction.operands
            is_zero_test = op == "branch" and instruction.attribute == "=" and operands[1] is ZERO
            flag_index = len(operands) - 1 if op in CARRY_OPS else 0 if is_zero_test else None
            if op != "bind":
                for index, operand in enumerate(operands):
                    if index == flag_index and operand is flag:
                        flag_users.setdefault(operand, []).append(instruction)
                    elif operand.op == "carry":
                        operands[index] = get_byte(operand)
            flag = instruction if op == "carry" else None if op in _CARRY_CLOBBERING_OPS else flag
    for carry, byte in byte_forms.items():  # making the byte changes the flag
        for user in flag_users.get(carry, ()):
            user.operands = [byte if operand is carry else operand for operand in user.operands]
    for block in function.blocks:
        output = []
        pending = None  # a byte to make from the flag, after the stores that free A
        for instruction in block.instructions:
            if pending and (instruction.op not in ("store", "copy", "bind") or pending in instruction.operands):
                output.append(pending)
                pending = None
            if instruction.op in CARRY_OPS and instruction.operands[-1].op not in ("const", "carry"):
                output.append(
                    Instruction("sbc", [instruction.operands[-1], ONE, ONE], None, instruction.origin, BYTE_MAX)
                )
                output.append(Instruction("carry", [output[-1]], None, instruction.origin, 1))
                instruction.operands[-1] = output[-1]
            output.append(instruction)
            pending = byte_forms.get(instruction, pending)
        block.instructions = output
