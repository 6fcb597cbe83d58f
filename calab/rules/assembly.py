"""Putting a Rule together, in any language: the evaluator, pattern and palette that it names, and its settings."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from calab import formats
from calab.blame import explain, place_of
from calab.errors import CalabError, CalabWarning, in_file, unknown
from calab.evaluators.base import Evaluator, Function
from calab.evaluators.draws import refuse_unseeded_draws
from calab.formats.files import read_source
from calab.formats.records import Palette, Pattern
from calab.rules import library, settings
from calab.rules.code import Code
from calab.rules.draft import Draft
from calab.rules.languages import evaluator_of, language_of
from calab.rules.record import Rule
from calab.rules.settings import Setting
from calab.worldtypes.neighbourhoods import INDEX_EVALUATORS


def outline(draft: Draft, given: Mapping[str, object]) -> Rule:
    """All of the rule but what `draft.finish` adds."""
    rule = replace(draft.rule, name=draft.rule.prologue.ruleName or draft.rule.name)
    request = rule.prologue.ocodereq
    if not rule.code and isinstance(request, str) and rule.prologue.world_type.evaluated:
        with in_file(rule.path):
            rule = replace(rule, code=_find_code(request, rule.path))
    rule = with_requests(rule)

    functions = list(draft.functions)
    if evaluator := evaluator_of(rule):
        _check(evaluator, rule)
        functions += evaluator.functions
    controls = _controls(functions, makes_table=not evaluator)
    return replace(rule, controls=controls, settings=settings.resolve(controls, given))


def with_requests(rule: Rule) -> Rule:
    """With the pattern and palette that its prologue asks for."""
    return replace(rule, pattern=_pattern_for(rule), palette=_palette_for(rule))


def _pattern_for(rule: Rule) -> Pattern | None:
    """A missing one is an error only once a start needs it."""
    path = None
    if rule.prologue.patreq:
        with suppress(CalabError):
            path = library.find(library.PATTERNS, rule.prologue.patreq, beside=rule.path)
    return formats.read_pattern(path) if path else None


def _palette_for(rule: Rule) -> Palette:
    path = None
    if rule.prologue.palreq:
        try:
            path = library.find(library.PALETTES, rule.prologue.palreq, beside=rule.path)
        except CalabError as error:  # colours change no result
            warnings.warn(CalabWarning(f"{rule.name}: {error}"), stacklevel=1)
    colours = formats.read_palette(path or library.find(library.PALETTES, "default"))
    return colours[rule.state_of]


def _find_code(name: str, rule_file: Path | None) -> Code:
    """The evaluator that a prologue names."""
    stem = name.lower()
    for suffix in library.EVALUATORS.suffixes:
        stem = stem.removesuffix(suffix)
    known = list(INDEX_EVALUATORS)
    for path in library.files(library.EVALUATORS, beside=rule_file):
        if path.stem.lower() == stem:
            language = language_of(path)
            assert language and language.holds_evaluator
            source = read_source(path)
            if language.holds_evaluator(source):
                return Code(stem, language.program(source, path))
        if path.parent.name == library.EVALUATORS.folder:
            known.append(path.stem)
    raise CalabError(unknown("evaluator", name, known))


def _check(evaluator: Evaluator, rule: Rule) -> None:
    if rule.prologue.world_type.layered != evaluator.has_view:
        place = place_of(evaluator.functions[0]) if evaluator.functions else (rule.path, None)
        raise CalabError(f"worldtype 14 and an evaluator with a view (@{evaluator.name}.view) go together", *place)
    for function in evaluator.functions:  # again, now that all of its file has run
        refuse_unseeded_draws(function)


def _controls(functions: Iterable[Function], makes_table: bool) -> tuple[Setting, ...]:
    """Of two settings with one name, the first counts."""
    controls: dict[str, Setting] = {}
    for function in functions:
        with in_file(*place_of(function)):
            try:
                declared = settings.declared(function, makes_table)
            except (NameError, AttributeError, SyntaxError) as error:  # in an annotation
                raise CalabError(explain(error)) from None
        for setting in declared:
            controls.setdefault(setting.name, setting)
    return tuple(controls.values())
