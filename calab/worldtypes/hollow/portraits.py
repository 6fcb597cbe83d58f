"""Plain copies of what a valley knows about its creatures."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calab.worldtypes.hollow.actions import ACTIONS, REFUSALS
from calab.worldtypes.hollow.brains import FIXED, HIDDEN, HIDDEN_BIASES, OUTPUT_BIASES, OUTPUT_WEIGHTS
from calab.worldtypes.hollow.drivers import Program
from calab.worldtypes.hollow.genome import LOOK, MIND, TAIL, Genome
from calab.worldtypes.hollow.growing import number_of
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import ACTS, BASIC_INPUTS, BODY, BULK, FIRST_HIDDEN, FULL, INPUTS, Array
from calab.worldtypes.hollow.senses import SENSES


class Roster(NamedTuple):
    """All the living, by rising identity."""

    identity: Array
    species: Array
    """Row numbers."""
    x: Array
    y: Array
    """In cells: (0.5, 0.5) is the middle of the top-left one."""
    heading: Array
    """In turns: 0 is towards rising x, and 0.25 towards rising y."""
    bulk: Array
    fullness: Array
    look: Array
    """float64[creature, 4]: coat hue, marking hue, coverage and part variant, each from 0 to 1."""


class Refusal(NamedTuple):
    identity: int
    tick: int
    cell: tuple[int, int]
    action: str
    reason: str
    """Broke (energy), NoGround (cells of land ahead), NoReach (grams) or NoPrey."""
    wanted: float
    found: float

    def __str__(self) -> str:
        place = f"creature {self.identity} at {self.cell[0]},{self.cell[1]}"
        return f"{place} cannot {self.action}: {self.reason} (wanted {self.wanted:.4g}, found {self.found:.4g})"


class Node(NamedTuple):
    number: int
    name: str
    kind: str
    """sense, hidden or action."""
    value: float
    bias: float


class Link(NamedTuple):
    source: int
    target: int
    """Node numbers."""
    weight: float


@dataclass(frozen=True)
class Portrait:
    """One creature. Its senses, scores and nodes are those of its last choice, made in the tick `decided` (0: none)."""

    identity: int
    species: str
    x: float
    y: float
    heading: float
    age: int
    parents: tuple[int, ...]
    """The one that paid, and its mate. A founder has none."""
    depth: int
    """Generations from its founder."""
    children: int
    store: float
    wound: float
    intake: float
    body: dict[str, float]
    """Its row times its BODY genes."""
    genome: Genome
    driver: str
    """wiring, network, or the name of a function."""
    decided: int
    senses: dict[str, float]
    scores: dict[str, float]
    wanted: str
    took: str
    refusal: Refusal | None
    """The last time that it could not do what it wanted most."""
    nodes: tuple[Node, ...]
    """In an order in which every link runs forward."""
    links: tuple[Link, ...]
    """With the weights as learned. A function has none."""


def roster(valley: Valley) -> Roster:
    them = valley.state.creatures[valley.slots]
    look = valley.state.genes[valley.slots[:, None], them["genes"][:, None] + np.arange(-len(LOOK), 0)]
    identity, species, x, y, heading = (them[name] for name in Roster._fields[:5])
    return Roster(identity, species, x, y, heading, them["body"][:, BULK], them["store"] / them["body"][:, FULL], look)


def portrait(valley: Valley, slot: int) -> Portrait:
    v = valley.state
    me, values = v.creatures[slot], v.activity[slot].tolist()
    row = valley.setup.species[me.species]
    biases: dict[int, float] = {}
    links: list[Link] = []
    if isinstance(row.mind, Program):
        driver, inputs, outputs, hidden = row.mind.function.__name__, row.mind.inputs, ACTS, 0
    elif me.links:
        driver, inputs, outputs, hidden = "wiring", INPUTS, me.outputs, me.hidden
        biases, links = _wiring(v.weights[slot, : me.genes - MIND - TAIL], v.links[slot, : me.links])
    else:
        driver, inputs, outputs, hidden = "network", BASIC_INPUTS, FIXED, HIDDEN
        biases, links = _network(v.weights[slot])

    def number(node: int) -> int:
        return number_of(me, node) if me.links else node

    named = [(node, SENSES[node], "sense") for node in range(inputs)]
    named += [(node, f"node {number(node)}", "hidden") for node in range(FIRST_HIDDEN, FIRST_HIDDEN + hidden)]
    named += [(INPUTS + action, ACTIONS[action], "action") for action in range(outputs)]
    nodes = tuple(Node(number(node), name, kind, values[node], biases.get(node, 0.0)) for node, name, kind in named)
    refusal = Refusal(
        int(me.identity), int(me.refused_at), divmod(int(me.refused_cell), v.width)[::-1], ACTIONS[me.refused_action],
        REFUSALS[me.refusal], float(me.refusal_wanted), float(me.refusal_found),
    )  # fmt: skip
    plain = ("identity", "x", "y", "heading", "depth", "children", "store", "wound", "intake", "decided")
    return Portrait(
        **{name: me[name].item() for name in plain},
        species=row.name,
        age=int(valley.books.tick - me.born),
        parents=(int(me.parent), int(me.mate)) if me.parent else (),
        body=dict(zip(BODY, me.body.tolist(), strict=True)),
        genome=valley.genome(slot),
        driver=driver,
        senses={node.name: node.value for node in nodes if node.kind == "sense"},
        scores={node.name: node.value for node in nodes if node.kind == "action"},
        wanted=ACTIONS[me.wanted],
        took=ACTIONS[me.took],
        refusal=refusal if me.refusal else None,
        nodes=nodes,
        links=tuple(Link(number(source), number(target), weight) for source, target, weight in links),
    )


def _wiring(weights: Array, ends: Array) -> tuple[dict[int, float], list[Link]]:
    links = [Link(source, target, float(weights[link])) for link, (source, target) in enumerate(ends.tolist())]
    return dict(enumerate(weights[len(ends) :].tolist(), INPUTS)), links


def _network(weights: Array) -> tuple[dict[int, float], list[Link]]:
    hidden, outputs = range(FIRST_HIDDEN, FIRST_HIDDEN + HIDDEN), range(INPUTS, INPUTS + FIXED)
    ends = [(source, unit) for unit in hidden for source in range(BASIC_INPUTS)]
    ends += [(unit, output) for output in outputs for unit in hidden]
    along = [*weights[:HIDDEN_BIASES].tolist(), *weights[OUTPUT_WEIGHTS:OUTPUT_BIASES].tolist()]
    biases = [*weights[HIDDEN_BIASES:OUTPUT_WEIGHTS].tolist(), *weights[OUTPUT_BIASES:][:FIXED].tolist()]
    links = [Link(source, target, weight) for (source, target), weight in zip(ends, along, strict=True)]
    return dict(zip([*hidden, *outputs], biases, strict=True)), links
