"""Decision trees: a rule of many states, as one lookup for each cell that it sees."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.compass import COMPASS
from calab.engine.automaton import Cells
from calab.engine.decision_tree import DecisionTree
from calab.engine.neighbourhood import Field, Neighbourhood, Tap
from calab.errors import CalabError
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.compiling import compiled
from calab.evaluators.workspace import Workspace
from calab.worldtypes.neighbourhoods import MOST_BITS

MOST_ENTRIES = 50_000_000
KEEP = -1
"""As a transition's result: the cell's own state."""

PLACES = COMPASS | {"self": (0, 0)}


class Tree(NamedTuple):
    """levels[i][node, state of cell order[i]] is a node of the next level or, in the last, the new state."""

    order: Sequence[str]
    levels: Sequence[NDArray[np.int32]]

    @property
    def states(self) -> int:
        return int(self.levels[0].shape[1])

    def outcome(self, states: Sequence[Any]) -> Any:
        node = 0
        for level, state in zip(self.levels, states, strict=True):
            node = level[node, state]
        return node


class Transition(NamedTuple):
    allowed: tuple[int, ...]
    """For each cell of the tree's order, a bit for each state that matches."""
    result: int


def from_transitions(order: Sequence[str], states: int, transitions: Sequence[Transition]) -> Tree:
    """The first transition that matches wins, and with none the cell stays. `order` ends with "self".

    A node is the set of transitions that still match, as the bits of an int.
    """
    everything = (1 << states) - 1
    transitions = [*transitions, Transition((everything,) * len(order), KEEP)]

    def chosen(flags: Sequence[int]) -> int:
        """The transitions that are flagged, as a node."""
        return int.from_bytes(np.packbits(np.array(flags, bool), bitorder="little").tobytes(), "little")

    nodes = {(1 << len(transitions)) - 1: 0}
    levels = []
    for depth in range(len(order)):
        matching = [chosen([each.allowed[depth] >> state & 1 for each in transitions]) for state in range(states)]
        # Whatever follows a transition that is now sure to match can never win.
        sure = chosen([all(allowed == everything for allowed in each.allowed[depth + 1 :]) for each in transitions])
        kinds = list(dict.fromkeys(matching))
        children: dict[int, int] = {}
        rows = []
        for node in nodes:
            for kind in kinds:
                left = node & kind
                first_sure = left & sure & -(left & sure)  # the lowest bit
                rows.append(children.setdefault(left & (2 * first_sure - 1), len(children)))
            if len(children) * max(states, len(transitions) // 64) > MOST_ENTRIES // 10:
                raise CalabError("this table is too intricate: its decision tree would be past the limit")
        levels.append(np.array(rows, np.int32).reshape(len(nodes), -1)[:, [kinds.index(each) for each in matching]])
        nodes = children
    results = np.array([transitions[node.bit_length() - 1].result for node in nodes], np.int32)[levels[-1]]
    levels[-1] = np.where(results == KEEP, np.arange(states, dtype=np.int32), results)
    return merged(Tree(order, levels))


def merged(tree: Tree) -> Tree:
    """The same, with equal nodes made one."""
    levels = list(tree.levels)
    for depth in range(len(levels) - 1, 0, -1):
        levels[depth], numbers = np.unique(levels[depth], axis=0, return_inverse=True)
        levels[depth - 1] = numbers.ravel().astype(np.int32)[levels[depth - 1]]
    return Tree(tree.order, levels)


def as_table(tree: Tree) -> tuple[Neighbourhood, bytes, tuple[int, ...]] | None:
    """A neighbourhood, its table, and each state's byte, if an index can hold what the rule sees.

    States that no cell can tell apart in a neighbour get the same low bits, and neighbours show only those.
    """
    around = {name: level for name, level in zip(tree.order, tree.levels, strict=True) if name != "self"}
    seen = [name for name, level in around.items() if (level != level[:, :1]).any()]
    looks = [column.tobytes() for column in np.vstack(list(around.values())).T]
    kinds = list(dict.fromkeys(looks))
    low = max(1, (len(kinds) - 1).bit_length())
    states = tuple(kinds.index(look) | looks[:state].count(look) << low for state, look in enumerate(looks))
    own = max(1, max(states).bit_length())
    if own > 8 or own + low * len(seen) > MOST_BITS:
        return None
    fields = [Field("oldstate", Tap(bits=own)), *(Field(name, Tap(*COMPASS[name], low)) for name in seen)]
    neighbourhood = Neighbourhood(tuple(fields))
    state_of = np.zeros(256, np.uint8)  # a byte that is no state counts as 0
    state_of[list(states)] = range(len(states))
    index = np.arange(1 << max(16, neighbourhood.bits))
    values = {field.name: state_of[index >> shift & (1 << field.bits) - 1] for field, shift in neighbourhood.layout}
    results = tree.outcome([values.get("oldstate" if name == "self" else name, 0) for name in tree.order])
    return neighbourhood, np.array(states, np.uint8)[results].tobytes(), states


class TreeEvaluator(Evaluator):
    """For a tree that no table can hold."""

    name = "decision_tree"
    needs = Need.NOTHING
    any_edges = True

    def __init__(self, tree: Tree) -> None:
        emptiness_stays = tree.outcome([0] * len(tree.order)) == 0
        self.reach = 1 if emptiness_stays else None
        self._states = tree.states
        self.decision_tree = DecisionTree([PLACES[name] for name in tree.order], tree.levels)
        self._flat = self.decision_tree.flattened()
        self._corners = np.array(self.decision_tree.places) + 1

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        padded = work.space.padded(work.cells, 1, 1)
        if padded.max() >= self._states:  # a byte that is no state counts as 0
            padded[padded >= self._states] = 0
        _walk(padded, work.cells, self._flat, self._corners)
        return 1


@compiled(checked=False)
def _walk(padded: Cells, cells: Cells, flat: NDArray[np.uint32], corners: NDArray[np.int64]) -> None:
    """A row goes down the tree together, so that its loads do not wait for each other."""
    height, width = cells.shape
    nodes = np.empty(width, np.uint32)
    for y in range(height):
        nodes[:] = 0
        for level in range(len(corners)):
            seen = padded[y + corners[level, 1], corners[level, 0] :]
            for x in range(width):
                nodes[x] = flat[nodes[x] + seen[x]]
        for x in range(width):
            cells[y, x] = nodes[x]
