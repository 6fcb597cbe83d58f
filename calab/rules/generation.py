"""Generate: from whatever names a rule to its table. And back, to a compiled rule file."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from calab.errors import CalabError, in_file
from calab.formats import jc
from calab.formats.files import read_file, read_source, replacing
from calab.rules import javascript, library, python
from calab.rules.assembly import outline, with_table
from calab.rules.code import Code
from calab.rules.golly import building as golly
from calab.rules.golly import notation
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.worldtypes.evaluators import Evaluator

RuleSource = str | PathLike[str] | python.Definition

LANGUAGES = {".py": python.from_source, ".js": javascript.from_source, ".rule": golly.from_source}
TABLE_SUFFIXES = (".jc", ".npy", ".bin")


def generate(source: RuleSource, /, **settings: Any) -> Rule:
    """The rule for a library name, path, rulestring, function or evaluator, with some of its settings changed."""
    if callable(source) or isinstance(source, Evaluator):
        return python.tabulated(python.outline_of(source, settings))
    if not isinstance(source, str | PathLike):
        raise CalabError(f"a rule is given as a name, a path or a function, not as {type(source).__name__}")
    if isinstance(source, str) and Path(source).suffix.lower() not in library.RULES.suffixes:
        name, grid = notation.split_grid(source)
        if is_rulestring(name):
            return golly.from_source(source.strip(), golly.UNNAMED, settings)
        if grid:
            return replace(generate(name, **settings), grid=grid)
    path = library.locate(library.RULES, source)
    if path.suffix.lower() == ".jc":
        return _from_compiled(path, settings)
    if path.suffix.lower() not in LANGUAGES:
        raise CalabError(f"a rule file's name ends in one of {', '.join(library.RULES.suffixes)}", path)
    return from_source(read_source(path), path, settings)


def is_rulestring(name: str) -> bool:
    return notation.looks_like_rulestring(name) and name.lower() not in library.contents(library.RULES)


def from_source(source: str, path: Path, settings: Mapping[str, Any]) -> Rule:
    """The rule for a text that need not be saved at `path` yet. The suffix tells the language."""
    return LANGUAGES[path.suffix.lower()](source, path, settings)


def save_table(rule: Rule, path: Path) -> None:
    """Writes the table in the format that the suffix names. A `.jc` holds the prologue too."""
    with replacing(path) as file:
        match path.suffix.lower():
            case ".jc":
                jc.write(_to_compiled(rule), file)
            case ".npy":
                np.save(file, rule.automaton.entries)
            case ".bin":
                file.write(rule.automaton.table)
            case _:
                raise CalabError(f"a table's name must end in one of {', '.join(TABLE_SUFFIXES)}")


def _from_compiled(path: Path, settings: Mapping[str, Any]) -> Rule:
    with in_file(path):
        table, requests = jc.read(read_file(path, 1 << 20))
        for name in ("randdens", "auxplane"):
            if requests.pop(name):
                raise CalabError(f"it asks for {name}, from the first CelLab, and what that does is not documented")
        prologue = Prologue.from_webca(requests)
    return with_table(outline(path.stem, prologue, settings, path), table)


def _to_compiled(rule: Rule) -> jc.CompiledRule:
    own_code = rule.code and not (isinstance(rule.code, Code) and rule.code.program.path != rule.path)
    if (
        own_code
        or rule.aux_entries
        or not isinstance(rule.prologue.ocodereq, str | None)
        or rule.prologue.worldtype > 13
    ):
        raise CalabError("a .jc file cannot hold a lutaux, layers, or a rule's own neighbourhood or evaluator")
    return jc.CompiledRule(rule.entries, asdict(rule.prologue))
