"""Range rules in their three notations, which all total a wide neighbourhood.

R5,C0,M1,S34..58,B34..45,NM     Larger than Life, as MCell has it. M1 counts the cell itself
5,34,45,34,58                   the same, as Kellie Evans writes it
R5,C2,S33-57,B34-45             the same again as HROT, which takes lists of counts
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.differences import Weights
from calab.engine.range_kernel import RangeLaw
from calab.errors import CalabError

MOST_RANGE = 500
MOST_RANGES = {"l": 250, "g": 50}
"""For the shapes that have a lower limit."""
MOST_CHARACTERS = 100_000

Offsets = NDArray[np.int32]

SHAPES: dict[str, Callable[[Offsets, Offsets, int], NDArray[Any]]] = {
    "m": lambda x, y, r: abs(x) <= r,  # Moore
    "n": lambda x, y, r: abs(x) + abs(y) <= r,  # von Neumann
    "c": lambda x, y, r: x * x + y * y <= r * r + r,  # within r + ½
    "2": lambda x, y, r: x * x + y * y <= r * r,
    "b": lambda x, y, r: (x + y) % 2 == 1,  # the other colour of a chessboard
    "d": lambda x, y, r: (x + y) % 2 == 0,  # the same colour
    "+": lambda x, y, r: x * y == 0,
    "x": lambda x, y, r: abs(x) == abs(y),
    "*": lambda x, y, r: (x * y == 0) | (abs(x) == abs(y)),
    "#": lambda x, y, r: (abs(x) == 1) | (abs(y) == 1),
    "h": lambda x, y, r: abs(x - y) <= r,  # a hexagonal grid, sheared so that ne and sw are no neighbours
    "a": lambda x, y, r: (x * y == 0) | (x == y),  # an asterisk on that grid
    "3": lambda x, y, r: (x * y == 0) & (x + y <= 0) | (x == y) & (x > 0),  # a tripod on it
    "l": lambda x, y, r: abs(x) <= 2 * r - abs(y) + (y < 0),  # triangles, for one that points down
    "g": lambda x, y, r: (r + 1 - abs(x)) * (r + 1 - abs(y)),  # Gaussian
}
"""For each letter after N, the weight at (x, y) within range r."""

_COUNT = r"\d{1,9}"
_LIST = rf"(?:{_COUNT}(?:-{_COUNT})?(?:,{_COUNT}(?:-{_COUNT})?)*)?"
_START = rf"r(?P<range>{_COUNT}),c(?P<states>{_COUNT}),"
_FORMS = [
    _START + rf"m(?P<middle>[01]),s(?P<survival>{_COUNT}\.\.{_COUNT}),b(?P<birth>{_COUNT}\.\.{_COUNT}),n(?P<shape>.+)",
    _START + rf"(?P<middle>)s(?P<survival>{_LIST}),b(?P<birth>{_LIST})(?:,|,n(?P<shape>.+))?",
]


class RangeRule(NamedTuple):
    name: str
    law: RangeLaw

    @property
    def states(self) -> int:
        return self.law.states


class _Shape(NamedTuple):
    weights: Weights
    own_weight: int
    """What the notation means the cell itself to weigh. `weights` may differ, to keep its outline simple."""
    on_triangles: bool
    state_weights: tuple[int, ...] = (0, 1)


@lru_cache(maxsize=8)
def parse(text: str) -> RangeRule:
    """The text is in lower case, with no spaces."""
    if len(text) > MOST_CHARACTERS:
        raise CalabError(f"a range rule has at most {MOST_CHARACTERS:,} characters")
    if evans := re.fullmatch(r"(\d+),(\d+),(\d+),(\d+),(\d+)", text):
        text = "r{0},c0,m1,s{3}..{4},b{1}..{2},nm".format(*evans.groups())
    if not (match := re.fullmatch(_FORMS[0], text) or re.fullmatch(_FORMS[1], text)):
        raise CalabError("a range rule is written like R5,C2,S33-57,B34-45 or R5,C0,M1,S34..58,B34..45,NM")
    states = max(2, int(match["states"]))
    if states > 256:
        raise CalabError(f"a rule has 2 to 256 states, not {states}")
    shape = _shape(match["shape"] or "m", int(match["range"]), states, counts_itself=match["middle"] == "1")

    weights = shape.weights
    surplus = int(weights.flat[weights.size // 2]) - shape.own_weight
    law = RangeLaw(
        (weights, weights[::-1]) if shape.on_triangles else (weights,),
        birth=_totals(match["birth"], 0),
        survival=_totals(match["survival"], surplus),
        states=states,
        state_weights=shape.state_weights,
    )
    highest = max((totals[-1] for totals in (*law.birth, *_totals(match["survival"], 0))), default=0)
    if highest > max(law.possible[-1] + 1, weights.size):
        raise CalabError(f"no cell can count {highest} in this neighbourhood")
    has_b0 = law.amid_its_own(0) or any(0 in totals for totals in law.birth)
    if has_b0 and (weights.min() < 0 or law.state_weights[0]):
        raise CalabError("B0 with negative weights, or with a weight for state 0, is not read alike by all programs")
    return RangeRule(text.upper().removesuffix(","), law)


def for_golly(name: str) -> str:
    """Golly runs B0 wrongly with M1, and rightly once the same rule is written with M0."""
    if not (match := re.fullmatch(r"(R\d+,C\d+),M1,S(\d+)\.\.([1-9]\d*),(B0\.\.\d+,N(.).*)", name)):
        return name
    itself = 0 if match[5] == "W" else 1
    return f"{match[1]},M0,S{max(0, int(match[2]) - itself)}..{int(match[3]) - itself},{match[4]}"


def _totals(text: str, surplus: int) -> list[range]:
    """A list such as 2,5-7. Runs that touch are joined, as each costs the kernel a comparison."""
    runs: list[range] = []
    for low, high in sorted((int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?:[-.]+(\d+))?", text)):
        if low > high and "-" in text:
            raise CalabError(f"{low}-{high} runs backwards")
        run = range(low + surplus, high + surplus + 1)
        if run and runs and run.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(runs[-1].stop, run.stop))
        elif run:
            runs.append(run)
    return runs


def _shape(text: str, reach: int, states: int, counts_itself: bool) -> _Shape:
    letter, rest = text[0], text[1:]
    most = MOST_RANGES.get(letter, MOST_RANGE)
    if not 1 <= reach <= most:
        raise CalabError(f"with N{letter.upper()} the range goes from 1 to {most}, so it cannot be {reach}")
    if letter == "w":
        return _weighted(rest, reach, states)
    if letter == "@":
        return _drawn(rest, reach, counts_itself)
    if text not in SHAPES:
        raise CalabError(
            f"there is no neighbourhood N{text[:20].upper()}. After N comes one of {' '.join(SHAPES).upper()} W @"
        )
    across = 2 * reach if letter == "l" else reach
    y, x = np.mgrid[-reach : reach + 1, -across : across + 1].astype(np.int32)
    weights = SHAPES[letter](x, y, reach).astype(np.int32)
    own_weight = (reach + 1) ** 2 if letter == "g" else 0
    return _Shape(weights, own_weight + counts_itself, on_triangles=letter == "l")


def _drawn(text: str, reach: int, counts_itself: bool) -> _Shape:
    """A bit for each cell but the middle one, in reading order. H or L after them names the grid."""
    side = 2 * reach + 1
    digits = side * side // 4
    if not (match := re.fullmatch(rf"([0-9a-f]{{{digits}}})([hl]?)", text)):
        raise CalabError(f"at range {reach}, N@ is followed by {digits} hexadecimal digits")
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(match[1]), np.uint8))
    weights = np.insert(bits, len(bits) // 2, 0).astype(np.int32).reshape(side, side)
    return _Shape(weights, int(counts_itself), on_triangles=match[2] == "l")


def _weighted(text: str, reach: int, states: int) -> _Shape:
    """One digit or two for each cell, whose top bit is its sign. Then perhaps a digit for each state, and the grid."""
    side = 2 * reach + 1
    match = re.fullmatch(r"([0-9a-f]+)(?:,([0-9a-f]*))?([hl]?)", text)
    if not match or len(match[1]) not in (side * side, 2 * side * side):
        raise CalabError(f"at range {reach}, NW is followed by {side * side} weights of one hexadecimal digit, or two")
    if match[2] and len(match[2]) != states:
        raise CalabError(f"the rule has {states} states, and weights for {len(match[2])}")
    digits = len(match[1]) // (side * side)
    numbers = np.array([int(each, 16) for each in re.findall("." * digits, match[1])], np.int32)
    sign = 16**digits // 2
    weights = np.where(numbers < sign, numbers, sign - numbers).reshape(side, side)
    state_weights = tuple(int(digit, 16) for digit in match[2] or "01")
    return _Shape(weights, int(weights[reach, reach]), match[3] == "l", state_weights)
