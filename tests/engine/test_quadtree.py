"""The quadtree gives what the reference stepper gives, and what is known of patterns too vast for that."""

import signal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from open_plane import ACORN, ALIVE, GLIDER, GUN, LIFE, ODD, PLANE, Model, life_like, random_b0_case, random_case, seeds
from support import picture, soup

from calab.engine import jit
from calab.engine.automaton import Automaton
from calab.engine.decision_tree import DecisionTree
from calab.engine.neighbourhood import Field, Neighbourhood, Tap
from calab.engine.quadtree import stepper as tree_stepper
from calab.engine.quadtree import store
from calab.engine.quadtree.stepper import TreeStepper
from calab.engine.shrinking import shrunk
from calab.errors import CalabError
from calab.mosaic import Mosaic
from calab.space import Window

places = st.tuples(st.integers(-70, 70), st.integers(-70, 70))
SMALL_CAP = 1 << 20


def life_with(cells, x=0, y=0, **options):
    stepper = TreeStepper(LIFE, PLANE, **options)
    stepper.write(x, y, cells)
    return stepper


def check_runs(case, seed, generation=0, longest=40, law=None, **options):
    """Writes, steps, collects and restores at random."""
    rng = np.random.default_rng(seed)
    stepper = TreeStepper(law or case.automaton, case.space, planes=case.planes, generation=generation, **options)
    model = Model(case.automaton, case.space, generation)
    for count in [1, *rng.integers(0, longest, 3).tolist()]:
        x, y = rng.integers(-40, 40, 2).tolist()
        cells = soup(rng.integers(1, 40, 2).tolist(), case.planes, seed)
        for each in (stepper, model):
            each.write(x, y, cells)
            each.advance(count)
        model.check(stepper)
        if rng.random() < 0.5:
            stepper.collect()
    return stepper


