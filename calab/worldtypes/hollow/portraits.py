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
from calab.worldtypes.hollow.layout import ACTS, BASIC_INPUTS, BODY, FIRST_HIDDEN, FULL, INPUTS, Array, Record
from calab.worldtypes.hollow.senses import SENSES

_LOOK_COLUMNS = [name.replace(" ", "_") for name in LOOK]


class Roster(dict[str, Array]):
    """All the living, by rising identity, as columns by name. Each is an attribute too.

    `species` is a row's number, and `name` its name. `x` and `y` are in cells: (0.5, 0.5) is the middle of the top-left
    one. `heading` is in turns: 0 is towards rising x, and 0.25 towards rising y. The body's values are its row's times
    its genes, so `bulk` is in grams.
    """

    def __getattr__(self, name: str) -> Array:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    @property
    def look(self) -> Array:
        """float64[creature, 4]: coat hue, marking hue, coverage and part variant, each from 0 to 1."""
        return np.stack([self[name] for name in _LOOK_COLUMNS], axis=1)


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
    look_genes = them["genes"][:, None] + np.arange(-len(LOOK), 0)
    return Roster(
        identity=them["identity"],
        species=them["species"],
        name=np.array(valley.setup.names, object)[them["species"]],
        **{name: them[name] for name in ("x", "y", "heading")},
        action=np.array(ACTIONS, object)[them["took"]],
        age=valley.books.tick - them["born"],
        fullness=them["store"] / them["body"][:, FULL],
        **{name: them[name] for name in ("wound", "intake", "parent", "depth")},
        young=them["children"],
        **dict(zip(BODY, them["body"].T, strict=True)),
        **dict(zip(_LOOK_COLUMNS, valley.state.genes[valley.slots[:, None], look_genes].T, strict=True)),
    )


def portrait(valley: Valley, slot: int) -> Portrait:
    me = valley.state.creatures[slot]
    values = valley.state.activity[slot].tolist()
    brain = _brain(valley, slot)

    def number(node: int) -> int:
        return number_of(me, node) if me.links else node

    named = [(node, SENSES[node], "sense") for node in range(brain.inputs)]
    named += [(node, f"node {number(node)}", "hidden") for node in range(FIRST_HIDDEN, FIRST_HIDDEN + brain.hidden)]
    named += [(INPUTS + action, ACTIONS[action], "action") for action in range(brain.outputs)]
    nodes = tuple(
        Node(number(node), name, kind, values[node], brain.biases.get(node, 0.0)) for node, name, kind in named
    )
    plain = ("identity", "x", "y", "heading", "depth", "children", "store", "wound", "intake", "decided")
    return Portrait(
        **{name: me[name].item() for name in plain},
        species=valley.setup.species[me.species].name,
        age=int(valley.books.tick - me.born),
        parents=(int(me.parent), int(me.mate)) if me.parent else (),
        body=dict(zip(BODY, me.body.tolist(), strict=True)),
        genome=valley.genome(slot),
        driver=brain.driver,
        senses={node.name: node.value for node in nodes if node.kind == "sense"},
        scores={node.name: node.value for node in nodes if node.kind == "action"},
        wanted=ACTIONS[me.wanted],
        took=ACTIONS[me.took],
        refusal=_last_refusal(me, valley.state.width),
        nodes=nodes,
        links=tuple(Link(number(source), number(target), weight) for source, target, weight in brain.links),
    )


def _last_refusal(me: Record, width: int) -> Refusal | None:
    if not me.refusal:
        return None
    y, x = divmod(int(me.refused_cell), width)
    return Refusal(
        identity=int(me.identity),
        tick=int(me.refused_at),
        cell=(x, y),
        action=ACTIONS[me.refused_action],
        reason=REFUSALS[me.refusal],
        wanted=float(me.refusal_wanted),
        found=float(me.refusal_found),
    )


class _Brain(NamedTuple):
    """Its nodes go by their places in the creature's own brain, not by their valley-wide numbers."""

    driver: str
    inputs: int
    hidden: int
    outputs: int
    biases: dict[int, float]
    links: list[Link]


def _brain(valley: Valley, slot: int) -> _Brain:
    state = valley.state
    me = state.creatures[slot]
    mind = valley.setup.species[me.species].mind
    if isinstance(mind, Program):
        return _Brain(mind.function.__name__, mind.inputs, hidden=0, outputs=ACTS, biases={}, links=[])
    if me.links:
        return _wiring(me, state.weights[slot, : me.genes - MIND - TAIL], state.links[slot, : me.links])
    return _network(state.weights[slot])


def _wiring(me: Record, weights: Array, ends: Array) -> _Brain:
    links = [Link(source, target, float(weights[link])) for link, (source, target) in enumerate(ends.tolist())]
    biases = dict(enumerate(weights[len(ends) :].tolist(), INPUTS))
    return _Brain("wiring", INPUTS, me.hidden, me.outputs, biases, links)


def _network(weights: Array) -> _Brain:
    hidden = range(FIRST_HIDDEN, FIRST_HIDDEN + HIDDEN)
    outputs = range(INPUTS, INPUTS + FIXED)
    ends = [(source, unit) for unit in hidden for source in range(BASIC_INPUTS)]
    ends += [(unit, output) for output in outputs for unit in hidden]
    along = [*weights[:HIDDEN_BIASES].tolist(), *weights[OUTPUT_WEIGHTS:OUTPUT_BIASES].tolist()]
    links = [Link(source, target, weight) for (source, target), weight in zip(ends, along, strict=True)]
    biases = dict(zip(hidden, weights[HIDDEN_BIASES:OUTPUT_WEIGHTS].tolist(), strict=True))
    biases |= zip(outputs, weights[OUTPUT_BIASES : OUTPUT_BIASES + FIXED].tolist(), strict=True)
    return _Brain("network", BASIC_INPUTS, HIDDEN, FIXED, biases, links)
