"""The marks by which a sweep's file or a checkpoint is known to be of this very experiment."""

import sys
from typing import NamedTuple

from calab.fingerprint import fingerprint
from calab.rules.code import Code
from calab.rules.languages import evaluator_of, is_sandboxed
from calab.rules.metrics import metrics_of
from calab.rules.program import Program
from calab.rules.record import Rule

EDITION = "py{}{}-".format(*sys.version_info)
"""Begins each mark. Bytecode changes with Python's version, so marks of two editions cannot be compared."""


class Mark(NamedTuple):
    text: str
    """It begins with a letter, so a spreadsheet keeps it as text."""
    doubt: str
    """Something that the rule uses and that the mark cannot vouch for, or nothing."""


def mark_of(*parts: object) -> Mark:
    found = fingerprint(*parts)
    return Mark(EDITION + found.hex[:12], found.doubt)


def behaviour_of(rule: Rule) -> list[object]:
    """All that decides how it runs and what it measures, wherever its file may lie."""
    parts: list[object] = [rule.source, rule.prologue, str(rule.grid), dict(rule.settings), table_mark(rule)]
    parts.append(metrics_of(rule))
    if isinstance(rule.maker, Program):
        parts.append(_texts_of(rule.maker))
    if isinstance(rule.code, Code):
        parts.append(_texts_of(rule.code.program))
        if is_sandboxed(rule.code.program.path):  # it can reach nothing beyond its text
            return parts
    return [*parts, evaluator_of(rule)]


def _texts_of(program: Program) -> object:
    return program.source, program.helpers


def table_mark(rule: Rule) -> str:
    parts = [rule.entries, rule.aux_entries]
    if lotteries := rule.automaton.lotteries:
        parts += lotteries.parts.values()
    return "t" + fingerprint(*parts).hex[:8]
