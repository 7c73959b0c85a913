"""Effects and music, as the writes that reach POKEY."""

import math

import pytest

PURE = 0xA0


def capture_registers(game, frames):
    """Each frame's AUDF and AUDC for the four voices."""
    registers, heard = [0] * 17, []

    def record_writes(rows, _):
        for register, value in rows[["register", "value"]].tolist():
            registers[register] = value

    with game.observe.sound(record_writes):
        game.run()
        for _ in range(frames):
            game.run()
            heard.append([tuple(registers[voice : voice + 2]) for voice in (0, 2, 4, 6)])
    return heard


def play_tune(game, routine, tempo, *tracks):
    start = game.memory.address("SCRATCH")
    words, texts = [tempo, 0, 0, 0, 0], b""
    for voice, track in enumerate(tracks, 1):
        words[voice] = start + 10 + len(texts)
        texts += track.encode() + b"\0"
    game.memory[start] = b"".join(word.to_bytes(2, "little") for word in words) + texts
    game.call(routine, tune=start)


def play_effect(game, voice, *numbers):
    address = game.memory.address("SCRATCH") + 200
    game.memory[address] = bytes(number & 255 for number in numbers)
    game.call("PLAY_EFFECT", voice=voice, effect=address)


def test_notes_are_in_tune(game):
    names = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"]
    play_tune(game, "PLAY_JINGLE", 1, "".join(f"{name}{octave}" for octave in range(1, 6) for name in names))
    for semitone, ((pitch, control), *_) in enumerate(capture_registers(game, 60)):
        # The buzz repeats after 15 pulses of the divider, or after 5 if that is a multiple of 3.
        pulses = 2 if control & 0xF0 == PURE else 15 // math.gcd(pitch + 1, 15)
        hertz = 63_630 / (pitch + 1) / pulses
        assert abs(12 * math.log2(hertz / 440) - (semitone - 45)) < 0.25, semitone


def test_track_plays_steps_in_a_loop(game):
    play_tune(game, "PLAY_MUSIC", 2, "l C4 - | . E")
    steps = [voices[0] for voices in capture_registers(game, 12)[::2]]
    assert [pitch if control & 15 else None for pitch, control in steps] == [121, 121, None, 96, 121, 121]


@pytest.mark.parametrize(("tv", "frames"), [("pal", 50), ("ntsc", 60)])
def test_jingle_duration_is_equal_on_pal_and_ntsc(make_game, tv, frames):
    game = make_game(tv=tv)
    play_tune(game, "PLAY_JINGLE", 10, "C D E F G")
    first = game.frame
    game.run_until(lambda: not game.memory["MUSIC_PLAYING"])
    assert game.frame - first == pytest.approx(frames + 2, abs=1)


def test_tracks_without_notes_are_silent(game):
    play_tune(game, "PLAY_MUSIC", 1, "", " | z9 ", "l")
    assert not any(control & 15 for voices in capture_registers(game, 5) for _, control in voices)


def test_effect_overrides_voice_until_it_ends(game):
    play_tune(game, "PLAY_MUSIC", 50, "f C4")
    play_effect(game, 0, 3, 0xA8, 50, -5, 32, 1, 0x8F, 7, 0, 0, 0)
    heard = [voices[0] for voices in capture_registers(game, 5)]
    assert heard[:4] == [(50, 0xA8), (45, 0xA6), (40, 0xA4), (7, 0x8F)]
    assert heard[4][0] == 121


def test_mute_and_pause_silence_expected_voices(game):
    def get_audible_voices():
        return [bool(control & 15) for _, control in capture_registers(game, 2)[-1]]

    play_tune(game, "PLAY_MUSIC", 200, "f C4")
    play_effect(game, 1, 200, 0xA8, 50, 0, 0, 0)
    for key, voices in [("m", [False, True]), ("m", [True, True]), ("p", [False, False]), ("p", [True, True])]:
        game.keyboard.press(key, frames=3)
        game.run(frames=4)
        assert get_audible_voices()[:2] == voices
