"""CelLab's compiled rules: a table and a prologue, and no text."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from calab.errors import CalabError, in_file
from calab.formats import jc
from calab.formats.files import read_file
from calab.rules.draft import Draft
from calab.rules.prologue import Prologue
from calab.rules.record import Rule, with_table
from calab.worldtypes import LAYERED

MOST_BYTES = 1 << 20


def draft(no_text: str, path: Path) -> Draft:
    with in_file(path):
        table, requests = jc.read(read_file(path, MOST_BYTES))
        for name in ("randdens", "auxplane"):
            if requests.pop(name):
                raise CalabError(f"it asks for {name}, from the first CelLab, and what that does is not documented")
        prologue = Prologue.from_webca(requests)
    return Draft(Rule(path.stem, prologue, b"", path=path), partial(with_table, table=table))


def from_rule(rule: Rule) -> jc.CompiledRule:
    prologue = rule.prologue
    own_evaluator = rule.code and not rule.borrows_evaluator
    own_neighbourhood = not isinstance(prologue.ocodereq, str | None)
    if own_evaluator or own_neighbourhood or rule.aux_entries or prologue.worldtype == LAYERED:
        raise CalabError("a .jc file cannot hold a lutaux, layers, or a rule's own neighbourhood or evaluator")
    return jc.CompiledRule(rule.entries, asdict(prologue))
