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
    source = number_of(me, links[link, SOURCE])
    target = number_of(me, links[link, TARGET])
    for step in range(other.links):
        at = (link + step) % other.links
        if number_of(other, others[at, SOURCE]) == source and number_of(other, others[at, TARGET]) == target:
            return int(at)
    return -1


def add_link(state: State, slot: int, chance: float, weight: float) -> None:
    """Joins the legal pair that `chance` picks."""
    me = state.creatures[slot]
    sources = INPUTS + me.hidden
    into_actions = me.outputs * sources
    into_hidden = me.hidden * INPUTS + me.hidden * (me.hidden - 1) // 2
    pair = int(chance * (into_actions + into_hidden))
    if pair < into_actions:
        source = pair % sources
        target = INPUTS + pair // sources
    else:
        source = pair - into_actions
        hidden = 0
        while source >= INPUTS + hidden:  # a hidden node can hear the senses, and the hidden nodes before it
            source -= INPUTS + hidden
            hidden += 1
        target = FIRST_HIDDEN + hidden
    if source >= INPUTS:  # the actions are numbered between the senses and the hidden nodes
        source += FIRST_HIDDEN - INPUTS
    _join(me, state.genes[slot], state.links[slot], source, target, weight)


def add_node(state: State, slot: int, link: int) -> None:
    """Puts a node in a link's place, unless this brain has split that pair before."""
    me = state.creatures[slot]
    genes = state.genes[slot]
    links = state.links[slot]
    source = _end(links, link, SOURCE)
    target = _end(links, link, TARGET)
    weight = genes[MIND + link]
    number = _split_number(state, number_of(me, source), number_of(me, target))
    for hidden in range(me.hidden):
        if me.numbers[hidden] == number:
            return
    _cut(me, genes, links, link)

    node = target if target >= FIRST_HIDDEN else FIRST_HIDDEN + me.hidden
    _insert_hidden(me, links, node, number)
    if target >= node:
        target += 1
    _join(me, genes, links, source, node, 1.0)
    _join(me, genes, links, node, target, weight)


def _cut(me: Record, genes: Array, links: Array, link: int) -> None:
    me.links -= 1
    me.genes -= 1
    for at in range(link, me.links):
        links[at, SOURCE] = links[at + 1, SOURCE]
        links[at, TARGET] = links[at + 1, TARGET]
    for gene in range(MIND + link, me.genes):
        genes[gene] = genes[gene + 1]


def _insert_hidden(me: Record, links: Array, node: int, number: int) -> None:
    """The nodes from `node` on move along by one, and their links follow them."""
    for hidden in range(me.hidden, node - FIRST_HIDDEN, -1):
        me.numbers[hidden] = me.numbers[hidden - 1]
    me.numbers[node - FIRST_HIDDEN] = number
    me.hidden += 1
    for at in range(me.links):
        if links[at, SOURCE] >= node:
            links[at, SOURCE] += 1
        if links[at, TARGET] >= node:
            links[at, TARGET] += 1


def _end(links: Array, link: int, end: int) -> Any:
    """As a full-width number, which arithmetic cannot wrap."""
    return np.int64(links[link, end])


def _split_number(state: State, source: int, target: int) -> int:
    books = state.books
    for i in range(books.splits):
        if state.splits[i].source == source and state.splits[i].target == target:
            return int(state.splits[i].node)
    split = state.splits[books.splits]
    split.source = source
    split.target = target
    split.node = books.next_node
    books.splits += 1
    books.next_node += 1
    return int(split.node)


def _rank(source: int, target: int) -> int:
    """Links go by target, hidden nodes first, and then by source."""
    return (target - FIRST_HIDDEN) % NODES * NODES + source


def _join(me: Record, genes: Array, links: Array, source: int, target: int, weight: float) -> None:
    """Adds a link in its place in the order, unless it is there already."""
    rank = _rank(source, target)
    place = 0
    for at in range(me.links):
        there = _rank(links[at, SOURCE], links[at, TARGET])
        if there == rank:
            return
        if there < rank:
            place += 1
    for at in range(me.links, place, -1):
        links[at, SOURCE] = links[at - 1, SOURCE]
        links[at, TARGET] = links[at - 1, TARGET]
    for gene in range(me.genes, MIND + place, -1):
        genes[gene] = genes[gene - 1]
    links[place, SOURCE] = source
    links[place, TARGET] = target
    genes[MIND + place] = weight
    me.links += 1
    me.genes += 1
