"""Users' code as bytes for another process, as it is in memory here.

Pickle sends a module's name, and the other process then reads its file. But a notebook may have changed the module, or
its user the file, since it was imported.
"""

import marshal
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache
from io import BytesIO
from types import CodeType, FunctionType, ModuleType
from typing import Any

from calab.dependencies import RULE_MODULE, home_of, is_users, parts_of

UNSENDABLE = (TypeError, pickle.PicklingError)
"""What `packed` raises for something like an open file."""

_CACHED: Any = type(lru_cache(int))
_registry = threading.RLock()


def packed(value: Any, code: Any) -> bytes:
    """`value`, for `pickle.loads`. The user's modules that `code` depends on travel whole, if they can."""
    import cloudpickle

    with _registry, suppress(*UNSENDABLE), ExitStack() as registered:
        for name in _users_modules(code) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return _dumped(value)
    return _dumped(value)


def _dumped(value: Any) -> bytes:
    import cloudpickle

    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, each: Any) -> Any:
            """cloudpickle drops the name of code's file, which errors need. Of a function under `@cache` it sends only
            the name, which leads nowhere from a cell.
            """
            if isinstance(each, CodeType):
                return marshal.loads, (marshal.dumps(each),)
            if isinstance(each, _CACHED) and (each.__module__ in by_value or "<locals>" in each.__qualname__):
                return _cached, (each.__wrapped__, each.cache_parameters())
            return super().reducer_override(each)

    Pickler(file := BytesIO()).dump(value)
    return file.getvalue()


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    size: int | None = parameters["maxsize"]
    return lru_cache(size, bool(parameters["typed"]))(function)


def _users_modules(code: Any) -> set[str]:
    names = set()
    for value, _, _ in parts_of(code):
        if isinstance(value, ModuleType):
            names.add(value.__name__)
        elif isinstance(value, FunctionType):
            names.add(home_of(value))
    return {name for name in names if is_users(name) and name in sys.modules and name not in (RULE_MODULE, "__main__")}
