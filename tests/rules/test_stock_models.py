"""The stock models that run on evaluators, each held to what has been published about it."""

import numpy as np
import pytest

import calab
from calab import World


def series(world, metric, samples, every=1):
    return np.array([world.step(every) or world.metrics[metric] for _ in range(samples)])


@pytest.mark.parametrize("radius, size", [(13, (64, 50)), (26, (117, 90))])
def test_lenias_glider_keeps_its_mass_and_moves(radius, size):
    world = World(calab.generate("lenia", radius=radius), size)
    world.step(100)
    before = world.layers["matter"]
    world.step(20)
    spectra = np.fft.rfft2(world.layers["matter"]) * np.fft.rfft2(before).conj()
    overlap = np.fft.irfft2(spectra, before.shape) / (before**2).sum()
    dy, dx = np.unravel_index(overlap.argmax(), overlap.shape)
    assert overlap.max() > 0.97 and dy == 0 and 0.7 < min(dx, size[0] - dx) / radius < 1.1
    masses = series(world, "mass", 30, every=20) / radius**2
    assert 0.40 < masses.min() <= masses.max() < 1.05 * masses.min()


def test_a_mild_preference_segregates_and_nobody_is_lost():
    world = World("schelling", (80, 80), seed=1)
    people = np.bincount(world.cells.ravel())
    assert world.metrics["alike"] == pytest.approx(0.5, abs=0.02)
    world.step(300)
    assert 0.7 < world.metrics["alike"] < 0.8
    assert (np.bincount(world.cells.ravel()) == people).all()


@pytest.mark.parametrize("density", [0.6, 0.9])
def test_cooperators_tend_to_nowak_and_mays_share(density):
    world = World("dilemma", (400, 400), seed=1, density=density)
    world.step(300)
    assert series(world, "cooperators", 40, every=5).mean() == pytest.approx(12 * np.log(2) - 8, abs=0.005)


def test_one_defector_makes_a_kaleidoscope_but_in_random_order_takes_all():
    start = np.ones((99, 99), np.uint8)
    start[49, 49] = 0
    together, in_turn = (
        World(calab.generate("dilemma", order=order), (99, 99), pattern=start) for order in ("together", "random")
    )
    together.step(217)
    assert (together.cells == together.cells.T[::-1]).all() and together.metrics["cooperators"] > 0.2
    in_turn.step(300)
    assert in_turn.metrics["cooperators"] == 0


def test_the_sandpiles_mean_avalanche_is_dhars():
    """The mean topplings at j for a grain at i are the inverse of the lattice's Laplacian, at (i, j)."""
    side = 12
    line = 2 * np.eye(side) - np.eye(side, k=1) - np.eye(side, k=-1)
    mean = np.linalg.inv(np.kron(line, np.eye(side)) + np.kron(np.eye(side), line)).sum() / side**2
    world = World("sandpile", (side, side), seed=1)
    world.step(300)
    sizes = np.array([world.step() or world.layers["topplings"].sum() for _ in range(3000)])
    assert world.metrics["avalanche"] == sizes[-1] and world.metrics["height"] == pytest.approx(2, abs=0.15)
    assert sizes.mean() == pytest.approx(mean, rel=0.04)
    assert sizes.max() > 10 * mean and np.median(sizes) == 0 and world.cells.max() == 3


def test_gray_scott_is_the_plain_formula():
    world = World("grayscott", (50, 30))
    u, v = world.layers["u"].astype(float), world.layers["v"].astype(float)

    def spread(layer):
        return sum(np.roll(layer, by, axis) for by in (1, -1) for axis in (0, 1)) - 4 * layer

    for _ in range(12 * 20):
        u, v = u + 0.2 * spread(u) - u * v * v + 0.055 * (1 - u), v + 0.1 * spread(v) + u * v * v - 0.117 * v
    world.step(20)
    np.testing.assert_allclose([world.layers["u"], world.layers["v"]], [u, v], atol=1e-4)


def test_the_wind_tunnel_sheds_vortices_at_a_bluff_bodys_strouhal_number():
    world = World("wind", (200, 80), pattern=[0])
    world.write(40, 34, np.full((10, 1), 255))
    world.step(600)
    across = np.array([world.step(2) or world.layers["uy"][39, 80] for _ in range(256)])
    cycles = np.abs(np.fft.rfft(across - across.mean())).argmax()
    assert across.std() > 0.01 and 0.13 < cycles / (256 * 20) * 10 / 0.1 < 0.22
