import pytest

pytestmark = pytest.mark.atari("4-shot.qik")


def test_shot_removes_one_segment(atari):
    atari.run_until("FRAME")  # the first VBI: the worm is initialized
    screen = atari.memory.word("SAVMSC")
    for row in range(1, 20):  # clear the shot's path
        atari.memory[screen + 40 * row + 5] = bytes(3)
    atari.memory["WORMWAIT"] = 255  # delay the next step
    atari.memory["SHIPX"] = 70  # under column 6

    atari.joystick.press("fire")
    atari.run(frames=40)

    assert atari.memory["LENGTH"] == 9
    assert atari.memory[screen + 1] == 0  # the tail is erased
