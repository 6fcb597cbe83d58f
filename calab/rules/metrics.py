"""Measurements that a rule file adds to `world.metrics`."""

from collections.abc import Callable
from inspect import isfunction
from numbers import Real
from types import ModuleType
from typing import Any, Protocol

import numpy as np

from calab.blame import place_of, placed
from calab.engine.automaton import Cells
from calab.errors import CalabError
from calab.evaluators.calling import wishes_of
from calab.rules.program import Program
from calab.rules.record import Rule

Metric = Callable[..., Any]


class Measurable(Protocol):
    """A World."""

    @property
    def living_cells(self) -> Cells: ...


def metric(function: Metric) -> Metric:
    """Marks a function of `cells` (or of `world`) that returns a number. The function's name is the metric's."""
    function.is_metric = True  # type: ignore[attr-defined]
    return function


def metrics_in(module: ModuleType) -> dict[str, Metric]:
    return {name: value for name, value in vars(module).items() if isfunction(value) and hasattr(value, "is_metric")}


def metrics_of(rule: Rule) -> dict[str, Metric]:
    """Those of its file. The first call in a process runs that."""
    if rule.has_metrics and isinstance(rule.maker, Program):
        return metrics_in(rule.maker.run())
    return {}


def measure(function: Metric, world: Measurable) -> float:
    try:
        value = function(world if "world" in wishes_of(function).arguments else world.living_cells)
    except Exception as error:
        raise placed(error, function) from error
    if not isinstance(value, Real | np.bool_):
        raise CalabError(f"the metric {function.__name__} returned {value!r:.60}, not a number", *place_of(function))
    return int(value) if isinstance(value, int | np.integer | np.bool_) else float(value)
