"""Loads GTIA's player and missile shapes: by ANTIC's DMA, or by phantom fetches when only GTIA has DMA enabled."""

from retrokit.jit.decorators import inline, noinline
from retrokit.jit.intrinsics import count_trailing_zeros, load_int64, store_int64, to_int64
from retrokit.machine.antic import dma
from retrokit.machine.mmu import translate_antic_address
from retrokit.machine.state import (
    CYCLES_PER_LINE,
    DMACTL_DISPLAY_LIST,
    DMACTL_MISSILES,
    DMACTL_PLAYERS,
    DMACTL_SINGLE_LINE,
    GRACTL,
    SHAPES,
    VDELAY,
    Machine,
)

PHANTOM_DONE_CYCLE = 8


@inline
def _get_pmg_layout(machine: Machine, line: int) -> tuple[int, int]:
    """Return the memory offset and stride of the PMG bytes for `line`. The first three of the eight are unused."""
    if machine.antic.dmactl & DMACTL_SINGLE_LINE:
        return translate_antic_address(machine, (machine.antic.pmbase & 0xF8) << 8 | line & 0xFF), 256
    return translate_antic_address(machine, (machine.antic.pmbase & 0xFC) << 8 | line >> 1 & 0x7F), 128


@inline
def _load_shapes(machine: Machine, shapes: int, fetched_mask: int) -> None:
    """Load the bits of `shapes` selected by `fetched_mask`: one byte per player, then one for all missiles."""
    gtia = machine.gtia
    gractl, vdelay = to_int64(gtia.written_values[GRACTL]), to_int64(gtia.written_values[VDELAY])
    mask = fetched_mask & (0xFFFFFFFF * (gractl >> 1 & 1) | (0xFF << 32) * (gractl & 1))
    if vdelay and not machine.beam.line & 1:
        for index in range(4):
            mask &= ~((vdelay >> 4 + index & 1) * 0xFF << 8 * index | (vdelay >> index & 1) * 3 << 32 + 2 * index)
    gtia.register_groups[SHAPES] = gtia.register_groups[SHAPES] & ~mask | shapes & mask


@inline
def fetch_pmg_data(machine: Machine) -> int:
    """Load the current line's shapes into GTIA. Return the fetches as DMA key bits."""
    antic = machine.antic
    start, stride = _get_pmg_layout(machine, machine.beam.line)
    shapes = to_int64(machine.memory[start + 3 * stride]) << 32
    for player in range(4):
        shapes |= to_int64(machine.memory[start + (4 + player) * stride]) << 8 * player
    _load_shapes(machine, shapes, -1 if antic.dmactl & DMACTL_PLAYERS else -1 << 32)
    return dma.MISSILES | dma.PLAYERS if antic.dmactl & DMACTL_PLAYERS else dma.MISSILES


@inline
def has_pmg_dma(machine: Machine) -> bool:
    """Return whether the current line has missile DMA, which player DMA implies."""
    return bool(machine.antic.dma_key & dma.MISSILES)


@inline
def count_empty_pmg_lines(machine: Machine, max_line_count: int) -> int:
    """Return how many of the next `max_line_count` batched lines are certain to fetch only zero shapes."""
    if not (max_line_count and has_pmg_dma(machine)):
        return max_line_count
    if machine.gtia.register_groups[SHAPES]:
        return 0
    start, stride = _get_pmg_layout(machine, machine.beam.line + 1)
    shapes = 0
    for index in range(3, 8):
        shapes |= load_int64(machine.memory, start + index * stride)
    return min(count_trailing_zeros(shapes) >> 3, max_line_count)


@noinline
def schedule_phantom_fetches(machine: Machine, dma_key: int) -> None:
    """Prepare the phantom fetches of a line with `dma_key`.

    GTIA treats the first halted cycle of a line as the missile fetch, and the following bus values as player data.
    """
    if dma_key & dma.INSTRUCTION and not dma_key & dma.MISSILES:
        _load_shapes(machine, machine.antic.instruction << 32, -1 << 32)
    if machine.gtia.written_values[GRACTL] & 2 and machine.antic.dmactl & (DMACTL_DISPLAY_LIST | DMACTL_MISSILES):
        machine.antic.phantom_cycle = 2 if dma_key & dma.MISSILES else 3 if dma_key & dma.INSTRUCTION else 0
        if (
            dma_key & dma.MISSILES
            or machine.antic.is_leaving_scroll
            or (machine.antic.has_mode_line_ended and not machine.antic.is_waiting_for_vblank)
        ):
            machine.beam.bus_sample_cycle = min(
                machine.beam.bus_sample_cycle, CYCLES_PER_LINE
            )  # also sample the instruction that extends into the next line
        if machine.antic.phantom_cycle:
            store_int64(machine.beam.bus_values, 0, 0)


@noinline
def apply_phantom_fetches(machine: Machine) -> None:
    """Load the sampled bus values as player shapes."""
    _load_shapes(machine, load_int64(machine.beam.bus_values, machine.antic.phantom_cycle & 7), 0xFFFFFFFF)
    machine.antic.phantom_cycle = 0
