"""Rules in which a cell adds up what it sees. Eight of MCell's games are of this kind.

    total = Σ weight of a place × worth of the state there          next state = following(own state, total)

A state's byte has its worth in the low planes, which are all that neighbours see. The planes above tell apart the
states of equal worth:

    worth   0  1  0  0  0            0  2  1  0  1
    byte    0  1  2  4  6            0  2  1  4  5
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calab.engine.neighbourhood import Field, Neighbourhood, Sum, Tap
from calab.errors import CalabError
from calab.evaluators.base import Evaluator
from calab.rules.golly import trees
from calab.rules.mcell.laws import Law, Numbers, Place, Table
from calab.worldtypes.neighbourhoods import MOST_BITS

CENTRE = (0, 0)
MOST_TOTALS = 50_000
"""That a decision tree tells apart."""
_MOST_SINGLE_BITS = 8
"""Up to here each neighbour gets a field, which leaves it to the circuit's synthesis to find the best sums."""

Following = Callable[[Numbers, Numbers], Numbers]
_NAMES = {place: name for name, place in trees.PLACES.items()}


@dataclass(frozen=True, eq=False)
class Totals(Law):
    weights: Mapping[Place, int]
    worth: Sequence[int]
    following: Following
    one_dimensional: bool = False

    @property
    def is_line(self) -> bool:
        return self.one_dimensional

    @property
    def suits_the_plane(self) -> bool:
        emptiness = self.worth[0] * sum(self.weights.values())
        return not self.is_line and not self.following(np.array([0]), np.array([emptiness]))[0]

    def table(self) -> Table | None:
        worth = list(self.worth)
        if worth[0] or min(worth) < 0:
            return None
        low = max(1, max(worth).bit_length())
        states = [value | worth[:state].count(value) << low for state, value in enumerate(worth)]
        if max(states) > 255:
            return None
        seen = self._fields(low)
        neighbourhood = Neighbourhood((Field("oldstate", Tap(bits=max(states).bit_length())), *seen))
        if neighbourhood.bits > MOST_BITS:
            return None

        def following(own: Numbers, fields: Mapping[str, Numbers]) -> Numbers:
            total = self._own_share(own)
            for field, weight in seen.items():
                total += weight * fields[field.name]
            return self.following(own, total)

        return Table.of(neighbourhood, states, following)

    def evaluator(self) -> Evaluator:
        """A decision tree, in which each node stands for the total of the neighbours that have been asked."""
        if self.is_line:
            raise CalabError(f"a 1-D rule has at most 129 states, not {self.states}")
        totals = np.zeros(1, np.int64)
        levels = []
        for weight in self._around.values():
            reached = totals[:, None] + weight * np.array(self.worth)
            totals, nodes = np.unique(reached, return_inverse=True)
            levels.append(nodes.reshape(reached.shape).astype(np.int32))
            if len(totals) > MOST_TOTALS:
                raise CalabError(f"these weights give more than the limit of {MOST_TOTALS:,} different totals")
        own, around = np.meshgrid(np.arange(self.states), totals)
        levels.append(self.following(own, around + self._own_share(own)).astype(np.int32))
        order = [_NAMES[place] for place in (*self._around, CENTRE)]
        return trees.TreeEvaluator(trees.merged(trees.Tree(order, levels)))

    @property
    def _around(self) -> dict[Place, int]:
        return {place: weight for place, weight in self.weights.items() if weight and place != CENTRE}

    def _own_share(self, own: Numbers) -> Numbers:
        return self.weights.get(CENTRE, 0) * np.array(self.worth, np.int64)[own]

    def _fields(self, bits: int) -> dict[Field, int]:
        """Those of the neighbours, each with its weight."""
        around = self._around
        if len(around) * bits <= _MOST_SINGLE_BITS:
            return {Field(self._name_of(place), Tap(*place, bits)): weight for place, weight in around.items()}
        alike = defaultdict(list)
        for place, weight in around.items():
            alike[weight].append(Tap(*place, bits))
        return {Field(f"times_{weight}".replace("-", "minus_"), Sum(tuple(alike[weight]))): weight for weight in alike}

    def _name_of(self, place: Place) -> str:
        dx, _ = place
        if not self.is_line:
            return _NAMES[place]
        return f"l{-dx}" if dx < 0 else f"r{dx}"


def only_state_1(states: int) -> list[int]:
    """The worth of each state, where no other counts as a neighbour."""
    return [int(state == 1) for state in range(states)]


def with_history(states: int, survival: Collection[int], birth: Collection[int]) -> Following:
    """A cell that does not survive goes through all the states above 1, and back to 0."""

    def following(own: Numbers, total: Numbers) -> Numbers:
        born = np.isin(total, list(birth))
        survives = (own == 1) & np.isin(total, list(survival))
        return np.select([own == 0, survives], [born.astype(np.int64), own], (own + 1) % states)

    return following
