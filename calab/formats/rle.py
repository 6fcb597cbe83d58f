"""Run-length encoded patterns, as the Life world shares them.

    #N Glider
    x = 3, y = 3, rule = life
    bo$2bo$3o!

A count may stand before any tag. `b` or `.` is state 0, `o` is 1, `A`–`X` are 1–24, `pA`–`yO` are 25–255,
`$` ends a row and `!` the pattern. Soups have millions of runs, so the body is handled as arrays.
"""

import re
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError
from calab.formats.files import as_text
from calab.formats.records import Pattern, check_size

NAME = "RLE"
SUFFIXES = (".rle",)
NUMBERED = True

_HEADER = re.compile(
    r"^[^\S\n]*x *[=:][^\S\n]*(\d{1,18})[^\S\n]*[,;]?[^\S\n]*y *[=:][^\S\n]*(\d{1,18})(?![\d.])[^\S\n]*[,;]?(.*)$",
    re.I | re.M,
)
_HEADER_START = re.compile(r"^[^\S\n]*x *=", re.I | re.M)
_RULE = re.compile(r"\brule\s*[=:]\s*(\S.*)", re.I)
_COMMENT = re.compile(r"^[^\S\n]*#(.*)$", re.M)
_PROSE = {"C": "", "c": "", "D": "", "N": "Name: ", "O": "Author: "}
_FORUM_TAGS = re.compile(r"\[/?code\]|```\w*", re.I)
_POSITION = re.compile(r"(?:CXRLE.*?Pos\s*=|[PR])\s*(-?\d{1,18})[\s,]+(-?\d{1,18})")
_FAULT = re.compile(r"[^\s0-9bo.A-X$p-y]|[p-y](?!\s*[A-X])|y\s*[P-X]|[0-9]{11}|[0-9]\s*\Z")
_RUNS = re.compile(r"^(?=.*\$)(?=.*[oA-X])[0-9bo.A-X$]{4,}!?[^\S\n]*$", re.M)
_RULE_INSIDE = re.compile(r"^[^\S\n]*@RULE\s", re.M)
_PLAIN = b"0123456789bo.$ABCDEFGHIJKLMNOPQRSTUVWX"
_LINE = re.compile(rb".{0,69}[^0-9p-y]")

_MULTI_STATE = "C (multi-state)"
"""Marks the files that calab writes with letters for states, so that they are never taken for capitals."""

_END_OF_ROW = 256
_STATES = np.zeros(256, np.int16)
_STATES[[ord("o"), ord("$")]] = 1, _END_OF_ROW
_STATES[ord("A") : ord("X") + 1] = range(1, 25)
_ONE_DIGIT = np.ones(256, np.int64)
"""The count that a character before a tag gives."""
_ONE_DIGIT[ord("0") : ord("9") + 1] = range(10)


def recognises(data: bytes) -> bool:
    return True


