"""Random numbers that know nothing of a world's seed. A run that drew them could never be repeated."""

import dis
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, ModuleType
from typing import Any

from calab.dependencies import Part, codes_in, parts_of
from calab.errors import CalabError

_IGNORES_SEED = "would ignore the world's seed. Take `chance` (per cell) or `rng` (per grid)."
_BETWEEN_NAME_AND_CALL = ("PUSH_NULL", "PRECALL")


def generators_of(function: Callable[..., Any]) -> list[Part]:
    """The generators that a function keeps outside itself, such as at the top of its file."""
    return [part for part in parts_of(function) if _is_generator(part.value)]


def state_of(generator: Any) -> Any:
    """Something that differs after each draw."""
    return object() if isinstance(generator, random.SystemRandom) else [part.content for part in parts_of(generator)]


def refuse_unseeded_draws(function: Callable[..., Any]) -> None:
    parts = list(parts_of(function))
    for each in {part.mention.function: None for part in parts if part.mention}:
        for code in codes_in(each.__code__):
            for line in _unseeded_lines(each.__globals__, code):
                raise CalabError(f"this draw {_IGNORES_SEED}", code.co_filename, line)
    for value, _, mention in parts:
        if mention and _is_generator(value):
            code = mention.function.__code__
            uses = (
                step for each in codes_in(code) for step in dis.get_instructions(each) if step.argval == mention.name
            )
            line = next((step.positions.lineno for step in uses if step.positions), None) or code.co_firstlineno
            raise CalabError(f"a draw from {mention.name} {_IGNORES_SEED}", code.co_filename, line)


def _is_generator(value: Any) -> bool:
    numpy = sys.modules.get("numpy.random")  # if it has not been imported, none of its generators exist
    kinds = (numpy.Generator, numpy.RandomState, numpy.BitGenerator) if numpy else ()
    return isinstance(value, (random.Random, *kinds))


def _unseeded_lines(namespace: Mapping[str, Any], code: CodeType) -> Iterator[int | None]:
    """Where it uses the shared generators of Python, NumPy or numba, or makes a new one with no seed."""
    value: Any = None
    for step in dis.get_instructions(code):
        line = step.positions and step.positions.lineno
        if step.opname == "CALL" and not step.arg and _makes_generators(value):
            yield line or None
        if step.opname == "LOAD_GLOBAL":
            value = namespace.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        elif step.opname not in _BETWEEN_NAME_AND_CALL:
            value = None
        if _is_generator(getattr(value, "__self__", None)):
            yield line or None


def _makes_generators(value: Any) -> bool:
    names = ("default_rng", "RandomState", "Random", "SystemRandom")
    return callable(value) and getattr(value, "__name__", None) in names
