"""Whether a world repeats itself."""

from collections.abc import Callable
from typing import NamedTuple

from calab.engine.neighbourhood import Coin, Parity
from calab.rules.record import Rule
from calab.world import World
from calab.worldtypes.evaluators import parameters


class Cycle(NamedTuple):
    period: int
    by: int
    """A generation at which the world is in the cycle already."""


def depends_on_state_alone(rule: Rule) -> bool:
    """If not, a state that comes twice need not be followed by the same."""
    if evaluator := rule.evaluator:
        wanted = parameters(evaluator.written)
        if any(name in ("rng", "seed", "generation") or name.startswith("chance") for name in wanted):
            return False
    return not rule.automaton.noise and not any(isinstance(leaf, Coin) for leaf in rule.automaton.neighbourhood.leaves)


def find_cycle(world: World, most: int, patience: int = 1, stop: Callable[[], bool] = lambda: False) -> Cycle | None:
    """Steps the world, by `most` generations at most, until it is exactly as it was.

    Brent's method: each state is compared with one kept from earlier, which is renewed after `patience`
    generations, then twice that, and so on. So memory stays flat however long the search.
    """
    if not depends_on_state_alone(world.rule):
        return None
    beat = 2 if Parity("t") in world.rule.automaton.neighbourhood.leaves else 1  # the blocks must be as they were too
    since, counts, digest = world.generation, world.plane_counts, world.digest
    for _ in range(most // beat):
        if stop():
            break
        world.step(beat)
        if world.plane_counts == counts and world.digest == digest:  # the counts are far cheaper
            return Cycle(world.generation - since, since)
        if world.generation - since >= patience:
            since, counts, digest, patience = world.generation, world.plane_counts, world.digest, 2 * patience
    return None
