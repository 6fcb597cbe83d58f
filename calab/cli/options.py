"""Options that several commands share, and how their text is read."""

import re
from typing import Annotated

import typer

from calab.errors import CalabError

Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one of the rule's settings. Repeatable.")
]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="Width and height, such as 640x400.  [default: 320x200]")]
Seed = Annotated[int | None, typer.Option(metavar="S", help="Decides the random start and the noise.  [default: 0]")]
Pattern = Annotated[str | None, typer.Option(metavar="P", help="Start from this pattern: a library name or a file.")]
Palette = Annotated[str | None, typer.Option(metavar="P", help="Use these colours: a library name or a file.")]


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    settings = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise CalabError(f"--set takes NAME=VALUE, not '{pair}'")
        settings[name.strip()] = value
    return settings


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*(\d{1,30})\s*[x×,*]\s*(\d{1,30})\s*", text, re.I)):
        raise CalabError(f"--size takes a width and a height, such as 640x400, not '{text}'")
    return int(match[1]), int(match[2])
