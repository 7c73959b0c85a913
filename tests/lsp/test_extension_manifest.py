"""The VS Code extension's manifest, against the suffixes that retrokit builds."""

import json
from pathlib import Path

from retrokit.builder import SOURCE_SUFFIXES

MANIFEST = Path(__file__).parents[2] / "tools" / "vscode" / "package.json"


def test_manifest_allows_breakpoints_in_every_source_suffix():
    contributions = json.loads(MANIFEST.read_text("utf-8"))["contributes"]
    languages = {entry["language"] for entry in contributions["breakpoints"]}
    suffixes = {
        suffix for entry in contributions["languages"] if entry["id"] in languages for suffix in entry["extensions"]
    }
    assert suffixes >= {*SOURCE_SUFFIXES, ".pas", ".bas"}
