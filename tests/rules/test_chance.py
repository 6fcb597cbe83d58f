"""Tables that take chance: what Generate makes of them, and what all else then does."""

import copy
import csv
import pickle
import zipfile
from bisect import bisect
from fractions import Fraction
from math import exp, inf, sqrt
from pathlib import Path

import numpy as np
import pytest
from support import write

import calab
from calab import CalabError, Coin, Sum, Tap, World, neighbourhood, rule
from calab.engine import jit, noise
from calab.engine.lotteries import TICKETS
from calab.lab.fate import states_ahead
from calab.lab.period import find_cycle
from calab.lab.views import inspect
from calab.rules.generation import save_table

SIZE = (64, 32)
alone = rule(ocodereq=neighbourhood(own=Tap()))
SEES_FOUR = neighbourhood(own=Tap(bits=2), near=Sum([Tap(0, -1), Tap(-1, 0), Tap(1, 0), Tap(0, 1)]))


@rule(ocodereq=SEES_FOUR)
def contagion(own, near, chance, chance2, *, catch: float = 0.3, recover: float = 0.2):
    if own == 1:
        return 2 if chance2 < recover else 1
    return own or chance < 1 - (1 - catch) ** near


@alone
def sparks(own, chance, *, p: float = 0.001):
    return chance < p


def odds(made, index=0):
    return made.lotteries.probabilities(index)


@pytest.mark.parametrize(
    "function, wanted",
    [
        (lambda own, chance: chance < 0.3, {1: 0.3, 0: 0.7}),
        (lambda own, chance: 0.3 >= chance, {1: 0.3, 0: 0.7}),  # noqa: SIM300
        (lambda own, chance: chance > 1e-9, {0: 1e-9, 1: 1 - 1e-9}),
        (lambda own, chance: 0.2 <= chance <= 0.45, {0: 0.75, 1: 0.25}),
        (lambda own, chance: np.float64(0.3) > chance >= np.float32(0.25), {0: 0.95, 1: 0.05}),
        (lambda own, chance: chance < Fraction(1, 3), {1: 1 / 3, 0: 2 / 3}),
        (lambda own, chance: 1 - chance < 0.1, {0: 0.9, 1: 0.1}),
        (lambda own, chance: (np.int64(100) * chance - 10) / 2 < 5, {1: 0.2, 0: 0.8}),
        (lambda own, chance: bisect([0.1, 0.3, 0.6], chance), {0: 0.1, 1: 0.2, 2: 0.3, 3: 0.4}),
        (lambda own, chance: bisect(range(1, 64), chance * 64), dict.fromkeys(range(64), 1 / 64)),
        (lambda own, chance: chance < 0.5 and chance < 0.5, {1: 0.5, 0: 0.5}),
        (lambda own, chance, chance2: chance < 0.5 and chance2 < 0.5, {1: 0.25, 0: 0.75}),
        (lambda *others, chance3: chance3 < 0.3, {1: 0.3, 0: 0.7}),
        (
            lambda own, chance, chance2, chance3, chance4: sum(c < 0.1 for c in (chance, chance2, chance3, chance4)),
            {0: 0.6561, 1: 0.2916, 2: 0.0486, 3: 0.0036, 4: 0.0001},
        ),
    ],
)
def test_each_outcome_gets_its_probability(function, wanted):
    assert odds(calab.generate(alone(function))) == pytest.approx(wanted, rel=0, abs=2**-39)


@pytest.mark.parametrize("p, state", [(0, 0), (-1, 0), (1, 1), (1.5, 1), (inf, 1)])
def test_never_and_always_are_exact(p, state):
    made = calab.generate(alone(lambda own, chance: chance <= p))
    assert odds(made) == {state: 1} and made.automaton.deterministic


def test_any_world_type_passes_its_usual_arguments():
    made = calab.generate(rule(worldtype=9)(lambda oldstate, left, self, right, chance: left * (chance < right / 8)))
    assert odds(made, 0xFF72) == {7: 0.25, 0: 0.75}


@pytest.mark.parametrize(
    "function",
    [
        lambda own, near, chance: chance < near / 4,
        lambda own, near, chance: any(chance < near / 4 for _ in "x"),
        lambda own, near, chance: chance < locals()["near"] / 4,
        lambda *index, chance: chance < index[0] % 8 / 4,
    ],
)
def test_only_arguments_that_cannot_matter_are_skipped(function):
    made = calab.generate(rule(ocodereq=SEES_FOUR)(function))
    assert odds(made, 3 << 3 | 1) == {1: 0.25, 0: 0.75} and odds(made, 0) == {0: 1}


