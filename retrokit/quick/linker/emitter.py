"""Converts the generated instructions to lines of assembly text."""

import re

from retrokit.errors import Location
from retrokit.quick.codegen.machine_code import (
    OPPOSITE_BRANCHES,
    WRITTEN_REGISTERS,
    Cell,
    MachineBlock,
    MachineInstruction,
    Operand,
    X,
    Y,
)
from retrokit.quick.linker.call_graph import CallGraph
from retrokit.quick.linker.context_cloning import RoutineInstance
from retrokit.quick.linker.memory_layout import MemoryLayout
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.symbols import WORD_MAX, ExecutionContext, Routine, Value
from retrokit.quick.semantic.typed_tree import Address, AssemblyBlock, BinaryOp
from retrokit.system_symbols import load_system_symbols

END_LABEL = "QUICK@END"
_JUMP_SIZE = 3
_MAX_SHORT_BRANCH_DISTANCE = 25  # in instructions; in range even if all of them are long branches
_OPERAND_FORMATS = {"memory": "{}", "x": "{},x", "y": "{},y", "(y)": "({}),y", "<": "#<{}", ">": "#>{}"}
_ORIGIN = re.compile(r"\S*\s+org\s+(?:\$([0-9a-f]+)|(\d+))\s*(?:;|$)", re.IGNORECASE)
_UNKNOWN_EFFECT = "?"


