import numpy as np
import pytest
from pytest import approx

from calab.worldtypes.hollow import BROWSER, Genome, Wiring
from calab.worldtypes.hollow.streams import draws

FREE = BROWSER.but(basal=0)
"""A row that stays full without eating."""


@pytest.fixture
def nursery(bare):
    return lambda row=FREE, **laws: bare(row, **{"breeding": True, "mutation": 0, "new_link": 0, "new_node": 0} | laws)


def births_drawn(scene):
    return scene.world.records["books"][0]["draws"][15]


def test_a_birth_is_paid_for_and_the_newborn_sits_out_its_tick(nursery):
    scene = nursery(BROWSER.but(basal=0.0001))
    mother, near, _ = scene.actor(5, 5, fullness=1), scene.actor(5, 7), scene.actor(8, 5)
    scene.step(599)
    assert scene.world.metrics["births"] == 0
    store = scene[mother].store
    scene.step()
    child = scene[4]
    assert (child.body["bulk"], child.store, child.age, child.decided, child.parents) == (40, 80, 0, 0, (mother, near))
    assert scene[mother].store == approx(store - 240 - 0.004) and scene[near].store > 197
    x, y, heading = draws(0, 15, 3 * 192, 3)
    assert (child.x, child.y, child.heading) == approx((2.5 + 6 * x, 2.5 + 6 * y, heading))
    assert [life.identity for life in scene.hollow.ancestors(4)] == [4, mother]


@pytest.mark.parametrize(
    ("fullness", "bulk", "others", "births"), [(0.9, 1, 2, 1), (0.89, 1, 2, 0), (1, 1.7, 0, 0), (1, 1, 3, 0)]
)
def test_breeding_needs_a_store_the_price_and_room(nursery, fullness, bulk, others, births):
    scene = nursery(FREE.but(room=2))
    scene.actor(1, 1, fullness=fullness, bulk=bulk)
    for place in [(7, 7)] * others + [(8, 1)]:
        scene.actor(*place)
    scene.step(600)
    assert scene.world.metrics["births"] == births


@pytest.mark.parametrize(
    ("genome", "count"),
    [(Wiring(6).blank(1), 509), (Wiring().blank(1), 512), (Wiring().blank(2), 584), (Genome.identity(), 1193)],
)
@pytest.mark.parametrize("chance", [0, 1])
def test_a_birth_spends_its_draws_whatever_happens(nursery, genome, count, chance):
    scene = nursery(mutation=chance, new_link=chance, new_node=chance)
    scene.hollow.drop(0, 5, 5, genome)
    scene.step(600)
    assert births_drawn(scene) == count


def test_each_gene_comes_from_either_parent_by_its_ends_and_may_mutate(nursery):
    scene, rng = nursery(FREE.but(work=0), mutation=0.3), np.random.default_rng(1)
    links = Wiring().blank(2).links
    mother, father = Genome.identity(links[:-5]), Genome.identity(links[7:])
    for genome in (mother, father):
        for gene in range(len(genome)):
            genome[gene] = rng.uniform(0.9, 1) if gene < 10 or gene >= len(genome) - 7 else rng.uniform(-0.01, 0.01)
        genome[len(genome) - 14] = 4  # rest
    scene.hollow.drop(0, 5, 5, mother)
    scene.hollow.drop(0, 6, 5, father, fullness=0.5)
    scene.step(600)

    his = np.array([*father.body, *mother.mind[:7], *father.mind[: 168 - 12], *father.genes[-14:]])
    least, most = np.array([(0.25, 4)] * 7 + [(0.5, 2)] + [(0.25, 4)] * 2 + [(-4, 4)] * 170 + [(0, 1)] * 7).T
    whose, mutate, step = draws(0, 15, 0, 3 * len(mother)).reshape(-1, 3).T
    expected = np.where(whose < 0.5, mother.genes, his) + (mutate < 0.3) * (2 * step - 1) * 0.05 * (most - least)
    assert scene[3].genome.genes == approx(expected.clip(least, most))
    assert (scene[3].genome.links == mother.links).all()
    assert list(scene[3].body.values()) == approx(FREE.but(work=0).body * scene[3].genome.body)


def test_a_child_too_big_for_its_dowry_is_carrion(nursery):
    scene = nursery(FREE.but(room=99))
    for y in range(8):
        scene.actor(0, y, fullness=1)
        scene.actor(0, y, bulk=4)
    scene.step(600)
    books = scene.world.records["books"][0]
    assert (
        books["stillbirths"]
        and books["births"]
        and scene.layer("carrion").sum() == approx(60 * 0.9995 * books["stillbirths"])
    )
    assert scene.world.metrics["grams_drift"] < 1e-13


def test_a_split_has_one_number_valley_wide_from_39(nursery):
    scene = nursery(FREE.but(room=99), new_node=1)
    genome = Genome.identity(np.array([(3, 32), (4, 33)]))
    genome[10], genome[11], genome[12] = 0.25, -0.75, 4
    for _ in range(12):
        scene.hollow.drop(0, 5, 5, genome)
    scene.step(600)
    brains = {frozenset(scene[child].links) for child in range(13, 25)}
    first, second = (39, 40) if (3, 39, 1) in scene[13].links else (40, 39)
    assert brains == {
        frozenset({(3, first, 1), (first, 32, 0.25), (4, 33, -0.75)}),
        frozenset({(3, 32, 0.25), (4, second, 1), (second, 33, -0.75)}),
    }


def test_a_boom_drops_no_birth_and_new_links_reach_every_unjoined_pair(nursery):
    scene = nursery(FREE.but(room=9999), new_link=1)
    genome = Wiring().blank(1)
    for _ in range(2000):
        scene.hollow.drop(0, 5, 5, genome)
    scene.step(600)
    assert scene.hollow.roster().identity.tolist() == list(range(1, 4001))
    grown = [set(map(tuple, child.links.tolist())) for child in scene.hollow.genomes()[2000:]]
    assert len(set.union(*grown)) == 224
    assert np.mean([len(links) == 145 for links in grown]) == approx(80 / 224, abs=0.04)


def test_a_child_is_enrolled_even_if_its_parent_dies_in_that_tick(nursery):
    scene = nursery(lifespan=600)
    scene.actor(5, 5, fullness=1)
    scene.step(600)
    assert scene.hollow.roster().identity.tolist() == [2] and scene.hollow.pedigree()[1].children == 1
