"""Copies of users' functions, in which all that they name has been replaced. The originals stay as they are."""

from collections.abc import Callable, Collection
from types import CellType, FunctionType, ModuleType

from calab.dependencies import home_of, is_translated, names_in

Replace = Callable[[object], object]


def is_plain(value: object) -> bool:
    """Whether this is a Python function, and not of NumPy or the standard library."""
    return isinstance(value, FunctionType) and is_translated(home_of(value))


def blank_copy(function: FunctionType, namespace: dict[str, object]) -> FunctionType:
    """One that knows no names but those of `namespace`, until it is filled. So functions can name each other."""
    cells = tuple(CellType() for _ in function.__closure__ or ())
    copy = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def fill(copy: FunctionType, function: FunctionType, replace: Replace) -> None:
    """Gives a blank copy the replacement for each global and enclosed value, as those are now."""
    names = names_in(function)
    module = copy.__globals__["__name__"]
    for name in function.__globals__.keys() & names:
        copy.__globals__[name] = _named(function.__globals__[name], names, replace, module)
    for cell, original in zip(copy.__closure__ or (), function.__closure__ or (), strict=True):
        cell.cell_contents = _named(original.cell_contents, names, replace, module)


def methods_of(value: object) -> dict[str, FunctionType]:
    """The public ones."""
    return {name: each for name, each in vars(type(value)).items() if is_plain(each) and name[0] != "_"}


def as_module(name: str, members: dict[str, object]) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(members)
    return module


def _named(
    value: object, names: Collection[str], replace: Replace, module: str, within: tuple[ModuleType, ...] = ()
) -> object:
    """Of a module, a function needs only the members among its `names`."""
    if not isinstance(value, ModuleType) or not is_translated(value.__name__) or value in within:
        return replace(value)
    members = {}
    for name in vars(value).keys() & names:
        members[name] = _named(vars(value)[name], names, replace, module, (*within, value))
    return as_module(module, members)
