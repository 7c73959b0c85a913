"""Formatting of shell commands that are shown for the user to copy."""

import os
import shlex
import subprocess
from collections.abc import Iterable


def format_command_line(arguments: Iterable[object]) -> str:
    """Return `arguments` as one command line, quoted for this platform's shell."""
    texts = [str(argument) for argument in arguments]
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)
