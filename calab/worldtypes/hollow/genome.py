"""Genomes: | BODY, 10 | MIND | TEMPER, 3 | LOOK, 4 |. MIND has 378 genes, or those of a wiring."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from calab.errors import CalabError
from calab.worldtypes.hollow.brains import FIXED, MOST_WEIGHT, NETWORK_WEIGHTS, SOURCE, TARGET
from calab.worldtypes.hollow.layout import ACTS, BASIC_INPUTS, BODY, FIRST_HIDDEN, INPUTS, MOST_HIDDEN, SIGHT, Array

TEMPER = ("aggression", "wariness", "tameness")
LOOK = ("coat hue", "marking hue", "coverage", "part variant")
MIND = len(BODY)
"""Where MIND begins."""
TAIL = len(TEMPER) + len(LOOK)
"""How many genes follow it."""
FLAT_GENES = MIND + NETWORK_WEIGHTS + TAIL
MOST_NEW_GENES = 2
"""In one birth: a link, and a split."""
BILLED_ORGANS = 7
"""Of the eight extra inputs, age is free."""


def span(gene: int, count: int) -> tuple[float, float]:
    """The least and most of one gene in a genome of `count`."""
    if gene == SIGHT:
        return 0.5, 2.0
    if gene < MIND:
        return 0.25, 4.0
    if gene < count - TAIL:
        return -MOST_WEIGHT, MOST_WEIGHT
    return 0.0, 1.0


@cache
def _spans(count: int) -> Array:
    return np.array([span(gene, count) for gene in range(count)]).T


def clamped(value: float, gene: int, count: int) -> float:
    least, most = span(gene, count)
    return min(most, max(least, value))


def birth_draws(genes: int) -> int:
    return 3 * genes + 8


def organs_of(links: Array, count: int) -> int:
    """A bit for each extra input that one of the first `count` links leaves."""
    organs = 0
    for link in range(count):
        if BASIC_INPUTS <= links[link, SOURCE] < INPUTS:
            organs |= 1 << (int(links[link, SOURCE]) - BASIC_INPUTS)
    return organs


def opening_links(outputs: int) -> Array:
    """Every input joined to every output."""
    return np.array([(source, INPUTS + action) for action in range(outputs) for source in range(INPUTS)], np.uint8)


def founding_cut(links: Array, level: int) -> Array:
    """Without the links from extra inputs, or into a strike that the row can never throw."""
    kept = links[:, SOURCE] < BASIC_INPUTS
    if level <= 1:
        strike = INPUTS + ACTS - 1
        kept &= links[:, TARGET] < strike
    return np.array(links[kept])


@dataclass(frozen=True, eq=False)
class Genome:
    """A genome outside any valley. It shares nothing. `genome[i] = value` clamps; the blocks are read-only."""

    genes: Array
    links: Array = field(default_factory=lambda: np.zeros((0, 2), np.uint8))
    """(source, target) of each weight of a wiring. Nodes 0–31 are senses, 32–38 actions, and the rest hidden."""
    numbers: tuple[int, ...] = ()
    """The valley-wide numbers of the hidden nodes."""

    def __post_init__(self) -> None:
        for name, kind in (("genes", np.float64), ("links", np.uint8)):
            array = np.array(getattr(self, name), kind)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        whole = self.outputs in (FIXED, ACTS) if len(self.links) else len(self) == FLAT_GENES
        if not whole or self.genes.ndim != 1 or self.links.shape[1:] != (2,):
            raise CalabError(f"a genome has {FLAT_GENES} genes, or {MIND + TAIL} with its links and biases")
        least, most = _spans(len(self))
        if not ((least <= self.genes) & (self.genes <= most)).all():
            raise CalabError("a gene lies outside its span")
        hidden = len(self.numbers)
        joins_missing_node = (self.links >= FIRST_HIDDEN + hidden).any()
        leads_into_sense = (self.links[:, TARGET] < INPUTS).any()
        if hidden > MOST_HIDDEN or joins_missing_node or leads_into_sense:
            raise CalabError("a link leads into a sense, or joins a node that the genome does not have")

    @classmethod
    def identity(cls, links: Array | None = None, outputs: int = ACTS) -> "Genome":
        """The one that changes no row and has no opinions: flat, or else wired with `links`."""
        mind = NETWORK_WEIGHTS if links is None else len(links) + outputs
        genes = np.repeat([1.0, 0.0, 0.5], [MIND, mind, TAIL])
        return cls(genes) if links is None else cls(genes, links)

    def copy(self) -> "Genome":
        return Genome(self.genes, self.links, self.numbers)

    def __len__(self) -> int:
        return len(self.genes)

    def __getitem__(self, gene: int) -> float:
        return float(self.genes[gene])

    def __setitem__(self, gene: int, value: float) -> None:
        genes = self.genes.copy()
        genes[gene] = clamped(value, gene % len(self), len(self))
        genes.flags.writeable = False
        object.__setattr__(self, "genes", genes)

    @property
    def outputs(self) -> int:
        if len(self.links) == 0:
            return FIXED
        return len(self) - MIND - TAIL - len(self.links)

    @property
    def body(self) -> Array:
        return self.genes[:MIND]

    @property
    def mind(self) -> Array:
        return self.genes[MIND:-TAIL]

    @property
    def temper(self) -> Array:
        return self.genes[-TAIL : -len(LOOK)]

    @property
    def look(self) -> Array:
        return self.genes[-len(LOOK) :]

    @property
    def blocks(self) -> dict[str, dict[str, float]]:
        """BODY, TEMPER and LOOK, each with its genes by name."""
        named = {"BODY": (BODY, self.body), "TEMPER": (TEMPER, self.temper), "LOOK": (LOOK, self.look)}
        return {block: dict(zip(names, genes.tolist(), strict=True)) for block, (names, genes) in named.items()}
