"""All that comes into a valley from outside, or leaves it: founders and users' edits. Each is booked."""

import math

import numpy as np

from calab.worldtypes.hollow.brains import NETWORK_WEIGHTS
from calab.worldtypes.hollow.burial import bury
from calab.worldtypes.hollow.genome import MIND, TAIL, Genome, organs_of
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import ALIVE, CREATURE, FULL, PLANT, REMOVED, ROOTS, WATER, Array
from calab.worldtypes.hollow.species import Species
from calab.worldtypes.hollow.streams import BRAINS, HEADINGS, PLACES, take
from calab.worldtypes.hollow.terrain import TRIALS, shape_pens, shape_valley, survey

PEN_STORE = 0.5
"""The share of a full store with which a trial begins, so that a creature that eats only when hungry eats."""
_BATCH = 4096


def begin(valley: Valley) -> None:
    if valley.setup.pens:
        cells, headings = lay_pens(valley)
        blank = blank_genome(valley, 0)
        genomes = math.ceil(len(cells) / TRIALS)
        genes = drawn_genes(valley, blank, genomes).repeat(TRIALS, axis=0)[: len(cells)]
        enrol(valley, 0, blank, genes, cells, headings, PEN_STORE)
    else:
        shape_valley(valley.state)
        _open_books(valley)
        found_due(valley)


def lay_pens(valley: Valley, first_trial: int = 0) -> tuple[Array, Array]:
    starts = shape_pens(valley.state, valley.state.rows[0].diet, first_trial)
    _open_books(valley)
    return starts


def _open_books(valley: Valley) -> None:
    survey(valley.state)
    valley.books.imported = valley.grams


def ticks_to_founding(valley: Valley, most: int) -> int:
    waits = [row.founded - 1 - int(valley.books.tick) for row in valley.setup.species]
    return min([most, *(wait for wait in waits if wait > 0)])


def found_due(valley: Valley) -> None:
    """Places the founders that first act in the next tick."""
    for number, row in enumerate(valley.setup.species):
        if row.founded == valley.books.tick + 1 and not valley.setup.pens:
            found(valley, number, *_drawn_places(valley, row))


def _drawn_places(valley: Valley, row: Species) -> tuple[Array, Array]:
    """The cells and headings of a row's founders."""
    state = valley.state
    count = round(row.draws * state.width * state.height / row.area)
    land = np.flatnonzero(state.ground[WATER] == 0)
    valley.make_room(valley.books.alive + count, 0)
    cells = land[(take(state, PLACES, count) * len(land)).astype(int)]
    headings = take(state, HEADINGS, count)
    if not row.apart:
        return cells, headings
    _, firsts = np.unique(cells, return_index=True)
    firsts.sort()
    free = firsts[~np.isin(cells[firsts], valley.column("cell"))]
    return cells[free], headings[free]


def found(valley: Valley, species: int, cells: Array, headings: Array) -> None:
    blank = blank_genome(valley, species)
    valley.make_room(valley.books.alive + len(cells), len(blank))
    for first in range(0, len(cells), _BATCH):
        batch = slice(first, first + _BATCH)
        genes = drawn_genes(valley, blank, len(cells[batch]))
        enrol(valley, species, blank, genes, cells[batch], headings[batch])


def blank_genome(valley: Valley, species: int) -> Genome:
    row = valley.setup.species[species]
    return row.mind.blank(row.level)


def drawn_genes(valley: Valley, blank: Genome, count: int) -> Array:
    """Founders' genes. Each takes a network's worth of draws, though a wiring needs fewer."""
    genes = np.tile(blank.genes, (count, 1))
    weights = take(valley.state, BRAINS, count * NETWORK_WEIGHTS).reshape(count, NETWORK_WEIGHTS)
    genes[:, MIND:-TAIL] = 2 * weights[:, : len(blank.mind)] - 1
    return genes


def enrol(
    valley: Valley, species: int, shape: Genome, genes: Array, cells: Array, headings: Array, store: float = 1.0
) -> None:
    """Adds a creature for each row of `genes`, wired like `shape`, at the centre of its cell."""
    books = valley.books
    count = len(cells)
    valley.admit(species)
    valley.make_room(books.alive + count, len(shape))
    state = valley.state

    new = np.zeros(count, CREATURE)
    new["identity"] = books.next_identity + np.arange(count)
    new["species"] = species
    new["born"] = books.tick
    new["cell"] = cells
    new["x"] = cells % state.width + 0.5
    new["y"] = cells // state.width + 0.5
    new["heading"] = headings
    new["genes"] = len(shape)
    new["links"] = len(shape.links)
    new["outputs"] = shape.outputs
    new["hidden"] = len(shape.numbers)
    new["organs"] = organs_of(shape.links, len(shape.links))
    new["numbers"][:, : len(shape.numbers)] = shape.numbers
    new["body"] = state.rows[species].body * genes[:, :MIND]
    new["store"] = store * new["body"][:, FULL]

    slots = state.order[books.alive : books.alive + count]
    state.creatures[slots] = new
    state.genes[slots, : len(shape)] = genes
    state.weights[slots, : len(shape.mind)] = genes[:, MIND:-TAIL]
    state.links[slots, : len(shape.links)] = shape.links
    state.activity[slots] = 0

    books.alive += count
    books.founded += count
    books.next_identity += count
    books.next_node = max([books.next_node, *(number + 1 for number in shape.numbers)])
    books.widest = max(books.widest, len(shape))
    books.imported += valley.grams_in(slots)


def remove(valley: Valley, slots: Array) -> None:
    """Takes creatures out, body and all."""
    if len(slots):
        valley.books.imported -= valley.grams_in(slots)
        valley.state.deeds["fate"][: valley.books.alive] = np.where(np.isin(valley.slots, slots), REMOVED, ALIVE)
        bury(valley.state, valley.books.tick)


def paint(valley: Valley, layer: int, cells: Array, grams: Array | float) -> None:
    """Sets one kind of matter in those cells that are land. Plants come with roots, and take them away."""
    ground = valley.state.ground
    land = ground[WATER, cells] == 0
    cells = cells[land]
    grams = np.broadcast_to(grams, land.shape)[land]
    valley.books.imported += (grams - ground[layer, cells]).sum()
    ground[layer, cells] = grams
    if layer == PLANT:
        ground[ROOTS, cells] = grams > 0
