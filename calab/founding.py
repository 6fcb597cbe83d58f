"""The contents of a new world, from what a user gives."""

import numpy as np
from numpy.typing import NDArray

from calab.checks import checked_seed
from calab.contents import Contents
from calab.formats.records import Palette
from calab.rules.density import DensitySource, density_of
from calab.rules.record import Rule
from calab.space import Sides, Space
from calab.starts.first_cells import beginning
from calab.starts.inputs import PaletteSource, PatternSource, palette_of, pattern_of
from calab.starts.pictures import for_rule
from calab.starts.spaces import space_for, suited
from calab.starts.start import Start


def first_contents(
    rule: Rule,
    size: Sides | Space | None,
    seed: int | None,
    pattern: PatternSource | None,
    density: DensitySource | None,
    palette: PaletteSource | None = None,
    seeds: NDArray[np.uint64] | None = None,
) -> Contents:
    """As `World` takes them. With `seeds`, the cells are those of a world for each, as in `beginning`."""
    given = None if pattern is None else for_rule(pattern_of(pattern), rule)
    density = density_of(density)
    if palette is None and given:
        palette = given.palette
    space = suited(rule, size) if isinstance(size, Space) else space_for(rule, size, given, soup=bool(density))
    first = beginning(rule, space, None if seed is None else checked_seed(seed), given, density, seeds)
    return Contents(
        rule=rule,
        space=first.space,
        seed=first.seed,
        generation=first.generation,
        cells=first.cells,
        arrays=None,
        start=Start.of(given, density),
        palette=_own_palette(rule) if palette is None else palette_of(palette, rule),
        comments=given.comments if given else (),
    )


def _own_palette(rule: Rule) -> Palette:
    return palette_of(rule.prologue.palreq or "default", rule) if rule.palette is None else rule.palette
