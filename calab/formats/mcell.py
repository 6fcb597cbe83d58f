"""MCell's `.mcl`: tagged lines. Those tagged #L hold the cells, as in RLE but with the prefixes a–j for p–y."""

import re
from collections import defaultdict

import numpy as np

from calab.errors import CalabError
from calab.formats import runs
from calab.formats.bodies import flattened
from calab.formats.files import as_text
from calab.formats.records import LIFE, Pattern

NAME = "an MCell file"
SUFFIXES = (".mcl",)
OTHER_GAME = "MCell's game "
"""Begins the rule's name where that is no rulestring."""

_GAMES = ("life", "generations", "larger than life")
_STRAY_CELLS = re.compile(r"(?:#L)?(?:[0-9.$]|[a-j]?[A-X])+")
"""A line that a mailer has broken off, or that has lost its space."""
_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")


def recognises(data: bytes) -> bool:
    return bool(re.search(rb"(?i)(?:^|[\r\n\xbf])\s*#\s*MCell", data[:1024]))


def read(data: bytes) -> Pattern:
    tagged: dict[str, list[str]] = defaultdict(list)
    body = []  # a line for each of the file's, so that errors have the right number
    for number, line in enumerate(as_text(data).split("\n"), 1):
        match = re.match(r"\s*#\s*([A-Za-z]+)(.*)", line)
        tag, rest = (match[1].upper(), match[2].strip()) if match else ("", line.strip("\x1a \t"))
        if tag == "DIV" and re.search(r"act\s*=\s*1", rest):
            raise CalabError("its #DIV lines change cells during the run, which calab does not do", line=number)
        if tag != "L" and _STRAY_CELLS.fullmatch(line.strip()) and (tag or tagged["L"]):
            raise CalabError("a line of cells begins with #L and a space", line=number)
        tagged[tag].append(rest)
        body.append(rest if tag == "L" else "")
    if not tagged["L"]:
        raise CalabError("the file has no #L lines, which hold the cells")
    cells, _ = runs.read("\n".join(body).translate(_PREFIXES).replace("!", ""))
    game, rule = " ".join(tagged["GAME"]) or "Life", "".join(tagged["RULE"]) or LIFE
    if tagged["GOLLY"]:  # Golly's own files say which of its rules does the job
        rule = tagged["GOLLY"][0]
    elif game.lower() not in _GAMES:
        return Pattern(cells, OTHER_GAME + game, tuple(tagged["D"]), numbered=True, true_states=True)
    position = None
    if tagged["BOARD"] and ":" not in rule:
        width, height = _board(tagged["BOARD"][-1])
        rule += f":{'T' if tagged['WRAP'][-1:] == ['1'] else 'P'}{width},{height}"
        cells = flattened(cells)
        cells = cells[:, : np.flatnonzero(cells.any(axis=0)).max(initial=0) + 1]  # dots that end a row do not count
        position = (width - cells.shape[1]) // 2 - width // 2, (height - cells.shape[0]) // 2 - height // 2
    return Pattern(cells, rule, tuple(tagged["D"]), position, numbered=True, true_states=not tagged["GOLLY"])


def _board(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,9})\s*[xX]\s*([0-9]{1,9})", text)):
        raise CalabError(f"#BOARD is followed by a size such as 200x100, not '{text[:30]}'")
    return int(match[1]), int(match[2])