def read(data: bytes) -> Pattern:
    text = as_text(data).replace("\xa0", " ")  # as web pages have their spaces
    text = _FORUM_TAGS.sub("", text) if "[" in text or "`" in text else text
    rule_text = None
    if "@" in text and (inside := _RULE_INSIDE.search(text)):
        later = _HEADER.search(text, inside.start()) if "!" not in _COMMENT.sub("", text[: inside.start()]) else None
        end = later.start() if later else len(text)
        rule_text = text[inside.start() : end]
        text = text[: inside.start()] + "\n" * rule_text.count("\n") + text[end:]
    remarks = [remark.strip() for remark in _COMMENT.findall(text)] if "#" in text else []
    text = _COMMENT.sub("", text) if remarks else text
    width, height, rule, start = 0, 0, None, 0
    if "=" not in text and ":" not in text:
        header = None
    elif header := _HEADER.search(text):
        title = text[: header.start()]
        _refuse_more_cells(_RUNS.search(title), first_line=1)
        remarks += [f"C {line.strip()}" for line in title.split("\n") if line.strip()]
        rest, start = header[3].strip(), header.end()
        if "!" in rest:  # pasted through a chat, which lost the line break after the header
            rest = named[0] if (named := re.match(r"rule\s*[=:]\s*\S+", rest, re.I)) else ""
            start = header.start(3) + header[3].index(rest) + len(rest)
        width, height, rule = int(header[1]), int(header[2]), (named := _RULE.search(rest)) and named[1].rstrip(",")
        if "/" in rest and not rule:
            raise CalabError("the header should end like 'rule = B3/S23'", line=_line(text, header.start()))
    elif broken := _HEADER_START.search(text):
        raise CalabError("the header should read like 'x = 3, y = 3, rule = life'", line=_line(text, broken.start()))

    body, ended, after = text[start:].partition("!")
    if "O" in body and _MULTI_STATE not in remarks and _has_two_states(rule) and re.fullmatch(r"[\s0-9BObo$]*", body):
        body = body.lower()  # `BO$2BO$3O` is a glider in capitals, far more likely than states 2 and 15 with no gaps
    cells, rows = read_runs(body, width, height, _line(text, start))
    if not ended and (rows < height or not body.strip()):
        cause = "the pattern is cut short: it has no closing '!'" if text.strip() else "the file holds no pattern"
        raise CalabError(cause, line=_line(text, len(text.rstrip())))

    if not (header or ended or "$" in body) and "\n" in body.strip():
        raise CalabError("there is no header, no '$' and no '!', so it is not clear where the rows end")
    if not header and not body.strip():
        raise CalabError("there are no cells before the closing '!'", line=_line(text, len(body)))
    # Some of Golly's files show a second pattern in their closing remarks. That has a header of its own.
    _refuse_more_cells(_RUNS.search(_HEADER.split(after, 1)[0]), _line(text, len(text) - len(after)))

    positions = [match for remark in remarks if (match := _POSITION.match(remark))]
    rule = rule or next((remark[1:].strip() for remark in remarks if re.match(r"r |R .*/", remark)), None)
    prose = [each for each in remarks if each[:1] in _PROSE and not each.startswith(("CXRLE", _MULTI_STATE))]
    comments = [_PROSE[each[0]] + each[1:].strip() for each in prose] + after.strip().splitlines()
    position = (int(positions[0][1]), int(positions[0][2])) if positions else _place_on_grid(rule, width, height)
    odd = any(re.match(r"CXRLE.*Gen\s*=\s*\d*[13579]\b", remark) for remark in remarks)
    return Pattern(cells, rule, tuple(comments), position, numbered=True, odd=odd, rule_text=rule_text)


def read_runs(body: str, width: int = 0, height: int = 0, first_line: int = 1) -> tuple[NDArray[np.uint8], int]:
    """The cells of some runs, at least `width` by `height` (headers lie), and how many rows the runs have."""
    # Searching for a fault costs more than decoding, so it is done only if there may be one.
    runs = body.encode().translate(None, b" \t\n")
    suspect = runs.translate(None, _PLAIN) or runs[-1:].isdigit()
    if suspect and (fault := _FAULT.search(body)):
        raise CalabError(_explain(fault[0]), line=first_line + body.count("\n", 0, fault.start()))
    return _decode(np.frombuffer("".join(body.split()).encode() if suspect else runs, np.uint8), width, height)


