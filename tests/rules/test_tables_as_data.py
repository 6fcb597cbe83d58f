"""Rules from arrays and from .npy files."""

from pathlib import Path

import numpy as np
import pytest
from support import soup

import calab
from calab import CalabError, CalabWarning, Rule, Sum, Tap, World

FIVE = calab.neighbourhood(c=Tap(bits=2), n=Tap(0, -1, 2), e=Tap(1, 0, 2), s=Tap(0, 1, 2), w=Tap(-1, 0, 2))
EIGHT = Sum([Tap(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy])


@pytest.mark.parametrize(("states", "flat"), [(4, True), (4, False), (3, False)])
def test_an_array_runs_as_numpy_indexes_it(states, flat):
    table = np.random.default_rng(states).integers(0, states, (states,) * 5)
    cells = soup((20, 12), 255) % states
    world = World(Rule.from_table(table.ravel() if flat else table, ocodereq=FIVE), (20, 12), pattern=cells)
    world.step(6)
    for _ in range(6):
        cells = table[cells, np.roll(cells, 1, 0), np.roll(cells, -1, 1), np.roll(cells, -1, 0), np.roll(cells, 1, 1)]
    assert (world.cells == cells).all()


def test_life_in_two_rows_with_a_prologue():
    rows = [np.isin(range(9), counts) for counts in ([3], [2, 3])]
    sees = calab.neighbourhood(alive=Tap(), around=EIGHT)
    rule = Rule.from_table(rows, ocodereq=sees, patreq="glider", palreq="heat", size=(20, 20), ruleName="rows")
    world = World(rule)
    start = world.cells
    world.step(4)
    assert world.population == 5 and (world.cells == np.roll(start, (1, 1), (0, 1))).all()
    assert rule.name == "rows" and (world.palette == World(rule, palette="heat").palette).all()


def test_an_index_of_more_than_16_bits():
    table = np.random.default_rng(0).integers(0, 256, 1 << 20, np.uint8)
    calab.save_table(Rule.from_table(table, worldtype=13, ocodereq="vonn4"), "wide.npy")
    assert calab.generate("wide.npy").automaton.table == table.tobytes()


@pytest.mark.parametrize(
    ("array", "complaint"),
    [
        (np.zeros(1000), r"1,024 entries, or one of shape \(4, 4, 4, 4, 4\) by \(c, n, e, s, w\)"),
        (np.zeros((5, 4, 4, 4, 4)), "not one of shape"),
        (np.full((3,) * 5, 3), "c can be 3"),
        (np.zeros((0,) * 5), "c can be 1"),
        *((np.full(1024, bad), f"not {bad}") for bad in (256, -1, 0.5, np.nan)),
        ([[0], [0, 1]], "one length"),
        ("table.npy", "not a str"),
    ],
)
def test_bad_arrays(array, complaint):
    with pytest.raises(CalabError, match=complaint):
        Rule.from_table(array, ocodereq=FIVE)


def test_an_evaluator_is_no_neighbourhood():
    with pytest.raises(CalabError, match="needs a neighbourhood"):
        Rule.from_table(np.zeros(65536), worldtype=13, ocodereq="rug")


@pytest.mark.parametrize("name", ["W30", "critters"])
def test_a_saved_table_comes_back_as_the_same_world(name):
    rule = calab.generate(name)
    calab.save_table(rule, "t.npy")
    assert (np.load("t.npy") == rule.table).all()
    first, again = World(rule), calab.open("t.npy")
    for world in (first, again):
        world.step(5)
    assert again.rule.prologue == rule.prologue and again.digest == first.digest
    again.save("t.calab")
    assert calab.load("t.calab").restarted().digest == World(rule).digest


def test_where_a_bare_array_is_named_says_what_it_is():
    np.save("row.npy", np.ones(65536, np.uint8))
    np.save("square.npy", np.ones((256, 256), np.uint8))
    with pytest.warns(CalabWarning, match="world type 1"):
        assert calab.open("row.npy").rule.table.all()
    assert calab.open("row.npy", "B3/S23").population == 65536
    with pytest.raises(CalabError, match="does not name its rule"):
        calab.open("square.npy")
    with pytest.raises(CalabError, match=r"no prologue.*\(256, 256\)"):
        calab.generate("square.npy")


def test_files_that_hold_no_whole_rule():
    calab.save_table(calab.generate("grayscott"), "view.npy")
    with pytest.raises(CalabError, match="needs its code too"):
        calab.open("view.npy")
    calab.save_table(Rule.from_table(np.zeros(1024), ocodereq=FIVE), "cut.npy")
    Path("cut.npy").write_bytes(Path("cut.npy").read_bytes()[:-9])
    with pytest.raises(CalabError, match="damaged"):
        calab.open("cut.npy")