def test_a_field_or_a_setting_may_be_named_chance():
    by_field = rule(ocodereq=neighbourhood(own=Tap(), chance=Coin()))(lambda own, chance: chance)
    assert calab.generate(by_field).entries[:4] == bytes([0, 1, 0, 1])
    assert set(calab.generate(alone(lambda own, *, chance=3: chance), chance=5).entries) == {5}


@pytest.mark.parametrize(
    "line, advice",
    [
        ("return int(chance * 4)", "sum(chance >= k / n"),
        ("return [0, 1][chance]", "only be compared"),
        ("return chance ** 2 < 0.5", "turn the comparison round"),
        ("return 1 / chance > 3", "turn the comparison round"),
        ("return math.log(chance) < -1", "exp(-cost)"),
        ("return np.log(chance) < -1", "exp(-cost)"),
        ("return chance", "only be compared"),
        ("return chance < chance2", "two chances"),
        ("return chance + chance2 < 1", "two chances"),
        ("return chance == 0.5", "Give it a range"),
        ("return chance != 0.5", "Give it a range"),
        ("return 1 if chance else 0", "not true or false"),
        ("return chance < math.nan", "nan, which is not a number"),
        ("return chance < np.ones(3)", "not a number"),
        ("return next(k for k in count(1) if chance > 0.9 ** k)", "more than 64 outcomes"),
        ("while chance < 0.5: pass", "same number each time"),
        ("return 300 if chance > 0.5 else 0", "returned 300"),
        ("return 1 // (chance < 0.5)", "ZeroDivisionError"),
    ],
)
def test_a_use_that_cannot_be_tabulated(line, advice):
    imports = "import math, numpy as np; from itertools import count"
    path = write("mine.py", f"{imports}\ndef f(*others, chance, chance2):\n    pass\n    {line}")
    with pytest.raises(CalabError) as caught:
        calab.generate(path)
    assert "mine.py, line 4: " in str(caught.value) and advice in str(caught.value)


@pytest.mark.parametrize(
    "function, words",
    [
        (alone(lambda chance, own: 0), "chance must come after own"),
        (alone(lambda own, chance=0.5: 0), "takes no default"),
        (rule(worldtype=10)(lambda oldstate, chance: 0), r"lambda\(oldstate, SUM_8, chance\)"),
        (rule(worldtype=13, ocodereq="laplace")(lambda index, chance: 0), "Let the evaluator take"),
        (alone(lambda own, chance: chance < np.random.rand()), "draws random numbers"),
    ],
)
def test_other_mistakes(function, words):
    with pytest.raises(CalabError, match=words):
        calab.generate(function)


def assert_binomial(happened, p):
    assert abs(happened.mean() - p) <= 4.5 * sqrt(p * (1 - p) / happened.size)


def test_frequencies_are_those_asked_for():
    world = World(contagion, (512, 512), seed=1)
    world.cells = before = np.random.default_rng(0).integers(0, 2, (512, 512), np.uint8)
    world.step()
    near = sum(np.roll(before, step, axis) for step in (-1, 1) for axis in (0, 1))
    assert_binomial(world.cells[before == 1] == 2, 0.2)
    for count in range(5):
        assert_binomial(world.cells[(before == 0) & (near == count)] == 1, 1 - 0.7**count)


def test_tickets_are_uniform_and_independent():
    """Of their neighbours in space, in time and in seeds, and in their first digits as in their last."""
    side = range(256)
    tickets = noise.tickets(0, 0, side, side)
    others = [np.roll(tickets, shift, (0, 1)) for shift in [(0, 1), (1, 0), (0, 64)]]
    others += [noise.tickets(0, 1, side, side), noise.tickets(1, 0, side, side)]
    assert_binomial(tickets < TICKETS * exp(-1), exp(-1))
    assert_binomial(tickets % 16 == 5, 1 / 16)
    for other in others:
        assert_binomial((tickets < TICKETS * 0.3) & (other < TICKETS * 0.3), 0.09)


def test_a_new_probability_needs_no_new_code(monkeypatch):
    world = World(calab.generate(sparks, p=0.5), SIZE)
    world.step()
    assert_binomial(world.cells, 0.5)
    assert world.population
    monkeypatch.delattr(jit, "compile_together")
    for p in (0.9, 0.123):
        world.rule = calab.generate(sparks, p=p)
        world.step()
        assert world.population == world.cells.sum()
        assert_binomial(world.cells, p)


def test_copies_pickles_files_and_snapshots_go_on_alike():
    world = World(contagion, SIZE, seed=5)
    world.step(2)
    world.save("w.calab")
    twins = [copy.copy(world), pickle.loads(pickle.dumps(world)), calab.load("w.calab")]
    snapshot = world.snapshot()
    world.rule = calab.generate(contagion, recover=0.9)
    world.step()
    world.restore(snapshot)
    world.step(3)
    for twin in twins:
        for _ in range(3):
            twin.step()
        assert twin.digest == world.digest


