"""History, Super and Investigator: a rule of two states, with more for marking patterns and for meddling with them.

Their states are numbered as in Golly. Under History and Super the odd ones are alive.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.compass import COMPASS
from calab.engine.neighbourhood import Field, Neighbourhood, Sum, Tap
from calab.errors import CalabError
from calab.rules.golly import trees
from calab.rules.golly.notation import BIT, LifeLike
from calab.rules.golly.trees import Summaries, Tree

WALL = 6
HISTORY_BYTES = (0, 1, 4, 5, 8, 9, 2)
"""Plane 0 is life and plane 1 a wall, which is all that a neighbour need see."""

Colour = tuple[int, int, int]


class Family(NamedTuple):
    states: dict[str, Colour]
    """The name and colour of each, in order."""
    alive: tuple[int, ...]
    tree: Callable[[LifeLike], Tree] | None
    """None for History, which is a table."""


def without_b0(base: LifeLike, family: str) -> LifeLike:
    """Under B0, space stays alive or flashes. If it stays, the states are those of the holes in it, as in Golly."""
    if base.states != 2:
        raise CalabError(f"{family} goes after a rule of two states, and {base.name} has {base.states}")
    if not base.fires[0]:
        return base
    if not base.fires[-1]:
        raise CalabError(f"{family} cannot go after {base.name}, under which empty space flashes")
    return base._replace(fires=~base.fires[::-1])


def history_table(base: LifeLike) -> tuple[Neighbourhood, bytes]:
    places = [COMPASS[name] for name in base.neighbours]
    walls = Field("walls", Sum(tuple(Tap(*place, plane=1) for place in places)))
    living = [Field(name, Tap(*COMPASS[name])) for name in base.neighbours]
    neighbourhood = Neighbourhood((Field("oldstate", Tap(bits=4)), walls, *living))
    index = np.arange(1 << 16)
    seen = {field.name: index >> shift & (1 << field.bits) - 1 for field, shift in neighbourhood.layout}
    state_of = np.zeros(16, int)
    state_of[list(HISTORY_BYTES)] = range(len(HISTORY_BYTES))
    own = state_of[seen["oldstate"]]
    fires = base.fires[own % 2 * BIT["self"] + sum(seen[name] * BIT[name] for name in base.neighbours)]
    lives = fires & ((own % 2 == 0) | (seen["walls"] == 0))
    following = np.where(lives, np.take(_ALIVE_NEXT, own), np.take(_DEAD_NEXT, own))
    return neighbourhood, np.array(HISTORY_BYTES, np.uint8)[following].tobytes()


class _Verdicts:
    """Whether the base rule fires, as the node that a cell has reached in a small tree of its own."""

    def __init__(self, base: LifeLike) -> None:
        def add(around: Summaries, name: str, states: Summaries) -> Summaries:
            return around | np.where(states, BIT[name], 0)

        tree = trees.folded(base.neighbours, 2, add, lambda around, own: base.fires[add(around, "self", own)])
        self._levels = dict(zip(tree.order, tree.levels, strict=True))

    def after(self, nodes: Summaries, name: str, alive: Summaries) -> Summaries:
        """A node fits in a byte. After "self" it is 1 if the rule fires, and else 0."""
        return np.asarray(self._levels[name][nodes & 255, alive.astype(int)], np.int64)


# Super

_ALIVE_NEXT = [1, 1, 1, 3, 3, 5, 6, 7, 7, 9, 1, 11, 1, 13, 1, 15, 1, 17, 1, 19, 1, 21, 1, 23, 1, 25]
"""Where that is 1 for a dead cell, its parents choose its colour."""
_DEAD_NEXT = [0, 2, 2, 4, 4, 4, 6, 8, 8, 10, 10, 12, 12, 0, 0, 0, 16, 0, 18, 0, 20, 0, 22, 0, 24, 0]
_WIPED_BY_WALLS = [7, 8, *range(13, 26)]
_NO_TRAIL = frozenset(range(13, 26, 2))
_LABELS = [WALL, 14, 18, 20, 22]
"""The dead states that a cell heeds in a neighbour."""


def _colour_of(parents: frozenset[int]) -> int:
    """Of a newborn cell, from the states of the living ones around it."""
    if parents - {7} in ({9}, {11}):
        return max(parents)
    if len(parents - {3}) == 1 and parents - {3} <= _NO_TRAIL:
        return max(parents)
    return 13 if parents and parents - {7} <= _NO_TRAIL else 1


@cache
def _parentages() -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each set of parents that can be told apart, that with one more in each state; and the colour of its child."""

    def standing_for(parents: frozenset[int]) -> frozenset[int]:
        if _colour_of(parents) == 1 and parents != {3}:
            return frozenset([1])
        return frozenset([7, 13]) if len(parents) > 1 and parents - {7} <= _NO_TRAIL else parents

    found: list[frozenset[int]] = [frozenset()]
    rows = []
    for parents in found:  # which grows meanwhile
        following = [standing_for(parents | {state}) if state % 2 else parents for state in range(26)]
        found += [each for each in dict.fromkeys(following) if each not in found]
        rows.append([found.index(each) for each in following])
    return np.array(rows), np.array([_colour_of(parents) for parents in found])


