"""The window's menu of the bundled games."""

from collections.abc import Callable

import pygame

from retrokit.harness.bundled_games import list_games
from retrokit.window.window import Window

_SELECTION_STEPS = {pygame.K_UP: -1, pygame.K_DOWN: 1}
_CONFIRM_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)


class GamePicker:
    """Takes the keys of `window` while it is open, and calls `start_game` with the name of the selected game."""

    def __init__(self, window: Window, start_game: Callable[[str], object]) -> None:
        self._window = window
        self._start_game = start_game
        self._games = list_games()
        self._selected_index = 0
        self._previous_filter = window.event_filter

    def open(self) -> None:
        """Show the menu."""
        self._previous_filter, self._window.event_filter = self._window.event_filter, self._handle_event
        self._update_menu()

    def _update_menu(self) -> None:
        rows = [
            (f"{'>' if index == self._selected_index else '  '} {index + 1}", game.name)
            for index, game in enumerate(self._games)
        ]
        self._window.menu_rows = (*rows, ("Return", "Play"), ("Escape", "Go back"))
        self._window.show_notice(self._games[self._selected_index].instructions)

    def _handle_event(self, event: pygame.event.Event) -> bool:
        if event.type != pygame.KEYDOWN:
            return event.type == pygame.TEXTINPUT
        if event.key in _SELECTION_STEPS:
            self._selected_index = (self._selected_index + _SELECTION_STEPS[event.key]) % len(self._games)
            self._update_menu()
        elif event.key in _CONFIRM_KEYS:
            self._close(self._selected_index)
        elif 0 <= (index := event.scancode - pygame.KSCAN_1) < len(self._games):
            self._close(index)
        elif event.key in (pygame.K_ESCAPE, pygame.K_F2):
            self._close(None)
        return True

    def _close(self, game_index: int | None) -> None:
        self._window.event_filter, self._window.menu_rows = self._previous_filter, ()
        self._window.show_notice("")
        self._window.inputs.ignore_text()  # of the key that closed the menu
        if game_index is not None:
            self._start_game(self._games[game_index].name)
