"""The joysticks, paddles and keyboard. Each change becomes an input event in the journal."""

from collections.abc import Iterator

from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES, CONSOLE_KEY_BITS, NAMED_KEY_CODES
from retrokit.harness.input_log import InputEvent
from retrokit.harness.runner import Runner
from retrokit.harness.system import CONTROL_RANGES, NO_KEY, PADDLE_NAMES, STICK_NAMES

STICK_BITS = {"up": 1, "down": 2, "left": 4, "right": 8, "fire": 16}
DEFAULT_PRESS_FRAMES = 10

_SWITCH_KEYS = ("shift", "control", "break")
_KEY_HOLD_FRAMES = 3
_DEBOUNCE_CYCLES = 4 * 35_568  # the OS ignores a key that is pressed again within three frames
_KEY_READ_TIMEOUT_FRAMES = 30
_CH = 0x02FC  # the OS's one-key buffer; $FF when empty


class Controls:
    """The value of each control in `CONTROL_RANGES`, by name. Assigning the current value logs no input."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def __getitem__(self, name: str) -> int:
        return self._runner.controls[name]

    def __setitem__(self, name: str, value: int) -> None:
        if value != self._runner.controls[name]:
            if value not in CONTROL_RANGES[name]:
                raise ValueError(
                    f"{name} must be between {CONTROL_RANGES[name][0]} and {CONTROL_RANGES[name][-1]}, got {value}"
                )
            self._runner.apply_input(InputEvent(name, int(value)))


class Joystick:
    """The joystick in `port`. Its switches are "up", "down", "left", "right" and "fire"."""

    def __init__(self, runner: Runner, port: int) -> None:
        self._runner = runner
        self._controls = Controls(runner)
        self._stick_control = STICK_NAMES[port]

    @property
    def held(self) -> frozenset[str]:
        """The names of the closed switches."""
        return frozenset(part for part, bit in STICK_BITS.items() if self._controls[self._stick_control] & bit)

    def hold(self, *parts: str) -> None:
        """Close the switches `parts` in addition to those held. Each direction releases its opposite."""
        bits = _parse_stick_bits(parts)
        opposite_bits = (bits & 0b0101) << 1 | (bits & 0b1010) >> 1
        self._controls[self._stick_control] = self._controls[self._stick_control] & ~opposite_bits | bits

    def set(self, *parts: str) -> None:
        """Close the switches `parts` and release all others."""
        self._controls[self._stick_control] = _parse_stick_bits(parts)

    def release(self, *parts: str) -> None:
        """Release the switches `parts`, or all switches if none is given."""
        self._controls[self._stick_control] &= ~_parse_stick_bits(parts) if parts else 0

    def press(self, *parts: str, frames: int = DEFAULT_PRESS_FRAMES) -> None:
        """Hold `parts`, run for `frames` frames, then release them."""
        self.hold(*parts)
        self._runner.run_frames(frames)
        self.release(*parts)


def _parse_stick_bits(parts: tuple[str, ...]) -> int:
    bits = 0
    for part in parts:
        if part.lower() not in STICK_BITS:
            raise ValueError(f"a joystick has no {part!r}; it has {', '.join(STICK_BITS)}")
        bits |= STICK_BITS[part.lower()]
    return bits


class Paddle:
    """Paddle `index`: a position from 0 to 228, and a button wired to its port's left or right switch."""

    def __init__(self, controls: Controls, index: int) -> None:
        self._controls = controls
        self._position_control = PADDLE_NAMES[index]
        self._stick_control = STICK_NAMES[index // 2]
        self._button_bit = STICK_BITS["right" if index % 2 else "left"]

    @property
    def position(self) -> int:
        return self._controls[self._position_control]

    @position.setter
    def position(self, position: int) -> None:
        self._controls[self._position_control] = position

    @property
    def fire(self) -> bool:
        return bool(self._controls[self._stick_control] & self._button_bit)

    @fire.setter
    def fire(self, is_pressed: bool) -> None:
        other_bits = self._controls[self._stick_control] & ~self._button_bit
        self._controls[self._stick_control] = other_bits | (self._button_bit if is_pressed else 0)


class Keyboard:
    """The keyboard. A key is a character, or a name such as "return", "start", "shift", "break" or "reset"."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._controls = Controls(runner)

    def hold(self, *keys: str) -> None:
        """Press `keys` in addition to those held. POKEY reports only the last ordinary key. Reset acts immediately."""
        controls = self._controls
        names = [_normalize_key_name(key) for key in keys]
        for name in sorted(names, key=lambda name: name not in _SWITCH_KEYS):
            if name in _SWITCH_KEYS:
                controls[name] = 1
            elif name in CONSOLE_KEY_BITS:
                controls["console"] |= CONSOLE_KEY_BITS[name]
            elif name == "reset":
                self._runner.apply_input(InputEvent("reset", 0))
            else:
                controls["key"] = _get_key_code(name)

    def release(self, *keys: str) -> None:
        """Release `keys`, or all keys if none is given."""
        controls = self._controls
        if not keys:
            controls["key"] = NO_KEY
        for name in [_normalize_key_name(key) for key in keys] or (*_SWITCH_KEYS, *CONSOLE_KEY_BITS):
            if name in _SWITCH_KEYS:
                controls[name] = 0
            elif name in CONSOLE_KEY_BITS:
                controls["console"] &= ~CONSOLE_KEY_BITS[name]
            elif name != "reset" and controls["key"] == _get_key_code(name):
                controls["key"] = NO_KEY

    def press(self, *keys: str, frames: int = DEFAULT_PRESS_FRAMES) -> None:
        """Wait for the debounce time of any previous key, hold `keys` for `frames` frames, then release them."""
        names = [_normalize_key_name(key) for key in keys]
        for _ in self._wait_for_debounce():
            self._runner.run_frames(1)
        self.hold(*names)
        self._runner.run_frames(frames)
        self.release(*names)

    def type(self, text: str) -> None:
        """Press the key for each character of `text`, slowly enough that the program misses none."""
        for _ in self.typing(text):
            self._runner.run_frames(1)

    def typing(self, text: str) -> Iterator[None]:
        """Return an iterator that types `text`. The caller runs one frame for each item.

        Raises `ValueError`, before any key is pressed, if a character has no key.
        """
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        for character in text:
            if character not in CHARACTER_KEY_CODES:
                raise ValueError(f"the Atari's keyboard has no key for {character!r}")
        return self._generate_keystrokes(text)

    def _generate_keystrokes(self, text: str) -> Iterator[None]:
        core = self._runner.core
        yield from self._wait_for_debounce()
        for character in text:
            was_buffer_empty = core.peek(_CH) == 0xFF
            self.hold(character)
            yield from [None] * _KEY_HOLD_FRAMES
            self.release(character)
            yield from self._wait_for_debounce()
            # The OS buffers only one key, so wait for a busy program to read it.
            for _ in range(_KEY_READ_TIMEOUT_FRAMES if was_buffer_empty else 0):
                if core.peek(_CH) != 0xFF:
                    yield

    def _wait_for_debounce(self) -> Iterator[None]:
        runner = self._runner
        while runner.key_release_cycle and runner.core.cycles < runner.key_release_cycle + _DEBOUNCE_CYCLES:
            yield


def _normalize_key_name(key: str) -> str:
    name = key.lower()
    if name not in CHARACTER_KEY_CODES and name not in (
        valid_names := (*NAMED_KEY_CODES, *CONSOLE_KEY_BITS, *_SWITCH_KEYS, "reset")
    ):
        raise ValueError(f"there is no key {key!r}; give one character or one of: {', '.join(valid_names)}")
    return name


def _get_key_code(name: str) -> int:
    return NAMED_KEY_CODES[name] if name in NAMED_KEY_CODES else CHARACTER_KEY_CODES[name]
