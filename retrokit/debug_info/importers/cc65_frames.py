"""Locates the parameters and local variables of cc65's functions on its software stack and in its register bank."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from retrokit.debug_info.importers.c_declarations import Prototype
from retrokit.debug_info.importers.program_parts import ElementType, build_memory_image, create_variable
from retrokit.debug_info.importers.software_stack import StackAnalyzer
from retrokit.isa import OPCODE_BY_INSTRUCTION, Mode
from retrokit.program import LocalVariable, RoutineInfo, Segment

# The runtime's two ways to decrement the stack pointer: `lda sp, sec, sbc #n, sta sp` and `ldy sp, beq, dec sp`.
_POINTER_DECREMENT = re.compile(rb"\xa5(.)\x38\xe9.\x85\1|\xa4(.)\xf0.\xc6\2", re.S)
_STA_INDIRECT_Y = OPCODE_BY_INSTRUCTION["sta", Mode.INDIRECT_Y]
_REGISTER_BANK_OFFSET = 20  # from the stack pointer, in the runtime's zero page
_REGISTER_BANK_SIZE = 6
_DEFAULT_PARAMETER_SIZE = 2
# A function starts with a call to one of these if its last argument, or a variadic call's size, is in registers.
_PROLOGUE_SIZES = {"pusha": 1, "pushax": 2, "pusheax": 4, "enter": 1}


class FunctionFrame(NamedTuple):
    """The variables of the function `routine`. Parameters have stack offsets from 0, and other locals negative ones."""

    routine: RoutineInfo
    stack_offsets: dict[str, int]
    register_offsets: dict[str, int]
    types: dict[str, ElementType | None]


class Cc65Frames:
    """The `StackFrames` of the functions `frames`, whose code is in `segments` and whose symbols are `symbols`.

    `find_prototype` returns the prototype of the library function at an address, or None. It is preferred to an
    analysis of the library, which jumps through drivers and allocates buffers on some paths only.
    """

    def __init__(
        self,
        segments: Mapping[int, Segment],
        frames: Sequence[FunctionFrame],
        symbols: Mapping[str, int],
        find_prototype: Callable[[int], Prototype | None],
    ) -> None:
        self._find_prototype = cache(find_prototype)
        self._image, self._frames, self._symbols = build_memory_image(segments.values()), frames, symbols

    @cached_property
    def _pointer_address(self) -> int:
        if (address := self._symbols.get("c_sp", self._symbols.get("sp"))) is not None:
            return address
        candidates = {ord(match[1] or match[2]) for match in _POINTER_DECREMENT.finditer(self._image)}
        return max(candidates, key=lambda address: self._image.count(bytes((_STA_INDIRECT_Y, address))), default=0)

    @cached_property
    def _analyzer(self) -> StackAnalyzer:
        return StackAnalyzer(self._image, self._pointer_address, self._find_declared_effect)

    def _find_declared_effect(self, address: int, y: int | None) -> int | None:
        prototype = self._find_prototype(address)
        popped_size = prototype and (y if prototype.is_variadic else prototype.stack_size)
        return None if popped_size is None else -popped_size

    def get_depth(self, entry_address: int, pc: int) -> int | None:
        """Return the bytes that the routine at `entry_address` has pushed when it reaches `pc`, or None if unknown."""
        return self._analyzer.get_depth(entry_address, pc)

    def find_locals(self, pc: int) -> dict[str, LocalVariable]:
        """Return the variables that exist when execution reaches `pc`."""
        frame = next((frame for frame in self._frames if frame.routine.start <= pc < frame.routine.end), None)
        depth = self.get_depth(frame.routine.start, pc) if frame else None
        if frame is None or depth is None:
            return {}
        prologue = self._find_prologue(frame)
        origin_offset = depth - _PROLOGUE_SIZES.get(prologue, 0)  # of the frame's origin, from the stack pointer
        variables = {}
        for name, offset in frame.stack_offsets.items():
            if offset + origin_offset >= 0 and not (offset >= 0 and prologue == "enter"):
                element_type = frame.types.get(name)
                last_size = element_type.width if element_type else _DEFAULT_PARAMETER_SIZE
                ends = [0, *frame.stack_offsets.values()]
                size = min((end - offset for end in ends if end > offset), default=last_size)
                variable = create_variable(offset + origin_offset, size, element_type)
                variables[name] = LocalVariable(variable, self._pointer_address)
        bank_address = self._symbols.get("regbank", self._pointer_address + _REGISTER_BANK_OFFSET)
        for name, offset in frame.register_offsets.items():
            size = min(end - offset for end in (_REGISTER_BANK_SIZE, *frame.register_offsets.values()) if end > offset)
            variables[name] = LocalVariable(create_variable(bank_address + offset, size, frame.types.get(name)))
        return variables

    def _find_prologue(self, frame: FunctionFrame) -> str:
        """Return the name of the routine with which the function of `frame` pushes its last argument, or ""."""
        first_instruction = self._image[frame.routine.start : frame.routine.start + 3]
        calls = {
            name: b"\x20" + self._symbols[name].to_bytes(2, "little")
            for name in _PROLOGUE_SIZES
            if name in self._symbols
        }
        return next((name for name, call in calls.items() if call == first_instruction), "")
