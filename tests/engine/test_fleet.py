"""Each world of a fleet goes as the reference stepper says it would alone."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from calab.engine import reference
from calab.engine.automaton import Automaton, live_planes
from calab.engine.fleet import Fleet, fleet_kernel, worlds_abreast
from calab.engine.lotteries import TICKETS, Lotteries, Lottery
from calab.engine.neighbourhood import Coin, Field, Neighbourhood, Parity, Tap
from calab.space import Edges, Space

ALIVE = np.array([0, 0, 1, 1, 0, 1] + [0] * 250, np.uint8)


def random_automaton(rng, history, chance):
    """It sees both ways along the row, perhaps further than the world is wide, and has a noise plane."""
    down = 0 if history else 2
    reaches = rng.choice([1, 2, 32]), -rng.choice([1, 3, 32])
    taps = [Tap(int(dx), int(rng.integers(-down, down + 1)), plane=int(rng.integers(2))) for dx in reaches]
    sources = [*taps, Tap(int(rng.integers(-1, 2)), plane=2), Parity("xt" if history else "xyt"), Coin(1)]
    sees = Neighbourhood(tuple(Field(f"field{number}", source) for number, source in enumerate(sources)))
    if not chance:
        return Automaton(sees, rng.integers(0, 8, 32, np.uint8).tobytes(), noise=4)
    each = [Lottery(tuple(rng.integers(0, 8, 2).tolist()), (int(rng.integers(1, TICKETS)), TICKETS)) for _ in range(3)]
    lotteries = Lotteries.of(each, rng.integers(0, 3, 32))
    return Automaton(sees, lotteries.states[lotteries.numbers, 0].tobytes(), 4, lotteries)


@settings(max_examples=settings().max_examples // 6)
@given(
    width=st.sampled_from([1, 3, 32, 63, 64, 65, 100, 128, 129, 256]),
    edges=st.sampled_from([Edges.WRAPPED, Edges.DEAD]),
    history=st.booleans(),
    chance=st.booleans(),
    lanes=st.sampled_from([8, 8, 4, 2]),
    seed=st.integers(0, 2**32),
)
@example(64, Edges.WRAPPED, False, False, 8, 1)
@example(5, Edges.WRAPPED, False, True, 4, 2)
@example(33, Edges.DEAD, False, True, 2, 3)
@example(100, Edges.WRAPPED, True, True, 8, 4)
@example(192, Edges.DEAD, False, False, 8, 5)
def test_a_fleet_agrees_with_the_reference(width, edges, history, chance, lanes, seed):
    rng = np.random.default_rng(seed)
    automaton = random_automaton(rng, history, chance)
    space = Space(width, int(rng.choice([2, 6, 34])), edges, history)
    kernel = fleet_kernel(automaton, live_planes(automaton, 7), space, lanes)
    if not kernel:
        assert width > 32 * lanes
        return
    seeds = rng.integers(0, 2**64, kernel.worlds + seed % 3 - 1, np.uint64)
    worlds = list(rng.integers(0, 8, (len(seeds), space.height, width), np.uint8))
    fleet = Fleet(kernel, space, ALIVE.tobytes(), np.array(worlds), seeds, generation=11)

    for time, counts in enumerate(fleet.tally(2, every=2)):
        for lane, own_seed in enumerate(seeds.tolist()):
            for generation in (11 + 2 * time, 12 + 2 * time):
                worlds[lane] = reference.step(automaton, space, worlds[lane], own_seed, generation)
            living = worlds[lane][:1] if history else worlds[lane]
            planes = [np.count_nonzero(living & 1 << plane) for plane in range(8)]
            assert counts[:, lane].tolist() == [ALIVE[living].sum(), *planes]
    np.testing.assert_array_equal(fleet.cells(), worlds)
    assert fleet.generation == 15


@pytest.mark.parametrize(
    "sides, worlds", [((8, 8), 8), ((64, 900), 8), ((65, 8), 4), ((256, 8), 2), ((257, 8), 1), ((64, None), 1)]
)
def test_how_many_fit_in_a_vector(sides, worlds):
    assert worlds_abreast(Space(*sides)) == worlds
