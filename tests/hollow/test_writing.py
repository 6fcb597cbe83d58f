"""`world.write_layer` in a valley, and how a `Hollow` finds its valley."""

import copy

import numpy as np
import pytest
from pytest import approx

import calab
from calab import CalabError
from calab.worldtypes.hollow import BROWSER, LAYERS, Hollow


@pytest.fixture
def scene(stage):
    made = stage(BROWSER.but(founded=1))
    made.step(30)
    return made


@pytest.mark.parametrize("name", ["soil", "plant", "carrion", "litter"])
def test_written_matter_is_booked(scene, name):
    land = scene.layer("water") == 0
    before = scene.hollow.ledger["imported"]
    scene.world.write_layer(name, scene.layer(name) + 5 * land)
    assert scene.hollow.ledger["imported"] == approx(before + 5 * land.sum())

    twin = copy.copy(scene.world)
    scene.step(50)
    twin.step(50)
    assert abs(scene.world.metrics["grams_drift"]) < 1e-12
    assert twin.digest == scene.world.digest


def test_written_plants_show_and_have_roots(scene):
    scene.world.write_layer("plant", [[0, 0], [0, 0]], x=1, y=0)
    bare = scene.world.cells
    scene.world.write_layer("plant", [[0, 90], [90, 90]], x=1, y=0)
    assert scene.layer("roots")[:2, 1:3].tolist() == [[0, 1], [1, 1]]
    assert scene.hollow.ground((1, 0, 2, 1)).plant.tolist() == [[0, 90]]
    assert (scene.world.cells != bare).any()


def test_writing_back_what_was_read_changes_nothing(scene):
    scene.world.write_layer("plant", [[0]])
    scene.world.write_layer("roots", [[1]])
    before = scene.world.digest
    for name in LAYERS:
        scene.world.write_layer(name, scene.layer(name))
    assert scene.world.digest == before


@pytest.mark.parametrize(
    "name, value, words",
    [
        ("water", 1, "water is fixed"),
        ("height", 0.5, "height is fixed"),
        ("plant", 9, "open water can hold no plant"),
        ("soil", -1, "from 0 to 1,000,000"),
        ("moisture", 2, "from 0 to 1"),
        ("roots", 0.5, "0 or 1"),
    ],
)
def test_what_a_valley_cannot_take(scene, name, value, words):
    before = scene.world.digest
    with pytest.raises(CalabError, match=words):
        scene.world.write_layer(name, np.full((16, 24), value))
    assert scene.world.digest == before


def test_the_same_layers_and_an_action_called_valley_make_no_hollow():
    called = []
    lookalike = calab.per_grid(lambda cells: None, layers=dict.fromkeys(LAYERS, float))

    @lookalike.action
    def valley():
        called.append(True)

    assert not Hollow.runs_in(calab.World(lookalike, (4, 4)))
    assert not called


def test_a_hollow_whose_world_has_taken_another_rule(scene):
    scene.world.rule = "life"
    with pytest.raises(CalabError, match="no longer a Hollow"):
        scene.hollow.roster()


def test_a_valley_takes_another_size_only_by_starting_again(scene):
    with pytest.raises(CalabError, match="Start it again"):
        scene.world.resized((30, 20))
    assert Hollow(scene.world.restarted(size=(30, 20))).ground((0, 0, 30, 20)).water.shape == (20, 30)
