"""Fixtures that compile and run QUICK source text."""

from textwrap import dedent

import pytest

from retrokit import Atari, BuildError, build


@pytest.fixture
def compile_text(tmp_path):
    """Return a function that builds QUICK source text with the given `build` options."""

    def compile_text(text, **options):
        path = tmp_path / "test.qik"
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return build(path, **options)

    return compile_text


@pytest.fixture
def start_program(compile_text):
    """Return a function that builds source text and boots it in a new Atari."""
    return lambda text, **options: Atari(compile_text(text, **options), notify=lambda _: None)


@pytest.fixture
def run_to_end():
    """Return a function that runs an Atari until its program ends."""

    def run_to_end(atari):
        atari.run_until(lambda: atari.status != "running", max_frames=2000)
        assert atari.status == "ended"
        return atari

    return run_to_end


@pytest.fixture
def run_program(start_program, run_to_end):
    """Return a function that builds source text, runs it to its end and returns the Atari."""
    return lambda text, **options: run_to_end(start_program(text, **options))


@pytest.fixture
def capture_output(run_program):
    """Return a function that runs source text and returns the screen's text, with a vertical bar between rows."""
    return lambda text, **options: "|".join(row.strip() for row in run_program(text, **options).screen.text()).rstrip(
        "|"
    )


@pytest.fixture
def collect_errors(compile_text):
    """Return a function that builds invalid source text and returns each error as `line:column: message`."""

    def collect_errors(text, **options):
        with pytest.raises(BuildError) as caught:
            compile_text(text, **options)
        error_diagnostics = (diagnostic for diagnostic in caught.value.diagnostics if diagnostic.severity == "error")
        return [
            f"{diagnostic.location.line}:{diagnostic.location.column}: {diagnostic.message}"
            for diagnostic in error_diagnostics
        ]

    return collect_errors
