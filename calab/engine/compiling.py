"""Users' Python as machine code, through numba, compiled once and for all.

numba caches by file and date, but a rule may be unsaved text, or use helpers and constants from elsewhere.
So each function is reached through a tiny file that is named after a hash of all that it depends on.
"""

import dis
import hashlib
import inspect
import pickle
import re
import sys
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial, update_wrapper
from textwrap import shorten
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, overload

import numpy as np

from calab.blame import place_of
from calab.errors import CalabError

_ENTRY = "def main({0}):\n    return function({0})\n"
_BARE = {"boundscheck": False, "_nrt": False, "error_model": "numpy", "forceinline": True}
_LIBRARIES = {"numpy", "numba", "scipy", *sys.stdlib_module_names}
_PLACE = re.compile(r'File "([^"]+)", line (\d+)|at (\S[^\n]*) \((\d+)\)')


@overload
def compiled(function: Callable[..., Any], /, *, checked: bool = True, bare: bool = False) -> "_Compiled": ...
@overload
def compiled(*, checked: bool = True, bare: bool = False) -> Callable[[Callable[..., Any]], "_Compiled"]: ...
def compiled(function: Callable[..., Any] | None = None, /, *, checked: bool = True, bare: bool = False) -> Any:
    """Decorates a function of numbers and arrays that should run as machine code.

    The plain functions that it calls are compiled with it. `checked=False` lets loops run on vectors, but then
    an index out of range can crash the program. `bare=True` goes further, for code that neither makes nor returns
    an array: arrays are then handed on without counting references, and division by zero raises nothing.
    """
    if not function:
        return partial(compiled, checked=checked, bare=bare)
    return _Compiled(function, _BARE if bare else {"boundscheck": checked})


class _Compiled:
    def __init__(self, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
        update_wrapper(self, function)
        self.function, self.options = function, options

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        from numba.core.errors import NumbaError, UnsupportedBytecodeError

        if named:
            bound = self._signature.bind(*arguments, **named)
            bound.apply_defaults()
            arguments = tuple(bound.arguments.values())
        try:
            return self._entry(*arguments)
        except (NumbaError, UnsupportedBytecodeError) as error:
            raise self._refusal(str(error)) from error

    def address(self, signature: str) -> int:
        """Where this is as a C function, such as "int64(float64)": other machine code can call it unrecompiled."""
        import numba
        from numba.core.errors import NumbaError, UnsupportedBytecodeError

        try:
            return int(self._built(", ".join(self._signature.parameters), partial(numba.cfunc, signature)).address)
        except (NumbaError, UnsupportedBytecodeError) as error:
            raise self._refusal(str(error)) from error

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def _entry(self) -> Any:
        import numba

        return self._built("*arguments", partial(numba.njit, nogil=True))

    def _built(self, arguments: str, compiler: Callable[..., Any]) -> Any:
        from platformdirs import user_cache_path

        source = _ENTRY.format(arguments)
        name = "calab_compiled_" + hashlib.sha256(repr([source, *_ingredients(self, set())]).encode()).hexdigest()[:24]
        if name not in sys.modules:
            path = user_cache_path("calab", appauthor=False) / "compiled" / f"{name}.py"
            module = ModuleType(name)
            try:
                if not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(source)
                kept = True
            except OSError:  # a read-only home only costs time
                kept = False
            exec(compile(source, str(path), "exec"), vars(module))
            vars(module)["function"] = _Translator(name).translate(self, self.options)
            sys.modules[name] = module  # numba imports it by name, and a C function is compiled at once
            try:
                vars(module)["entry"] = compiler(cache=kept)(module.main)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name].entry

    def _refusal(self, report: str) -> CalabError:
        """numba's long report, cut to its first cause and the innermost of the user's lines."""
        report = re.sub(r"\x1b\[\d*m", "", report)
        cause = next((line.strip() for line in report.split("\n") if line.strip() and "Failed in" not in line), report)
        if undefined := re.search(r"name '(\w+)' is not defined", cause):  # numba gives no line for this one
            for part in _functions(self):
                for instruction in dis.get_instructions(part):
                    if instruction.argval == undefined[1] and instruction.positions:
                        return CalabError(cause, place_of(part)[0], instruction.positions.lineno)
        own = {place_of(part)[0] for part in _functions(self)}
        places = [(match[1] or match[3], int(match[2] or match[4])) for match in _PLACE.finditer(report)]
        known = ((file, line) for name, line in places for file in own if file and _same_file(name, file))
        return CalabError(f"numba cannot compile this: {shorten(cause, 240)}", *next(known, place_of(self.function)))


def content_hash(function: Callable[..., Any]) -> str:
    """Of a function's code and of all that it names. It is the same in every process."""
    return hashlib.sha256(repr(list(_ingredients(function, set()))).encode()).hexdigest()


