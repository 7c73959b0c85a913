"""Maps the host's keyboard, mouse and gamepads to the Atari's controls."""

import sys
from collections.abc import Iterator
from enum import StrEnum

import pygame

from retrokit.harness.atari import Atari
from retrokit.harness.input.controls import STICK_BITS
from retrokit.harness.input.key_codes import CONSOLE_KEY_BITS, CONTROL_BIT, SHIFT_BIT
from retrokit.harness.input.mouse import MOUSE_CONTROL
from retrokit.harness.system import DEFAULT_INPUT_STATE, NO_KEY, PADDLE_NAMES, STICK_NAMES
from retrokit.window.gamepads import Gamepads
from retrokit.window.keyboard import (
    MIN_PRESS_FRAMES,
    KeyboardMapper,
    get_character_code,
    get_key_code,
    get_modifier_bits,
)


class InputMode(StrEnum):
    """The mapping of the host's keyboard and mouse."""

    STICK = "stick"
    TWO_STICKS = "two-sticks"
    PADDLES = "paddles"
    MOUSE = "mouse"
    TYPING = "typing"


type Switch = tuple[str, int]  # control name and bit mask


def _map_joystick_keys(port: int, *scancodes: int) -> dict[int, Switch]:
    """Map `scancodes` (physical keys for up, down, left, right and fire) to the joystick in `port`."""
    return {scancode: (STICK_NAMES[port], bit) for scancode, bit in zip(scancodes, STICK_BITS.values(), strict=True)}


_CONSOLE_SWITCHES = {
    pygame.KSCAN_F2: ("console", CONSOLE_KEY_BITS["start"]),
    pygame.KSCAN_F3: ("console", CONSOLE_KEY_BITS["select"]),
    pygame.KSCAN_F4: ("console", CONSOLE_KEY_BITS["option"]),
    pygame.KSCAN_END: ("break", 1),
}
_JOYSTICK_SWITCHES = (
    _CONSOLE_SWITCHES
    | _map_joystick_keys(
        0, pygame.KSCAN_UP, pygame.KSCAN_DOWN, pygame.KSCAN_LEFT, pygame.KSCAN_RIGHT, pygame.KSCAN_SPACE
    )
    | _map_joystick_keys(
        1, pygame.KSCAN_KP_8, pygame.KSCAN_KP_2, pygame.KSCAN_KP_4, pygame.KSCAN_KP_6, pygame.KSCAN_KP_0
    )
)
_SWITCHES_BY_MODE = {
    InputMode.STICK: _JOYSTICK_SWITCHES,
    InputMode.TWO_STICKS: _JOYSTICK_SWITCHES
    | _map_joystick_keys(1, pygame.KSCAN_W, pygame.KSCAN_S, pygame.KSCAN_A, pygame.KSCAN_D, pygame.KSCAN_TAB),
    InputMode.PADDLES: _JOYSTICK_SWITCHES,
    InputMode.MOUSE: _JOYSTICK_SWITCHES,
    InputMode.TYPING: _CONSOLE_SWITCHES,
}
_BUTTON_SWITCHES = {
    (InputMode.PADDLES, pygame.BUTTON_LEFT): (STICK_NAMES[0], STICK_BITS["left"]),
    (InputMode.PADDLES, pygame.BUTTON_RIGHT): (STICK_NAMES[0], STICK_BITS["right"]),
    (InputMode.MOUSE, pygame.BUTTON_LEFT): (MOUSE_CONTROL, STICK_BITS["fire"]),
}
_MOUSE_STEP_COUNTS = (168, 240)  # across the image: one step is a colour clock or a scanline
_AXIS_MASKS = (STICK_BITS["up"] | STICK_BITS["down"], STICK_BITS["left"] | STICK_BITS["right"])


