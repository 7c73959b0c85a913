"""The on-screen display: text boxes drawn over the Atari's image."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame

from retrokit import errors

type Color = tuple[int, ...]

_TEXT_COLOR = (235, 235, 225)
_ACCENT_COLOR = (255, 205, 80)
_BACKGROUND_COLOR = (12, 14, 28, 230)
_ERROR_BACKGROUND_COLOR = (90, 10, 10, 235)
_TEXT_LINE_COUNT = 27
_MAX_TEXT_LENGTH = 600


class OnScreenDisplay(NamedTuple):
    """The text of each box. An empty field hides its box."""

    status: str = ""  # top right, while a mode is active
    notice: str = ""  # bottom left, for a few seconds
    error: str = ""  # centre, until the error is resolved
    key_table: tuple[tuple[str, str], ...] = ()  # centre, above the other boxes


def sanitize_text(text: str) -> str:
    """Return `text` truncated and without NUL or surrogate escapes, which SDL rejects."""
    return errors.sanitize_text(text[:_MAX_TEXT_LENGTH].expandtabs(4))


def render_osd(area: pygame.Rect, osd: OnScreenDisplay) -> list[tuple[pygame.Surface, pygame.Rect]]:
    """Return the translucent boxes of `osd`, each with its rectangle inside `area`."""
    if not any(osd):
        return []
    font = pygame.font.Font(None, area.height // _TEXT_LINE_COUNT + 3)
    margin = font.get_height() // 2
    content_area = area.inflate(-2 * margin, -2 * margin)
    boxes = []

    def render_text(text: str, color: Color = _TEXT_COLOR) -> pygame.Surface:
        return font.render(sanitize_text(text), True, color, wraplength=content_area.width - 2 * margin)

    def add_box(content: pygame.Surface, background: Color, anchor: str) -> None:
        box = pygame.Surface((content.width + 2 * margin, content.height + 2 * margin), pygame.SRCALPHA)
        pygame.draw.rect(box, background, box.get_rect(), border_radius=margin)
        box.blit(content, (margin, margin))
        boxes.append((box, box.get_rect(**{anchor: getattr(content_area, anchor)})))

    if osd.error:
        add_box(render_text(osd.error), _ERROR_BACKGROUND_COLOR, "center")
    if osd.status:
        add_box(render_text(osd.status, _ACCENT_COLOR), _BACKGROUND_COLOR, "topright")
    if osd.notice:
        add_box(render_text(osd.notice), _BACKGROUND_COLOR, "bottomleft")
    if osd.key_table:
        rows = [(render_text(key, _ACCENT_COLOR), render_text(description)) for key, description in osd.key_table]
        add_box(_render_table(rows, font.get_height() * 5 // 4), _BACKGROUND_COLOR, "center")
    return boxes


def _render_table(rows: Sequence[tuple[pygame.Surface, pygame.Surface]], row_height: int) -> pygame.Surface:
    indent = max(left.width for left, _ in rows) + row_height
    table = pygame.Surface((indent + max(right.width for _, right in rows), row_height * len(rows)), pygame.SRCALPHA)
    for row_index, (left, right) in enumerate(rows):
        table.blit(left, (0, row_index * row_height))
        table.blit(right, (indent, row_index * row_height))
    return table
