"""Evaluators written for the whole grid at once, with NumPy or SciPy."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from calab.blame import place_of
from calab.errors import CalabError, in_file
from calab.evaluators.base import Function
from calab.evaluators.calling import wishes_of
from calab.evaluators.workspace import Workspace
from calab.evaluators.written import GRID_ARGUMENTS, Layers, WrittenEvaluator, needs_of
from calab.formats.records import as_states


class PerGrid(WrittenEvaluator):
    def __init__(self, step: Function, layers: Layers | None = None) -> None:
        super().__init__(step, layers)
        self._check(step, GRID_ARGUMENTS)
        self.needs = needs_of(step)
        self.loops = "steps" in wishes_of(step).arguments

    def advance(self, work: Workspace, most: int) -> int:
        result = self._call(self._step, work, "step", steps=most)
        if result is None:
            return most
        with in_file(*place_of(self._step)):
            # The manual lets a function that takes `steps` answer with either its new cells or its count.
            if self.loops and isinstance(result, Integral):
                return _checked_count(int(result), most)
            _take_cells(work, result)
        return most


@overload
def per_grid(function: Function, /, *, layers: Layers | None = None) -> PerGrid: ...
@overload
def per_grid(*, layers: Layers | None = None) -> Callable[[Function], PerGrid]: ...
def per_grid(
    function: Function | None = None, /, *, layers: Layers | None = None
) -> PerGrid | Callable[[Function], PerGrid]:
    """Makes an evaluator of a function that advances the whole grid: it changes `cells`, or returns new ones.

    `layers` names further arrays of the world's shape, with their types: `layers={"mass": float}`.
    """
    if function is None:
        return partial(PerGrid, layers=layers)
    return PerGrid(function, layers)


def _checked_count(done: int, most: int) -> int:
    if not 1 <= done <= most:
        raise CalabError(f"it was given steps={most}, so it returns how many it did, from 1 to {most}, not {done}")
    return done


def _take_cells(work: Workspace, result: ArrayLike) -> None:
    cells = np.asarray(result)
    if cells.shape != work.cells.shape:
        raise CalabError(f"the new cells must have shape {work.cells.shape}, not {cells.shape}")
    if cells.dtype.kind == "f":
        cells = np.trunc(cells)
    work.cells[:] = as_states(cells)
