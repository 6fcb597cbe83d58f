"""What a language makes of a text by itself.

    text ──language──▶ Draft ──assembly.outline──▶ Rule with no table ──Draft.finish──▶ Rule
                                adds the settings, and from the library
                                the evaluator, pattern and palette

So a language knows nothing of the library or of other languages, though its rule may name an evaluator in any of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from calab.errors import CalabError
from calab.evaluators.base import Function
from calab.rules.record import Rule

TABLE_ENTRIES = 65536


class Draft(NamedTuple):
    rule: Rule
    finish: Callable[[Rule], Rule]
    """Completes the outline, above all with its table. That may call the user's function for every entry."""
    functions: Sequence[Function] = ()
    """Those that may declare settings, besides the evaluator's."""


def with_table(rule: Rule, table: bytes, lutaux: bytes = b"") -> Rule:
    """As in WebCA, the table of an index wider than 16 bits goes in `lutaux`."""
    if len(table) > TABLE_ENTRIES:
        lutaux = table
        table = bytes(TABLE_ENTRIES)
    needed = 1 << rule.prologue.world_type.table_bits
    if needed > TABLE_ENTRIES and len(lutaux) < needed:
        raise CalabError(f"{rule.prologue.ocodereq} needs a program.lutaux of {needed:,} entries", rule.path)
    return replace(rule, entries=table, aux_entries=lutaux)
