import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import picture, soup

import calab
from calab import CalabError, World
from calab.lab import editing, planes, timeline
from calab.lab.period import find_cycle
from calab.lab.timeline import Timeline
from calab.lab.views import inspect, overview
from calab.space import Window

SUBLIME = calab.generate("sublime")


@given(st.lists(st.sampled_from(["step", "leap", "back", "back", "edit", "undo", "redo"]), min_size=15, max_size=40))
def test_stepping_back_always_shows_what_was_really_there(moves):
    line = Timeline(World(SUBLIME, (8, 6)))
    past, undos, redos = [line.world.digest], [], []  # a digest for each generation
    for number, move in enumerate(moves):
        if move in ("step", "leap"):
            twin = copy.copy(line.world)
            for _ in range(count := 1 if move == "step" else 23):
                twin.step()
                past = [*past, twin.digest]
            line.step(count)
        elif move == "back":
            try:
                line.step_back()
                past = past[:-1]
            except CalabError:
                assert len(past) == 1 or {"undo", "redo"} & set(moves[:number])
        elif move == "edit":
            planes.randomise(line.change(), 1, seed=number)
            undos, redos, past = [*undos, past], [], [*past[:-1], line.world.digest]
        elif source := (undos if move == "undo" else redos):
            getattr(line, move)()
            (redos if move == "undo" else undos).append(past)
            past = source.pop()
        assert (line.world.generation, line.world.digest) == (len(past) - 1, past[-1])


def test_stepping_back_replays_under_the_rule_of_the_time():
    line, twin = Timeline(World("life")), World("life")
    line.step(5)
    line.change(undoable=False).rule = "brain"
    line.step_back()
    twin.step(4)
    assert line.world.digest == twin.digest and line.world.rule.name == "brain"


def test_history_is_capped(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_BYTES", 100_000)
    line = Timeline(World("mylife"))
    line.world.foresee(10**9)  # a circuit's snapshots are an eighth the size
    for _ in range(50):
        line.change()
        line.step()
    with pytest.raises(CalabError, match="no further"):
        for _ in range(10):
            line.step_back()
    assert 40 < line.world.generation < 49


@pytest.mark.parametrize("name", ["sublime", "heat", "rug", "aurora", "critters", "griff", "gyre", "snowflake"])
def test_the_inspector_foretells_the_next_generation(name):
    world = World(name, (6, 4), seed=3)
    world.cells = soup((6, 4), 255)
    world.step(3)
    rows = range(1 if name == "aurora" else 4)
    foretold = [[inspect(world, x, y).next_state for x in range(6)] for y in rows]
    world.step()
    assert world.cells[: len(rows)].tolist() == foretold


@pytest.mark.parametrize("name", ["life", "aurora", "earthgas"])
@pytest.mark.parametrize("shrink", [2, 3, 7, 100])
def test_an_overview_loses_no_bit(name, shrink):
    world = World(name, (150, 40))
    world.cells = cells = soup((150, 40), 255) * (soup((150, 40), 63, seed=1) == 0)
    seen, part = overview(world, Window(70, 3, 75, 31), shrink), cells[3:34, 70:145]
    blocks = np.bitwise_or.reduceat(np.bitwise_or.reduceat(part, range(0, 31, shrink)), range(0, 75, shrink), axis=1)
    assert (seen.sample == part[::shrink, ::shrink]).all() and (seen.union == blocks).all()


@pytest.mark.parametrize("cells, period", [(".1. ..1 111", 32), ("111", 2), ("11 11", 1), ("1", 1)])
def test_periods_on_a_small_torus(cells, period):
    assert find_cycle(World("mylife", (8, 8), pattern=picture(cells)), 200).period == period


def test_a_noisy_rule_has_no_period():
    assert find_cycle(World("sublime", (2, 2)), 200) is None


def test_four_turns_are_none():
    world = World("life", (9, 9), pattern=soup((4, 3), 255))
    start, window = world.cells, Window(2, 3, 4, 3)
    for _ in range(4):
        window = editing.turn_in_place(world, window, "clockwise")
    assert (world.cells == start).all()
    with pytest.raises(CalabError, match="do not fit"):
        editing.turn_in_place(World("life", (9, 3)), Window(0, 0, 9, 3), "clockwise")
