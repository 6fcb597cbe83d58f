"""How a wiring grows: by a link, or by a node that splits one.

Hidden nodes stand in a line, and links between them only run forward along it. So there is never a cycle.
"""

from typing import Any

import numpy as np

from calab.worldtypes.hollow.brains import SOURCE, TARGET
from calab.worldtypes.hollow.genome import MIND
from calab.worldtypes.hollow.layout import FIRST_HIDDEN, INPUTS, NODES, Array, Record, State


def number_of(me: Record, node: int) -> int:
    """A node's number valley-wide."""
    return int(node if node < FIRST_HIDDEN else me.numbers[node - FIRST_HIDDEN])


def matching_link(me: Record, links: Array, link: int, other: Record, others: Array) -> int:
    """The other's link with the same ends, or −1. It is mostly at the same place, so the search starts there."""
    source, target = number_of(me, links[link, SOURCE]), number_of(me, links[link, TARGET])
    for step in range(other.links):
        at = (link + step) % other.links
        if number_of(other, others[at, SOURCE]) == source and number_of(other, others[at, TARGET]) == target:
            return int(at)
    return -1


def add_link(v: State, slot: int, chance: float, weight: float) -> None:
    """Joins the legal pair that `chance` picks."""
    me = v.creatures[slot]
    sources = INPUTS + me.hidden
    pair = int(chance * (me.outputs * sources + me.hidden * INPUTS + me.hidden * (me.hidden - 1) // 2))
    if pair < me.outputs * sources:
        source, target = pair % sources, INPUTS + pair // sources
    else:
        source, target = pair - me.outputs * sources, FIRST_HIDDEN
        while source >= INPUTS + target - FIRST_HIDDEN:
            source, target = source - (INPUTS + target - FIRST_HIDDEN), target + 1
    _join(
        me, v.genes[slot], v.links[slot], source if source < INPUTS else source - INPUTS + FIRST_HIDDEN, target, weight
    )


def add_node(v: State, slot: int, link: int) -> None:
    """Puts a node in a link's place, unless this brain has split that pair before."""
    me, genes, links = v.creatures[slot], v.genes[slot], v.links[slot]
    source, target, weight = _end(links, link, SOURCE), _end(links, link, TARGET), genes[MIND + link]
    number = _split_number(v, number_of(me, source), number_of(me, target))
    for hidden in range(me.hidden):
        if me.numbers[hidden] == number:
            return
    me.links, me.genes = me.links - 1, me.genes - 1
    for at in range(link, me.links):
        links[at, SOURCE], links[at, TARGET] = links[at + 1, SOURCE], links[at + 1, TARGET]
    for gene in range(MIND + link, me.genes):
        genes[gene] = genes[gene + 1]

    node = target if target >= FIRST_HIDDEN else FIRST_HIDDEN + me.hidden
    for hidden in range(me.hidden, node - FIRST_HIDDEN, -1):
        me.numbers[hidden] = me.numbers[hidden - 1]
    me.numbers[node - FIRST_HIDDEN] = number
    me.hidden += 1
    for at in range(me.links):
        links[at, SOURCE] += links[at, SOURCE] >= node
        links[at, TARGET] += links[at, TARGET] >= node
    _join(me, genes, links, source, node, 1.0)
    _join(me, genes, links, node, target + (target >= node), weight)


def _end(links: Array, link: int, end: int) -> Any:
    """As a full-width number, which arithmetic cannot wrap."""
    return np.int64(links[link, end])


def _split_number(v: State, source: int, target: int) -> int:
    books = v.books
    for i in range(books.splits):
        if v.splits[i].source == source and v.splits[i].target == target:
            return int(v.splits[i].node)
    split = v.splits[books.splits]
    split.source, split.target, split.node = source, target, books.next_node
    books.splits += 1
    books.next_node += 1
    return int(split.node)


def _rank(source: int, target: int) -> int:
    """Links go by target, hidden nodes first, and then by source."""
    return (target - FIRST_HIDDEN) % NODES * NODES + source


def _join(me: Record, genes: Array, links: Array, source: int, target: int, weight: float) -> None:
    rank, place = _rank(source, target), 0
    for at in range(me.links):
        there = _rank(links[at, SOURCE], links[at, TARGET])
        if there == rank:
            return
        place += there < rank
    for at in range(me.links, place, -1):
        links[at, SOURCE], links[at, TARGET] = links[at - 1, SOURCE], links[at - 1, TARGET]
    for gene in range(me.genes, MIND + place, -1):
        genes[gene] = genes[gene - 1]
    links[place, SOURCE], links[place, TARGET], genes[MIND + place] = source, target, weight
    me.links, me.genes = me.links + 1, me.genes + 1
