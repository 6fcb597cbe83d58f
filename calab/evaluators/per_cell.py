"""Evaluators written for one cell. The loop around the user's function is generated, and both are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, NamedTuple, overload

import numpy as np

from calab import blame
from calab.compass import COMPASS
from calab.engine import noise
from calab.engine.automaton import Cells
from calab.errors import CalabError
from calab.evaluators.base import FailedPartWay, Function, Need
from calab.evaluators.calling import wishes_of
from calab.evaluators.compiling import compiled
from calab.evaluators.workspace import Workspace
from calab.evaluators.written import Layers, WrittenEvaluator


class CellArgument(NamedTuple):
    expression: str
    """How the loop gets it. `old` has a border of one cell. States are widened so that differences can be < 0."""
    need: Need = Need.NOTHING


CELL_ARGUMENTS = {
    "oldstate": CellArgument("int64(old[y + 1, x + 1])"),
    **{name: CellArgument(f"int64(old[y + {1 + dy}, x + {1 + dx}])") for name, (dx, dy) in COMPASS.items()},
    "chance": CellArgument("uniform(keys[0], x, y)", Need.CHANCE),
    "chance2": CellArgument("uniform(keys[1], x, y)", Need.CHANCE),
    "chance3": CellArgument("uniform(keys[2], x, y)", Need.CHANCE),
    "chance4": CellArgument("uniform(keys[3], x, y)", Need.CHANCE),
    "x": CellArgument("x"),
    "y": CellArgument("y"),
    "generation": CellArgument("generation", Need.CLOCK),
    "cells": CellArgument("old[1:-1, 1:-1]"),
    "table": CellArgument("table"),
    "lutaux": CellArgument("lutaux"),
}

_EXTREME_LUCK = (2.0**-53, 1 - 2.0**-53)

# Generations go back and forth between two `frames`. `where` gets the step and the row, in case of a failure.
_LOOP = """
def sweep(frames, where, steps, first, seed, wraps, table, lutaux, {extras}):
    height, width = frames.shape[1] - 2, frames.shape[2] - 2
    for step in range(steps):
        old = frames[step % 2]
        new = frames[1 - step % 2]
        generation = first + step
        keys = chance_keys(seed, generation)
        if wraps:
            for x in range(width + 2):
                old[0, x], old[height + 1, x] = old[height, x], old[1, x]
            for y in range(height + 2):
                old[y, 0], old[y, width + 1] = old[y, width], old[y, 1]
        for y in range(height):
            where[0] = step
            where[1] = y
            bits = 0
            for x in range(width):
                state = int64(function({arguments}) + 0)  # adding makes a None fail here, rather than in compiling
                new[y + 1, x + 1] = state
                bits |= state >> 8
            if bits:
                raise ValueError("a result was not a state")
