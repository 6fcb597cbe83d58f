"""Drawing, the clipboard and the camera, in a world's own coordinates."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import MOORE, picture, soup, write

import calab
from calab import CalabError, World
from calab.lab import clipboard, editing, planes
from calab.lab.camera import Camera
from calab.lab.editing import Pen
from calab.lab.shots import Shot
from calab.lab.timeline import Timeline
from calab.lab.views import inspect
from calab.opening import Opening
from calab.space import Space, Window

GLIDER = picture(".1. ..1 111")
PLANE = Space(None, None)


def on_the_plane(rule="B3/S23", cells=GLIDER):
    return World(rule, (None, None), pattern=cells)


def paste(timeline, text, at):
    cells = clipboard.paste(timeline, text)
    return editing.paste(timeline.world, at, cells)


def test_drawing_lands_where_it_was_meant_however_the_plane_has_grown():
    world = on_the_plane()
    world.step(2000)
    editing.draw(world, Pen(1), "line", (-301, -900), (-299, -900))
    assert world.bounds == Window.between(-301, -900, 503, 503)
    assert inspect(world, -300, -901).next_state == 1


def test_a_wide_paste_leaves_the_plane_a_plane():
    timeline = Timeline(world := on_the_plane())
    assert paste(timeline, "2000o!", (-5000, -7)) == (-5000, -7, 2000, 1)
    assert timeline.world is world and world.space.is_plane and world.population == 2005


def test_a_wide_paste_enlarges_a_bounded_world_whole():
    timeline = Timeline(World("critters", (8, 8), seed=3))
    timeline.step(3)
    before = timeline.world.cells
    clipboard.paste(timeline, "15o!")
    world = timeline.world
    assert (world.size, world.generation, world.seed) == ((16, 8), 3, 3) and (world.cells[:, 4:-4] == before).all()


@pytest.mark.parametrize("rule", ["life", "brain", "345/2/4", "W30", "wireworld", "sublime", "mine.py"])
def test_a_copy_pastes_under_its_own_rule(rule):
    write("mine.py", f"def mine({MOORE}):\n    return w | n << 1\n")
    made = calab.generate(rule)
    timeline = Timeline(World(made, (8, 8), pattern=made.byte_of[soup((8, 8), 1)]))
    timeline.step()
    part = Window(0, 0, 4, 3)
    cells = timeline.world.read(part)
    assert cells.any()
    assert (timeline.world.read(paste(timeline, clipboard.copy(timeline.world, part), (4, 4))) == cells).all()


@pytest.mark.parametrize("sides", [(8, 8), (None, None)])
@pytest.mark.parametrize("rule", ["B03/S23", "B03/S238"])
@pytest.mark.parametrize("generation", [0, 1, 2])
def test_under_b0_a_copy_pastes_as_it_was_and_clearing_gives_the_background(rule, sides, generation):
    timeline = Timeline(world := World(rule, sides, pattern=GLIDER))
    timeline.step(generation)
    window = world.window
    cells = world.cells
    text = clipboard.cut(timeline, window)
    assert world.bounds is None and (world.read(window) == world.background).all()
    paste(timeline, text, window[:2])
    assert (world.read(window) == cells).all()
    editing.draw(world, Pen(1, filled=True).eraser, "rectangle", window[:2], (window.right - 1, window.bottom - 1))
    assert world.bounds is None


def test_a_pattern_for_another_rule_is_a_world_to_open():
    timeline = Timeline(World("brain", (8, 8)))
    opening = clipboard.paste(timeline, "x = 3, y = 1, rule = B36/S23\n3o!")
    assert isinstance(opening, Opening) and opening.named.source == "B36/S23"


def test_a_cut_whose_copy_is_refused_loses_nothing():
    timeline = Timeline(world := World("B3/S23", (4, 1), pattern=[1, 0, 1, 1]))
    timeline.edit(lambda world: world.write(1, 0, [6]))
    with pytest.raises(CalabError, match="no states"):
        clipboard.cut(timeline, world.window)
    assert world.cells.tolist() == [[1, 6, 1, 1]]
    timeline.undo()
    assert world.cells.tolist() == [[1, 0, 1, 1]]


def test_a_refused_edit_is_no_step_of_undo():
    timeline = Timeline(world := on_the_plane())
    timeline.edit(lambda world: planes.clear(world, 0))
    with pytest.raises(CalabError, match="no end"):
        timeline.edit(lambda world: editing.flood(world, Pen(1), (0, 0)))
    timeline.undo()
    assert world.population == 5


def test_a_fill_on_the_plane_reaches_as_far_as_its_fence():
    world = on_the_plane()
    editing.draw(world, Pen(1), "rectangle", (-900, -20), (-101, -11))
    editing.flood(world, Pen(1), (-110, -15))
    assert world.population == 5 + 800 * 10
    with pytest.raises(CalabError, match="no end"):
        editing.flood(world, Pen(1), (-110, -5))


def test_planes_and_turns_work_where_the_pattern_is():
    world = on_the_plane("mylife")
    world.write(-4, -2, [1])
    planes.invert(world, 0)
    assert (world.bounds, world.population) == ((-4, -2, 7, 5), 35 - 6)
    planes.swap(world, 0, 3)
    assert world.counts[1:5] == [0, 0, 0, 29]
    assert editing.turn_in_place(world, world.window, "clockwise") == world.bounds == (-3, -3, 5, 7)


@given(st.integers(-(2**70), 2**70), st.integers(-(2**70), 2**70), st.sampled_from([1.0, 1.25, 2.0]))
def test_the_camera_tells_cells_apart_at_any_distance(x, y, density):
    camera = Camera(PLANE, 801, 600, density).fitted(Window(x, y, 3, 3)).zoomed(1.5, (100.5, 7)).panned(-3, 5)
    for cell in [(x, y), (x + 1, y - 1)]:
        left, top = camera.pixel_of(*cell)
        assert camera.cell_at(left, top) == camera.cell_at(left + camera.zoom - 1, top + camera.zoom - 1) == cell
        assert camera.sight.holds(Window(*cell, 1, 1))


@given(st.integers(-(2**60), 2**60), st.integers(0, 62), st.integers(0, 62))
def test_a_fitted_pattern_is_all_in_sight_in_few_aligned_blocks(x, across, down):
    pattern = Window(x, -x, 2**across + 1, 2**down + 1)
    camera = Camera(PLANE, 800, 600).fitted(pattern)
    sight, shrink = camera.sight, camera.shrink
    assert sight.holds(pattern) and shrink.bit_count() == 1 and not any(number % shrink for number in sight)
    assert sight.width // shrink <= 802 and sight.height // shrink <= 602
    assert max(across, down) < 6 or max(pattern.width / 800, pattern.height / 600) * camera.zoom > 0.48


def test_a_bounded_world_cannot_be_panned_or_zoomed_out_of_sight():
    space = Space(320, 200)
    camera = Camera(space, 800, 600).fitted(space.whole)
    for moved in (camera.panned(10**6, -(10**6)), camera.zoomed(1e-9), camera.zoomed(1e9, (0, 0))):
        assert space.clip(moved.sight) and 0.3 < moved.zoom <= 128


def test_following_keeps_still_until_the_pattern_leaves():
    world = on_the_plane()
    shot = Shot(Camera(PLANE, 800, 600).fitted(world.window), follow=True)
    world.step(8)
    assert not shot.take(world).moved
    world.step(1000)
    frame = shot.take(world)
    assert frame.moved and frame.overview.sample.sum() == 5
    assert not shot._replace(follow=False).take(world).overview.sample.any()
