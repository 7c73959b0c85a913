"""The order of the passes."""

from collections.abc import Callable
from functools import partial

from retrokit.quick.ir.cfg import Function
from retrokit.quick.passes.addressing import select_addressing_modes
from retrokit.quick.passes.byte_splitting import split_words
from retrokit.quick.passes.carry_legalization import legalize_carries
from retrokit.quick.passes.dead_code import remove_assertions, remove_dead_code
from retrokit.quick.passes.licm import hoist_invariants
from retrokit.quick.passes.promotion import promote_variables
from retrokit.quick.passes.range_propagation import propagate_ranges
from retrokit.quick.passes.scheduling import schedule_instructions
from retrokit.quick.passes.simplify_cfg import simplify_cfg
from retrokit.quick.passes.strength_reduction import reduce_strength
from retrokit.quick.passes.value_numbering import number_values
from retrokit.quick.semantic.runtime_library import RuntimeLibrary

type Pass = Callable[[Function], None]


def list_passes(runtime: RuntimeLibrary) -> list[tuple[str, Pass]]:
    """Return the name and the function of each pass, in order. `runtime` supplies the arithmetic routines."""
    return [
        ("promotion", promote_variables),
        ("first CFG simplification", simplify_cfg),
        ("value numbering", number_values),
        ("range propagation", propagate_ranges),
        ("CFG simplification", simplify_cfg),
        ("loop value numbering", _restrict_to_loops(number_values)),
        ("loop range propagation", _restrict_to_loops(propagate_ranges)),
        ("loop CFG simplification", _restrict_to_loops(simplify_cfg)),
        ("assertion removal", remove_assertions),
        ("strength reduction", reduce_strength),
        ("addressing", select_addressing_modes),
        ("address numbering", number_values),
        ("address removal", remove_dead_code),
        ("code motion", hoist_invariants),
        ("byte splitting", partial(split_words, runtime=runtime)),
        ("dead code removal", remove_dead_code),
        ("scheduling", schedule_instructions),
        ("carry legalization", legalize_carries),
    ]


def _restrict_to_loops(run_pass: Pass) -> Pass:
    return lambda function: run_pass(function) if function.loops else None