class AssemblyEmitter:
    """Holds the program's assembly text in `lines`, and names the labels in it."""

    def __init__(self, call_graph: CallGraph, layout: MemoryLayout, program: CheckedProgram) -> None:
        self._call_graph = call_graph
        self._contexts = call_graph.contexts
        self._layout = layout
        self._is_original = program.dialect.is_original  # its handlers save their own registers
        self._labels: dict[tuple[object, ExecutionContext], str] = {}
        self._operand_cache: dict[tuple[Operand, ExecutionContext], str] = {}
        self.lines: list[tuple[str, Location]] = []
        # Each instruction has its own Location object, by whose identity its assembled bytes are found.
        self.instructions: dict[int, tuple[RoutineInstance, MachineInstruction]] = {}
        self.origins: list[tuple[int, Location]] = []  # the literal addresses of `org` lines in ASM blocks
        self.dli_instances = [
            instance for instance in call_graph.routines if instance.routine.kind == "dli" and instance.context == "dli"
        ]
        self.has_entry_page = len(self.dli_instances) > 1 and not self._is_original
        main = next(iter(self._contexts.roots))
        self.lines.append((f" org {layout.code_range.start}", main.routine.location))
        self._emit_dli_entry_page()
        for instance in call_graph.routines:
            if instance.routine.kind != "runtime":
                self._emit_routine(instance)
        location = main.routine.end_location
        if span := program.runtime_range:
            self.lines += [(END_LABEL, location), (f" org {span.start}", location)]
        for instance in call_graph.routines:
            if instance.routine.kind == "runtime":
                self._emit_routine(instance)
        overflow_check = ' .error "the runtime exceeds its memory; move the program with MEMORY"'
        trailer = (
            [f" .if *>{span.stop}", overflow_check, " .endif", f" org {span.stop}", f" dta a({END_LABEL})"]
            if span
            else [END_LABEL]
        )
        self.lines += [(line, location) for line in (*trailer, f" run {self.get_start_label(main)}")]

    def get_start_label(self, instance: RoutineInstance) -> str:
        """Return the label of the first instruction of `instance`."""
        return self._get_label(instance.routine, instance.context)

    def get_end_label(self, instance: RoutineInstance) -> str:
        """Return the label after the last instruction of `instance`."""
        return self.get_start_label(instance) + "_END"

    def get_entry_label(self, instance: RoutineInstance) -> str:
        """Return the label at which `instance` is entered: for one of several DLIs, its jump in the entry page."""
        return self.get_start_label(instance) + (
            "_ENTRY" if self.has_entry_page and instance in self.dli_instances else ""
        )

    def get_scope_name(self, block: AssemblyBlock, context: ExecutionContext) -> str:
        """Return the name of the `.local` scope of the ASM `block` in `context`."""
        return self._get_label(block, context)

    def _get_label(self, target: object, context: ExecutionContext) -> str:
        return self._labels.setdefault((target, context), f"QUICK@{len(self._labels)}")

    def _emit_dli_entry_page(self) -> None:
        """Emit a jump to each DLI, all in one page, so that a single store switches between DLIs."""
        if self.has_entry_page:
            start = self._layout.code_range.start
            if start % 0x100 + _JUMP_SIZE * len(self.dli_instances) > 0x100:
                self.lines.append((f" org {start + -start % 0x100}", self.dli_instances[0].routine.location))
            self.lines += [
                (f"{self.get_entry_label(instance)} jmp {self.get_start_label(instance)}", instance.routine.location)
                for instance in self.dli_instances
            ]

    def _emit_routine(self, instance: RoutineInstance) -> None:
        (routine, context), code = instance, [item for item, _ in self._call_graph.routines[instance].code]
        prologue, epilogue = self._build_prologue_and_epilogue(instance)
        self.lines.append((self.get_start_label(instance), routine.location))
        self.lines += [(f" {line}", routine.location) for line in prologue]
        positions = _measure_positions(code, len(epilogue))
        targets = {item.operand.target for item in code if item.mnemonic in OPPOSITE_BRANCHES or item.mnemonic == "jmp"}
        for index, instruction in enumerate(code):
            mnemonic, operand, origin, _ = instruction
            target, location = operand.target, Location(*origin.location)
            self.instructions[id(location)] = instance, instruction
            if mnemonic == "label":
                labels = [target] * (target in targets) + [target.entry_label] * bool(target.entry_label)
                self.lines += [(self._get_label(label, context), location) for label in labels]
            elif mnemonic in OPPOSITE_BRANCHES:
                is_near = abs(positions[target] - positions[index]) <= _MAX_SHORT_BRANCH_DISTANCE
                self.lines.append(
                    (f" {'b' if is_near else 'j'}{mnemonic[1:]} {self._get_label(target, context)}", location)
                )
            elif isinstance(target, AssemblyBlock):
                self._emit_assembly_block(target, context)
            elif mnemonic == "foreign":
                self.lines += [
                    (f" dta <{self._format_expression(byte.to_value(), context)}", location) for byte in target
                ]
            elif mnemonic == "leave":
                self.lines += [(f" {line}", location) for line in epilogue]
            else:
                text = self._operand_cache.get((operand, context))
                if text is None:
                    text = self._operand_cache[operand, context] = self._format_operand(operand, context)
                self.lines.append((f" {mnemonic} {text}", location))
        self.lines.append((self.get_end_label(instance), routine.end_location))

    def _build_prologue_and_epilogue(self, instance: RoutineInstance) -> tuple[list[str], list[str]]:
        """Return both for `instance`. A DLI saves only the registers that it and its callees write."""
        kind = instance.routine.kind
        if kind == "runtime":
            return [], []
        if kind == "vbi":
            return [], [f"jmp {load_system_symbols()['XITVBV'].address}"]
        if kind != "dli" or self._is_original:
            return [], ["rti" if kind == "dli" else "rts"]
        mnemonics: set[str] = set()
        for callee in self._call_graph.iterate_reachable(instance):
            for (mnemonic, operand, _, _), _ in self._call_graph.routines[callee].code:
                if isinstance(operand.target, AssemblyBlock):
                    mnemonics |= operand.target.mnemonics
                else:
                    is_foreign = mnemonic == "foreign" or (mnemonic == "jsr" and operand.mode != "code")
                    mnemonics.add(_UNKNOWN_EFFECT if is_foreign else mnemonic)
        if mnemonics <= {"leave", "label", "sta"}:
            return [], ["rti"]
        is_unknown, written = _UNKNOWN_EFFECT in mnemonics, set(map(WRITTEN_REGISTERS.get, mnemonics))
        saved_registers = [name for name, register in (("x", X), ("y", Y)) if is_unknown or register in written]
        prologue = ["pha", *(line for name in saved_registers for line in (f"t{name}a", "pha"))]
        epilogue = [*(line for name in reversed(saved_registers) for line in ("pla", f"ta{name}")), "pla", "rti"]
        return [*prologue, *(["cld"] if is_unknown or mnemonics & {"adc", "sbc"} else [])], epilogue

    def _emit_assembly_block(self, block: AssemblyBlock, context: ExecutionContext) -> None:
        equates = {name: self._format_expression(value, context) for name, value in block.values.items()}
        for name, routine in block.routines.items():
            is_called = routine.kind in ("proc", "runtime")
            equates[name] = (
                self._get_label(routine, context) if is_called else self._format_expression(Address(routine), context)
            )
        equates |= {name: self._get_label(label, context) for name, label in block.labels.items()}
        self.lines.append((f" .local {self.get_scope_name(block, context)}", block.location))
        self.lines += [(f"{name} = {expression}", block.location) for name, expression in equates.items()]
        self.lines += [*block.lines, (" .endl", block.location)]
        origins = ((_ORIGIN.match(text), location) for text, location in block.lines)
        self.origins += [
            (int(match[1], 16) if match[1] else int(match[2]), location) for match, location in origins if match
        ]

    def _format_operand(self, operand: Operand, context: ExecutionContext) -> str:
        mode, target = operand
        if mode in ("", "#", "code"):
            return f"#{target}" if mode == "#" else self._get_label(target, context) if mode else ""
        constant = target.address if isinstance(target, Cell) else target
        assert constant
        address = self._format_expression(constant.to_value(), context)
        # Zero-page indexing would wrap at $FF.
        needs_absolute_mode = mode in ("x", "y") and address.isdigit() and int(address) < 0x100
        return ("a:" if needs_absolute_mode else "") + _OPERAND_FORMATS[mode].format(address)

    def _format_expression(self, value: Value, context: ExecutionContext) -> str:
        try:
            return str(self._layout.evaluate_value(value, context, {}))
        except KeyError:  # it contains a routine's address, which only the assembler knows
            if isinstance(value, BinaryOp):
                left, right = (self._format_expression(side, context) for side in value.operands)
                return f"[[{left}{value.operator}{right}]&{WORD_MAX}]"
            assert isinstance(value, Address) and isinstance(value.symbol, Routine)
            return (
                f"[[{self.get_entry_label(self._contexts.get_entry_instance(value.symbol))}+{value.offset}]&{WORD_MAX}]"
            )


def _measure_positions(code: list[MachineInstruction], epilogue_length: int) -> dict[MachineBlock | int, int]:
    """Return the offset in instructions of each label (by block) and each instruction (by index) in `code`."""
    lengths = {"label": 0, "leave": epilogue_length, "foreign": _MAX_SHORT_BRANCH_DISTANCE + 1}
    positions: dict[MachineBlock | int, int] = {}
    distance = 0
    for index, instruction in enumerate(code):
        distance += lengths.get(instruction.mnemonic, 1)
        positions[instruction.operand.target if instruction.mnemonic == "label" else index] = distance
    return positions
