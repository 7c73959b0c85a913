"""Drives headless Chromium and Firefox through the WebDriver BiDi protocol."""

import base64
import io
import itertools
import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

from PIL import Image
from websockets.sync.client import connect

# The WebDriver code points of keys without a character.
KEYS = {"left": "\ue012", "up": "\ue013", "right": "\ue014", "down": "\ue015", "F1": "\ue031", "F2": "\ue032"}

_TIMEOUT_SECONDS = 60
_PROGRAM_NAMES = {"chromium": ["chromedriver"], "firefox": ["firefox", "firefox-esr"]}
_CHROMIUM_ARGUMENTS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--disable-component-update", "--disable-dev-shm-usage"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
_FIREFOX_PREFERENCES = {"network.dns.disabled": True, "dom.w3c_touch_events.enabled": 1}


def find_browser(name):
    """Return the path of the program that starts the browser `name`, or None."""
    return next(filter(None, map(shutil.which, _PROGRAM_NAMES[name])), None)


@contextmanager
def start_browser(name, profile_directory):
    """Yield a `Browser` for `name`, "chromium" or "firefox", with its data in `profile_directory`."""
    if name == "firefox":
        preferences = (f"user_pref({json.dumps(item)[1:-1]});\n" for item in _FIREFOX_PREFERENCES.items())
        (profile_directory / "user.js").write_text("".join(preferences))
        arguments = ["--headless", "--no-remote", "--profile", profile_directory, "--remote-debugging-port", "0"]
        capabilities = {}
    else:
        arguments = ["--port=0"]
        capabilities = {"goog:chromeOptions": {"args": [*_CHROMIUM_ARGUMENTS, f"--user-data-dir={profile_directory}"]}}
    with ExitStack() as stack:
        command = [find_browser(name), *arguments]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        stack.callback(process.terminate)
        ports = (re.search(rb"(?:ws://127.0.0.1:|successfully on port )(\d+)", line) for line in process.stdout)
        url = f"ws://127.0.0.1:{int(next(filter(None, ports))[1])}/session"
        browser = Browser(stack.enter_context(connect(url, max_size=None, proxy=None, ping_interval=None)))
        browser.send_command("session.new", capabilities={"alwaysMatch": capabilities})
        stack.callback(browser.send_command, "browser.close")
        browser.send_command("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
        yield browser


class Browser:
    """A session on the WebSocket `connection`. `events` collects the console messages and requests."""

    def __init__(self, connection):
        self._connection = connection
        self._command_ids = itertools.count()
        self.events = []

    def send_command(self, method, **parameters):
        """Execute `method` with `parameters`, and return its result."""
        command_id = next(self._command_ids)
        self._connection.send(json.dumps({"id": command_id, "method": method, "params": parameters}))
        while (message := json.loads(self._connection.recv(_TIMEOUT_SECONDS))).get("id") != command_id:
            self.events.append(message)
        assert message["type"] == "success", message
        return message["result"]


class Tab:
    """A new window of `browser`, for exported pages."""

    def __init__(self, browser):
        self._browser = browser
        self._context = browser.send_command("browsingContext.create", type="window")["context"]

    def _send_command(self, method, **parameters):
        return self._browser.send_command(method, context=self._context, **parameters)

    def load_page(self, url):
        """Load `url`, and wait for its first frame."""
        self._send_command("browsingContext.navigate", url=url, wait="complete")
        self.run_script("")

    def unload_page(self):
        self.release_inputs()
        self._send_command("browsingContext.navigate", url="about:blank", wait="complete")

    def resize_viewport(self, size, pixel_ratio=1):
        viewport = {"width": size[0], "height": size[1]}
        self._send_command("browsingContext.setViewport", viewport=viewport, devicePixelRatio=pixel_ratio)

    def run_script(self, body):
        """Return the JSON result of the async function `body`, which can use what the page's script exposes."""
        parameters = "{player, createEmulator, AudioOutput, FrameClock}"
        expression = f"retrokit.then(async ({parameters}) => {{ {body} }}).then(JSON.stringify)"
        result = self._browser.send_command(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert result["type"] == "success", result["exceptionDetails"]["text"]
        return json.loads(result["result"].get("value", "null"))

    def wait_until(self, condition):
        """Wait until the JavaScript expression `condition` is true."""
        self.run_script(f"""
            for (const deadline = Date.now() + 20000; !({condition}); await new Promise((r) => setTimeout(r, 10))) {{
              if (Date.now() > deadline) throw new Error("timeout: " + {json.dumps(condition)});
            }}""")

    def send_keys(self, *keys, action_types=("keyDown", "keyUp")):
        """Perform `action_types` on each of `keys`, which are characters or in `KEYS`."""
        actions = [{"type": action_type, "value": KEYS.get(key, key)} for key in keys for action_type in action_types]
        self._send_command("input.performActions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def press_pointer(self, selector, x_fraction=0.5, y_fraction=0.5, pointer_type="mouse", is_held=False):
        """Click or tap the element `selector` at the fractions of its size. Each selector has its own finger."""
        box = self.get_bounds(selector)
        position = {"x": int(box["x"] + x_fraction * box["width"]), "y": int(box["y"] + y_fraction * box["height"])}
        actions = [{"type": "pointerMove", **position}, {"type": "pointerDown", "button": 0}]
        source = {
            "type": "pointer",
            "id": selector if pointer_type == "touch" else pointer_type,
            "parameters": {"pointerType": pointer_type},
            "actions": actions if is_held else [*actions, {"type": "pointerUp", "button": 0}],
        }
        self._send_command("input.performActions", actions=[source])

    def release_inputs(self):
        self._send_command("input.releaseActions")

    def get_bounds(self, selector):
        return self.run_script(f"return document.querySelector({json.dumps(selector)}).getBoundingClientRect()")

    def take_screenshot(self):
        data = self._send_command("browsingContext.captureScreenshot")["data"]
        return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
