import numpy as np
import pytest
from pytest import approx

from calab.worldtypes.hollow import BROWSER
from calab.worldtypes.hollow.streams import draws


def around(layer):
    ring = np.pad(layer, 1, "edge")
    return [ring[:-2, 1:-1], ring[2:, 1:-1], ring[1:-1, :-2], ring[1:-1, 2:]]


def expected_after(old, tick, rain, growth):
    """One tick of the ground, written out plainly."""
    light = max(0, np.sin(2 * np.pi * tick / 100))
    air = 12 + 10 * np.sin(2 * np.pi * (tick - 450) / 3600) + 4 * np.sin(2 * np.pi * tick / 100)
    heat, wet, plant, scent, land = old["heat"], old["moisture"], old["plant"], old["scent"], old["water"] == 0
    warm = np.clip(heat / 20, 0, 1)
    rotted, composted = 0.0005 * old["carrion"], 0.001 * warm * old["litter"]
    soil = old["soil"] + composted
    grown = old["roots"] * growth * light * warm * wet * (1 - plant / 200) * soil / (soil + 50)
    creep = sum(beside * (other - soil) for beside, other in zip(around(land), around(soil), strict=True))
    return dict(
        heat=heat + 0.1 * (sum(around(heat)) / 4 - heat) + 0.05 * (air - 6 * old["height"] - heat),
        moisture=np.where(
            land, np.minimum(1, wet + 0.01 * (sum(around(wet)) / 4 - wet) + rain - 0.001 * warm * wet), 1
        ),
        soil=soil + 0.0005 * land * creep - grown,
        plant=plant + grown,
        carrion=old["carrion"] - rotted,
        litter=old["litter"] + rotted - composted,
        scent=scent + 0.1 * (sum(around(scent)) / 4 - scent) - 0.01 * scent,
    )


@pytest.mark.parametrize("size", [(13, 9), (1, 20), (20, 1)])
def test_the_ground_follows_its_equations(stage, size):
    scene, rng = stage(size=size, seed=3, growth=0.2), np.random.default_rng(0)
    for name in ("carrion", "litter", "scent"):
        scene.set(name, 50 * rng.random(size[::-1]) * (scene.layer("water") == 0))
    rains = set()
    for tick in range(1, 3000, 37):
        scene.step(tick - 1 - scene.world.generation)
        old = scene.world.layers
        scene.step()
        rain = 0.001 * (draws(3, 2, (tick - 1) // 100, 1)[0] < 0.25)
        rains.add(rain)
        for name, layer in expected_after(old, tick, rain, 0.2).items() if tick % 100 else ():
            np.testing.assert_allclose(scene.layer(name), layer, 1e-11, 1e-12, err_msg=name)
    assert rains == {0, 0.001}


def test_the_lowest_tenth_is_water_and_half_the_land_is_planted(stage):
    layers = stage(size=(40, 25)).world.layers
    water, height = layers["water"] == 1, layers["height"]
    assert water.sum() == 100 and height[water].max() <= height[~water].min()
    assert (layers["plant"] == 60 * layers["roots"]).all() and layers["roots"][~water].sum() == layers[
        "roots"
    ].sum() == 450
    assert (layers["soil"] == 300 * ~water).all()
    bumps = height - 0.375 * (np.linspace(-1, 1, 40) ** 2 + np.linspace(-1, 1, 25)[:, None] ** 2)
    assert 0 <= bumps.min() < bumps.max() <= 0.25 and bumps[0, 4] == approx((bumps[0, 0] + bumps[0, 8]) / 2)


def test_seeds_fly_three_cells_and_dead_plants_become_litter(bare):
    scene = bare(seeding=1.0, dieback=1.0)
    scene.hollow.paint(5, 5, 20)
    scene.step(99)
    scene.set("moisture", 1)
    scene.step()
    throw = draws(0, 8, 3 * (5 * 48 + 5) + 1, 2)
    assert np.argwhere(scene.layer("roots")).tolist() == [[2 + int(7 * throw[1]), 2 + int(7 * throw[0])]]
    assert scene.layer("litter")[5, 5] == 20 and not scene.layer("plant").any()


def test_draw_counts_do_not_depend_on_what_is_drawn(stage):
    for seed in range(3):
        scene = stage(BROWSER.but(founded=1, draws=90, area=96), size=(12, 8), seed=seed, breeding=False)
        scene.step(250)
        spent, founded = scene.world.records["books"][0]["draws"], scene.world.metrics["founded"]
        assert spent[[2, 8, 9, 10, 11, 12, 13, 14, 15]].tolist() == [3, 576, 192, 192, 96, 90, 90, 378 * founded, 0]
        assert founded < 80, "draws on occupied cells found nobody"


def test_a_stream_is_splitmix64():
    def splitmix(state, count):
        z = (state + count * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    assert splitmix(0, 1) == 0xE220A8397B1DCDAF
    seed = 2**64 - 1
    assert draws(seed, 14, 5, 3).tolist() == [(splitmix(splitmix(seed, 14), n) >> 11) / 2**53 for n in (6, 7, 8)]


def test_tick_901_is_summer(stage):
    scene, days = stage(size=(4, 4)), []
    for _ in range(36):
        scene.step(100)
        days.append(scene.hollow.weather["air"])
    assert np.argmax(np.reshape(days, (4, 9)).mean(axis=1)) == 1
