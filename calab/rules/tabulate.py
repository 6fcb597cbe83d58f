"""Calls a Python function once for each table entry, and says where and for what it went wrong."""

import inspect
import random
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from calab.errors import CalabError
from calab.worldtypes import Argument, WorldType

_REPEATS = 509
"""Entries that are asked for twice, to catch a function that does not always answer the same."""
_FROZEN = (
    "A table would freeze one outcome for ever, as the function runs once for each neighbourhood and never again."
    " For chance, ask for noise planes with @rule(randb=..., randn=...) and read them from oldstate."
)


def tabulate(function: Callable[..., Any], kind: WorldType, settings: Mapping[str, Any]) -> bytes:
    arguments = _arguments(function, kind)
    indices = np.arange(1 << kind.table_bits)
    columns = [(indices >> shift & (1 << bits) - 1).tolist() for _, shift, bits in arguments]
    call = partial(function, **settings) if settings else function
    file, line = place_of(function)

    def case(index: int) -> list[int]:
        return [column[index] for column in columns]

    def fault(cause: str, index: int, at: int | None) -> CalabError:
        return CalabError(f"{cause}\n{describe_case(arguments, case(index))}", file, at or line)

    generators = _generator_states()
    results: list[Any] = []
    try:
        for values in zip(*columns, strict=True):
            results.append(call(*values))
    except (Exception, SystemExit) as error:
        raise fault(explain(error), len(results), line_of(error, file)) from error
    if generators != _generator_states():
        raise CalabError(f"the rule draws random numbers. {_FROZEN}", file, line)

    try:
        table = bytes(results)
    except (TypeError, ValueError):
        states = list(map(_state, results))
        if None in states:
            index = states.index(None)
            cause = f"the rule returned {results[index]!r:.60}, but a state is a number from 0 to 255"
            raise fault(cause, index, _line_of_return(partial(call, *case(index)), function)) from None
        table = bytes(states)  # type: ignore[arg-type]

    for index in range(len(table) - 1, 0, -(len(table) // _REPEATS | 1)):
        with suppress(Exception):
            if _state(call(*case(index))) == table[index]:
                continue
        raise fault(
            f"the rule gave two answers for one neighbourhood, by chance or from memory. {_FROZEN}", index, None
        )
    return table


def place_of(function: Callable[..., Any]) -> tuple[str | None, int | None]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (None, None)


def line_of(error: BaseException, file: str | None) -> int | None:
    """The last line of `file` that the error passed through."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in reversed(list(frames)) if frame.f_code.co_filename == file), None)


def explain(error: BaseException) -> str:
    return error.cause if isinstance(error, CalabError) else f"{type(error).__name__}: {error}"


def describe_case(arguments: Sequence[Argument], values: Sequence[int]) -> str:
    """The arguments of one call, and a picture of them where they form a square."""
    named = {argument.name: value for argument, value in zip(arguments, values, strict=True)}
    text = "for the neighbourhood " + ", ".join(f"{name}={value}" for name, value in named.items())
    rows = [row.split() for row in ("nw n ne", "w self e", "sw s se")]
    if all(name in named for row in rows for name in row):
        text += "".join("\n    " + " ".join(str(named[name]) for name in row) for row in rows)
    return text


def _arguments(function: Callable[..., Any], kind: WorldType) -> list[Argument]:
    """What to pass, in order: by name if the function uses the world type's own names, else by position."""
    signature = inspect.signature(function)
    names = [name for name, each in signature.parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    forms = [kind.arguments, kind.fields] if kind.signature == "index" else [kind.arguments]
    for form in forms:
        named = {argument.name: argument for argument in form}
        if sorted(names) == sorted(named):
            return [named[name] for name in names]
    with suppress(TypeError):
        signature.bind(
            *kind.arguments, **{name: None for name, p in signature.parameters.items() if p.kind is p.KEYWORD_ONLY}
        )
        return kind.arguments
    name = getattr(function, "__name__", "rule").strip("<>")
    wanted = "\nor\n".join(f"    def {name}({', '.join(argument.name for argument in form)}):" for form in forms)
    cause = f"{name} takes {len(names)} argument{'s' * (len(names) != 1)}, but its world type ({kind.summary}) wants"
    raise CalabError(f"{cause}\n{wanted}", *place_of(function))


def _state(result: Any) -> int | None:
    """Booleans count as 0 and 1, and fractions are truncated."""
    if isinstance(result, str | bytes):
        return None
    try:
        state = int(result)
    except (TypeError, ValueError, OverflowError):
        return None
    return state if 0 <= state <= 255 else None


def _generator_states() -> list[Any]:
    """The shared generators of Python and NumPy: these show even a draw that hardly ever changes the result."""
    numpy_random = sys.modules.get("numpy.random")
    return [random.getstate(), numpy_random and repr(numpy_random.get_state())]


def _line_of_return(call: Callable[[], Any], function: Callable[..., Any]) -> int | None:
    lines: list[int | None] = [None]

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        if event == "return" and frame.f_code.co_filename == place_of(function)[0]:
            lines.append(frame.f_lineno)

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        with suppress(Exception):
            call()
    finally:
        sys.setprofile(earlier)
    return lines[-1]
