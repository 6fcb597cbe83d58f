"""What evaluators say about themselves, and what the stepper makes of it."""

import numpy as np
import pytest
from support import picture, write

import calab
from calab import CalabError, World, per_cell, per_grid, rule
from calab.evaluators.base import Evaluator, Need
from calab.lab.period import find_cycle
from calab.rules.languages import evaluator_of


@pytest.mark.parametrize(
    "evaluator, needs",
    [
        (per_grid(lambda cells, wraps: None), Need.NOTHING),
        (per_grid(lambda cells, *, seed=3, chance_of_fire=0.5: None), Need.NOTHING),
        (per_grid(lambda chances: None, layers={"chances": float}), Need.NOTHING),
        (per_grid(lambda rng: None), Need.CHANCE),
        (per_grid(lambda seed, generation: None), Need.CHANCE | Need.CLOCK),
        (per_cell(lambda n, x, y: n), Need.NOTHING),
        (per_cell(lambda chance3: 0), Need.CHANCE),
        (per_cell(lambda generation: 0), Need.CLOCK),
    ],
)
def test_the_decorators_say_what_a_generation_needs(evaluator, needs):
    assert evaluator.needs == needs
    assert evaluator.deterministic == (needs is Need.NOTHING)


def test_a_random_start_is_still_deterministic_but_a_view_that_tells_the_time_is_not():
    evaluator = per_grid(lambda age: None, layers={"age": int})
    evaluator.on_start(lambda age, rng: None)
    assert evaluator.deterministic
    evaluator.view(lambda age, generation: age + generation // 100)
    assert not evaluator.deterministic


@pytest.mark.parametrize(
    "name, reach, deterministic",
    [
        ("R5,C0,M1,S34..58,B34..45,NM", 5, True),
        ("R2,C3,M1,S1..2,B0..3,NM", None, True),
        ("23/3/200", 1, True),
        ("forest", None, False),
        ("grayscott", None, True),
        ("hollow", None, False),
    ],
)
def test_what_the_stock_evaluators_declare(name, reach, deterministic):
    evaluator = evaluator_of(calab.generate(name))
    assert (evaluator.reach, evaluator.deterministic) == (reach, deterministic)


class Conveyor(Evaluator):
    name = "conveyor"
    needs = Need.NOTHING
    reach = 1

    def advance(self, work, most):
        work.cells[:] = np.roll(work.cells, 1, axis=1)
        return 1


def test_a_subclass_needs_only_to_advance():
    world = World(Conveyor(), (5, 1), pattern=picture("1...."))
    world.step(2)
    assert (world.cells == picture("..1..")).all()
    assert find_cycle(world, 20).period == 5
    with pytest.raises(CalabError, match="no action 'stop'"):
        world.act("stop")


def test_a_declared_reach_opens_the_plane():
    world = World(Conveyor(), (None, None), pattern=[1])
    x, y, _, _ = world.bounds
    world.step(500)
    assert world.bounds == (x + 500, y, 1, 1)


@pytest.mark.parametrize("whole", [int, np.int64])
def test_a_function_that_loops_may_stop_early(whole):
    @per_grid(layers={"age": int})
    def three_at_most(age, steps):
        age += min(steps, 3)
        return whole(min(steps, 3))

    world = World(three_at_most, (1, 1))
    world.step(100)
    assert world.layers["age"].tolist() == [[100]]


def test_a_function_that_loops_may_return_cells_but_no_impossible_count():
    world = World(per_grid(lambda cells, steps: cells + steps), (1, 1), pattern=[0])
    world.step(100)
    assert world.cells.tolist() == [[100]]
    with pytest.raises(CalabError, match="from 1 to 1, not 2"):
        World(per_grid(lambda steps: steps + 1), (1, 1)).step()


def test_an_evaluator_that_has_no_name_in_its_file():
    source = "import calab\n@calab.rule(ocodereq=calab.per_grid(lambda cells: cells + 1))\ndef f(index): return 0"
    world = World(write("mine.py", source), (1, 1), pattern=[4])
    world.step()
    assert world.cells.tolist() == [[5]]


def filling_up():
    """It keeps a sum of its layer in `memo`, and a count of steps there until that is saved."""

    @per_grid(layers={"rain": int, "level": int})
    def tank(rain, level, memo):
        level += memo.setdefault("inflow", rain.sum())
        memo["steps"] = memo.get("steps", 0) + 1

    @tank.on_save
    def save(records, memo):
        records["steps"] = np.array(memo.get("steps", 0))

    @tank.on_load
    def load(rain, records, memo):
        assert rain.min() >= 0
        memo["steps"] = int(records["steps"])

    tank.view(lambda level: level)
    return World(rule(ocodereq=tank)(lambda index: index % 256), (3, 1))


def test_the_memo_and_the_view_follow_a_written_layer():
    world = filling_up()
    world.step(2)
    world.write_layer("rain", [[2, 3]], x=1)
    world.write_layer("level", [[10]])
    assert world.cells.tolist() == [[10, 0, 0]]
    world.step(2)
    assert world.cells.tolist() == [[20, 10, 10]]
    assert world.records["steps"] == 4


def test_a_layer_that_its_evaluator_refuses_is_as_it_was():
    world = filling_up()
    world.step(2)
    before = world.digest
    with pytest.raises(CalabError, match="AssertionError"):
        world.write_layer("rain", [[-1]])
    assert world.digest == before
