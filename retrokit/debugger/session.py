"""Run control: a stopped machine, and the operations that move it to another stop."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from retrokit.debugger.breakpoints import Breakpoint, BreakpointSpec, BreakpointTable
from retrokit.debugger.call_stack import StackFrame, build_call_stack
from retrokit.debugger.check_breakpoints import FindingMonitor
from retrokit.debugger.errors import DebuggerError
from retrokit.debugger.inspector import Inspector
from retrokit.debugger.logpoints import format_log_message, parse_hit_condition
from retrokit.debugger.memory_history import MemoryHistory
from retrokit.debugger.memory_search import capture_memory
from retrokit.debugger.source_map import MacroExpansionStack, SourceMap
from retrokit.debugger.stop_events import (
    BreakpointHit,
    FindingHit,
    InterruptTiming,
    RunTimeout,
    SkippedBreakpoints,
    StatusEvent,
    StepTimeout,
    Stop,
    StopCause,
    StopEvent,
)
from retrokit.debugger.structs import HIDDEN_LINE, StepMode
from retrokit.debugger.time_travel import Checkpoint, TimeTravelController
from retrokit.debugger.trace_scanner import STEP_TIMEOUT_FRAMES, StopCondition, TraceScanner
from retrokit.harness.atari import Atari
from retrokit.harness.runner import Halt
from retrokit.machine.banks import BankMap
from retrokit.machine.state import NO_DEADLINE
from retrokit.machine.state_view import HARDWARE_ADDRESSES

if TYPE_CHECKING:
    from retrokit.analysis.checker.findings import Finding

_MAX_UNDO_COUNT = 200
_STOPS_BY_HALT = {
    Halt.DEADLINE: Stop(StopCause.FRAME_LIMIT),
    Halt.PAUSED: Stop(StopCause.PAUSE, [StatusEvent.PAUSED]),
    Halt.JAMMED: Stop(StopCause.JAM, [StatusEvent.JAMMED]),
    Halt.ENDED: Stop(StopCause.EXIT, [StatusEvent.EXITED]),
}
# After one of these stops, a breakpoint at the same cycle has not been reported yet.
_INCIDENTAL_CAUSES = (StopCause.ENTRY, StopCause.FRAME_LIMIT, StopCause.PAUSE)


class Session:
    """Debugs `atari` from its current cycle, or from `start_cycle`.

    Each method that moves the machine returns the new `Stop`, which is also stored in `stop`. A front end can set
    `on_frame`, which is called after each frame of a run or a step, to display the frame and read input.
    It can set `timeout_frames` to end a run that the user cannot pause. `on_log` receives logpoints' messages.
    """

    def __init__(self, atari: Atari, start_cycle: int | None = None) -> None:
        self.atari = atari
        atari.keep_quiet_on_halts()  # the machine runs ahead of each stop, so its notice would come too early
        banks = BankMap(atari.core)
        self.source_map = SourceMap(atari.program, banks.has_banks)
        if start_cycle is not None:
            atari.history.keep()
            atari.history.seek(start_cycle)
        self.scanner = TraceScanner(atari, self.source_map, banks)
        self.time_travel = TimeTravelController(atari, self.scanner)
        self.inspector = Inspector(atari, self.source_map, self.scanner)
        self.memory_history = MemoryHistory(self.inspector, self.scanner, self.time_travel)
        self.breakpoints = BreakpointTable(self.inspector)
        self.on_frame: Callable[[], object] | None = None
        self.on_log: Callable[[str], object] = lambda _: None
        self.stop_memory = self.previous_stop_memory = capture_memory(atari.core)
        self.timeout_frames: int | None = None
        self.macro_depth = 0  # the index in `macro_stack` of the current line
        self._last_deliberate_stop_cycle = -1
        self._finding_monitor = FindingMonitor(atari, self.scanner, self.time_travel)
        self._undo_stack: deque[tuple[Checkpoint, int]] = deque(maxlen=_MAX_UNDO_COUNT)
        self.stop = self._enter_stop(Stop(StopCause.ENTRY if atari.cycles == atari.history.start else StopCause.SEEK))

    def close(self) -> None:
        """Stop observing the machine."""
        self.time_travel.close()

    def pause(self) -> None:
        """Request the end of the current run, step or search. A signal handler or another thread can call this."""
        self.time_travel.is_pause_requested = True

    def cancel_pause(self) -> None:
        """Discard a pause request that arrived after the machine had stopped."""
        self.time_travel.is_pause_requested = False

    # The current location

    @property
    def macro_stack(self) -> MacroExpansionStack:
        """The macro expansion stack at the program counter."""
        return self.inspector.get_macro_stack(self.atari.cpu.pc)

    @property
    def previous_macro_stack(self) -> MacroExpansionStack:
        """The macro expansion stack of the last instruction that the current routine executed."""
        position = self.scanner.position
        return self.source_map.macro_stacks[max(position.progress[position.call_stack.depth].line_id, HIDDEN_LINE)]

    def is_at_line_start(self) -> bool:
        """Return whether the next instruction is the first that the routine executes on its line."""
        return self.macro_stack != self.previous_macro_stack

    def has_changed(self, address: int, size: int) -> bool:
        """Return whether the `size` bytes of memory at `address` differ from those at the previous stop."""
        old_data = self.previous_stop_memory[address : address + size].tobytes()
        return address not in HARDWARE_ADDRESSES and old_data != self.atari.core.read_memory(address, size)

    def get_call_stack(self) -> list[StackFrame]:
        """Return the call stack, innermost frame first."""
        return build_call_stack(self.inspector, self.scanner.position, self.macro_depth)

    # Forward execution

    def resume(self, frame_count: int | None = None, until: str = "") -> Stop:
        """Run to a breakpoint, for at most `frame_count` frames, or to `until`, which is written as for `break`."""
        self.require_unjammed_cpu()
        breakpoints = self.breakpoints.list_enabled()
        if until:
            breakpoints.append(self.breakpoints.resolve(BreakpointSpec.parse("break", until)))
        self._undo_stack.clear()
        end_cycle, stop = self._get_end_cycle(frame_count), None
        while not stop:
            with self._finding_monitor.run_checker(_has_check_breakpoint(breakpoints)):
                self.scanner.set_stop_conditions(_collect_stop_conditions(breakpoints))
                can_stop_here = self._last_deliberate_stop_cycle != self.atari.cycles and not until
                stop = self._run_forward(breakpoints, end_cycle, can_stop_here)
            if finding := self._finding_monitor.take_new_finding():
                return self._stop_at_finding(finding)
        return self._enter_stop(stop if frame_count else self._report_timeout(stop))

    def step(self, step_mode: StepMode) -> Stop:
        """Take one step of `step_mode` in the current context. Breakpoints in other contexts do not stop it."""
        self.require_unjammed_cpu()
        call_stack = self.scanner.position.call_stack
        interrupt_depth, start_frame = int(call_stack.interrupt_depth), self.atari.frame
        leaves_inlined_call = step_mode is StepMode.OUT and self._is_in_inlined_call()
        if step_mode is StepMode.OUT and not (call_stack.depth or leaves_inlined_call):
            raise DebuggerError("cannot step out of the outermost frame")
        if self.atari.status == "ended" and not interrupt_depth and step_mode is not StepMode.INSTRUCTION:
            raise DebuggerError("the program has ended; use `back` to step backwards or `restart` to run it again")
        self._undo_stack.append((self.time_travel.create_checkpoint(), self.macro_depth))
        if leaves_inlined_call:
            step_mode, self.macro_depth = StepMode.OVER, self.macro_depth - 1
        if step_mode is StepMode.INTO and self.macro_depth < len(self.macro_stack) - 1:
            return self._enter_stop(Stop(StopCause.STEP), self.macro_depth + 1)
        breakpoints = self.breakpoints.list_enabled()
        stop_conditions, end_cycle = _collect_stop_conditions(breakpoints), self._get_end_cycle()
        self.scanner.set_stop_conditions(stop_conditions, step_mode, self._get_step_macro_depth(step_mode))
        while not (stop := self._run_forward(breakpoints, end_cycle)):
            pass
        step_events = self._list_step_events(breakpoints, interrupt_depth, self.atari.frame - start_frame)
        stop = self._report_timeout(stop)
        macro_depth = len(self.macro_stack) if step_mode is StepMode.INSTRUCTION else None
        return self._enter_stop(stop._replace(events=[*step_events, *stop.events]), macro_depth)

    def _is_in_inlined_call(self) -> bool:
        return bool(self.macro_depth and self.inspector.symbolizer.list_inlined_routines(self.atari.cpu.pc))

    def require_unjammed_cpu(self) -> None:
        """Raise `DebuggerError` if the CPU has jammed."""
        if self.atari.cpu.jammed:
            raise DebuggerError(
                "the CPU has jammed; use `back` to step backwards or `restart` to run the program again"
            )

    def _get_end_cycle(self, frame_count: int | None = None) -> int:
        frame_count = frame_count or self.timeout_frames
        return self.atari.core.frame_end(frame_count) if frame_count else NO_DEADLINE

    def _run_forward(self, breakpoints: list[Breakpoint], end_cycle: int, can_stop_here: bool = False) -> Stop | None:
        """Run to the scanner's next stop and return it, or None if only logpoints or unmet hit counts caused it."""
        self.scanner.reset_results(ignore_before_cycle=self.atari.cycles + (not can_stop_here))
        halt = self.time_travel.run_forward(end_cycle, self.on_frame)
        if halt is not Halt.ADDRESS:
            return _STOPS_BY_HALT[halt]
        self._last_deliberate_stop_cycle = self.atari.cycles
        self.source_map.update_overlays(self.scanner.banks)
        stopping = [hit for hit in self._list_hit_breakpoints(breakpoints) if self._count_hit(hit)]
        return self._build_stop(stopping) if stopping or self.scanner.is_step_complete else None

    def _report_timeout(self, stop: Stop) -> Stop:
        """Return `stop`, the end of a run without a frame count, with an event if `timeout_frames` caused it."""
        is_timeout = stop.cause is StopCause.FRAME_LIMIT
        return stop._replace(events=[RunTimeout(self.timeout_frames)]) if is_timeout and self.timeout_frames else stop

    def _count_hit(self, hit_breakpoint: Breakpoint) -> bool:
        """Count a hit of `hit_breakpoint`, send its log message if it has one, and return whether it stops."""
        hit_breakpoint.hit_count += 1
        spec = hit_breakpoint.spec
        is_due = parse_hit_condition(spec.hit_condition)(hit_breakpoint.hit_count)
        if is_due and spec.log_message:
            self.on_log(format_log_message(self.inspector, spec.log_message))
        return is_due and not spec.log_message

    def _list_step_events(
        self, breakpoints: list[Breakpoint], start_interrupt_depth: int, elapsed_frames: int
    ) -> list[StopEvent]:
        skipped = _select_breakpoints(breakpoints, self.scanner.list_skipped_conditions())
        events: list[StopEvent] = [SkippedBreakpoints(skipped)] if skipped else []
        if not self.scanner.is_step_complete:
            return events
        position = self.scanner.position
        if position.call_stack.interrupt_depth < start_interrupt_depth:
            frame, progress = (
                position.call_stack.frames[start_interrupt_depth],
                position.progress[start_interrupt_depth],
            )
            total_cycles = self.atari.cycles - int(frame.entry_cycle)
            events.append(
                InterruptTiming(int(frame.event), total_cycles, int(progress.program_cycles), int(progress.os_cycles))
            )
        elif not self.is_at_line_start() and elapsed_frames >= STEP_TIMEOUT_FRAMES:
            events.append(StepTimeout(elapsed_frames))
        return events

    # Reverse execution

    def undo_step(self) -> Stop:
        """Undo the last forward step of any mode. If there is none, step back one line."""
        if not self._undo_stack:
            return self.step_back(StepMode.INTO)
        checkpoint, macro_depth = self._undo_stack.pop()
        self.time_travel.restore_checkpoint(checkpoint)
        return self._enter_stop(Stop(StopCause.STEP), macro_depth)

    def step_back(self, step_mode: StepMode) -> Stop:
        """Take one step of `step_mode` backwards. The step before a handler's first line is the interrupt itself."""
        call_stack = self.scanner.position.call_stack
        entry_cycle = int(call_stack.frames[call_stack.depth].entry_cycle)
        if step_mode is StepMode.OUT and (not call_stack.depth or entry_cycle < 0):
            raise DebuggerError("the call of the current routine is not in the history")
        self._undo_stack.clear()
        if step_mode is StepMode.INTO and self.is_at_line_start() and self.macro_depth > self._find_new_line_depth():
            return self._enter_stop(Stop(StopCause.STEP), self.macro_depth - 1)
        if step_mode is StepMode.OUT:
            cycle: int | None = entry_cycle
        else:
            self.scanner.set_stop_conditions((), step_mode, self._get_step_macro_depth(step_mode), is_reverse=True)
            cycle = self.time_travel.find_last_stop()
        if cycle is None:
            return self._end_failed_search()
        self.time_travel.seek(cycle)
        return self._enter_stop(Stop(StopCause.STEP), None if step_mode is StepMode.OVER else len(self.macro_stack))

    def reverse_continue(self) -> Stop:
        """Move to the last earlier cycle at which `resume` would have stopped. Hit conditions do not apply."""
        breakpoints = [enabled for enabled in self.breakpoints.list_enabled() if not enabled.spec.log_message]
        stop_conditions = _collect_stop_conditions(breakpoints)
        self._undo_stack.clear()
        finding = self._finding_monitor.find_previous_finding() if _has_check_breakpoint(breakpoints) else None
        self.scanner.set_stop_conditions(stop_conditions, is_reverse=True)
        cycle = self.time_travel.find_last_stop(earliest_cycle=finding.cycle if finding else 0)
        if finding and finding.cycle > (cycle or 0) and not self.time_travel.is_pause_requested:
            return self._stop_at_finding(finding)
        if cycle is None:
            return self._end_failed_search()
        self.scanner.set_stop_conditions(stop_conditions)
        if (halt := self.time_travel.replay_to_stop(cycle)) is not Halt.ADDRESS:
            return self._enter_stop(_STOPS_BY_HALT[halt])
        hit_breakpoints = self._list_hit_breakpoints(breakpoints)
        for hit_breakpoint in hit_breakpoints:
            hit_breakpoint.hit_count += 1
        return self._enter_stop(self._build_stop(hit_breakpoints))

    def seek(self, cycle: int) -> Stop:
        """Move to `cycle`, which can be earlier or later than the current one, ignoring breakpoints."""
        self._undo_stack.clear()
        self.time_travel.seek(max(cycle, self.atari.history.start))
        was_paused = self.time_travel.is_pause_requested
        return self._enter_stop(_STOPS_BY_HALT[Halt.PAUSED] if was_paused else Stop(StopCause.SEEK))

    def _end_failed_search(self) -> Stop:
        if self.time_travel.is_pause_requested:
            return self._enter_stop(Stop(StopCause.PAUSE, [StatusEvent.SEARCH_INTERRUPTED]), self.macro_depth)
        self.time_travel.seek(self.atari.history.start)
        return self._enter_stop(Stop(StopCause.ENTRY, [StatusEvent.REACHED_START]))

    # Stops

    def _list_hit_breakpoints(self, breakpoints: list[Breakpoint]) -> list[Breakpoint]:
        return _select_breakpoints(breakpoints, [hit.stop_condition for hit in self.scanner.iter_hits()])

    def _build_stop(self, hit_breakpoints: list[Breakpoint]) -> Stop:
        """Return the stop for `hit_breakpoints`. Without a numbered one, it is the end of a step."""
        probe_hits = {hit.stop_condition: hit for hit in self.scanner.iter_hits()}
        hit_breakpoints = [hit_breakpoint for hit_breakpoint in hit_breakpoints if hit_breakpoint.number]
        if not hit_breakpoints:
            return Stop(StopCause.STEP)
        events = []
        for hit_breakpoint in hit_breakpoints:
            access = None
            if memory_range := hit_breakpoint.memory_range:
                access = self.memory_history.resolve_access(memory_range, probe_hits[hit_breakpoint.stop_conditions[0]])
            events.append(BreakpointHit(hit_breakpoint, access))
        return Stop(StopCause.WATCHPOINT if events[0].access else StopCause.BREAKPOINT, events, hit_breakpoints)

    def _stop_at_finding(self, finding: Finding) -> Stop:
        self.time_travel.seek(finding.cycle)
        check_breakpoints = [enabled for enabled in self.breakpoints.list_enabled() if enabled.is_check]
        for check_breakpoint in check_breakpoints:
            check_breakpoint.hit_count += 1
        return self._enter_stop(Stop(StopCause.FINDING, [FindingHit(finding)], check_breakpoints))

    def _enter_stop(self, stop: Stop, macro_depth: int | None = None) -> Stop:
        """Make `stop` current and return it. The depth of a line breakpoint that it hit overrides `macro_depth`."""
        self.cancel_pause()
        if stop.cause not in _INCIDENTAL_CAUSES:
            self._last_deliberate_stop_cycle = self.atari.cycles
        self.previous_stop_memory, self.stop_memory = self.stop_memory, capture_memory(self.atari.core)
        self.source_map.update_overlays(self.scanner.banks)
        macro_stack = self.macro_stack
        if breakpoint_depths := [macro_stack.index(hit.line) for hit in stop.breakpoints if hit.line in macro_stack]:
            macro_depth = breakpoint_depths[0]
        elif macro_depth is None:
            macro_depth = self._find_new_line_depth() if self.is_at_line_start() else len(macro_stack)
        self.macro_depth, self.stop = max(min(macro_depth, len(macro_stack) - 1), 0), stop
        return stop

    def _get_step_macro_depth(self, step_mode: StepMode) -> int:
        return self.macro_depth if step_mode is StepMode.OVER else max(map(len, self.source_map.macro_stacks))

    def _find_new_line_depth(self) -> int:
        """Return the outermost macro depth whose line has just changed, so that an invocation precedes its body."""
        line_pairs = zip(self.macro_stack, self.previous_macro_stack, strict=False)
        return next((depth for depth, (line, previous_line) in enumerate(line_pairs) if line != previous_line), 0)


def _has_check_breakpoint(breakpoints: list[Breakpoint]) -> bool:
    return any(candidate.is_check for candidate in breakpoints)


def _collect_stop_conditions(breakpoints: list[Breakpoint]) -> list[StopCondition]:
    return [stop_condition for owner in breakpoints for stop_condition in owner.stop_conditions]


def _select_breakpoints(breakpoints: list[Breakpoint], stop_conditions: list[StopCondition]) -> list[Breakpoint]:
    """Return those of `breakpoints` that have any of `stop_conditions`."""
    return [owner for owner in breakpoints if not set(owner.stop_conditions).isdisjoint(stop_conditions)]
