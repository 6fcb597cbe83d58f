"""Evaluators written for one cell, in any Python that numba knows. `cells/` has the ways to run them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import overload

import numpy as np

from calab.evaluators.base import Function, Need
from calab.evaluators.cells import in_turn, together
from calab.evaluators.cells.arguments import CELL_ARGUMENTS, Arguments, Visit
from calab.evaluators.cells.in_turn import InTurn
from calab.evaluators.cells.together import Together
from calab.evaluators.cells.vectors import Vectors
from calab.evaluators.orders import TOGETHER, Order
from calab.evaluators.workspace import Workspace
from calab.evaluators.written import Layers, WrittenEvaluator
from calab.preparation import preparing

_Way = Vectors | Together | InTurn
_EXTREME_LUCK = (2.0**-53, 1 - 2.0**-53)


class PerCell(WrittenEvaluator):
    loops = True
    any_edges = True

    def __init__(self, step: Function, layers: Layers | None = None, order: Order = TOGETHER) -> None:
        super().__init__(step, layers, order)
        self._check(step, CELL_ARGUMENTS)
        self._arguments = Arguments(step)
        for name in CELL_ARGUMENTS.keys() & self._arguments.names:
            self.needs |= CELL_ARGUMENTS[name].need

        self._together = self._arguments.loop(together.LOOP, {})
        self._in_turn = in_turn.loop_for(self._arguments)

    def prepare(self, work: Workspace) -> None:
        self.advance(work, 0)

    def advances_atomically(self, work: Workspace) -> bool:
        return self._way(work).is_atomic

    def advance(self, work: Workspace, most: int) -> int:
        self.shown(work)
        self._way(work).advance(most)
        return most

    def _way(self, work: Workspace) -> _Way:
        if isinstance(work.model, _Way):
            return work.model
        order = self._orders.chosen(work)
        with preparing():
            way: _Way
            if order == TOGETHER:
                way = Vectors.of(self._arguments, work) or Together(self._arguments, self._together, work)
            else:
                way = InTurn(self._arguments, self._in_turn, work, order)
        work.model = way
        return way

    def stays_dead(self, work: Workspace) -> bool | None:
        """Looking ahead would miss what happens very rarely, so each state is also tried with the most extreme luck."""
        said = super().stays_dead(work)
        if said is None and Need.CHANCE in self.needs and self._may_change_by_luck(work):
            return False
        return said

    def _may_change_by_luck(self, work: Workspace) -> bool:
        padded = work.space.padded(work.cells, 1, 1)
        for place in np.unique(work.cells, return_index=True)[1].tolist():
            y, x = divmod(place, work.cells.shape[1])
            values = self._arguments.at(Visit(work.generation, x, y, x, y), padded, work)
            values |= {name: layer.copy() for name, layer in work.layers.items() if name in values}
            chances = [name for name in values if name in CELL_ARGUMENTS and CELL_ARGUMENTS[name].need is Need.CHANCE]
            outcomes = set()
            for luck in product(_EXTREME_LUCK, repeat=len(chances)):
                with suppress(Exception):  # the run itself will say so, if it ever comes to that
                    outcomes.add(int(self._step(**values | dict(zip(chances, luck, strict=True)))))
            if len(outcomes) > 1:
                return True
        return False


@overload
def per_cell(function: Function, /, *, layers: Layers | None = None, order: Order = TOGETHER) -> PerCell: ...
@overload
def per_cell(*, layers: Layers | None = None, order: Order = TOGETHER) -> Callable[[Function], PerCell]: ...
def per_cell(
    function: Function | None = None, /, *, layers: Layers | None = None, order: Order = TOGETHER
) -> PerCell | Callable[[Function], PerCell]:
    """Makes an evaluator of a function that returns one cell's new state.

    The cells change "together", or one at a time: each once in a "random" order, or "sampled" at random with
    replacement. A tuple of orders makes a setting, `order`, to choose among them.
    """
    if function is None:
        return partial(PerCell, layers=layers, order=order)
    return PerCell(function, layers, order)
