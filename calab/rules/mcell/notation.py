"""The notation of each game. Its name may stand before a rule, and must where the rule alone does not tell it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from calab.compass import COMPASS
from calab.errors import CalabError
from calab.formats.mcell import NO_WRAP
from calab.rules.mcell import margolus
from calab.rules.mcell.cyclic import Cyclic
from calab.rules.mcell.laws import Law, Numbers, Place
from calab.rules.mcell.neumann import MirroredNeumann
from calab.rules.mcell.totals import CENTRE, Totals, only_state_1, with_history

MOST_CHARACTERS = 20_000
MOST_RANGE = 10
MOST_WEIGHT = 9999
_MOST_TOTAL = 10**9

_WEIGHTED = dict(zip(("NW", "NN", "NE", "WW", "EE", "SW", "SS", "SE"), COMPASS.values(), strict=True))
_CLOCKWISE = {
    "M": [COMPASS[name] for name in ("n", "ne", "e", "se", "s", "sw", "w", "nw")],
    "N": [COMPASS[name] for name in ("n", "e", "s", "w")],
}


class _Parts:
    """A rule such as `R2,C10,S0,S1`: parts that each begin with a key, in any order."""

    def __init__(self, text: str, keys: Sequence[str], separator: str = ",") -> None:
        self._values: dict[str, list[str]] = defaultdict(list)
        for part in filter(None, text.split(separator)):
            if not (key := next((key for key in keys if part.startswith(key)), None)):
                raise CalabError(f"'{part[:20]}' begins with none of {', '.join(keys)}")
            self._values[key].append(part.removeprefix(key))

    def has(self, key: str) -> bool:
        return bool(self._values[key])

    def text(self, key: str, default: str | None = None) -> str:
        if len(values := self._values[key]) > 1:
            raise CalabError(f"{key} stands twice")
        if values:
            return values[0]
        if default is None:
            raise CalabError(f"{key} is missing")
        return default

    def number(self, key: str, least: int, most: int, default: str | None = None) -> int:
        return _number(key, self.text(key, default), least, most)

    def numbers(self, key: str, least: int = 0, most: int = _MOST_TOTAL) -> list[int]:
        """From `S1,S2` or from `S1;2`."""
        return [_number(key, word, least, most) for value in self._values[key] for word in value.split(";") if word]

    def states(self, key: str) -> int:
        return max(2, self.number(key, 0, 256, default="2"))

    def shape(self) -> str:
        if (letter := self.text("N", "M")) not in _CLOCKWISE:
            raise CalabError(f"the neighbourhood is NM or NN, not N{letter[:20]}")
        return letter


def _number(what: str, text: str, least: int, most: int) -> int:
    if not re.fullmatch(r"-?[0-9]{1,12}", text) or not least <= int(text) <= most:
        raise CalabError(f"{what} is a whole number from {least:,} to {most:,}, not '{text[:20]}'")
    return int(text)


def _vote(text: str) -> Law:
    if not re.fullmatch(r"[0-9]*", text):
        raise CalabError("it has only digits")
    totals = list(map(int, text))
    block = dict.fromkeys([*COMPASS.values(), CENTRE], 1)
    return Totals(2, block, only_state_1(2), with_history(2, totals, totals))


def _weighted_life(text: str) -> Law:
    parts = _Parts(text, [*_WEIGHTED, "ME", "HI", "RS", "RB"])
    weights = {place: parts.number(key, -MOST_WEIGHT, MOST_WEIGHT, default="1") for key, place in _WEIGHTED.items()}
    weights[CENTRE] = parts.number("ME", -MOST_WEIGHT, MOST_WEIGHT, default="0")
    states = parts.states("HI")
    following = with_history(states, parts.numbers("RS"), set(parts.numbers("RB")) - {0})
    return Totals(states, weights, only_state_1(states), lambda own, total: following(own, np.maximum(total, 0)))


def _weighted_generations(text: str) -> Law:
    parts = _Parts(text, ["WEIGHTEDGEN", "C", "SW", "PW", "RS", "RB"])
    states = parts.number("C", 2, 16)
    worth = parts.numbers("SW", -MOST_WEIGHT, MOST_WEIGHT)
    weights = parts.numbers("PW", -MOST_WEIGHT, MOST_WEIGHT)
    if len(worth) < states or len(weights) != len(COMPASS):
        raise CalabError(f"SW has a weight for each of the {states} states, and PW one for each of the 8 neighbours")
    following = with_history(states, parts.numbers("RS"), parts.numbers("RB"))
    return Totals(states, dict(zip(COMPASS.values(), weights, strict=True)), worth[:states], following)


def _rules_table(text: str) -> Law:
    words = text.rstrip(",").split(",")
    if not 3 <= len(words) <= 3 + 2560:
        raise CalabError("it has three numbers, and then ten for each of up to 256 states")
    places = _CLOCKWISE["M" if _number("the neighbourhood", words[0], 1, 2) == 1 else "N"]
    weights = dict.fromkeys(places, 1) | {CENTRE: _number("the second number", words[1], 0, 1)}
    odd_states_fire = _number("the third number", words[2], 0, 1)
    entries = [_number("a state", word, 0, 255) for word in words[3:]]
    rows_begun = -(-len(entries) // 10)
    states = min(256, max(1, rows_begun, *entries) + 1)
    table = np.zeros(10 * states, np.int64)
    table[1 : len(entries)] = entries[1:]
    worth = [state % 2 for state in range(states)] if odd_states_fire else only_state_1(states)
    return Totals(states, weights, worth, lambda own, total: table[10 * own + total])


def _general_binary(text: str) -> Law:
    parts = _Parts(text, ["C", "N", "S", "B"])
    weights = {place: 1 << bit for bit, place in enumerate(_CLOCKWISE[parts.shape()])}
    states = parts.states("C")
    survival, birth = (_ones_in(parts.text(key, "")) for key in "SB")
    return Totals(states, weights, only_state_1(states), with_history(states, survival, birth))


def _ones_in(runs: str) -> list[int]:
    """The places of the ones in a string of bits such as `3ab2a`."""
    if not re.fullmatch(r"(?:[0-9]{0,3}[AB])*", runs):
        raise CalabError("S and B are followed by a and b, each perhaps after a count")
    bits = "".join(letter * int(count or 1) for count, letter in re.findall(r"([0-9]*)([AB])", runs))
    return [place for place, bit in enumerate(bits[:256]) if bit == "B"]


def _neumann_binary(text: str) -> Law:
    written = text.removesuffix(NO_WRAP)
    states = _number("the first digit", written[:1], 2, 4)
    if not re.fullmatch(f"[0-{states - 1}]{{0,{states**5}}}", written[1:]):
        raise CalabError(f"after the {states} come up to {states**5} digits, each below {states}")
    digits = np.array(list(map(int, written[1:].ljust(states**5, "0"))), np.uint8)
    if written != text:
        return MirroredNeumann(states, digits)
    weights = {place: states**power for power, place in enumerate(reversed([CENTRE, *_CLOCKWISE["N"]]))}

    def following(own: Numbers, total: Numbers) -> Numbers:
        return digits.take(total, mode="clip").astype(np.int64)  # with three states, no cell shows a 3

    return Totals(states, weights, range(states), following)


def _cyclic(text: str) -> Law:
    parts = _Parts(text.removesuffix(NO_WRAP), ["R", "T", "C", "N", "GH"], separator="/")
    places = _within(parts.number("R", 1, MOST_RANGE), parts.shape())
    threshold = parts.number("T", 1, 999)
    states = parts.number("C", 2, 255)
    if not parts.has("GH"):
        return Cyclic(states, places, threshold, excitable=False, sees_edges=text.endswith(NO_WRAP))
    births = range(threshold, len(places) + 1)
    as_totals = Totals(states, dict.fromkeys(places, 1), only_state_1(states), with_history(states, (), births))
    return as_totals if states <= 129 else Cyclic(states, places, threshold, excitable=True, sees_edges=False)


def _within(reach: int, shape: str) -> list[Place]:
    square = [(dx, dy) for dy, dx in product(range(-reach, reach + 1), repeat=2) if dx or dy]
    return [(dx, dy) for dx, dy in square if shape == "M" or abs(dx) + abs(dy) <= reach]


def _margolus(text: str) -> Law:
    if text.startswith("MS,D"):
        words = text.removeprefix("MS,D").removesuffix(";").split(";")
        words += [""] * (16 - len(words))
        words = [word or str(block) for block, word in enumerate(words)]
    else:
        words = text.removeprefix("M").split(",")
    if len(words) != 16:
        raise CalabError(f"it says what each of the 16 blocks becomes, and here are {len(words)}")
    return margolus.Margolus(margolus.STATES, [_number("a block", word, 0, 15) for word in words])


def _binary_line(text: str) -> Law:
    parts = _Parts(text, ["R", "W", "H"])
    reach = parts.number("R", 1, 4)
    cases = 1 << 2 * reach + 1
    if not re.fullmatch(r"[0-9A-F]+", digits := parts.text("W")) or int(digits, 16) >> cases:
        raise CalabError(f"with R{reach}, W is followed by up to {cases // 4} hexadecimal digits")
    number = int(digits, 16)
    ones = [case for case in range(cases) if number >> case & 1]
    weights = {(dx, 0): 1 << reach - dx for dx in range(-reach, reach + 1)}
    return Totals(2, weights, only_state_1(2), with_history(2, ones, ones), one_dimensional=True)


def _totalistic_line(text: str) -> Law:
    parts = _Parts(text, ["R", "C", "M", "S", "B"])
    reach = parts.number("R", 1, MOST_RANGE)
    weights = {(dx, 0): 1 for dx in range(-reach, reach + 1)} | {CENTRE: parts.number("M", 0, 1)}
    states = parts.states("C")
    following = with_history(states, parts.numbers("S"), parts.numbers("B"))
    return Totals(states, weights, only_state_1(states), following, one_dimensional=True)


class Game(NamedTuple):
    name: str
    read: Callable[[str], Law]
    """From a rule in capitals, with no spaces."""
    example: str
    sign: str | None = None
    """How a rule begins that can only be of this game."""
    mixed_soup: bool = False
    """Whether a soup needs all of the states to be of any interest."""


GAMES = [
    Game("Vote for Life", _vote, "Vote for Life 46789"),
    Game(
        "Weighted Life",
        _weighted_life,
        "NW3,NN2,NE3,WW2,ME0,EE2,SW3,SS2,SE3,HI0,RS3,RS5,RB4",
        sign=r"(NW|NN|NE|WW|ME|EE|SW|SS|SE|HI|RS|RB)-?\d+,",
    ),
    Game(
        "Weighted Generations",
        _weighted_generations,
        "WeightedGen,C4,SW0;2;1;0,PW1;1;1;1;1;1;1;1,RS6;7;8,RB4",
        sign="WEIGHTEDGEN,",
    ),
    Game("Rules table", _rules_table, "1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1", sign=r"[12],[01],[01](,\d+){3}"),
    Game("General binary", _general_binary, "C0,NN,S3babbabbabba3b,B7ab3aba3b", sign=r"C\d+,N[A-Z],"),
    Game("Neumann binary", _neumann_binary, "201101001100101101001011001101001", sign=r"[234]\d{32}", mixed_soup=True),
    Game("Cyclic CA", _cyclic, "R1/T3/C3/NM", sign=r"R\d+/T\d", mixed_soup=True),
    Game("Margolus", _margolus, "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", sign=r"MS,D|M\d+,"),
    Game("1-D binary", _binary_line, "R2,W1C2A4798", sign=r"R\d+,W"),
    Game("1-D totalistic", _totalistic_line, "R2,C10,M1,S0,S1,B0,B3", sign=r"R\d+,C\d+,M[01](,[SB]\d+)+$"),
]


class Parsed(NamedTuple):
    name: str
    game: Game
    law: Law


def recognises(text: str) -> bool:
    """Whether it is meant as a rule of one of the games, though it may still be wrong."""
    return _game_of(text) is not None


def parse(text: str) -> Parsed:
    if len(text) > MOST_CHARACTERS:
        raise CalabError(f"a rule of MCell's has at most {MOST_CHARACTERS:,} characters")
    found = _game_of(text)
    assert found
    game, rule = found
    try:
        law = game.read(rule.upper())
    except CalabError as error:
        raise CalabError(f"this is no rule of {game.name}, such as {game.example}: {error.cause}") from None
    return Parsed(rule if _is_signed(game, rule) else f"{game.name} {rule}".strip(), game, law)


def _game_of(text: str) -> tuple[Game, str] | None:
    """With the rule, less its spaces and the game's name."""
    rule = "".join(text.split())
    if re.search(r"\.[a-z]+\d?$", rule, re.I):  # a file's name
        return None
    for game in GAMES:
        if text.strip().lower().startswith(game.name.lower() + " "):
            return game, rule[len(game.name.replace(" ", "")) :]
    return next(((game, rule) for game in GAMES if _is_signed(game, rule)), None)


def _is_signed(game: Game, rule: str) -> bool:
    return bool(game.sign and re.match(game.sign, rule, re.I))
