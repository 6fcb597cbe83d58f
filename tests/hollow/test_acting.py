"""Small scenes, each run through the compiled tick."""

import pytest
from pytest import approx

from calab.worldtypes.hollow import ACTIONS, BROWSER, HUNTER, RULE, SCAVENGER, Genome
from calab.worldtypes.hollow.genome import opening_links

STRIKER = BROWSER.but(name="striker", level=2)


@pytest.mark.parametrize(
    ("action", "cost", "moved", "heading"),
    [
        ("rest", 0, 0, 0),
        ("walk", 1.215, 0.225, 0),
        ("sprint", 4.86, 0.45, 0),
        ("turn left", 0.405, 0, 11 / 12),
        ("turn right", 0.405, 0, 1 / 12),
    ],
)
def test_an_action_is_done_and_billed_with_upkeep(bare, action, cost, moved, heading):
    scene = bare()
    me = scene.actor(5, 5, action)
    scene.step()
    assert (scene[me].store, scene[me].x, scene[me].y, scene[me].heading) == approx(
        (200 - cost - 0.16, 5.5 + moved, 5.5, heading)
    )
    assert scene.layer("litter").sum() + scene.layer("soil").sum() - 300 * 1383 == approx((cost + 0.16) / 4, abs=1e-8)


def test_a_bite_takes_the_richest_cell_and_holds_its_second_tick(bare):
    scene = bare()
    scene.hollow.paint([6, 4, 7], [4, 6, 5], 9)
    scene.hollow.paint(5, 5, 8)
    me = scene.actor(5, 5, "bite")
    scene.step(2)
    assert scene.layer("plant")[[4, 6, 5, 5], [6, 4, 7, 5]].tolist() == [8.75, 9, 9, 8]
    assert (scene[me].store, scene[me].decided) == (approx(200 + 1 - 0.15 - 0.32), 1)
    scene.step()
    assert scene.layer("plant")[6, 4] == 8.75 and scene.hollow.counts(0)["bite"] == (2, 2)


def test_contested_food_is_shared_in_proportion(bare):
    scene = bare()
    scene.hollow.paint(5, 5, 0.5)
    small, large = scene.actor(4, 5, "bite"), scene.actor(6, 5, "bite", bite=3)
    scene.step()
    assert (scene[small].intake, scene[large].intake, scene.layer("plant")[5, 5]) == (0.125, 0.375, 0)


@pytest.mark.parametrize(
    ("place", "action", "fullness", "refusal"),
    [
        ((5, 5), "strike", 0.01, ("Broke", 4.86, 4.0)),
        ((5, 5), "strike", 0.5, ("NoPrey", 0, 0)),
        ((0, 5), "walk", 0.5, ("NoGround", 1, 0)),
        ((0, 5), "sprint", 0.5, ("NoGround", 1, 0)),
        ((5, 5), "bite", 0.5, ("NoReach", 0.25, 0.2)),
    ],
)
def test_a_refusal_is_free_and_the_next_best_is_taken(bare, place, action, fullness, refusal):
    scene = bare()
    scene.hollow.paint(5, 5, 0.2)
    me = scene.actor(*place, action, "turn right", heading=0.5, fullness=fullness)
    scene.step()
    assert scene[me].refusal[:5] == (me, 1, place, action, refusal[0]) and scene[me].refusal[5:] == approx(refusal[1:])
    assert (scene[me].wanted, scene[me].took) == (action, "turn right")
    assert scene[me].store == approx(400 * fullness - 0.405 - 0.16)
    assert (scene.hollow.counts(0)[action], scene.hollow.counts(0)["turn right"]) == ((1, 0), (0, 1))


def test_reach_below_one_is_one_cell(bare):
    scene = bare()
    scene.hollow.paint(6, 5)
    me = scene.actor(5, 5, "bite", reach=0.99)
    scene.step()
    assert scene[me].refusal.reason == "NoReach"


def test_a_step_that_would_end_in_water_is_paid_for_and_not_made(bare):
    scene = bare(BROWSER.but(top=2.0, work=0.1))
    me = scene.actor(1, 5, "sprint", heading=0.5)
    scene.step()
    assert (scene[me].took, scene[me].x, scene[me].store) == ("sprint", 1.5, approx(200 - 16 - 0.16))


def test_the_quarry_is_the_bulkiest_of_a_lower_level_and_then_the_eldest(bare):
    scene = bare(BROWSER, STRIKER)
    light, heavy, twin = scene.actor(4, 5), scene.actor(5, 6, bulk=1.5), scene.actor(4, 4, bulk=1.5)
    far, peer = scene.actor(7, 5, bulk=4), scene.actor(6, 5, species=1, bulk=4)
    striker = scene.actor(5, 5, "strike", species=1)
    scene.step(2)
    assert [scene[each].wound for each in (light, heavy, twin, far, peer)] == approx([0, 20 - 0.04, 0, 0, 0])
    assert scene[striker].store == approx(200 - 4.86 - 0.32)
    assert scene.layer("scent")[6, 5] > 0.7 > 0.1 > scene.layer("scent")[5, 4] > 0


