"""Replays the transcript in docs/debugger.md. Run this file as a script to update the transcript."""

import re
from pathlib import Path

from click.testing import CliRunner

from retrokit.cli import main

PAGE_PATH = Path(__file__).parents[2] / "docs" / "debugger.md"
EXCHANGE_PATTERN = re.compile(r"^\(retrokit\) (.*)\n(?:(?!\(retrokit\) |```).*\n)*", re.MULTILINE)
# Output that depends on the generated code and the OS: times, addresses, registers, and mid-line disassembly.
TIMING_PATTERN = re.compile(
    r"(?:frame|scanline|cycle|took|goto) \d+|[\d,.]+ (?:in |scanlines|\w+ ago)|\$\w{4}\b(?:  .*\n)?|A=\$.*",
    re.MULTILINE,
)


def replay_transcript(page):
    commands = "\n".join(EXCHANGE_PATTERN.findall(page))
    result = CliRunner().invoke(main, ["debug", "worm", "--headless"], input=commands, catch_exceptions=False)
    return [match[0] for match in EXCHANGE_PATTERN.finditer(result.stdout)]


def test_doc_transcript_matches_debugger_output():
    page = PAGE_PATH.read_text("utf-8")
    documented = [TIMING_PATTERN.sub("", match[0]) for match in EXCHANGE_PATTERN.finditer(page)]
    assert len(documented) > 10
    assert [TIMING_PATTERN.sub("", output) for output in replay_transcript(page)] == documented


if __name__ == "__main__":
    current_outputs = iter(replay_transcript(page := PAGE_PATH.read_text("utf-8")))
    PAGE_PATH.write_text(EXCHANGE_PATTERN.sub(lambda _: next(current_outputs), page), "utf-8", newline="\n")
