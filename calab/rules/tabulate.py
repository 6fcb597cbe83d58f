"""Calls a Python function once for each table entry, and says where and for what it went wrong."""

import inspect
import random
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.blame import as_state, describe_case, explain, line_of, line_of_return, not_a_state, place_of
from calab.engine.neighbourhood import occurring
from calab.errors import CalabError
from calab.evaluators.base import Function
from calab.evaluators.draws import generators_of, state_of
from calab.worldtypes import Argument, WorldType

_REPEATS = 509
"""Entries that are asked for twice, to catch a function that does not always answer the same."""
_FROZEN = (
    "A table would freeze one outcome for ever, as the function runs once for each neighbourhood and never again."
    " For chance, ask for noise planes with @rule(randb=..., randn=...) and read them from oldstate."
)


def tabulate(function: Function, kind: WorldType, settings: Mapping[str, object]) -> bytes:
    """The function answers only for indices that can occur."""
    arguments = _arguments(function, kind)
    size = 1 << kind.table_bits
    call = partial(function, **settings) if settings else function
    indices = np.arange(size) if kind.evaluated else np.flatnonzero(occurring(kind.neighbourhood))
    states = _answers(function, call, arguments, indices)
    if len(indices) == size:
        return states
    # The other entries repeat the one before, which keeps circuits small.
    period = np.arange(1 << kind.neighbourhood.bits)
    latest_asked = np.searchsorted(indices, period, "right") - 1
    table = np.resize(np.frombuffer(states, np.uint8)[latest_asked], size)
    if not kind.is_users_own:  # WebCA's tables are whole, and ours are to be the very same where that can be
        others = np.setdiff1d(np.arange(size), indices)
        with suppress(CalabError):
            table[others] = np.frombuffer(_answers(function, call, arguments, others), np.uint8)
    return table.tobytes()


def _answers(function: Function, call: Function, arguments: list[Argument], indices: NDArray[np.intp]) -> bytes:
    columns = [argument.of(indices).tolist() for argument in arguments]
    file, line = place_of(function)

    def case(number: int) -> list[int]:
        return [column[number] for column in columns]

    def fault(cause: str, number: int, at: int | None) -> CalabError:
        seen = describe_case({argument.name: argument.of(int(indices[number])) for argument in arguments})
        return CalabError(f"{cause}\n{seen}", file, at or line)

    own_generators = [part.value for part in generators_of(function)]
    before = _generator_states(own_generators)
    results: list[Any] = []
    try:
        for values in zip(*columns, strict=True):
            results.append(call(*values))
    except (Exception, SystemExit) as error:
        raise fault(explain(error), len(results), line_of(error, file)) from error
    if before != _generator_states(own_generators):
        raise CalabError(f"the rule draws random numbers. {_FROZEN}", file, line)

    try:
        table = bytes(results)
    except (TypeError, ValueError):
        states = list(map(as_state, results))
        if None in states:
            number = states.index(None)
            cause = not_a_state(repr(results[number]))
            raise fault(cause, number, line_of_return(partial(call, *case(number)), file)) from None
        table = bytes(states)  # type: ignore[arg-type]

    # A small table is asked all over again, several times.
    stride = len(table) // _REPEATS | 1
    backwards = range(len(table) - 1, -1, -stride)
    for number in islice(cycle(backwards), _REPEATS):
        with suppress(Exception):
            if as_state(call(*case(number))) == table[number]:
                continue
        cause = f"the rule gave two answers for one neighbourhood, by chance or from memory. {_FROZEN}"
        raise fault(cause, number, None)
    return table


def _arguments(function: Function, kind: WorldType) -> list[Argument]:
    """What to pass, in order: by name if the function uses the world type's own names, else by position."""
    signature = inspect.signature(function)
    names = [name for name, each in signature.parameters.items() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    forms = [kind.arguments]
    if kind.signature == "index" and kind.fields:
        forms.append(kind.fields)
    for form in forms:
        named = {argument.name: argument for argument in form}
        if sorted(names) == sorted(named):
            return [named[name] for name in names]
    fault = "takes 1 argument" if len(names) == 1 else f"takes {len(names)} arguments"
    settings = {name: None for name, each in signature.parameters.items() if each.kind is each.KEYWORD_ONLY}
    with suppress(TypeError):
        signature.bind(*kind.arguments, **settings)
        usual = [argument.name for argument in kind.arguments]
        swapped = [(name, own) for name, own in zip(names, usual, strict=False) if name != own and name in usual]
        if not swapped:
            return kind.arguments
        fault = "has {} in the place of {}".format(*swapped[0])
    name = getattr(function, "__name__", "rule").strip("<>")
    wanted = "\nor\n".join(f"    def {name}({', '.join(argument.name for argument in form)}):" for form in forms)
    raise CalabError(f"{name} {fault}, but its world type ({kind.summary}) wants\n{wanted}", *place_of(function))


def _generator_states(own: list[object]) -> list[object]:
    """Of the rule's own generators, and the shared ones: these show even a draw that hardly ever changes the result."""
    numpy_random = sys.modules.get("numpy.random")
    return [random.getstate(), numpy_random and repr(numpy_random.get_state()), *map(state_of, own)]
