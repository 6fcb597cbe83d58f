"""A rule as a `.npy` file: its table, and then its prologue as a line of JSON, which NumPy never reads.

│ NumPy's header │ the entries │ calab rule {"worldtype": 9, …} │
"""

import json
import warnings
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from calab.errors import CalabError, CalabWarning, in_file
from calab.formats import npy
from calab.formats.files import read_file
from calab.rules import storage
from calab.rules.arrays import table_from
from calab.rules.draft import Draft
from calab.rules.prologue import Prologue
from calab.rules.record import TABLE_ENTRIES, Rule, with_table

SUFFIX = ".npy"
MOST_BYTES = 9 << 20
"""Enough for the widest index in the widest type."""

_MARK = b"calab rule "
_HOW_TO_GIVE_ONE = "To give it one: calab.save_table(calab.Rule.from_table(array, worldtype=...), FILE)"


def holds_table(path: Path) -> bool:
    """For a file that could as well be a pattern: whether it has a prologue, or is one row as long as a table."""
    if path.suffix.lower() != SUFFIX:
        return False
    try:
        array, rest = npy.load_with_rest(read_file(path, MOST_BYTES))
    except (CalabError, OSError):  # whoever reads it as a pattern will say what is wrong
        return False
    return rest.startswith(_MARK) or array.shape == (TABLE_ENTRIES,)


def draft(path: Path) -> Draft:
    with in_file(path):
        array, rest = npy.load_with_rest(read_file(path, MOST_BYTES))
        if rest.startswith(_MARK):
            prologue = _prologue(rest.removeprefix(_MARK))
            table = table_from(array, prologue.world_type)
        else:
            prologue = Prologue()
            try:
                table = table_from(array, prologue.world_type)
            except CalabError as error:
                raise CalabError(f"it has no prologue, and {error.cause}. {_HOW_TO_GIVE_ONE}") from None
            notice = f"{path.name} has no prologue, so it is taken for world type 1. {_HOW_TO_GIVE_ONE}"
            warnings.warn(CalabWarning(notice), stacklevel=1)
    return Draft(Rule(path.stem, prologue, b"", path=path), partial(with_table, table=table))


def write(rule: Rule, file: BinaryIO) -> None:
    """The prologue is null if the table would be another rule without its code."""
    np.save(file, rule.automaton.entries)
    prologue = storage.plain_prologue(rule.prologue) if _is_all_of(rule) else None
    file.write(_MARK + json.dumps(prologue).encode() + b"\n")


def _is_all_of(rule: Rule) -> bool:
    """An evaluator can be found again by its name, but not its settings or its second table."""
    if not rule.code:
        return True
    return rule.borrows_evaluator and not rule.controls and not rule.aux_entries


def _prologue(text: bytes) -> Prologue:
    try:
        plain = json.loads(text)
        if plain is not None:
            return storage.prologue_from(plain)
    except CalabError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise CalabError(f"its prologue is damaged ({type(error).__name__}: {error})") from None
    raise CalabError("this is only the table of a rule that needs its code too. Name the rule's own file.")
