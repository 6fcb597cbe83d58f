"""Births. Each spends three draws for every gene of the paying parent and eight more, whatever they turn out to be."""

from calab.worldtypes.hollow.brains import SOURCE, TARGET
from calab.worldtypes.hollow.genome import MIND, TAIL, birth_draws, clamped, organs_of, span
from calab.worldtypes.hollow.growing import add_link, add_node, matching_link
from calab.worldtypes.hollow.layout import BULK, CARRION, CONVERT, FULL, MOST_HIDDEN, NOBODY, NODES, Record, State
from calab.worldtypes.hollow.living import fill
from calab.worldtypes.hollow.neighbours import land_at, nearest
from calab.worldtypes.hollow.streams import BIRTHS, draw, spend

MATURITY = 600
INTERVAL = 50
READY = 0.9
"""The share of a full store that a parent needs."""
DOWRY = 1.5
"""What a parent gives, in its own Bulks."""
NEIGHBOURHOOD = 6.0
SCATTER = 3.0

# The eight draws that follow those of the genes.
_X, _Y, _HEADING, _NEW_LINK, _WHICH_PAIR, _WEIGHT, _NEW_NODE, _WHICH_LINK = range(8)


def conceive(state: State, slot: int) -> int:
    """Pays for a child, if it is ready and has room. Returns the slot of its mate, or else NOBODY."""
    me = state.creatures[slot]
    age = state.books.tick + 1 - me.born
    if age % INTERVAL != 0 or age < MATURITY:
        return NOBODY
    cost = DOWRY * me.body[BULK] * me.body[CONVERT]
    if me.store < READY * me.body[FULL] or me.store <= cost:
        return NOBODY
    mate, others = nearest(state, slot, NEIGHBOURHOOD, True)
    if others > state.rows[me.species].room:
        return NOBODY
    me.store -= cost
    return slot if mate == NOBODY else mate


def give_birth(state: State) -> None:
    for rank in range(state.books.alive):
        if state.deeds[rank].mate != NOBODY:
            _bear(state, state.order[rank], state.deeds[rank].mate)


def enrol_newborn(state: State) -> None:
    state.books.alive += state.books.newborn
    state.books.newborn = 0


def _bear(state: State, parent: int, mate: int) -> None:
    books = state.books
    mother = state.creatures[parent]
    slot = state.order[books.alive + books.newborn]
    child = state.creatures[slot]
    first = spend(books, BIRTHS, birth_draws(mother.genes))
    rest = first + 3 * mother.genes
    _inherit(state, slot, parent, mate, first)
    _place(state, child, mother, rest)

    for gene in range(MIND):
        child.body[gene] = state.rows[mother.species].body[gene] * state.genes[slot, gene]
    grams = DOWRY * mother.body[BULK]
    if grams <= child.body[BULK]:
        state.ground[CARRION, child.cell] += grams
        books.stillbirths += 1
        return

    _begin_life(child, mother, state.creatures[mate].identity, books)
    fill(state.ground, child, grams - child.body[BULK])
    if child.links:
        _grow_wiring(state, slot, rest)
    child.organs = organs_of(state.links[slot], child.links)
    for gene in range(child.genes - MIND - TAIL):
        state.weights[slot, gene] = state.genes[slot, MIND + gene]
    for node in range(NODES):
        state.activity[slot, node] = 0.0
    books.widest = max(books.widest, child.genes)


def _chance(state: State, counter: int) -> float:
    return float(draw(state.laws.seed, BIRTHS, counter))


def _place(state: State, child: Record, mother: Record, first: int) -> None:
    """Somewhere near its parent or, if that is water, just where its parent is."""
    child.x = mother.x + SCATTER * (2 * _chance(state, first + _X) - 1)
    child.y = mother.y + SCATTER * (2 * _chance(state, first + _Y) - 1)
    child.heading = _chance(state, first + _HEADING)
    child.cell = land_at(state, child.x, child.y)
    if child.cell < 0:
        child.x, child.y = mother.x, mother.y
        child.cell = mother.cell


def _grow_wiring(state: State, slot: int, first: int) -> None:
    child = state.creatures[slot]
    if _chance(state, first + _NEW_LINK) < state.laws.new_link:
        weight = 2 * _chance(state, first + _WEIGHT) - 1
        add_link(state, slot, _chance(state, first + _WHICH_PAIR), weight)
    if child.hidden < MOST_HIDDEN and _chance(state, first + _NEW_NODE) < state.laws.new_node:
        add_node(state, slot, int(_chance(state, first + _WHICH_LINK) * child.links))


def _inherit(state: State, slot: int, parent: int, mate: int, first: int) -> None:
    """The paying parent's structure, with each gene from either parent, and now and then mutated."""
    child = state.creatures[slot]
    mother = state.creatures[parent]
    laws = state.laws
    child.genes = mother.genes
    child.links = mother.links
    child.hidden = mother.hidden
    child.outputs = mother.outputs
    for node in range(MOST_HIDDEN):
        child.numbers[node] = mother.numbers[node]
    for link in range(mother.links):
        state.links[slot, link, SOURCE] = state.links[parent, link, SOURCE]
        state.links[slot, link, TARGET] = state.links[parent, link, TARGET]

    for gene in range(mother.genes):
        value = state.genes[parent, gene]
        counter = first + 3 * gene
        if _chance(state, counter) >= 0.5:
            match = _matching_gene(state, parent, mate, gene)
            if match >= 0:
                value = state.genes[mate, match]
        if _chance(state, counter + 1) < laws.mutation:
            least, most = span(gene, mother.genes)
            value += (2 * _chance(state, counter + 2) - 1) * laws.mutation_step * (most - least)
        state.genes[slot, gene] = clamped(value, gene, mother.genes)


def _matching_gene(state: State, parent: int, mate: int, gene: int) -> int:
    """Where the mate keeps one of the parent's genes, or −1."""
    mother, father = state.creatures[parent], state.creatures[mate]
    if gene < MIND or not (mother.links or father.links):
        return gene
    if gene >= mother.genes - TAIL:
        return int(gene - mother.genes + father.genes)
    if not (mother.links and father.links):
        return -1
    output = gene - MIND - mother.links
    if output >= 0:
        return int(MIND + father.links + output) if output < father.outputs else -1
    link = matching_link(mother, state.links[parent], gene - MIND, father, state.links[mate])
    return MIND + link if link >= 0 else -1


def _begin_life(child: Record, mother: Record, mate: int, books: Record) -> None:
    """Clears whatever the slot's last holder left."""
    child.identity = books.next_identity
    child.species = mother.species
    child.parent = mother.identity
    child.mate = mate
    child.depth = mother.depth + 1
    child.born = books.tick + 1
    child.children = child.fate = child.decided = child.wanted = child.took = child.target = child.learned = 0
    child.refused_at = child.refused_action = child.refused_cell = child.refusal = 0
    child.store = child.earlier_store = child.price = child.wound = child.intake = 0.0
    child.facing = child.laid_out = 0
    child.refusal_wanted = child.refusal_found = 0.0
    mother.children += 1
    books.next_identity += 1
    books.births += 1
    books.newborn += 1
