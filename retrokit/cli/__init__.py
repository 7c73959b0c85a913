"""The `retrokit` command line.

Each subcommand is the `command` object of the module of the same name, which is imported only when it is invoked.
`options` defines the shared options, and `exit_status` converts exceptions to exit statuses. `run` uses `launcher`,
`file_watcher` and `output_files`, then `run_window` or `run_headless`. `check` and `profile` share `analysis_run`.
`debug` and `dap` reach the window through `debug_window`, and the graphical debugger through `debug_gui`.
`input_replay` serves the rebuild-and-replay key of `run` and `debug`.
`progress` draws the progress bar, and `terminal_screen` prints the Atari's screen.
"""

import importlib
import io
import sys
from typing import cast

import click

from retrokit.cli.exit_status import exit_on_error

COMMAND_SUMMARIES: dict[str, str] = {
    # command name: its summary in --help
    "run": "Play a program or a bundled game in a window.",
    "games": "List the bundled games.",
    "debug": "Step through a program and its interrupts, forwards and backwards.",
    "dap": "Serve the debugger to an editor over the Debug Adapter Protocol.",
    "lsp": "Serve errors, navigation and completion to an editor over the Language Server Protocol.",
    "new": "Create a starter project: a small game with tests.",
    "build": "Build a source into an executable, a disk, a cartridge or a web page.",
    "disk": "List, extract, add and delete the files in a disk image.",
    "check": "Run a program and report its interrupt and memory faults.",
    "disasm": "Print source that builds to the same bytes as a binary.",
    "profile": "Report a program's CPU cycle usage per frame.",
}


class _LazyGroup(click.Group):
    """A command group that imports a subcommand's module on demand, to keep start-up fast."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMAND_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMAND_SUMMARIES:
            return None
        return cast(click.Command, importlib.import_module(f"{__name__}.{cmd_name}").command)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            raise click.NoSuchCommand(error.command_name, possibilities=COMMAND_SUMMARIES, ctx=ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMAND_SUMMARIES.items()))

    def invoke(self, ctx: click.Context) -> object:
        with exit_on_error():
            return super().invoke(ctx)


@click.group("retrokit", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retrokit", message="retrokit %(version)s")
def main() -> None:
    """An Atari 8-bit development kit. Try `retrokit run worm`."""
    # On Windows a pipe uses a code page, which lacks the ATASCII graphics and many characters of file paths.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="replace")
