"""Builds the assembly of one statement."""

from retrokit.quick.semantic.classic.operands import Number, Scalar
from retrokit.quick.semantic.constant_folding import add_constant
from retrokit.quick.semantic.context import CheckContext, get_system_address
from retrokit.quick.semantic.symbols import BYTE_MAX, Label, Routine, Value, Variable
from retrokit.quick.semantic.typed_tree import Address, AssemblyBlock, Const, iterate_symbols

_BYTES_PER_LINE = 32
_PUSH_PULL_CYCLES = 7


class Template:
    """An AssemblyBlock under construction, for the current statement of `context`."""

    def __init__(self, context: CheckContext) -> None:
        self.context = context
        self._block = AssemblyBlock(context.location)

    def emit(self, *instructions: str) -> None:
        """Append `instructions`. One that ends with a colon defines a label of this statement."""
        for instruction in instructions:
            is_label = instruction.endswith(":")
            self._block.lines.append((instruction if is_label else f" {instruction}", self._block.location))
            if not is_label:
                self._block.mnemonics.add("?" if instruction.startswith("dta") else instruction[:3])

    def emit_data(self, content: tuple[int | Value, ...]) -> None:
        """Append the bytes `content`."""
        items = [str(byte) if isinstance(byte, int) else f"l({self.format_address(byte)})" for byte in content]
        for start in range(0, len(items), _BYTES_PER_LINE):
            self.emit("dta " + ",".join(items[start : start + _BYTES_PER_LINE]))

    def emit_delay(self, cycle_count: int) -> None:
        """Append code that takes `cycle_count` cycles, an even number or at least 7, and changes no register."""
        if cycle_count % 2:
            self.emit("php", "plp")
            cycle_count -= _PUSH_PULL_CYCLES
        self.emit(*["nop"] * (cycle_count // 2))

    def emit_call(self, routine: Routine) -> None:
        """Append a call of `routine`, a PROC or a runtime routine."""
        name = f"@R{len(self._block.routines)}"
        self._block.routines[name] = routine
        self.emit(f"jsr {name}")

    def emit_foreign_call(self, address: Value) -> None:
        """Append a call of the machine code at `address`, whose effects are unknown."""
        self.emit(f"jsr {self.format_address(address)}")
        self._block.mnemonics.add("?")

    def call_runtime(self, name: str, inline_data: tuple[int | Value, ...] | None = None) -> None:
        """Append a call of the runtime routine `name`, followed by the length and bytes of any `inline_data`."""
        self.emit_call(self.context.program.runtime.load_routine(name))
        if inline_data is not None:
            self.emit_data((*len(inline_data).to_bytes(2, "little"), *inline_data))

    def create_local_label(self) -> str:
        """Return an unused name for a label at the current position of this statement."""
        return f"@LOCAL{len(self._block.lines)}"

    def format_address(self, address: Value) -> str:
        """Return the assembly expression for `address`, a link-time constant."""
        if isinstance(address, Const):
            return f"${address.number:02X}"
        for symbol in iterate_symbols(address):
            if isinstance(symbol, Variable):
                symbol.is_volatile = True
        name = f"@V{len(self._block.values)}"
        self._block.values[name] = address
        return name

    def format_label(self, label: Label) -> str:
        """Return the assembly name of `label`, which is defined outside this statement."""
        name = f"@L{len(self._block.labels)}"
        self._block.labels[name] = label
        return name

    def format_byte(self, operand: Number | Scalar, byte_index: int = 0) -> str:
        """Return the assembly operand for byte `byte_index` of `operand`. A BYTE's high byte is 0."""
        if isinstance(operand, Number):
            return f"#{operand.value >> 8 * byte_index & BYTE_MAX}"
        return self.format_address(add_constant(operand.address, byte_index)) if byte_index < operand.width else "#0"

    def format_runtime(self, name: str, offset: int = 0) -> str:
        """Return the assembly name of byte `offset` of the runtime's variable `name`."""
        return self.format_byte(self.get_runtime_operand(name, offset))

    def format_system(self, name: str, offset: int = 0) -> str:
        """Return the address of the OS or hardware symbol `name`, plus `offset`."""
        return self.format_address(add_constant(get_system_address(name), offset))

    def get_runtime_operand(self, name: str, offset: int = 0, width: int = 1) -> Scalar:
        """Return the `width` bytes at `offset` in the runtime's variable `name`."""
        return Scalar(Address(self.context.program.runtime.get_variable(name), offset), width)

    def finish(self) -> None:
        """Append the assembly so far to the block of the context."""
        if self._block.lines:
            self.context.block.append(self._block)
            self._block = AssemblyBlock(self._block.location)
