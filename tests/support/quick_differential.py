"""Compares a random QUICK program's model with its IR after each pass, and with its 6502 code on py65.

For a long search, run `python -m tests.support.quick_differential FIRST_SEED COUNT`. It prints each failing program,
shrunk to the statements that it needs to fail.
"""

import gc
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from py65.devices.mpu6502 import MPU

from retrokit import build
from retrokit.program import VariableInfo
from retrokit.quick.driver import analyze_file
from retrokit.quick.ir.instructions import evaluate_word_op
from retrokit.quick.ir.interpreter import Interpreter
from retrokit.quick.ir.verifier import verify_function
from retrokit.quick.linker.context_cloning import ContextMap
from retrokit.quick.linker.program_analysis import ProgramAnalysis
from retrokit.quick.lowering.statements import lower_routine
from retrokit.quick.passes.pipeline import list_passes
from retrokit.quick.semantic.symbols import Variable
from retrokit.quick.semantic.typed_tree import Address, BinaryOp
from retrokit.system_symbols import load_system_symbols
from tests.support.quick_fuzzer import BUFFER, RandomProgram

_RETURN_ADDRESS = 0xFFF0
_LOCAL_COPY = re.compile(r"G(\w\d)=\1$")
_MAX_STEP_COUNT = 1_000_000


class Cpu(MPU):
    """A bare 6502 with `program` loaded and initialized."""

    def __init__(self, program):
        super().__init__(memory=bytearray(0x10000))
        self.program = program
        symbols = load_system_symbols()
        exit_address = symbols["XITVBV"].address
        self.memory[exit_address : exit_address + 6] = bytes.fromhex("68 a8 68 aa 68 40")  # pulls Y, X and A; RTI
        self.memory[symbols["PORTB"].address] = 0xFF
        for address, data in program.segments:
            self.memory[address : address + len(data)] = data
            if address == symbols["INITAD"].address:
                self.start_call(self.WordAt(address))
                self.run_to_return()

    def start_call(self, address):
        """Push a return address, and go to `address`."""
        self.stPushWord(_RETURN_ADDRESS - 1)
        self.pc = address

    def iterate_boundaries(self):
        """Run until the call returns, and yield before each instruction."""
        for _ in range(_MAX_STEP_COUNT):
            if self.pc == _RETURN_ADDRESS:
                return
            yield
            self.step()
        raise TimeoutError(f"the call did not return in {_MAX_STEP_COUNT} instructions")

    def run_to_return(self):
        """Run until the call returns."""
        for _ in self.iterate_boundaries():
            pass

    def start_interrupt(self, name):
        """Enter the VBI or DLI routine `name` as the OS does, and return the address at which it returns."""
        routine, resume_address = next(routine for routine in self.program.routines if routine.name == name), self.pc
        self.stPushWord(resume_address)
        for byte in (self.p, self.a, self.x, self.y) if routine.kind == "vbi" else (self.p,):
            self.stPush(byte)
        self.pc = routine.start
        return resume_address

    def iterate_interrupt(self, name):
        """Run the VBI or DLI routine `name` to its end, and yield before each instruction."""
        stack_pointer, resume_address = self.sp, self.start_interrupt(name)
        while (self.pc, self.sp) != (resume_address, stack_pointer):
            yield
            self.step()

    def run_interrupt(self, name):
        """Run the VBI or DLI routine `name` to its end."""
        for _ in self.iterate_interrupt(name):
            pass

    def read_locals(self):
        """Return the unsigned value of each promoted local that the debug information locates here."""
        registers = {"a": self.a, "x": self.x, "y": self.y}

        def read_byte(kind, number):
            return self.memory[number] if kind == "memory" else registers.get(kind, number)

        return {
            name: int.from_bytes([read_byte(*sources[0]) for sources in variable.sources], "little")
            for name, variable in self.program.stack_frames.find_locals(self.pc).items()
            if variable.sources and all(variable.sources)
        }

    def read_variable(self, name):
        """Return the unsigned value or values of the variable `name`."""
        return read_variable(self.memory, self.program.variables[name])


