"""What scripts and the app use to look into a valley, and to meddle."""

import warnings
from numbers import Integral
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from calab.errors import CalabError, CalabWarning, unknown
from calab.space import Window
from calab.worldtypes.hollow import founding
from calab.worldtypes.hollow.actions import ACTIONS
from calab.worldtypes.hollow.genome import LOOK, MIND, TAIL, TEMPER, Genome
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import BODY, CARRION, FATES, HEIGHT, LAYERS, MOST_GRAMS, PLANT, WATER, Array
from calab.worldtypes.hollow.lives import Table, everyone, forgotten, line_of, newick, table_of
from calab.worldtypes.hollow.neighbours import land_at
from calab.worldtypes.hollow.portraits import Portrait, Roster, portrait, roster
from calab.worldtypes.hollow.species import DIETS, Species, check_number
from calab.worldtypes.hollow.streams import HEADINGS, take
from calab.worldtypes.hollow.terrain import FIRST_PLANT
from calab.worldtypes.hollow.trials import Contest, arena

Model = TypeVar("Model")


class Modelled(Protocol):
    """A World."""

    def model(self, kind: type[Model], /) -> Model | None: ...


class Ground(NamedTuple):
    """What can be seen of the land, each as float64[y, x]."""

    height: Array
    water: Array
    plant: Array
    carrion: Array


class Life(NamedTuple):
    """An entry of the pedigree. A founder's parent and mate are 0, and the living have died in tick 0."""

    identity: int
    species: int
    parent: int
    mate: int
    depth: int
    born: int
    children: int
    fate: str
    died: int
    intake: float


class Hollow:
    """`Hollow(world)` follows its world through steps, restores and changes of settings. All it returns are copies."""

    def __init__(self, world: Modelled | Valley) -> None:
        self._world = world
        if not self.runs_in(world):
            raise CalabError("this world is not a Hollow")

    @staticmethod
    def runs_in(world: Modelled | Valley) -> bool:
        return isinstance(world, Valley) or world.model(Valley) is not None

    @property
    def _valley(self) -> Valley:
        """Asked for afresh each time: a restore makes a new one, and the world must hear that it may change."""
        if isinstance(self._world, Valley):
            return self._world
        valley = self._world.model(Valley)
        if valley is None:
            raise CalabError("this world is no longer a Hollow")
        return valley

    @property
    def species(self) -> tuple[Species, ...]:
        return tuple(self._valley.setup.species)

    @property
    def tick(self) -> int:
        """How many are complete."""
        return int(self._valley.books.tick)

    @property
    def weather(self) -> dict[str, float]:
        return {name: float(self._valley.books[name]) for name in ("light", "air", "rain")}

    def ground(self, window: tuple[int, int, int, int]) -> Ground:
        """Of the cells in (x, y, width, height)."""
        state = self._valley.state
        layers = state.ground.reshape(-1, state.height, state.width)
        place = Window(*window).slices
        return Ground(*(layers[layer][place].copy() for layer in (HEIGHT, WATER, PLANT, CARRION)))

    def roster(self) -> Roster:
        return roster(self._valley)

    def creature(self, identity: int) -> Portrait | None:
        """None unless it is alive."""
        slots = self._slots_of(identity)
        return portrait(self._valley, slots[0]) if len(slots) else None

    def genomes(self, species: str | int | None = None) -> list[Genome]:
        return list(map(self._valley.genome, self._slots(species)))

    def mean_genes(self, species: str | int | None = None) -> dict[str, float]:
        """Of BODY, TEMPER and LOOK, by name. NaN if nobody is alive."""
        state = self._valley.state
        slots = self._slots(species)
        ends = state.creatures["genes"][slots, None]
        tails = state.genes[slots[:, None], ends + np.arange(-TAIL, 0)]
        means = np.hstack([state.genes[slots, :MIND], tails]).sum(axis=0) / (len(slots) or np.nan)
        return dict(zip(BODY + TEMPER + LOOK, means.tolist(), strict=True))

    def counts(self, species: str | int) -> dict[str, tuple[int, int]]:
        """For each action that the row's driver can score, how often it was wanted and how often taken."""
        valley = self._valley
        wanted, took = valley.tallies(valley.setup.number_of(species)).tolist()
        return dict(zip(ACTIONS, zip(wanted, took, strict=True), strict=False))

    def lives(self) -> Table:
        """A row for every life, by rising identity, as columns by name."""
        valley = self._valley
        if missing := forgotten(valley):
            advice = "Stream them to a file with --lives, or raise the Setup's graves."
            warnings.warn(f"this valley no longer keeps its first {missing:,} dead. {advice}", CalabWarning, 2)
        return table_of(valley, everyone(valley))

    def newick(self, species: str | int | None = None) -> str:
        """The family tree of a species, or of all, in Newick's format."""
        table = self.lives()
        if species is not None:
            chosen = table["species"] == self.species[self._valley.setup.number_of(species)].name
            table = {name: column[chosen] for name, column in table.items()}
        return newick(table)

    def pedigree(self) -> dict[int, Life]:
        """The living and the dead, by identity."""
        return {life.identity: life for life in _lives(everyone(self._valley))}

    def ancestors(self, identity: int) -> list[Life]:
        """A creature, the parent that paid for it, and so on as far as the pedigree goes."""
        lives = everyone(self._valley)
        return _lives(lives[line_of(lives, identity)])

    @property
    def ledger(self) -> dict[str, float]:
        """Grams: all that came in, less what was taken out, and all that is there."""
        return {"imported": float(self._valley.books.imported), "held": self._valley.grams}

    @property
    def digests(self) -> dict[str, str]:
        """The world digest, and every midsummer's folded into the census. The third is `arena(...).digest`."""
        return {"world": self._valley.digest, "census": f"{self._valley.books.census:016x}"}

    def arena(self, species: str | int = 0, most: int = 64, seed: int = 0) -> Contest:
        """Tries the living of a row, evenly spaced by age if there are more than `most`."""
        check_number("most", most, 1, 10**9, Integral)
        valley = self._valley
        slots = self._slots(species)
        chosen = slots[np.linspace(0, len(slots) - 1, min(most, len(slots))).astype(int)]
        row = valley.setup.species[valley.setup.number_of(species)]
        return arena(map(valley.genome, chosen), row, seed)

    def paint(self, x: ArrayLike, y: ArrayLike, grams: float = FIRST_PLANT, layer: str = "plant") -> None:
        """Sets the plant or carrion of one cell or many. Cells in water or off the grid are passed over."""
        if layer not in DIETS:
            raise CalabError(unknown("layer to paint", layer, DIETS))
        check_number("grams", grams, 0, MOST_GRAMS)
        founding.paint(self._valley, LAYERS.index(layer), self._land(x, y), grams)

    def populate(self, species: str | int, x: ArrayLike, y: ArrayLike) -> None:
        """Puts a founder in each of those cells that is land, unless one of its species stands there."""
        valley = self._valley
        cells = np.setdiff1d(self._land(x, y), valley.state.creatures["cell"][self._slots(species)])
        founding.found(valley, valley.setup.number_of(species), cells, take(valley.state, HEADINGS, len(cells)))

    def clear(self, x: ArrayLike, y: ArrayLike) -> None:
        """Takes the plants, the carrion and the creatures out of one cell or many."""
        valley = self._valley
        cells = self._land(x, y)
        founding.remove(valley, valley.slots[np.isin(valley.column("cell"), cells)])
        for layer in (PLANT, CARRION):
            founding.paint(valley, layer, cells, 0)

    def _land(self, x: ArrayLike, y: ArrayLike) -> Array:
        """The numbers of those cells that are land."""
        state = self._valley.state
        if len({np.size(x), np.size(y)} - {1}) > 1:
            raise CalabError(f"there must be a y for each x, not {np.size(y)} for {np.size(x)}")
        across, down = np.broadcast_arrays(np.ravel(x), np.ravel(y))
        inside = (across >= 0) & (across < state.width) & (down >= 0) & (down < state.height)
        cells = np.unique(down[inside].astype(int) * state.width + across[inside].astype(int))
        return np.asarray(cells[state.ground[WATER, cells] == 0])

    def drop(
        self,
        species: str | int,
        x: float,
        y: float,
        genome: Genome | None = None,
        heading: float | None = None,
        fullness: float = 1.0,
    ) -> int:
        """Puts a founder in the middle of a land cell, and returns its identity. What is not given is drawn."""
        valley = self._valley
        number = valley.setup.number_of(species)
        cell = land_at(valley.state, x, y)
        if cell < 0:
            raise CalabError(f"({x:g}, {y:g}) is open water, or outside the valley")
        check_number("fullness", fullness, 0, 1)
        check_number("the heading", heading or 0, -1, 1)
        if genome is None:
            genome = founding.blank_genome(valley, number)
            genes = founding.drawn_genes(valley, genome, 1)
        else:
            genes = genome.genes[None]
        headings = take(valley.state, HEADINGS, 1) if heading is None else np.array([heading % 1])
        founding.enrol(valley, number, genome, genes, np.array([cell]), headings, fullness)
        return int(valley.books.next_identity - 1)

    def remove(self, identity: int) -> None:
        """Takes a creature out of the valley, if it is alive."""
        founding.remove(self._valley, self._slots_of(identity))

    def _slots(self, species: str | int | None) -> Array:
        valley = self._valley
        if species is None:
            return valley.slots
        of_the_row = valley.column("species") == valley.setup.number_of(species)
        return np.asarray(valley.slots[of_the_row])

    def _slots_of(self, identity: int) -> Array:
        valley = self._valley
        return np.asarray(valley.slots[valley.column("identity") == identity])


def _lives(them: Array) -> list[Life]:
    columns = {name: them[name].tolist() for name in Life._fields}
    columns["fate"] = [FATES[fate] for fate in columns["fate"]]
    return [Life(*row) for row in zip(*columns.values(), strict=True)]
