"""What the app shows of a valley, without the app."""

import numpy as np
import pytest

import calab
from calab.lab.editing import Pen
from calab.lab.timeline import Timeline
from calab.lab.valley import history, pen
from calab.lab.valley.opening import establish
from calab.lab.valley.pictures import Pictures
from calab.lab.valley.stories import story_of
from calab.worldtypes.hollow import BROWSER, SCAVENGER, Hollow


def test_the_stock_valley_opens_with_all_three_species_walking():
    world = calab.World("hollow")
    world.step(3)
    assert establish(Timeline(world))
    before = Hollow(world).roster()
    world.step(50)
    after = Hollow(world).roster()
    _, i, j = np.intersect1d(before.identity, after.identity, return_indices=True)
    assert set(before.name[i][before.x[i] != after.x[j]]) == {"browser", "scavenger", "hunter"}
    assert not establish(Timeline(world)) and not establish(Timeline(calab.World("hollow_herd")))


@pytest.mark.parametrize("graves", [9999, 8])
def test_charts_show_only_what_happened(stage, graves):
    scene = stage(BROWSER.but(founded=1), SCAVENGER.but(founded=777, draws=40), mutation=0.5, graves=graves)
    counts, bulks = [], []
    for _ in range(1500):
        them = scene.hollow.roster()
        counts.append(np.bincount(them.species, minlength=2))
        bulks.append(them.bulk[them.species == 0] / 40)
        scene.step()
    scene.hollow.remove(scene.hollow.roster().identity[0])
    past = history.past_of(scene.world)
    ticks, curves = history.populations(past)
    ticks = ticks[:-1]
    assert (ticks[0] > 0) == (graves == 8)
    assert (np.nan_to_num(np.transpose(list(curves.values()))[:-1]) == np.array(counts)[ticks]).all()
    if graves > 8:
        assert ticks[np.isnan(curves["scavenger"][:-1])].max() == 775
        assert history.deaths(past)["browser"][-1] == 1
        assert sum(map(sum, history.deaths(past).values())) == scene.world.metrics["deaths"]
    ticks, curves = history.spread(past, "browser", "bulk")
    for name, statistic in (("least", np.min), ("mean", np.mean), ("most", np.max)):
        assert curves[name][:-1] == pytest.approx([statistic(bulks[tick]) for tick in ticks[:-1]])


def test_a_story_in_plain_words(bare):
    scene = bare()
    scene.hollow.paint(8, 5)
    browser = scene.actor(5, 5, "bite", "walk")
    scene.step()
    assert story_of(browser, scene.world).words.split("\n") == [
        "Browser 1, a founder.",
        "It is less than a day old, 50% full, and has had no young.",
        "It sees plants 2 cells ahead and the water's edge 6 cells to its left.",
        "It wanted to eat, but there is no food within reach. So it is walking.",
    ]
    hunter = scene.actor(6, 5, "strike", species=1, bulk=2)
    scene.step()
    story = story_of(browser, scene.world)
    assert "It was killed by hunter 2 at (5, 5), in the spring of year 1, at tick 2." in story.words
    assert (story.killer, story.died, story.portrait) == (hunter, 2, None)
    assert "prey within reach" in story_of(hunter, scene.world).words and story_of(3, scene.world) is None


def test_the_pen_draws_named_things_along_a_stroke(bare):
    scene = bare()
    for thing in ("browser", "browser", "plants"):
        pen.draw(thing, scene.world, Pen(1), "line", (-3, 1), (4, 1))
    assert (scene.world.metrics["browsers"], scene.world.metrics["plant_grams"]) == (5, 750)
    pen.draw("plants", scene.world, Pen(1).eraser, "line", (0, 0), (0, 3))
    metrics = scene.world.metrics
    assert (metrics["browsers"], metrics["plant_grams"]) == (4, 600) and metrics["grams_drift"] < 1e-12


def test_night_rain_and_the_seasons_can_be_seen(stage):
    def picture(tick, **laws):
        scene = stage(**{"wet_days": 0.0} | laws)
        scene.step(tick)
        return Pictures().of(scene.world, scene.world.window, 8).astype(float)

    noon = picture(1225)
    assert noon.shape == (128, 192, 3) and picture(1275).mean() < 0.75 * noon.mean()
    assert ((picture(25, wet_days=1.0) - picture(25)).min(axis=2) > 30).sum() > 50

    def leaves(pixels):
        return pixels[pixels[..., 2] < 60].mean(axis=0)

    assert leaves(noon).argmax() == 1 and leaves(picture(2325)).argmax() == 0
    assert (picture(3125).min(axis=2) > 170).mean() > 0.1 > 0.01 > (noon.min(axis=2) > 170).mean()
