"""The window's features, driven by key events."""

import hashlib
import time

import numpy as np
import pytest
from PIL import Image

from retrokit import Atari, build
from retrokit.packager import package_program
from retrokit.window.window import WindowRequest

JAM_XEX = bytes.fromhex("ffff 0030 0130 ea02")


def read_first_row(driver):
    return driver.atari.screen.text()[0].strip()


def test_window_draws_frame_at_integer_scale(driver):
    driver.window.show_notice("")
    for letter in "AB":
        driver.tap_key(letter, text=letter, frame_count=6)
        driver.tap_key("RETURN", frame_count=6)
    pixels = driver.read_pixels()
    scale = len(pixels) // 240
    assert np.array_equal(pixels, driver.atari.screen.rgb()[:, 24:360].repeat(scale, 0).repeat(scale, 1))


@pytest.mark.parametrize(("tv", "frame_rate"), [("pal", 49.86), ("ntsc", 59.92)])
def test_frame_rate_matches_video_standard(driver, editor, monkeypatch, tv, frame_rate):
    clock = [time.perf_counter() + 1000]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.__setitem__(0, clock[0] + seconds + 0.001))
    driver.audio_output.close()
    driver.window.switch_to(Atari(editor, tv=tv))
    driver.run_frames(10)
    start = clock[0]
    driver.run_frames(100)
    assert 100 / (clock[0] - start) == pytest.approx(frame_rate, abs=0.01)
    driver.press_key("PAGEDOWN")
    driver.run_frames()
    start = clock[0]
    driver.run_frames(80)
    assert 80 / (clock[0] - start) == pytest.approx(8 * frame_rate, abs=0.1)


@pytest.mark.parametrize("resume_key", ["F1", "ESCAPE", "LEFT"])
def test_f1_pauses_until_next_key(driver, resume_key):
    driver.tap_key("F1")
    frame = driver.atari.frame
    driver.run_frames(3)
    assert driver.atari.frame == frame
    driver.tap_key(resume_key, frame_count=5)
    assert driver.atari.frame > frame
    assert not driver.osd.key_table
    assert read_first_row(driver) == ""


@pytest.mark.parametrize(("keys", "name"), [(["DOWN", "RETURN"], "gems"), (["UP", "SPACE"], "worm"), (["3"], "pac")])
def test_game_picker_starts_selected_game(driver, keys, name):
    driver.tap_key("F2", "LSHIFT")
    assert "crawler" in [description for _, description in driver.osd.key_table]
    for key in keys:
        driver.tap_key(key)
    assert (driver.atari.medium.name, driver.osd.key_table) == (name, ())
    assert driver.atari.frame > 0


def test_escape_closes_game_picker(driver):
    before = driver.atari
    driver.tap_key("F2", "LSHIFT")
    driver.tap_key("ESCAPE")
    driver.tap_key("A", text="a", frame_count=10)
    assert driver.atari is before
    assert read_first_row(driver) == "A"


def test_volume_key_steps_down_and_wraps(driver):
    gains = []
    for _ in range(5):
        driver.tap_key("F4", "LSHIFT")
        gains.append(driver.audio_output.gain)
    assert gains == [0.5625, 0.25, 0.0625, 0, 1]
    assert driver.osd.notice == "Volume 100%"


def test_ended_program_names_restart_key(driver):
    driver.playback.start_program(bytes.fromhex("ffff 0030 0030 60"))
    driver.run_frames(5)
    assert "Shift+F5 restarts" in driver.osd.status


@pytest.fixture
def disk_paths(editor, tmp_path):
    """Three different bootable disks, the last two of which have the same name."""
    image = package_program(build(editor), tmp_path / "image.atr")
    paths = [tmp_path / "a.atr", tmp_path / "b.atr", tmp_path / "other" / "b.atr"]
    paths[2].parent.mkdir()
    for index, path in enumerate(paths):
        path.write_bytes(image[:-1] + bytes([index]))
    return paths


def test_key_cycles_through_listed_and_dropped_disks(driver, disk_paths, tmp_path):
    (tmp_path / "set.m3u").write_text("a.atr\nb.atr\n")
    driver.playback.start_program(tmp_path / "set.m3u")
    atari = driver.atari
    driver.post_event("DROPFILE", file=str(disk_paths[2]))
    driver.run_frames(2)
    assert driver.osd.notice.startswith("Drive 1: b.atr (3 of 3)")
    for path in disk_paths:
        driver.tap_key("F3", "LSHIFT")
        assert atari.disk_digests[1] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert driver.atari is atari


def test_disk_dropped_twice_boots(driver, disk_paths):
    driver.playback.start_program(disk_paths[0])
    for expected_name in ("a.atr", "b.atr"):
        driver.post_event("DROPFILE", file=str(disk_paths[1]))
        driver.run_frames()
        assert (driver.atari.launched_medium.name, driver.atari.disk_names) == (expected_name, {1: "b.atr"})


def test_f1_shows_key_table(driver):
    before = driver.read_pixels()
    driver.tap_key("F1")
    assert ("F7", "Pause or resume") in driver.osd.key_table
    assert (driver.read_pixels() != before).any()


