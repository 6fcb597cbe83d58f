"""Putting a Rule together, whatever language its table came from."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from calab import formats
from calab.blame import explain, place_of
from calab.errors import CalabError, CalabWarning, in_file
from calab.evaluators.draws import refuse_unseeded_draws
from calab.rules import library, settings
from calab.rules.code import Code, find_code
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.worldtypes.evaluators import Evaluator


def outline(
    name: str,
    prologue: Prologue,
    given: Mapping[str, Any],
    path: Path | None,
    functions: Iterable[Callable[..., Any]] = (),
) -> Rule:
    """A rule with its evaluator and settings, but no table yet. `functions` may declare settings too."""
    code: Code | Evaluator | None = None
    if isinstance(prologue.ocodereq, Evaluator):
        code, prologue = prologue.ocodereq, replace(prologue, ocodereq=prologue.ocodereq.name)
    elif isinstance(prologue.ocodereq, str) and prologue.world_type.evaluated:
        with in_file(path):
            code = find_code(prologue.ocodereq, path)
    rule = with_requests(Rule(prologue.ruleName or name, prologue, b"", code=code, path=path))
    if evaluator := rule.evaluator:
        if prologue.world_type.layered != ("view" in evaluator.hooks):
            cause = f"worldtype 14 and an evaluator with a view (@{evaluator.name}.view) go together"
            raise CalabError(cause, *place_of(evaluator.written))
        for function in evaluator.functions:  # again, now that all of its file has run
            refuse_unseeded_draws(function)
        functions = [*functions, *evaluator.functions]
    controls: dict[str, settings.Setting] = {}
    for function in functions:
        with in_file(*place_of(function)):
            try:
                controls |= {each.name: each for each in settings.declared(function) if each.name not in controls}
            except (NameError, AttributeError, SyntaxError) as error:  # in an annotation
                raise CalabError(explain(error)) from None
    return replace(rule, controls=tuple(controls.values()), settings=settings.resolve(controls.values(), given))


def with_requests(rule: Rule) -> Rule:
    """With the pattern and palette that its prologue asks for. A missing pattern is an error once a start needs it."""
    pattern = palette = None
    if rule.prologue.patreq:
        with suppress(CalabError):
            pattern = library.find(library.PATTERNS, rule.prologue.patreq, beside=rule.path)
    if rule.prologue.palreq:
        try:
            palette = library.find(library.PALETTES, rule.prologue.palreq, beside=rule.path)
        except CalabError as error:  # colours change no result
            warnings.warn(CalabWarning(f"{rule.name}: {error}"), stacklevel=1)
    colours = formats.read_palette(palette or library.find(library.PALETTES, "default"))
    return replace(rule, pattern=formats.read_pattern(pattern) if pattern else None, palette=colours[rule.state_of])


def with_table(rule: Rule, table: bytes, lutaux: bytes = b"") -> Rule:
    """As in WebCA, the table of an index wider than 16 bits goes in `lutaux`."""
    if len(table) > 65536:
        table, lutaux = bytes(65536), table
    needed = 1 << rule.prologue.world_type.table_bits
    if needed > 65536 and len(lutaux) < needed:
        raise CalabError(f"{rule.prologue.ocodereq} needs a program.lutaux of {needed:,} entries", rule.path)
    return replace(rule, entries=table, aux_entries=lutaux)
