"""A window that presents a machine run by its owner. It must be created and used on the main thread."""

import re
import time
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Self

import pygame

from retrokit.capture.audio_source import subscribe_to_audio
from retrokit.capture.recorders import create_capture_file, get_frame_seconds
from retrokit.debug_info.symbolizer import describe_address
from retrokit.errors import RetrokitError
from retrokit.harness.atari import Atari
from retrokit.harness.input.key_codes import NAMED_KEY_CODES
from retrokit.window.audio_output import AudioOutput
from retrokit.window.display import Display, DisplayBackend, Pixels, start_video
from retrokit.window.inputs import InputMapper, InputMode
from retrokit.window.osd import OnScreenDisplay

_NOTICE_SECONDS = 4
_MAX_LAG_SECONDS = 0.05  # delay beyond this is dropped instead of recovered
_FAST_FORWARD_SPEED = 8
_PASTING_SPEED = 32
_MAX_PASTE_LENGTH = 100_000
_VOLUME_STEP_PERCENT = 25

_INPUT_KEY_HELP = (
    ("Arrows, Space", "Stick 1 and fire, or a gamepad"),
    ("Keypad 8 4 6 2, 0", "Stick 2 and fire, or a second gamepad"),
    ("F2, F3, F4", "Start, Select, Option"),
    ("Home, End, `", "Clear, Break, Inverse"),
    ("Ctrl+V", "Paste text"),
    ("Hold Page Down", "Fast forward"),
)
_MODE_NOTICES = {
    InputMode.STICK: "Playing: the arrows and Space are the stick",
    InputMode.TWO_STICKS: "Two sticks: W A S D and Tab are the second",
    InputMode.PADDLES: "Paddles: the mouse turns them, and its buttons fire",
    InputMode.MOUSE: "Mouse: an ST mouse in port 2",
    InputMode.TYPING: "Typing: the arrows and Space are keys",
}


class WindowRequest(Enum):
    """A user request that the window's owner must handle."""

    CLOSE = auto()
    BREAK = auto()


class Shortcut(NamedTuple):
    """A key combination, its description in the F1 table, and its action."""

    key: str  # such as "Shift+F6"
    description: str
    action: Callable[[], object]


