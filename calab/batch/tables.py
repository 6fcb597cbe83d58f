"""CSV that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from typing import Any

_NEEDS_QUOTES = re.compile(r'[,";\r\n]')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-inf")


def cell(value: Any) -> str:
    """A value as it stands in a file. Text that could be taken for a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return str(value)
    text = " ".join(value.split())
    return "'" + text if text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text


def csv_line(values: Iterable[Any]) -> str:
    """Always one line, so that a file cut short by a crash is whole up to its last line end."""
    return line_of_cells(map(cell, values))


def line_of_cells(cells: Iterable[str]) -> str:
    """For texts that are to stay just as they are."""
    return ",".join(map(_quoted, cells)) + "\n"


def _quoted(text: str) -> str:
    if not _NEEDS_QUOTES.search(text):
        return text
    return '"' + text.replace('"', '""') + '"'
