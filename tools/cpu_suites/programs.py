"""Suites that consist of one self-checking program in a 64 KB image, which ends in a jump to itself."""

from pathlib import Path
from typing import NamedTuple

import click

from retrokit.machine.cpu.flat_memory import FlatMemoryCpu
from retrokit.machine.state import StopReason

START_ADDRESS = 0x0400
MAX_CYCLE_COUNT = 200_000_000  # twice the length of the longer suite


class Suite(NamedTuple):
    """A suite and the address that it reaches on completion."""

    title: str
    end_address: int
    error_flag_address: int | None = None  # address of a byte that must be 0 at the end

    def load(self, image: Path) -> FlatMemoryCpu:
        """Return a CPU at the start of `image`. Raise BadParameter if that is not 64 KB."""
        machine = FlatMemoryCpu()
        if image.stat().st_size != len(machine.memory):
            raise click.BadParameter(f"{image} is not a 64 KB image")
        machine.memory[:] = image.read_bytes()
        machine.cpu.pc = START_ADDRESS
        return machine

    def run(self, image: Path) -> tuple[bool, str]:
        """Run `image`, and return whether it passed and a one-line report."""
        machine = self.load(image)
        if machine.run_cycles(MAX_CYCLE_COUNT, stop_address=self.end_address) != StopReason.TRAP:
            return False, f"FAILED, stuck at ${machine.cpu.pc:04X}"
        if self.error_flag_address is not None and machine.memory[self.error_flag_address]:
            return False, f"FAILED, with zero page {bytes(machine.memory[: self.error_flag_address]).hex(' ')}"
        return True, f"passed in {machine.cycles:,} cycles"


DORMANN = Suite("Klaus Dormann's functional test", end_address=0x3469)
DECIMAL = Suite("Bruce Clark's decimal test", end_address=0x044B, error_flag_address=0x0B)
