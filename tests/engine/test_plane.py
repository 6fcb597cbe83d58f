"""The open plane has the same cells whichever engine holds them, and however often they move."""

import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from open_plane import ALIVE, GLIDER, GUN, LIFE, ODD, PLANE, Model, random_b0_case, random_case, seeds
from support import picture, soup, write

import calab
from calab.engine import plane
from calab.engine.growing import GrowingStepper
from calab.engine.patch import Patch
from calab.engine.plane import PlaneStepper
from calab.engine.stepper import Endless
from calab.engine.table_stepper import TableStepper
from calab.errors import CalabError
from calab.mosaic import Mosaic
from calab.space import Space, Window

GOLLY = Path(os.environ.get("GOLLY", "nowhere"))
CASES = [
    random_case(11, reach=1, bits=2, blocks=True),
    random_case(12, reach=2, bits=1, blocks=False),
    random_b0_case(5, flashes=True, state=0, since=0),
    random_b0_case(5, flashes=False, state=0, since=0),
]


def dense_maker(automaton, space):
    def filled(box, cells, generation):
        stepper = TableStepper(automaton, box, planes=cells.planes, generation=generation)
        for strip, part in cells.strips():
            stepper.write(strip.x, strip.y, part)
        return stepper

    return partial(GrowingStepper, space, max(automaton.neighbourhood.reach), filled)


def plane_with(cells, automaton=LIFE, space=PLANE):
    return PlaneStepper(automaton, space, dense_maker(automaton, space), Patch.of(cells), 0)


ACTIONS = ["to tree", "to dense", "write", "reload", "go back", "tally"]


@settings(max_examples=settings().max_examples // 4)
@given(
    st.sampled_from(CASES),
    st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9)), min_size=4, max_size=6),
    seeds,
)
def test_moves_change_no_cell(case, actions, seed):
    cells = soup((21, 13), case.planes, seed)
    stepper, model = plane_with(cells, case.automaton, case.space), Model(case.automaton, case.space)
    model.write(0, 0, cells)
    for action, count in actions:
        if action == "to tree":
            stepper.move_to_tree()
        elif action == "to dense":
            stepper.move_to_dense()
        elif action == "write":
            for each in (stepper, model):
                each.write(seed % 31 - 30, -count, cells)
        elif action == "reload":
            mosaic = stepper.mosaic()
            stepper.write(0, 0, cells)
            stepper.load(mosaic)
        elif action == "go back":
            snapshot = stepper.snapshot()
            stepper.move_to_dense() if stepper.is_in_tree else stepper.move_to_tree()
            stepper.advance(3)
            stepper.restore(snapshot)
        else:
            for row in stepper.tally(ALIVE, 3, 2).tolist():
                model.advance(2)
                assert row == model.counts()
        for each in (stepper, model):
            each.advance(count)
        model.check(stepper)


def test_a_long_run_finds_the_quadtree_by_itself():
    stepper = plane_with(GUN)
    stepper.advance(30 * 10**12)
    assert stepper.counts(ODD)[0] == 36 + 5 * 10**12


def test_a_short_run_stays_dense():
    stepper = plane_with(GUN)
    stepper.advance(1)
    assert not stepper.is_in_tree


def test_a_quadtree_that_falls_behind_is_left(monkeypatch):
    """Each look at the clock takes a second, which is far more than a dense generation of so few cells could."""
    monkeypatch.setattr(plane, "working_clock", partial(next, iter(range(10**6))))
    stepper = plane_with(GLIDER)
    stepper.move_to_tree()
    stepper.advance(4)
    assert stepper.is_in_tree
    stepper.advance(4)
    assert not stepper.is_in_tree
    assert stepper.bounds() == (2, 2, 3, 3)


def test_cells_far_apart_go_to_the_quadtree():
    far = 10**15
    stepper = plane_with(GLIDER)
    stepper.write(far, -far, np.zeros((4, 4), np.uint8))
    assert not stepper.is_in_tree
    stepper.write(far, -far, GLIDER)
    stepper.advance(8)
    assert stepper.bounds() == Window.between(2, 2 - far, far + 5, 5)

    other = plane_with(GUN)
    other.load(stepper.mosaic())
    assert (other.bounds(), other.counts(ODD)[0], other.generation) == (stepper.bounds(), 10, 0)
    with pytest.raises(CalabError, match="outgrown memory"):
        other.move_to_dense()
    other.load(Mosaic.of(GUN, far, far))
    assert not other.is_in_tree
    np.testing.assert_array_equal(other.read(Window.of(far, far, GUN)), GUN)