def read_variable(memory, variable):
    """Return the unsigned value of `variable` in `memory`, or the list of its elements."""
    content = memory[variable.address : variable.address + variable.size]
    half = variable.size // 2
    low, high = (content[:half], content[half:]) if variable.is_split else (content[::2], content[1::2])
    values = list(content) if variable.width == 1 else [a + 256 * b for a, b in zip(low, high, strict=True)]
    return values if variable.length else values[0]


def lower_file(path):
    """Return the checked program of the QUICK file at `path`, and the unoptimized IR of its routines by routine."""
    program, diagnostics = analyze_file(path, {}, [], classic=False)
    contexts = ContextMap(program, diagnostics)
    environment = ProgramAnalysis(program, contexts).create_environment("main", ())
    return program, {routine: lower_routine(routine, environment) for routine in contexts.routine_contexts}


class IrMachine:
    """Runs the IR `functions` of `program`, with Python versions of the runtime and of the fuzzer's ASM blocks."""

    def __init__(self, program, functions):
        self.program = program
        self.memory = bytearray(0x10000)
        self.addresses = {}
        self.free_address = 0x2000
        self.interpreter = Interpreter(functions, self.memory, self.evaluate_link, self.run_external)

    def get_address(self, variable):
        if variable not in self.addresses:
            start = self.addresses[variable] = self.free_address + -self.free_address % variable.alignment
            self.free_address = start + variable.size
            content = bytes(variable.initializer).ljust(variable.size, b"\0")
            self.memory[start : self.free_address] = content[::2] + content[1::2] if variable.is_split else content
        return self.addresses[variable]

    def evaluate_value(self, value):
        if isinstance(value, BinaryOp):
            return evaluate_word_op(value.operator, *map(self.evaluate_value, value.operands))
        return self.get_address(value.symbol) + value.offset if isinstance(value, Address) else value.number

    def evaluate_link(self, constant):
        base, offset = constant
        start = self.get_address(base) if isinstance(base, Variable) else self.evaluate_value(base) if base else 0
        return start + offset & 0xFFFF

    def read_variable(self, name):
        variable = next(variable for variable in self.program.variables if variable.name == name)
        length = variable.length if variable.is_array else None
        info = VariableInfo(self.get_address(variable), variable.width, length, is_split=variable.is_split)
        return read_variable(self.memory, info)

    def access_runtime_word(self, name, value=None):
        address = self.get_address(self.program.runtime.get_variable(name))
        if value is not None:
            self.memory[address : address + 2] = value.to_bytes(2, "little")
        return int.from_bytes(self.memory[address : address + 2], "little")

    def run_external(self, instruction, registers):
        if instruction.op == "foreign":
            address = self.evaluate_value(*instruction.attribute.values.values())
            self.memory[address] = self.memory[address] + 1 & 0xFF
            return
        name, accumulator = instruction.attribute.target.name, registers.get("a")
        left, right, source, target, count = map(
            self.access_runtime_word, ("LEFT", "RIGHT", "SOURCE", "TARGET", "COUNT")
        )
        if name in ("move", "fill"):
            self.memory[target : target + count] = (
                self.memory[source : source + count] if name == "move" else bytes([accumulator]) * count
            )
            return
        if name.endswith("_bytes"):
            left, right = accumulator, right & 0xFF
        elif accumulator is not None:
            right = accumulator
        if name.startswith("divide"):
            sign = "s" * name.endswith("signed")
            self.access_runtime_word("LEFT", evaluate_word_op(sign + "/", left, right))
            result = self.access_runtime_word("REMAINDER", evaluate_word_op(sign + "%", left, right))
        else:
            result = evaluate_word_op(
                {"shift_left": "<<", "shift_right": ">>", "shift_signed": "s>>"}.get(name, "*"), left, right
            )
        registers["x"], registers["a"] = divmod(result, 256)


def assert_state_matches(expected_state, machine, stage):
    """Assert that the variables of `machine` equal `expected_state`. `stage` names what the machine has run."""
    for name, expected in expected_state.items():
        actual = machine.memory[BUFFER : BUFFER + len(expected)] if name == "buffer" else machine.read_variable(name)
        assert actual == expected, f"{name} is wrong after {stage}"


