"""Options that several commands share, and how their text is read."""

import re
from typing import Annotated, Any

import typer

from calab.errors import CalabError


def option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


Settings = Annotated[list[str] | None, option("NAME=VALUE", "Change one of the rule's settings. Repeatable.", "--set")]
Size = Annotated[str | None, option("WxH", "Width and height, such as 640x400.  [default: the rule's own, or 320x200]")]
Steps = Annotated[int, typer.Option(metavar="N", min=0, help="Generations to run.")]
Pattern = Annotated[str | None, option("P", "Start from this pattern: a library name or a file.")]
Metrics = Annotated[
    list[str] | None, option("M", "Also measure states, activity, entropy, clusters or period.", "--metric")
]
Stop = Annotated[list[str] | None, option("WHEN", "Stop early when the world is dead, or periodic.")]
Workers = Annotated[int | None, option("N", "Processes on this machine.  [default: all cores]")]
Scheduler = Annotated[str | None, option("ADDRESS", "Run on this Dask cluster instead.")]
Timeout = Annotated[float | None, option("S", "Seconds after which a run counts as hung.")]


def parse_pairs(flag: str, pairs: list[str] | None, bare: bool = False) -> dict[str, str]:
    """With `bare`, a name may stand alone."""
    values = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not (equals or bare):
            raise CalabError(f"{flag} takes NAME=VALUE, not '{pair}'")
        values[name.strip()] = value
    return values


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,30})\s*[x×,*]\s*(\d{1,30})\s*", text, re.I)
    if not match:
        raise CalabError(f"a size is a width and a height, such as 640x400, not '{text}'")
    return int(match[1]), int(match[2])


def split(names: list[str] | None) -> list[str]:
    """An option may be repeated, or hold several names with commas."""
    return [name.strip().lower() for text in names or [] for name in text.split(",")]
