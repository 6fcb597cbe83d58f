"""Evaluators: users' code that advances a world, for what no table index can express.

An evaluator is a few functions. Each names the arguments that it wants, from `GRID_ARGUMENTS` and its own layers;
its keyword-only arguments are settings.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np

from calab.blame import place_of, placed
from calab.engine.decision_tree import DecisionTree
from calab.errors import CalabError, unknown
from calab.evaluators.draws import refuse_unseeded_draws

Function = Callable[..., Any]

ACTION = "action "

GRID_ARGUMENTS = {
    "cells": "the states, uint8[y, x], to change in place",
    "table": "the rule's table",
    "lutaux": "the rule's second table, if it has one",
    "rng": "a NumPy Generator that depends only on the world's seed and generation",
    "seed": "the world's seed",
    "generation": "the generation that the world stands at",
    "wraps": "whether the edges are joined",
    "threads": "the most threads to use",
    "layers": "all layers, by name",
    "records": "a dict for arrays of any shape, which are saved and digested like layers",
    "memo": "a dict for whatever can be worked out again: it is not saved, and is emptied when a world is restored",
    "steps": "how many generations to advance, for a function that loops by itself. If it stops early, it returns how"
    " many it did",
    "before": "the cells as they were before an edit",
}


class FailedPartWay(CalabError):
    """From a function that loops by itself: `done` of its generations went well, and the next did not."""

    def __init__(self, cause: str, file: str | PathLike[str] | None, line: int | None, done: int = 0) -> None:
        super().__init__(cause, file, line)
        self.done = done


class Evaluator:
    """Made by `per_cell` and `per_grid`. Its methods are decorators that add the optional functions."""

    def __init__(
        self,
        step: Function,
        layers: Mapping[str, Any] | None = None,
        written: Function | None = None,
        reach: int | None = None,
        is_atomic: Callable[[str, Mapping[str, Any]], bool] = lambda hook, memo: False,
        uniform: tuple[int, int] = (0, 0),
        decision_tree: DecisionTree | None = None,
    ) -> None:
        self.decision_tree = decision_tree
        """The same rule as data, if it has that form. The quadtree can then run it."""
        self.uniform = uniform
        """For a rule of two states: what becomes of empty space, and of full space."""
        self.is_atomic = is_atomic
        """Whether one of its functions is sure to end, and to change nothing if it fails. Others need a backup."""
        self.reach = reach
        """How far a cell sees, if that is known and empty space stays empty. A world can grow only then."""
        self.written = written or step
        """The function as the user wrote it, which gives the evaluator its name, description and settings."""
        self.name: str = self.written.__name__
        self.layers = checked_layers(layers)
        self.hooks: dict[str, Function] = {}
        self._add("step", step)

    def on_start(self, function: Function) -> Function:
        """Called at generation 0, once the cells are there."""
        return self._add("start", function)

    def on_change(self, function: Function) -> Function:
        """Called after the cells are edited: WebCA's `onChange`."""
        return self._add("change", function)

    def on_load(self, function: Function) -> Function:
        """Called in place of `on_start` once saved layers and records are there: to check them, or to fill `memo`."""
        return self._add("load", function)

    def on_save(self, function: Function) -> Function:
        """Called before the records are read, so that a working form of them can stay in `memo` until then."""
        return self._add("save", function)

    def view(self, function: Function) -> Function:
        """World type 14: returns each cell's 16-bit index, which the rule's table turns into its state."""
        return self._add("view", function)

    def metrics(self, function: Function) -> Function:
        """Returns a dict of named numbers, to add to the world's metrics."""
        return self._add("metrics", function)

    def is_dead(self, function: Function) -> Function:
        """Returns whether a world with no population can never get any. Without it, `--stop dead` looks ahead."""
        return self._add("dead", function)

    def action(self, function: Function) -> Function:
        """Something that users can ask for by its name, with `world.act`. Its other arguments are theirs to give."""
        self.hooks[ACTION + function.__name__] = function
        return function

    @property
    def functions(self) -> list[Function]:
        """Those that may declare settings."""
        return [self.written, *(function for hook, function in self.hooks.items() if hook != "step")]

    def wants(self, hook: str, argument: str) -> bool:
        return argument in parameters(self.hooks[hook])

    def call(self, hook: str, value_of: Callable[[str], Any], settings: Mapping[str, Any]) -> Any:
        """Calls one of the functions, if there is one. Whatever it raises is reported with its line."""
        if not (function := self.hooks.get(hook)):
            return None
        arguments: dict[str, Any] = {}
        for name, each in parameters(function).items():
            if each.kind is each.VAR_KEYWORD:
                arguments.update(settings)
            else:
                arguments[name] = settings.get(name, each.default) if each.kind is each.KEYWORD_ONLY else value_of(name)
        try:
            return function(**arguments)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, CalabError) and error.file:
                raise
            raise placed(error, self.written if hook == "step" else function) from error

    def _add(self, hook: str, function: Function) -> Function:
        check_arguments(function, [*GRID_ARGUMENTS, *self.layers])
        self.hooks[hook] = function
        return function


def per_grid(function: Function | None = None, /, *, layers: Mapping[str, Any] | None = None) -> Any:
    """Makes an evaluator of a function that advances the whole grid: it changes `cells`, or returns new ones.

    `layers` names further arrays of the world's shape, with their types: `layers={"mass": float}`.
    """
    return Evaluator(function, layers) if function else lambda function: Evaluator(function, layers)


@lru_cache(maxsize=64)
def parameters(function: Function) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def check_arguments(function: Function, known: list[str]) -> None:
    refuse_unseeded_draws(function)
    for name, each in parameters(function).items():
        if each.kind < each.KEYWORD_ONLY and name not in known:
            raise CalabError(unknown("evaluator argument", name, known), *place_of(function))


def checked_layers(layers: Mapping[str, Any] | None) -> dict[str, np.dtype[Any]]:
    if not isinstance(layers, Mapping | None):
        raise CalabError(f"layers are names with their types, such as {{'mass': float}}, not {layers!r}")
    types = {name: np.dtype(kind) for name, kind in (layers or {}).items()}
    for name, kind in types.items():
        if not name.isidentifier() or name in GRID_ARGUMENTS or kind.kind not in "buif":
            raise CalabError(f"the layer '{name}' needs a name of its own, and a type of number")
    return types


def always(hook: str, memo: Mapping[str, Any]) -> bool:
    """As `is_atomic`, for an evaluator that runs no code of a user's."""
    return True
