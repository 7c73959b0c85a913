"""Subscriptions to the events of a running machine. A log is enabled only while it has a listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from numpy.typing import NDArray

from retrokit.debug_info.bytecode_trace import translate_trace
from retrokit.machine.core import Core, TraceMode
from retrokit.program import Interpreter

type StructArray = NDArray[Any]


class Subscription:
    """A listener's registration. `close()` or the end of its `with` block removes the listener."""

    def __init__(self, close: Callable[[], None]) -> None:
        self.close = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Observers:
    """The listeners of one machine, available as `Atari.observe`."""

    def __init__(self) -> None:
        self.has_active_log = False
        self._core: Core | None = None
        self._interpreter: Interpreter | None = None
        self._is_suspended = self._is_audio_muted = False
        self._trace_mode, self._is_sound_logging = TraceMode.OFF, False
        self._trace_listeners: list[Callable[[StructArray], object]] = []
        self._full_trace_listeners: list[Callable[[StructArray], object]] = []  # a subset of those
        self._sound_listeners: list[Callable[[StructArray, int], object]] = []
        self._store_listeners: list[Callable[[int, bytes, str], object]] = []
        self._restore_listeners: list[Callable[[], object]] = []

    def trace(self, listener: Callable[[StructArray], object], *, is_compact: bool = False) -> Subscription:
        """Call `listener` with chunks of trace entries, which are valid only during the call.

        If `is_compact`, the listener accepts the faster `TraceMode.COMPACT`, and must not use the screen, change the
        machine or take a snapshot during the call.
        """
        return self._subscribe(listener, self._trace_listeners, *([] if is_compact else [self._full_trace_listeners]))

    def sound(self, listener: Callable[[StructArray, int], object]) -> Subscription:
        """Call `listener` with chunks of sound register writes, and the cycle that each chunk extends to."""
        return self._subscribe(listener, self._sound_listeners)

    def stores(self, listener: Callable[[int, bytes, str], object]) -> Subscription:
        """Call `listener` with the address, data and writer before each write that the CPU does not make."""
        return self._subscribe(listener, self._store_listeners)

    def jumps(self, listener: Callable[[], object]) -> Subscription:
        """Call `listener` after each state restore event: a restore, a seek or a loaded state."""
        return self._subscribe(listener, self._restore_listeners)

    def attach(self, core: Core, interpreter: Interpreter | None) -> None:
        """Observe `core` from now on, and enable the logs that have listeners. Traces show `interpreter`'s bytecode."""
        self._core, self._interpreter = core, interpreter
        self._trace_mode, self._is_sound_logging = TraceMode.OFF, False
        self._update_logging()

    @contextmanager
    def suspend_listeners(self) -> Iterator[None]:
        """Deliver no events during the `with` block, then one state restore event."""
        self._is_suspended = True
        self._update_logging()
        try:
            yield
        finally:
            self._is_suspended = False
            self._update_logging()
            self.notify_state_restored()

    @contextmanager
    def silence(self) -> Iterator[None]:
        """Mute audio during the `with` block, for a replay. With sound listeners, a state restore event follows."""
        self._is_audio_muted = True
        self._update_logging()
        try:
            yield
        finally:
            self._is_audio_muted = False
            self._update_logging()
            if self._sound_listeners:
                self.notify_state_restored()

    def drain_logs(self) -> None:
        """Pass the entries in the core's trace and sound logs to their listeners."""
        core = self._core
        assert core
        if self._trace_mode and len(entries := core.drain_trace()):
            if self._interpreter:
                translate_trace(entries, self._interpreter)
            for trace_listener in tuple(self._trace_listeners):
                trace_listener(entries)
        if self._is_sound_logging:
            writes = core.drain_sound_log()
            for sound_listener in tuple(self._sound_listeners):
                sound_listener(writes, core.cycles)

    def notify_store(self, address: int, data: bytes, writer: str) -> None:
        """Tell the listeners that `writer` is about to store `data` at `address`."""
        if not self._is_suspended:
            for listener in self._store_listeners:
                listener(address, data, writer)

    def notify_state_restored(self) -> None:
        """Tell the listeners that the machine's state has been replaced."""
        for listener in self._restore_listeners:
            listener()

    def _subscribe[Listener](self, listener: Listener, *listener_lists: list[Listener]) -> Subscription:
        def remove_listener() -> None:
            for listeners in listener_lists:
                if listener in listeners:
                    listeners.remove(listener)
            self._update_logging()

        for listeners in listener_lists:
            listeners.append(listener)
        self._update_logging()
        return Subscription(remove_listener)

    def _update_logging(self) -> None:
        assert self._core
        trace_mode = TraceMode.FULL if self._full_trace_listeners else TraceMode.COMPACT
        trace_mode = trace_mode if self._trace_listeners and not self._is_suspended else TraceMode.OFF
        is_sound_logging = bool(self._sound_listeners) and not (self._is_suspended or self._is_audio_muted)
        if trace_mode != self._trace_mode:
            self._core.set_trace_mode(trace_mode)
        if is_sound_logging != self._is_sound_logging:
            self._core.set_sound_logging(is_sound_logging)
        self._trace_mode, self._is_sound_logging = trace_mode, is_sound_logging
        self.has_active_log = bool(trace_mode) or is_sound_logging