@pytest.mark.parametrize(
    "part, damage",
    [
        ("numbers", lambda data: data[:-4]),
        ("numbers", lambda data: data[:-1] + b"\x7f"),
        ("states", lambda data: data[:-2]),
        ("limits", lambda data: data[:7] + b"\x01" + data[8:]),
    ],
)
def test_damaged_lotteries_are_refused(part, damage):
    World(contagion, SIZE).save("w.calab")
    with zipfile.ZipFile("w.calab") as whole, zipfile.ZipFile("damaged.calab", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, damage(whole.read(name)) if name == f"lotteries/{part}" else whole.read(name))
    with pytest.raises(CalabError, match="damaged"):
        calab.load("damaged.calab")


def test_rules_differ_by_their_probabilities():
    one, other = (calab.generate(sparks, p=p) for p in (0.5, 0.5 + 2**-32))
    assert one.entries == other.entries and one.automaton != other.automaton
    assert pickle.loads(pickle.dumps(one)) == one == calab.generate(sparks, p=0.5)
    calab.sweep(sparks, {"p": [0.5, 0.5 + 2**-32]}, size=SIZE, steps=1, workers=1, out="s.csv")
    assert len({row["table_hash"] for row in csv.DictReader(Path("s.csv").read_text().splitlines())}) == 2


def test_the_inspector_gives_the_odds_and_foretells_the_draw():
    world = World(contagion, SIZE, seed=2)
    world.step()
    foretold = [inspect(world, x, 3) for x in range(SIZE[0])]
    world.step()
    assert [cell.next_state for cell in foretold] == world.cells[3].tolist()
    sick = next(cell for cell in foretold if cell.state == 1)
    assert sick.outcomes == pytest.approx({2: 0.2, 1: 0.8})


def test_an_empty_world_is_neither_still_nor_dead():
    """Its first outcome leaves it empty, so the table alone would say both."""
    rare = alone(lambda own, chance: 5 * (chance > 1 - 1e-5))
    world = World(rare, SIZE, density=0)
    assert states_ahead(world) == [0, 5]
    assert find_cycle(copy.copy(world), 10) is None
    assert calab.run(world, 30, stop="dead")["generation"] == 30


@pytest.mark.parametrize("catch", [0.0, 0.3])
def test_it_needs_a_grid(catch):
    made = calab.generate(contagion, catch=catch, recover=0)
    assert not World(made, pattern="r_pentomino").space.endless
    with pytest.raises(CalabError, match="needs a size"):
        World(made, (None, None))


def test_it_is_not_exported_as_a_plain_table():
    made = calab.generate(sparks)
    for suffix in (".jc", ".npy", ".bin"):
        with pytest.raises(CalabError, match="takes chance"):
            save_table(made, Path(f"table{suffix}"))
    World(made, SIZE).save("w.rle")
    assert "rule = sparks" in Path("w.rle").read_text()


def swallowing(own, chance):
    try:
        return 0.2 < float(chance) < 0.3
    except TypeError:
        return 0


@pytest.mark.parametrize("function", [swallowing, lambda own, chance: isinstance(chance, float) and chance < 1e-6])
def test_a_rule_that_treats_real_numbers_otherwise_is_refused(function):
    with pytest.raises(CalabError, match="answers otherwise"):
        calab.generate(calab.rule(ocodereq=calab.neighbourhood(own=calab.Tap()))(function))


@pytest.mark.parametrize("weights", [[0.7, 0.2, 0.1], [0.1] * 10, [1 / 6] * 6])
def test_a_roulette_wheel_whose_weights_add_up_only_roughly(weights):
    @calab.rule(ocodereq=calab.neighbourhood(own=calab.Tap()))
    def wheel(own, chance):
        left = copy.deepcopy(chance)
        for state, weight in enumerate(weights):
            left -= weight
            if left < 0:
                return state

    assert calab.generate(wheel).automaton.lotteries.probabilities(0) == pytest.approx(dict(enumerate(weights)))


@pytest.mark.parametrize("immigration, stopped", [(1e-9, None), (0.0, "dead")])
def test_rare_immigration_keeps_a_run_going(immigration, stopped):
    @calab.rule(ocodereq=calab.neighbourhood(own=calab.Tap(), west=calab.Tap(-1)))
    def settlers(own, west, chance):
        return chance < 0.5 * west + immigration

    assert calab.run(calab.World(settlers, (8, 8), density=0), 100, stop="dead")["stopped"] == stopped
