"""The desktop window, on pygame.

`window.Window` presents a machine that its owner runs. It combines `display` and `osd` (video), `audio_output`, and
`inputs`, which merges `keyboard`, `gamepads` and the mouse. `frontend.PlaybackController` is the owner for `retrokit
run`; the debugger is the other owner. `first_start` shows the progress of the one-time compilation.
`disk_changer` changes the disk in drive 1, and `game_picker` is the menu of the bundled games.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # keep pygame's banner out of command output
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # prevents blurred scaling on Windows
