"""Measurements with their targets, and the table that lists them."""

from collections.abc import Iterable
from typing import NamedTuple

from retrokit.tables import format_table


class Measurement(NamedTuple):
    """One row of the table."""

    description: str
    measured: str
    target: str = ""
    is_met: bool = True


def check_minimum(description: str, ratio: float, target: float, detail: str = "") -> Measurement:
    """Return a measurement of `ratio`, annotated with `detail`, that must reach `target`."""
    return Measurement(
        description, f"{ratio:.2f}x{f' ({detail})' if detail else ''}", f"{target:g}x or more", ratio >= target
    )


def check_maximum(description: str, value: float, target: float, unit: str) -> Measurement:
    """Return a measurement of `value`, in `unit`, that must not exceed `target`."""
    return Measurement(description, f"{value:.3g} {unit}", f"{target:g} {unit} or less", value <= target)


def format_results(measurements: Iterable[Measurement]) -> list[str]:
    """Return the lines of a Markdown table of `measurements`."""
    rows = [
        (description, measured, target, "" if not target else "met" if is_met else "**missed**")
        for description, measured, target, is_met in measurements
    ]
    return format_table(("measurement", "result", "target", "status"), rows, as_markdown=True)
