"""A valley as a world's records: plain arrays with no spare room, which depend on the state alone.

    books       one item: the clock, the ledger, the streams' counters and the tallies
    creatures   the living, by rising identity
    genes       their genomes, end to end
    links       their links, end to end
    weights     the brains, end to end, of those that have learned; any other's is its MIND
    activity    a row for each: the values of its nodes at its last choice
    splits      the node number that each split link was given
    graves      the latest dead, oldest first
    remains     more about the last of those: all, unless the valley was begun by calab 0.1.0. Left out if empty

The machine code checks no index, so whatever it might use as one is checked here: a file may hold anything.
"""

from collections.abc import Mapping

import numpy as np

from calab.errors import CalabError
from calab.worldtypes.hollow.actions import REFUSALS
from calab.worldtypes.hollow.brains import FIXED
from calab.worldtypes.hollow.genome import FLAT_GENES, MIND, TAIL
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import (
    ACTS,
    BOOKS,
    BULK,
    CONVERT,
    FATES,
    FIRST_HIDDEN,
    GRAVE,
    INPUTS,
    LIFE,
    MOST_HIDDEN,
    MOST_SPECIES,
    NODES,
    REMAINS,
    SAVED_CREATURE,
    SPLIT,
    WATER,
    Array,
)
from calab.worldtypes.hollow.terrain import survey

_WORKING = ("newborn", "failed", "widest", "graves")
"""Entries of the books that depend on how the arrays are kept. They are saved as 0."""


def pack(valley: Valley) -> dict[str, Array]:
    state = valley.state
    slots = valley.slots
    creatures = _by_name(state.creatures[slots], SAVED_CREATURE)
    books = np.array([valley.books], BOOKS)
    for name in _WORKING:
        books[name] = 0
    learners = creatures["learned"] > 0
    whole_links = state.links.view(np.uint16)[..., 0]  # both ends as one number, which is quicker to pick out
    dead = graves(valley)
    remains = _by_name(dead[~np.isnan(dead["x"])], REMAINS)
    return {
        "books": books,
        "creatures": creatures,
        "genes": _end_to_end(state.genes, slots, creatures["genes"]),
        "links": _end_to_end(whole_links, slots, creatures["links"]).view(np.uint8).reshape(-1, 2),
        "weights": _end_to_end(state.weights, slots[learners], creatures["genes"][learners] - MIND - TAIL),
        "activity": state.activity[slots],
        "splits": state.splits[: valley.books.splits].copy(),
        "graves": _by_name(dead, GRAVE),
        **({"remains": remains} if len(remains) else {}),
    }


def graves(valley: Valley, latest: int | None = None) -> Array:
    """The dead that it keeps, or only the latest of those, oldest first."""
    ring = valley.state.graves
    count = valley.books.graves
    return ring.take(np.arange(max(0, count - len(ring), 0 if latest is None else count - latest), count) % len(ring))


def _end_to_end(rows: Array, slots: Array, counts: Array) -> Array:
    most = counts.max(initial=0)
    return np.asarray(rows[slots, :most][np.arange(most) < counts[:, None]])


def _into_rows(rows: Array, slots: Array, counts: Array, values: Array) -> None:
    most = counts.max(initial=0)
    filled = np.zeros((len(slots), most, *rows.shape[2:]), rows.dtype)
    filled[np.arange(most) < counts[:, None]] = values
    rows[slots, :most] = filled


def unpack(valley: Valley, records: Mapping[str, Array]) -> None:
    """Fills an empty valley, whose ground is there already. The creatures may come in any order."""
    try:
        _unpack(valley, records)
    except CalabError:
        raise
    except (KeyError, ValueError, TypeError, IndexError) as error:
        raise CalabError(f"the valley's records are damaged ({type(error).__name__}: {error})") from None


