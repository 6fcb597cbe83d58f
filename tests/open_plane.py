"""Random rules for the open plane, and the slow model of it that steppers are compared with."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from support import picture

from calab.engine import reference
from calab.engine.automaton import Automaton
from calab.engine.neighbourhood import Field, Neighbourhood, Parity, Pick, Sum, Tap
from calab.space import Background, Edges, Space, Window, bounds_of

PLANE = Space(None, None)
ALIVE = bytes([0, *np.random.default_rng(0).integers(0, 2, 255).tolist()])
ODD = bytes([0, 1] * 128)

RING = [Tap(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
TOTALISTIC = Neighbourhood((Field("own", Tap()), Field("count", Sum(RING))))
GLIDER = picture(".1. ..1 111")
ACORN = picture(".1..... ...1... 11..111")
GUN = picture("""
    ........................1...........
    ......................1.1...........
    ............11......11............11
    ...........1...1....11............11
    11........1.....1...11..............
    11........1...1.11....1.1...........
    ..........1.....1.......1...........
    ...........1...1....................
    ............11......................
""")

seeds = st.integers(0, 2**32)


def life_like(born, survive):
    return Automaton(TOTALISTIC, bytes(count in counts for counts in (born, survive) for count in range(16)))


LIFE = life_like([3], [2, 3])


class Case(NamedTuple):
    automaton: Automaton
    space: Space
    planes: int


def random_case(seed, reach, bits, blocks):
    """A random table over a random neighbourhood. With `blocks`, it also sees parities and picks by them."""
    rng = np.random.default_rng(seed)

    def tap():
        dx, dy = rng.integers(-reach, reach + 1, 2).tolist()
        return Tap(dx, dy, 1, int(rng.integers(bits)))

    sources = [Tap(bits=bits), Tap(reach, -reach), Sum([tap(), tap(), tap()]), tap()]
    axes = [["x", "y", "t"], ["xyt", "y", "xy"], ["tx", "yt", "xyt"]][seed % 3]
    parities = list(map(Parity, axes)) if blocks else []
    if blocks:
        sources.append(Pick(parities, [tap() for _ in range(8)]))
    fields = [Field(f"field{place}", source) for place, source in enumerate(sources + parities)]
    neighbourhood = Neighbourhood(tuple(fields))
    table = rng.integers(0, 1 << bits, 1 << neighbourhood.bits, np.uint8)
    table[: 1 << len(parities)] = 0  # the parities are the lowest bits, so these are the entries for empty space
    return Case(Automaton(neighbourhood, table.tobytes()), PLANE, (1 << bits) - 1)


def random_b0_case(seed, flashes, state, since):
    rng = np.random.default_rng(seed)
    born, survive = (np.flatnonzero(rng.integers(0, 2, 8)).tolist() for _ in range(2))
    automaton = life_like([0, *born], survive if flashes else [8, *survive])
    return Case(automaton, Space(None, None, background=Background(state, since, (1, int(not flashes)))), 1)


class Model:
    """The plane as one array on a torus, which is widened before each step so that nothing gets round it."""

    def __init__(self, automaton, space, generation=0):
        self.automaton = automaton
        self.space = space
        self.generation = generation
        self.window = Window(0, 0, 2, 2)
        self.cells = np.full((2, 2), self.background, np.uint8)

    @property
    def background(self):
        return self.space.background.at(self.generation)

    def read(self, window):
        cells = np.full((window.height, window.width), self.background, np.uint8)
        if shared := window.overlap(self.window):
            cells[shared.relative_to(window).slices] = self.cells[shared.relative_to(self.window).slices]
        return cells

    def write(self, x, y, cells):
        self._cover(Window.of(x, y, cells))
        self.cells[Window.of(x, y, cells).relative_to(self.window).slices] = cells

    def advance(self, count):
        margin = (count + 1) * max(self.automaton.neighbourhood.reach)
        self._cover(self.window.grown(margin, margin))
        torus = Space(*self.window.size, Edges.WRAPPED)
        for _ in range(count):
            self.cells = reference.step(self.automaton, torus, self.cells, 0, self.generation)
            self.generation += 1

    def check(self, stepper):
        assert stepper.generation == self.generation
        bounds = bounds_of(self.cells, self.background)
        assert stepper.bounds() == (bounds and bounds.moved(self.window.x, self.window.y))
        np.testing.assert_array_equal(stepper.read(self.window), self.cells)
        assert stepper.counts(ALIVE) == self.counts()

    def counts(self):
        differences = self.cells ^ np.uint8(self.background)
        in_planes = [np.count_nonzero(differences & 1 << plane) for plane in range(8)]
        return [np.frombuffer(ALIVE, np.uint8)[differences].sum(), *in_planes]

    def _cover(self, window):
        x, y, width, height = window.union(self.window)
        wider = Window(x - x % 2, y - y % 2, width + 2 + width % 2, height + 2 + height % 2)
        self.cells = self.read(wider)
        self.window = wider
