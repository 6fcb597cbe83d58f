"""Evaluators written for one cell. The loop around the user's function is generated, and both are compiled."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from calab import blame
from calab.engine import noise
from calab.engine.automaton import Cells
from calab.errors import CalabError
from calab.evaluators.compiling import compiled
from calab.worldtypes.evaluators import Evaluator, FailedPartWay, Function, check_arguments, checked_layers, parameters
from calab.worldtypes.neighbourhoods import COMPASS

_CHANCES = {"chance": 0, "chance2": 1, "chance3": 2, "chance4": 3}

# How the loop gets each argument. `old` has a border of one cell. States are widened so that differences can be < 0.
CELL_ARGUMENTS = {
    "oldstate": "int64(old[y + 1, x + 1])",
    **{name: f"int64(old[y + {1 + dy}, x + {1 + dx}])" for name, (dx, dy) in COMPASS.items()},
    **{name: f"uniform(keys[{number}], x, y)" for name, number in _CHANCES.items()},
    "x": "x",
    "y": "y",
    "generation": "generation",
    "cells": "old[1:-1, 1:-1]",
    "table": "table",
    "lutaux": "lutaux",
}

_LOOP = """
def sweep(frames, where, steps, first, seed, wraps, table, lutaux, {extras}):
    height, width = frames.shape[1] - 2, frames.shape[2] - 2
    for step in range(steps):
        old, new, generation = frames[step % 2], frames[1 - step % 2], first + step
        keys = chance_keys(seed, generation)
        if wraps:
            for x in range(width + 2):
                old[0, x], old[height + 1, x] = old[height, x], old[1, x]
            for y in range(height + 2):
                old[y, 0], old[y, width + 1] = old[y, width], old[y, 1]
        for y in range(height):
            where[0], where[1], bits = step, y, 0
            for x in range(width):
                state = int64(function({arguments}) + 0)  # adding makes a None fail here, rather than in compiling
                new[y + 1, x + 1] = state
                bits |= state >> 8
            if bits:
                raise ValueError("a result was not a state")
"""


def per_cell(function: Function | None = None, /, *, layers: Mapping[str, Any] | None = None) -> Any:
    """Makes an evaluator of a function that returns one cell's new state. It is called in reading order."""
    if function is None:
        return partial(per_cell, layers=layers)
    check_arguments(function, [*CELL_ARGUMENTS, *checked_layers(layers)])
    # The cells are written only once all has gone well, but layers are changed in place.
    evaluator = Evaluator(
        _Sweep(function).advance, layers, written=function, is_atomic=lambda hook, memo: hook == "step" and not layers
    )
    evaluator.hooks["prepare"] = evaluator.hooks["step"]  # with no steps, which compiles it
    return evaluator


def _chance_keys(seed: Any, generation: int) -> tuple[Any, ...]:
    first, at = noise.CHANCE_STREAMS, np.uint64(generation)
    return (
        noise.key(seed, at, first),
        noise.key(seed, at, first + 1),
        noise.key(seed, at, first + 2),
        noise.key(seed, at, first + 3),
    )


class _Sweep:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._names = list(parameters(function))
        self._extras = [name for name in self._names if name not in CELL_ARGUMENTS]  # layers and settings
        self._expressions = {name: CELL_ARGUMENTS.get(name, f"own_{name}") for name in self._names}
        self._helpers = {"int64": np.int64, "uniform": noise.uniform, "chance_keys": _chance_keys}
        namespace: dict[str, Any] = self._helpers | {"function": compiled(function)}
        extras = ", ".join(f"own_{name}" for name in self._extras)
        exec(_LOOP.format(extras=extras, arguments=", ".join(self._expressions.values())), namespace)
        self._loop = compiled(namespace["sweep"], checked=False)

    def advance(
        self,
        cells: Cells,
        steps: int,
        generation: int,
        seed: int,
        wraps: bool,
        table: Cells,
        lutaux: Cells,
        layers: Mapping[str, Any],
        memo: dict[str, Any],
        **settings: Any,
    ) -> None:
        if "frames" not in memo:
            memo["frames"] = np.zeros((2, cells.shape[0] + 2, cells.shape[1] + 2), np.uint8)
        frames, where = memo["frames"], np.array([0, -1])
        frames[0, 1:-1, 1:-1] = cells
        given = {**settings, **layers}
        extras = {f"own_{name}": given.get(name, parameters(self._function)[name].default) for name in self._extras}
        try:
            self._loop(frames, where, steps, generation, np.uint64(seed), wraps, table, lutaux, *extras.values())
        except Exception as error:
            step, y = where.tolist()
            if isinstance(error, CalabError) and error.file != "<string>" and y < 0:
                raise
            y = max(y, 0)
            with np.errstate(over="ignore"):
                keys = _chance_keys(np.uint64(seed), generation + step)
            known = dict(old=frames[step % 2], y=y, generation=generation + step, keys=keys, table=table, lutaux=lutaux)
            unplaced = CalabError(blame.explain(error), *blame.place_of(self._function))
            fault = self._replay(self._helpers | known | extras, cells.shape[1]) or unplaced
            raise FailedPartWay(fault.cause, fault.file, fault.line, done=step) from error
        cells[:] = frames[steps % 2, 1:-1, 1:-1]

    def _replay(self, namespace: dict[str, Any], width: int) -> CalabError | None:
        """Machine code knows no lines, so the row that failed is run again as plain Python."""
        file, first_line = blame.place_of(self._function)
        for x in range(width):
            with np.errstate(over="ignore"):
                values = {name: eval(text, namespace | {"x": x}) for name, text in self._expressions.items()}
            numbers = {name: np.asarray(value).item() for name, value in values.items() if np.ndim(value) == 0}
            call = partial(self._function, **values | numbers)
            try:
                if blame.as_state(result := call()) is not None:
                    continue
                cause, line = blame.not_a_state(repr(result)), blame.line_of_return(call, file)
            except Exception as error:
                cause, line = blame.explain(error), blame.line_of(error, file)
            case = blame.describe_case({"x": x, "y": namespace["y"]} | numbers)
            return CalabError(f"{cause}\n{case}", file, line or first_line)
        return None
