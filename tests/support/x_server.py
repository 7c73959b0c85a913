"""A private X server for the tests that drive a real window from outside its process."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

requires_x_server = pytest.mark.skipif(not all(map(shutil.which, ["Xvfb", "xdotool"])), reason="needs Xvfb and xdotool")


@contextmanager
def start_x_server(size, *options):
    """Yield the display name of a new server whose screen has `size`, such as "800x600"."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def create_environment(display):
    """Return the environment for a silent process whose window opens on `display`."""
    environment = {name: value for name, value in os.environ.items() if name != "WAYLAND_DISPLAY"}
    return environment | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "dummy"}