def _super_tree(base: LifeLike) -> Tree:
    """A summary has a byte each for the base rule's verdict, the parents, and the labels that have been seen."""
    verdicts = _Verdicts(base)
    with_parent, colours = _parentages()

    def add(around: Summaries, name: str, states: Summaries) -> Summaries:
        labels = around >> 16 | sum(np.where(states == label, 1 << bit, 0) for bit, label in enumerate(_LABELS))
        labels = np.where(labels & 1, 1, labels)  # beside a wall, no other label matters
        parents = with_parent[around >> 8 & 255, states]
        return np.asarray(verdicts.after(around, name, states % 2) | parents << 8 | labels << 16)

    def result(around: Summaries, own: Summaries) -> Summaries:
        sees = {label: around >> 16 + bit & 1 == 1 for bit, label in enumerate(_LABELS)}
        parents = around >> 8 & 255
        is_alive = own % 2 == 1
        lives = (verdicts.after(around, "self", is_alive) == 1) & ~(is_alive & sees[WALL])
        cases: list[tuple[Summaries, Summaries | int]] = [
            (sees[WALL] & np.isin(own, _WIPED_BY_WALLS), 0),
            (lives & ~is_alive & (np.take(_ALIVE_NEXT, own) == 1), colours[parents]),
            (lives, np.take(_ALIVE_NEXT, own)),
            ((own == 16) & ((parents > 0) | sees[14]), 14),
            ((own == 18) & sees[22], 22),
            ((own == 20) & sees[18], 18),
            ((own == 22) & sees[20], 20),
            ((own == 24) & ((parents > 0) | sees[14] | sees[18]), 18),
        ]
        return trees.first_of(cases, np.take(_DEAD_NEXT, own))

    return trees.folded(base.neighbours, 26, add, result)


# Investigator

_ON_FOR_BIRTHS = [1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19]
_ON_FOR_SURVIVAL = [1, 2, 4, 6, 8, 10, 12, 15, 16, 18, 20]
_KILLERS = [2, 3, 6, 7, 14, 16]
_EGGS = [8, 9, 12, 13, 14]
_CATALYSTS = [15, 16]
"""Beside one, a birth needs a neighbour in state 1."""
_TOGGLED = [0, 1, 2, 3, 4, 5, 7, 6, 8, 9, 11, 10, 13, 12, 14, 15, 16, 17, 18, 20, 19]


def _investigator_tree(base: LifeLike) -> Tree:
    """A summary has a byte each for the verdicts on birth and on survival, and a bit for each kind that is seen."""
    births = _Verdicts(base._replace(fires=base.fires[np.arange(512) & ~BIT["self"]]))
    survivals = _Verdicts(base._replace(fires=base.fires[np.arange(512) | BIT["self"]]))
    kinds = _KILLERS, _EGGS, _CATALYSTS, [1]

    def add(around: Summaries, name: str, states: Summaries) -> Summaries:
        birth = births.after(around, name, np.isin(states, _ON_FOR_BIRTHS))
        survival = survivals.after(around >> 8, name, np.isin(states, _ON_FOR_SURVIVAL))
        seen = around >> 16 | sum(np.isin(states, kind) << bit for bit, kind in enumerate(kinds))
        return np.asarray(birth | survival << 8 | seen << 16)

    def result(around: Summaries, own: Summaries) -> Summaries:
        killer, egg, catalyst, parent = (around >> 16 + bit & 1 for bit in range(len(kinds)))
        born = egg | births.after(around, "self", own == 1) & (parent | ~catalyst)
        survives = survivals.after(around >> 8, "self", own == 1) & ~killer
        return trees.first_of([(own == 0, born), (own == 1, survives)], np.take(_TOGGLED, own))

    return trees.folded(base.neighbours, 21, add, result)


_HISTORY = {
    "off": (0, 0, 0),
    "on": (90, 230, 110),
    "once on": (30, 40, 130),
    "marked, on": (225, 245, 225),
    "marked, off": (220, 50, 50),
    "on from the start": (245, 225, 70),
    "wall": (110, 110, 110),
}
_SUPER = _HISTORY | {
    "end of trails, on": (255, 110, 185),
    "end of trails, off": (130, 50, 160),
    "on, second trail": (120, 200, 250),
    "second trail": (70, 90, 130),
    "on, third trail": (70, 225, 205),
    "third trail": (20, 100, 105),
    "on, no trail 1": (255, 255, 255),
    "vanishing label": (250, 100, 70),
    "on, no trail 2": (250, 140, 120),
    "removable label": (205, 120, 130),
    "on, no trail 3": (255, 165, 30),
    "cycling label 1": (235, 215, 175),
    "on, no trail 4": (30, 245, 250),
    "cycling label 2": (185, 185, 190),
    "on, no trail 5": (175, 235, 60),
    "cycling label 3": (250, 185, 195),
    "on, no trail 6": (20, 255, 130),
    "hidden label": (16, 16, 20),
    "on, no trail 7": (250, 30, 130),
}
_INVESTIGATOR = {
    "off": (0, 0, 0),
    "on": (90, 230, 110),
    "killer, on": (40, 230, 240),
    "killer, off": (220, 50, 50),
    "always on": (255, 255, 255),
    "always off": (70, 70, 70),
    "blinking killer, on": (235, 60, 235),
    "blinking killer, off": (90, 25, 105),
    "egg, on": (250, 240, 70),
    "egg, off": (190, 150, 30),
    "blinking, on": (45, 160, 70),
    "blinking, off": (20, 80, 35),
    "blinking egg, on": (255, 150, 40),
    "blinking egg, off": (150, 80, 15),
    "inverter": (50, 80, 245),
    "catalyst": (195, 195, 200),
    "killing catalyst": (130, 130, 135),
    "on for births only": (250, 165, 200),
    "on for survival only": (135, 25, 95),
    "blinking, on for births": (95, 175, 180),
    "blinking, on for survival": (15, 95, 105),
}
FAMILIES = {
    "History": Family(_HISTORY, (1, 3, 5), None),
    "Super": Family(_SUPER, tuple(range(1, 26, 2)), _super_tree),
    "Investigator": Family(_INVESTIGATOR, (1,), _investigator_tree),
}
