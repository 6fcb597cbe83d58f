"""A row for every life: in memory, in a file, and as a tree."""

import re
from pathlib import Path

import numpy as np
import pandas
import pytest
from pytest import approx
from support import ROOT, write

import calab
from calab.errors import CalabWarning
from calab.worldtypes.hollow import BROWSER, HUNTER, Hollow, newick
from calab.worldtypes.hollow.layout import BODY

RULE = """from calab.worldtypes.hollow import *

@valley
def brief(*, graves: int = 9999):
    browser = BROWSER.but(founded=1, bulk=5, convert=20, full=200, room=40, draws=600)
    rows = [browser, HUNTER.but(founded=1, full=100, draws=30)]
    return Setup(rows, lifespan=900, mutation=0.5, graves=graves)
"""


def brief(seed=0, **settings):
    return calab.World(calab.generate(write("brief.py", RULE), **settings), (20, 14), seed)


def read(path):
    return pandas.read_csv(path).sort_values("identity", ignore_index=True)


def test_every_life_is_as_one_who_watched_each_tick_saw_it():
    world = brief()
    hollow = Hollow(world)
    first_seen, last_seen, genomes = {}, {}, {}
    for tick in range(1400):
        for identity in hollow.roster().identity.tolist():
            if first_seen.setdefault(identity, tick) == tick:
                genomes[identity] = hollow.creature(identity).genome
            last_seen[identity] = tick
        world.step(int(tick < 1399))
    lives = pandas.DataFrame(hollow.lives()).set_index("identity")
    assert lives.birth.to_dict() == first_seen
    assert lives.death.fillna(1400).to_dict() == {identity: tick + 1 for identity, tick in last_seen.items()}
    assert lives[list(BODY)].to_numpy().tolist() == [genome.body.tolist() for genome in genomes.values()]
    sizes = np.array([len(genome.mind) for genome in genomes.values()])
    assert (lives.brain_size == sizes * (lives.species == "browser")).all() and lives.brain_size.nunique() > 2
    assert (lives.young == lives.parent.value_counts().reindex(lives.index, fill_value=0)).all()

    metrics = world.metrics
    for cause in ("starved", "wounded", "old"):
        assert (lives.cause == cause).sum() == metrics[f"deaths_{cause}"] > 0
    assert ((lives.killer > 0) == (lives.cause == "wounded")).all()
    assert set(lives.species[lives.killer[lives.killer > 0]]) == {"hunter"}
    alive = lives[(lives.cause == "alive") & (lives.species == "browser")]
    for trait in (*BODY, "brain_size"):
        assert metrics[f"browser_mean_{trait}"] == approx(alive[trait].mean())
        assert metrics[f"browser_sd_{trait}"] == approx(alive[trait].std(ddof=0)) and alive[trait].std() > 0


def test_the_killer_and_the_place(bare):
    scene = bare()
    victim = scene.actor(5, 6, "rest", bulk=0.5)
    scene.actor(1, 1, "strike", species=1)
    hunter = scene.actor(5, 5, "strike", species=1)
    scene.step()
    row = pandas.DataFrame(scene.hollow.lives()).iloc[victim - 1]
    assert (row.cause, row.death, row.killer, row.x, row.y, row.bulk) == ("wounded", 1, hunter, 5.5, 6.5, 0.5)
    assert np.isnan(scene.world.metrics["browser_mean_bulk"]) and scene.world.metrics["hunter_sd_bulk"] == 0


def test_the_roster_is_a_data_frame(stage):
    scene = stage(BROWSER.but(founded=1), HUNTER.but(founded=1, draws=20))
    frame = pandas.DataFrame(scene.hollow.roster())
    assert frame.groupby("name").bulk.mean().to_dict() == {"browser": 40, "hunter": 60}
    assert pandas.DataFrame(stage().hollow.roster()).empty and pandas.DataFrame(stage().hollow.lives()).empty


def test_newick():
    lives = dict(identity=[1, 2, 3, 4, 5, 7], species=list("ababaa"), parent=[0, 0, 1, 2, 1, 6])
    lives["birth"] = [900, 0, 1500, 700, 1600, 3000]
    assert newick(lives) == "((a_3:600,a_5:700)a_1:900,(b_4:700)b_2:0,a_7:3000);\n"
    line = np.arange(1, 5001)
    assert newick(dict(identity=line, species=["a"] * 5000, parent=line - 1, birth=line)).startswith(
        "(" * 5000 + "a_5000:1)"
    )
    world = brief()
    world.step(700)
    lives = pandas.DataFrame(Hollow(world).lives())
    named = re.findall(r"(\w+)_(\d+):", Hollow(world).newick("browser"))
    assert sorted(int(identity) for _, identity in named) == list(lives.identity[lives.species == "browser"])


@pytest.mark.parametrize("graves", [9999, 120])
def test_the_file_loses_none_and_goes_on_with_a_checkpoint(graves):
    world = brief()
    calab.run(world, 2500, lives="whole.csv")
    wanted = pandas.DataFrame(Hollow(world).lives())
    pandas.testing.assert_frame_equal(read("whole.csv"), wanted, check_dtype=False)
    assert wanted.death.count() > 150

    options = dict(lives="parts.csv", checkpoint="run.calab")
    calab.run(brief(graves=graves), 1000, **options)
    earlier = Path("run.calab").read_bytes()
    calab.run(brief(graves=graves), 2000, **options)
    Path("run.calab").write_bytes(earlier)  # a crash: the file is ahead of the checkpoint, and ends within a line
    text = Path("parts.csv").read_text()
    Path("parts.csv").write_text(text[: text.index(",alive") - 200])
    for _ in range(2):
        calab.run(brief(graves=graves), 2500, **options)
        assert Path("parts.csv").read_text() == Path("whole.csv").read_text()


def test_a_file_of_something_else_is_left_as_it_is():
    calab.run(brief(), 1000, lives="lives.csv")
    write("notes.csv", "my notes")
    for path, seed, steps in (("lives.csv", 1, 1000), ("lives.csv", 0, 500), ("notes.csv", 0, 10)):
        before = Path(path).read_bytes()
        with pytest.raises(calab.CalabError, match=rf"{path}, line \d+: .*Name another"):
            calab.run(brief(seed), steps, lives=path)
        assert Path(path).read_bytes() == before
    with pytest.raises(calab.CalabError, match="only a Hollow"):
        calab.run(calab.World("life", (8, 8)), lives="none.csv")
    with pytest.raises(calab.CalabError, match="Raise its Setup's graves"):
        calab.run(brief(graves=2), 1000, lives="few.csv")


def test_lives_are_saved_and_the_forgotten_are_owned_up_to():
    world = brief(graves=20)
    world.step(1000)
    world.save("valley.calab")
    with pytest.warns(CalabWarning, match=f"first {world.metrics['deaths'] - 20} dead"):
        np.testing.assert_equal(Hollow(calab.load("valley.calab", world.rule)).lives(), Hollow(world).lives())


def test_the_dead_of_the_first_release_have_no_genes_and_later_ones_do():
    world = calab.load(next((ROOT / "tests/saved").glob("v1-hollow-*")))
    then, dead = world.generation, world.metrics["deaths"]
    world.step(2000)
    world.save("later.calab")
    lives = pandas.DataFrame(Hollow(calab.load("later.calab")).lives())
    assert (lives.bulk.isna() == (lives.death <= then)).all() and lives.death.count() > dead > 0
