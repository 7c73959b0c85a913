"""The search of one process: restore a stored state, play random input, and store the result if it is new.

A state that has executed new code starts a *region*. A later state joins the region of its ancestor if one of its
variables has a value that the region has not seen. After picking up a key, every position in a maze is thus new again.
So does a state that reaches a value sooner. A flag that is newly set, or much sooner, also starts a region.
"""

import math
import random
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrokit.analysis.checker.checker import Checker, CheckerPosition
from retrokit.analysis.explorer.inputs import InputSequence, generate_steps, play_steps
from retrokit.analysis.explorer.reproduction import FaultKey, list_fault_keys
from retrokit.analysis.memory_map import ADDRESS_SPACE_SIZE, OS_ROM_START
from retrokit.harness.atari import Atari
from retrokit.harness.observers import StructArray
from retrokit.harness.system import SystemState
from retrokit.jit import loader
from retrokit.jit.structs import Int64Array

COUNTING_MODULE = "retrokit.analysis.instruction_counts"

_BURST_FRAME_COUNTS = (5, 5, 8, 8, 16, 40, 120)
_MAX_FRUITLESS_BURST_COUNT = 5  # before the search restores another state
_MAX_BURST_COUNT = 40
_KEY_PROBABILITIES = (0, 0, 0.05, 0.3)  # keys often pause or end a game, so half of the episodes press none
# Long episodes never stop early. They reach what only survival or a timer reaches.
_LONG_EPISODE_FRACTION, _LONG_EPISODE_KEY_PROBABILITY = 0.5, 0.004
_RESUME_PROBABILITY = 0.9  # that a long episode continues the previous one
_VALUE_TABLE_SIZE = 1 << 16
_VALUE_TABLE_STRIDE = 40_503  # odd, and spreads the values of neighboring addresses over the table
_OS_VARIABLES = (slice(0, 0x80), slice(0x100, 0x400))
_NODE_OVERHEAD_SIZE = 16 << 10  # the checker's position and the input
_VISIT_HALF_LIFE = 3
_ROOT_SCORE = 0.25  # of the first state of a region
_NEW_VALUE_FACTOR = 4.0
_SHORTCUT_SCORE = 0.1
_SHORTCUT_FACTOR = 1.15  # a flag starts another region if it is set this much sooner
_FLAG_VALUE_COUNT = 2


class InputPath(NamedTuple):
    """The input from the start of the search, as a linked list whose prefixes are shared."""

    previous: InputPath | None
    steps: InputSequence


def list_steps(path: InputPath | None) -> InputSequence:
    """Return all steps of `path`, from the first."""
    parts = []
    while path:
        parts.append(path.steps)
        path = path.previous
    return tuple(step for part in reversed(parts) for step in part)


class Discovery(NamedTuple):
    """A state that has executed `addresses` first, in a form that another process can receive."""

    addresses: list[int]
    state_fields: dict[str, object]  # of the `SystemState`, except `config`
    position: CheckerPosition
    steps: InputSequence


@dataclass(eq=False)
class _Node:
    state: SystemState
    position: CheckerPosition
    path: InputPath | None
    score: float
    frame: int = 0
    value_keys: Int64Array | None = None  # the values that it reached first; None if it starts a region
    visit_count: int = 0

    @property
    def priority(self) -> float:
        return self.score / (1 + self.visit_count / _VISIT_HALF_LIFE)


def _create_value_table() -> NDArray[np.float32]:
    """Return a hash table of the first frame in which each variable has had each value."""
    return np.full(_VALUE_TABLE_SIZE, np.inf, np.float32)


@dataclass(eq=False)
class _Region:
    rarity: float  # grows with the number of episodes that it took to find
    nodes: list[_Node] = field(default_factory=list)
    first_frames: NDArray[np.float32] = field(default_factory=_create_value_table)
    flag_values: dict[int, int] = field(default_factory=dict)  # that started it, by address
    cost: float = 1.0  # grows with each visit, and shrinks with each value that is new to the whole search

    @property
    def priority(self) -> float:
        return self.rarity / math.sqrt(self.cost) * max(node.priority for node in self.nodes)


