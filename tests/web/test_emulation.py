"""The WebAssembly build against the native one."""

import hashlib
import json
import random
from functools import cache

import numpy as np
import pytest

from retrokit.capture.audio_source import subscribe_to_audio
from retrokit.harness.bundled_games import list_games
from retrokit.harness.input.key_codes import CHARACTER_KEY_CODES
from retrokit.harness.media import open_program
from retrokit.harness.video.artifact_frame import PIXEL_COUNT
from retrokit.machine.state import EXTENDED_RAM
from retrokit.web.boot_image import create_boot_image
from retrokit.web.options import PageOptions
from retrokit.web.page import get_field_offset
from tests.support.cli import invoke_cli

STEP_FRAMES = 10
# The chips and the RAM, and the framebuffer, as ranges of the Machine struct.
STATE_RANGES = [
    (get_field_offset("machine.cpu"), get_field_offset("machine.memory") + EXTENDED_RAM),
    (get_field_offset("machine.framebuffer"), get_field_offset("machine.framebuffer") + PIXEL_COUNT),
]
# Writes AUDC1 more often in a frame than one batch of the synthesizer holds.
SAMPLE_PLAYER = " org $2000\n mva #0 $22F\nloop lda $D20A\n ora #$10\n sta $D201\n jmp loop"


def create_steps(frame_count):
    """Return random (stick1, stick2, key, console keys) for each `STEP_FRAMES` frames."""
    rng = random.Random(1)
    sticks = [direction | fire for direction in (0, 1, 2, 4, 8, 5, 10) for fire in (0, 16)]
    keys, console_keys = [-1] * 20 + [CHARACTER_KEY_CODES["a"]], [0] * 40 + [1]
    return [list(map(rng.choice, (sticks, sticks, keys, console_keys))) for _ in range(frame_count // STEP_FRAMES)]


@cache
def run_native(program, frame_count, **options):
    """Return the hashes of the state ranges and of the audio."""
    atari = create_boot_image(open_program(program), PageOptions(**options), lambda _: None).atari
    audio_hash = hashlib.sha256()
    with subscribe_to_audio(atari, audio_hash.update):
        for step in create_steps(frame_count):
            for name, value in zip(("stick1", "stick2", "key", "console"), step, strict=True):
                atari.controls[name] = value
            atari.run(STEP_FRAMES)
    state = atari.core.state.base.view(np.uint8)
    return [*(hashlib.sha256(state[start:end]).hexdigest() for start, end in STATE_RANGES), audio_hash.hexdigest()]


def run_in_page(tab, frame_count):
    return tab.run_script(f"""
        player.setPaused(true);
        const emulator = await createEmulator(), audio = new Int16Array({2000 * frame_count});
        let sampleCount = 0;
        for (const [stick1, stick2, key, consoleKeys] of {create_steps(frame_count)}) {{
          for (let frame = 0; frame < {STEP_FRAMES}; frame++) {{
            const samples = emulator.runFrame({{ stick1, stick2, key, consoleKeys }});
            for (let index = 0; index < samples.length; index++) audio[sampleCount++] = samples[index] * 32768;
          }}
        }}
        const parts = {json.dumps(STATE_RANGES)}.map((range) => emulator.bytes.slice(...range));
        const digests = [...parts, audio.subarray(0, sampleCount)].map((part) => crypto.subtle.digest("SHA-256", part));
        const formatByte = (byte) => byte.toString(16).padStart(2, "0");
        return (await Promise.all(digests)).map((digest) => Array.from(new Uint8Array(digest), formatByte).join(""));
    """)


@pytest.mark.parametrize("game", [game.name for game in list_games()])
def test_page_matches_native_state_and_audio_after_3000_frames(open_page, export_page, game):
    assert run_in_page(open_page(export_page(game)), 3000) == run_native(game, 3000)


def test_ntsc_cartridge_page_matches_native_under_dense_sound_writes(open_page, export_page, write, tmp_path):
    path = tmp_path / "samples.car"
    invoke_cli("build", write("samples.asm", SAMPLE_PLAYER), "-o", path)
    assert run_in_page(open_page(export_page(path, "--tv", "ntsc")), 50) == run_native(path, 50, video_standard="ntsc")


def test_stereo_page_with_1088_kb_matches_native(open_page, export_page, write):
    path = write("stereo.asm", SAMPLE_PLAYER.replace(" jmp loop", " eor #5\n sta $D213\n jmp loop"))
    tab = open_page(export_page(path, "--stereo", "--memory", 1088))
    assert run_in_page(tab, 50) == run_native(path, 50, is_stereo=True, memory_kb=1088)


def test_page_audio_plays_interleaved_channels_separately(open_page, export_page, write):
    channels = open_page(export_page(write("idle.asm", " org $2000\n jmp *"), "--stereo")).run_script("""
        player.setPaused(true);
        const { audio } = player;
        Object.assign(audio, { context: new OfflineAudioContext(2, 2, audio.sampleRate), endSample: 0 });
        audio.scheduleSamples(Float32Array.of(0.25, -0.25, 0.5, -0.5));
        const buffer = await audio.context.startRendering();
        return [0, 1].map((channel) => [...buffer.getChannelData(channel)]);
    """)
    assert channels == [[0.25, 0.5], [-0.25, -0.5]]


@pytest.mark.parametrize("tv", ["pal", "ntsc"])
def test_page_artifacts_match_native(open_page, export_page, tv):
    atari = create_boot_image(open_program("pac"), PageOptions(video_standard=tv, has_artifacts=True), print).atari
    atari.run(100)
    channel_sum = open_page(export_page("pac", "--artifacts", "--tv", tv)).run_script("""
        player.setPaused(true);
        const emulator = await createEmulator();
        for (let frame = 0; frame < 100; frame++) emulator.runFrame({});
        return emulator.takeChangedPixels().reduce((sum, value, index) => sum + (index % 4 < 3 ? value : 0), 0);
    """)
    assert channel_sum == atari.screen.rgb().sum() != atari.screen.palette[atari.screen.pixels].sum()


def test_page_runs_basic_listing(open_page, export_page, write):
    open_page(export_page(write("game.lst", "10 POKE 1791,6*7\n"))).wait_until(
        "player.emulator.guestMemory[1791] === 42"
    )
