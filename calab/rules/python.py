"""Rules written in Python: a file, a function, or an evaluator that needs no table."""

import ast
import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from calab.engine.automaton import planes_in
from calab.errors import CalabError, unknown
from calab.evaluators.base import Evaluator, Function
from calab.evaluators.calling import wishes_of
from calab.rules.bits import Bits
from calab.rules.code import Code
from calab.rules.draft import Draft
from calab.rules.metrics import metrics_in
from calab.rules.program import Program
from calab.rules.prologue import Prologue
from calab.rules.record import TABLE_ENTRIES, Rule, with_table
from calab.rules.tabulate import tabulate

Definition = Function | Evaluator

_SIGNS = re.compile(r"^[ \t]*def \w+\(.*:|^[ \t]*def \w+\($|^from calab\b|^import calab\b", re.M)


def recognises(text: str) -> bool:
    return bool(_SIGNS.search(text))


def description(text: str) -> str:
    """The file's docstring, or else that of its first function to have one."""
    tree = ast.parse(text)
    documented: list[ast.Module | ast.FunctionDef] = [tree]
    documented += [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    return next(filter(None, map(ast.get_docstring, documented)), "")


def draft(source: str, path: Path) -> Draft:
    program = Program.of(source, path)
    module = program.run()
    made = draft_of(_definition_in(program))
    code = made.rule.code
    rule = replace(
        made.rule,
        name=path.stem,
        description=inspect.getdoc(module) or made.rule.description,
        source=source,
        path=path,
        code=Code(code.name, program) if code else None,
        maker=program,
        has_metrics=bool(metrics_in(module)),
    )
    return made._replace(rule=rule)


def draft_of(definition: Definition) -> Draft:
    """For a function or an evaluator that is in memory."""
    prologue = _prologue_of(definition)
    own_evaluator = None
    if isinstance(prologue.ocodereq, Evaluator):
        own_evaluator = prologue.ocodereq
        prologue = replace(prologue, ocodereq=own_evaluator.name)

    if isinstance(definition, Evaluator):
        name = definition.name
        functions = definition.functions[:1]
    else:
        name = getattr(definition, "__name__", "rule")
        functions = [definition]
    rule = Rule(name.strip("<>"), prologue, b"", code=own_evaluator, maker=definition)
    if functions:
        namespace = getattr(inspect.unwrap(functions[0]), "__globals__", {})
        rule = replace(rule, description=inspect.getdoc(functions[0]) or "", plane_names=_plane_names(namespace))
    return Draft(rule, tabulated, functions)


def definition_of(rule: Rule) -> Definition | None:
    """What makes its table, if that is Python and may be run."""
    return _definition_in(rule.maker) if isinstance(rule.maker, Program) else rule.maker


def tabulated(rule: Rule) -> Rule:
    """The rule with the table for its settings."""
    kind = rule.prologue.world_type
    definition = definition_of(rule)
    assert definition
    if isinstance(definition, Evaluator):  # a layered world then shows the low byte of its view
        return with_table(rule, bytes(range(256)) * 256 if kind.layered else bytes(TABLE_ENTRIES))
    own = {name: value for name, value in rule.settings.items() if name in wishes_of(definition).settings}
    table, lotteries = tabulate(definition, kind, own)
    return with_table(replace(rule, lotteries=lotteries), table)


def holds_evaluator(text: str) -> bool:
    return bool(re.search(r"\b(per_cell|per_grid|stencil)\b", text))


def evaluator(code: Code) -> Evaluator:
    """The one of that name in the file, or else its only one."""
    found: dict[str, Evaluator] = {}
    for value in vars(code.program.run()).values():
        if isinstance(value, Evaluator):
            found[value.name] = value
        elif inspect.isfunction(value) and isinstance(named := _evaluator_named_by(value), Evaluator):
            found.setdefault(named.name, named)
    if code.name in found:
        return found[code.name]
    if len(found) != 1:
        raise CalabError(unknown("evaluator", code.name, found), code.program.path)
    [only] = found.values()
    return only


def _marked_prologue(definition: Definition) -> Prologue | None:
    """The one that `@rule` gave it."""
    return getattr(definition, "prologue", None)


def _evaluator_named_by(function: Function) -> object:
    prologue = _marked_prologue(function)
    return prologue and prologue.ocodereq


def _prologue_of(definition: Definition) -> Prologue:
    if prologue := _marked_prologue(definition):
        return prologue
    return Prologue.of({"ocodereq": definition} if isinstance(definition, Evaluator) else {})


def _definition_in(program: Program) -> Definition:
    """What is marked @rule, or else the one evaluator or function, or else the likeliest by its name or arguments."""
    names = _definitions(program)
    if not names:
        raise CalabError("the file defines no rule function", program.path)
    marked = [each for each in names if _marked_prologue(each)]
    evaluators: list[Definition] = [each for each in names if isinstance(each, Evaluator)]
    options = marked or evaluators or list(names)
    named = [each for each in options if names[each].lower() == program.path.stem.lower()]
    shaped = [each for each in options if callable(each) and {"oldstate", "self"} <= set(wishes_of(each).arguments)]
    for candidates in (options, named, shaped):
        if len(candidates) == 1:
            return candidates[0]
    choice = ", ".join(names[each] for each in options)
    raise CalabError(f"which of {choice} is the rule? Mark just one with @rule.", program.path)


def _definitions(program: Program) -> dict[Definition, str]:
    """All that might be the rule, each with its name in the file."""
    module = program.run()
    metrics = metrics_in(module)
    names: dict[Definition, str] = {}
    for name, value in vars(module).items():
        is_own_function = inspect.isfunction(value) and value.__module__ == module.__name__
        if isinstance(value, Evaluator) or (is_own_function and name not in metrics):
            names[value] = name
    return names


def _plane_names(namespace: Mapping[str, object]) -> tuple[str, ...]:
    names = [""] * 8
    fields = {name: bits for name, bits in namespace.items() if isinstance(bits, Bits)}
    for name in sorted(fields, key=lambda name: -fields[name].count):  # the narrowest name wins
        bits = fields[name]
        label = name.lower().replace("_", " ").strip()
        for plane in planes_in(bits.mask):
            names[plane] = f"{label} {plane - bits.low}" if bits.count > 1 else label
    return tuple(names)