class Search:
    """Searches from the current state of `atari`, which `checker` observes, with at most `max_size` bytes of states.

    `faults` has the first input for each fault. The caller takes the items of `discoveries`.
    """

    def __init__(self, atari: Atari, checker: Checker, seed: int, max_size: int) -> None:
        self.faults: dict[FaultKey, InputSequence] = {}
        self.discoveries: list[Discovery] = []
        self.frame_count = self._long_frame_count = 0
        self._atari, self._checker, self._rng = atari, checker, random.Random(seed)
        self._origin = atari.snapshot()
        self._max_size, self._node_size = max_size, len(self._origin.state.core_snapshot) + _NODE_OVERHEAD_SIZE
        self._execution_counts = np.zeros(ADDRESS_SPACE_SIZE, np.int64)
        self._is_reached = np.zeros(ADDRESS_SPACE_SIZE, np.bool_)
        self._first_frames, self._start_frame = _create_value_table(), atari.frame
        self._value_counts = np.zeros(ADDRESS_SPACE_SIZE, np.int64)  # the distinct values seen at each address
        self._variable_addresses = np.zeros(0, np.int64)
        self._regions: list[_Region] = []
        self._long_episode_end: tuple[_Region, _Node] | None = None
        self._node_count = self._episode_count = 0
        self._count_instructions = loader.load_function(COUNTING_MODULE, "count_instructions", 3)
        atari.observe.trace(self._count_entries, is_compact=True)
        self._add_region(self._capture_node(None, _ROOT_SCORE))

    @property
    def stored_size(self) -> int:
        """The approximate size of the stored states in bytes."""
        return self._node_count * self._node_size + len(self._regions) * self._first_frames.nbytes

    def run_episode(self) -> None:
        """Restore one stored state, and play from it for as long as that finds new states."""
        atari, rng = self._atari, self._rng
        region = rng.choices(self._regions, [region.priority**3 for region in self._regions])[0]
        node = self._select_node(region)
        is_long = self._long_frame_count < _LONG_EPISODE_FRACTION * self.frame_count
        if is_long and self._long_episode_end and rng.random() < _RESUME_PROBABILITY:
            region, node = self._long_episode_end
        self._episode_count += 1
        node.visit_count += 1
        region.cost += 1
        atari.restore(self._origin._replace(state=node.state))
        self._checker.restore_position(node.position)
        path, fruitless_count, burst_frame_count = node.path, 0, rng.choice(_BURST_FRAME_COUNTS)
        key_probability = rng.choice(_KEY_PROBABILITIES)
        if is_long:
            burst_frame_count, key_probability = _BURST_FRAME_COUNTS[-1], _LONG_EPISODE_KEY_PROBABILITY
        for _ in range(_MAX_BURST_COUNT):
            path, start_frame = InputPath(path, generate_steps(rng, burst_frame_count, key_probability)), atari.frame
            play_steps(atari, path.steps)
            self.frame_count += atari.frame - start_frame
            self._long_frame_count += (atari.frame - start_frame) * is_long
            for key in list_fault_keys(atari, self._checker):
                if key not in self.faults:
                    self.faults[key] = list_steps(path)
            new_addresses = np.flatnonzero((self._execution_counts != 0) > self._is_reached)
            self._is_reached[new_addresses] = True
            if atari.status != "running":
                return
            fruitless_count += 1
            if len(new_addresses):
                region, fruitless_count = self._add_discovery(new_addresses.tolist(), path), 0
            else:
                region, has_new_value = self._add_if_new(region, path)
                fruitless_count *= not has_new_value
            if fruitless_count >= _MAX_FRUITLESS_BURST_COUNT and not is_long:
                return
        if is_long:
            self._long_episode_end = region, self._capture_node(path, _ROOT_SCORE)

    def import_discovery(self, discovery: Discovery) -> None:
        """Start a region at `discovery`, from another process, unless this search has reached the same code."""
        if not self._is_reached[discovery.addresses].all():
            self._is_reached[discovery.addresses] = True
            state = self._origin.state._replace(**discovery.state_fields)  # type: ignore[arg-type]
            self._add_region(_Node(state, discovery.position, InputPath(None, discovery.steps), _ROOT_SCORE))

    def _select_node(self, region: _Region) -> _Node:
        """Return a random node of `region`, and discard those met whose values have all been reached sooner since."""
        while True:
            node = self._rng.choices(region.nodes, [node.priority**3 for node in region.nodes])[0]
            is_current = node.value_keys is None or (region.first_frames[node.value_keys] == node.frame).any()
            if is_current or len(region.nodes) == 1:
                return node
            region.nodes.remove(node)
            self._node_count -= 1

    def _count_entries(self, entries: StructArray) -> None:
        self._count_instructions(self._execution_counts.ctypes.data, entries.ctypes.data, len(entries))

    def _capture_node(self, path: InputPath | None, score: float) -> _Node:
        return _Node(self._atari.snapshot().state, self._checker.save_position(), path, score)

    def _add_discovery(self, addresses: list[int], path: InputPath) -> _Region:
        node = self._capture_node(path, _ROOT_SCORE)
        state_fields = node.state._asdict() | {"controls": dict(node.state.controls)}
        del state_fields["config"]
        self.discoveries.append(Discovery(addresses, state_fields, node.position, list_steps(path)))
        is_variable = self._checker.find_variable_bytes()
        for os_addresses in _OS_VARIABLES:
            is_variable[os_addresses] = False
        self._variable_addresses = np.flatnonzero(is_variable[:OS_ROM_START])
        return self._add_region(node)

    def _add_region(self, node: _Node) -> _Region:
        region = _Region(rarity=(1 + self._episode_count) ** 0.5)
        self._store_node(region, node)
        return region

    def _add_if_new(self, region: _Region, path: InputPath) -> tuple[_Region, bool]:
        """Store the current state if it has values that are new, or sooner, in `region`.

        Return the region that it belongs to, and whether a value is new to the whole search.
        """
        addresses, frame = self._variable_addresses, self._atari.frame - self._start_frame
        memory = np.frombuffer(self._atari.core.read_memory(0, OS_ROM_START), np.uint8)
        keys = (addresses * _VALUE_TABLE_STRIDE + memory[addresses]) % _VALUE_TABLE_SIZE
        is_new, is_sooner = self._first_frames[keys] == np.inf, self._first_frames[keys] > frame * _SHORTCUT_FACTOR
        if any(memory[address] != value for address, value in region.flag_values.items()):
            region = self._regions[0]  # a state that has lost the key must not mark positions as seen with it
        is_new_in_region = region.first_frames[keys] > frame
        if not is_new_in_region.any():
            return region, False
        self._value_counts[addresses[is_new]] += 1
        # A new value of a flag or a level number means more than one of a timer, which takes every value.
        value_counts = np.maximum(self._value_counts[addresses], 1)
        min_value_count = value_counts[is_new_in_region].min()
        global_score = float((1 / value_counts[is_new]).sum())
        region_score = (1 / value_counts[region.first_frames[keys] == np.inf]).max(initial=0)
        node = self._capture_node(
            path, _SHORTCUT_SCORE / min_value_count + region_score + _NEW_VALUE_FACTOR * global_score
        )
        self._first_frames[keys[is_sooner]] = region.first_frames[keys[is_new_in_region]] = frame
        region.cost = max(1.0, region.cost / (1 + _NEW_VALUE_FACTOR * (global_score + region_score)))
        if (is_new_flag := is_sooner & (value_counts == _FLAG_VALUE_COUNT)).any():
            flag_region = self._add_region(node)
            flag_address = self._rng.choice(addresses[is_new_flag].tolist())
            flag_region.flag_values[flag_address] = int(memory[flag_address])
            return flag_region, False
        node.frame, node.value_keys = frame, keys[is_new_in_region & (value_counts <= 2 * min_value_count)]
        self._store_node(region, node)
        return region, global_score > 0

    def _store_node(self, region: _Region, node: _Node) -> None:
        """Add `node` to `region`. At the memory limit, discard the least promising node of the largest region."""
        if not region.nodes:  # new, or emptied at the memory limit
            self._regions.append(region)
        region.nodes.append(node)
        self._node_count += 1
        while self.stored_size > self._max_size and self._node_count > 1:
            largest = max(self._regions, key=lambda region: (len(region.nodes), region.cost))
            largest.nodes.remove(min(largest.nodes, key=lambda node: node.priority))
            self._node_count -= 1
            if not largest.nodes:
                self._regions.remove(largest)
