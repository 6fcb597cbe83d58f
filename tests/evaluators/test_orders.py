"""However a per-cell function is run, on vectors, on threads or in random order, it cannot tell."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import soup

import calab
from calab import Bits, CalabError, World, per_cell, rule, stencil
from calab.engine import threads
from calab.evaluators.cells.sharing import minds_order
from calab.evaluators.cells.vectors import Vectors
from calab.evaluators.orders import Turns

HIGH = Bits(4, 4)
SMALL = np.array([200, 100], np.uint8)


def run(evaluator, steps, size=(37, 21), worldtype=13, threads=1, seed=3, **settings):
    host = calab.generate(rule(worldtype=worldtype, ocodereq=evaluator)(lambda index: 0), **settings)
    world = World(host, size, seed, pattern=soup(size, 255), threads=threads)
    world.step(steps)
    return world


def is_on_vectors(world):
    return isinstance(world._stepper.model(), Vectors)


def medley(oldstate, nw, n, e, se, x, y, generation, chance, chance2, *, bias=0.3, stride=5):
    if chance < bias:
        return HIGH.put((x + 3 * y + generation) % 16) | (nw, n, e, se)[int(4 * chance2)] & 15
    return (max(n, e) * stride - se // 3 + round(oldstate * bias)) % 256


@pytest.mark.parametrize("worldtype", [12, 13])
def test_vectors_and_the_loop_on_any_threads_give_the_same_cells(worldtype, monkeypatch):
    monkeypatch.setattr(threads, "MEETING_NS", 1e-3)
    traced = [run(per_cell(medley), 9, worldtype=worldtype, threads=count) for count in (1, 3)]
    monkeypatch.setattr(Vectors, "of", lambda *given: None)
    looped = [run(per_cell(medley), 9, worldtype=worldtype, threads=count) for count in (1, 3)]
    assert [is_on_vectors(world) for world in traced + looped] == [True, True, False, False]
    assert looped[1]._stepper.model()._threads == 3
    assert len({world.digest for world in traced + looped}) == 1


@pytest.mark.parametrize("grid", [":K9*,6", ":C9,6", ":S7", ":T9+2,6"])
def test_twisted_edges_are_those_of_a_table(grid):
    def drift(nw, e, s):
        return (nw + 2 * e + s) % 4

    taps = {name: calab.Tap(*place, bits=2) for name, place in dict(nw=(-1, -1), e=(1, 0), s=(0, 1)).items()}
    table = rule(ocodereq=calab.neighbourhood(**taps))(lambda nw, e, s: drift(nw, e, s))
    by_loop = per_cell(lambda nw, e, s, cells: drift(nw, e, s))
    by_kernel = stencil(lambda cells: cells.weighted([[1, 0, 0], [0, 0, 2], [0, 1, 0]]) % 4)
    edges = calab.World("life" + grid).rule.grid
    digests = set()
    for each in (table, per_cell(drift), by_loop, by_kernel):
        world = World(replace(calab.generate(each), grid=edges), pattern=soup((7, 6), 3))
        world.step(7)
        digests.add(world.digest)
    assert len(digests) == 1 and world.space.edges is edges.edges


def test_numpys_small_numbers_do_not_overflow_in_a_per_cell_function():
    world = run(per_cell(lambda n, s: (SMALL[n & 1] + SMALL[s & 1]) // 2), 1)
    assert set(world.cells.ravel()) == {100, 150, 200}


def own_place(age, x, y):
    age[y, x] += 1
    age[y, x] = age[y, x] // 2


def only_reads(age, x, y):
    return age[y - 1, (x + 1) % age.shape[1]] + age[int(age[0, 0]), x]


def reads_what_others_write(age, x, y):
    age[y, x] = age[y - 1, x]


def moves_its_place(age, x, y):
    y -= 1
    age[y, x] = 1


def writes_through_a_row(age, x, y):
    row = age[0, :]
    row += 1


def hands_it_on(age, x, y):
    own_place(age, 0, 0)


def counts(age):
    age[0, 0] += 1


def encloses(age):
    (lambda: age.fill(1))()


@pytest.mark.parametrize(
    "function",
    [
        own_place,
        only_reads,
        reads_what_others_write,
        moves_its_place,
        writes_through_a_row,
        hands_it_on,
        counts,
        encloses,
    ],
)
def test_who_could_tell_the_order(function):
    assert minds_order(function, ["age"]) == (function not in (own_place, only_reads))


def test_reading_order_stays_for_a_layer_that_is_changed_in_place(monkeypatch):
    monkeypatch.setattr(threads, "MEETING_NS", 1e-3)

    @per_cell(layers={"turn": int})
    def queue(turn, x, y):
        turn[y, x] = turn[y, x - 1] + 1 if x else turn[y - 1, -1] + 1
        return 0

    assert (run(queue, 5, threads=3).layers["turn"].ravel() == 4 * 777 + np.arange(1, 778)).all()


@pytest.mark.parametrize("worldtype", [12, 13])
@pytest.mark.parametrize("order", ["random", "sampled"])
def test_one_cell_at_a_time(order, worldtype):
    orders = ("together", "random", "sampled")
    by_cell = per_cell(lambda oldstate, nw, e: (oldstate + nw + 3 * e) % 256, order=orders)
    by_stencil = stencil(lambda cells: (cells + cells.nw + 3 * cells.e) % 256, order=orders)
    worlds = [run(each, 3, (7, 5), worldtype, order=order) for each in (by_cell, by_stencil)]

    cells, turns = soup((7, 5), 255).astype(int), Turns(worlds[0]._stepper._work, order)
    for generation in range(3):
        turns.draw(generation)
        assert (len(set(turns.cells)) == 35) == (order == "random")
        for y, x in (divmod(int(cell), 7) for cell in turns.cells):
            padded = np.pad(cells, 1, "wrap" if worldtype == 13 else "constant")
            cells[y, x] = (cells[y, x] + padded[y, x] + 3 * padded[y + 1, x + 2]) % 256
    assert all((world.cells == cells).all() for world in worlds)
    assert run(by_cell, 3, (7, 5), worldtype, seed=4, order=order).digest != worlds[0].digest


@pytest.mark.parametrize("order, outcomes", [("random", 6), ("sampled", 27)])
def test_every_order_is_as_likely(order, outcomes):
    turns = Turns(run(stencil(lambda cells: cells), 0, (3, 1))._stepper._work, order)
    seen = Counter(turns.draw(step) or tuple(turns.cells) for step in range(400 * outcomes))
    assert len(seen) == outcomes and 330 < min(seen.values()) <= max(seen.values()) < 470


def test_a_cell_that_is_sampled_twice_has_fresh_luck():
    @stencil(layers={"first": float, "repeats": int, "visits": int}, order="sampled")
    def lucky(first, repeats, visits, chance):
        return chance, repeats + (chance == first), visits + 1

    layers = run(lucky, 1).layers
    assert layers["visits"].max() > 2 and not layers["repeats"].any()


def test_a_failure_in_random_order_names_its_cell_and_is_undone():
    failing = per_cell(lambda x, y, generation: 256 if (x, y, generation) == (4, 2, 6) else generation, order="random")
    world = run(failing, 0)
    with pytest.raises(CalabError, match=r"returned 256.*\n.*x=4, y=2"):
        world.step(20)
    assert world.generation == 6 and (world.cells == 5).all()
    with pytest.raises(CalabError, match="Did you mean 'random'"):
        per_cell(medley, order="randon")
