"""Python's `min`, `int`, `math.exp` and their like take only true numbers, so a traced function is given others."""

import builtins
import math
from collections.abc import Callable
from copy import copy
from functools import partial, reduce
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from calab.evaluators.base import Function
from calab.evaluators.compilable import Compilable
from calab.evaluators.copying import as_module, blank_copy, fill, is_plain, methods_of
from calab.evaluators.stencils import elementary
from calab.evaluators.stencils.arithmetic import Adjustable, Untraceable
from calab.evaluators.stencils.numbers import Number

_MODULE = "calab_traced"


def with_stand_ins(function: Function) -> Function:
    """A copy, which like compiled code keeps its globals as they are now. So do the functions that it calls."""
    copies: dict[FunctionType, FunctionType] = {}

    def replace(value: Any) -> Any:
        if isinstance(value, Compilable):
            return replace(value.function)
        if hasattr(value, "py_func"):  # numba's
            return replace(value.py_func)
        if is_plain(value):
            if value not in copies:
                copies[value] = blank_copy(value, {"__name__": _MODULE, "__builtins__": _BUILTINS})
                fill(copies[value], value, replace)
            return copies[value]
        if getattr(type(value), "compiles_as_constant", False):
            slots = {slot: getattr(value, slot) for slot in value.__slots__}
            methods = {name: partial(replace(each), value) for name, each in methods_of(value).items()}
            return as_module(_MODULE, slots | methods)
        if isinstance(value, BuiltinFunctionType) and value.__self__ is math:
            return getattr(_MATH, value.__name__)
        if isinstance(value, np.ndarray | list | dict):
            return copy(value)
        return _MATH if value is math else value

    stand_in: Function = replace(function)
    return stand_in


def _extreme(pick: Callable[..., Any], *values: Any, **options: Any) -> Any:
    listed = list(values[0]) if len(values) == 1 else values
    traced = next((each for each in listed if isinstance(each, Number)), None)
    if traced is None or options:
        return _as_adjustable_as(pick(listed, **options), *listed)
    return reduce(lambda best, each: traced.beside(best).extreme(pick, each), listed)


def _rounding(plain: Callable[..., Any], traced: Callable[..., Any]) -> Function:
    def stand_in(value: Any = 0, *more: Any) -> Any:
        if isinstance(value, Number):
            return traced(value, *more)
        return _as_adjustable_as(plain(value, *more), value)

    return stand_in


def _as_adjustable_as(result: Any, *sources: object) -> Any:
    """Any real may have come from a slider."""
    adjustable = type(result) is int and any(isinstance(each, float | Adjustable) for each in sources)
    return Adjustable(result) if adjustable else result


def _of_math(name: str, *values: Any) -> Any:
    traced = next((each for each in values if isinstance(each, Number)), None)
    if traced is None:
        return getattr(math, name)(*values)
    return elementary.FUNCTIONS[name](*map(traced.beside, values))


def _print(*values: object, **options: object) -> None:
    raise Untraceable("this function is not called for each cell, so it cannot print. Put the value in a layer.")


_BUILTINS = vars(builtins) | {
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "int": _rounding(int, math.trunc),
    "round": _rounding(round, round),
    "float": lambda value=0.0: value.real() if isinstance(value, Number) else float(value),
    "bool": lambda value=False: value != 0 if isinstance(value, Number) else bool(value),
    "print": _print,
}
_MATH = as_module(
    "math",
    vars(math)
    | {name: partial(_of_math, name) for name in elementary.FUNCTIONS}
    | {name: _rounding(getattr(math, name), getattr(math, name)) for name in ("floor", "ceil", "trunc")},
)
