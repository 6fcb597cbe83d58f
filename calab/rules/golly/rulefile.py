"""Golly's `.rule` files: @TABLE or @TREE, @COLORS, and calab's own @ALIVE, which Golly ignores."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

import numpy as np

from calab.errors import CalabError, in_file, unknown
from calab.formats.records import Palette
from calab.rules.golly.notation import NEIGHBOURS
from calab.rules.golly.trees import Transition, Tree, from_transitions, merged

MOST_TRANSITIONS = 300_000
"""After bound variables and symmetries are written out."""

Lines = Sequence[tuple[int, str]]
Variables = dict[str, tuple[int, ...]]
"""The states of each, in the order in which they were declared."""

_RINGS = {
    "Moore": NEIGHBOURS[""],
    "vonNeumann": NEIGHBOURS["V"],
    "hexagonal": NEIGHBOURS["H"],
    "oneDimensional": ("w", "e"),
}
_TREE_ORDERS = {4: ("n", "w", "e", "s", "self"), 8: ("nw", "ne", "sw", "se", "n", "w", "e", "s", "self")}


class RuleFile(NamedTuple):
    name: str
    description: str
    sections: dict[str, Lines]
    """The lines that are not blank, numbered and without comments. Of two sections alike, the first counts."""


def read(text: str) -> RuleFile:
    sections: dict[str, list[tuple[int, str]]] = {}
    current, name = list[tuple[int, str]](), None
    for number, line in enumerate(text.split("\n"), 1):
        if heading := re.match(r"\s*@([A-Za-z]+)\b(.*)", line):
            current = []
            sections.setdefault(heading[1].upper(), current)
            name, line = (
                name or (heading[1].upper() == "RULE" and heading[2].strip()),
                "" if heading[1].upper() == "RULE" else heading[2],
            )
        if line := line.partition("#")[0].strip():
            current.append((number, line))
    if not name:
        raise CalabError("a .rule file begins with @RULE and its name", line=1)
    return RuleFile(name, "\n".join(line for _, line in sections["RULE"]), dict(sections))


def tree_of(file: RuleFile) -> Tree:
    for title, lines in file.sections.items():
        if title in ("TABLE", "TREE"):
            return _table(lines) if title == "TABLE" else _tree(lines)
    raise CalabError("it has neither a @TABLE nor a @TREE section")


def alive_of(file: RuleFile, states: int) -> list[int] | None:
    return (
        [state for number, line in file.sections["ALIVE"] for state in _numbers(line, states, number)]
        if "ALIVE" in file.sections
        else None
    )


def coloured(file: RuleFile, palette: Palette, states: int) -> Palette:
    for _, line in file.sections.get("COLORS", []):
        numbers = [min(int(each), 255) for each in re.findall(r"\d{1,9}", re.split(r"[^\d\s,]", line)[0])]
        if len(numbers) >= 6:
            palette[1:states] = np.linspace(numbers[:3], numbers[3:6], states - 1).round()
        elif len(numbers) >= 4 and numbers[0] < states:
            palette[numbers[0]] = numbers[1:4]
    return palette


def _numbers(text: str, limit: int, line: int) -> list[int]:
    words = text.replace(",", " ").split()
    if wrong := [word for word in words if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) >= limit]:
        raise CalabError(f"expected a number below {limit:,}, not '{wrong[0][:20]}'", line=line)
    return list(map(int, words))


def _header(lines: Lines, *names: str) -> tuple[dict[str, tuple[int, str]], Lines]:
    """The named values with their lines, and the other lines."""
    found, rest = {}, []
    for number, line in lines:
        match = re.match(r"(\w+)\s*[:=]\s*(.*)", line)
        if match and (name := match[1].lower().replace("bour", "bor")) in names:
            found[name] = number, match[2]
        else:
            rest.append((number, line))
    if missing := [name for name in names if name not in found]:
        raise CalabError(f"this section does not give its {missing[0]}", line=lines[0][0] if lines else None)
    return found, rest


def _state_count(line: int, text: str) -> int:
    if len(numbers := _numbers(text, 257, line)) != 1 or numbers[0] < 2:
        raise CalabError("a rule has 2 to 256 states", line=line)
    return numbers[0]


def _tree(lines: Lines) -> Tree:
    header, rest = _header(lines, "num_states", "num_neighbors", "num_nodes")
    states = _state_count(*header["num_states"])
    if not (order := _TREE_ORDERS.get({"4": 4, "8": 8}.get(header["num_neighbors"][1], 0))):
        raise CalabError("num_neighbors is 4 or 8", line=header["num_neighbors"][0])
    levels: list[list[list[int]]] = [[] for _ in order]
    places: list[tuple[int, int]] = []  # each node's depth, and its number within that level
    for number, line in rest:
        depth, *children = _numbers(line, 10**9, number) or [0]
        if not 1 <= depth <= len(order) or len(children) != states:
            raise CalabError(f"a node is its depth, from 1 to {len(order)}, and {states} children", line=number)
        if any(
            child >= states if depth == 1 else child >= len(places) or places[child][0] != depth - 1
            for child in children
        ):
            raise CalabError("a child is neither a state nor an earlier node of the depth below", line=number)
        places.append((depth, len(levels[-depth])))
        levels[-depth].append(children if depth == 1 else [places[child][1] for child in children])
    if str(len(places)) != header["num_nodes"][1] or not places or places[-1][0] != len(order):
        raise CalabError(
            f"the tree has {len(places)} nodes, or does not end with its root", line=header["num_nodes"][0]
        )
    return merged(Tree(order, [np.array(level, np.int32) for level in (levels[0][-1:], *levels[1:])]))


def _table(lines: Lines) -> Tree:
    header, rest = _header(lines, "n_states", "neighborhood", "symmetries")
    states = _state_count(*header["n_states"])
    line, shape = header["neighborhood"]
    if not (ring := next((ring for name, ring in _RINGS.items() if name.lower() == shape.lower()), None)):
        raise CalabError(unknown("neighborhood", shape, _RINGS), line=line)
    with in_file(None, header["symmetries"][0]):
        images = _symmetries(header["symmetries"][1].lower(), len(ring))
    variables: Variables = {}
    transitions: dict[Transition, None] = {}
    for number, text in rest:
        with in_file(None, number):
            if declared := re.fullmatch(r"var\s+([^\s=]+)\s*=?\s*\{?([^{}]*)\}?", text):
                members = (_states_of(word, variables, states) for word in declared[2].replace(",", " ").split())
                variables[declared[1]] = tuple(dict.fromkeys(chain.from_iterable(members)))
                continue
            words = list(text) if text.isdigit() else text.replace(",", " ").split()
            if len(words) != len(ring) + 2:
                raise CalabError(f"a transition has {len(ring) + 2} entries here, and this has {len(words)}")
            for own, *around, result in _bindings(words, variables, states):
                for image in images(tuple(around)):
                    transitions[Transition((*image, own), result.bit_length() - 1)] = None
                if len(transitions) > MOST_TRANSITIONS:
                    raise CalabError(f"the table is past the limit of {MOST_TRANSITIONS:,} transitions")
    return from_transitions((*ring, "self"), states, list(transitions))


def _states_of(word: str, variables: Variables, states: int) -> tuple[int, ...]:
    if word in variables:
        return variables[word]
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise CalabError(unknown("variable", word, variables, "Declare it with var first."))
    if int(word) >= states:
        raise CalabError(f"there is no state {word}: n_states is {states}")
    return (int(word),)


def _bindings(words: list[str], variables: Variables, states: int) -> Iterator[list[int]]:
    """A variable that stands more than once in a transition is the same state throughout.

    The first match wins, so under a symmetry the order counts. It is Golly's: values go as they were declared, and the
    variable that is first in the alphabet changes fastest.
    """
    sets = [sum(1 << state for state in _states_of(word, variables, states)) for word in words]
    if words[-1] in variables and words[-1] not in words[:-1] and sets[-1].bit_count() != 1:
        raise CalabError(f"the result {words[-1]} must be among the inputs too")
    bound = sorted({word for word in words if word in variables and words.count(word) > 1}, reverse=True)
    if prod(len(variables[word]) for word in bound) > MOST_TRANSITIONS:
        raise CalabError(f"this line is past the limit of {MOST_TRANSITIONS:,} transitions")
    for values in product(*(variables[word] for word in bound)):
        chosen = dict(zip(bound, values, strict=True))
        yield [1 << chosen[word] if word in chosen else each for word, each in zip(words, sets, strict=True)]


def _symmetries(name: str, size: int) -> Callable[[tuple[int, ...]], Iterable[tuple[int, ...]]]:
    """A function from a ring of neighbours to its images."""
    if name == "permute":
        return _permutations
    counts = {8: (4, 8), 4: (4,), 6: (2, 3, 6), 2: ()}[size]
    known = {"none": (1, False), "reflect_horizontal": (1, True), "reflect": (1, True)}
    known |= {
        f"rotate{count}{'reflect' * mirrored}": (count, mirrored) for count in counts for mirrored in (False, True)
    }
    if name not in known:
        raise CalabError(unknown("symmetry for this neighborhood", name, [*known, "permute"]))
    count, mirrored = known[name]
    orders = [[(place + turn) % size for place in range(size)] for turn in range(0, size, size // count)]
    # A ring begins at north, which a mirror leaves in place. The line of two has no north.
    orders += [
        [order[-place % size if size > 2 else 1 - place] for place in range(size)] for order in orders
    ] * mirrored
    return lambda ring: (tuple(ring[place] for place in order) for order in orders)


def _permutations(items: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Each distinct order once."""
    if not items:
        yield ()
    for first in dict.fromkeys(items):
        place = items.index(first)
        for rest in _permutations(items[:place] + items[place + 1 :]):
            yield first, *rest
