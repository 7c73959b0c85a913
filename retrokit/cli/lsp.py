"""`retrokit lsp`: the language server on standard input and output, for editors."""

import click

from retrokit.cli.dap import open_protocol_streams, parse_build_options
from retrokit.cli.options import BuildOptions, add_build_options


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # many clients append it
@add_build_options
def command(build_options: BuildOptions) -> None:
    """Serve the Language Server Protocol on standard input and output. An editor starts this command.

    The options apply to each program for which the editor sends no settings.
    """
    from retrokit.lsp.server import RetrokitServer

    server = RetrokitServer(build_options.build, lambda settings: parse_build_options(settings).build)
    server.start_io(*open_protocol_streams())