def write(pattern: Pattern, file: BinaryIO, suffix: str = ".rle") -> None:
    height, width = pattern.cells.shape
    lines = (
        [f"#CXRLE Pos={pattern.position[0]},{pattern.position[1]}{' Gen=1' * pattern.odd}"] if pattern.position else []
    )
    lines += [_comment_line(line) for comment in pattern.comments for line in comment.splitlines()]
    multi_state = bool(pattern.cells.max(initial=0) > 1)
    lines += [f"#{_MULTI_STATE}"] * multi_state
    lines.append(f"x = {width}, y = {height}" + (f", rule = {' '.join(pattern.rule.split())}" if pattern.rule else ""))
    file.write("".join(line + "\n" for line in lines).encode())
    rows = max(1, (1 << 20) // max(width, 1))
    owed = 0  # row ends that no later cell has needed yet
    unfinished = b""
    for y in range(0, height, rows):
        runs, owed = _encode(pattern.cells[y : y + rows], owed, multi_state)
        *whole, unfinished = _LINE.findall(unfinished + runs) or [b""]
        file.write(b"\n".join([*whole, b""]))
    file.write(b"\n".join([*_LINE.findall(unfinished + b"!"), b""]))
    if pattern.rule_text:
        file.write(b"\n" + pattern.rule_text.encode())


def _refuse_more_cells(runs: re.Match[str] | None, first_line: int) -> None:
    """What stands before the header or after the `!` is a comment, unless it is plainly more of the pattern."""
    if runs:
        cause = "there are more cells here, before the header or after a '!'"
        raise CalabError(cause, line=first_line + runs.string.count("\n", 0, runs.start()))


def _place_on_grid(rule: str | None, width: int, height: int) -> tuple[int, int] | None:
    """As in Golly: in the middle by the size in its header or, if that says 0, in the top-left corner."""
    grid = re.search(r":\s*[A-Za-z]([0-9]{1,12})(?:\s*,\s*([0-9]{1,12}))?", rule or "")
    if not grid or not any(sides := (int(grid[1]), int(grid[2] or grid[1]))):
        return None
    across, down = (width, height) if width and height else sides
    return -(across // 2), -(down // 2)


def _comment_line(text: str) -> str:
    tag = next((tag for tag, label in _PROSE.items() if label and text.startswith(label)), "C")
    return f"#{tag} {text.removeprefix(_PROSE[tag])}"


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _has_two_states(rule: str | None) -> bool:
    return not rule or rule.count("/") == 1 or rule.lower() == "life"


def _explain(fault: str) -> str:
    if fault[0].isdigit():
        return "a count is too large" if len(fault.strip()) > 1 else "a count has no cell after it"
    if fault[0] == "y" and len(fault) > 1:
        return f"'{fault}' is past state 255"
    return f"{fault!r} is not part of a pattern in RLE, where cells are b and o, or . and A to X"


def _decode(chars: NDArray[np.uint8], width: int, height: int) -> tuple[NDArray[np.uint8], int]:
    is_digit, is_prefix = chars - ord("0") < 10, chars - ord("p") < 10
    at = np.flatnonzero(~(is_digit | is_prefix))
    states = _STATES.take(chars.take(at))
    at -= 1  # the last character is a tag, so looking back from the first finds neither a prefix nor a digit
    if is_prefix.any():
        prefixed = is_prefix[at]
        states += prefixed * (chars[at] - np.int16(ord("o"))) * np.int16(24)
        at -= prefixed

    counts = _ONE_DIGIT.take(chars.take(at))
    longer = np.flatnonzero((is_digit & np.roll(is_digit, 1)).take(at))
    at, scale = at[longer] - 1, 10
    while len(longer):
        if scale > 10**9:
            raise CalabError(_explain("9" * 11))
        counts[longer] += _ONE_DIGIT[chars[at]] * scale
        more = is_digit[at - 1]
        longer, at, scale = longer[more], at[more] - 1, scale * 10

    # Each end of row becomes a run of zeros that reaches the start of the row it leads to.
    ends = np.flatnonzero(states == _END_OF_ROW)
    skipped, counts[ends], states[ends] = counts[ends], 0, 0
    lengths = np.add.reduceat(np.append(counts, 0), np.append(0, ends + 1))
    width, rows = max(width, int(lengths.max())), int(skipped.sum()) + bool(lengths[-1])
    check_size(width, height := max(height, rows))
    counts[ends] = np.maximum(skipped, 1) * width - lengths[:-1]
    cells = np.repeat(states.astype(np.uint8), counts)
    cells.resize(width * height, refcheck=False)
    return cells.reshape(height, width), rows


def _encode(cells: NDArray[np.uint8], owed: int, multi_state: bool) -> tuple[bytes, int]:
    """The runs of some rows, after `owed` ends of rows, and the ends that are owed after them."""
    height, width = cells.shape
    starts_run = np.ones(cells.shape, bool)
    starts_run[:, 1:] = cells[:, 1:] != cells[:, :-1]
    starts = np.flatnonzero(starts_run)
    counts, states = np.diff(starts, append=cells.size), cells.ravel()[starts].astype(np.int16)
    row_starts = np.searchsorted(starts, np.arange(height + 1) * width)
    occupied = np.flatnonzero(cells.any(axis=1))
    if not len(occupied):
        return b"", owed + height
    last_runs = row_starts[1:] - 1
    counts[last_runs[states[last_runs] == 0]] = 0  # a row's closing zeros go unsaid
    counts = np.insert(counts, row_starts[occupied], np.diff(occupied, prepend=-owed))
    states = np.insert(states, row_starts[occupied], _END_OF_ROW)[counts > 0]
    counts = counts[counts > 0]

    tags = np.array([_tag(state, multi_state) for state in range(257)], "S2")
    distinct, which = _distinct(counts)
    numerals = np.array([b"%d" % count if count > 1 else b"" for count in distinct])
    runs = np.empty(len(counts), [("count", numerals.dtype), ("tag", tags.dtype)])
    runs["count"], runs["tag"] = numerals[which], tags[states]
    return runs.tobytes().translate(None, b"\0"), height - int(occupied[-1])


def _distinct(counts: NDArray[np.int64]) -> tuple[Any, Any]:
    """Like np.unique with its inverse, but with no sorting."""
    present = np.zeros(counts.max() + 1, bool)
    present[counts] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[counts]


def _tag(state: int, multi_state: bool) -> str:
    if state == _END_OF_ROW:
        return "$"
    if not multi_state:
        return "o" if state else "b"
    prefix, letter = divmod(state - 1, 24)
    return (chr(ord("o") + prefix) if prefix else "") + chr(ord("A") + letter) if state else "."
