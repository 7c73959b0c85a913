"""The CPU alone, against py65, on Klaus Dormann's functional test."""

import time
from pathlib import Path

from py65.devices.mpu6502 import MPU

from tools.benchmark.results import Measurement, check_minimum
from tools.cpu_suites.programs import DORMANN, MAX_CYCLE_COUNT, START_ADDRESS


def measure_cpu(image: Path) -> Measurement:
    """Return the CPU's speed relative to py65 on the functional test in `image`."""
    machine = DORMANN.load(image)
    py65_cpu = MPU(memory=list(machine.memory), pc=START_ADDRESS)
    machine.run_cycles(1)  # loads the compiled code

    start_seconds = time.process_time()
    machine.run_cycles(MAX_CYCLE_COUNT, stop_address=DORMANN.end_address)
    retrokit_seconds = time.process_time() - start_seconds
    if machine.cpu.pc != DORMANN.end_address:
        return Measurement(DORMANN.title, "fails", "passes", is_met=False)

    start_seconds = time.process_time()
    while py65_cpu.pc != DORMANN.end_address and py65_cpu.processorCycles < MAX_CYCLE_COUNT:
        py65_cpu.step()
    py65_seconds = time.process_time() - start_seconds

    detail = " and ".join(f"{machine.cycles / seconds / 1e6:,.1f}" for seconds in (retrokit_seconds, py65_seconds))
    return check_minimum(f"{DORMANN.title}, against py65", py65_seconds / retrokit_seconds, 100, f"{detail} MHz")
