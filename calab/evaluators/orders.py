"""The order in which cells change: all together, or one at a time as the seed decides."""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal

import numpy as np

from calab.engine import jit, noise
from calab.errors import CalabError, unknown
from calab.evaluators.base import Function, Need
from calab.evaluators.workspace import Workspace
from calab.preparation import preparing

TOGETHER, RANDOM, SAMPLED = ORDERS = ("together", "random", "sampled")
Order = str | tuple[str, ...]
MOST_TURNS = 2**32
_STREAM = noise.CHANCE_STREAMS + 4


class Orders:
    """What an evaluator was declared with. Of several, the setting `order` chooses one."""

    def __init__(self, order: Order) -> None:
        self._offered = tuple(order) if isinstance(order, tuple | list) and order else (order,)
        for each in self._offered:
            if each not in ORDERS:
                raise CalabError(unknown("order", str(each), ORDERS))

    @property
    def needs(self) -> Need:
        return Need.NOTHING if self._offered == (TOGETHER,) else Need.CHANCE

    @property
    def functions(self) -> list[Function]:
        """One that only declares the setting, if there is a choice."""

        def choice(*, order: object = self._offered[0]) -> None: ...

        choice.__annotations__["order"] = Literal[self._offered]
        return [choice] if len(self._offered) > 1 else []

    def chosen(self, work: Workspace) -> str:
        return str(work.settings["order"] if len(self._offered) > 1 else self._offered[0])


class Turns:
    """Whose turn it is, as many times as there are cells. Cells are counted in reading order."""

    def __init__(self, work: Workspace, order: str) -> None:
        if work.cells.size >= MOST_TURNS:
            raise CalabError(f"random order is for worlds of fewer than {MOST_TURNS:,} cells")
        self.cells = np.zeros(work.cells.size, np.uint32)
        self._work = work
        self._draw = _drawing(each_once=order == RANDOM)

    def draw(self, step: int) -> None:
        self._draw(self.cells.ctypes.data, len(self.cells), self._work.seed, step)


@cache
@preparing()
def _drawing(each_once: bool) -> Callable[..., Any]:
    """With `each_once`, this is Fisher and Yates's shuffle."""
    function = jit.Function(addresses=1, numbers=3)
    [turns], [count, seed, step] = function.addresses, function.numbers
    key = noise.key(seed, step, _STREAM)
    with function.loop(0, count) as turn:
        choices = turn + 1 if each_once else count
        drawn = (noise.splitmix(key, turn).resized(128) * choices.resized(128) >> 64).resized(64)
        if each_once:
            (turns + turn * 4).store((turns + drawn * 4).load(32))
            (turns + drawn * 4).store(turn.resized(32))
        else:
            (turns + turn * 4).store(drawn.resized(32))
    return function.compile()