def check_program(program, directory):
    """Assert that the IR of each stage, and the 6502 code, compute the same as the model of `program`."""
    path, expected_state = directory / "random.qik", program.compute_final_state({})
    path.write_text(program.source)
    checked, functions = lower_file(path)
    for stage, run_pass in [("lowering", lambda _: None), *list_passes(checked.runtime)]:
        for function in functions.values():
            run_pass(function)
            verify_function(function)
        machine = IrMachine(checked, functions)
        machine.interpreter.run_routine(checked.main)
        assert_state_matches(expected_state, machine, stage)
    check_machine_code(program, directory)


def check_machine_code(program, directory):
    """Assert that the 6502 code and its debug information agree with the model of `program`."""
    (path := directory / "random.qik").write_text(program.source)
    cpu = Cpu(build(path))
    cpu.start_call(cpu.program.symbols["MAIN"])
    expected_state, lines = program.compute_final_state({}), program.source.splitlines()
    # After its random statements, ROUND copies its locals to globals, so they have their final values there.
    copy_addresses = {
        span.address
        for span in cpu.program.spans
        if span.location.path == str(path) and _LOCAL_COPY.match(lines[span.location.line - 1])
    }
    for _ in cpu.iterate_boundaries():
        if cpu.pc in copy_addresses:
            for name, value in cpu.read_locals().items():
                assert value == expected_state.get(name, value), f"the debug information of {name} is wrong at {cpu.pc}"
    assert_state_matches(expected_state, cpu, "code generation")


def check_under_interrupts(program, directory):
    """Assert that `program` matches its model with a VBI and a DLI before each of its instructions.

    A DLI also runs before each instruction of the VBI. Only the first execution of an instruction is interrupted, so
    that a loop which retries after an interrupt can end.
    """
    (path := directory / "random.qik").write_text(program.source)
    cpu, call_counts, visited = Cpu(build(path)), {"V": 0, "D": 0}, set()

    def run_interrupts(boundaries, suffixes):
        for _ in boundaries:
            if cpu.pc not in visited:
                visited.add(cpu.pc)
                for suffix in suffixes:
                    run_interrupts(cpu.iterate_interrupt(f"ROUND{suffix}"), "D" * (suffix == "V"))
                    call_counts[suffix] += 1

    cpu.start_call(cpu.program.symbols["ROUND"])
    run_interrupts(cpu.iterate_boundaries(), "VD")
    assert_state_matches(program.compute_final_state(call_counts), cpu, "interrupts")


def find_failure(check, create_program, directory):
    """Return None if `check` passes on `create_program()`, or else its error and the smallest source that has one."""

    def run_check(omitted):
        program = create_program(omitted=omitted)
        try:
            check(program, directory)
        except Exception as error:  # a crash of the compiler is a failure too
            return f"{type(error).__name__}: {error}\n{program.source}"
        return None

    omitted, failure = set(), run_check(set())
    for index in reversed(range(create_program().selection.statement_count if failure else 0)):
        if smaller := run_check(omitted | {index}):
            omitted, failure = omitted | {index}, smaller
    return failure


def find_seed_failure(seed, directory):
    """Return the shrunk failure of the program with `seed`, or None. Each eighth program has interrupt handlers."""
    if seed % 8 == 7:
        create_program = partial(RandomProgram, seed, statement_count=1, has_handlers=True, depth=1)
        return find_failure(check_under_interrupts, create_program, directory)
    return find_failure(check_program, partial(RandomProgram, seed, statement_count=2 + seed % 3), directory)


if __name__ == "__main__":
    first_seed, seed_count = map(int, sys.argv[1:])
    gc.freeze()
    with tempfile.TemporaryDirectory() as directory_name:
        for seed in range(first_seed, first_seed + seed_count):
            if failure := find_seed_failure(seed, Path(directory_name)):
                print(f"seed {seed}: {failure}", flush=True)
            if (checked_count := seed + 1 - first_seed) % 500 == 0 or checked_count == seed_count:
                print(f"{checked_count} programs checked", flush=True)
