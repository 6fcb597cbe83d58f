"""From what a user names on a command line to a World."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from calab import formats
from calab.errors import CalabError, in_file
from calab.formats import saved_world
from calab.rules import library, storage
from calab.rules.generation import from_source, generate
from calab.rules.golly.building import on_grid
from calab.rules.golly.notation import split_grid
from calab.rules.headers import rule_of
from calab.saving import load
from calab.starts.inputs import palette_of
from calab.starts.start import holds_true_states
from calab.world import World


def open_world(source: str, settings: Mapping[str, Any], rule: str | None = None, **options: Any) -> World:
    """A world for a rule's name or file, a pattern file that names its rule, or a saved world.

    `rule` replaces the one that a file names. `options` are World's, and None leaves one unsaid.
    """
    path, options = Path(source), {name: value for name, value in options.items() if value is not None}
    if path.suffix.lower() == saved_world.SUFFIX:
        return _resumed(path, settings, rule, **options)
    path = library_pattern(source) or path
    if path.suffix.lower() in library.RULES.suffixes or not (
        os.path.isfile(path) and (path.suffix or path.name != source)
    ):
        if path.suffix.lower() in library.PATTERNS.suffixes:
            raise CalabError("there is no such file", path)
        if rule:
            raise CalabError(f"'{source}' is a rule already. --rule goes with a pattern or a saved world.")
        return World(generate(source, **settings), **options)
    if "pattern" in options:
        raise CalabError("this is a pattern already. With --pattern, name a rule to run it under.", path)
    pattern = formats.read_pattern(path)
    with in_file(path):
        name, grid = split_grid(pattern.rule or "")
        if not rule or Path(rule).stem.lower() == Path(name).stem.lower():
            settings = {**pattern.settings, **settings}
        if rule:
            made = generate(rule, **settings)
            if not split_grid(rule)[1]:
                try:
                    made = on_grid(made, grid, holds_true_states(pattern, made))
                except CalabError as error:
                    advice = f"For the rule's own edges: calab run {rule} --pattern {path}"
                    raise CalabError(f"{error.cause.rstrip('.')}. {advice}") from None
        else:
            made = rule_of(pattern, settings)
        return World(made, pattern=pattern, **options)


def library_pattern(name: str) -> Path | None:
    """The library's pattern of this name, unless a rule has the name too."""
    return (
        None
        if name.lower() in library.contents(library.RULES)
        else library.contents(library.PATTERNS).get(name.lower())
    )


def _resumed(
    path: Path,
    settings: Mapping[str, Any],
    rule: str | None,
    threads: int | None = None,
    palette: Any = None,
    **fixed: Any,
) -> World:
    if fixed:
        raise CalabError(f"a saved world has its own {' and '.join(fixed)}", path)
    world = load(path, rule, threads)
    if palette is not None:
        world.palette = palette_of(palette, world.rule)
    if settings:
        saved, settings = world.rule, {**world.rule.settings, **settings}
        if saved.source and saved.path and saved.path.suffix.lower() != ".py":
            world.rule = from_source(saved.source, saved.path, settings)
        elif source := rule or (saved.source and storage.trusted_path(saved.source)):
            world.rule = generate(source, **settings)
        else:
            raise CalabError("--set needs the rule's Python, which is not in your library. Name it: --rule FILE", path)
    return world
