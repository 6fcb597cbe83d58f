"""The stock valley as a World: its ledger, its digests, saving, and edits."""

import signal

import numpy as np
import pytest
from pytest import approx

import calab
from calab.formats import saved_world
from calab.worldtypes.hollow import BROWSER, HUNTER, Genome, Hollow, Network, Wiring, arena, ground
from calab.worldtypes.hollow.keeper import Valley

TICKS = 9000


@pytest.fixture(scope="module")
def rule():
    return calab.generate("hollow", learning=True, grazers=10)


@pytest.fixture
def world(rule, started={}):  # noqa: B006
    """With all four species, births, deaths and learned weights."""
    world = calab.World(rule, seed=1)
    if not started:
        world.step(TICKS)
        started["snapshot"] = world.snapshot()
    world.restore(started["snapshot"])
    return world


def grams(world):
    layers, them = world.layers, world.records["creatures"]
    bodies = them["body"][:, 0] + them["store"] / them["body"][:, 5]
    return sum(layers[name].sum() for name in ("soil", "plant", "litter", "carrion")) + bodies.sum()


def test_the_books_balance(world):
    metrics, hollow = world.metrics, Hollow(world)
    alive = [metrics[name] for name in ("browsers", "scavengers", "hunters", "grazers")]
    assert all(alive) and metrics["births"] > 100 < metrics["deaths"]
    assert metrics["founded"] + metrics["births"] - metrics["deaths"] == sum(alive) == len(hollow.roster().identity)
    founders = [life for life in hollow.pedigree().values() if not life.parent]
    brought = sum((row := hollow.species[life.species]).bulk + row.full / row.convert for life in founders)
    assert grams(world) == approx(300 * 1383 + 60 * 692 + brought, rel=1e-12) and metrics["grams_drift"] < 1e-12
    lived = sum((life.died or TICKS) - life.born for life in hollow.pedigree().values())
    assert metrics["creature_ticks"] == lived
    for species in range(4):
        wanted, took = np.sum(list(hollow.counts(species).values()), axis=0)
        assert wanted == took > 0
    assert (
        hollow.counts("browser")["strike"][0]
        > 0
        == hollow.counts("browser")["strike"][1]
        < hollow.counts("hunter")["strike"][1]
    )
    roster = hollow.roster()
    assert (np.diff(roster.identity) > 0).all()
    assert world.population == len(set(zip(roster.x.astype(int), roster.y.astype(int), strict=True)))
    assert metrics["mean_bulk"] == approx(np.mean([genome[0] for genome in hollow.genomes()]))
    assert hollow.mean_genes("hunter")["coverage"] == approx(roster.look[roster.species == 2, 2].mean())


def test_a_leak_shows_as_drift(world):
    world.model(Valley).layers["soil"][0, 0] += 5
    assert world.metrics["grams_drift"] == approx(5 / Hollow(world).ledger["imported"])


def test_one_digest_for_any_pace_and_for_saving_and_resuming(world, rule):
    paced = calab.World(rule, seed=1)
    for steps in (899, 1, 1, 448, 1, 1, 3000, 7):
        paced.step(steps)
        paced.save("part.calab")
        paced = calab.load("part.calab")
    paced.rule = rule
    paced.step(TICKS - paced.generation)
    assert (paced.digest, Hollow(paced).digests) == (world.digest, Hollow(world).digests)
    np.testing.assert_equal(paced.metrics, world.metrics)
    other = calab.World(rule, seed=2)
    other.step(1350)
    assert int(Hollow(other).digests["census"], 16) and all(len(each) == 16 for each in Hollow(other).digests.values())


def test_one_digest_for_any_number_of_threads_or_bands(stage, monkeypatch):
    rows = [row.but(founded=1, draws=150) for row in (BROWSER.but(bulk=2, room=40), HUNTER.but(full=100))]
    digests = set()
    for threads, band_cells in ((1, 10**9), (2, 200), (5, 700)):
        monkeypatch.setattr(ground, "BAND_CELLS", band_cells)
        monkeypatch.setattr("calab.worldtypes.hollow.tick.CREATURES_PER_THREAD", 1)
        scene = stage(*rows, size=(50, 31), threads=threads)
        scene.step(660)
        digests.add(scene.world.digest)
    metrics = scene.world.metrics
    assert len(scene.world.model(Valley).state.flows) > 2 and metrics["births"] and metrics["deaths_wounded"]
    assert len(digests) == 1


def test_the_order_of_storage_changes_nothing(world):
    start = world.snapshot()
    world.step(700)
    expected = world.digest
    world.restore(start)
    v = world.model(Valley).state
    moved = np.random.default_rng(0).permutation(len(v.order))
    for array in (v.creatures, v.genes, v.weights, v.links, v.activity, v.matrices, v.detours):
        array[moved] = array.copy()
    v.order[:] = moved[v.order]
    world.step(700)
    assert world.digest == expected


def test_the_seam_comes_after_burial_and_an_empty_one_changes_nothing(stage):
    row, seen = BROWSER.but(founded=1), []
    scenes = [stage(row, seam=seam) for seam in (None, lambda hollow: seen.append(len(hollow.roster().identity)))]
    counts = []
    for _ in range(700):
        scenes[0].step()
        counts.append(scenes[0].world.metrics["browsers"])
    scenes[1].step(700)
    assert seen == counts and len(set(counts)) > 3 and scenes[0].world.digest == scenes[1].world.digest