class InputMapper:
    """Collects host events at any time, and changes the machine's controls only between frames."""

    def __init__(self, mode: InputMode) -> None:
        self.mode = mode
        self.keyboard = KeyboardMapper()
        self._paste_steps: Iterator[None] | None = None
        self._is_paste_cancelled = False
        self._gamepads = Gamepads()
        self._held_switches: dict[int, Switch] = {}  # by scancode or negated mouse button, in the order of pressing
        self._minimum_hold_frames: dict[Switch, int] = {}  # remaining frames of each switch's minimum press time
        self._modifiers = 0
        self._text_scancode: int | None = None  # the key whose text input is expected
        self._ignores_text = False  # the last key down was handled without its text
        self._typed_text = ""  # since the last key event; the same text again is the host's auto-repeat
        self._paddles: dict[str, int] = {}
        self._pointer_position: complex | None = None  # in mouse steps: x, and y as the imaginary part
        self._mouse_movement = 0j
        self._has_mouse_moved = False  # its signals may have left a direction of port 2 closed
        self._applied_state = dict(DEFAULT_INPUT_STATE)

    @property
    def is_pasting(self) -> bool:
        """Whether pasted text is still being typed."""
        return self._paste_steps is not None

    def paste(self, atari: Atari, text: str) -> None:
        """Type `text` on `atari` over the following frames. Raise ValueError for a character without a key."""
        self._paste_steps, self._is_paste_cancelled = atari.keyboard.typing(text), False
        self._modifiers = 0  # release the Ctrl of Ctrl+V

    def cancel_paste(self) -> None:
        """Stop the paste at the next `apply`."""
        self._is_paste_cancelled = True

    def handle_event(self, event: pygame.event.Event) -> None:
        """Update the input state from a keyboard, mouse button or gamepad `event`."""
        if event.type == pygame.KEYDOWN:
            self._handle_key_down(event)
        elif event.type == pygame.TEXTINPUT:
            self._handle_text(event.text)
        elif event.type == pygame.KEYUP:
            if event.scancode == self._text_scancode:
                self._text_scancode, self._ignores_text, self._typed_text = None, False, ""
            self._modifiers = get_modifier_bits(event.mod)
            self._held_switches.pop(event.scancode, None)
            self.keyboard.release(event.scancode)
        elif event.type == pygame.MOUSEBUTTONDOWN and (switch := _BUTTON_SWITCHES.get((self.mode, event.button))):
            self._press_switch(-event.button, switch)
        elif event.type == pygame.MOUSEBUTTONUP:
            self._held_switches.pop(-event.button, None)
        else:
            self._gamepads.handle_event(event)

    def set_pointer(self, x_fraction: float, y_fraction: float) -> None:
        """Set the paddles and the ST mouse from the pointer at `x_fraction` and `y_fraction` of the image size.

        A paddle's value decreases as it turns to the right.
        """
        for name, fraction in zip(PADDLE_NAMES, (x_fraction, y_fraction), strict=False):
            self._paddles[name] = round(DEFAULT_INPUT_STATE[name] * (1 - fraction))
        position = complex(round(x_fraction * _MOUSE_STEP_COUNTS[0]), round(y_fraction * _MOUSE_STEP_COUNTS[1]))
        if self.mode is InputMode.MOUSE and self._pointer_position is not None:
            self._mouse_movement += position - self._pointer_position
        self._pointer_position = position

    def apply(self, atari: Atari) -> None:
        """Set the controls of `atari` for the next frame. Only changes are written, since a write ends a replay."""
        requested_state = self._compute_next_state()
        if requested_state != self._applied_state:
            for name, value in requested_state.items():
                if name == MOUSE_CONTROL and self.mode is InputMode.MOUSE:
                    atari.mouse.fire = bool(value & STICK_BITS["fire"])
                elif value != self._applied_state[name]:
                    atari.controls[name] = value
            self._applied_state = requested_state
        self._apply_mouse_movement(atari)
        if self._paste_steps and (self._is_paste_cancelled or next(self._paste_steps, True)):
            self.resync_controls(atari)

    def _apply_mouse_movement(self, atari: Atari) -> None:
        if self._mouse_movement:
            atari.mouse.move(int(self._mouse_movement.real), int(self._mouse_movement.imag))
            self._mouse_movement, self._has_mouse_moved = 0j, True
        elif self._has_mouse_moved and self.mode is not InputMode.MOUSE:
            atari.controls[MOUSE_CONTROL], self._has_mouse_moved = self._applied_state[MOUSE_CONTROL], False

    def resync_controls(self, atari: Atari) -> None:
        """End any paste and set all controls of `atari` to the host's state, after a rewind, load or restart."""
        self._paste_steps = None
        for name, value in self._applied_state.items():
            atari.controls[name] = value

    def ignore_text(self) -> None:
        """Ignore text input until the next key press."""
        self._ignores_text = True

    def discard_pending_presses(self) -> None:
        """Discard the key presses queued while the machine was stopped, so that they do not arrive on resume."""
        self._minimum_hold_frames.clear()
        self.keyboard = KeyboardMapper()

    def close(self) -> None:
        """Release the gamepads."""
        self._gamepads.close()

    def _handle_key_down(self, event: pygame.event.Event) -> None:
        self._modifiers = get_modifier_bits(event.mod)
        self._text_scancode, self._ignores_text, self._typed_text = event.scancode, True, ""
        # On macOS, left Alt is Option, which types characters.
        if event.mod & pygame.KMOD_GUI or (event.mod & pygame.KMOD_LALT and sys.platform != "darwin"):
            return  # a desktop shortcut, such as Alt+Tab or Cmd+C
        if switch := _SWITCHES_BY_MODE[self.mode].get(event.scancode):
            self._press_switch(event.scancode, switch)
        elif (code := get_key_code(event)) is not None:
            # Some hosts report Caps Lock as pressed for as long as it is active.
            self.keyboard.press(code, None if event.key == pygame.K_CAPSLOCK else event.scancode)
        else:
            self._ignores_text = False

    def _handle_text(self, text: str) -> None:
        if self._ignores_text or text == self._typed_text:
            return
        self._typed_text = text
        for character in text:
            if (code := get_character_code(character, self._modifiers)) is not None:
                self.keyboard.press(code, self._text_scancode)

    def _press_switch(self, source: int, switch: Switch) -> None:
        self._held_switches[source] = switch
        self._minimum_hold_frames[switch] = MIN_PRESS_FRAMES

    def _compute_next_state(self) -> dict[str, int]:
        code = self.keyboard.advance_frame()
        modifiers = self._modifiers if code == NO_KEY else code
        # The machine samples Shift and Control on key down, so they come first in the dict.
        requested_state = {"shift": int(modifiers & SHIFT_BIT != 0), "control": int(modifiers & CONTROL_BIT != 0)}
        requested_state = {**requested_state, **DEFAULT_INPUT_STATE, **requested_state} | (
            self._paddles if self.mode is InputMode.PADDLES else {}
        )
        requested_state["key"] = code if code == NO_KEY else code & ~(SHIFT_BIT | CONTROL_BIT)
        for name, bit in (*self._read_gamepad_switches(), *self._held_switches.values(), *self._minimum_hold_frames):
            if name in STICK_NAMES and self.mode is not InputMode.PADDLES:  # the later of two opposite directions wins
                requested_state[name] &= ~sum(axis for axis in _AXIS_MASKS if axis & bit)
            requested_state[name] |= bit
        self._minimum_hold_frames = {
            switch: frame_count - 1 for switch, frame_count in self._minimum_hold_frames.items() if frame_count > 1
        }
        return requested_state

    def _read_gamepad_switches(self) -> Iterator[Switch]:
        for stick, pressed in zip(STICK_NAMES, self._gamepads.read_pressed_inputs(), strict=False):
            for input_name in sorted(pressed):
                yield (
                    (stick, STICK_BITS[input_name])
                    if input_name in STICK_BITS
                    else ("console", CONSOLE_KEY_BITS[input_name])
                )
