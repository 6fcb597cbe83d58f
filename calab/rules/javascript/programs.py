"""A JavaScript rule program: its prologue runs once, then its rule function for each table entry."""

import warnings
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from calab import blame
from calab.errors import CalabError, CalabWarning, in_file, unknown
from calab.rules.assembly import outline, with_table
from calab.rules.javascript.sandbox import Sandbox
from calab.rules.library import opening_comment
from calab.rules.prologue import Prologue
from calab.rules.record import Rule

_FROZEN = (
    "a table would freeze Math.random() for ever. For chance, ask for noise planes with rule.randb and rule.randn."
)


def from_source(source: str, path: Path, given: Mapping[str, Any]) -> Rule:
    sandbox = Sandbox(source, path)
    with in_file(path):
        prologue = Prologue.from_webca(_known(sandbox.call("prologue"), path))
    rule = outline(path.stem, prologue, given, path)
    arguments = prologue.world_type.arguments
    name, line = sandbox.choose(len(arguments), "rule function")
    made = sandbox.call("tabulate", name, [argument[1:] for argument in arguments], _FROZEN)
    if "table" not in made:
        fault = sandbox.fault(made.get("threw") or blame.not_a_state(made["returned"]), line)
        case = blame.describe_case({argument.name: argument.of(made["index"]) for argument in arguments})
        raise CalabError(f"{fault.cause}\n{case}", path, fault.line)
    if (taken := sandbox.call("functions")[name]) != len(arguments) > 1:
        wanted = ", ".join(argument.name for argument in arguments)
        message = f"{path}: {name} takes {taken} arguments, but worldtype {prologue.worldtype} gives ({wanted})"
        warnings.warn(CalabWarning(message), stacklevel=2)
    rule = with_table(rule, bytes.fromhex(made["table"]), bytes.fromhex(made["lutaux"]))
    return replace(rule, source=source, description=opening_comment(source))


def _known(requests: dict[str, Any], path: Path) -> dict[str, Any]:
    """WebCA ignores a property that it does not know, so here that is only a warning."""
    names = [field.name for field in fields(Prologue)]
    for name in requests.keys() - names:
        warnings.warn(CalabWarning(f"{path}: {unknown('prologue name', name, names)}"), stacklevel=3)
    return {name: value for name, value in requests.items() if name in names}