def test_ctrl_c_leaves_the_world_at_a_whole_tick(stage):
    scene = stage(seam=lambda hollow: signal.raise_signal(signal.SIGINT) if hollow.tick == 4 else None)
    with pytest.raises(KeyboardInterrupt):
        scene.step(100)
    assert scene.world.generation == scene.hollow.tick == 5


def test_a_row_and_the_same_body_by_genes_give_one_world_digest(stage):
    digests = set()
    for bulk, factor in ((40, 1), (20, 2), (41, 1)):
        scene = stage(BROWSER.but(bulk=bulk, draws=0))
        scene.actor(2, 2, "bite", "walk", bulk=factor)
        scene.step(300)
        digests.add(scene.hollow.digests["world"])
    assert len(digests) == 2


def test_the_pedigree_keeps_only_the_latest_dead(stage):
    scenes = [stage(BROWSER.but(founded=1, draws=400), graves=graves) for graves in (10, 9999)]
    for scene in scenes:
        scene.step(3000)
    few, many = (scene.world.records["graves"] for scene in scenes)
    assert len(many) > 30 and few.tolist() == many[-10:].tolist()


def test_painting_and_dropping_are_booked_as_imports(world):
    hollow, before, plant = Hollow(world), grams(world), world.layers["plant"]
    hollow.paint([0, 1, 1, 24, -3], [0, 0, 0, 16, 99], 150)
    dropped = hollow.drop("hunter", 2.9, 0.1)
    assert world.layers["water"][16, 24] and world.cells[0, 2] == 242 and hollow.creature(dropped).x == 2.5
    assert grams(world) - before == approx(300 - plant[0, :2].sum() + 60 + 1200 / 6)
    hollow.remove(dropped)
    assert hollow.creature(dropped) is None and hollow.pedigree()[dropped].fate == "removed"
    world.step(10)
    assert world.metrics["grams_drift"] < 1e-12
    for wrong in (lambda: hollow.drop(0, 24, 16), lambda: hollow.drop("yeti", 0, 0), lambda: hollow.paint(0, 0, -1)):
        with pytest.raises(calab.CalabError):
            wrong()


def test_drawing_makes_cells_what_they_show(world):
    founded = world.metrics["founded"]
    world.cells = np.zeros((32, 48), np.uint8)
    assert world.population == 0 and world.metrics["plant_grams"] < 50
    with world.edit() as cells:
        cells[0, :16], cells[1, 0], cells[16, 24] = range(16), 241, 240
    assert (world.cells[0, :16] % 16 == range(16)).all() and world.cells[1, 0] == 241
    assert (world.metrics["scavengers"], world.metrics["founded"]) == (1, founded + 1)
    assert world.metrics["grams_drift"] < 1e-12


def test_settings_change_live_and_keep_everyone(world):
    hollow, digests = Hollow(world), Hollow(world).digests
    world.rule = calab.generate("hollow", driver="skittish", breeding=False)
    assert hollow.digests == digests
    births = world.metrics["births"]
    world.step(100)
    assert hollow.creature(hollow.roster().identity[0]).driver == "skittish" and world.metrics["births"] == births


@pytest.mark.parametrize(
    ("record", "field", "value"),
    [
        ("creatures", name, 10**6)
        for name in ("species", "cell", "x", "took", "target", "links", "genes", "hidden", "outputs")
    ]
    + [("creatures", "heading", np.nan), ("creatures", "identity", 1), ("links", ..., 200), ("genes", ..., np.inf)],
)
def test_a_damaged_file_is_refused(world, tmp_path, record, field, value):
    world.save(path := tmp_path / "valley.calab")
    saved = saved_world.read(path)
    damaged = saved.arrays[f"record.{record}"] = saved.arrays[f"record.{record}"].copy()
    damaged[field] = value
    saved_world.write(saved, path)
    with pytest.raises(calab.CalabError, match=r"damaged|species"):
        calab.load(path, world.rule)


def test_the_arena_scores_what_is_eaten_and_agrees_with_its_stock_world():
    world = calab.World("hollow_arena", (56, 70), seed=2)
    hollow = Hollow(world)
    assert world.metrics["plant_grams"] == 20 * 470 and (world.layers["water"] == 0).sum() == 20 * 144
    genomes = hollow.genomes()[::4]
    world.step(600)
    contest = arena([*genomes, Genome.identity()], BROWSER.but(driver=Network()), seed=2)
    assert contest.scores[-1] == 0 and contest.scores.sum() == approx(20 * 470 - world.metrics["plant_grams"])
    assert (world.metrics["arena_best"], world.metrics["arena_mean"]) == approx(
        (contest.scores.max(), contest.scores[:5].mean())
    )
    assert contest.scores.max() > 0 and contest.cards[-1].took.tolist() == [2400, 0, 0, 0, 0, 0]
    assert len(arena([Wiring().blank(1)]).cards[0].wanted) == 7
    assert arena(genomes, seed=2).digest == arena(genomes, seed=2).digest != arena(genomes, seed=3).digest


def test_descendants_outeat_their_founders():
    world = calab.World("hollow", seed=3)
    world.step(900)
    founders = Hollow(world).arena()
    world.step(5 * 3600)
    descendants = Hollow(world).arena()
    assert descendants.mean - founders.mean > 3 * np.hypot(descendants.standard_error, founders.standard_error)
