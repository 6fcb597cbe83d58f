"""The arrays that a valley is made of. Saved worlds hold these fields by name: add to them, and rename none.

A creature keeps one slot for life, the same in every array of the roster, and slots are in no particular order.
`order` lists the slots, so that a burial moves a few numbers and no genome:

    order:  | the living, by rising identity | born in this tick | free |
            0                          books.alive       + books.newborn

A cell's number is y·width + x. Headings are in turns: 0 is east, and 1/4 is south, the way of rising y.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any
"""One item of a structured array. Its fields are attributes, in Python and in machine code."""

DAY = 100
YEAR = 3600
MIDSUMMER = 1350

LAYERS = ("height", "water", "heat", "moisture", "soil", "roots", "plant", "carrion", "litter", "scent")
HEIGHT, WATER, HEAT, MOISTURE, SOIL, ROOTS, PLANT, CARRION, LITTER, SCENT = range(len(LAYERS))
MATTER = (SOIL, PLANT, CARRION, LITTER)
"""The layers that hold grams, and so count in the ledger."""
MOST_GRAMS = 10**6
"""That an edit may put in one cell."""

BODY = ("bulk", "full", "basal", "work", "bite", "convert", "reach", "sight", "top", "swing")
BULK, FULL, BASAL, WORK, BITE_SIZE, CONVERT, REACH, SIGHT, TOP, SWING = range(len(BODY))

FATES = ("alive", "starved", "wounded", "old", "removed")
ALIVE, STARVED, WOUNDED, OLD, REMOVED = range(len(FATES))

# A brain's nodes: the senses, then the actions, then the hidden ones in the order in which they are worked out.
INPUTS = 32
BASIC_INPUTS = 24
ACTS = 7
MOST_HIDDEN = 16
FIRST_HIDDEN = INPUTS + ACTS
NODES = FIRST_HIDDEN + MOST_HIDDEN

STREAMS = 17
MOST_SPECIES = 15


def _record(whole: str, real: str = "", **others: object) -> np.dtype[Any]:
    """Each field fills whole words, so there is no padding to get into a digest."""
    fields = [(name, "i8") for name in whole.split()] + [(name, "f8") for name in real.split()]
    return np.dtype((np.record, fields + list(others.items())))


_LINEAGE = "identity species parent mate depth born children fate"
CREATURE = _record(
    _LINEAGE + " cell decided wanted took target genes links hidden outputs organs learned"
    " refused_at refused_action refused_cell refusal",
    "x y heading store earlier_store price wound intake refusal_wanted refusal_found",
    body=("f8", len(BODY)),
    numbers=("i4", MOST_HIDDEN),
)
"""`genes`, `links`, `hidden` and `outputs` are counts; a flat genome has no links. `numbers` names the hidden nodes
valley-wide. Bit i of `organs` says that a link leaves input 24 + i. `decided` is the tick of the last choice,
and `target` the richest cell then in reach."""
GRAVE = _record(_LINEAGE + " died", "intake")
SPLIT = _record("source target node")
BOOKS = _record(
    "tick alive newborn founded births stillbirths creature_ticks next_identity next_node splits graves widest failed",
    "imported light air rain",
    census="u8",
    deaths=("i8", len(FATES)),
    draws=("i8", STREAMS),
    wanted=("i8", (MOST_SPECIES, ACTS)),
    took=("i8", (MOST_SPECIES, ACTS)),
)

# These two come from the rule, and are not saved.
ROW = _record("level diet room program organs", body=("f8", len(BODY)))
"""`diet` is a layer. `program` is the address of a driver function, if any, which gets the senses in `organs`."""
LAWS = _record(
    "breeding lifespan",
    "growth seeding dieback wet_days mutation mutation_step new_link new_node learning tariff",
    seed="u8",
)


class State(NamedTuple):
    """All that the tick reads and writes. It allocates nothing."""

    width: int
    height: int
    laws: Record
    books: Record
    rows: Array
    ground: Array
    """float64[layer, cell]"""
    splits: Array
    graves: Array
    """A ring of the latest dead."""

    order: Array
    creatures: Array
    genes: Array
    weights: Array
    """Each brain's own copy of MIND."""
    links: Array
    """uint8[slot, link, (source, target)], grouped by target in the order of working out."""
    activity: Array
    """float64[slot, node], as of the creature's last choice."""

    # These follow from the rest.
    starts: Array
    indexed: Array
    """The slots in a cell are indexed[starts[cell] : starts[cell + 1]], by rising identity."""
    doers: Array
    marks: Array
    clearance: Array
    gates: Array
    flows: Array
    demand: Array
    crew: Array
