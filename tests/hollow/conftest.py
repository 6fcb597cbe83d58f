import pytest

import calab
from calab.worldtypes.hollow import ACTIONS, BROWSER, HUNTER, Hollow, Setup, Wiring, valley
from calab.worldtypes.hollow.keeper import Valley


class Stage:
    """A world and its Hollow, with ways to set a scene."""

    def __init__(self, setup, size, seed, threads):
        self.world = calab.World(valley(lambda: setup), size, seed, threads)
        self.hollow = Hollow(self.world)
        self.step = self.world.step

    def set(self, layer, value, at=...):
        """Behind the ledger's back."""
        self.world.model(Valley).layers[layer][at] = value

    def layer(self, name):
        return self.world.layers[name]

    def actor(self, x, y, *liking, species=0, heading=0.0, fullness=0.5, **factors):
        """Drops in a creature that always wants the same actions, best first."""
        genome = Wiring().blank(2)
        for rank, action in enumerate(liking):
            genome[10 + len(genome.links) + ACTIONS.index(action)] = 4 - rank / 2
        for gene, name in enumerate(genome.blocks["BODY"]):
            genome[gene] = factors.get(name, 1)
        return self.hollow.drop(species, x, y, genome, heading, fullness)

    def __getitem__(self, identity):
        return self.hollow.creature(identity)


@pytest.fixture
def stage():
    def make(*species, size=(24, 16), seed=0, threads=1, **laws):
        return Stage(Setup(species, **laws), size, seed, threads)

    return make


@pytest.fixture
def bare(stage):
    """No plants and no founders. The lake lies in the middle, so the cells up to (9, 9) are land."""

    def make(*species, **laws):
        rows = [row.but(draws=0) for row in species or (BROWSER, HUNTER.but(driver=Wiring()))]
        scene = stage(*rows, size=(48, 32), **{"growth": 0.0, "breeding": False} | laws)
        scene.hollow.paint(*zip(*((x, y) for x in range(48) for y in range(32)), strict=True), 0)
        assert not scene.layer("water")[:10, :10].any()
        return scene

    return make
