"""Plain-text and Markdown table layout."""

from collections.abc import Collection, Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Larger than any table, so that the layout does not depend on the terminal and no cell wraps.
_CONSOLE_WIDTH = 1 << 30


def format_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    right_aligned_columns: Collection[int] = (),
    column_gap: int = 2,
    as_markdown: bool = False,
) -> list[str]:
    """Return the lines of a table of `header` and `rows`, without trailing spaces. Cells are literal text, not markup.

    `right_aligned_columns` holds column indices. Columns are `column_gap` spaces apart, or separated by pipes if
    `as_markdown` is set.
    """
    table = Table(box=box.MARKDOWN) if as_markdown else Table(box=None, padding=(0, column_gap, 0, 0), pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(Text(title), justify="right" if index in right_aligned_columns else "left", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(width=_CONSOLE_WIDTH, height=1, legacy_windows=False)
    lines = ("".join(segment.text for segment in line).rstrip() for line in console.render_lines(table, pad=False))
    return [line for line in lines if line or not as_markdown]  # the Markdown box has blank top and bottom edges