def test_a_pattern_that_outgrows_the_dense_engine_goes_on(monkeypatch):
    monkeypatch.setenv("CALAB_MEMORY_MB", "1")
    monkeypatch.setattr(PlaneStepper, "_stake", lambda *_: 0.0)
    stepper = plane_with(GLIDER[::-1, ::-1])
    stepper.write(1400, 1400, GLIDER)
    assert not stepper.is_in_tree
    stepper.advance(2000)
    assert stepper.is_in_tree
    assert stepper.bounds() == Window.between(-500, -500, 1903, 1903)


def test_a_tube_has_a_mosaic_too():
    stepper = dense_maker(LIFE, Space(None, 16))(Patch.of(GUN), 0)
    assert isinstance(stepper, Endless)
    stepper.load(Mosaic.of(GLIDER, -1000, 3))
    stepper.advance(4)
    assert stepper.mosaic().bounds == (-999, 4, 3, 3)


def test_a_rule_of_blocks_can_lie_on_the_plane():
    rule = write(
        "gas.py",
        """
from calab import Parity, Pick, Tap, neighbourhood, rule

ACROSS = [Tap(dx, dy) for t in (1, -1) for dy in (t, -t) for dx in (t, -t)]

@rule(ocodereq=neighbourhood(opposite=Pick([Parity("t"), Parity("y"), Parity("x")], ACROSS)), grows=True)
def gas(opposite):
    return opposite
""",
    )
    world = calab.World(rule, pattern=picture("1"))
    assert world.space.is_plane
    world.write(*world.bounds[:2], [[0]])
    world.write(-3, 4, [[1]])
    world.step(10**12 + 1)
    assert world.bounds == (-3 - (10**12 + 1), 4 + 10**12 + 1, 1, 1)


def test_a_rule_too_big_for_a_table_reaches_the_quadtree():
    """Under /2/n, a pair of cells and their trail move at the speed of light."""
    world = calab.World("/2/130", (None, None), pattern=picture("1"))
    world.write(*world.bounds[:2], picture("11 22"))
    world.step(10**10)
    assert world.bounds == (0, -(10**10), 2, 129)


@pytest.mark.skipif(not (GOLLY / "bgolly").exists(), reason="$GOLLY does not name a folder with Golly 5")
@pytest.mark.parametrize(
    "name, algorithm, steps",
    [
        ("Life/Methuselahs/iwona.rle", "HashLife", 5_001),
        ("Life-Like/b026s1-unidimensional-spaceships.rle", "QuickLife", 5_000),
        ("Non-Totalistic/justfriends-p8256-c4-rake.rle", "HashLife", 9_999),
        ("Generations/sawfish.rle", "Generations", 777),
        ("Loops/Byl-Loop.rle", "RuleLoader", 1_001),
        ("Loops/Perrier-Loop.rle", "RuleLoader", 3_003),
    ],
)
def test_against_golly(name, algorithm, steps, monkeypatch):
    monkeypatch.setenv("CALAB_PATH", str(GOLLY / "golly/Rules"))
    monkeypatch.setattr(PlaneStepper, "_has_lost", lambda *_: False)
    source = GOLLY / "golly/Patterns" / name
    options = ["-q", "-a", algorithm, "-s", f"{GOLLY}/golly/Rules/", "-m", str(steps), "-o", "theirs.rle"]
    subprocess.run([GOLLY / "bgolly", *options, source], check=True, capture_output=True)
    ours, theirs = calab.open(source), calab.open("theirs.rle")
    ours._stepper.move_to_tree()
    ours.step(steps)
    assert ours._stepper.is_in_tree
    assert ours.size == theirs.size
    found = (world._stepper.mosaic().moved(-world.bounds.x, -world.bounds.y).checksum for world in (ours, theirs))
    assert len(set(found)) == 1
