"""Host input events, as the guest program reads them."""

import pygame
import pytest

from retrokit.window.inputs import InputMode


def read_typed_text(driver):
    """Run until pending keys are typed, and return the text on the screen."""
    driver.run_frames(20)
    return "\n".join(row.strip() for row in driver.atari.screen.text()).strip()


@pytest.mark.parametrize(
    ("keys", "register", "value"),
    [
        (["LEFT"], "STICK0", 0b1011),
        (["UP", "RIGHT"], "STICK0", 0b0110),
        (["LEFT", "RIGHT"], "STICK0", 0b0111),
        (["RIGHT", "LEFT"], "STICK0", 0b1011),
        (["SPACE"], "STRIG0", 0),
        (["KP_2"], "STICK1", 0b1101),
        (["KP_0"], "STRIG1", 0),
        (["F2"], "CONSOL", 0b110),
        (["F3", "F4"], "CONSOL", 0b001),
    ],
)
def test_held_key_sets_control_until_release(driver, keys, register, value):
    idle_value = driver.atari.memory[register]
    for key in keys:
        driver.press_key(key)
    driver.run_frames(10)
    assert driver.atari.memory[register] == value
    for key in keys:
        driver.release_key(key)
    driver.run_frames(3)
    assert driver.atari.memory[register] == idle_value
    assert read_typed_text(driver) == ""


def test_tap_between_frames_reaches_guest(driver):
    driver.tap_key("SPACE")
    assert driver.atari.memory["STRIG0"] == 0


def test_f6_toggles_arrows_between_joystick_and_cursor(driver):
    driver.tap_key("DOWN", frame_count=10)
    assert (driver.atari.memory["ROWCRS"], driver.osd.status) == (0, "")
    driver.tap_key("F6")
    driver.tap_key("DOWN", frame_count=10)
    assert (driver.atari.memory["ROWCRS"], driver.osd.status) == (1, "Typing")
    driver.tap_key("F6")
    driver.tap_key("DOWN")
    assert (driver.atari.memory["STICK0"], driver.osd.status) == (0b1101, "")


def test_fast_repeated_keys_all_reach_guest(driver):
    for letter in "hello":
        driver.tap_key(letter.upper(), text=letter, frame_count=0)
    assert read_typed_text(driver) == "HELLO"


@pytest.mark.parametrize(
    ("key", "modifiers", "text"),
    [("8", "LSHIFT", "*"), ("APOSTROPHE", "NONE", "'"), ("2", "LSHIFT", '"'), ("Q", "LCTRL RALT", "@")],
)
def test_symbol_key_maps_by_character(driver, monkeypatch, key, modifiers, text):
    monkeypatch.setattr(pygame, "K_APOSTROPHE", pygame.K_QUOTE, raising=False)
    driver.tap_key(key, modifiers, text)
    assert read_typed_text(driver) == text


def test_control_letter_types_graphics_character(driver):
    driver.tap_key("P", "LCTRL", "\x10")
    assert read_typed_text(driver) == "♣"


def test_letter_without_atari_key_is_ignored(driver):
    driver.tap_key("SEMICOLON", text="ö")
    assert read_typed_text(driver) == ""


@pytest.mark.parametrize("is_released", [True, False])
def test_caps_lock_sends_single_keystroke(driver, is_released):
    driver.press_key("CAPSLOCK")
    if is_released:
        driver.release_key("CAPSLOCK")
    codes = [driver.run_frames() or driver.atari.controls["key"] for _ in range(8)]
    assert codes == [0x3C, 0x3C, *[-1] * 6]
    driver.tap_key("A", "CAPS", "A")
    driver.tap_key("B", "CAPS LSHIFT", "b")
    assert read_typed_text(driver) == "aB"


def test_wasd_is_joystick_only_in_two_stick_mode(driver):
    driver.tap_key("W", text="w", frame_count=8)
    driver.tap_key("F6", "LSHIFT")
    driver.tap_key("W", text="w")
    assert (driver.atari.memory["STICK1"], read_typed_text(driver)) == (0b1110, "W")


