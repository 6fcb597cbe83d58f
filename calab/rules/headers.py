"""The rule that a pattern file means. That is never a path of its choosing, nor a rule that only shares its name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from calab.errors import CalabError
from calab.formats import mcell
from calab.formats.records import LIFE, Pattern
from calab.rules import library
from calab.rules.generation import from_source, generate, is_rulestring
from calab.rules.golly import notation, rulefile
from calab.rules.golly.building import UNNAMED
from calab.rules.languages import GOLLY, language_of
from calab.rules.record import Rule
from calab.space import Grid

COMMUNITY_NAMES = {
    "life": LIFE,
    "faders": "2/2/25",
    "majority": "B45678/S5678",
    "rainzha": "2/23/8",
    "vote": "B5678/S45678",
}
"""What the Life community means by names that stock rules have too."""
_SAME_EVERYWHERE = ("wireworld",)


class Named(NamedTuple):
    """A rule that has been found, and not yet run."""

    source: str | None
    """None for a compiled rule."""
    path: Path
    grid: Grid | None = None
    """One that was typed after its name."""
    on_disk: bool = False
    is_translation: bool = False
    """Whether it is Golly's form of a rule that calab does not have here, whose settings are then part of it."""

    @classmethod
    def file(cls, path: Path, grid: Grid | None = None) -> "Named":
        language = language_of(path)
        return cls(language.read(path) if language else None, path, grid, on_disk=True)

    @classmethod
    def typed(cls, text: str) -> "Named":
        """A rulestring, a name in the library or a path, with or without a grid."""
        name, grid = (text, None) if Path(text).suffix.lower() in library.RULES.suffixes else notation.split_grid(text)
        if is_rulestring(name):
            return cls(text.strip(), UNNAMED)
        return cls.file(library.locate(library.RULES, name), grid)

    def generate(self, settings: Mapping[str, Any]) -> Rule:
        if self.source is None:
            return generate(self.path, **settings)
        return from_source(self.source, self.path, settings)


def named_by(pattern: Pattern) -> Named:
    """calab's own rule if it wrote the pattern and still has that. Otherwise the header's."""
    if pattern.own_rule_name == pattern.rule_name:
        return _in_header(pattern)
    try:
        if is_rulestring(name := pattern.own_rule_name):
            return Named(name, UNNAMED)
        return _in_library(name)
    except CalabError:
        return _in_header(pattern)._replace(is_translation=True)


def _in_header(pattern: Pattern) -> Named:
    """As in Golly, a pattern of state numbers that names no rule is for Life."""
    if not (pattern.rule or pattern.numbered):
        raise CalabError("it does not name its rule")
    name, grid = notation.split_grid(pattern.rule or LIFE)
    if pattern.rule_text:
        inside = rulefile.read(pattern.rule_text).name
        if not pattern.rule or inside.lower() == name.lower():
            return Named(pattern.rule_text, Path(re.sub(r"[^\w+-]", "_", inside) + GOLLY.suffix))
    # calab's own are spelt in lower case, or else as the file of a user's rule is, which calab then says it wrote.
    own_spelling = name.islower() or (pattern.signature is not None and pattern.signature.rule == name)
    if name.lower() in COMMUNITY_NAMES and not (own_spelling or _is_gollys(name)):
        name = COMMUNITY_NAMES[name.lower()]
    if is_rulestring(name):
        if isinstance(notation.parse(name), notation.Wolfram):  # in a file, that is Golly's form of it on a plane
            return Named(f"{name}{grid or ':T0,0'}", UNNAMED)
        return Named(name, UNNAMED)
    if name.startswith(mcell.OTHER_GAME):
        raise CalabError(f"calab does not have {name}")
    return _in_library(name)


def _in_library(name: str) -> Named:
    if Path(name).suffix:
        raise CalabError(f"its rule, {name}, is not the library's")
    if not (path := library.contents(library.RULES).get(name.lower())):
        raise CalabError(f"its rule, {name}, is not in the library, and there is no {name}.rule on CALAB_PATH")
    named = Named.file(path)
    if _is_gollys(name) or name.lower() in _SAME_EVERYWHERE or _is_called(named, name):
        return named
    raise CalabError(f"there is no {name}.rule on CALAB_PATH, and calab's {path.stem} may only share its name")


def _is_gollys(name: str) -> bool:
    """Whether the library has a `.rule` for it. Golly itself takes "Life" for a rulestring."""
    path = library.contents(library.RULES).get(name.lower())
    return language_of(path) is GOLLY and name != "Life"


def _is_called(named: Named, name: str) -> bool:
    """Letter for letter."""
    return name == named.path.stem or bool(
        re.search(rf"ruleName\s*=\s*[\"']{re.escape(name)}[\"']", named.source or "")
    )
