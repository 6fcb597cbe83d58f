"""A table's lines, written out for each value of their bound variables and for each of their symmetries."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from math import factorial, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.matcher import Matcher
from calab.errors import CalabError
from calab.rules.golly import trees
from calab.rules.golly.trees import PLACES, Tree

MOST_TRANSITIONS = 5_000_000
MOST_FOR_A_TREE = 300_000

Rows = NDArray[np.int32]
"""A transition in each: the sets of states that it allows for the neighbours and for the cell, and then its result."""
Orders = Sequence[Sequence[int]]


class Table(NamedTuple):
    ring: Sequence[str]
    sets: NDArray[np.bool_]
    """Indexed [set, state]. The first ones hold one state each, so a state's number is also its set's."""
    rows: Rows
    orders: Orders | None
    """The images of the ring under its symmetry. None stands for all of them."""


def refuse_past_the_limit(count: int) -> None:
    if count > MOST_TRANSITIONS:
        raise CalabError(f"written out, the table is past the limit of {MOST_TRANSITIONS:,} transitions")


def law_of(table: Table) -> Tree | Matcher:
    """A decision tree if there is a small one."""
    order = (*table.ring, "self")
    if table.orders:
        refuse_past_the_limit(len(table.rows) * len(table.orders))
        rows: Rows | None = _distinct(_images(table.rows, table.orders))
    else:
        rows = _in_every_order(_distinct(_sorted_rings(table.rows)))
    if rows is not None and (tree := _tree(order, table.sets, rows)):
        return tree
    if rows is None or not table.orders:
        rows = _for_sorted_neighbours(_distinct(_sorted_rings(table.rows)), table.sets)
    places = [PLACES[name] for name in order]
    return Matcher(places, table.sets, rows[:, :-1], rows[:, -1].astype(np.uint8), sorts=not table.orders)


def _tree(order: Sequence[str], sets: NDArray[np.bool_], rows: Rows) -> Tree | None:
    return trees.from_transitions(order, sets, rows[:, :-1], rows[:, -1]) if len(rows) <= MOST_FOR_A_TREE else None


def _images(rows: Rows, orders: Iterable[Sequence[int]]) -> Rows:
    """Those of a row follow each other."""
    return rows[:, [[*order, -2, -1] for order in orders]].reshape(-1, rows.shape[1])


def _distinct(rows: Rows) -> Rows:
    """Of those that match the same cells, only the first can ever win."""
    inputs = np.ascontiguousarray(rows[:, :-1])
    _, firsts = np.unique(inputs.view(f"V{inputs.itemsize * inputs.shape[1]}"), return_index=True)
    return rows[np.sort(firsts)]


def _sorted_rings(rows: Rows) -> Rows:
    return np.hstack([np.sort(rows[:, :-2]), rows[:, -2:]])


def _in_every_order(rows: Rows) -> Rows | None:
    """None if that would be too many for a tree."""
    total = 0
    repeats = []
    for ring in rows[:, :-2].tolist():
        repeats.append(tuple(Counter(ring).values()))
        total += factorial(len(ring)) // prod(map(factorial, repeats[-1]))
        if total > MOST_FOR_A_TREE:
            return None
    return np.vstack([rows[:0], *(row[_orders_of(each)] for row, each in zip(rows, repeats, strict=True))])


@cache
def _orders_of(repeats: tuple[int, ...]) -> NDArray[np.intp]:
    """The columns of each distinct image of a row, whose ring is runs of so many equal sets."""
    firsts = np.repeat(np.cumsum(repeats) - repeats, repeats).tolist()
    return np.array([[*order, -2, -1] for order in sorted(set(permutations(firsts)))])


def _for_sorted_neighbours(rows: Rows, sets: NDArray[np.bool_]) -> Rows:
    """Only those orders of each ring that can match rising states: far fewer than all, and often just one.

    The ring is filled place by place, with each set that is left in turn. The rest stay sorted, to show repeats.
    """
    size = rows.shape[1] - 2
    states = sets.shape[1]
    numbers = np.where(sets, np.arange(states, dtype=np.int16), np.int16(states))
    least_from = np.minimum.accumulate(numbers[:, ::-1], axis=1)[:, ::-1]
    highest = np.where(sets, numbers, -1).max(axis=1)
    floors = np.zeros(len(rows), np.int16)  # the lowest state that the last place can have had
    for place in range(size):
        left = rows[:, place:size]
        lowest = least_from[left, floors[:, None]]
        fits = lowest <= highest[left].min(axis=1, keepdims=True)
        fits[:, 1:] &= left[:, 1:] != left[:, :-1]
        refuse_past_the_limit(int(fits.sum()))
        parents, picks = np.nonzero(fits)
        orders = np.array(
            [[*range(place), pick, *np.delete(range(place, size + 2), pick - place)] for pick in range(place, size)],
            np.int8,
        )
        rows = np.take_along_axis(rows[parents], orders[picks], axis=1)
        floors = lowest[parents, picks]
    return rows
