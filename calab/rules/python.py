"""Rules written in Python: a file, a function, or an evaluator that needs no table."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from calab.engine.automaton import planes_in
from calab.errors import CalabError
from calab.rules.assembly import outline, with_table
from calab.rules.bits import Bits
from calab.rules.code import Code
from calab.rules.metrics import metrics_in
from calab.rules.program import Program
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.rules.tabulate import tabulate
from calab.worldtypes.evaluators import Evaluator, parameters

Definition = Callable[..., Any] | Evaluator


def from_source(source: str, path: Path, given: Mapping[str, Any]) -> Rule:
    return tabulated(outline_of_source(source, path, given))


def outline_of_source(source: str, path: Path, given: Mapping[str, Any]) -> Rule:
    """All of a file's rule but its table."""
    program = Program.of(source, path)
    rule = outline_of(_definition_in(program), given, path)
    return replace(
        rule,
        name=rule.prologue.ruleName or path.stem,
        description=inspect.getdoc(program.module) or rule.description,
        source=source,
        code=Code(rule.code.name, program) if isinstance(rule.code, Evaluator) else rule.code,
        maker=program,
        has_metrics=bool(metrics_in(program.module)),
    )


def outline_of(definition: Definition, given: Mapping[str, Any], path: Path | None = None) -> Rule:
    alone = isinstance(definition, Evaluator)
    function = definition.written if isinstance(definition, Evaluator) else definition
    prologue = getattr(definition, "prologue", None) or Prologue.of({"ocodereq": definition} if alone else {})
    rule = outline(getattr(function, "__name__", "rule").strip("<>"), prologue, given, path, [function])
    names = _plane_names(getattr(inspect.unwrap(function), "__globals__", {}))
    return replace(rule, description=inspect.getdoc(function) or "", plane_names=names, maker=definition)


def definition_of(rule: Rule) -> Definition | None:
    """What makes its table, if that is Python and may be run."""
    return _definition_in(rule.maker) if isinstance(rule.maker, Program) else rule.maker


def tabulated(rule: Rule) -> Rule:
    """The rule with the table for its settings."""
    kind, definition = rule.prologue.world_type, definition_of(rule)
    assert definition
    if isinstance(definition, Evaluator):  # a layered world then shows the low byte of its view
        return with_table(rule, bytes(range(256)) * 256 if kind.layered else bytes(65536))
    own = {name: value for name, value in rule.settings.items() if _takes_setting(definition, name)}
    return with_table(rule, tabulate(definition, kind, own))


def _takes_setting(function: Callable[..., Any], name: str) -> bool:
    return (each := parameters(function).get(name)) is not None and each.kind is each.KEYWORD_ONLY


def _definition_in(program: Program) -> Definition:
    """What is marked @rule, or else the one evaluator or function, or else the likeliest by its name or arguments."""
    module, path = program.module, program.path
    metrics = metrics_in(module)
    own: dict[Any, str] = {
        value: name
        for name, value in vars(module).items()
        if isinstance(value, Evaluator) or (inspect.isfunction(value) and value.__module__ == module.__name__)
        if name not in metrics
    }
    if not own:
        raise CalabError("the file defines no rule function", path)
    marked = [each for each in own if hasattr(each, "prologue")]
    options: list[Definition] = marked or [each for each in own if isinstance(each, Evaluator)] or list(own)
    named = [each for each in options if own[each].lower() == path.stem.lower()]
    shaped = [each for each in options if callable(each) and {"oldstate", "self"} <= set(parameters(each))]
    for candidates in (options, named, shaped):
        if len(candidates) == 1:
            return candidates[0]
    raise CalabError(
        f"which of {', '.join(map(own.__getitem__, options))} is the rule? Mark just one with @rule.", path
    )


def _plane_names(namespace: Mapping[str, Any]) -> tuple[str, ...]:
    names = [""] * 8
    fields = [(name, bits) for name, bits in namespace.items() if isinstance(bits, Bits)]
    for name, bits in sorted(fields, key=lambda field: -field[1].count):  # the narrowest name wins
        for plane in planes_in(bits.mask):
            names[plane] = name.lower().replace("_", " ").strip() + (f" {plane - bits.low}" if bits.count > 1 else "")
    return tuple(names)
