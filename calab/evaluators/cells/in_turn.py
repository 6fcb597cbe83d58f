"""Cells change one at a time, in an order that the seed decides. Each sees all that those before it have done."""

import numpy as np

from calab.compass import COMPASS
from calab.engine.automaton import Cells
from calab.evaluators.border import homes_of
from calab.evaluators.cells import replay
from calab.evaluators.cells.arguments import Arguments, Visit
from calab.evaluators.compiling import Compiled
from calab.evaluators.orders import Turns
from calab.evaluators.workspace import Array, Workspace

# `where` gets the turn, in case of a failure.
_LOOP = """
def sweep(cells, homes, turns, where, generation, seed, table, lutaux, {extras}):
    height, width = cells.shape
    keys = chance_keys(seed, generation)
    for turn in range(len(turns)):
        where[0] = turn
        row, column = divmod(uint32(turn), uint32(width))
        y = int64(turns[turn] // uint32(width))
        x = int64(turns[turn]) - y * width
        inner = 0 < x < width - 1 and 0 < y < height - 1
        state = int64(function({arguments}) + 0)
        if state >> 8:
            raise ValueError("a result was not a state")
        cells[y, x] = state
"""
_EXPRESSIONS = {"oldstate": "int64(cells[y, x])", "cells": "cells"} | {
    name: f"int64(cells[y + {dy}, x + {dx}] if inner else seen(cells, homes[y + {1 + dy}, x + {1 + dx}]))"
    for name, (dx, dy) in COMPASS.items()
}


def _seen(cells: Cells, home: int) -> np.uint8:
    return cells[home // cells.shape[1], home % cells.shape[1]] if home >= 0 else np.uint8(0)


def loop_for(arguments: Arguments) -> Compiled:
    return arguments.loop(_LOOP, _EXPRESSIONS, seen=_seen, uint32=np.uint32)


class InTurn:
    is_atomic = False

    def __init__(self, arguments: Arguments, loop: Compiled, work: Workspace, order: str) -> None:
        self._arguments = arguments
        self._loop = loop
        self._work = work
        self._homes = homes_of(work.space)
        self._turns = Turns(work, order)
        self._sweep(0, self._turns.cells[:0])  # to compile it

    def advance(self, count: int) -> None:
        for step in range(count):
            self._turns.draw(self._work.generation + step)
            self._sweep(step, self._turns.cells)

    def _sweep(self, step: int, turns: Array) -> None:
        work = self._work
        where = np.array([-1])
        generation = work.generation + step
        try:
            self._loop(work.cells, self._homes, turns, where, generation, *self._arguments.constants(work))
        except Exception as error:
            [turn] = where.tolist()
            if turn < 0 and replay.is_explained(error):
                raise
            y, x = divmod(int(self._turns.cells[turn]), work.cells.shape[1])
            row, column = divmod(max(turn, 0), work.cells.shape[1])
            padded = work.space.padded(work.cells, 1, 1)
            visit = Visit(generation, x, y, column, row)
            raise replay.explained(error, self._arguments, [visit], padded, work, step) from error
