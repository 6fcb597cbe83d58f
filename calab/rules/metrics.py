"""Measurements that a rule file adds to `world.metrics`."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from inspect import isfunction, signature
from numbers import Real
from types import ModuleType
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from calab.blame import place_of, placed
from calab.counts import COUNT_NAMES
from calab.engine.automaton import Cells
from calab.errors import CalabError, unknown
from calab.rules.program import Program
from calab.rules.record import Rule
from calab.space import Space, Window

Metric = Callable[..., Any]
Histogram = dict[Any, float]
"""Counts by bin, in order. The bins are all numbers, or all texts."""
Measurement = Any
"""An int, a float, a `Histogram`, or an array of numbers."""

MOST_VALUES = 1 << 16
"""In a histogram or an array, which has to fit in one cell of a table."""
_WHOLE = int, np.integer, np.bool_
_NUMBER = float, *_WHOLE, Real
_COUNT_ARGUMENTS = {*COUNT_NAMES, "area"}
_ARGUMENTS = ("cells", "world", "generation", "area", *COUNT_NAMES)


class Binned(dict[Any, float]):
    """A `Histogram` from `np.histogram`, by each bin's left edge. It knows where the last bin ends."""

    end: float


class Measurable(Protocol):
    """A World."""

    @property
    def living_cells(self) -> Cells: ...

    @property
    def generation(self) -> int: ...

    @property
    def counts(self) -> list[int]: ...

    @property
    def space(self) -> Space: ...

    @property
    def window(self) -> Window: ...


def metric(function: Metric) -> Metric:
    """Marks a function of `cells`, of `world`, or of counts such as `population` and `area`. It returns a number, an
    array or a histogram. The function's name is the metric's.
    """
    function.is_metric = True  # type: ignore[attr-defined]
    return function


def name_of(request: str | Metric) -> str:
    return request if isinstance(request, str) else getattr(request, "__name__", type(request).__name__)


def metrics_in(module: ModuleType) -> dict[str, Metric]:
    return {name: value for name, value in vars(module).items() if isfunction(value) and hasattr(value, "is_metric")}


_metrics_in_once = lru_cache(maxsize=16)(metrics_in)


def metrics_of(rule: Rule) -> dict[str, Metric]:
    """Those of its file. The first call in a process runs that."""
    if rule.has_metrics and isinstance(rule.maker, Program):
        return _metrics_in_once(rule.maker.run())
    return {}


@lru_cache(maxsize=256)
def arguments_of(function: Metric) -> tuple[str, ...]:
    """What it is given. After its first argument, those with a default keep it. A lone one of any name is the cells."""
    parameters = [each for each in signature(function).parameters.values() if each.kind < each.KEYWORD_ONLY]
    required = [each for each in parameters[1:] if each.default is each.empty and each.kind is not each.VAR_POSITIONAL]
    names = tuple(each.name for each in parameters[:1] + required)
    strangers = [name for name in names if name not in _ARGUMENTS]
    if not strangers:
        return names
    if not required:
        return ("cells",)
    raise CalabError(unknown("argument of a metric or stop", strangers[0], _ARGUMENTS), *place_of(function))


@lru_cache(maxsize=256)
def takes_counts(function: Metric) -> bool:
    """Whether it needs only what the engine counts as it goes, and so is nearly free to take."""
    arguments = set(arguments_of(function))
    return arguments <= _COUNT_ARGUMENTS and not arguments.isdisjoint(COUNT_NAMES)


def takes_cells(function: Metric) -> bool:
    """And nothing else."""
    return arguments_of(function) == ("cells",)


def ask(function: Metric, world: Measurable, counts: Mapping[str, int] | None = None) -> Any:
    """Its answer, given whatever it takes of the world. `counts` are the world's, if they are known already."""
    names = arguments_of(function)
    if not counts and any(name in COUNT_NAMES for name in names):
        counts = dict(zip(COUNT_NAMES, world.counts, strict=True))
    generation = world.generation
    answer = _called(function, *(_argument(name, world, counts or {}) for name in names))
    if world.generation != generation:
        raise CalabError("a metric or stop must not step its world. Step a twin: copy.copy(world)", *place_of(function))
    return answer


