"""calab gui"""

from typing import Annotated

import typer


def command(
    source: Annotated[
        str | None, typer.Argument(metavar="[SOURCE]", help="A rule, a pattern or a .calab world.")
    ] = None,
) -> None:
    """Open the desktop app."""
    from calab.gui.app import launch

    raise typer.Exit(launch(source))


def by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        command()
