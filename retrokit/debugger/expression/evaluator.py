"""Evaluates expression bytecode on the current state of the machine."""

from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.expression.scope import Bytecode
from retrokit.debugger.source_map import SourceMap
from retrokit.debugger.structs import (
    BANK_BIAS,
    BANK_SHIFT,
    SEGMENT_BIAS,
    UNKNOWN_BYTE,
    WRITE_REGISTER_OFFSET,
    VmInput,
    VmOp,
    VmState,
    VmStatus,
)
from retrokit.harness.atari import Atari
from retrokit.jit import loader
from retrokit.jit.structs import allocate_struct
from retrokit.machine.banks import BankMap

COMPILED_MODULE = "retrokit.debugger.compiled.scan_loop"


class ExpressionEvaluator:
    """Runs the compiled VM, and fetches only the bytes that it requests: each hardware register read costs a call."""

    def __init__(self, atari: Atari, source_map: SourceMap, banks: BankMap) -> None:
        self._source_map, self._banks = source_map, banks
        self._core, self._read_written = atari.core, atari.memory.get_written
        self._vm, self._vm_address = allocate_struct(VmState)
        self._bytecode, self._inputs, self._memory = self._vm.bytecode, self._vm.inputs, self._vm.memory
        self._memory[:] = UNKNOWN_BYTE
        self._vm.valid_memory_end = len(self._memory)
        self._run_vm = loader.load_function(COMPILED_MODULE, "evaluate_expression", 1)

    def __call__(self, bytecode: Bytecode, context_event: int, access_value: int = 0) -> int:
        """Return the value of `bytecode`, with `context_event` for `@vbi` and the like, and `access_value` for
        `@value`.
        """
        core, cpu = self._core, self._core.cpu
        self._bytecode[: len(bytecode) + 1] = (*bytecode, VmOp.END)
        self._inputs[: len(VmInput)] = (
            cpu.a,
            cpu.x,
            cpu.y,
            cpu.s,
            cpu.p,
            cpu.pc,
            core.cycles,
            context_event,
            access_value,
        )
        fetched_addresses, self._vm.banked_byte_count = [], 0
        while (status := self._run_vm(self._vm_address)) == VmStatus.NEEDS_MEMORY:
            if (address := int(self._vm.result)) >> BANK_SHIFT:
                (value,) = self._banks.read_memory(self._decode_bank(address >> BANK_SHIFT), address & 0xFFFF, 1)
                self._vm.banked_bytes[self._vm.banked_byte_count] = address << 8 | value
                self._vm.banked_byte_count += 1
                continue
            fetched_addresses.append(address)
            self._memory[address] = (
                core.peek(address)
                if address < WRITE_REGISTER_OFFSET
                else self._read_written_register(address - WRITE_REGISTER_OFFSET)
            )
        self._memory[fetched_addresses] = UNKNOWN_BYTE
        if status == VmStatus.DIVIDED_BY_ZERO:
            raise DebuggerError("division by zero")
        return int(self._vm.result)

    def _decode_bank(self, code: int) -> int | None:
        if code < SEGMENT_BIAS:
            return code - BANK_BIAS
        return self._source_map.locate_segments(self._banks)[code - SEGMENT_BIAS].bank

    def _read_written_register(self, address: int) -> int:
        try:
            return self._read_written(address)
        except ValueError:
            return 0  # a strobe register stores no value
