"""What is known about the stock rules, checked without the recorded tables."""

import numpy as np
import pytest
from support import picture, soup

import calab


def history(world, generations, look):
    """What `look` sees in the world after each of the next generations."""
    seen = []
    for _ in range(generations):
        world.step()
        seen.append(look(world))
    return np.array(seen)


def pulses(world, generations, *places):
    """For each (x, y), the generations at which plane 0 is set there."""
    first = world.generation + 1
    seen = history(world, generations, lambda world: [world.cells[y, x] & 1 for x, y in places])
    return [set((first + np.flatnonzero(trace)).tolist()) for trace in seen.T]


@pytest.mark.parametrize("name", ["swapdiag", "hppgas", "perfumem", "tmgas_walls", "bbm", "critters"])
def test_particles_are_neither_made_nor_lost(name):
    world = calab.World(name)
    particles = world.population
    assert set(history(world, 50, lambda world: world.population)) == {particles} != {0}


def test_hpp_gas_keeps_its_momentum():
    def momentum(world):
        # A particle is about to cross its block, so its corner gives its direction.
        y, x = np.nonzero(world.cells)
        return [np.sum(1 - 2 * ((along + world.generation) % 2)) for along in (x, y)]

    world = calab.World("hppgas", (32, 32), pattern=soup((32, 32)))
    start = momentum(world)
    assert any(start)
    assert (history(world, 40, momentum) == start).all()


@pytest.mark.parametrize("name", ["perfumem", "tmgas_walls"])
def test_scent_leaves_only_the_open_bottle(name):
    world = calab.World(name)
    open_bottle, stoppered_bottle = np.s_[110:165, 80:140], np.s_[135:170, 228:264]
    start = world.plane(0)
    world.step(2000)
    assert world.plane(0)[open_bottle].sum() < 0.75 * start[open_bottle].sum()
    assert world.plane(0)[stoppered_bottle].sum() > 0.9 * start[stoppered_bottle].sum()


def test_soot_grows_at_the_expense_of_the_gas():
    world = calab.World("soot")
    gas, solid = world.plane(1).sum(), world.plane(2).sum()
    world.step(200)
    gained, lost = world.plane(2).sum() - solid, gas - world.plane(1).sum()
    assert 1000 < gained <= lost < 1.02 * gained  # now and then a particle lands on the solid, and adds nothing


def test_spins_keeps_its_energy():
    def energy(world):
        spins = world.plane(0)
        return sum((spins != np.roll(spins, 1, axis)).sum() for axis in (0, 1))

    world = calab.World("spins")
    start, spins = energy(world), world.plane(0)
    assert (history(world, 30, energy) == start).all()
    assert (world.plane(0) != spins).any()


@pytest.mark.parametrize("name", ["timetun", "fractal"])
def test_exchanging_two_planes_runs_time_backwards(name):
    start = soup((40, 30), planes=3)
    world = calab.World(name, (40, 30), pattern=start)
    for _ in range(2):
        world.step(77)
        assert (world.cells != start).any()
        world.cells = world.plane(0) << 1 | world.plane(1)
    assert (world.cells == start).all()


@pytest.mark.parametrize(
    ("name", "planes", "copies"),
    [("fredmem", 1, "111 111 111"), ("vonpar", 7, ".1. 1.1 .1."), ("vonpar4", 15, ".1. 111 .1.")],
)
def test_parity_rules_copy_any_figure(name, planes, copies):
    figure = soup((8, 8), planes)
    world = calab.World(name, (24, 24), pattern=figure)
    world.step(8)
    assert (world.cells & planes == np.kron(picture(copies), figure)).all()


def test_rule_30_has_its_known_centre_column():
    world = calab.World("elementary", (101, 20))
    world.step(19)
    assert "".join(map(str, world.cells[::-1, 50])) == "11011100110001011001"  # OEIS A051023
    assert world.cells[17, 48:53].tolist() == [1, 1, 0, 0, 1]  # rule 86, its mirror image, has the same column


def test_parks_gun_has_period_238():
    world = calab.World("parks", (2000, 1))
    world.step(100)
    gun = history(world, 239, lambda world: world.cells[0, 940:1060])
    assert np.flatnonzero((gun == gun[0]).all(axis=1)).tolist() == [0, 238]


def test_the_snowflake_is_unchanged_by_a_sixth_of_a_turn():
    world = calab.World("snowflake", (81, 81))
    world.step(29)
    # In coordinates along two of the hexagonal axes, from the middle.
    flake = {(x - 40 - (y - 40) // 2, y - 40): world.cells[y, x] for y, x in np.argwhere(world.cells).tolist()}
    assert len(flake) > 500
    assert {(-r, q + r): state for (q, r), state in flake.items()} == flake


def test_langtons_ant_ends_up_on_a_highway():
    world = calab.World("lant")
    world.step(10_200)
    places, paint = [], []
    for _ in range(4):
        world.step(104)
        places.append(np.argwhere(world.plane(0)).squeeze())
        paint.append(world.population)
    assert (abs(np.diff(places, axis=0)) == 2).all()
    assert (np.diff(paint) == 12).all()


def test_a_wireworld_loop_is_a_clock():
    world = calab.World("wireworld", (12, 5), pattern=picture(".6544....... 4....444444. .4444......."))
    [ticks] = pulses(world, 50, (10, 2))
    assert np.diff(sorted(ticks)).tolist() == [10] * 4


def test_wireworlds_diodes_and_gates_work():
    world = calab.World("wireworld")
    world.step(144)
    passed, blocked, either, just_one = pulses(world, 72, (100, 26), (100, 62), (100, 110), (100, 166))
    assert (len(passed), len(blocked)) == (6, 0)
    fast, slow = set(range(145, 217, 24)), set(range(145, 217, 36))
    assert (either, just_one) == (fast | slow, fast ^ slow)


def test_logics_gates_work():
    world = calab.World("logic")
    world.step(200)
    # The clocks have periods of 40 and 80 and are on for half of each. A wire carries a bit every other generation.
    not_, and_, or_, slow, fast = pulses(world, 80, (100, 20), (100, 60), (100, 114), (100, 177), (100, 190))
    assert [len(each) for each in (not_, and_, or_, slow, fast)] == [20, 10, 30, 20, 20]
    assert {(t + 40) % 80 for t in fast} == {t % 80 for t in fast}
    assert {(t + 40) % 80 for t in slow}.isdisjoint(t % 80 for t in slow)


def test_bankss_signals_reach_the_far_ends_of_the_wires():
    world = calab.World("banks")
    world.step(400)
    metal = pulses(world, 84, (304, 89), (304, 110))
    assert [84 - len(each) for each in metal] == [84 // 14, 84 // 12]


def test_a_billiard_ball_goes_round_its_table():
    world = calab.World("bbm")
    table = np.s_[14:102, 12:98]
    start = world.plane(0)[table]
    home = history(world, 168, lambda world: (world.plane(0)[table] == start).all())
    assert np.flatnonzero(home).tolist() == [167]
