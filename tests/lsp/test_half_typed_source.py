"""Every request, on seeded corruptions of real programs. `LSP_SEEDS=500` runs more."""

import os
import random
from contextlib import suppress

import pytest

from retrokit.builder import build
from retrokit.errors import Location
from retrokit.lsp import completion, hover, outline, references
from retrokit.lsp.analysis import INTERNAL_ERROR_PREFIX
from retrokit.lsp.diagnostics import collect_diagnostics
from retrokit.lsp.documents import Documents
from retrokit.lsp.workspace import Workspace
from retrokit.resources import ASM_DIRECTORY
from tests.lsp import test_assembly_navigation, test_quick_navigation

SEED_COUNT = int(os.environ.get("LSP_SEEDS", "25"))
FRAGMENTS = [
    *"([{'\"*.,:;=#@?\\$%)]\n\t\0\x7f\U0001f40d",
    "/*",
    "\n .proc ",
    "\n .macro ",
    "\n .endp",
    "\nPROC ",
    "\nASM\n",
]


def corrupt_text(text, rng):
    """Return `text` after one edit, and the offset of that edit."""
    start = rng.randrange(len(text) + 1)
    end = rng.choice([start, start + rng.randrange(30), text.find("\n", start), len(text)])
    inserted = rng.choice(["", rng.choice(FRAGMENTS), text[rng.randrange(len(text) + 1) :][:20]])
    return text[:start] + inserted + text[max(start, end) :], start + len(inserted)


def run_requests(workspace, path, offset, text):
    """Run each request at `offset` in `text`, the content of `path`, and return the ranges of their results."""
    documents, analysis = Documents(), workspace.analyze_file(path, needs_code=True)
    assert not any(item.message.startswith(INTERNAL_ERROR_PREFIX) for item in analysis.diagnostics), text
    lines = text[:offset].split("\n")
    location = Location(str(path), len(lines), len(lines[-1]) + 1)
    hover.format_hover(analysis, location)
    completion.list_completions(analysis, location, documents)
    with suppress(references.RenameError):
        references.plan_rename(workspace, analysis, location, "RENAMED")
    diagnostics = collect_diagnostics([analysis], documents).get(path.as_uri(), [])
    return [item.range for item in (*diagnostics, *outline.build_outline(analysis, str(path), documents))]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("main.qik", test_quick_navigation.MAIN),
        ("main.asm", test_assembly_navigation.MAIN),
        ("game.qik", (ASM_DIRECTORY / "starter" / "game.qik").read_text("utf-8")),
        ("game.asm", (ASM_DIRECTORY / "starter" / "game.asm").read_text("utf-8")),
    ],
    ids=lambda value: value[:8].strip(),
)
def test_requests_return_valid_ranges_for_corrupt_source(write, name, source):
    write("hero.qik", test_quick_navigation.HERO)
    write("macros.asm", test_assembly_navigation.MACROS)
    path, workspace = write(name, source).resolve(), Workspace(build)
    workspace.roots = [path.parent]
    for seed in range(SEED_COUNT):
        rng, text = random.Random(seed), source
        for _ in range(rng.randrange(1, 4)):
            text, offset = corrupt_text(text, rng)
        workspace.buffers[path] = text.split("\n")
        for text_range in run_requests(workspace, path, offset, text):
            assert text_range.start <= text_range.end, seed
            assert text_range.end.line <= text.count("\n"), seed


def test_analysis_reports_exception_of_the_build_as_diagnostic(write):
    analysis = Workspace(lambda _: 1 // 0).analyze_file(write("a.asm", "").resolve())
    assert analysis.diagnostics[0].message.startswith(f"{INTERNAL_ERROR_PREFIX}ZeroDivisionError")