def test_a_quarry_can_escape_and_the_strike_is_still_paid(bare):
    scene = bare(BROWSER, STRIKER)
    prey, striker = scene.actor(6, 5, "sprint", top=1.2), scene.actor(5, 5, "strike", species=1)
    scene.step()
    assert (scene[prey].wound, scene[striker].took, scene[striker].store) == (0, "strike", approx(200 - 4.86 - 0.16))


def test_strikes_land_together_and_the_dead_become_carrion_then_litter(bare):
    scene = bare(BROWSER, STRIKER, STRIKER.but(name="lord", level=3, bulk=90))
    scene.actor(5, 4, "strike", species=2)
    middle, low = scene.actor(5, 5, "strike", species=1, bulk=1.1), scene.actor(5, 6, bulk=0.5)
    scene.step()
    assert [scene.hollow.pedigree()[each].fate for each in (middle, low)] == ["wounded", "wounded"]
    body = 20 + (200 - 0.08) / 4
    assert scene.layer("carrion")[6, 5] == approx(body * 0.9995) and scene.layer("litter")[6, 5] > body * 0.0005


def test_an_allowed_action_can_kill(bare):
    scene = bare()
    me = scene.actor(5, 5, "sprint", fullness=4.9 / 400)
    scene.step()
    assert scene.hollow.pedigree()[me][-3:-1] == ("starved", 1) and scene.hollow.counts(0)["sprint"] == (1, 1)
    assert scene.world.metrics["grams_drift"] < 1e-14


def test_a_full_store_lasts_2500_ticks_and_a_life_its_span(bare):
    scene = bare(lifespan=2600)
    scene.step(100)
    plain, thrifty = scene.actor(9, 9, fullness=1), scene.actor(9, 9, fullness=1, basal=0.5)
    for _ in range(270):
        scene.set("heat", 12)
        scene.step(10)
    lives = scene.hollow.pedigree()
    assert lives[plain].fate == "starved" and lives[plain].died in (2600, 2601)
    assert (lives[thrifty].fate, lives[thrifty].died) == ("old", 2700)


@pytest.mark.parametrize(("heat", "degrees"), [(-8, 8), (28, 3), (25, 0)])
def test_cold_and_heat_cost_and_injure(bare, heat, degrees):
    scene = bare()
    scene.set("heat", heat)
    me = scene.actor(5, 5)
    scene.step()
    assert (scene[me].store, scene[me].wound) == approx((200 - 0.16 * (1 + 0.02 * degrees), 0.01 * max(0, degrees - 5)))


def test_seven_of_the_extra_senses_are_billed_and_the_tariff_is_separate(bare):
    scene = bare(tariff=0.5)
    gifted, small = scene.hollow.drop(0, 5, 5, Genome.identity(opening_links(7))), scene.actor(5, 5, bulk=0.5)
    scene.step()
    assert (scene[gifted].store, scene[small].store) == approx((400 - 0.16 - 0.07, 200 - 0.08 - 0.04))


@pytest.mark.parametrize(
    ("fullness", "carrion", "action"),
    [
        (0.9, (5, 5), "bite"),
        (0.96, (5, 5), "rest"),
        (0.7, (9, 5), "rest"),
        (0.5, (9, 5), "walk"),
        (0.5, (8, 2), "turn left"),
        (0.5, (8, 8), "turn right"),
    ],
)
def test_the_hand_written_rule(bare, fullness, carrion, action):
    scene = bare(SCAVENGER)
    scene.hollow.paint(*carrion, 30, "carrion")
    me = scene.hollow.drop(0, 5, 5, heading=0, fullness=fullness)
    scene.step()
    assert scene[me].took == action


def test_a_hungry_hunter_looks_round_stalks_kills_and_eats(bare):
    scene = bare(BROWSER, HUNTER.but(driver=RULE))
    prey, hunter = scene.actor(3, 3), scene.hollow.drop(1, 8, 8, heading=0, fullness=0.5)
    scene.step(200)
    assert scene.hollow.pedigree()[prey].fate == "wounded" and scene[hunter].intake > 20


def test_learning_changes_the_brain_and_never_the_genome(bare):
    scene = bare(learning=0.001)
    scene.hollow.paint(5, 5)
    me = scene.actor(5, 5, "bite")
    born = scene[me].genome
    scene.step(2)
    senses, reward = list(scene[me].senses.values()), (1 - 0.15 - 0.16) / 1
    for source, target, weight in scene[me].links:
        assert weight == approx(0.001 * senses[source] * reward if ACTIONS[target - 32] == "bite" else 0)
    assert any(link.weight for link in scene[me].links) and list(scene[me].genome) == list(born)