class Window:
    """The owner calls `present_frame` after each frame, and `poll_events` repeatedly while the machine is stopped.

    `display` and `audio_output` default to a new host window and the default audio device.
    """

    def __init__(
        self,
        atari: Atari,
        mode: InputMode = InputMode.STICK,
        *,
        display: DisplayBackend | None = None,
        audio_output: AudioOutput | None = None,
    ) -> None:
        self.atari = atari
        self.overlay: Pixels | None = None  # RGBA for each framebuffer pixel
        self.status = ""
        self.error_text = ""
        self.menu_rows: tuple[tuple[str, str], ...] = ()  # keys and their actions; playback pauses while they show
        self.on_drop: Callable[[Path], object] = lambda _: self.show_notice("This window cannot change its program")
        self.event_filter: Callable[[pygame.event.Event], bool] = lambda _: False  # True consumes the event
        self.shortcuts = [
            Shortcut("F1", "Pause and show these keys, or resume", self._toggle_key_table),
            Shortcut("Shift+F1", "The Atari's Help key", lambda: self.inputs.keyboard.press(NAMED_KEY_CODES["help"])),
            Shortcut("Shift+F4", "Change the volume", self._step_volume),
            Shortcut("F5", "Reset", self._request_reset),
            Shortcut("F6", "Switch between playing and typing", self._toggle_typing),
            Shortcut("Shift+F6", "One stick, two sticks, paddles, or mouse", self._cycle_controller_mode),
            Shortcut("F8", "Break into the debugger, or continue", self._request_break),
            Shortcut("F11", "Full screen", lambda: self._display.toggle_full_screen()),
            Shortcut("F12", "Screenshot", self._take_screenshot),
        ]
        start_video()
        self._audio_output = audio_output or AudioOutput()
        self._audio_subscription = subscribe_to_audio(
            atari, self._audio_output.add_samples
        )  # may compile, so it precedes opening the window
        self._display = display or Display()
        self.inputs = InputMapper(mode)
        self._controller_mode: InputMode = InputMode.STICK if mode is InputMode.TYPING else mode
        self._request: WindowRequest | None = None
        self._keys_down: set[int] = set()
        self._is_reset_requested = False
        self._volume_percent = 100
        self._notice, self._notice_deadline_seconds = "", 0.0
        self._frame_deadline_seconds = 0.0
        self._skipped_frame_count = 0
        self.switch_to(atari)
        self.show_notice("F1 shows the keys" + ("" if self._audio_output.has_device else ". There is no sound device."))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the audio device, the gamepads and the host window."""
        self._audio_subscription.close()
        self._audio_output.close()
        self.inputs.close()
        self._display.close()
        pygame.display.quit()

    def replace_display(self, display: DisplayBackend) -> None:
        """Close the current display, and draw on `display` from now on."""
        self._display.close()
        self._display = display
        self.switch_to(self.atari)

    def switch_to(self, atari: Atari) -> None:
        """Present `atari` from now on, and update the title."""
        if atari is not self.atari:
            self._audio_subscription.close()
            self.atari, self._audio_subscription = atari, subscribe_to_audio(atari, self._audio_output.add_samples)
            if not atari.history.replaying:
                self.inputs.resync_controls(atari)
        self._shown_notice_count = 0
        self._display.set_title(f"{atari.medium.name or 'Atari'} - {atari.tv.upper()}, seed {atari.seed} - retrokit")

    def show_notice(self, notice: str) -> None:
        """Show `notice` for a few seconds."""
        self._notice, self._notice_deadline_seconds = notice, time.monotonic() + _NOTICE_SECONDS

    def is_key_held(self, key: int) -> bool:
        """Return whether the host key with the SDL keycode `key` is pressed."""
        return key in self._keys_down

    def present_frame(self) -> WindowRequest | None:
        """Output the completed frame, wait until the next is due, and apply input. Return the user's request."""
        speed = (
            _PASTING_SPEED
            if self.inputs.is_pasting
            else _FAST_FORWARD_SPEED
            if self.is_key_held(pygame.K_PAGEDOWN)
            else 1
        )
        self._skipped_frame_count += 1
        if self._skipped_frame_count >= speed:
            self._skipped_frame_count = 0
            duration_scale = self._audio_output.submit_frame(is_muted=speed > 1)
            speed_status = "Pasting" if self.inputs.is_pasting else "Fast forward" if speed > 1 else ""
            self._draw(self.atari.screen.pixels, speed_status)

            self._wait_for_deadline(duration_scale * get_frame_seconds(self.atari))
            self._process_events()
        if self._is_reset_requested:
            self._is_reset_requested = False
            self.atari.keyboard.hold("reset")
        self.inputs.apply(self.atari)
        return self._take_request()

    def poll_events(self, status: str = "", seconds: float = 0.03, partial: bool = True) -> WindowRequest | None:
        """Redraw with `status`, wait `seconds` and process events, without changing the machine.

        `partial` shows the current frame up to the beam. Return the user's request, if any.
        """
        self._audio_output.submit_frame(is_muted=True)
        self._draw(self.atari.core.picture(partial=partial), status)
        self._wait_for_deadline(seconds)
        self._process_events()
        self.inputs.discard_pending_presses()
        return self._take_request()

    def _draw(self, pixels: Pixels, status: str) -> None:
        atari, mode = self.atari, self.inputs.mode
        if len(atari.notices) > self._shown_notice_count and not atari.cpu.jammed:
            self.show_notice(atari.notices[-1])
        self._shown_notice_count = len(atari.notices)
        jam_message = (
            f"The CPU jammed at {describe_address(atari.program, atari.cpu.pc)}.\nF5 is Reset."
            if atari.cpu.jammed
            else ""
        )
        statuses = (status, self.status, "" if mode is InputMode.STICK else mode.replace("-", " ").capitalize())
        osd = OnScreenDisplay(
            status="  |  ".join(filter(None, statuses)),
            notice=self._notice if self.menu_rows or time.monotonic() < self._notice_deadline_seconds else "",
            error=self.error_text or jam_message,
            key_table=self.menu_rows,
        )
        self._display.draw(*atari.screen.apply_artifacts(pixels), osd, self.overlay)

    def _build_key_table(self) -> tuple[tuple[str, str], ...]:
        def get_sort_key(row: tuple[str, str]) -> int:
            function_key = re.search(r"F(\d+)", row[0])
            return int(function_key[1]) if function_key else 0

        return tuple(sorted((*_INPUT_KEY_HELP, *(shortcut[:2] for shortcut in self.shortcuts)), key=get_sort_key))

    def _wait_for_deadline(self, seconds: float) -> None:
        """Sleep until `seconds` after the previous deadline, so that small delays do not accumulate."""
        now = time.perf_counter()
        self._frame_deadline_seconds = max(self._frame_deadline_seconds + seconds, now - _MAX_LAG_SECONDS)
        time.sleep(max(self._frame_deadline_seconds - now, 0))

    def _take_request(self) -> WindowRequest | None:
        request, self._request = self._request, None
        return request

    def _process_events(self) -> None:
        for event in pygame.event.get():
            try:
                if not self.event_filter(event):
                    self._handle_event(event)
            except RetrokitError as error:
                self.show_notice(str(error))
            except OSError as error:
                self.show_notice(f"{error.filename}: {error.strerror}")

    def _handle_event(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self._request = WindowRequest.CLOSE
        elif event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            self._display.invalidate()
        elif event.type == pygame.DROPFILE:
            self.on_drop(Path(event.file))
        elif event.type == pygame.MOUSEMOTION:
            self.inputs.set_pointer(*self._display.normalize_position(*event.pos))
        elif event.type == pygame.KEYDOWN:
            self._handle_key_down(event)
        else:
            if event.type == pygame.KEYUP:
                self._keys_down.discard(event.key)
            self.inputs.handle_event(event)

    def _handle_key_down(self, event: pygame.event.Event) -> None:
        self._keys_down.add(event.key)
        name = ("Shift+" if event.mod & pygame.KMOD_SHIFT else "") + pygame.key.name(event.key).upper()
        shortcut = next((shortcut for shortcut in self.shortcuts if shortcut.key == name), None)
        if self.menu_rows and name != "F1" and not pygame.K_LCTRL <= event.key <= pygame.K_RGUI:
            self.menu_rows = ()  # a player who presses a key expects the game to continue
            if event.key == pygame.K_ESCAPE:
                return
        if shortcut:
            shortcut.action()
        elif self.inputs.is_pasting:
            self.inputs.cancel_paste()
        elif event.key == pygame.K_v and event.mod & (pygame.KMOD_LCTRL | pygame.KMOD_GUI):
            self._paste_clipboard()
        else:
            self.inputs.handle_event(event)

    def _paste_clipboard(self) -> None:
        text = pygame.scrap.get_text()
        if not 0 < len(text) <= _MAX_PASTE_LENGTH:
            self.show_notice(
                f"Not pasted: over {_MAX_PASTE_LENGTH:,} characters" if text else "There is no text to paste"
            )
            return
        try:
            self.inputs.paste(self.atari, text)
        except ValueError as error:
            self.show_notice(f"Not pasted: {error}")

    def _toggle_key_table(self) -> None:
        self.menu_rows = () if self.menu_rows else self._build_key_table()
        self.show_notice("")

    def _step_volume(self) -> None:
        self._volume_percent = self._volume_percent - _VOLUME_STEP_PERCENT if self._volume_percent else 100
        self._audio_output.gain = (self._volume_percent / 100) ** 2  # perceived loudness is not linear
        self.show_notice(f"Volume {self._volume_percent}%")

    def _request_reset(self) -> None:
        self._is_reset_requested = True

    def _request_break(self) -> None:
        self._request = self._request or WindowRequest.BREAK

    def _toggle_typing(self) -> None:
        self._set_mode(self._controller_mode if self.inputs.mode is InputMode.TYPING else InputMode.TYPING)

    def _cycle_controller_mode(self) -> None:
        next_modes = {
            InputMode.STICK: InputMode.TWO_STICKS,
            InputMode.TWO_STICKS: InputMode.PADDLES,
            InputMode.PADDLES: InputMode.MOUSE,
            InputMode.MOUSE: InputMode.STICK,
        }
        self._controller_mode = next_modes[self._controller_mode]
        self._set_mode(self._controller_mode)

    def _set_mode(self, mode: InputMode) -> None:
        self.inputs.mode = mode
        self.show_notice(_MODE_NOTICES[mode])

    def _take_screenshot(self) -> None:
        path = create_capture_file(self.atari, ".png")
        self.atari.screen.save(path)
        self.show_notice(f"Saved {path}")
