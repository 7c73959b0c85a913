"""Confirms a fault that the search has met, by playing its input from the start, and shortens that input."""

import time
from contextlib import closing
from typing import NamedTuple

from retrokit.analysis.checker.checker import Checker, CheckerPosition
from retrokit.analysis.checker.findings import Finding
from retrokit.analysis.explorer.inputs import InputSequence, InputStep, play_steps
from retrokit.harness.atari import Atari

JAM = "jam"

_SETTLING_STEP = InputStep(12)  # a rule that needs several frames may have seen some before a restored state


class FaultKey(NamedTuple):
    """Identifies a fault across runs: the rule, or JAM, and the address of the faulty instruction."""

    rule: str
    address: int
    is_warning: bool = False


def make_fault_key(finding: Finding) -> FaultKey:
    """Return the key of `finding`."""
    return FaultKey(finding.rule, finding.error.location.address, finding.is_warning)


def list_fault_keys(atari: Atari, checker: Checker) -> list[FaultKey]:
    """Return the keys of the findings and warnings of `checker`, and that of the jam of `atari`, if any."""
    jam_keys = [FaultKey(JAM, atari.cpu.pc)] if atari.cpu.jammed else []
    return [*map(make_fault_key, (*checker.findings, *checker.warnings)), *jam_keys]


class Reproducer:
    """Plays input on `atari` from its current state, at which a checker has `position`."""

    def __init__(self, atari: Atari, position: CheckerPosition) -> None:
        self._atari, self._origin, self._position = atari, atari.snapshot(), position
        self.finding: Finding | None = None  # of the last `play_until_fault`; None for a jam

    def play_until_fault(self, key: FaultKey, steps: InputSequence) -> InputSequence | None:
        """Play `steps` until the fault `key` occurs. Return the steps that were played, or None if it does not."""
        atari = self._atari
        atari.restore(self._origin)
        with closing(Checker(atari)) as checker:
            checker.restore_position(self._position)
            for step_count, step in enumerate(steps, 1):
                play_steps(atari, [step])
                if key in list_fault_keys(atari, checker):
                    findings = (*checker.findings, *checker.warnings)
                    self.finding = next((finding for finding in findings if make_fault_key(finding) == key), None)
                    return steps[:step_count]
                if atari.cpu.jammed:
                    break
        return None

    def reproduce_fault(self, key: FaultKey, steps: InputSequence, timeout_seconds: float) -> bool:
        """Run the machine to the fault `key` with as few of `steps` as can be found in `timeout_seconds`.

        Return False if `steps` do not cause it.
        """
        deadline = time.monotonic() + timeout_seconds
        shortest = self.play_until_fault(key, (*steps, _SETTLING_STEP))
        if shortest is None:
            return False
        chunk_length = len(shortest) // 2
        while chunk_length:
            index = 0
            while index < len(shortest) and time.monotonic() < deadline:
                if shorter := self.play_until_fault(key, shortest[:index] + shortest[index + chunk_length :]):
                    shortest = shorter
                else:
                    index += chunk_length
            chunk_length //= 2
        return self.play_until_fault(key, shortest) is not None
