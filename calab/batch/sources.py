"""From what a user names on a command line to a World."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from calab import formats
from calab.errors import CalabError
from calab.rules import library
from calab.rules.generation import generate
from calab.world import World


def open_world(source: str, settings: Mapping[str, Any], pattern: str | None = None, **options: Any) -> World:
    """A world for a rule's name or file, or for a pattern file that names its rule. `options` are World's."""
    path = Path(source)
    if path.suffix.lower() in library.RULES.suffixes or not (path.suffix and path.exists()):
        return World(generate(source, **settings), pattern=pattern, **options)
    if pattern:
        raise CalabError("this is a pattern already. With --pattern, name a rule to run it under.", path)
    found = formats.read_pattern(path)
    advice = f"Name one: calab run RULE --pattern {path}"
    if not found.rule:
        raise CalabError(f"this pattern does not name its rule. {advice}", path)
    # Only the library is searched: a pattern must not make calab run code that lies beside it.
    if not (rule := library.contents(library.RULES).get(found.rule.lower())):
        raise CalabError(f"its rule, '{found.rule}', is not in the library. {advice}", path)
    return World(generate(rule, **settings), pattern=found, **options)
