"""Calling one routine in isolation, without DMA or interrupts."""

from collections.abc import Mapping
from typing import NamedTuple

from retrokit.debug_info.symbolizer import describe_address
from retrokit.harness.devices.guest_access import STACK_PAGE, HostTrap
from retrokit.harness.input_log import InputEvent
from retrokit.harness.memory import Cpu
from retrokit.harness.runner import Halt, Runner
from retrokit.harness.system import REGISTER_RANGES

_DECIMAL_FLAG = 0x08


class CallResult(NamedTuple):
    """The registers after a routine, and its cycle count from its first instruction to the end of its RTS."""

    a: int
    x: int
    y: int
    p: int
    cycles: int

    @property
    def carry(self) -> bool:
        return bool(self.p & 1)


def call_routine(runner: Runner, address: int, registers: Mapping[str, int], max_cycles: int) -> CallResult:
    """Run the routine at `address` on `runner`, starting with `registers`, and return its result.

    Memory changes persist, but the registers are restored so that the program can continue. Raises `TimeoutError` if
    the routine does not return within `max_cycles`.
    """
    core, cpu = runner.core, Cpu(runner)
    if cpu.jammed:
        raise RuntimeError("cannot call a routine: the CPU has jammed")
    saved_registers = {name: getattr(cpu, name) for name in REGISTER_RANGES}
    start_cycle = core.cycles
    runner.apply_input(InputEvent("isolated", 1))
    try:
        for name, value in {"p": cpu.p & ~_DECIMAL_FLAG, **registers, "pc": address}.items():
            setattr(cpu, name, value)
        for byte in (HostTrap.CALL_RETURNED - 1).to_bytes(2):
            runner.apply_input(InputEvent("memory", STACK_PAGE + cpu.s, bytes([byte])))
            cpu.s = (cpu.s - 1) & 0xFF
        halt = runner.run_to(start_cycle + max_cycles, [HostTrap.CALL_RETURNED])
        if halt is not Halt.ADDRESS and cpu.pc != HostTrap.CALL_RETURNED:
            outcome = "the CPU jammed" if cpu.jammed else f"after {core.cycles - start_cycle:,} cycles it was"
            location = describe_address(runner.config.medium.program, cpu.pc)
            raise TimeoutError(f"the routine did not return: {outcome} at {location}")
        return CallResult(a=cpu.a, x=cpu.x, y=cpu.y, p=cpu.p, cycles=core.cycles - start_cycle)
    finally:
        for name, value in saved_registers.items():
            setattr(cpu, name, value)
        runner.apply_input(InputEvent("isolated", 0))