"""


def _chance_keys(seed: np.uint64, generation: int) -> tuple[np.uint64, ...]:
    first = noise.CHANCE_STREAMS
    at = np.uint64(generation)
    return (
        noise.key(seed, at, first),
        noise.key(seed, at, first + 1),
        noise.key(seed, at, first + 2),
        noise.key(seed, at, first + 3),
    )


_HELPERS: dict[str, Any] = {"int64": np.int64, "uniform": noise.uniform, "chance_keys": _chance_keys}
"""What the loop and the expressions call."""


class PerCell(WrittenEvaluator):
    loops = True

    def __init__(self, step: Function, layers: Layers | None = None) -> None:
        super().__init__(step, layers)
        self._check(step, CELL_ARGUMENTS)
        wishes = wishes_of(step)
        self._expressions: dict[str, str] = {}
        self._extras: list[str] = []
        """The layers and settings that it names, which the loop is handed."""
        for name in (*wishes.arguments, *wishes.settings):
            if name in CELL_ARGUMENTS:
                self._expressions[name] = CELL_ARGUMENTS[name].expression
                self.needs |= CELL_ARGUMENTS[name].need
            else:
                self._expressions[name] = _in_loop(name)
                self._extras.append(name)

        source = _LOOP.format(
            extras=", ".join(map(_in_loop, self._extras)),
            arguments=", ".join(self._expressions.values()),
        )
        namespace = _HELPERS | {"function": compiled(step)}
        exec(source, namespace)
        self._loop = compiled(namespace["sweep"], checked=False)

    def prepare(self, work: Workspace) -> None:
        self.advance(work, 0)

    def advances_atomically(self, work: Workspace) -> bool:
        """The cells are written only once all has gone well, but layers are changed in place."""
        return not self.layers

    def advance(self, work: Workspace, most: int) -> int:
        frames = _frames(work)
        frames[0, 1:-1, 1:-1] = self.shown(work)
        where = np.array([0, -1])
        seed = np.uint64(work.seed)
        extras = self._extras_from(work).values()
        try:
            self._loop(frames, where, most, work.generation, seed, work.space.wraps, work.table, work.lutaux, *extras)
        except Exception as error:
            step, y = where.tolist()
            in_compiling = y < 0
            if in_compiling and isinstance(error, CalabError) and error.file != "<string>":
                raise
            fault = self._replay(work, step, max(y, 0)) or blame.placed(error, self._step)
            raise FailedPartWay(fault.cause, fault.file, fault.line, done=step) from error
        work.cells[:] = frames[most % 2, 1:-1, 1:-1]
        return most

    def _extras_from(self, work: Workspace) -> dict[str, object]:
        known = {**wishes_of(self._step).settings, **work.settings, **work.layers}
        return {_in_loop(name): known[name] for name in self._extras}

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
            values = self._arguments_at(x, y, work, padded, work.generation)
            values |= {name: layer.copy() for name, layer in work.layers.items() if name in values}
            chances = [name for name in values if name in CELL_ARGUMENTS and CELL_ARGUMENTS[name].need is Need.CHANCE]
            outcomes = set()
            for luck in product(_EXTREME_LUCK, repeat=len(chances)):
                with suppress(Exception):  # the run itself will say so, if it ever comes to that
                    outcomes.add(int(self._step(**values | dict(zip(chances, luck, strict=True)))))
            if len(outcomes) > 1:
                return True
        return False

    def _replay(self, work: Workspace, step: int, y: int) -> CalabError | None:
        """Machine code knows no lines, so the row that failed is run again as plain Python."""
        for x in range(work.cells.shape[1]):
            values = self._arguments_at(x, y, work, _frames(work)[step % 2], work.generation + step)
            if fault := self._fault_at(x, y, values):
                return fault
        return None

    def _arguments_at(self, x: int, y: int, work: Workspace, padded: Cells, generation: int) -> dict[str, Any]:
        """What the loop would hand the function."""
        namespace = _HELPERS | self._extras_from(work)
        namespace.update(old=padded, x=x, y=y, generation=generation, table=work.table, lutaux=work.lutaux)
        with np.errstate(over="ignore"):
            namespace["keys"] = _chance_keys(np.uint64(work.seed), generation)
            return {name: eval(text, namespace) for name, text in self._expressions.items()}

    def _fault_at(self, x: int, y: int, values: dict[str, Any]) -> CalabError | None:
        file, first_line = blame.place_of(self._step)
        numbers = {name: np.asarray(value).item() for name, value in values.items() if np.ndim(value) == 0}
        call = partial(self._step, **values | numbers)
        try:
            result = call()
        except Exception as error:
            cause = blame.explain(error)
            line = blame.line_of(error, file)
        else:
            if blame.as_state(result) is not None:
                return None
            cause = blame.not_a_state(repr(result))
            line = blame.line_of_return(call, file)
        case = blame.describe_case({"x": x, "y": y} | numbers)
        return CalabError(f"{cause}\n{case}", file, line or first_line)


@overload
def per_cell(function: Function, /, *, layers: Layers | None = None) -> PerCell: ...
@overload
def per_cell(*, layers: Layers | None = None) -> Callable[[Function], PerCell]: ...
def per_cell(
    function: Function | None = None, /, *, layers: Layers | None = None
) -> PerCell | Callable[[Function], PerCell]:
    """Makes an evaluator of a function that returns one cell's new state. It is called in reading order."""
    if function is None:
        return partial(PerCell, layers=layers)
    return PerCell(function, layers)


def _in_loop(name: str) -> str:
    """A name of the user's, kept apart from the loop's own."""
    return f"own_{name}"


def _frames(work: Workspace) -> Cells:
    if not isinstance(work.model, np.ndarray):
        height, width = work.cells.shape
        work.model = np.zeros((2, height + 2, width + 2), np.uint8)
    return work.model
