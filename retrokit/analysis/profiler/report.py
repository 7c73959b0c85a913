"""Formats a `Profile` as text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from retrokit.analysis.profiler.profiler import Cost, Period, Profile
from retrokit.analysis.profiler.state import OS_ROUTINE, WAITING
from retrokit.errors import sanitize_text
from retrokit.tables import format_table
from retrokit.trace.buffer import DLI, IRQ, KIND_NAMES, MAIN, VBI

_KIND_ORDER = (MAIN, VBI, DLI, IRQ)
_MAX_SOURCE_TEXT_LENGTH = 44
_MAX_LISTED_OVERRUN_COUNT = 5


def format_profile(profile: Profile, get_frame_at_cycle: Callable[[int], int], max_row_count: int) -> Iterator[str]:
    """Yield the lines of the report on `profile`, with up to `max_row_count` routines and lines per kind of code.

    `get_frame_at_cycle` converts cycles to frame numbers.
    """
    yield from _format_loads(profile)
    for kind in _KIND_ORDER:
        if any(cost.kind == kind and cost.address != OS_ROUTINE and cost.total_cycles for cost in profile.lines):
            yield ""
            yield from _format_routines(profile, kind, max_row_count)
            yield ""
            yield from _format_lines(profile, kind, max_row_count)
    yield ""
    yield from _format_wait_location(profile)
    yield from _format_budget_summary(profile, get_frame_at_cycle)


def _format_figures(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    indented_rows = ((f"  {name}", *figures) for name, *figures in rows)
    return format_table(header, indented_rows, right_aligned_columns=range(1, len(header)), column_gap=3)


def _format_loads(profile: Profile) -> Iterator[str]:
    def format_time(time: float) -> str:
        return f"{time:,.0f} {time / profile.budget_cycles:4.0%}"

    rows = [
        (KIND_NAMES[kind], f"{mean_cycles:,.0f}", f"{worst_cycles:,}", format_time(mean_time), format_time(worst_time))
        for kind in _KIND_ORDER
        for mean_cycles, worst_cycles, mean_time, worst_time in [profile.loads[kind]]
        if worst_cycles
    ]
    busy_time = sum(profile.loads[kind].mean_time for kind in _KIND_ORDER)
    rows.append(("all work", "", "", format_time(busy_time), format_time(profile.worst.duration_cycles)))
    rows.append(("waiting", "", "", format_time(profile.loads[WAITING].mean_time), ""))
    yield (
        f"{profile.frame_count:,} frames of {profile.budget_cycles:,} cycles. "
        "Time counts the cycles that ANTIC and WSYNC take."
    )
    yield ""
    yield from _format_figures(("A frame", "mean cycles", "worst", "mean time", "worst"), rows)


def _select_top_costs(costs: list[Cost], kind: int, max_count: int) -> list[Cost]:
    return [cost for cost in costs if cost.kind == kind and cost.total_cycles][:max_count]


def _format_routines(profile: Profile, kind: int, max_row_count: int) -> list[str]:
    frame_count = max(profile.frame_count, 1)
    costs = [cost for cost in profile.routines if cost.address != OS_ROUTINE or cost.own_cycles > profile.frame_count]
    rows = []
    for cost in _select_top_costs(costs, kind, max_row_count):
        if cost.address == OS_ROUTINE:
            name, call_figures = "(all)" if kind == MAIN else "(the OS)", ("", "")
        else:
            name = cost.resolver.format_routine(cost.address)
            call_figures = f"{cost.call_count:,}", f"{cost.longest_call_cycles:,}"
        means = f"{cost.total_cycles / frame_count:,.0f}", f"{cost.own_cycles / frame_count:,.0f}"
        rows.append((name, *means, f"{cost.worst_frame_cycles:,}", *call_figures))
    return _format_figures((f"{KIND_NAMES[kind]}: routines", "mean", "own", "worst", "calls", "longest call"), rows)


def _format_line_name(cost: Cost) -> str:
    if cost.address == OS_ROUTINE:
        return "(the OS)"
    code = cost.resolver.get_location(cost.address)
    text = sanitize_text(" ".join(code.text.split()))
    name = f"{Path(code.location.path).name}:{code.location.line}" if code.location else code.name
    return f"{name}  {text[:_MAX_SOURCE_TEXT_LENGTH]}".rstrip()


def _format_lines(profile: Profile, kind: int, max_row_count: int) -> list[str]:
    frame_count = max(profile.frame_count, 1)
    rows = (
        (
            _format_line_name(cost),
            f"{cost.total_cycles / frame_count:,.0f}",
            f"{cost.worst_frame_cycles:,}",
        )
        for cost in _select_top_costs(profile.lines, kind, max_row_count)
    )
    return _format_figures((f"{KIND_NAMES[kind]}: lines", "mean", "worst"), rows)


def _format_wait_location(profile: Profile) -> Iterator[str]:
    if profile.checked_frame_count and profile.lines:
        line_cost = max(profile.lines, key=lambda cost: cost.waiting_cycles)
        if line_cost.waiting_cycles:
            yield f"It waits mostly at {_format_line_name(line_cost)}"


def _format_budget_summary(profile: Profile, get_frame_at_cycle: Callable[[int], int]) -> Iterator[str]:
    def format_period(period: Period) -> str:
        start_cycle, cycles = period
        return f"frame {get_frame_at_cycle(start_cycle)}, with {cycles:,} cycles ({cycles / profile.budget_cycles:.0%})"

    if not profile.checked_frame_count:
        yield "The main program never waited with its screen on, so no frame was checked against the budget."
        return
    if profile.longest_exempt_period.duration_cycles > profile.budget_cycles:
        exempt_frame_count = profile.frame_count - profile.checked_frame_count
        yield f"Exempt: {exempt_frame_count:,} frames of start-up, screen off or work after a long wait."
        yield f"The longest such interval starts in {format_period(profile.longest_exempt_period)}."
    if not profile.frames_over:
        yield f"No frame over budget. The worst is {format_period(profile.worst)}."
    else:
        count_text = f"{profile.frames_over:,} frame{'s' * (profile.frames_over > 1)}"
        yield f"{count_text} over budget. The worst is {format_period(profile.worst)}."
        if len(profile.overruns) > 1:
            yield from (f"  {format_period(overrun)}" for overrun in profile.overruns[:_MAX_LISTED_OVERRUN_COUNT])
