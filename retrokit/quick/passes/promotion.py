"""Turns local variables into SSA values.

Locals are static, so one that is read before it is written carries a value between calls, and stays in memory.
"""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.dataflow import solve_liveness
from retrokit.quick.ir.instructions import Instruction
from retrokit.quick.semantic.symbols import Variable


def find_live_variables(function: Function) -> dict[BasicBlock, set[Variable]]:
    """Return the promotable variables of `function` that are live on entry to each block."""
    used: dict[BasicBlock, set[Variable]] = {block: set() for block in function.blocks}
    defined: dict[BasicBlock, set[Variable]] = {block: set() for block in function.blocks}
    for block in function.blocks:
        for instruction in block.instructions:
            if variable := _get_promotable_variable(instruction):
                if instruction.op == "store":
                    defined[block].add(variable)
                elif variable not in defined[block]:
                    used[block].add(variable)
    return solve_liveness(function.blocks, lambda block: block.successors, used, defined)


def promote_variables(function: Function) -> None:
    """Replace the loads and stores of the promotable variables of `function` with values, phis and binds."""
    live_in, entry = find_live_variables(function), function.blocks[0]
    accesses = {
        variable: instruction.attribute
        for instruction in function.iterate_instructions()
        if (variable := _get_promotable_variable(instruction))
    }
    order = {variable: index for index, variable in enumerate(accesses)}
    parameters = function.routine.inputs if entry.terminator.op == "jump" else []
    static_variables = live_in[entry].difference(parameters)
    exit_values: dict[BasicBlock, dict[Variable, Instruction]] = {}
    phi_variables: dict[Instruction, Variable] = {}
    for block in function.blocks:
        origin, values, instructions = block.instructions[0].origin, {}, []
        for variable in sorted(live_in[block] - static_variables, key=order.__getitem__):
            incoming = {exit_values[other][variable] if other in exit_values else None for other in block.predecessors}
            if len(incoming) == 1 and (value := incoming.pop()):
                values[variable] = value
                continue
            maximum = (1 << 8 * variable.width) - 1
            if block is entry:
                instructions.append(value := Instruction("parameter", [], accesses[variable], origin, maximum))
            else:
                block.phis.append(value := Instruction("phi", [], None, origin, maximum))
                phi_variables[value] = variable
            values[variable] = value
            if variable.name:
                instructions.append(Instruction("bind", [value], (variable, 0), origin))
        for instruction in block.instructions:
            accessed = _get_promotable_variable(instruction)
            if accessed in static_variables:
                instruction.attribute = instruction.attribute._replace(kind="plain")
            elif accessed and instruction.op == "load":
                instruction.replacement = values[accessed]
            elif accessed:
                values[accessed] = instruction.operands[0].resolve_replacement()
                instruction.op, instruction.attribute = "bind", (accessed, 0)
                if not accessed.name:
                    continue
            elif _is_static_output_store(instruction, static_variables):
                continue
            instructions.append(instruction)
        block.instructions, exit_values[block] = instructions, values
    for block in function.blocks:
        for phi in block.phis:
            phi.operands = [exit_values[predecessor][phi_variables[phi]] for predecessor in block.predecessors]
    function.promoted_variables = [variable for variable in accesses if variable not in static_variables]
    function.apply_replacements()


def _get_promotable_variable(instruction: Instruction) -> Variable | None:
    is_promotable = instruction.op in ("load", "store") and instruction.attribute.kind == "promotable"
    return instruction.attribute.variable if is_promotable else None


def _is_static_output_store(instruction: Instruction, static_variables: set[Variable]) -> bool:
    """Return whether `instruction` is the final store of an OUT variable that is in memory anyway."""
    return (
        instruction.op == "store"
        and instruction.attribute.is_home
        and instruction.attribute.variable in static_variables
    )