def _same_file(reported: str, file: str) -> bool:
    return not file.startswith("<") and re.split(r"[\\/]", reported)[-1] == re.split(r"[\\/]", file)[-1]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _used(function: FunctionType) -> list[Any]:
    """The globals, enclosed values and modules' constants that a function names."""
    names = list(dict.fromkeys(_names(function.__code__)))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    members = [vars(module).get(name) for module in used if _is_users_module(module) for name in names]
    return used + [member for member in members if member is not None]


def _jitted(value: Any) -> bool:
    return type(value).__name__ == "CPUDispatcher"


def _is_users(value: Any) -> bool:
    """A plain function that is not a library's: numba has its own versions of those."""
    return isinstance(value, FunctionType) and str(value.__module__).partition(".")[0] not in _LIBRARIES


def _is_users_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and value.__name__.partition(".")[0] not in _LIBRARIES


def refuse_unseeded_draws(function: Callable[..., Any]) -> None:
    """The shared generators of Python, NumPy and numba know nothing of a world's seed: a run could not be repeated."""
    for part in _functions(function):
        value: Any = None
        for instruction in dis.get_instructions(part):
            if instruction.opname == "LOAD_GLOBAL":
                value = part.__globals__.get(instruction.argval)
            elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
                value = getattr(value, instruction.argval, None)
            else:
                value = None
            if type(getattr(value, "__self__", None)).__name__ in ("Random", "RandomState"):
                cause = "this draw would ignore the world's seed. Take `chance` (per cell) or `rng` (per grid)."
                raise CalabError(cause, place_of(part)[0], instruction.positions and instruction.positions.lineno)


def _functions(value: Any, seen: frozenset[int] = frozenset()) -> Iterator[FunctionType]:
    value = value.function if isinstance(value, _Compiled) else value
    if _is_users(value) and id(value) not in seen:
        yield value
        for part in _used(value):
            yield from _functions(part, seen | {id(value)})


def _ingredients(value: Any, seen: set[int]) -> Iterator[Any]:
    """All that the machine code for `value` depends on, in a form that is the same in every process."""
    if isinstance(value, _Compiled):
        yield value.options
        value = value.function
    value = value.py_func if _jitted(value) else value
    if isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        for constant in value.co_consts:
            yield from _ingredients(constant, seen)
    elif _is_users(value):
        yield value.__name__
        if id(value) not in seen:
            seen.add(id(value))
            for part in (value.__code__, value.__defaults__, value.__kwdefaults__, *_used(value)):
                yield from _ingredients(part, seen)
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for part in value:
            yield from _ingredients(part, seen)
    elif isinstance(value, np.ndarray):
        yield hashlib.sha256(pickle.dumps(value)).hexdigest()
    else:
        yield getattr(value, "__name__", None) or repr(value), getattr(value, "_fields", None)


class _Translator:
    """Copies functions so that whatever they call is compiled too. The originals stay plain Python."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._done: dict[int, Any] = {}

    def translate(self, value: Any, options: Mapping[str, Any]) -> Any:
        if isinstance(value, _Compiled):
            return self.translate(value.function, value.options)
        if _is_users(value):
            return self._done.get(id(value)) or self._function(value, options)
        if getattr(type(value), "compiles_as_constant", False):
            return self._constant(value)
        return value

    def _function(self, function: FunctionType, options: Mapping[str, Any]) -> Any:
        import numba

        code = function.__code__
        namespace: dict[str, Any] = {"__name__": self._module}
        code = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(code, namespace, function.__name__, defaults, cells)
        # Only the entry is called from Python, and wrappers are slow to compile.
        self._done[id(function)] = result = numba.njit(copy, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
        names = set(_names(code))
        for name in names & set(function.__globals__):
            namespace[name] = value = self.translate(function.__globals__[name], options)
            if _is_users_module(function.__globals__[name]):
                namespace[name] = self._as_module(
                    {n: self.translate(vars(value)[n], options) for n in names & set(vars(value))}
                )
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.translate(original.cell_contents, options)
        return result

    def _constant(self, value: Any) -> ModuleType:
        """An object with slots and one-argument methods, as a module: numba can look into those."""
        import numba

        slots = {slot: getattr(value, slot) for slot in value.__slots__}
        record = namedtuple("record", slots)(**slots)

        def bound(method: Any) -> Any:
            return numba.njit(lambda argument: method(record, argument))

        methods = {name: each for name, each in vars(type(value)).items() if _is_users(each) and name[0] != "_"}
        checked = {"boundscheck": True}
        return self._as_module(slots | {name: bound(self.translate(each, checked)) for name, each in methods.items()})

    def _as_module(self, members: dict[str, Any]) -> ModuleType:
        module = ModuleType(self._module)
        vars(module).update(members)
        return module
