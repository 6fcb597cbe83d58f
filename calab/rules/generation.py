"""Generate: from whatever names a rule to its table. And back, to a compiled rule file."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from calab.errors import CalabError
from calab.evaluators.base import Evaluator
from calab.formats import jc
from calab.formats.files import replacing
from calab.rules import compiled, library, python, table_files
from calab.rules.assembly import outline
from calab.rules.draft import Draft
from calab.rules.golly import building as golly
from calab.rules.golly import notation
from calab.rules.languages import COMPILED, Language, language_of
from calab.rules.record import Rule

RuleSource = str | PathLike[str] | python.Definition

TABLE_SUFFIXES = (COMPILED.suffix, table_files.SUFFIX, ".bin")


def generate(source: RuleSource, /, **settings: object) -> Rule:
    """The rule for a library name, path, rulestring, function or evaluator, with some of its settings changed."""
    return _finished(_draft_for(source), settings)


def without_calling(source: RuleSource) -> Rule:
    """The rule, but with no table if Python would have to be called for it, since that may never return."""
    draft = _draft_for(source)
    return outline(draft, {}) if draft.rule.maker else _finished(draft, {})


def from_source(source: str, path: Path, settings: Mapping[str, object]) -> Rule:
    """The rule for a text that need not be saved at `path` yet. The suffix tells the language."""
    return _finished(_language_for(path).draft(source, path), settings)


def is_rulestring(name: str) -> bool:
    return notation.looks_like_rulestring(name) and name.lower() not in library.contents(library.RULES)


def save_table(rule: Rule, path: str | PathLike[str]) -> None:
    """Writes the table in the format that the suffix names. A `.jc` or `.npy` holds the prologue too."""
    path = Path(path)
    suffix = path.suffix.lower()
    if rule.automaton.lotteries and suffix in TABLE_SUFFIXES:
        raise CalabError(
            f"{rule.name} takes chance, and a {suffix} file holds only one state for each neighbourhood."
            " Keep the rule's Python, or save a world of it as .calab."
        )
    with replacing(path) as file:
        if suffix == COMPILED.suffix:
            jc.write(compiled.from_rule(rule), file)
        elif suffix == table_files.SUFFIX:
            table_files.write(rule, file)
        elif suffix == ".bin":
            file.write(rule.automaton.table)
        else:
            raise CalabError(f"a table's name must end in one of {', '.join(TABLE_SUFFIXES)}")


def _draft_for(source: RuleSource) -> Draft:
    if callable(source) or isinstance(source, Evaluator):
        return python.draft_of(source)
    if not isinstance(source, str | PathLike):
        raise CalabError(f"a rule is given as a name, a path or a function, not as {type(source).__name__}")
    if isinstance(source, str) and not language_of(Path(source)):
        name, grid = notation.split_grid(source)
        if is_rulestring(name):
            return golly.draft(source.strip(), golly.UNNAMED)
        if grid:
            draft = _draft_for(name)
            return draft._replace(rule=replace(draft.rule, grid=grid))
    path = library.locate(library.RULES, source)
    if path.suffix.lower() == table_files.SUFFIX:  # no `Language`, since in the library it is a pattern
        return table_files.draft(path)
    language = _language_for(path)
    return language.draft(language.read(path) or "", path)


def _language_for(path: Path) -> Language:
    if language := language_of(path):
        return language
    suffixes = (*library.RULES.suffixes, table_files.SUFFIX)
    raise CalabError(f"a rule file's name ends in one of {', '.join(suffixes)}", path)


def _finished(draft: Draft, settings: Mapping[str, object]) -> Rule:
    return draft.finish(outline(draft, settings))
