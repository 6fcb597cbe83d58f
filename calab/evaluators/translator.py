"""Copies functions so that whatever they call is compiled too. The originals stay plain Python."""

from collections import namedtuple
from collections.abc import Collection
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

from calab.dependencies import home_of, is_translated, names_in
from calab.evaluators.base import Function
from calab.evaluators.compilable import Compilable, Options


class Translator:
    """The copies live in the module of the given name, and see their globals as those are now."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._done: dict[int, object] = {}

    def translate(self, value: Any, options: Options) -> Any:
        if isinstance(value, Compilable):
            return self.translate(value.function, value.options)
        if isinstance(value, CPUDispatcher) and value._can_compile and _is_plain(value.py_func):
            # The user's own numba function may have been compiled already, with globals that have changed since.
            own = {name: each for name, each in value.targetoptions.items() if name != "nopython"}
            return self.translate(value.py_func, own | {"locals": value.locals})
        if _is_plain(value):
            return self._done.get(id(value)) or self._function(value, options)
        if isinstance(value, np.ndarray):
            return value.copy(order="K")
        if getattr(type(value), "compiles_as_constant", False):
            return self._constant(value)
        return value

    def _function(self, function: FunctionType, options: Options) -> object:
        code = function.__code__
        namespace: dict[str, object] = {"__name__": self._module}
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(code, namespace, function.__name__, defaults, cells)
        # Only the entry is called from Python, and wrappers are slow to compile.
        result = numba.njit(copy, **{**options, "no_cpython_wrapper": True, "no_cfunc_wrapper": True})
        self._done[id(function)] = result
        names = names_in(function)
        for name in function.__globals__.keys() & names:
            namespace[name] = self._named(function.__globals__[name], names, options)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._named(original.cell_contents, names, options)
        return result

    def _named(
        self, value: object, names: Collection[str], options: Options, within: tuple[ModuleType, ...] = ()
    ) -> object:
        """A value that a function names. Of a module, it needs only the members among its `names`."""
        if not isinstance(value, ModuleType) or not is_translated(value.__name__) or value in within:
            return self.translate(value, options)
        members = {}
        for name in vars(value).keys() & names:
            members[name] = self._named(vars(value)[name], names, options, (*within, value))
        return self._as_module(members)

    def _constant(self, value: Any) -> ModuleType:
        """An object with slots and one-argument methods, as a module: numba can look into those."""
        slots = {slot: getattr(value, slot) for slot in value.__slots__}
        record = namedtuple("record", slots)(**slots)

        def bound(method: Function) -> object:
            return numba.njit(lambda argument: method(record, argument))

        methods = {name: each for name, each in vars(type(value)).items() if _is_plain(each) and name[0] != "_"}
        checked = {"boundscheck": True}
        return self._as_module(slots | {name: bound(self.translate(each, checked)) for name, each in methods.items()})

    def _as_module(self, members: dict[str, object]) -> ModuleType:
        module = ModuleType(self._module)
        vars(module).update(members)
        return module


def _is_plain(value: object) -> bool:
    return isinstance(value, FunctionType) and is_translated(home_of(value))
