"""Rules written in Python: a file, or a function."""

import inspect
import linecache
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from calab.engine.automaton import planes_in
from calab.errors import CalabError, in_file
from calab.rules import settings
from calab.rules.bits import Bits
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.rules.tabulate import explain, line_of, place_of, tabulate


def from_source(source: str, path: Path, given: Mapping[str, Any]) -> Rule:
    module = run_file(source, path)
    with in_file(path):
        rule = from_function(_rule_function(module, path.stem), given)
    name = rule.prologue.ruleName or path.stem
    return replace(rule, name=name, description=inspect.getdoc(module) or rule.description, source=source, path=path)


def from_function(function: Callable[..., Any], given: Mapping[str, Any]) -> Rule:
    prologue: Prologue = getattr(function, "prologue", Prologue())
    file, line = place_of(function)
    with in_file(file, line):
        try:
            controls = settings.declared(function)
        except (NameError, AttributeError, SyntaxError) as error:  # in an annotation
            raise CalabError(explain(error)) from None
    values = settings.resolve(controls, given)
    return Rule(
        name=prologue.ruleName or getattr(function, "__name__", "rule").strip("<>"),
        prologue=prologue,
        entries=tabulate(function, prologue.world_type, values),
        settings=values,
        controls=controls,
        description=inspect.getdoc(function) or "",
        plane_names=_plane_names(getattr(function, "__globals__", {})),
    )


def run_file(source: str, path: Path) -> ModuleType:
    """A rule file, run as a module."""
    module = ModuleType("calab_rule")
    module.__file__ = file = str(path)
    sys.modules[module.__name__] = module  # dataclasses and enums look their module up
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError) and error.filename == file:
            raise CalabError(f"{type(error).__name__}: {error.msg}", path, error.lineno) from error
        raise CalabError(explain(error), path, line_of(error, file)) from error
    return module


def _rule_function(module: ModuleType, stem: str) -> Callable[..., Any]:
    """The one function that is marked @rule, or else that is alone, named as the file, or takes `oldstate`."""
    own = {
        value: name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    }
    marked = [function for function in own if hasattr(function, "prologue")]
    if not own:
        raise CalabError("the file defines no rule function")
    functions = marked or list(own)
    named = [function for function in functions if own[function].lower() == stem.lower()]
    shaped = [function for function in functions if {"oldstate", "self"} <= set(inspect.signature(function).parameters)]
    for candidates in (functions, named, shaped):
        if len(candidates) == 1:
            return candidates[0]
    raise CalabError(f"which of {', '.join(map(own.__getitem__, functions))} is the rule? Mark just one with @rule.")


def _plane_names(namespace: Mapping[str, Any]) -> tuple[str, ...]:
    names = [""] * 8
    fields = [(name, bits) for name, bits in namespace.items() if isinstance(bits, Bits)]
    for name, bits in sorted(fields, key=lambda field: -field[1].count):  # the narrowest name wins
        for plane in planes_in(bits.mask):
            names[plane] = name.lower().replace("_", " ").strip() + (f" {plane - bits.low}" if bits.count > 1 else "")
    return tuple(names)
