"""Runs the transcripts in docs/check.md. `python tests/analysis/test_doc_transcript.py` updates their output."""

import contextlib
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from retrokit import Atari, Checker, Profiler
from retrokit.cli import main
from retrokit.debugger.session import Session

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "check.md"
COMMAND = re.compile(r"^\$ (retrokit .*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
# Output that depends on the generated code or the OS's timing. The example's line numbers are still compared.
TIMING = re.compile(r"^(?:\$\w{4}  |  worm.qik:).*\n|A=\$.*|\$[0-9A-F]+|(?<![:\d])\d[\d,.]*%?| +", re.MULTILINE)


def replay_transcripts(page):
    Checker(Atari()), Profiler(Atari()), Session(Atari())  # the first use on a computer says that it is compiling
    suggested = ""

    def run_command(match):
        nonlocal suggested
        command = f"{suggested} --headless" if match[1].startswith("retrokit debug") else match[1]
        typed = "\n".join(re.findall(r"^\(retrokit\) (.*)", match[2], re.MULTILINE))
        output = CliRunner().invoke(main, shlex.split(command)[1:], input=typed, catch_exceptions=False).output
        suggested = "".join(re.findall(r"^Debug: (.*)", output, re.MULTILINE))
        return f"$ {command}\n{output}"

    with contextlib.chdir(ROOT / "asm" / "examples"):
        return COMMAND.sub(run_command, page)


def test_transcripts_match_command_output():
    page = PAGE.read_text("utf-8")
    assert len(COMMAND.findall(page)) == 5
    assert TIMING.sub("", replay_transcripts(page)) == TIMING.sub("", page)


if __name__ == "__main__":
    PAGE.write_text(replay_transcripts(PAGE.read_text("utf-8")), "utf-8", newline="\n")
