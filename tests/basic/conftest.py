import pytest

from retrokit import Atari
from retrokit.harness.basic import open_basic_input


def read_output(atari):
    """Return the rows of the text screen, without margins, prompts and empty rows."""
    return [row[2:].rstrip() for row in atari.screen.text() if row.strip() not in ("", "READY")]


def start_basic(*lines, frames=30, **options):
    atari = Atari(open_basic_input("".join(line + "\x9b" for line in lines).encode("latin-1")), **options)
    atari.run(frames)
    return atari


@pytest.fixture(scope="session", name="start_basic")
def start_basic_fixture():
    """A function that types lines into BASIC, runs some frames and returns the machine."""
    return start_basic


@pytest.fixture(scope="session", name="read_output")
def read_output_fixture():
    return read_output


@pytest.fixture(scope="session")
def run_basic():
    """A function that types lines into BASIC and returns its output, with each run of whitespace as one space."""
    return lambda *lines, **options: " ".join(" ".join(read_output(start_basic(*lines, **options))).split())
