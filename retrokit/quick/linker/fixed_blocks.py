"""Finds the memory that data placed with AT and assembly modules occupy, which the rest of the program avoids."""

from collections.abc import Iterable
from typing import NamedTuple

from retrokit.errors import Location
from retrokit.quick.semantic.analyzer import CheckedProgram
from retrokit.quick.semantic.symbols import Variable
from retrokit.quick.semantic.typed_tree import Const
from retrokit.source.diagnostics import DiagnosticCollector


class _Owner(NamedTuple):
    name: str
    location: Location
    ranges: list[range]


def list_fixed_ranges(
    program: CheckedProgram, variables: Iterable[Variable], diagnostics: DiagnosticCollector
) -> list[range]:
    """Return the ranges of the modules of `program` and the loaded `variables`. Overlaps are added to `diagnostics`."""
    owners = [_Owner(module.name, module.location, module.fixed_ranges) for module in program.assembly_modules]
    if program.runtime_range:
        extent = range(program.runtime_range.start, program.runtime_range.stop + 2)  # the end address follows it
        owners.insert(0, _Owner("the original dialect's runtime", program.main.location, [extent]))
    for variable in variables:
        start = variable.fixed_address.number if isinstance(variable.fixed_address, Const) else None
        if start is not None and variable.is_loaded:
            owners.append(_Owner(variable.name, variable.location, [range(start, start + variable.size)]))
    owner_by_address: dict[int, _Owner] = {}
    for owner in owners:
        for address in (address for span in owner.ranges for address in span):
            if (earlier := owner_by_address.setdefault(address, owner)) is not owner:
                diagnostics.add_error(owner.location, f"{owner.name} and {earlier.name} both use ${address:04X}")
                break
    operand_ranges = (span for module in program.assembly_modules for span in module.operand_ranges)
    return _merge_ranges([*(span for owner in owners for span in owner.ranges), *operand_ranges])


def _merge_ranges(ranges: list[range]) -> list[range]:
    merged: list[range] = []
    for span in sorted(ranges, key=lambda span: span.start):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged
