"""The arena: each genome alone in a pen with ten heaps of food, in the same four layouts. The score is grams eaten."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from calab.errors import CalabError
from calab.worldtypes.hollow.drivers import Program
from calab.worldtypes.hollow.founding import PEN_STORE, enrol, lay_pens
from calab.worldtypes.hollow.genome import Genome
from calab.worldtypes.hollow.keeper import Valley, digest_of
from calab.worldtypes.hollow.layout import ACTS, Array
from calab.worldtypes.hollow.species import BROWSER, Setup, Species
from calab.worldtypes.hollow.terrain import PEN, TRIALS

TRIAL_TICKS = 600


@dataclass(frozen=True)
class Card:
    """One genome's trials."""

    eaten: Array
    """Grams in each."""
    wanted: Array
    took: Array
    """Counts by action, as wide as the driver's outputs."""

    @property
    def score(self) -> float:
        return float(self.eaten.sum())


@dataclass(frozen=True)
class Contest:
    cards: tuple[Card, ...]

    @property
    def scores(self) -> Array:
        return np.array([card.score for card in self.cards])

    @property
    def mean(self) -> float:
        return float(self.scores.mean())

    @property
    def standard_error(self) -> float:
        """Of the mean, as if the genomes were drawn independently. Kin are not: compare valleys too."""
        if len(self.cards) < 2:
            return np.nan
        return float(self.scores.std(ddof=1) / len(self.cards) ** 0.5)

    @property
    def digest(self) -> str:
        """The generation digest."""
        return digest_of(*(part for card in self.cards for part in (card.eaten, card.wanted, card.took)))


def arena(genomes: Iterable[Genome], species: Species = BROWSER, seed: int = 0) -> Contest:
    """Tries genomes on one row. The seed picks the layouts."""
    setup = Setup([species], breeding=False, pens=True, graves=1)
    cards = tuple(_card(setup, genome, seed) for genome in genomes)
    if not cards:
        raise CalabError(f"there is no {species.name} to try in the arena")
    return Contest(cards)


def _trial(setup: Setup, genome: Genome, seed: int, trial: int) -> Valley:
    valley = Valley(setup, (PEN, PEN), seed)
    cells, headings = lay_pens(valley, trial)
    enrol(valley, 0, genome, genome.genes[None], cells, headings, PEN_STORE)
    valley.run(TRIAL_TICKS)
    return valley


def _card(setup: Setup, genome: Genome, seed: int) -> Card:
    trials = [_trial(setup, genome, seed, trial) for trial in range(TRIALS)]
    outputs = ACTS if isinstance(setup.species[0].mind, Program) else genome.outputs
    eaten = [valley.column("intake").sum() + valley.state.graves["intake"].sum() for valley in trials]
    wanted = np.sum([valley.books.wanted[0] for valley in trials], axis=0)
    took = np.sum([valley.books.took[0] for valley in trials], axis=0)
    return Card(np.array(eaten), wanted[:outputs], took[:outputs])


def summary(scores: Array) -> dict[str, float]:
    return dict(best=scores.max(), median=float(np.median(scores)), mean=scores.mean(), unfed=(scores == 0).sum())
