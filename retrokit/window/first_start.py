"""Compiles the machine and the synthesizer before the main window opens, with a progress bar in a window."""

import pygame

from retrokit.jit import loader
from retrokit.machine.audio.synthesizer import SYNTHESIZER_MODULE
from retrokit.machine.state_view import CORE_MODULES
from retrokit.window.display import start_video

_WINDOW_SIZE = 480, 120
_BAR_RECT = pygame.Rect(30, 70, 420, 20)
_MESSAGE = "Compiling for this computer, which happens once"
_BACKGROUND_COLOR, _TEXT_COLOR, _BAR_COLOR = (18, 18, 22), (215, 215, 220), (70, 130, 235)


def preload_with_progress_window() -> None:
    """Load the compiled code that a window needs. Closing the progress window raises KeyboardInterrupt."""
    progress_window: pygame.Window | None = None

    def show_progress(fraction: float) -> None:
        nonlocal progress_window
        progress_window = progress_window or pygame.Window("retrokit", _WINDOW_SIZE)
        if any(event.type in (pygame.QUIT, pygame.WINDOWCLOSE) for event in pygame.event.get()):
            raise KeyboardInterrupt
        _draw_progress(progress_window.get_surface(), fraction)
        progress_window.flip()

    start_video()
    try:
        loader.preload_modules([*CORE_MODULES, SYNTHESIZER_MODULE], show_progress)
    finally:
        if progress_window:
            progress_window.destroy()


def _draw_progress(surface: pygame.Surface, fraction: float) -> None:
    surface.fill(_BACKGROUND_COLOR)
    text = pygame.Font(size=24).render(_MESSAGE, True, _TEXT_COLOR)
    surface.blit(text, text.get_rect(midbottom=_BAR_RECT.move(0, -20).midtop))
    surface.fill(_BAR_COLOR, (_BAR_RECT.topleft, (fraction * _BAR_RECT.width, _BAR_RECT.height)))
    pygame.draw.rect(surface, _TEXT_COLOR, _BAR_RECT, width=1)
