"""Charts of a valley's past. They are worked out from its lives, so they show what happened however fast it ran."""

from typing import NamedTuple

import numpy as np

from calab.world import World
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import Array
from calab.worldtypes.hollow.lives import Table, everyone, forgotten, table_of

POINTS = 600
SPREAD_POINTS = 120
PERCENTILES = {"most": 100, "90th percentile": 90, "10th": 10, "least": 0}
CAUSES = ("starved", "killed", "old age", "heat or cold", "removed")


class Past(NamedTuple):
    lives: Table
    species: list[str]
    first: int
    """The tick from which it knows everyone."""
    now: int


def past_of(world: World) -> Past | None:
    if not (valley := world.model(Valley)):
        return None
    lives = everyone(valley)
    first = int(lives["died"][lives["fate"] > 0].min()) if forgotten(valley) and lives["fate"].any() else 0
    return Past(table_of(valley, lives), list(valley.setup.names), first, int(valley.books.tick))


def populations(past: Past) -> tuple[Array, dict[str, Array]]:
    """Ticks, and each species' count at them. It is NaN before the first was born."""
    lives = past.lives
    foundings = np.unique(lives["birth"][lives["parent"] == 0])[:POINTS]
    evenly = np.linspace(past.first, past.now, POINTS).astype(int)
    ticks = np.unique(np.concatenate([evenly, foundings - 1, foundings]).clip(past.first, past.now))
    counts = {}
    for name in past.species:
        if (own := lives["species"] == name).any():
            born = np.sort(lives["birth"][own]).searchsorted(ticks, "right")
            dead = np.sort(lives["death"][own]).searchsorted(ticks, "right")
            counts[name] = np.where(born > 0, born - dead, np.nan)
    return ticks, counts


def spread(past: Past, species: str, trait: str) -> tuple[Array, dict[str, Array]]:
    """Ticks, and the mean and PERCENTILES of a trait among those then alive."""
    lives = past.lives
    own = (lives["species"] == species) & ~np.isnan(lives[trait])
    births, deaths, values = lives["birth"][own], lives["death"][own], lives[trait][own]
    ticks = np.unique(np.linspace(max(past.first, births.min(initial=past.now)), past.now, SPREAD_POINTS).astype(int))
    curves = np.full((1 + len(PERCENTILES), len(ticks)), np.nan)
    for column, tick in enumerate(ticks):
        if len(alive := values[(births <= tick) & ~(deaths <= tick)]):
            curves[:, column] = *np.percentile(alive, list(PERCENTILES.values())), alive.mean()
    return ticks, dict(zip([*PERCENTILES, "mean"], curves, strict=True))


def deaths(past: Past) -> dict[str, list[int]]:
    """For each species that has lived, a count for each of the CAUSES."""
    lives = past.lives
    cause = lives["cause"]
    exposed = (cause == "wounded") & (lives["killer"] == 0) & ~np.isnan(lives["x"])
    kinds = (cause == "starved", (cause == "wounded") & ~exposed, cause == "old", exposed, cause == "removed")
    members = {name: lives["species"] == name for name in past.species}
    return {name: [int((kind & own).sum()) for kind in kinds] for name, own in members.items() if own.any()}
