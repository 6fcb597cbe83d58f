"""The stock models of chance give the figures that are published for them."""

import math

import numpy as np
import pytest
from support import picture

import calab
from calab import World


def world_of(name, size, density=None, seed=1, **settings):
    return World(calab.generate(name, **settings), size, seed, threads=1, density=density)


def average(world, metric, after, samples, every):
    world.step(after)
    seen = []
    for _ in range(samples):
        world.step(every)
        seen.append(world.metrics[metric])
    return np.mean(seen)


@pytest.mark.parametrize(
    "temperature, side, every, within", [(2.0, 128, 20, 0.003), (2.2, 128, 200, 0.008), (2.25, 256, 400, 0.02)]
)
def test_ising_has_onsagers_magnetisation(temperature, side, every, within):
    onsager = (1 - math.sinh(2 / temperature) ** -4) ** (1 / 8)
    world = world_of("ising", (side, side), density=1, temperature=temperature)
    assert average(world, "magnetisation", 20 * every, 200, every) == pytest.approx(onsager, abs=within)


def test_a_hot_ising_magnet_follows_only_the_field():
    def magnetisation(field):
        return average(world_of("ising", (128, 128), 1, temperature=3, field=field), "magnetisation", 400, 40, 20)

    assert magnetisation(0) == pytest.approx(0, abs=0.02)
    assert magnetisation(0.2) == pytest.approx(-magnetisation(-0.2), abs=0.02) and magnetisation(0.2) > 0.3


def decay_exponent(length, **settings):
    """Of the wet share, from generation 100 to 4,000."""
    world = world_of("percolation", (length, 1), **settings)
    world.step(100)
    early = world.population
    world.step(3900)
    return math.log(early / world.population) / math.log(40)


def test_percolation_decays_with_the_published_exponent_only_at_the_threshold():
    assert decay_exponent(2**20, porosity=0.705489) == pytest.approx(0.159, abs=0.01)
    assert decay_exponent(2**18, porosity=181 / 256) < 0.13  # as near as eight planes of noise can come


@pytest.mark.parametrize("infection, least, most", [(0.49, 0.3, 0.46), (0.5, 0.475, 0.525), (0.51, 0.54, 0.7)])
def test_an_epidemic_at_the_threshold_crosses_half_of_all_towns(infection, least, most):
    """With a recovery of 1 it is bond percolation, which at ½ crosses n + 1 by n sites with a chance of exactly ½."""
    town = np.full((17, 18), 2, np.uint8)  # the immune wall it in
    town[:16, :17] = 0
    town[:16, 0] = 1
    world = World(calab.generate("epidemic", infection=infection, recovery=1), (18 * 64, 17 * 64), 1, threads=1)
    world.cells = np.tile(town, (64, 64))
    world.step(150)
    assert world.population == 0
    far_sides = world.cells.reshape(64, 17, 64, 18)[:, :16, :, 16]
    assert least < far_sides.any(axis=1).mean() < most


def test_the_sick_recover_and_immunity_wanes_at_their_rates():
    world = world_of("epidemic", (512, 512), density=1, infection=0, recovery=0.1, waning=0.03)
    world.step(10)
    shares = np.array([0, 1, 0]) @ np.linalg.matrix_power([[1, 0, 0], [0, 0.9, 0.1], [0.03, 0, 0.97]], 10)
    assert np.bincount(world.cells.ravel()) / 512**2 == pytest.approx(shares, abs=0.003)


@pytest.mark.parametrize("density, dawdling", [(0.5, 0.25), (0.2, 0.6)])
def test_traffic_at_a_top_speed_of_1_has_the_exact_flow(density, dawdling):
    world = world_of("traffic", (20_000, 1), density, top_speed=1, dawdling=dawdling)
    cars = world.population
    share = cars / 20_000
    exact = (1 - math.sqrt(1 - 4 * (1 - dawdling) * share * (1 - share))) / 2
    assert average(world, "flow", 1000, 100, 10) == pytest.approx(exact, abs=0.001)
    assert world.population == cars


def test_traffic_without_dawdling_flows_as_fast_as_its_cars_or_its_gaps_allow():
    alert = calab.generate("traffic", dawdling=0)
    for density in (0.27, 0.6):
        world = World(alert, (1000, 1), 1, density=density)
        share = world.population / 1000
        assert average(world, "flow", 2000, 5, 1) == pytest.approx(min(2 * share, 1 - share))


def test_dawdling_stops_cars_where_there_is_room_for_all_and_loses_none():
    world = world_of("traffic", (2000, 1), 0.27)
    cars = world.population
    world.step(2000)
    assert world.population == cars and world.state_counts[1] > 0.05 * cars


def test_bml_cars_take_turns_and_wait_for_a_gap():
    world = World("bml", (4, 4), pattern=picture("11.. .2.. .12. ...."))
    world.step()
    assert (world.cells == picture("1.1. .2.. .12. ....")).all()
    world.step()
    assert (world.cells == picture("1.1. .2.. .1.. ..2.")).all()


@pytest.mark.parametrize("density, dozing, least, most", [(0.2, 0, 0.99, 1), (0.45, 0, 0, 0), (0.01, 0.25, 0.72, 0.76)])
def test_bml_flows_freely_or_jams_and_keeps_its_cars(density, dozing, least, most):
    def cars():
        return np.bincount(world.cells.ravel() & 3).tolist()

    world = world_of("bml", (256, 256), {1: density / 2, 2: density / 2}, dozing=dozing)
    start = cars()
    assert least <= average(world, "speed", 10_000, 50, 1) <= most
    assert cars() == start


def test_wildfire_holds_its_trees_at_the_published_density():
    world = world_of("wildfire", (512, 512), growth=0.0005, lightning=0.0000005)
    assert average(world, "population", 5000, 200, 100) / 512**2 == pytest.approx(0.4, abs=0.015)


def test_trees_sprout_and_lightning_strikes_at_their_rates():
    bare = world_of("wildfire", (1024, 1024), density=0, growth=0.002, lightning=0)
    bare.step(100)
    assert bare.population / 1024**2 == pytest.approx(1 - 0.998**100, rel=0.01)

    apart = np.tile(picture("1. .1"), (512, 512))  # so that no fire can spread
    wood = World(calab.generate("wildfire", growth=0, lightning=0.0001), (1024, 1024), 1, pattern=apart)
    wood.step(1000)
    assert 1 - wood.population / apart.sum() == pytest.approx(1 - 0.9999**1000, rel=0.02)
