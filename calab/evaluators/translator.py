"""Copies functions so that whatever they call is compiled too. The originals stay plain Python."""

from collections import namedtuple
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

from calab.evaluators.base import Function
from calab.evaluators.compilable import Compilable, Options
from calab.evaluators.copying import as_module, blank_copy, fill, is_plain, methods_of
from calab.evaluators.pieces import Piece


class Translator:
    """The copies live in the module of the given name, and see their globals as those are now."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._done: dict[int, object] = {}

    def translate(self, value: Any, options: Options) -> Any:
        if isinstance(value, Compilable):
            return self.translate(value.function, value.options)
        if isinstance(value, CPUDispatcher) and value._can_compile and is_plain(value.py_func):
            # The user's own numba function may have been compiled already, with globals that have changed since.
            own = {name: each for name, each in value.targetoptions.items() if name != "nopython"}
            return self.translate(value.py_func, own | {"locals": value.locals})
        if is_plain(value):
            return self._done.get(id(value)) or self._function(value, options)
        if isinstance(value, np.ndarray):
            return value.copy(order="K")
        if getattr(type(value), "compiles_as_constant", False):
            return self._constant(value)
        return value

    def _function(self, function: FunctionType, options: Options) -> object:
        copy = blank_copy(function, {"__name__": self._module})
        # numba has no keyword-only arguments.
        code = function.__code__
        copy.__code__ = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        copy.__defaults__ = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        copy.__kwdefaults__ = None
        # Only the entry is called from Python, and wrappers are slow to compile.
        inner = {**options, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        result = Piece(copy, inner) if inner.pop("in_pieces", False) else numba.njit(copy, **inner)
        self._done[id(function)] = result
        fill(copy, function, partial(self.translate, options=options))
        return result

    def _constant(self, value: Any) -> ModuleType:
        """An object with slots and one-argument methods, as a module: numba can look into those."""
        slots = {slot: getattr(value, slot) for slot in value.__slots__}
        record = namedtuple("record", slots)(**slots)

        def bound(method: Function) -> object:
            return numba.njit(lambda argument: method(record, argument))

        checked = {"boundscheck": True}
        methods = {name: bound(self.translate(each, checked)) for name, each in methods_of(value).items()}
        return as_module(self._module, slots | methods)
