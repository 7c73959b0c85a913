"""`retrokit games`: list the bundled games."""

import click

from retrokit.harness.bundled_games import list_games


@click.command("games")
def command() -> None:
    """List the bundled games with their instructions."""
    formatter = click.HelpFormatter()
    formatter.write_dl([(game.name, game.instructions) for game in list_games()])
    formatter.write_paragraph()
    formatter.write_text("`retrokit run NAME` plays one, and `retrokit new DIR --from NAME` copies its source.")
    click.echo(formatter.getvalue(), nl=False)
