"""A world's modes, in words."""

from calab.engine.automaton import planes_in
from calab.lab.facts import Facts
from calab.lab.tilings import neighbours_of
from calab.rules.prologue import Prologue
from calab.space import Space

TEXTURES = {"texth": "columns", "textv": "rows", "temp": "phase"}


def describe_modes(facts: Facts) -> dict[str, str]:
    prologue = facts.rule.prologue
    noise = _planes(prologue, "rand")
    textures = [f"{name} in {planes}" for stem, name in TEXTURES.items() if (planes := _planes(prologue, stem))]
    return {
        "World": f"type {prologue.worldtype}: {_summary(facts)}; {_edges(facts.space)}",
        "Noise": f"fresh in {noise} every generation" if noise else "none",
        "Textures": ", ".join(textures) or "none",
        "Own start": f"{_start(prologue)}; seed {facts.seed}",
    }


def _summary(facts: Facts) -> str:
    """A world type offers neighbours that a rule may well ignore."""
    kind = facts.rule.prologue.world_type
    if facts.tiling.shape == "square":
        count = len(neighbours_of(facts.rule)) if facts.rule.prologue.worldtype <= 1 else 8
        return kind.summary if count == 8 else f"{kind.summary}, of which it uses {count}"
    grid = f"2-D, {facts.tiling.shape}s"
    return grid if kind.evaluated else f"{grid} with {len(neighbours_of(facts.rule))} neighbours"


def _edges(space: Space) -> str:
    if space.is_plane:
        return "no edges"
    edges = f"{space.edges.description} edges"
    return f"endless one way, and {edges} the other" if space.endless else edges


def _start(prologue: Prologue) -> str:
    if prologue.patreq:
        start = f"pattern {prologue.patreq}"
    elif prologue.density and prologue.density.is_even(len(prologue.states)):
        start = f"a soup of all {len(prologue.states)} states alike"
    elif prologue.density:
        start = f"a soup of density {prologue.density}"
    elif prologue.world_type.layered:
        start = "its evaluator's"
    else:
        start = "a soup in plane 0"
    if seeded := _planes(prologue, "rseed"):
        start += f"; {seeded} random at {prologue.rseedp / 510:.0%}"
    return start


def _planes(prologue: Prologue, stem: str) -> str:
    """Those that have a role, or nothing."""
    numbers = planes_in(prologue.planes(stem))
    if len(numbers) > 1:
        return f"planes {numbers[0]}–{numbers[-1]}"
    return f"plane {numbers[0]}" if numbers else ""
