"""What a per-cell function can ask for. A generated loop gets each by an expression, and so does a replay in Python."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from calab.compass import COMPASS
from calab.engine import noise
from calab.engine.automaton import Cells
from calab.evaluators.base import Function, Need
from calab.evaluators.calling import wishes_of
from calab.evaluators.compiling import Compiled, compiled
from calab.evaluators.workspace import Workspace


class CellArgument(NamedTuple):
    expression: str
    """`old` has a border of one cell. States are widened so that differences can be < 0."""
    need: Need = Need.NOTHING


CELL_ARGUMENTS = {
    "oldstate": CellArgument("int64(old[y + 1, x + 1])"),
    **{name: CellArgument(f"int64(old[y + {1 + dy}, x + {1 + dx}])") for name, (dx, dy) in COMPASS.items()},
    "chance": CellArgument("uniform(keys[0], column, row)", Need.CHANCE),
    "chance2": CellArgument("uniform(keys[1], column, row)", Need.CHANCE),
    "chance3": CellArgument("uniform(keys[2], column, row)", Need.CHANCE),
    "chance4": CellArgument("uniform(keys[3], column, row)", Need.CHANCE),
    "x": CellArgument("x"),
    "y": CellArgument("y"),
    "generation": CellArgument("generation", Need.CLOCK),
    "cells": CellArgument("old[1:-1, 1:-1]"),
    "table": CellArgument("table"),
    "lutaux": CellArgument("lutaux"),
}


class Visit(NamedTuple):
    """One call of the function."""

    generation: int
    x: int
    y: int
    column: int
    row: int
    """With `column`: the place of this call in reading order, which decides its chances."""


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
"""What the loops and the expressions call."""


class Arguments:
    """Those of one function."""

    def __init__(self, function: Function) -> None:
        self.function = function
        wishes = wishes_of(function)
        self.names = (*wishes.arguments, *wishes.settings)
        self._extras = [name for name in self.names if name not in CELL_ARGUMENTS]
        """The layers and settings that it names, which a loop is handed."""

    def loop(self, template: str, expressions: Mapping[str, str], **helpers: object) -> Compiled:
        """The function `sweep` of a template. Any `expressions` take the place of the usual ones."""
        source = template.format(
            extras=", ".join(map(_in_loop, self._extras)),
            arguments=", ".join(expressions.get(name) or _expression(name) for name in self.names),
        )
        namespace: dict[str, Any] = _HELPERS | helpers | {"function": compiled(self.function)}
        exec(source, namespace)
        sweep: Function = namespace["sweep"]
        return compiled(sweep, checked=False)

    def constants(self, work: Workspace) -> tuple[object, ...]:
        """The last arguments of a loop: `seed, table, lutaux, {extras}`."""
        return np.uint64(work.seed), work.table, work.lutaux, *self._extras_in(work).values()

    def _extras_in(self, work: Workspace) -> dict[str, object]:
        known = {**wishes_of(self.function).settings, **work.settings, **work.layers}
        return {_in_loop(name): known[name] for name in self._extras}

    def at(self, visit: Visit, padded: Cells, work: Workspace) -> dict[str, Any]:
        """What a loop would hand the function."""
        namespace = _HELPERS | self._extras_in(work) | visit._asdict()
        namespace.update(old=padded, table=work.table, lutaux=work.lutaux)
        with np.errstate(over="ignore"):
            namespace["keys"] = _chance_keys(np.uint64(work.seed), visit.generation)
            return {name: eval(_expression(name), namespace) for name in self.names}


def _expression(name: str) -> str:
    return CELL_ARGUMENTS[name].expression if name in CELL_ARGUMENTS else _in_loop(name)


def _in_loop(name: str) -> str:
    """A name of the user's, kept apart from the loop's own."""
    return f"own_{name}"
