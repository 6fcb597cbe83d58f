"""Options that several commands share, and how their text is read."""

from typing import Annotated, Any

import typer

from calab.checks import generations_in, size_in
from calab.errors import CalabError


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def generations_option(text: str, metavar: str = "N") -> Any:
    return typer.Option(metavar=metavar, parser=parse_generations, help=text)


def parse_generations(given: str | int) -> int:
    try:
        return generations_in(given)
    except CalabError as error:
        raise typer.BadParameter(error.cause) from None


def parse_every(text: str | None) -> int | str | None:
    """A number of generations, or the name of a logarithmic scale."""
    if text is None:
        return None
    if (scale := text.strip().lower()).startswith(("log", "x")):
        return scale
    try:
        return parse_generations(text)
    except typer.BadParameter as error:
        raise typer.BadParameter(
            f"{error.message}, nor is it log or a factor such as x2", param_hint="--every"
        ) from None


Settings = Annotated[list[str] | None, option("NAME=VALUE", "Change one of the rule's settings. Repeatable.", "--set")]
Size = Annotated[str | None, option("WxH", "Width and height, such as 640x400.  [default: the rule's own, or 320x200]")]
Steps = Annotated[int, generations_option("Generations to run, such as 5000, 1e9 or 2^40.")]
Pattern = Annotated[str | None, option("P", "Start from this pattern: a library name or a file.")]
Density = Annotated[str | None, option("D", "Start from a soup: a share from 0 to 1, or a mix such as 1=0.3,2=0.1.")]
Metrics = Annotated[
    list[str] | None,
    option(
        "M",
        "Also measure states, activity, entropy, clusters, cluster_sizes, correlation, damage or period.",
        "--metric",
    ),
]
BurnIn = Annotated[int, generations_option("Leave the first N of the steps out of the census and the averages.")]
Every = Annotated[
    str | None,
    option("K", "Generations between samples. Or log, for ten a decade, or a factor such as x2.  [default: 1]"),
]
Average = Annotated[bool, typer.Option("--average", help="Add each metric's mean over time, and the error of that.")]
Stop = Annotated[list[str] | None, option("WHEN", "Stop early when the world is dead, or periodic.")]
Workers = Annotated[int | None, option("N", "Processes on this machine.  [default: all cores]")]
Scheduler = Annotated[str | None, option("ADDRESS", "Run on this Dask cluster instead.")]
Timeout = Annotated[float | None, option("S", "Seconds after which a run counts as hung.")]


def parse_pairs(flag: str, pairs: list[str] | None, bare: bool = False) -> dict[str, str]:
    """With `bare`, these are lists: a name may stand alone, and one that is repeated gets all of its values."""
    values: dict[str, str] = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not (equals or bare):
            raise CalabError(f"{flag} takes NAME=VALUE, not '{pair}'")
        name = name.strip()
        values[name] = f"{values[name]},{value}" if bare and values.get(name) else value
    return values


def parse_size(text: str | None) -> tuple[int, int] | None:
    return None if text is None else size_in(text)


def split(names: list[str] | None) -> list[str]:
    """An option may be repeated, or hold several names with commas."""
    return [name.strip().lower() for text in names or [] for name in text.split(",")]
