"""Machine code, kept in this process and on disk under the fingerprint of what it was made from.

numba caches by file and date, but a rule may be unsaved text, or use helpers and constants from elsewhere. So each
function is reached through a tiny file that is named after its fingerprint. The cache only ever saves time: whatever
goes wrong with it, the function is compiled again.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

import numba
from numba.core import caching, event, sigutils
from numba.core.ccallback import CFunc
from platformdirs import user_cache_path

from calab import preparation
from calab.dependencies import is_translated
from calab.evaluators import translator
from calab.evaluators.base import Function
from calab.evaluators.compilable import Compilable
from calab.fingerprint import fingerprint

_ENTRY = "def main({0}):\n    return function({0})\n"

_made: dict[str, Any] = {}


def entry(function: Compilable) -> Function:
    """What Python calls. It compiles for each new list of argument types."""
    made: Function = _machine_code(function, "*arguments", None)
    return made


def address(function: Compilable, arguments: Sequence[str], signature: str) -> int:
    return int(_machine_code(function, ", ".join(arguments), signature).address)


def _machine_code(function: Compilable, arguments: str, signature: str | None) -> Any:
    source = _ENTRY.format(arguments)
    mark = fingerprint(source, signature, function, translator, follows=is_translated)
    name = "calab_compiled_" + (os.urandom(12).hex() if mark.doubt else mark.hex[:24])
    if name not in _made:
        path = user_cache_path("calab", appauthor=False) / "compiled" / f"{name}.py"
        module = sys.modules[name] = ModuleType(name)  # numba imports it by name
        exec(compile(source, str(path), "exec"), vars(module))
        vars(module)["function"] = translator.Translator(name).translate(function, function.options)
        made: Any
        if signature:
            made = CFunc(module.main, sigutils.normalize_signature(signature), {}, {})
        else:
            made = numba.njit(module.main, nogil=True)
        if not mark.doubt:
            with suppress(OSError, RuntimeError):  # numba finds no folder that it may write to
                if not path.exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(source)
                made._cache = _ForgivingCache(module.main)
        if signature:
            made.compile()
        _made[name] = made
    return _made[name]


class _ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    """numba neither syncs nor checks its files, so a crash or a full disk can leave them cut short."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)


class _CompileTimer(event.Listener):  # type: ignore[misc]
    """numba compiles in the middle of a first call, and says so only in this way."""

    def on_start(self, happening: event.Event) -> None:
        preparation.begin()

    def on_end(self, happening: event.Event) -> None:
        preparation.end()


event.register("numba:compiler_lock", _CompileTimer())
