"""What can still become of a world: the states that it may reach, and whether life can return."""

import copy

import numpy as np

from calab.engine import reference
from calab.engine.automaton import live_planes
from calab.lab.period import CycleWatch
from calab.world import World

LEAST_AHEAD, MOST_AHEAD = 256, 4096
"""Where nothing proves a world dead, it must stay empty to the end of its run, within these many generations."""
LUCKY_WAIT = 16
"""Generations before asking again whether luck could change an empty world, which is slow to find out."""


def states_ahead(world: World) -> list[int] | None:
    """The bytes that its table can give from here on. None for an evaluator."""
    if world.rule.code:
        return None
    automaton = world.rule.automaton
    planes = live_planes(automaton, world.planes_used, always=0)
    return list(map(int, np.unique(automaton.results(planes))))


class DeathWatch:
    """Is shown every generation of a run that ends at `end`, and notices when nothing can come back.

    No population is not enough: under B0 it returns at once, and a forest grows again after a fire.
    """

    def __init__(self, world: World, end: int) -> None:
        self._world = world
        self._end = end
        self._returns_at = world.generation

    def observe(self) -> bool:
        world = self._world
        if world.generation < self._returns_at or world.population:
            return False
        if (said := world.is_dead()) is not None:
            return said
        ahead = states_ahead(world)
        if ahead is not None and not any(world.rule.alive[state] for state in ahead):
            return True
        if _may_change_by_luck(world):
            self._returns_at = world.generation + LUCKY_WAIT
            return False
        return not self._life_returns()

    def _life_returns(self) -> bool:
        twin = copy.copy(self._world)
        cycles = CycleWatch(twin)
        for _ in range(min(max(self._end - twin.generation, LEAST_AHEAD), MOST_AHEAD)):
            twin.step()
            if twin.population:
                self._returns_at = twin.generation
                return True
            if cycles.observe():
                break
        if _may_change_by_luck(twin):
            self._returns_at = twin.generation
            return True
        return False


def _may_change_by_luck(world: World) -> bool:
    """Under a table with chance. Looking ahead would miss what happens very rarely."""
    automaton = world.rule.automaton
    if not (lotteries := automaton.lotteries):
        return False
    padded = world.space.padded(world.living_cells, *automaton.neighbourhood.reach)
    for generation in (world.generation, world.generation + 1):  # a rule may act only in every other one
        indices = reference.indices(automaton, padded, world.seed, generation)
        states = lotteries.states[lotteries.occurring(indices.ravel().astype(np.intp))]
        if (states != states[:, :1]).any():
            return True
    return False
