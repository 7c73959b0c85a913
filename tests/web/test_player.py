"""The page's picture, sound and controls, in real browsers."""

import numpy as np
import pytest

PHONE_SIZES = [(320, 568), (390, 750), (750, 350)]
STICK0, STRIG0, CH, CONSOL_COPY = 0x0278, 0x0284, 0x02FC, 0x0600
# Shows alternating one-pixel columns, sounds a tone, and copies CONSOL.
PROGRAM = """
        org $2000
start   mwa #display_list $230
        mva #$0E $2C5
        mva #0 $2C6
        mva #$A8 $D201
        mva #100 $D200
loop    mva $D01F $600
        jmp loop
display_list
        .rept 200
        dta $4F, a(stripes)
        .endr
        dta $41, a(display_list)
stripes :40 dta $AA
"""


@pytest.fixture
def page_url(export_page, write):
    return export_page(write("stripes.asm", PROGRAM))


def wait_for_controls(tab, stick=15, trigger=1, console=7):
    values = f"[{STICK0}, {STRIG0}, {CONSOL_COPY}].map((address) => player.emulator.guestMemory[address] & 15)"
    tab.wait_until(f"{values}.join() === '{stick},{trigger},{console}'")


def test_keyboard_drives_joystick_console_and_keys(open_page, page_url):
    tab = open_page(page_url)
    tab.send_keys("left", "up", "right", " ", "F2", action_types=["keyDown"])
    wait_for_controls(tab, stick=0b0110, trigger=0, console=6)  # right replaces left
    tab.release_inputs()
    wait_for_controls(tab)
    for character, key_code in (("a", 0x3F), ("?", 0x66)):
        tab.send_keys(character)
        tab.wait_until(f"player.emulator.guestMemory[{CH}] === {key_code}")


def test_gamepad_drives_joystick_and_console(open_page, page_url):
    tab = open_page(page_url)
    tab.run_script("""
        const buttons = Array.from({ length: 16 }, (_, index) => ({ pressed: [1, 9, 13].includes(index) }));
        navigator.getGamepads = () => [null, { axes: [-0.9, 0.1], buttons, mapping: "standard" }];""")
    wait_for_controls(tab, stick=0b1001, trigger=0, console=6)


