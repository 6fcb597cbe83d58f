"""Births. Each spends three draws for every gene of the paying parent and eight more, whatever they turn out to be."""

from calab.worldtypes.hollow.genome import MIND, TAIL, birth_draws, clamped, organs_of, span
from calab.worldtypes.hollow.growing import add_link, add_node, matching_link
from calab.worldtypes.hollow.layout import BULK, CARRION, CONVERT, FULL, MOST_HIDDEN, NODES, Record, State
from calab.worldtypes.hollow.living import fill
from calab.worldtypes.hollow.neighbours import NOBODY, land_at, nearest
from calab.worldtypes.hollow.streams import BIRTHS, draw, spend

MATURITY, INTERVAL = 600, 50
READY = 0.9
"""The share of a full store that a parent needs."""
DOWRY = 1.5
"""What a parent gives, in its own Bulks."""
NEIGHBOURHOOD, SCATTER = 6.0, 3.0


def reproduce(v: State) -> None:
    for i in range(v.books.alive if v.laws.breeding else 0):
        slot = v.order[i]
        me = v.creatures[slot]
        age, cost = v.books.tick + 1 - me.born, DOWRY * me.body[BULK] * me.body[CONVERT]
        if age % INTERVAL == 0 and age >= MATURITY and me.store >= READY * me.body[FULL] and me.store > cost:
            mate, others = nearest(v, me, NEIGHBOURHOOD, True)
            if others <= v.rows[me.species].room:
                me.store -= cost
                _bear(v, slot, slot if mate == NOBODY else mate)


def enrol_newborn(v: State) -> None:
    v.books.alive += v.books.newborn
    v.books.newborn = 0


def _bear(v: State, parent: int, mate: int) -> None:
    books, seed, mother = v.books, v.laws.seed, v.creatures[parent]
    slot = v.order[books.alive + books.newborn]
    child, first = v.creatures[slot], spend(books, BIRTHS, birth_draws(mother.genes))
    rest = first + 3 * mother.genes
    _inherit(v, slot, parent, mate, first)

    child.x = mother.x + SCATTER * (2 * draw(seed, BIRTHS, rest) - 1)
    child.y = mother.y + SCATTER * (2 * draw(seed, BIRTHS, rest + 1) - 1)
    child.heading, child.cell = draw(seed, BIRTHS, rest + 2), land_at(v, child.x, child.y)
    if child.cell < 0:
        child.x, child.y, child.cell = mother.x, mother.y, mother.cell
    for gene in range(MIND):
        child.body[gene] = v.rows[mother.species].body[gene] * v.genes[slot, gene]
    grams = DOWRY * mother.body[BULK]
    if grams <= child.body[BULK]:
        v.ground[CARRION, child.cell] += grams
        books.stillbirths += 1
        return

    _begin_life(child, mother, v.creatures[mate].identity, books)
    fill(v.ground, child, grams - child.body[BULK])
    if child.links and draw(seed, BIRTHS, rest + 3) < v.laws.new_link:
        add_link(v, slot, draw(seed, BIRTHS, rest + 4), 2 * draw(seed, BIRTHS, rest + 5) - 1)
    if child.links and child.hidden < MOST_HIDDEN and draw(seed, BIRTHS, rest + 6) < v.laws.new_node:
        add_node(v, slot, int(draw(seed, BIRTHS, rest + 7) * child.links))
    child.organs = organs_of(v.links[slot, : child.links])
    for gene in range(child.genes - MIND - TAIL):
        v.weights[slot, gene] = v.genes[slot, MIND + gene]
    for node in range(NODES):
        v.activity[slot, node] = 0.0
    books.widest = max(books.widest, child.genes)


def _inherit(v: State, slot: int, parent: int, mate: int, first: int) -> None:
    """The paying parent's structure, with each gene from either parent, and now and then mutated."""
    child, mother, laws = v.creatures[slot], v.creatures[parent], v.laws
    child.genes, child.links, child.hidden, child.outputs = mother.genes, mother.links, mother.hidden, mother.outputs
    for node in range(MOST_HIDDEN):
        child.numbers[node] = mother.numbers[node]
    for link in range(mother.links):
        v.links[slot, link, 0], v.links[slot, link, 1] = v.links[parent, link, 0], v.links[parent, link, 1]
    for gene in range(mother.genes):
        value, counter = v.genes[parent, gene], first + 3 * gene
        match = _matching_gene(v, parent, mate, gene) if draw(laws.seed, BIRTHS, counter) >= 0.5 else -1
        if match >= 0:
            value = v.genes[mate, match]
        if draw(laws.seed, BIRTHS, counter + 1) < laws.mutation:
            least, most = span(gene, mother.genes)
            value += (2 * draw(laws.seed, BIRTHS, counter + 2) - 1) * laws.mutation_step * (most - least)
        v.genes[slot, gene] = clamped(value, gene, mother.genes)


def _matching_gene(v: State, parent: int, mate: int, gene: int) -> int:
    """Where the mate keeps one of the parent's genes, or −1."""
    mother, father = v.creatures[parent], v.creatures[mate]
    if gene < MIND or not (mother.links or father.links):
        return gene
    if gene >= mother.genes - TAIL:
        return int(gene - mother.genes + father.genes)
    if not (mother.links and father.links):
        return -1
    output = gene - MIND - mother.links
    if output >= 0:
        return int(MIND + father.links + output) if output < father.outputs else -1
    link = matching_link(mother, v.links[parent], gene - MIND, father, v.links[mate])
    return MIND + link if link >= 0 else -1


def _begin_life(child: Record, mother: Record, mate: int, books: Record) -> None:
    """Clears whatever the slot's last holder left."""
    child.identity, child.species, child.parent, child.mate = books.next_identity, mother.species, mother.identity, mate
    child.depth, child.born = mother.depth + 1, books.tick + 1
    child.children = child.fate = child.decided = child.wanted = child.took = child.target = child.learned = 0
    child.refused_at = child.refused_action = child.refused_cell = child.refusal = 0
    child.store = child.earlier_store = child.price = child.wound = child.intake = 0.0
    child.refusal_wanted = child.refusal_found = 0.0
    mother.children += 1
    books.next_identity += 1
    books.births += 1
    books.newborn += 1