@pytest.mark.parametrize(
    "reach, bits, blocks, choice, kind",
    [
        (1, 1, False, "auto", "circuit"),
        (1, 2, True, "auto", "circuit"),
        (3, 1, True, "auto", "circuit"),
        (8, 2, False, "auto", "circuit"),
        (1, 3, True, "lookup", "lookup"),
        (2, 2, False, "lookup", "lookup"),
        (9, 1, True, "auto", "lookup"),
        (32, 1, False, "auto", "lookup"),
    ],
)
@settings(max_examples=max(2, settings().max_examples // 60))
@given(seed=seeds)
def test_random_rules(reach, bits, blocks, choice, kind, seed):
    case = random_case(seed, reach, bits, blocks)
    stepper = check_runs(case, seed, generation=seed % 3, longest=4 + 70 // reach, choice=choice)
    assert kind in stepper.describe()


@pytest.mark.parametrize(
    "flashes, state, since", [(True, 0, 0), (True, 0, 3), (True, 1, 2), (False, 0, 0), (False, 0, 1)]
)
@pytest.mark.parametrize("choice", ["auto", "lookup"])
def test_rules_with_b0(flashes, state, since, choice):
    check_runs(random_b0_case(5, flashes, state, since), seed=since, generation=since, choice=choice)


@pytest.mark.parametrize("vector_bits", [128, 256])
def test_narrower_vectors(vector_bits, monkeypatch):
    monkeypatch.setattr(jit.Target, "lanes", vector_bits // 64)
    check_runs(random_case(vector_bits, reach=2, bits=1, blocks=True), seed=1)


def test_a_decision_tree_runs_as_its_table_does():
    around, states = [(0, -1), (-1, 0), (1, 1), (0, 0)], 7
    rng = np.random.default_rng(0)
    levels = [rng.integers(0, 5, (5 if depth else 1, states), np.int32) for depth in range(len(around))]
    levels[-1] = rng.integers(0, states, (5, states), np.int32)
    for level in levels:
        level[0, 0] = 0

    index, node = np.arange(1 << 12), 0
    for depth, level in enumerate(levels):
        node = level[node, (index >> 9 - 3 * depth & 7) % states]  # 7 is no state, and counts as 0
    fields = tuple(Field(f"cell{depth}", Tap(dx, dy, 3)) for depth, (dx, dy) in enumerate(around))
    case = random_case(0, 1, 3, False)._replace(automaton=Automaton(Neighbourhood(fields), bytes(node.tolist())))
    assert "decision tree" in check_runs(case, seed=2, law=DecisionTree(around, levels)).describe()


def test_writing_a_new_plane_keeps_the_cells():
    case = random_case(3, reach=1, bits=2, blocks=False)._replace(planes=0b10011)
    stepper, model = TreeStepper(case.automaton, PLANE), Model(case.automaton, PLANE)
    for x, planes in ((-9, 1), (20, case.planes)):
        for each in (stepper, model):
            each.write(x, 3, soup((20, 20), planes))
        model.check(stepper)
    assert stepper.planes_used == case.planes


@pytest.mark.parametrize("generations", [2**40, 2**40 + 4 * 12345, 2**62 - 4, 10**15])
def test_a_glider_flies_a_quarter_as_far(generations):
    stepper = life_with(GLIDER, -7, 2)
    stepper.advance(generations)
    place = Window(-7, 2, 3, 3).moved(generations // 4, generations // 4)
    assert stepper.bounds() == place
    np.testing.assert_array_equal(stepper.read(place), GLIDER)


def test_the_gun_makes_a_glider_every_thirty_generations():
    stepper = life_with(GUN)
    periods = 2**62 // 30
    stepper.advance(30 * periods)
    assert stepper.counts(ODD)[0] == 36 + 5 * periods


def test_the_acorn_settles_as_it_is_known_to():
    stepper = life_with(ACORN)
    stepper.advance(5206)
    assert stepper.counts(ODD)[0] == 633


def test_counts_and_places_beyond_a_word():
    """Each cell becomes the OR of the nine, so one grows into a full square."""
    nine = [Field(f"{dx},{dy}", Tap(dx, dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    stepper = TreeStepper(Automaton(Neighbourhood(tuple(nine)), bytes([0] + [1] * 511)), PLANE)
    stepper.write(0, 0, picture("1"))
    radius = 2**62
    side = 2 * radius + 1
    assert stepper.tally(ODD, 2, radius // 2)[:, 0].tolist() == [(radius + 1) ** 2, side**2]
    assert stepper.bounds() == (-radius, -radius, side, side)
    corner = Window(radius - 1, -radius - 1, 3, 3)
    np.testing.assert_array_equal(stepper.read(corner), picture("... 11. 11."))
    from_afar = Window(-3 * radius + 1, -radius - 1, 6 * radius, 3 * radius)
    np.testing.assert_array_equal(stepper.read(from_afar, radius, True), picture(".111.. .111.. .111.."))
    np.testing.assert_array_equal(stepper.read(from_afar, radius), picture("...... ..11.. ..11.."))
    np.testing.assert_array_equal(stepper.read(from_afar, side), picture("... .1."))
    assert stepper.read(stepper.bounds(), side // 999, True).all()


@given(
    places,
    places,
    st.sampled_from([1, 2, 3, 4, 7, 16, 33, 64, 500]),
    st.booleans(),
    st.booleans(),
    st.sampled_from(["auto", "lookup"]),
)
def test_reading_from_afar(corner, extra, shrink, merged, aligned, choice):
    case = random_case(1, reach=1, bits=2, blocks=False)
    stepper, model = TreeStepper(case.automaton, PLANE, planes=3, choice=choice), Model(case.automaton, PLANE)
    tile = soup((32, 32), 3) * (soup((32, 32), 31, seed=1) == 0)
    for each in (stepper, model):
        each.write(-128, -128, np.tile(tile, (6, 8)))
        each.write(5, -9, soup((9, 30), 3))
    x, y = (3 * place // shrink * shrink if aligned else 3 * place for place in corner)
    window = Window(x, y, 281 + 4 * extra[0], 281 + 4 * extra[1])
    np.testing.assert_array_equal(stepper.read(window, shrink, merged), shrunk(model.read(window), shrink, merged, 0))


@settings(max_examples=20)
@given(places, st.sampled_from([0, 10**6, -(2**70)]), st.sampled_from(["auto", "lookup"]), seeds)
def test_cells_pass_through_a_mosaic_unchanged(corner, far, choice, seed):
    cells = soup((1 + seed % 90, 1 + seed % 37), 1, seed)
    window = Window.of(corner[0] + far, corner[1], cells)
    stepper = life_with(GLIDER, 500, 500, choice=choice)
    stepper.load(Mosaic.of(cells, window.x, window.y))
    np.testing.assert_array_equal(stepper.read(window), cells)
    assert stepper.counts(ODD)[0] == cells.sum()
    mosaic = stepper.mosaic()
    np.testing.assert_array_equal(mosaic.read(window), cells)
    assert mosaic.bounds == stepper.bounds()


def test_an_empty_plane():
    stepper = life_with(picture("1"))
    stepper.advance(10**18)
    assert (stepper.bounds(), stepper.counts(ALIVE), stepper.mosaic().bounds) == (None, [0] * 9, None)
    stepper.load(stepper.mosaic())
    assert not stepper.read(Window(-5, -5, 10, 10)).any()


def test_a_snapshot_outlives_collection_and_suits_another_stepper():
    stepper = life_with(ACORN)
    stepper.advance(1000)
    snapshot, checksum = stepper.snapshot(), stepper.mosaic().checksum
    assert 0 < snapshot.nbytes < stepper.nbytes / 20
    stepper.advance(1000)
    stepper.collect()
    for each in (stepper, life_with(GLIDER, choice="lookup")):
        each.restore(snapshot)
        assert (each.generation, each.mosaic().checksum) == (1000, checksum)


def test_a_cap_is_kept_and_changes_no_cell():
    free, capped = life_with(soup((500, 500))), life_with(soup((500, 500)), cap=SMALL_CAP)
    for stepper in (free, capped):
        stepper.advance(5000)
    assert capped.mosaic().checksum == free.mosaic().checksum
    assert capped.nbytes <= SMALL_CAP < free.nbytes / 4


def test_cells_that_exceed_the_cap_get_memory_while_there_is_any(monkeypatch):
    cells = soup((3000, 3000))
    stepper = life_with(cells, cap=SMALL_CAP)
    np.testing.assert_array_equal(stepper.read(Window.of(0, 0, cells)), cells)
    monkeypatch.setenv("CALAB_MEMORY_MB", "1")
    with pytest.raises(CalabError, match="outgrown memory"):
        TreeStepper(LIFE, PLANE, cap=SMALL_CAP).restore(stepper.snapshot())


def test_the_usual_cap_heeds_the_users_limit(monkeypatch):
    monkeypatch.setenv("CALAB_MEMORY_MB", "100")
    assert 25e6 <= store.usual_cap() <= 50e6


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer that sends signals")
def test_ctrl_c_leaves_a_whole_generation_and_keeps_what_was_done(monkeypatch):
    monkeypatch.setattr(tree_stepper, "PATIENCE_SECONDS", 0.0)
    explosive = life_like([3, 4], [3, 4])
    stepper, undisturbed = TreeStepper(explosive, PLANE), TreeStepper(explosive, PLANE)
    for each in (stepper, undisturbed):
        each.write(0, 0, soup((100, 100)))

    def interrupt_once_under_way(number, frame):
        if stepper.generation >= 64:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.raise_signal(signal.SIGINT)

    earlier_handler = signal.signal(signal.SIGVTALRM, interrupt_once_under_way)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
    try:
        with pytest.raises(KeyboardInterrupt):
            stepper.advance(2**40, seconds=10)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier_handler)
    undisturbed.advance(stepper.generation)
    assert stepper.mosaic().checksum == undisturbed.mosaic().checksum