def test_touch_controls_fit_phone_and_accept_two_fingers(open_page, page_url):
    tab = open_page(page_url, PHONE_SIZES[0], pixel_ratio=2)
    tab.press_pointer("h1", pointer_type="touch")
    for width, height in PHONE_SIZES:
        tab.resize_viewport((width, height), pixel_ratio=2)
        tab.run_script("await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
        boxes = [tab.get_bounds(selector) for selector in ("#screen", "#joystick", "#fire", "#console-keys", "#help")]
        assert all(
            0 <= box["left"] < box["right"] <= width and 0 <= box["top"] < box["bottom"] <= height for box in boxes
        )
        assert boxes[0]["width"] >= 0.95 * min(width, 420)
    tab.press_pointer("#joystick", 0.85, 0.15, "touch", is_held=True)
    tab.press_pointer("#fire", pointer_type="touch", is_held=True)
    wait_for_controls(tab, stick=0b0110, trigger=0)
    tab.release_inputs()
    wait_for_controls(tab)


@pytest.mark.parametrize(("size", "pixel_ratio"), [((1000, 700), 1), ((390, 750), 3)])
def test_picture_fills_window_with_even_sharp_columns(open_page, page_url, size, pixel_ratio):
    tab = open_page(page_url, size, pixel_ratio)
    tab.wait_until("player.frameCount > 5")
    box, stage = tab.get_bounds("#screen"), tab.get_bounds("#stage")
    assert max(box["width"] / stage["width"], box["height"] / stage["height"]) > 0.95
    left, right, y = (round(value * pixel_ratio) for value in (box["left"], box["right"], box["y"] + box["height"] / 2))
    row = np.asarray(tab.take_screenshot().convert("L"), float)[y, left:right]
    scale, peaks = len(row) / 336, row > 0.95 * row.max()
    assert np.count_nonzero(np.diff(peaks, prepend=False)) == 2 * 160  # each column reaches full brightness
    assert np.count_nonzero(~peaks & (row > 0.05 * row.max())) <= 320  # an edge blends one device pixel at most
    assert row.sum() / row.max() == pytest.approx(160 * scale, rel=0.03)


def test_pause_key_and_button_stop_frames(open_page, page_url):
    tab = open_page(page_url)
    tab.send_keys("F1")
    frame_count = tab.run_script("return player.frameCount")
    assert tab.run_script("await new Promise((r) => setTimeout(r, 100)); return player.frameCount") == frame_count
    tab.press_pointer("#pause")
    tab.send_keys(" ")  # must not click the button again
    tab.wait_until(f"player.frameCount > {frame_count + 5} && !player.isPaused")


def test_full_screen_button_enters_full_screen(open_page, page_url):
    tab = open_page(page_url)
    tab.press_pointer("#full-screen")
    tab.wait_until("document.fullscreenElement")
    tab.run_script("await document.exitFullscreen()")


def test_frame_clock_keeps_frame_rate_on_any_display(open_page, page_url):
    results = open_page(page_url).run_script("""
        return [49.86, 59.92].flatMap((frameRate) => [30, 50, 60, 75, 120, 144, 240].map((refreshRate) => {
          const clock = new FrameClock(frameRate), getTime = (index) => index * 1000 / refreshRate + index * 7 % 3 / 3;
          const counts = [...Array(60 * refreshRate).keys()].map((index) => clock.countDueFrames(getTime(index), 1));
          return [frameRate, refreshRate, counts.reduce((a, b) => a + b), counts.filter((count) => count !== 1).length];
        }));""")
    for frame_rate, refresh_rate, frame_count, irregular_count in results:
        assert frame_count == pytest.approx(60 * frame_rate, abs=3)
        assert abs(frame_rate - refresh_rate) > 1 or irregular_count <= 10


def test_audio_output_joins_frames_without_gaps(open_page, page_url):
    peak, max_error = open_page(page_url).run_script("""
        const emulator = await createEmulator(), audio = new AudioOutput(48000), expected = [];
        audio.context = new OfflineAudioContext(1, 96000, 48000);
        const firstSample = (audio.endSample = 12345);
        for (let frame = 0; frame < 80; frame++) {
          const samples = emulator.runFrame({});
          expected.push(...samples);
          audio.scheduleSamples(samples);
        }
        const output = (await audio.context.startRendering()).getChannelData(0).subarray(firstSample);
        const findMaximum = (values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
        return [findMaximum(expected), findMaximum(expected.map((sample, index) => sample - output[index]))];""")
    assert peak > 0.05
    assert max_error < 1 / 32768


@pytest.mark.parametrize("device_rate", [0.998, 1.002])
def test_audio_queue_absorbs_clock_drift(open_page, page_url, device_rate):
    underrun_count, queued_seconds = open_page(page_url).run_script(f"""
        const audio = new AudioOutput(48000), clock = new FrameClock(50), samples = new Float32Array(960);
        audio.context = {{ state: "running" }};
        audio.scheduleSamples = () => (audio.endSample += samples.length);
        for (let time = 0; time < 600000; time += 1000 / 60) {{
          audio.context.currentTime = time / 1000 * {device_rate};
          for (let count = clock.countDueFrames(time, audio.speed); count > 0; count--) audio.queueSamples(samples);
        }}
        return [audio.underrunCount, audio.endSample / 48000 - audio.context.currentTime];""")
    assert (underrun_count, queued_seconds < 0.12) == (0, True)


def test_title_stays_text_and_page_requests_nothing(open_page, export_page, browser):
    title = """</title></script><img src=x> {{payload}} & "é\""""
    url = export_page("worm", "--title", title)
    tab = open_page(url)
    texts = tab.run_script("return [document.title, document.querySelector('h1').textContent, document.images.length]")
    assert texts == [title, title, 0]
    assert {event["params"]["request"]["url"] for event in browser.events if "request" in event["params"]} <= {
        url,
        "data:,",
    }
