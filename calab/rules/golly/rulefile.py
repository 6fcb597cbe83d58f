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
TREE_ORDERS = {
    "4": ("n", "w", "e", "s", "self"),
    "8": ("nw", "ne", "sw", "se", "n", "w", "e", "s", "self"),
}
"""For each num_neighbors, the cells that a tree asks about, from its root down."""
_ROTATIONS = {8: (4, 8), 4: (4,), 6: (2, 3, 6), 2: ()}
"""For each size of ring, the N of its rotateN symmetries."""


class RuleFile(NamedTuple):
    name: str
    description: str
    sections: dict[str, Lines]
    """The lines that are not blank, numbered and without comments. Of two sections alike, the first counts."""


def read(text: str) -> RuleFile:
    sections: dict[str, list[tuple[int, str]]] = {}
    current: list[tuple[int, str]] = []
    name = ""
    for number, line in enumerate(text.split("\n"), 1):
        if heading := re.match(r"\s*@([A-Za-z]+)\b(.*)", line):
            title = heading[1].upper()
            line = heading[2]
            current = []
            sections.setdefault(title, current)
            if title == "RULE":
                name = name or line.strip()
                continue
        if content := line.partition("#")[0].strip():
            current.append((number, content))
    if not name:
        raise CalabError("a .rule file begins with @RULE and its name", line=1)
    description = "\n".join(line for _, line in sections["RULE"])
    return RuleFile(name, description, dict(sections))


def tree_of(file: RuleFile) -> Tree:
    for title, lines in file.sections.items():
        if title == "TABLE":
            return _table(lines)
        if title == "TREE":
            return _tree(lines)
    raise CalabError("it has neither a @TABLE nor a @TREE section")


def alive_of(file: RuleFile, states: int) -> list[int] | None:
    if "ALIVE" not in file.sections:
        return None
    return [state for number, line in file.sections["ALIVE"] for state in _numbers(line, states, number)]


def coloured(file: RuleFile, palette: Palette, states: int) -> Palette:
    for _, line in file.sections.get("COLORS", []):
        before_words = re.split(r"[^\d\s,]", line)[0]
        numbers = [min(int(digits), 255) for digits in re.findall(r"\d{1,9}", before_words)]
        if len(numbers) >= 6:  # the two ends of a gradient
            palette[1:states] = np.linspace(numbers[:3], numbers[3:6], states - 1).round()
        elif len(numbers) >= 4 and numbers[0] < states:  # a state and its colour
            palette[numbers[0]] = numbers[1:4]
    return palette


def _numbers(text: str, limit: int, line: int) -> list[int]:
    words = text.replace(",", " ").split()
    for word in words:
        if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) >= limit:
            raise CalabError(f"expected a number below {limit:,}, not '{word[:20]}'", line=line)
    return list(map(int, words))


def _header(lines: Lines, *names: str) -> tuple[dict[str, tuple[int, str]], Lines]:
    """The named values with their lines, and the other lines."""
    found = {}
    rest = []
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
    numbers = _numbers(text, 257, line)
    if len(numbers) != 1 or numbers[0] < 2:
        raise CalabError("a rule has 2 to 256 states", line=line)
    return numbers[0]


def _tree(lines: Lines) -> Tree:
    header, rest = _header(lines, "num_states", "num_neighbors", "num_nodes")
    states = _state_count(*header["num_states"])
    line, neighbours = header["num_neighbors"]
    if neighbours not in TREE_ORDERS:
        raise CalabError("num_neighbors is 4 or 8", line=line)
    order = TREE_ORDERS[neighbours]

    levels: list[list[list[int]]] = [[] for _ in order]
    depths: list[int] = []
    places: list[int] = []  # each node's number within its level
    for number, text in rest:
        depth, *children = _numbers(text, 10**9, number) or [0]
        if not 1 <= depth <= len(order) or len(children) != states:
            raise CalabError(f"a node is its depth, from 1 to {len(order)}, and {states} children", line=number)
        if depth == 1:
            sound = all(child < states for child in children)
        else:
            sound = all(child < len(depths) and depths[child] == depth - 1 for child in children)
        if not sound:
            raise CalabError("a child is neither a state nor an earlier node of the depth below", line=number)
        level = levels[-depth]
        depths.append(depth)
        places.append(len(level))
        level.append(children if depth == 1 else [places[child] for child in children])

    line, promised = header["num_nodes"]
    if str(len(depths)) != promised or not depths or depths[-1] != len(order):
        raise CalabError(f"the tree has {len(depths)} nodes, or does not end with its root", line=line)
    root = levels[0][-1:]
    return merged(Tree(order, [np.array(level, np.int32) for level in (root, *levels[1:])]))


def _table(lines: Lines) -> Tree:
    header, rest = _header(lines, "n_states", "neighborhood", "symmetries")
    states = _state_count(*header["n_states"])
    ring = _ring(*header["neighborhood"])
    line, symmetry = header["symmetries"]
    with in_file(None, line):
        images = _symmetries(symmetry.lower(), len(ring))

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


def _ring(line: int, shape: str) -> Sequence[str]:
    for name, ring in _RINGS.items():
        if name.lower() == shape.lower():
            return ring
    raise CalabError(unknown("neighborhood", shape, _RINGS), line=line)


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
    masks = [sum(1 << state for state in _states_of(word, variables, states)) for word in words]
    *inputs, result = words
    if result in variables and result not in inputs and masks[-1].bit_count() != 1:
        raise CalabError(f"the result {result} must be among the inputs too")
    bound = sorted({word for word in words if word in variables and words.count(word) > 1}, reverse=True)
    if prod(len(variables[word]) for word in bound) > MOST_TRANSITIONS:
        raise CalabError(f"this line is past the limit of {MOST_TRANSITIONS:,} transitions")
    for values in product(*(variables[word] for word in bound)):
        chosen = dict(zip(bound, values, strict=True))
        yield [1 << chosen[word] if word in chosen else mask for word, mask in zip(words, masks, strict=True)]


def _symmetries(name: str, size: int) -> Callable[[tuple[int, ...]], Iterable[tuple[int, ...]]]:
    """A function from a ring of neighbours to its images."""
    if name == "permute":
        return _permutations
    known = {"none": (1, False), "reflect_horizontal": (1, True), "reflect": (1, True)}
    for count in _ROTATIONS[size]:
        known[f"rotate{count}"] = count, False
        known[f"rotate{count}reflect"] = count, True
    if name not in known:
        raise CalabError(unknown("symmetry for this neighborhood", name, [*known, "permute"]))
    count, mirrored = known[name]
    orders = [[(place + turn) % size for place in range(size)] for turn in range(0, size, size // count)]
    if mirrored:
        # A ring begins at north, which a mirror leaves in place. The line of two has no north.
        mirror = [-place % size for place in range(size)] if size > 2 else [1, 0]
        orders += [[order[place] for place in mirror] for order in orders]
    return lambda ring: (tuple(ring[place] for place in order) for order in orders)


def _permutations(items: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Each distinct order once."""
    if not items:
        yield ()
    for first in dict.fromkeys(items):
        place = items.index(first)
        for rest in _permutations(items[:place] + items[place + 1 :]):
            yield first, *rest
