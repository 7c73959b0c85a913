"""The links between the pages of the manual."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE_PATTERNS = ["README.md", "docs/*.md", "asm/games/*/README.md", "tools/vscode/README.md"]


def read_anchors(page):
    """Return the anchors that GitHub generates from the headings of `page`."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("pattern", PAGE_PATTERNS)
def test_links_resolve_to_existing_file_and_heading(pattern):
    for page in ROOT.glob(pattern):
        for path, anchor in re.findall(r"\]\((?!https:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), page
            assert not anchor or anchor in read_anchors(target), page
