"""Where cells lie: the plane's coordinates, and a world in another size, under another rule or from its start."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import picture, soup

import calab
from calab import CalabError, World, per_grid
from calab.engine import reference
from calab.errors import OutOfRoom
from calab.space import Edges, Space, Window, bounds_of

GLIDER = picture(".1. ..1 111")
PLANE = (None, None)
FIELD = Window(-200, -200, 400, 400)
"""Holds all that the property tests write, and all that grows from it."""

windows = st.builds(Window, st.integers(-130, 110), st.integers(-130, 110), st.integers(1, 20), st.integers(1, 20))


@settings(max_examples=settings().max_examples // 2)
@given(
    st.sampled_from(["B3/S23", "B1/S1", "B03/S23", "B0123478/S01234678", "345/2/4"]),
    st.lists(st.tuples(windows, st.integers(0, 20)), min_size=1, max_size=3),
    st.integers(1, 7),
)
def test_the_plane_is_as_a_torus_too_large_to_matter(rule, edits, shrink):
    world = World(rule, PLANE, pattern=[0])
    cells = np.zeros(FIELD.size, np.uint8)
    for window, steps in edits:
        cells[window.relative_to(FIELD).slices] = soup(window.size, seed=steps)
        world.write(window.x, window.y, soup(window.size, seed=steps))
        for _ in range(steps):
            cells = reference.step(world.rule.automaton, Space(*FIELD.size), cells)
        world.step(steps)
    assert world.background == cells[0, 0] and (world.read(FIELD) == cells).all()
    other = cells ^ np.uint8(world.background)
    assert world.bounds == (bounds_of(other) and bounds_of(other).moved(FIELD.x, FIELD.y))
    assert world.population == np.count_nonzero(other)
    starts = range(0, FIELD.width, shrink)
    merged = np.bitwise_or.reduceat(np.bitwise_or.reduceat(other, starts), starts, axis=1)
    assert (world.read(FIELD, shrink, merged=True) == merged).all()
    assert (world.read(FIELD, shrink) == cells[::shrink, ::shrink]).all()


def test_a_glider_keeps_its_coordinates_and_shows_no_padding():
    world = World("B3/S23", PLANE, pattern=[0])
    assert world.bounds is None
    world.write(-1000, 77, GLIDER)
    world.step(4000)
    assert world.bounds == (0, 1077, 3, 3) and world.size == (3, 3) and (world.cells == GLIDER).all()
    placed = World("B3/S23", PLANE, pattern=[0])
    with placed.edit((0, 1077, 3, 3)) as cells:
        cells[:] = GLIDER
    assert placed.digest == world.digest != World("B3/S23", PLANE, pattern=GLIDER).digest


def test_nothing_is_written_further_out_than_a_file_can_say():
    world = World("B3/S23", PLANE, pattern=[0])
    with pytest.raises(CalabError, match="no further"):
        world.write(10**30, 0, GLIDER)
    world.write(2**64, 0, GLIDER)
    world.save("far.calab")
    assert calab.load("far.calab").bounds == (2**64, 0, 3, 3)


def test_chaos_that_outgrows_both_engines_stands_whole(monkeypatch):
    monkeypatch.setenv("CALAB_MEMORY_MB", "2")
    world, twin = (World("B2/S", pattern="acorn") for _ in range(2))
    with pytest.raises(OutOfRoom, match="at generation"):
        world.step(6000)
    monkeypatch.delenv("CALAB_MEMORY_MB")
    twin.step(world.generation)
    assert world.generation > 500 and world.digest == twin.digest


def test_a_tube_wraps_one_way_and_has_no_end_the_other():
    world = World("B3/S23:T0,8", pattern=GLIDER)
    before = world.cells
    world.step(32 * 20)
    assert world.window == (160, 0, 3, 8) and (world.cells == before).all()
    with pytest.raises(CalabError, match="do not lie within"):
        world.write(0, 7, GLIDER)


def test_bounds_on_a_grid():
    world = World("life", (700, 9), pattern=[0])
    world.write(600, 2, GLIDER)
    assert world.bounds == (600, 2, 3, 3) and world.size == (700, 9)


def test_a_rule_that_stirs_empty_space_needs_a_size():
    with pytest.raises(CalabError, match="needs a size"):
        World("forest", PLANE)


def test_a_snapshot_of_the_plane_returns_to_its_place():
    world = World("B3/S23", pattern="acorn")
    snapshot, digest = world.snapshot(), world.digest
    world.step(2000)
    later = world.digest
    world.restore(snapshot)
    assert world.digest == digest
    world.step(2000)
    assert world.digest == later


@pytest.mark.parametrize("name", ["critters", "bbm", "B3/S23", "B03/S23"])
@pytest.mark.parametrize("size", [(70, 66), (128, 64)])
def test_a_larger_world_goes_on_as_the_small_one_does(name, size):
    small = World(name, (64, 64), pattern=soup((10, 10)))
    small.step(3)
    large = small.resized(size)
    assert (large.size, large.generation) == (size, 3)
    dx, dy = ((new // 2 - 32) // 2 * 2 if name.islower() else new // 2 - 32 for new in size)
    if name == "critters":  # its empty space flashes, which is no business of the space's
        large.write(0, 0, np.pad(small.cells, ((dy, size[1] - 64 - dy), (dx, size[0] - 64 - dx)), "edge"))
    for world in (small, large):
        world.step(5)
    assert (large.read((dx, dy, 64, 64)) == small.cells).all()


def test_resizing_keeps_layers_and_fills_them_with_what_lay_at_the_edge():
    small = World("grayscott", (64, 64))
    small.step(3)
    large = small.resized((96, 80))
    for name, layer in small.layers.items():
        assert (large.layers[name][8:72, 16:80] == layer).all()
        assert large.layers[name][0, 0] == pytest.approx(layer[0, 0], abs=0.05)
    assert large.resized((64, 64), crop=True).digest == small.digest


def test_resizing_loses_no_cells_unless_told_to():
    world = World("life", (40, 40), pattern=[0])
    world.write(0, 0, GLIDER)
    assert world.resized((5, 5)).population == 5
    world.write(37, 37, GLIDER)
    with pytest.raises(CalabError, match="crop=True"):
        world.resized((20, 20))
    assert world.resized((20, 20), crop=True).population == 0


def test_between_a_grid_and_the_plane():
    torus = World("life", (40, 40), pattern=GLIDER)
    plane = torus.resized(PLANE)
    assert plane.bounds == (-1, -1, 3, 3) and plane.resized((40, 40)).digest == torus.digest
    plane.step(4000)
    assert plane.resized((9, 9)).bounds == (3, 3, 3, 3)


def test_a_live_change_of_rule_keeps_the_space_if_it_can():
    world = World("B3/S23:P30,20", pattern=GLIDER)
    world.rule = "B36/S23"
    assert world.space == Space(30, 20, Edges.DEAD)
    world = World("B03/S23", pattern="glider")
    world.step(3)
    bounds, population = world.bounds, world.population
    world.rule = "life"
    assert (world.space.is_plane, world.background, world.bounds, world.population) == (True, 0, bounds, population)
    world.rule = "forest"
    assert world.size == (320, 200) and np.count_nonzero(world.cells) == population


def test_a_live_change_takes_a_typed_grid_and_may_be_to_a_line():
    world = calab.open("r_pentomino")
    world.step(2)
    line = copy.copy(world)
    line.rule = "W30"
    assert line.space.history and line.bounds[1:] == (0, *world.size)
    world.rule = "B3/S23:P20,30"
    assert (world.space, world.population) == (Space(20, 30, Edges.DEAD), 7)
    with pytest.raises(CalabError, match="Resize the world first"):
        world.rule = "B3/S23:T2,2"
    world.rule = "B3/S23:T0,0"
    assert world.space.is_plane and world.population == 7


@pytest.mark.parametrize("name", ["snowflake", "bbm", "hppgas", "life"])
@pytest.mark.parametrize("more", [2, 4, 6])
def test_resizing_there_and_back_moves_nothing(name, more):
    world = World(name, (32, 32))
    assert world.resized((32 + more, 32 + more)).resized((32, 32), crop=True).digest == world.digest


@pytest.mark.parametrize("options", [{}, {"size": (40, 30)}, {"pattern": "acorn"}, {"pattern": soup((9, 7), 3)}])
def test_a_world_remembers_its_start(options):
    world = World("brain", seed=4, **options)
    first = world.digest
    world.step(300)
    world.save("w.calab")
    for twin in (world, copy.copy(world), pickle.loads(pickle.dumps(world)), calab.load("w.calab")):
        again = twin.restarted()
        assert (again.digest, again.generation, again.seed) == (first, 0, 4)


def test_a_start_is_safe_from_whoever_has_its_array():
    cells = GLIDER.copy()
    world = World("life", (9, 9), pattern=cells)
    cells[:] = 0
    assert world.restarted(size=(20, 20)).population == 5


def test_branches_share_a_past_and_differ_from_there():
    world = World("forest", (48, 32), seed=1)
    world.step(20)
    branches = [world.branch(seed) for seed in (1, 2, 2)]
    assert {(each.digest, each.generation) for each in branches} == {(world.digest, 20)}
    for each in (world, *branches):
        each.step(20)
    same, other, again = (each.digest for each in branches)
    assert world.digest == same != other == again


def test_writing_a_layer():
    @per_grid(layers={"count": np.uint8})
    def show(cells, count):
        cells[:] = count

    world = World(show, (3, 2))
    world.write_layer("count", [[7, 8]], x=1, y=1)
    for values, words in ([[0.5]], "cannot hold 0.5"), ([[256]], "cannot hold 256"), (np.ones((3, 3)), "do not lie"):
        with pytest.raises(CalabError, match=words):
            world.write_layer("count", values)
    with pytest.raises(CalabError, match="count"):
        world.write_layer("cuont", [[1]])
    world.step()
    assert world.cells.tolist() == [[0, 0, 0], [0, 7, 8]]