def _unpack(valley: Valley, records: Mapping[str, Array]) -> None:
    [books] = _by_name(records["books"], BOOKS)
    creatures = _by_name(records["creatures"], SAVED_CREATURE)
    splits = _by_name(records["splits"], SPLIT)
    dead = _dead_in(records)[-valley.setup.graves :]
    _check(valley, creatures, records)
    _require("a grave", _within(dead["fate"], 0, len(FATES)) and _within(dead["species"], 0, MOST_SPECIES))
    _require("the clock", 0 <= books.tick < 2**62 and books.next_identity > creatures["identity"].max(initial=0))

    for species in np.unique(creatures["species"]):
        valley.admit(species)
    count = len(creatures)
    widest = creatures["genes"].max(initial=0)
    valley.make_room(max(count, len(splits)), widest)
    state = valley.state
    slots = np.arange(count)
    learners = np.flatnonzero(creatures["learned"] > 0)
    state.creatures[list(creatures.dtype.names or ())][:count] = creatures
    state.activity[:count] = records["activity"]
    state.order[:count] = np.argsort(creatures["identity"])
    _into_rows(state.genes, slots, creatures["genes"], records["genes"])
    _into_rows(state.links, slots, creatures["links"], records["links"])
    state.weights[:count] = state.genes[:count, MIND:-TAIL]
    _into_rows(state.weights, learners, creatures["genes"][learners] - MIND - TAIL, records["weights"])
    state.splits[: len(splits)] = splits
    state.graves[: len(dead)] = dead

    counted = dict.fromkeys(_WORKING, 0) | dict(alive=count, splits=len(splits), graves=len(dead), widest=widest)
    for name in BOOKS.names or ():
        valley.books[name] = counted.get(name, books[name])
    survey(state)


def _dead_in(records: Mapping[str, Array]) -> Array:
    """What was never noted of the earliest is NaN, or 0 if it is a whole number."""
    dead = np.zeros(len(records["graves"]), LIFE)
    dead["x"] = dead["y"] = dead["factors"] = np.nan
    for name in GRAVE.names or ():
        dead[name] = records["graves"][name]
    remains = records.get("remains", np.zeros(0, REMAINS))
    _require("a grave", len(remains) <= len(dead))
    for name in REMAINS.names or ():
        dead[name][len(dead) - len(remains) :] = remains[name]
    return dead


def _by_name(saved: Array, kind: np.dtype[np.void]) -> Array:
    """Whatever the order of the saved fields, or of their bytes."""
    return saved[list(kind.names or ())].astype(kind)


def _check(valley: Valley, them: Array, records: Mapping[str, Array]) -> None:
    state = valley.state
    species = len(valley.setup.species)
    if not _within(them["species"], 0, species):
        raise CalabError(f"this valley has creatures of {them['species'].max() + 1} species, and its rule {species}")
    _require("the ground", np.isfinite(state.ground).all() and np.isin(state.ground[WATER], (0, 1)).all())
    _require("a place", _within(them["x"], 0, state.width) and _within(them["y"], 0, state.height))
    _require("a cell", (them["cell"] == them["y"].astype(int) * state.width + them["x"].astype(int)).all())
    _require("a target", _within(them["target"], 0, state.width * state.height))
    _require("a heading", _within(them["heading"], 0, 2))
    _require("a body", _within(them["body"], 0, 1e7) and them["body"][:, [BULK, CONVERT]].all())
    _require("a store", _within(them["store"], 0, 1e7) and _within(them["wound"], 0, np.inf))
    _require("an action", all(_within(them[name], 0, ACTS) for name in ("wanted", "took", "refused_action")))
    _require("a refusal", _within(them["refusal"], 0, len(REFUSALS)))
    _require("an identity", len(np.unique(them["identity"])) == len(them) and not them["fate"].any())
    _require("a choice", (them["decided"] <= records["books"]["tick"][0] + 1).all())

    wired = _within(them["links"], 0, NODES**2) and _within(them["hidden"], 0, MOST_HIDDEN + 1)
    genes = np.where(them["links"] > 0, MIND + them["links"] + them["outputs"] + TAIL, FLAT_GENES)
    _require("a genome", wired and _within(them["outputs"], FIXED, ACTS + 1) and (them["genes"] == genes).all())
    _require("a gene", records["genes"].shape == (genes.sum(),) and _within(records["genes"], -4, 4.000001))
    links = records["links"]
    nodes = np.repeat(FIRST_HIDDEN + them["hidden"], them["links"])  # for each link, how many its brain has
    _require("a link", links.dtype == np.uint8 and links.shape == (len(nodes), 2))
    _require("a link", (links < nodes[:, None]).all() and (links[:, 1] >= INPUTS).all())


def _within(values: Array, least: float, beyond: float) -> bool:
    return bool(((least <= values) & (values < beyond)).all())


def _require(what: str, sound: object) -> None:
    if not sound:
        raise ValueError(f"{what} is out of range")
