import pytest

from retrokit import Atari

ECHO_SOURCE = """
        mva #CIO_GET_RECORD ICCOM
        mwa #$3000 ICBAL
        mwa #120 ICBLL
        ldx #0
        jsr CIOV
        jmp *
"""


def test_joystick_holds_accumulate(idle_atari):
    def read_stick_shadows():
        idle_atari.run(2)
        return idle_atari.memory["STICK0"], idle_atari.memory["STRIG0"], idle_atari.memory["STICK1"]

    idle_atari.joystick.hold("left", "fire")
    idle_atari.joystick.hold("up")
    idle_atari.joysticks[1].hold("down")
    assert read_stick_shadows() == (0b1010, 0, 0b1101)
    idle_atari.joystick.hold("right")
    idle_atari.joystick.release("fire")
    assert read_stick_shadows() == (0b0110, 1, 0b1101)
    idle_atari.joystick.release()
    assert read_stick_shadows() == (15, 1, 0b1101)


def test_joystick_pulls_down_port_configured_as_output(assemble):
    atari = Atari(assemble(" mva #$38 PACTL\n mva #$FF PORTA\n mva #$3C PACTL\n mva #$FF PORTA\n jmp *"))
    atari.joystick.hold("up")
    atari.run()
    assert atari.memory["PORTA"] == 0xFE


def test_paddle_state_reaches_os_shadow_registers(idle_atari):
    idle_atari.paddles[1].position = 77
    idle_atari.paddles[1].fire = True
    idle_atari.run(3)
    assert (idle_atari.memory["PADDL1"], idle_atari.memory["PTRIG1"], idle_atari.memory["PTRIG0"]) == (77, 0, 1)


def test_keyboard_type_delivers_every_character(assemble):
    text = "HELLO, 1100 " + "!\"#$%&'()*+-./:;<=>?@[\\]^_|"
    atari = Atari(assemble(ECHO_SOURCE))
    atari.keyboard.type(text + "\n")
    assert atari.memory[0x3000 : 0x3001 + len(text)] == text.encode() + b"\x9b"


def test_keyboard_caps_press_toggles_case_once(assemble):
    atari = Atari(assemble(ECHO_SOURCE))
    for key in ("a", "a", "caps", "a"):
        atari.keyboard.press(key)
    assert atari.screen.text()[0].strip() == "AAa"


def test_keyboard_press_lasts_ten_frames(idle_atari):
    frame = idle_atari.frame
    idle_atari.keyboard.press("start")
    assert (idle_atari.frame, idle_atari.memory["CONSOL"] & 7) == (frame + 10, 7)


def test_keyboard_hold_accumulates_without_running(idle_atari):
    frame = idle_atari.frame
    idle_atari.keyboard.hold("select")
    idle_atari.keyboard.hold("option", "control", "1")
    assert (idle_atari.frame, idle_atari.memory["CONSOL"] & 7) == (frame, 1)
    idle_atari.run(2)
    assert idle_atari.memory["KBCODE"] == 0x9F
    idle_atari.keyboard.release()
    idle_atari.run(2)
    assert (idle_atari.memory["CONSOL"] & 7, idle_atari.memory["SKSTAT"] & 4) == (7, 4)


def test_keyboard_rejects_unknown_keys_before_pressing_any(idle_atari):
    frame = idle_atari.frame
    with pytest.raises(ValueError, match="no key for 'é'"):
        idle_atari.keyboard.type("café")
    with pytest.raises(ValueError, match="no key 'strat'"):
        idle_atari.keyboard.press("strat")
    assert idle_atari.frame == frame
