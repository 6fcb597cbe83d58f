"""What calab does unasked gives the right result."""

import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, picture, write

import calab
from calab import Bits, CalabError, Sum, Tap, World, neighbourhood, per_cell, preparation, rule
from calab.engine import reference
from calab.engine.automaton import Automaton
from calab.engine.neighbourhood import occurring
from calab.space import Space


def test_seed_planes_spare_the_users_cells():
    assert World("aging", pattern="glider").population == 5
    seeded = rule(rseed=Bits(0, 2))(lambda *seen: 0)
    assert World(seeded, pattern="glider").counts[1] == 5 < World(seeded, pattern="glider").counts[2]


@pytest.mark.parametrize("name", ["sublime", "ranch", "soot", "dendrite", "aging", "gasflow"])
@pytest.mark.parametrize("suffix", [".rle", ".png", ".bmp", ".gif"])
def test_nothing_is_seeded_over_what_calab_wrote(name, suffix):
    world = World(name, (24, 16), palette=np.arange(768).reshape(256, 3) // 3)
    world.cells = world.cells & ~np.uint8(world.rule.prologue.planes("rseed"))
    world.save("own" + suffix)
    assert World(name, (24, 16), pattern="own" + suffix).digest == world.digest


@pytest.mark.parametrize("suffix", ["rle", "png", "bmp", "gif", "npy"])
def test_nor_over_what_its_first_release_wrote(suffix):
    assert (
        World("sublime", (24, 16), pattern=ROOT / f"tests/saved/v1-outputs/sublime.{suffix}").digest
        == "5664d028d4c2fadc"
    )


def test_a_missing_start_is_an_error_when_it_is_needed(cli):
    write("mine.py", "import calab\n@calab.rule(patreq='glidr')\ndef f(*seen): return 0")
    for command in (["run"], ["sweep", "--out", "s.csv"]):
        assert (
            "mine.py: there is no pattern 'glidr'. Did you mean 'glider'?" in cli(*command, "mine.py", status=2).stderr
        )
    assert World("mine.py", pattern="dot").population == 1 and not Path("s.csv").exists()


def test_a_line_is_measured_by_its_living_row():
    def whole(cells):
        return cells.sum()

    requests = ["states", "activity", "entropy", "clusters", whole]
    metrics = calab.run(World("W90", (8, 5), pattern=[1]), 2, metrics=requests)["metrics"]
    wanted = dict(population=2, plane_0=2, state_0=6, state_1=2, activity=4, clusters=2, whole=2)
    assert {name: metrics[name] for name in wanted} == wanted and metrics["entropy"] == pytest.approx(0.8113, abs=1e-4)
    assert calab.run(World("W0"), 100)["population"] == 0
    assert calab.run(World("W90", (8, 200), pattern=[1]), 999, stop="dead")["generation"] == 4
    assert calab.run(World("W170", (8, 200), pattern=[1]), 999, stop="periodic")["generation"] == 8


@rule(alive=[1])
def sleeper(oldstate, *others):
    """Counts up unseen, lives for one generation, and is gone."""
    return 1 if oldstate >= 200 else oldstate + 2 if oldstate > 1 else 0


@pytest.mark.parametrize(
    "source, start, ends",
    [
        ("B0/S", [0], None),
        (sleeper, [2], 101),
        ("forest", [0], None),
        ("brain", [1], 1),
        ("wator", [0], 1),
        (per_cell(lambda n, chance: n * (chance < 1e-9)), [1], 1),
        (per_cell(lambda chance, chance2: chance < 1e-5 and chance2 > 0.999), [1], None),
    ],
)
def test_dead_means_that_nothing_can_come_back(source, start, ends):
    result = calab.run(World(source, (8, 8), pattern=start), 300, stop="dead")
    assert (result["stopped"], result["generation"]) == (("dead", ends) if ends else (None, 300))


def test_a_hollow_is_not_dead_before_its_founders_come():
    assert calab.run(World("hollow"), 50, stop="dead")["stopped"] is None
    empty = calab.generate("hollow", browsers=0, scavengers=0, hunters=0)
    assert calab.run(World(empty), 50, stop="dead")["generation"] == 1


def test_a_rule_is_asked_only_what_can_occur():
    line = neighbourhood(l=Tap(-1, 0), c=Tap(), r=Tap(1, 0))
    world = World(rule(ocodereq=line)(lambda index: [0, 1, 1, 1, 1, 0, 0, 0][index]), (7, 1), pattern=[1])
    world.step(2)
    assert (world.cells == picture(".11..1.")).all()
    asked = set()
    calab.generate(
        rule(ocodereq=neighbourhood(own=Tap(), all=Sum([Tap(), Tap(1)])))(lambda own, all: asked.add((own, all)) or 0)
    )
    assert asked == {(0, 0), (0, 1), (1, 1), (1, 2)}
    assert calab.generate(rule(worldtype=11)(lambda oldstate, SUM_4: SUM_4 // 4)).table[1020] == 255


taps = st.builds(Tap, st.integers(0, 2), st.just(0), st.integers(1, 2), st.integers(0, 1))


@given(st.lists(taps | st.lists(taps, min_size=1, max_size=3).map(Sum), min_size=1, max_size=3))
def test_the_indices_that_occur_are_those_that_some_cells_give(sources):
    seen = neighbourhood(**{f"f{number}": source for number, source in enumerate(sources)})
    every_row = (np.arange(512)[:, None] >> [0, 3, 6] & 7).astype(np.uint8)
    given_by_cells = reference.indices(Automaton(seen, b""), Space(3, 512).padded(every_row, *seen.reach), 0, 0)[:, 0]
    assert np.flatnonzero(occurring(seen)).tolist() == sorted(set(given_by_cells))


@given(st.lists(st.sampled_from(["x", "y", "t", "xy", "yx", "xt", "yt", "xyt"]), min_size=1, max_size=4))
def test_parities_occur_only_as_some_place_and_time_give_them(axes):
    seen = neighbourhood(**{f"f{number}": calab.Parity(each) for number, each in enumerate(axes)})
    given_by_cells = [reference.indices(Automaton(seen, b""), np.zeros((2, 2), np.uint8), 0, t) for t in (0, 1)]
    assert np.flatnonzero(occurring(seen)).tolist() == np.unique(given_by_cells).tolist()


def test_a_parity_of_several_axes_is_that_of_their_sum(tmp_path):
    chessboard = rule(ocodereq=neighbourhood(odd=calab.Parity("xyt")))(lambda odd: odd)
    world = World(chessboard, (4, 2))
    world.step()
    assert (world.cells == picture(".1.1\n1.1.")).all()
    world.save(tmp_path / "board.calab")
    world = calab.load(tmp_path / "board.calab")
    world.step()
    assert (world.cells == picture("1.1.\n.1.1")).all()
    for size in [(3, 2), (4, 3)]:
        with pytest.raises(CalabError, match="repeats every 2x2"):
            World(chessboard, size)


@pytest.mark.parametrize("axes", ["", "z", "xx", "x y", "XY", 1, ("x", "y")])
def test_a_parity_of_other_axes_is_refused(axes):
    with pytest.raises(CalabError, match="odd: a Parity takes one or more of x, y and t"):
        neighbourhood(odd=calab.Parity(axes))


def test_assigning_to_a_copy_of_the_layers_raises():
    with pytest.raises(TypeError):
        World("grayscott", (8, 8)).layers["u"] = np.zeros((8, 8))


def test_state_numbers_are_not_taken_for_bytes():
    with pytest.raises(CalabError, match="byte 3, which is no state"):
        World("345/2/4", pattern=[1, 2, 3])


def test_a_growing_world_claims_no_rate_of_cells(cli):
    said = cli("run", "acorn", "--steps", 2000).stderr
    assert "generations/s" in said and "cells/s" not in said


def test_seconds_leave_out_compiling(monkeypatch):
    from numba.core import event

    class AnHourEachTime(event.Listener):
        hours = 0

        def on_start(self, happening):
            self.hours += 1

        def on_end(self, happening):
            pass

    @calab.per_grid
    @calab.compiled
    def fresh(cells):
        cells[0, 0] = 77

    compiling = AnHourEachTime()
    monkeypatch.setattr(preparation, "perf_counter", lambda: 3600 * compiling.hours + time.perf_counter())
    with event.install_listener("numba:compile", compiling):
        assert calab.run(World(fresh, (2, 2)), 1)["seconds"] < 3600 <= 3600 * compiling.hours