def test_mouse_moves_paddles_only_in_paddle_mode(driver):
    height, width, _ = driver.read_pixels().shape
    driver.post_event("MOUSEMOTION", pos=(width * 3 // 4, height // 2))
    driver.run_frames(4)
    assert driver.atari.memory["PADDL0"] == 228
    driver.tap_key("F6", "LSHIFT")
    driver.tap_key("F6", "LSHIFT")
    driver.post_event("MOUSEBUTTONDOWN", button=pygame.BUTTON_LEFT)
    driver.run_frames(4)
    assert [driver.atari.memory[register] for register in ("PADDL0", "PADDL1", "PTRIG0", "PTRIG1")] == [57, 114, 0, 1]


def test_mouse_mode_drives_port_two_until_the_mode_changes(driver):
    height, width, _ = driver.read_pixels().shape
    for _ in range(3):
        driver.tap_key("F6", "LSHIFT")
    driver.post_event("MOUSEMOTION", pos=(width // 2, height // 2))
    driver.post_event("MOUSEMOTION", pos=(width // 2, height // 2 + round(height / 240)))
    driver.post_event("MOUSEBUTTONDOWN", button=pygame.BUTTON_LEFT)
    driver.run_frames(4)
    assert driver.atari.joysticks[1].held == {"left", "right", "fire"}
    driver.post_event("MOUSEBUTTONUP", button=pygame.BUTTON_LEFT)
    driver.tap_key("F6", "LSHIFT")
    driver.run_frames(4)
    assert not driver.atari.joysticks[1].held


@pytest.mark.parametrize(
    ("text", "screen", "notice"),
    [
        ('10 PRINT "AA"\r\nLIST', '10 PRINT "AA"\nLIST', "F1"),
        ("café", "", "no key for 'é'"),
        ("", "", "no text"),
        pytest.param("A" * 100_001, "", "over 100,000", id="huge"),
    ],
)
def test_paste_types_text_or_reports_error(driver, monkeypatch, text, screen, notice):
    monkeypatch.setattr(pygame.scrap, "get_text", lambda: text)
    driver.tap_key("V", "LCTRL", frame_count=200 if screen else 2)
    assert read_typed_text(driver) == screen
    assert notice in driver.osd.notice


def test_key_press_cancels_paste(driver, monkeypatch):
    monkeypatch.setattr(pygame.scrap, "get_text", lambda: "A" * 1000)
    driver.tap_key("V", "LCTRL", frame_count=10)
    driver.tap_key("ESCAPE", frame_count=100)
    assert 0 < len(read_typed_text(driver)) < 10
    assert driver.atari.controls["key"] == -1


class FakeJoystick:
    """A fake joystick without an SDL button mapping."""

    def __init__(self, index):
        self.get_instance_id = lambda: index
        self.get_numaxes, self.get_axis = lambda: 2, [(-1.0, 0.1), (0.0, 0.0)][index].__getitem__
        self.get_numhats, self.get_hat = lambda: 1, lambda _: (0, index)
        self.get_numbuttons, self.get_button = lambda: 2, lambda button: button == 1 and index == 0


def test_joystick_ports_follow_connected_devices(driver, monkeypatch):
    monkeypatch.setattr(pygame.joystick, "Joystick", FakeJoystick)
    driver.post_event("JOYDEVICEADDED", device_index=0)
    driver.post_event("JOYDEVICEADDED", device_index=1)
    driver.run_frames()
    assert [stick.held for stick in driver.atari.joysticks] == [{"left", "fire"}, {"up"}]
    driver.post_event("JOYDEVICEREMOVED", instance_id=1)
    driver.run_frames()
    assert not driver.atari.joysticks[1].held


def test_dead_key_composes_with_next_key(driver):
    driver.window.inputs.mode = InputMode.TYPING
    driver.post_event("KEYDOWN", key=pygame.K_QUOTE, scancode=pygame.KSCAN_APOSTROPHE, mod=0, unicode="'")
    driver.post_event("KEYUP", key=pygame.K_QUOTE, scancode=pygame.KSCAN_APOSTROPHE, mod=0)
    driver.tap_key("SPACE", text='"', frame_count=12)
    assert "".join(driver.atari.screen.text()).strip() == '"'


def test_command_key_shortcut_types_nothing(driver):
    driver.tap_key("C", "LGUI", text="c", frame_count=12)
    assert "".join(driver.atari.screen.text()).strip() == ""


def test_host_auto_repeat_types_nothing(driver):
    driver.press_key("A", "NONE", "a")
    driver.post_event("TEXTINPUT", text="a")
    driver.release_key("A")
    driver.run_frames(20)
    assert "".join(driver.atari.screen.text()).strip() == "A"
