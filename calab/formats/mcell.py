"""MCell's `.mcl`: tagged lines. Those tagged #L hold the cells, as in RLE but with the prefixes a–j for p–y."""

import re
from collections import defaultdict

from calab.errors import CalabError
from calab.formats import rle
from calab.formats.files import as_text
from calab.formats.records import LIFE, Pattern

SUFFIXES = (".mcl",)

_GAMES = ("life", "generations", "larger than life")
_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")


def recognises(data: bytes) -> bool:
    return bool(re.search(rb"(?i)(?:^|[\r\n\xbf])\s*#\s*MCell", data[:1024]))


def read(data: bytes) -> Pattern:
    tagged: dict[str, list[str]] = defaultdict(list)
    body = []  # a line for each of the file's, so that errors have the right number
    for line in as_text(data).split("\n"):
        match = re.match(r"\s*#([A-Za-z]+)(.*)", line)
        tag, rest = (match[1].upper(), match[2].strip()) if match else ("", "")
        tagged[tag].append(rest)
        body.append(rest if tag == "L" else "")
    if not tagged["L"]:
        raise CalabError("the file has no #L lines, which hold the cells")
    cells, _ = rle.read_runs("\n".join(body).translate(_PREFIXES).replace("!", ""))
    game, rule = " ".join(tagged["GAME"]) or "Life", "".join(tagged["RULE"]) or LIFE
    if tagged["GOLLY"]:  # Golly's own files say which of its rules does the job
        rule = tagged["GOLLY"][0]
    elif game.lower() not in _GAMES:
        rule = f"MCell's game {game}"
    elif board := re.fullmatch(r"([0-9]{1,9})\s*[xX]\s*([0-9]{1,9})", "".join(tagged["BOARD"])):
        rule += f":{'T' if tagged['WRAP'] == ['1'] else 'P'}{board[1]},{board[2]}"
    return Pattern(cells, rule, tuple(tagged["D"]), numbered=True)
