"""calab show"""

from pathlib import Path
from typing import Annotated

import typer

from calab.cli.options import option
from calab.errors import CalabError


def command(
    source: Annotated[str, typer.Argument(metavar="SHOW", help="A .jss file, or a name such as tour.")],
    out: Annotated[
        Path | None, option("FILE{}.png", "With no window: print the banners, and write a picture after each run.")
    ] = None,
    scale: Annotated[int, option("N", "Pixels to a cell, in those pictures.")] = 3,
) -> None:
    """Play a show on the full screen."""
    from calab.formats import films
    from calab.lab.looks import Look
    from calab.lab.shows import Show

    show = Show(source)
    if not out:
        from calab.gui.app import launch

        raise typer.Exit(launch(str(show.path), present=True))
    if not films.is_series(out):
        raise CalabError("the name needs {} for each picture's number, as in scene{}.png", out)
    for number, (world, banner) in enumerate(show.scenes(), 1):
        Look(scale).save(world, path := films.frame_path(out, number))
        print(f"{path}\n{banner}\n")
