"""Formats a function as text, for tests and for debugging the compiler."""

from retrokit.quick.ir.cfg import Function
from retrokit.quick.ir.instructions import Access, Callee, Instruction, LinkConstant


def format_function(function: Function) -> str:
    """Return the text of `function`: a line for each block and instruction. Binds are omitted."""
    instructions = (instruction for instruction in function.iterate_instructions() if instruction.op != "bind")
    names = {instruction: f"v{index}" for index, instruction in enumerate(instructions)}
    lines = []
    for block in function.blocks:
        lines.append(f"b{block.index}:")
        for instruction in block.phis + block.instructions:
            if instruction in names:
                result = "" if instruction.has_effect and instruction.op != "load" else f"{names[instruction]} ="
                operands = ", ".join(names.get(value) or _format_constant(value) for value in instruction.operands)
                parts = [result, instruction.op, _format_attribute(instruction.attribute), operands]
                if instruction is block.terminator:
                    parts += (f"b{successor.index}" for successor in block.successors)
                lines.append("  " + " ".join(filter(None, parts)))
    return "\n".join(lines)


def _format_constant(value: Instruction) -> str:
    if value.op == "link":
        return str(value.attribute[1]) + _format_attribute(value.attribute[0])
    return str(value.attribute) if value.op == "const" else value.op


def _format_attribute(attribute: object) -> str:
    match attribute:
        case None:
            return ""
        case str() | int():
            return str(attribute)
        case Access():
            return f"[{_format_attribute(attribute.address)}]"
        case Callee():
            return _format_attribute(attribute.target)
        case LinkConstant(base=base, offset=offset):
            return _format_attribute(base) + (f"+{offset}" if offset else "") if base else str(offset)
    return getattr(attribute, "name", "") or "?"
