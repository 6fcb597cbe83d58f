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


def _fields_of(kind: np.dtype[Any], names: str) -> list[tuple[str, np.dtype[Any]]]:
    return [(name, kind[name]) for name in names.split()]


_LINEAGE = "identity species parent mate depth born children fate"
SAVED_CREATURE = _record(
    _LINEAGE + " cell decided wanted took target genes links hidden outputs organs learned"
    " refused_at refused_action refused_cell refusal",
    "x y heading store earlier_store price wound intake refusal_wanted refusal_found",
    body=("f8", len(BODY)),
    numbers=("i4", MOST_HIDDEN),
)
"""`genes`, `links`, `hidden` and `outputs` are counts; a flat genome has no links. `numbers` names the hidden nodes
valley-wide. Bit i of `organs` says that a link leaves input 24 + i. `decided` is the tick of the last choice,
and `target` the richest cell then in reach."""
CREATURE = np.dtype(
    (
        np.record,
        [
            *_fields_of(SAVED_CREATURE, "species cell born organs store wound price intake body x y heading"),
            ("cos", "f8"),
            ("sin", "f8"),
            ("facing", "i8"),
            *_fields_of(SAVED_CREATURE, "decided wanted took target links outputs earlier_store"),
            ("laid_out", "i4"),
            ("detours", "i4"),
            ("dry", "u1", 16),
            *_fields_of(SAVED_CREATURE, "refused_at refused_action refused_cell refusal refusal_wanted refusal_found"),
            *_fields_of(SAVED_CREATURE, "identity parent mate depth children fate genes hidden learned numbers"),
            ("spare", "i8"),
        ],
    )
)
"""In memory: seven cache lines, with what each stage needs close together.
While `facing` is set, `cos` and `sin` are of its heading, and each ray meets no water before its sample `dry`.
For `laid_out` and `detours`, see `brains.py`."""
GRAVE = _record(_LINEAGE + " died", "intake")
REMAINS = _record("killer brain_size hidden", "x y", factors=("f8", len(BODY)))
"""What else is kept of the dead. `killer` struck it in its last tick, and `factors` are its BODY genes."""
LIFE = np.dtype((np.record, GRAVE.descr + REMAINS.descr))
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

# These two last for one tick. They are small, so that a stage can find whom it concerns without reading everyone.
DEED = np.dtype(
    (
        np.record,
        [("spent", "f8"), *((name, "i4") for name in ("cell", "mate", "striker"))]
        + [(name, "i1") for name in ("species", "wanted", "began", "fate")],
    )
)
"""What a creature did in this tick. `spent` is in grams. `mate` and `striker` are slots, or NOBODY."""
ENTRY = np.dtype((np.record, [(name, "i4") for name in ("cell", "rank", "slot", "species")]))
"""A creature in the index. Its rank is its place in `order`."""
NOBODY = -1
NOTHING = -1
"""What is `began` in the second tick of an action."""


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
    matrices: Array
    detours: Array
    """The brains as they are run: see `brains.py`."""
    deeds: Array
    """By rank."""
    starts: Array
    indexed: Array
    """Those in the cells from 8·n up to 8·(n + 1) are indexed[starts[n] : starts[n + 1]]."""
    doers: Array
    marks: Array
    clearance: Array
    gates: Array
    borders: Array
    flows: Array
    rooted: Array
    demand: Array
    crew: Array
