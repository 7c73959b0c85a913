"""Maps host keys to Atari key codes by the character that they produce, independently of the layout."""

from collections import deque
from dataclasses import dataclass

import pygame

from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES, CONTROL_BIT, NAMED_KEY_CODES, SHIFT_BIT
from retrokit.harness.system import NO_KEY

_NAMED_KEYS = {
    pygame.K_RETURN: "return",
    pygame.K_KP_ENTER: "return",
    pygame.K_ESCAPE: "escape",
    pygame.K_SPACE: "space",
    pygame.K_TAB: "tab",
    pygame.K_BACKSPACE: "backspace",
    pygame.K_DELETE: "delete",
    pygame.K_INSERT: "insert",
    pygame.K_HOME: "clear",
    pygame.K_UP: "up",
    pygame.K_DOWN: "down",
    pygame.K_LEFT: "left",
    pygame.K_RIGHT: "right",
    pygame.K_CAPSLOCK: "caps",
}
_INVERSE_CHARACTER = "`"
_MODIFIERS = SHIFT_BIT | CONTROL_BIT

MIN_PRESS_FRAMES = 2
_DEBOUNCE_FRAMES = 4  # the OS debounce ignores a repeat of the same key within this time


def get_modifier_bits(host_modifiers: int) -> int:
    """Return the SHIFT and CONTROL bits of KBCODE for SDL's `host_modifiers`.

    Windows reports AltGr, which some layouts need for `@` and `[`, as Ctrl plus right Alt; that is not Control.
    """
    is_control = host_modifiers & pygame.KMOD_CTRL and not host_modifiers & pygame.KMOD_RALT
    return (SHIFT_BIT if host_modifiers & pygame.KMOD_SHIFT else 0) | (CONTROL_BIT if is_control else 0)


def get_key_code(event: pygame.event.Event) -> int | None:
    """Return the KBCODE for the key-down `event` of a named key or a Control combination, and otherwise None.

    Other keys are typed from text input events, because a dead key changes the character of the next key.
    """
    modifiers = get_modifier_bits(event.mod)
    if event.key in _NAMED_KEYS and (event.key != pygame.K_SPACE or modifiers & CONTROL_BIT):
        code = NAMED_KEY_CODES[_NAMED_KEYS[event.key]]
        is_line_edit = event.key in (pygame.K_DELETE, pygame.K_INSERT) and modifiers == SHIFT_BIT
        return code & ~CONTROL_BIT | SHIFT_BIT if is_line_edit else code if code & _MODIFIERS else code | modifiers
    return get_character_code(chr(event.key), modifiers) if modifiers & CONTROL_BIT and event.key < 128 else None


def get_character_code(character: str, modifiers: int) -> int | None:
    """Return the KBCODE that types `character` while `modifiers` are held, or None if the Atari has no such key."""
    if character == _INVERSE_CHARACTER:
        return NAMED_KEY_CODES["inverse"]
    if character not in CHARACTER_KEY_CODES:
        return None
    # Layouts differ in which symbols need Shift, so a symbol takes the Atari's Shift state, not the host's.
    return CHARACTER_KEY_CODES[character] | (modifiers if character.isalpha() or modifiers & CONTROL_BIT else 0)


@dataclass
class _Keystroke:
    code: int
    host_key: int | None  # scancode; None once the host key is released


class KeyboardMapper:
    """Serializes keystrokes: POKEY reads one key at a time, and the guest misses very short presses."""

    def __init__(self) -> None:
        self._pending_strokes: deque[_Keystroke] = deque()
        self._current_stroke = _Keystroke(NO_KEY, None)
        self._is_down = False
        self._elapsed_frames = _DEBOUNCE_FRAMES  # since the last press or release

    def press(self, code: int, host_key: int | None = None) -> None:
        """Queue the key `code`, held until `host_key` is released, or for the minimum time if that is None."""
        self._pending_strokes.append(_Keystroke(code, host_key))

    def release(self, host_key: int) -> None:
        """Mark the keystrokes of the scancode `host_key` as released."""
        for stroke in (self._current_stroke, *self._pending_strokes):
            if stroke.host_key == host_key:
                stroke.host_key = None

    def advance_frame(self) -> int:
        """Advance one frame, and return the key code that is pressed during it, or NO_KEY."""
        self._elapsed_frames += 1
        if self._is_down:
            if self._elapsed_frames >= MIN_PRESS_FRAMES and (
                self._pending_strokes or self._current_stroke.host_key is None
            ):
                self._is_down, self._elapsed_frames = False, 0
        elif self._pending_strokes and (
            self._pending_strokes[0].code != self._current_stroke.code or self._elapsed_frames >= _DEBOUNCE_FRAMES
        ):
            self._current_stroke, self._is_down, self._elapsed_frames = self._pending_strokes.popleft(), True, 0
        return self._current_stroke.code if self._is_down else NO_KEY
