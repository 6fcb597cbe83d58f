"""What a language makes of a text by itself.

    text ──language──▶ Draft ──assembly.outline──▶ Rule with no table ──Draft.finish──▶ Rule
                                adds the settings, and from the library
                                the evaluator, pattern and palette

So a language knows nothing of the library or of other languages, though its rule may name an evaluator in any of them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from calab.evaluators.base import Function
from calab.rules.record import Rule


class Draft(NamedTuple):
    rule: Rule
    finish: Callable[[Rule], Rule]
    """Completes the outline, above all with its table. That may call the user's function for every entry."""
    functions: Sequence[Function] = ()
    """Those that may declare settings, besides the evaluator's."""