def _argument(name: str, world: Measurable, counts: Mapping[str, int]) -> object:
    match name:
        case "world":
            return world
        case "cells":
            return world.living_cells
        case "generation":
            return world.generation
        case "area":
            return world.space.living(world.window).area
    return counts[name]


def _called(function: Metric, *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        raise placed(error, function) from error


def measure(function: Metric, world: Measurable, counts: Mapping[str, int] | None = None) -> Measurement:
    return _checked(function, ask(function, world, counts))


def measure_cells(function: Metric, cells: Cells) -> Measurement:
    return _checked(function, _called(function, cells))


def measure_counts(function: Metric, counts: Mapping[str, NDArray[Any]], area: int) -> NDArray[Any]:
    """For one that `takes_counts`: its value at each place in these arrays. It is called once for each case."""
    names = arguments_of(function)
    used = [counts[name] for name in names if name != "area"]
    cases = used[0].ravel()
    for column in used[1:]:  # numbered anew each time, so that they cannot overflow
        cases = np.unique(cases, return_inverse=True)[1] * (area + 1) + column.ravel()
    _, firsts, case_numbers = np.unique(cases, return_index=True, return_inverse=True)
    columns = [[area] * len(firsts) if name == "area" else counts[name].ravel()[firsts].tolist() for name in names]
    try:
        answers = list(map(function, *columns))
    except Exception as error:
        raise placed(error, function) from error
    kinds = set(map(type, answers))
    if kinds == {float}:
        values = np.array(answers)
    elif kinds <= {int, bool} and max(map(abs, answers)) < 1 << 63:
        values = np.array(answers, np.int64)
    else:
        values = np.fromiter((_checked(function, answer) for answer in answers), object)
    return values[case_numbers].reshape(used[0].shape)


def _checked(function: Metric, value: Any) -> Measurement:
    if isinstance(value, _NUMBER):
        return _plain(value)
    measurement = _distribution(value)
    if measurement is None:
        cause = f"returned {value!r:.60}, not a number, an array of numbers, or a histogram such as {{1: 20, 2: 5}}"
    elif (size := len(measurement) if isinstance(measurement, dict) else measurement.size) > MOST_VALUES:
        cause = f"returned {size:,} values, past the limit of {MOST_VALUES:,}"
    else:
        return measurement
    raise CalabError(f"the metric {name_of(function)} {cause}", *place_of(function))


def _plain(number: Any) -> float:
    return int(number) if isinstance(number, _WHOLE) else float(number)


def _distribution(value: Any) -> Histogram | NDArray[Any] | None:
    if _is_numpys_histogram(value):
        counts, edges = value
        binned = Binned(_histogram(dict(zip(edges[:-1], counts, strict=True))) or {})
        binned.end = _plain(edges[-1])
        return binned
    if isinstance(value, Mapping):
        return _histogram(value)
    try:
        array = np.array(value)
    except ValueError:  # its rows differ in length
        return None
    if array.dtype.kind not in "buif" or not array.ndim:
        return None
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)


def _is_numpys_histogram(value: Any) -> bool:
    """The counts, and the edges of their bins."""
    is_pair = isinstance(value, tuple) and len(value) == 2 and all(isinstance(each, np.ndarray) for each in value)
    is_numbers = is_pair and all(each.dtype.kind in "buif" for each in value)
    return is_numbers and value[0].ndim == 1 and value[1].shape == (len(value[0]) + 1,)


def _histogram(given: Mapping[Any, Any]) -> Histogram | None:
    if not all(isinstance(count, _NUMBER) for count in given.values()):
        return None
    if all(isinstance(each, str) for each in given):
        return {str(each): _plain(given[each]) for each in sorted(given)}
    if all(isinstance(each, _NUMBER) for each in given):
        return {_plain(each): _plain(given[each]) for each in sorted(given)}
    return None
