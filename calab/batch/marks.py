"""The marks by which a sweep's file or a checkpoint is known to be of this very experiment."""

import sys
from typing import Any, NamedTuple

from calab.fingerprint import fingerprint
from calab.rules.code import Code
from calab.rules.program import Program
from calab.rules.record import Rule

EDITION = "py{}{}-".format(*sys.version_info)
"""Begins each mark. Bytecode changes with Python's version, so marks of two editions cannot be compared."""


class Mark(NamedTuple):
    text: str
    """It begins with a letter, so a spreadsheet keeps it as text."""
    doubt: str
    """Something that the rule uses and that the mark cannot vouch for, or nothing."""


def mark_of(*parts: Any) -> Mark:
    found = fingerprint(*parts)
    return Mark(EDITION + found.hex[:12], found.doubt)


def behaviour_of(rule: Rule) -> list[Any]:
    """All that decides how it runs and what it measures, wherever its file may lie."""
    programs = [rule.maker, rule.code.program if isinstance(rule.code, Code) else None]
    texts = [(each.source, each.helpers) if isinstance(each, Program) else None for each in programs]
    return [
        rule.source,
        texts,
        rule.prologue,
        str(rule.grid),
        rule.settings,
        table_mark(rule),
        rule.evaluator,
        rule.metrics,
    ]


def table_mark(rule: Rule) -> str:
    return "t" + fingerprint(rule.entries, rule.aux_entries).hex[:8]
