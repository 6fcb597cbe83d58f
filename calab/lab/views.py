"""Looking at a world: from afar, and at one cell."""

from typing import Any, NamedTuple

import numpy as np

from calab.engine import reference
from calab.engine.automaton import Cells
from calab.formats.records import Pattern
from calab.space import Edges, Window
from calab.world import World


class Overview(NamedTuple):
    """A window in blocks of `shrink` × `shrink` cells."""

    window: Window
    shrink: int
    sample: Cells
    """The first cell of each block."""
    union: Cells | None = None
    """Every bit that differs from the background anywhere in the block, so that thin things can still be shown."""


def overview(world: World, window: Window, shrink: int = 1, noise: bool = False, steady: bool = False) -> Overview:
    """With `noise`, the noise planes show what the rule is about to see. With `steady`, empty space is always 0."""
    automaton = world.rule.automaton
    sample = world.read(window, shrink)
    if noise and automaton.noise:
        rows = range(window.y, window.bottom, shrink)
        blank = np.zeros((len(rows), window.width), np.uint8)
        bits = reference.with_noise(automaton, blank, world.seed, world.generation, rows, window.x)
        sample = sample & np.uint8(255 ^ automaton.noise) | bits[:, ::shrink]
    if steady:
        sample ^= np.uint8(world.background)
    return Overview(window, shrink, sample, world.read(window, shrink, merged=True) if shrink > 1 else None)


def thumbnail(world: World, side: int) -> Pattern:
    """The whole world in at most `side` cells each way, in its colours."""
    _, _, sample, union = overview(world, Window(0, 0, *world.size), -(-max(world.size) // side))
    sparse = union is not None and np.count_nonzero(union) < union.size / 4
    return Pattern(union if union is not None and sparse else sample, palette=world.palette)


class Inspection(NamedTuple):
    x: int
    y: int
    state: int
    around: Cells
    """The cells within sight, with this one in the middle, noise included."""
    seen: dict[str, Any]
    """The rule function's arguments, or else the layers' values."""
    table_index: int | None = None
    """None where no table decides: under an evaluator, or in the history of a 1-D world."""
    next_state: int | None = None


def inspect(world: World, x: int, y: int) -> Inspection:
    """What the rule sees at a cell, and what it will make of it."""
    kind, automaton, (width, height) = world.rule.prologue.world_type, world.rule.automaton, world.size
    across, down = (1, 1) if kind.evaluated else kind.neighbourhood.reach
    rows = [row % height for row in range(y - down, y + down + 1)]
    band = np.vstack([world.read((0, row, width, 1)) for row in rows])
    state, living = int(band[down, x]), not (kind.history and y)
    if living:
        band = reference.with_noise(automaton, band, world.seed, world.generation, rows)
    if kind.edges is not Edges.WRAPPED:
        band[[not 0 <= row < height for row in range(y - down, y + down + 1)]] = 0
    around = np.pad(band, ((0, 0), (across, across)), "wrap" if kind.edges is Edges.WRAPPED else "constant")[
        :, x : x + 2 * across + 1
    ]
    if kind.evaluated or not living:
        layers = {name: world.read_layer(name, (x, y, 1, 1)).item() for name in world.layer_names}
        return Inspection(x, y, state, around, layers)
    index = int(reference.indices(automaton, band, world.seed, world.generation, rows)[down, x])
    arguments = kind.fields if kind.signature == "index" else kind.arguments
    seen = {argument.name: argument.of(index) for argument in arguments}
    return Inspection(x, y, state, around, seen, index, automaton.table[index])
