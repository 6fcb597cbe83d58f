"""A soup of a chosen density.

Each cell draws one number from 0 to 1, and the states take their shares of that line in order:

    0 ├── state 1 ──┼─ state 2 ─┼──────── state 0 ────────┤ 1

So under one seed a denser soup has all the cells of a thinner one, and a sweep over densities compares like with like.
"""

import numpy as np
from numpy.typing import NDArray

from calab.engine import noise
from calab.engine.automaton import Cells, planes_used
from calab.engine.patch import Patch
from calab.errors import CalabError
from calab.rules.density import Density
from calab.rules.record import Rule
from calab.space import Space, Window
from calab.starts.states import texture_planes

_CELLS_AT_ONCE = 1 << 13
"""The hash makes a dozen passes over their words, which then stay in the cache."""


def soup(rule: Rule, density: Density, window: Window, space: Space, seed: noise.Seeds) -> Patch:
    """Over the window. A 1-D world has no past yet, so only its top row gets any."""
    state_bytes = bytes_of(density, rule)
    outcomes = np.append(state_bytes, np.uint8(0))
    thresholds = np.cumsum([share for _, share in density.shares])
    living = space.living(window)
    key = noise.keys(seed, 0, noise.SOUP_STREAM)

    def states_for(draws: NDArray[np.float64]) -> Cells:
        if len(thresholds) == 1:  # as is usual, and a search takes many times as long
            return np.asarray((draws < thresholds[0]) * outcomes[0])
        return outcomes[np.searchsorted(thresholds, draws, side="right")]

    def cells_of(strip: Window) -> Cells:
        rows = np.arange(strip.y, min(strip.bottom, living.bottom)) - living.y
        row_keys = noise.row_key(key, rows[:, None].astype(np.uint64)).reshape(-1, 1)
        columns = np.arange(strip.width)
        drawn = np.empty((len(row_keys), strip.width), np.uint8)
        for first in range(0, len(row_keys), step := max(1, _CELLS_AT_ONCE // strip.width)):
            drawn[first : first + step] = states_for(noise.uniform(row_keys[first : first + step], columns, 0))
        cells = np.zeros((*np.shape(seed), strip.height, strip.width), np.uint8)
        cells[..., : len(rows), :] = drawn.reshape(*np.shape(seed), len(rows), strip.width)
        return cells

    return Patch.made_by(cells_of, window, planes_used(state_bytes))


def bytes_of(density: Density, rule: Rule) -> Cells:
    """The cell byte for each of its states. One that the rule cannot start in is refused."""
    known = len(rule.prologue.states)
    for state in density.states:
        if state >= known:
            raise CalabError(f"the density names state {state}, but {rule.name} has only {known} states")
        if rule.byte_of[state] & texture_planes(rule.prologue):
            raise CalabError(f"the density names state {state}, but {rule.name} keeps a texture in its planes")
    return rule.byte_of[density.states]
