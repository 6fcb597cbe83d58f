"""Grids of state numbers, as people type them and as spreadsheets, NumPy and pandas write them.

010         0,1,0         0 1 0         [[0, 1, 0],
001         0,0,1         0 0 1          [0, 0, 1],
111         1,1,1         1 1 1          [1, 1, 1]]
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError
from calab.formats.bodies import check_size
from calab.formats.files import as_text
from calab.formats.plaintext import rule_in
from calab.formats.records import Pattern

NAME = "a grid of numbers"
SUFFIXES = (".csv", ".tsv", ".txt")

Rows = Sequence[tuple[int, str]]
"""Lines with their numbers."""

_ROW = re.compile(r"[-+0-9.eE,;\t \xa0\"'\[\]{}]*")
_BEGINS_WITH_NUMBER = re.compile(r"[,;\s\"'\[{]*-?[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?)?\s*(?:[,;\s\"'\]}]|$)")
_ROW_ENDS = re.compile(r"[\]}][,\s]*(?=[\[{])")
_MARKS = str.maketrans("\xa0", " ", "\"'[]{}")
_SEPARATORS = (";", "\t", ",")


def recognises(data: bytes) -> bool:
    """By lines of numbers, in a text that has none of the signs of RLE and no row of a picture."""
    lines = data[:65536].decode("utf-8-sig", "replace").splitlines()
    lines = [line.strip() for line in lines if not line.lstrip().startswith(("#", "!"))]
    if any(re.search(r"\$|[0-9bo]!|^x *=|^[0-9]*[.O*][0-9.O*]*(?<=[.O*])$", line) for line in lines):
        return False
    return any(_is_row(line) and _BEGINS_WITH_NUMBER.match(line) for line in lines)


def read(data: bytes) -> Pattern:
    comments: list[str] = []
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(as_text(data).replace("\x1a", "").split("\n"), 1):
        text = line.strip()
        if text.startswith(("#", "!")):
            comments.append(text[1:].strip(" ,;\t"))
        elif not rows and not _is_row(text):
            comments.append(text.strip(",;"))
        elif "\t" in line or text.strip("[]{}"):
            rows += [(number, row.translate(_MARKS)) for row in _split_at_brackets(line)]
    cells = _cells(rows, is_at_top=not comments)
    rule, others = rule_in(comments)
    return Pattern(cells, rule, others, numbered=True)


def _is_row(text: str) -> bool:
    """Rather than a title. One that has a stray word among its numbers is a row, so that it gets an error."""
    if _ROW.fullmatch(text):
        return True
    words = re.split(r"[,;\s]+", text[:1000])
    numbers = sum(bool(re.fullmatch(r"[0-9]{1,3}", word)) for word in words)
    return 2 * numbers > len(words) or bool(re.fullmatch(r"[0-9]*[^0-9\s][0-9]+|[0-9]+[^0-9\s]", text))


def _split_at_brackets(line: str) -> list[str]:
    if "[" not in line and "{" not in line:
        return [line]
    return [row.strip().rstrip(",") for row in _ROW_ENDS.split(line)]


def _cells(rows: Rows, is_at_top: bool) -> NDArray[np.uint8]:
    text = "\n".join(line for _, line in rows)
    if not re.search("[0-9]", text):
        raise CalabError("it has no row of numbers")
    separator = next((each for each in _SEPARATORS if re.search(rf"[0-9] *{each}|{each} *[0-9]", text)), None)
    if not separator and not re.search(r"[0-9] +[0-9]", text):
        return _bare_digits([(number, line.strip()) for number, line in rows])
    if separator == ";":  # where the decimal mark is a comma
        rows = [(number, line.replace(",", ".")) for number, line in rows]
    labelled = separator and _has_labels(rows, separator)
    if labelled:
        rows = [(number, line.partition(separator or "")[2]) for number, line in rows[1:]]
    cells = _numbers(rows, separator)
    if not labelled:
        _refuse_other_readings(cells, rows[0][0], may_have_heading=bool(separator) and is_at_top)
    return cells


def _has_labels(rows: Rows, separator: str) -> bool:
    """Whether its rows and columns are numbered, as pandas does that."""
    corner, *columns = (word.strip() for word in rows[0][1].split(separator))
    firsts = [line.partition(separator)[0].strip() for _, line in rows[1:]]
    return not corner and all(len(labels) > 1 and _counts_up(labels) for labels in (columns, firsts))


def _counts_up(labels: Sequence[str]) -> bool:
    return any(list(labels) == list(map(str, range(first, first + len(labels)))) for first in (0, 1))


def _bare_digits(rows: Rows) -> NDArray[np.uint8]:
    """Rows may stop short, as those of a picture may."""
    check_size(width := max(len(line) for _, line in rows), len(rows))
    text = "".join(line.ljust(width, "0") for _, line in rows)
    cells = np.frombuffer(text.encode("ascii", "replace"), np.uint8) - np.uint8(ord("0"))
    if cells.max() > 9:
        place = int((cells > 9).argmax())
        raise CalabError(f"{text[place]!r} is not a digit", line=rows[place // width][0])
    return cells.reshape(len(rows), width)


def _numbers(rows: Rows, separator: str | None) -> NDArray[np.uint8]:
    """An empty field is 0, as a spreadsheet's blank cell would be."""
    found = [_row(line, separator, number) for number, line in rows]
    width = len(found[0])
    for (number, _), row in zip(rows, found, strict=True):
        if len(row) != width:
            raise CalabError(f"this row has {len(row)} numbers, and the first has {width}", line=number)
    return np.array(found, np.uint8)


def _row(line: str, separator: str | None, number: int) -> NDArray[np.uint8]:
    singles = line[::2]
    if line[1::2] == (separator or " ") * (len(singles) - 1) and singles.isascii() and singles.isdigit():
        return np.frombuffer(singles.encode(), np.uint8) - np.uint8(ord("0"))  # a soup has millions, all like this
    words = line.split(separator)
    states = {word: _state(word.strip(), number) for word in dict.fromkeys(words)}
    return np.frombuffer(bytes(map(states.__getitem__, words)), np.uint8)


def _state(word: str, line: int) -> int:
    is_number = re.fullmatch(r"\+?[0-9]{1,20}(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,3})?", word)
    value = float(word) if is_number else -1.0
    if word and not (value.is_integer() and 0 <= value <= 255):
        raise CalabError(f"'{word[:20]}' is not a state, which is a whole number from 0 to 255", line=line)
    return int(value) if word else 0


def _refuse_other_readings(cells: NDArray[np.uint8], line: int, may_have_heading: bool) -> None:
    height, width = cells.shape
    if width == 2 and height > 2 and cells.max() > 1 and len(np.unique(cells, axis=0)) == height:
        raise CalabError(
            "two columns could be states, or the x and y of each cell. For the latter, put a line 'x,y' above them."
            " For the former, add a column of zeros.",
            line=line,
        )
    if may_have_heading and width > 2 and height > 1 and _counts_up(list(map(str, cells[0]))):
        raise CalabError(
            "this row could be cells, or number the columns. Delete it, or keep it by putting a line '#' above it.",
            line=line,
        )
