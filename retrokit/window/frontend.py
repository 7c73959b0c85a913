"""Runs a machine in a window, with pause, rewind, saved states and GIF recording."""

from collections.abc import Callable
from pathlib import Path

import pygame

from retrokit.capture.recorders import GifRecorder, create_capture_file, get_frame_seconds
from retrokit.harness.atari import Atari
from retrokit.harness.media import ProgramSource
from retrokit.harness.medium import Medium
from retrokit.window.disk_changer import DiskChanger
from retrokit.window.game_picker import GamePicker
from retrokit.window.window import Shortcut, Window, WindowRequest

_STATE_SUFFIX = ".state"
_REWIND_FRAMES_PER_TICK = 2


def _get_quick_save_path(medium: Medium) -> Path:
    """Return the F9 slot of `medium`. It is not an 8.3 name, so the guest does not see it."""
    return medium.data_directory / f"quick-save{Path(medium.name).suffix.lower().replace('.', '-')}{_STATE_SUFFIX}"


class PlaybackController:
    """Runs the machine of `window`. `boot` creates a machine for a program; `on_frame` is called after each frame."""

    def __init__(
        self, window: Window, boot: Callable[[ProgramSource], Atari], on_frame: Callable[[Atari], object]
    ) -> None:
        self._window = window
        self._boot = boot
        self._on_frame = on_frame
        self._recorder: GifRecorder | None = None
        self._is_paused = self._is_step_requested = self._has_rewound = False
        self._original_handlers = window.shortcuts, window.on_drop
        self._disk_changer = DiskChanger(window)
        window.on_drop = self._open_dropped_file
        window.shortcuts = [
            *window.shortcuts,
            Shortcut("Hold Page Up", "Rewind", lambda: None),
            Shortcut("Shift+F2", "Select a bundled game", GamePicker(window, self.start_program).open),
            Shortcut("Shift+F3", "Insert the next disk", self._disk_changer.insert_next_disk),
            Shortcut("Shift+F5", "Restart the program", lambda: self.start_program(window.atari.launched_medium)),
            Shortcut("F7", "Pause or resume", self._toggle_pause),
            Shortcut("Shift+F7", "Advance one frame", self._request_frame_step),
            Shortcut("F9", "Save the state", self._save_state),
            Shortcut("F10", "Load the saved state", self._load_quick_save),
            Shortcut("Shift+F12", "Start or stop recording a GIF", self._toggle_recording),
        ]
        window.atari.history.keep()

    def start_program(self, program: ProgramSource) -> None:
        """Boot `program` on a new machine. If that raises, the current machine remains."""
        self.switch_to(self._boot(program))

    def switch_to(self, atari: Atari, is_paused: bool = False) -> None:
        """Run `atari` from now on, or only show it if `is_paused`."""
        atari.history.keep()
        self._window.switch_to(atari)
        self._window.error_text = ""
        self._is_paused = is_paused

    def tick(self) -> WindowRequest | None:
        """Run, rewind or idle for one frame period, and return the user's request, if any."""
        window, atari = self._window, self._window.atari
        window.status = "Recording" if self._recorder else ""
        if window.is_key_held(pygame.K_PAGEUP):
            self._rewind()
            return window.poll_events("Rewind", get_frame_seconds(atari), partial=False)
        if window.menu_rows:
            return window.poll_events("Paused", partial=False)
        if self._is_paused and not self._is_step_requested:
            return window.poll_events(f"Paused at frame {atari.frame}", partial=False)
        if self._has_rewound:
            self._has_rewound = False
            atari.history.forget_future()
            window.inputs.resync_controls(atari)
        if self._is_step_requested:
            self._is_step_requested = False
            window.inputs.apply(atari)
        return self._play_frame()

    def close(self) -> None:
        """Finish the GIF recording and restore the window's own shortcuts and drop handler, for another owner."""
        self._window.shortcuts, self._window.on_drop = self._original_handlers
        self._window.status = ""
        if self._recorder:
            self._toggle_recording()

    def _play_frame(self) -> WindowRequest | None:
        window, atari = self._window, self._window.atari
        was_replaying = atari.history.replaying
        atari.run()
        self._on_frame(atari)
        if self._recorder:
            self._recorder.add_frame(atari)
        if atari.history.replaying:
            window.status = "Replay"
        elif was_replaying:
            window.inputs.resync_controls(atari)
            window.show_notice("The replay has ended; live input is active")
        elif atari.status == "ended":
            window.status = "Ended. Shift+F5 restarts, Shift+F2 lists the games"
        return None if self._is_paused else window.present_frame()

    def _rewind(self) -> None:
        atari = self._window.atari
        target_cycle, keyframes = atari.core.frame_end(-_REWIND_FRAMES_PER_TICK), atari.history.keyframes
        if keyframes and target_cycle >= keyframes[0]:
            atari.history.seek(target_cycle)
            self._has_rewound = True

    def _toggle_pause(self) -> None:
        self._is_paused = not self._is_paused

    def _request_frame_step(self) -> None:
        self._is_paused = self._is_step_requested = True

    def _open_dropped_file(self, path: Path) -> None:
        if path.suffix.lower() == _STATE_SUFFIX:
            self._load_state(path)
        elif not self._disk_changer.insert_dropped_file(path):
            self.start_program(path)
            self._window.show_notice(f"Running {path.name}")

    def _save_state(self) -> None:
        atari = self._window.atari
        path = _get_quick_save_path(atari.launched_medium)
        path.parent.mkdir(parents=True, exist_ok=True)
        atari.save_state(path)
        self._window.show_notice(f"Saved the state in {path}")

    def _load_quick_save(self) -> None:
        path = _get_quick_save_path(self._window.atari.launched_medium)
        if not path.exists():
            path = path.with_stem("quick-save")  # release 0.1 had one slot for all programs of a data directory
        if path.exists():
            self._load_state(path)
        else:
            self._window.show_notice("There is no saved state of this program; F9 saves one")

    def _load_state(self, path: Path) -> None:
        atari = self._window.atari
        atari.load_state(path)
        self._window.inputs.resync_controls(atari)
        self._window.switch_to(atari)  # the title shows the state's seed
        self._window.show_notice("Loaded the state")

    def _toggle_recording(self) -> None:
        atari = self._window.atari
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()
            self._window.show_notice(f"Saved {recorder.path}")
        else:
            self._recorder = GifRecorder(create_capture_file(atari, ".gif"), atari)
