"""Global value numbering: folds constants, and reuses the result of an equal computation that dominates.

A load is as cheap as the spill that would replace it, so a redundant one stays and gets a `leader`. Expressions on it
are then recognized, and the code generator takes it from a register that still holds the leader.
"""

from retrokit.quick.ir.cfg import BasicBlock, Function
from retrokit.quick.ir.instructions import BARRIERS, COMMUTATIVE_OPS, WORD_OPS, Instruction
from retrokit.quick.passes.algebra import simplify_instruction
from retrokit.quick.semantic.symbols import WORD_MAX, Variable

# For each variable, the known values of its most recently accessed locations.
type _KnownMemory = dict[Variable, tuple[tuple[object, Instruction], ...]]

_MAX_KNOWN_ELEMENT_COUNT = 4
_MAX_CANDIDATE_COUNT = 4
_MAX_KNOWN_VARIABLE_COUNT = 64  # keeps the pass linear


def number_values(function: Function) -> None:
    """Simplify the instructions of `function`, and remove those that are redundant."""
    computations: dict[object, list[tuple[BasicBlock, Instruction]]] = {}
    exit_memory: dict[BasicBlock, _KnownMemory] = {}
    for block in function.blocks:
        memory = exit_memory[block] = _merge_memory(block, exit_memory)
        for instruction in block.instructions:
            op, operands = instruction.op, instruction.operands
            for operand in operands:
                if operand.replacement:
                    operands = instruction.operands = [value.resolve_replacement() for value in operands]
                    break
            if op in WORD_OPS or (op == "pointer" and _is_shareable_pointer(function, instruction)):
                value = instruction if op == "pointer" else simplify_instruction(function, instruction)
                if value is instruction and not _is_phi_step(instruction):
                    candidates = computations.setdefault(_make_key(instruction), [])
                    recent = candidates[-_MAX_CANDIDATE_COUNT:]
                    value = next((earlier for other, earlier in recent if other.dominates(block)), instruction)
                    if value is instruction:
                        candidates.append((block, instruction))
                if value is not instruction:
                    instruction.replacement = value
            elif op in BARRIERS:
                memory.clear()
            elif (op == "load" or op == "store") and instruction.attribute.kind == "plain":
                _number_access(instruction, memory)
    function.apply_replacements()


def is_direct_pointer(pointer: Instruction) -> bool:
    """Return whether `pointer` copies a WORD that is in zero page already, and so needs no code next to its use."""
    source = pointer.operands[0]
    return source.op == "load" and not source.operands and source.attribute.is_zero_page and source.attribute.width == 2


def _is_phi_step(instruction: Instruction) -> bool:
    """Return whether `instruction` adds 1 or -1 to a phi. Reusing that would keep a counter's two values live."""
    left, right = instruction.operands[0], instruction.operands[-1]
    return instruction.op == "+" and left.op == "phi" and right.op == "const" and right.attribute in (1, WORD_MAX)


def _is_shareable_pointer(function: Function, pointer: Instruction) -> bool:
    return function.shares_pointers and not is_direct_pointer(pointer)


def _make_key(instruction: Instruction) -> object:
    first, second = instruction.operands[0].leader.number, instruction.operands[-1].leader.number
    is_swapped = first > second and instruction.op in COMMUTATIVE_OPS
    return (instruction.op, second, first) if is_swapped else (instruction.op, first, second)


def _merge_memory(block: BasicBlock, exit_memory: dict[BasicBlock, _KnownMemory]) -> _KnownMemory:
    """Return what is known on entry to `block`. A loop that is not counted may be waiting for memory to change."""
    incoming = [exit_memory[other] for other in block.predecessors if other in exit_memory]
    if not incoming:
        return {}
    memory = dict(incoming[0])
    for other in incoming[1:]:
        memory = {variable: known for variable, known in memory.items() if other.get(variable) is known}
    if len(incoming) < len(block.predecessors):
        loop = block.loop
        if not loop or loop.header is not block or len(incoming) + len(loop.latches) < len(block.predecessors):
            return {}
        written = loop.find_written_variables()
        return {} if written is None else {key: known for key, known in memory.items() if key not in written}
    return memory


def _number_access(instruction: Instruction, memory: _KnownMemory) -> None:
    access = instruction.attribute
    key = (access.address, access.width, [operand.leader for operand in instruction.address_operands])
    if len(memory) > _MAX_KNOWN_VARIABLE_COUNT:
        del memory[next(iter(memory))]
    if instruction.op == "store":
        memory[access.variable] = ((key, instruction.operands[-1].leader),)
        return
    known = memory.get(access.variable, ())
    for other_key, value in known:
        if other_key == key:
            if value.is_constant:
                instruction.replacement = value
            else:
                instruction.leader = value
            return
    memory[access.variable] = (*known[1 - _MAX_KNOWN_ELEMENT_COUNT :], (key, instruction.leader))