def test_f8_requests_break(driver):
    assert driver.tap_key("F8") == [WindowRequest.BREAK]


def test_quit_event_requests_close(driver):
    driver.post_event("QUIT")
    assert driver.run_frames() == [WindowRequest.CLOSE]


def test_poll_events_draws_overlay_without_changing_machine(driver):
    driver.window.overlay = np.full((240, 384, 4), 255, np.uint8)
    before = driver.atari.snapshot().state
    for key in ("LEFT", "F5", "RETURN"):
        driver.press_key(key)
    assert driver.window.poll_events() is None
    assert driver.atari.snapshot().state == before
    assert driver.read_pixels()[100, 100].tolist() == [255, 255, 255]


def test_closed_playback_removes_its_shortcuts(driver):
    before = driver.atari
    driver.playback.close()
    driver.press_key("F5", "LSHIFT")
    driver.window.poll_events()
    assert driver.atari is before


def test_pause_advances_only_on_frame_step(driver):
    driver.tap_key("F7")
    frame = driver.atari.frame
    driver.tap_key("A", text="a", frame_count=5)
    assert driver.atari.frame == frame
    driver.tap_key("F7", "LSHIFT", frame_count=5)
    assert driver.atari.frame == frame + 1
    driver.tap_key("F7", frame_count=11)
    assert (driver.atari.frame, read_first_row(driver)) == (frame + 11, "")


def test_rewind_discards_later_input(driver):
    driver.tap_key("A", text="a", frame_count=60)
    driver.press_key("LEFT")
    driver.tap_key("B", text="b", frame_count=10)
    driver.release_key("LEFT")
    driver.press_key("PAGEUP")
    driver.run_frames(10)
    driver.release_key("PAGEUP")
    driver.run_frames(40)
    assert (read_first_row(driver), driver.atari.joystick.held) == ("A", set())


def test_rewind_stops_at_history_start(driver):
    driver.press_key("PAGEUP")
    driver.run_frames(20)
    assert 0 <= driver.atari.cycles - driver.atari.history.start < 3 * driver.atari.core.frame_cycles


def test_saved_state_loads_by_key_or_drop(driver, tmp_path):
    driver.tap_key("F10")
    assert "no saved state" in driver.osd.notice
    driver.tap_key("A", text="a", frame_count=10)
    driver.tap_key("F9")
    driver.tap_key("B", text="b", frame_count=10)
    driver.tap_key("F10")
    assert read_first_row(driver) == "A"
    (state,) = tmp_path.rglob("*.state")
    driver.tap_key("F5", "LSHIFT")
    assert read_first_row(driver) == ""
    driver.post_event("DROPFILE", file=str(state))
    driver.run_frames()
    assert read_first_row(driver) == "A"
    state.write_bytes(state.read_bytes()[:100])
    driver.tap_key("F10")
    assert "damaged" in driver.osd.notice


def test_capture_files_do_not_overwrite(driver, tmp_path):
    (tmp_path / "editor-1.png").write_text("mine")
    driver.tap_key("F12")
    assert (tmp_path / "editor-1.png").read_text() == "mine"
    assert np.array_equal(Image.open("editor-2.png"), driver.atari.screen.pixels)
    driver.tap_key("F12", "LSHIFT")
    driver.tap_key("A", text="a", frame_count=10)
    assert driver.osd.status == "Recording"
    driver.playback.close()
    assert Image.open("editor-1.gif").n_frames > 1


def test_dropped_program_runs_until_jam_is_shown(driver, tmp_path):
    (tmp_path / "jäm 1.xex").write_bytes(JAM_XEX)
    driver.post_event("DROPFILE", file=str(tmp_path / "jäm 1.xex"))
    assert driver.run_frames(5) == []
    assert "jammed at $3001" in driver.osd.error


def test_f5_resets_machine(driver):
    driver.tap_key("A", text="a", frame_count=10)
    driver.tap_key("F5", frame_count=20)
    assert read_first_row(driver) == ""


@pytest.mark.parametrize(
    ("name", "content", "cause"), [("a.xex", b"", "empty"), ("a.asm", b" org $2000\n lda \xe4\x00\n", "a.asm:2")]
)
def test_invalid_drop_keeps_current_program(driver, tmp_path, name, content, cause):
    before = driver.atari
    (tmp_path / name).write_bytes(content)
    driver.post_event("DROPFILE", file=str(tmp_path / name))
    driver.run_frames(2)
    assert driver.atari is before
    assert cause in driver.osd.notice


def test_replay_end_restores_live_input(driver, editor, tmp_path):
    recorded = Atari(editor)
    recorded.keyboard.type("HI")
    recorded.joystick.hold("left")
    recorded.run(5)
    recorded.save_input(tmp_path / "run.input")
    driver.window.switch_to(Atari(editor, replay=tmp_path / "run.input"))
    driver.run_frames(3)
    assert driver.osd.status == "Replay"
    driver.run_frames(30)
    assert (read_first_row(driver), driver.atari.joystick.held, driver.osd.status) == ("HI", set(), "")
