"""Decision trees: a rule of many states, as one lookup for each cell that it sees."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.compass import COMPASS
from calab.engine.decider import Decider
from calab.engine.decision_tree import DecisionTree
from calab.engine.matcher import Matcher
from calab.engine.neighbourhood import Field, Neighbourhood, Tap
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.workspace import Workspace
from calab.worldtypes.neighbourhoods import MOST_BITS

MOST_STEPS = 300_000
"""In making a tree of transitions: about a fifth of a second."""

Summaries = NDArray[Any]
"""Of whole numbers."""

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


def from_transitions(
    order: Sequence[str], sets: NDArray[np.bool_], allowed: NDArray[np.int32], results: NDArray[np.int32]
) -> Tree | None:
    """None if it would take long. The arguments are as a `Matcher` has them.

    A node is the set of transitions that still match, as the bits of an int.
    """
    states = sets.shape[1]
    budget = MOST_STEPS
    if len(np.unique(sets[np.unique(allowed[:, :-1])].T, axis=0)) ** (len(order) - 1) <= 1 << 16:
        budget *= 10  # it may well give a table, which is worth the wait
    step_cost = 1 + len(results) / 10_000

    def chosen(flags: NDArray[np.bool_]) -> int:
        """The transitions that are flagged, as a node. After them comes one that matches anything."""
        return int.from_bytes(np.packbits(np.append(flags, True), bitorder="little").tobytes(), "little")

    allows_all = np.asarray(sets.all(axis=1))[allowed]
    nodes = {(2 << len(results)) - 1: 0}
    levels = []
    for depth in range(len(order)):
        matching = [chosen(members[allowed[:, depth]]) for members in sets.T]
        # Whatever follows a transition that is now sure to match can never win.
        sure = chosen(np.asarray(allows_all[:, depth + 1 :].all(axis=1)))
        kinds = list(dict.fromkeys(matching))
        budget -= int(len(nodes) * max(len(kinds) * step_cost, states / 10))
        if budget < 0:
            return None
        children: dict[int, int] = {}
        rows = []
        for node in nodes:
            for kind in kinds:
                left = node & kind
                first_sure = left & sure & -(left & sure)  # the lowest bit
                rows.append(children.setdefault(left & (2 * first_sure - 1), len(children)))
        levels.append(np.array(rows, np.int32).reshape(len(nodes), -1)[:, [kinds.index(each) for each in matching]])
        nodes = children
    winners = np.array([node.bit_length() - 1 for node in nodes])[levels[-1]]
    levels[-1] = np.where(winners < len(results), np.append(results, 0)[winners], np.arange(states)).astype(np.int32)
    return merged(Tree(order, levels))


def folded(
    order: Sequence[str],
    states: int,
    add: Callable[[Summaries, str, Summaries], Summaries],
    result: Callable[[Summaries, Summaries], Summaries],
) -> Tree:
    """For a rule that needs only a summary of its neighbours, in the bits of a number that starts as 0.

    `add` gives the summaries once a neighbour's states are taken in, and `result` the next states from the summaries
    and the cell's own states. Both are given a column and a row, for all pairs at once. The cell itself is asked last.
    """
    summaries = np.zeros((1, 1), np.int64)
    each_state = np.arange(states)
    levels = []
    for name in order:
        following = np.broadcast_to(add(summaries, name, each_state), (len(summaries), states))
        distinct, nodes = np.unique(following, return_inverse=True)
        levels.append(nodes.reshape(following.shape).astype(np.int32))
        summaries = distinct[:, None]
    levels.append(result(summaries, each_state).astype(np.int32))
    return merged(Tree((*order, "self"), levels))


def first_of(cases: list[tuple[Summaries, Summaries | int]], otherwise: Summaries) -> Summaries:
    """Each case is a condition and what then follows."""
    return np.select([when for when, _ in cases], [then for _, then in cases], otherwise)


def merged(tree: Tree) -> Tree:
    """The same, with equal nodes made one."""
    levels = list(tree.levels)
    for depth in range(len(levels) - 1, 0, -1):
        level = np.ascontiguousarray(levels[depth])  # whole rows as single items sort far quicker
        _, firsts, numbers = np.unique(level.view(f"V{level[0].nbytes}"), return_index=True, return_inverse=True)
        levels[depth] = level[firsts]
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
    """For a rule that no table can hold."""

    name = "decision_tree"
    needs = Need.NOTHING
    any_edges = True

    def __init__(self, law: Tree | Matcher) -> None:
        self.decider: Decider
        if isinstance(law, Tree):
            self.decider = DecisionTree([PLACES[name] for name in law.order], law.levels)
            emptiness_stays = law.outcome([0] * len(law.order)) == 0
        else:
            self.decider = law
            emptiness_stays = not law.results[law.sets[law.allowed, 0].all(axis=1)][:1].any()
        self.reach = 1 if emptiness_stays else None

    def prepare(self, work: Workspace) -> None:
        _ = self.decider.run, self.decider.lookups

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        self.decider.step(work.space, work.cells, work.generation, work.threads)
        return 1
