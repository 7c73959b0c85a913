"""Runs `retrokit` in the test's own process."""

from click.testing import CliRunner

from retrokit.cli import main


def invoke_cli(*arguments, input=None):
    """Run `retrokit` with `arguments` and the standard input `input`, and return click's result."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
