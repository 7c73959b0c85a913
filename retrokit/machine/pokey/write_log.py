"""The log of register writes from which audio is synthesized."""

from retrokit.jit.decorators import inline
from retrokit.machine.state import SOUND_LOG_CAPACITY, Machine
from retrokit.machine.timing import request_reschedule


@inline
def log_sound_write(machine: Machine, absolute_cycle: int, register: int, value: int) -> None:
    """Append a write of `value` to `register` at `absolute_cycle`, if sound logging is enabled."""
    if machine.control.is_logging_sound and machine.log_counts.sound < SOUND_LOG_CAPACITY:
        entry = machine.sound_log[machine.log_counts.sound]
        entry.cycle, entry.register, entry.value = absolute_cycle, register, value
        machine.log_counts.sound += 1
        if machine.log_counts.sound >= SOUND_LOG_CAPACITY - 2:  # one instruction can write twice
            request_reschedule(machine)
