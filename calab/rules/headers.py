"""The rule that a pattern file means. That is never a path of its choosing, nor a rule that only shares its name."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from calab.errors import CalabError
from calab.formats import mcell
from calab.formats.files import read_source
from calab.formats.records import LIFE, Pattern
from calab.rules import library
from calab.rules.generation import LANGUAGES, from_source, generate, is_rulestring
from calab.rules.golly import notation, rulefile
from calab.rules.golly.building import UNNAMED, on_grid
from calab.rules.golly.notation import Grid
from calab.rules.record import Rule
from calab.starts.start import holds_true_states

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
    on_disk: bool = False

    @classmethod
    def file(cls, path: Path, grid: Grid | None = None) -> "Named":
        return cls(read_source(path) if path.suffix.lower() in LANGUAGES else None, path, grid, on_disk=True)


def rule_of(pattern: Pattern, settings: Mapping[str, Any]) -> Rule:
    try:
        named = named_by(pattern)
    except CalabError as error:
        raise CalabError(f"{error.cause.rstrip('.')}. To run it under another: --rule RULE") from None
    rule = generate(named.path, **settings) if named.source is None else from_source(named.source, named.path, settings)
    return on_grid(rule, named.grid, holds_true_states(pattern, rule))


def named_by(pattern: Pattern) -> Named:
    """As in Golly, a pattern of state numbers that names no rule is for Life."""
    if not (pattern.rule or pattern.numbered):
        raise CalabError("it does not name its rule")
    name, grid = notation.split_grid(pattern.rule or LIFE)
    if pattern.rule_text:
        inside = rulefile.read(pattern.rule_text).name
        if not pattern.rule or inside.lower() == name.lower():
            return Named(pattern.rule_text, Path(re.sub(r"[^\w+-]", "_", inside) + ".rule"), grid)
    # calab's own are spelt in lower case, or else as the file of a user's rule is, which calab then says it wrote.
    own_spelling = name.islower() or (pattern.signature is not None and pattern.signature["rule"] == name)
    path = library.contents(library.RULES).get(name.lower())
    is_gollys = path is not None and path.suffix.lower() == ".rule" and name != "Life"
    if name.lower() in COMMUNITY_NAMES and not (own_spelling or is_gollys):
        name = COMMUNITY_NAMES[name.lower()]
    if is_rulestring(name):
        if isinstance(notation.parse(name), notation.Wolfram):  # in a file, that is Golly's form of it on a plane
            return Named(f"{name}:T0,0", UNNAMED, grid)
        return Named(name, UNNAMED, grid)
    if name.startswith(mcell.OTHER_GAME):
        raise CalabError(f"calab does not have {name}")
    if Path(name).suffix:
        raise CalabError(f"its rule, {name}, is not the library's")
    if not path:
        raise CalabError(f"its rule, {name}, is not in the library, and there is no {name}.rule on CALAB_PATH")
    named = Named.file(path, grid)
    if is_gollys or name.lower() in _SAME_EVERYWHERE or _is_called(named, name):
        return named
    raise CalabError(f"there is no {name}.rule on CALAB_PATH, and calab's {path.stem} may only share its name")


def _is_called(named: Named, name: str) -> bool:
    """Letter for letter."""
    return name == named.path.stem or bool(
        re.search(rf"ruleName\s*=\s*[\"']{re.escape(name)}[\"']", named.source or "")
    )
