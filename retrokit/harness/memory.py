"""Access to memory and the CPU registers from Python. Writes are logged in the journal."""

import operator
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, SupportsIndex, overload

from retrokit.debug_info.symbol_lookup import resolve_variable
from retrokit.harness.input_log import InputEvent
from retrokit.harness.medium import Medium
from retrokit.harness.runner import Runner
from retrokit.harness.system import REGISTER_RANGES
from retrokit.isa import Access
from retrokit.machine.core import Core
from retrokit.program import VariableInfo
from retrokit.system_symbols import find_register_name

type Address = SupportsIndex | str

_ADDRESS_SPACE_SIZE = 0x10000


class Memory:
    """The CPU's 64 KB address space, indexed by address, slice or name. Reading has no side effects."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __len__(self) -> int:
        return _ADDRESS_SPACE_SIZE

    @overload
    def __getitem__(self, key: SupportsIndex) -> int: ...
    @overload
    def __getitem__(self, key: slice) -> bytes: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    def __getitem__(self, key: Address | slice) -> int | bytes | list[int]:
        """Return the byte, slice or variable `key`. An array of unsigned bytes is `bytes`; other arrays are lists."""
        core = self._runner.core
        if isinstance(key, str):
            variable = self._resolve_variable(key)
            if variable.length is None:
                return _read_element(core, variable, 0)
            if variable.width == 1 and not variable.signed:
                return core.read_memory(variable.address, variable.length)
            return [_read_element(core, variable, index) for index in range(variable.length)]
        if isinstance(key, slice):
            addresses = self._resolve_slice(key)
            return core.read_memory(addresses.start, len(addresses))[:: key.step]
        return core.peek(self.address(key))

    def __setitem__(self, key: Address | slice, value: SupportsIndex | Iterable[int]) -> None:
        """Store `value`, an integer or a sequence, at `key`. A sequence must fill a slice exactly or fit an array."""
        if isinstance(key, slice):
            addresses = self._resolve_slice(key)
            variable = VariableInfo(addresses.start, 1, len(addresses))
        else:
            variable = self._resolve_variable(key) if isinstance(key, str) else VariableInfo(self.address(key), 1)
        values = list(value) if isinstance(value, Iterable) else [operator.index(value)]
        if isinstance(key, slice) and (key.step not in (None, 1) or len(values) != variable.length):
            raise ValueError(f"the slice requires {variable.length} contiguous bytes, got {len(values)}")
        if variable.length is not None and len(values) > variable.length:
            raise ValueError(f"{key} holds at most {variable.length} values, got {len(values)}")
        self._store_values(variable, values)

    def address(self, key: Address) -> int:
        """Return the address of `key`. Raises `KeyError` for an unknown name and `IndexError` if out of range."""
        address = self._resolve_variable(key).address if isinstance(key, str) else operator.index(key)
        if not 0 <= address < _ADDRESS_SPACE_SIZE:
            raise IndexError(f"address must be between 0 and 65535, got {address}")
        return address

    def word(self, key: Address) -> int:
        """Return the little-endian word at `key`."""
        return self._runner.read_word(self.address(key))

    def get_written(self, key: Address) -> int:
        """Return the last value written to the hardware register at `key`, which the CPU cannot read back.

        Raises `ValueError` if `key` is not a register that stores a value.
        """
        name = (find_register_name(self.address(key), Access.WRITE) or "").lower()
        chips = self._runner.core.chip_registers()
        values = {register: value for registers in chips.values() for register, value in registers.items()}
        values["dlisth"], values["dlistl"] = divmod(values["dlist_now"], 0x100)
        if name not in values:
            raise ValueError(f"${self.address(key):04X} is not a hardware register that stores a written value")
        return values[name]

    def set_word(self, key: Address, value: int) -> None:
        """Store `value` at `key` as a little-endian word."""
        self._store_values(VariableInfo(self.address(key), 2), [value])

    def _resolve_variable(self, name: str) -> VariableInfo:
        return _resolve_cached_variable(self._runner.config.medium, name)

    def _resolve_slice(self, key: slice) -> range:
        start, stop = (self.address(end) if isinstance(end, str) else end for end in (key.start, key.stop))
        return range(_ADDRESS_SPACE_SIZE)[start:stop]

    def _store_values(self, variable: VariableInfo, values: Sequence[int]) -> None:
        address, width = variable.address, variable.width
        limit = 1 << 8 * width
        for element in values:
            if not -limit // 2 <= element < limit:
                raise ValueError(f"{element} does not fit in {'a byte' if width == 1 else f'{width} bytes'}")
        data = b"".join((int(element) % limit).to_bytes(width, "little") for element in values)
        if address + len(data) > _ADDRESS_SPACE_SIZE:
            raise IndexError(f"{len(data)} bytes at ${address:04X} extend past the end of memory")
        if variable.is_split:
            self._runner.apply_input(InputEvent("memory", variable.list_element_addresses(0)[1], data[1::2]))
        self._runner.apply_input(InputEvent("memory", address, data[::2] if variable.is_split else data))


def _read_element(core: Core, variable: VariableInfo, index: int) -> int:
    data = bytes(core.peek(address & 0xFFFF) for address in variable.list_element_addresses(index))
    return int.from_bytes(data, "little", signed=variable.signed)


@lru_cache(maxsize=1024)
def _resolve_cached_variable(medium: Medium, name: str) -> VariableInfo:
    variable = resolve_variable(medium.program, name)
    if not 0 <= variable.address < _ADDRESS_SPACE_SIZE:
        raise IndexError(f"{name} is {variable.address}, which is not an address")
    return variable


class _RegisterAttribute:
    """A descriptor that exposes one register as an attribute of `Cpu`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, cpu: Cpu, owner: type) -> int:
        return cpu.get_register(self._name)

    def __set__(self, cpu: Cpu, value: int) -> None:
        cpu.set_register(self._name, value)


class Cpu:
    """The CPU registers as readable and writable attributes."""

    __slots__ = ("_runner",)

    a = _RegisterAttribute()
    x = _RegisterAttribute()
    y = _RegisterAttribute()
    s = _RegisterAttribute()
    p = _RegisterAttribute()
    pc = _RegisterAttribute()

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @property
    def jammed(self) -> bool:
        return bool(self._runner.core.cpu.jammed)

    def get_register(self, name: str) -> int:
        """Return the value of the register `name`."""
        value: int = getattr(self._runner.core.cpu, name)
        return value

    def set_register(self, name: str, value: int) -> None:
        """Set the register `name` to `value`. Raises `ValueError` if `value` is out of range."""
        if value not in REGISTER_RANGES[name]:
            raise ValueError(f"{value} does not fit in the register {name.upper()}")
        self._runner.apply_input(InputEvent(name, int(value)))

    def __repr__(self) -> str:
        return f"A=${self.a:02X} X=${self.x:02X} Y=${self.y:02X} S=${self.s:02X} P=${self.p:02X} PC=${self.pc:04X}"
