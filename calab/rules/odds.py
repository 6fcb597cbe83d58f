"""From the branches that chance takes through a rule to the lotteries of its table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from calab.engine.lotteries import TICKETS, Lottery
from calab.rules.intervals import Box, volume


class Outcomes(NamedTuple):
    """Of one neighbourhood, a branch at a time."""

    states: tuple[int, ...]
    boxes: tuple[Box, ...]


def lotteries_for(answers: Iterable[Outcomes]) -> dict[Outcomes, Lottery]:
    """Branches become one outcome only if they agree wherever chance is cut in the same way.

    To merge all that happen to agree would cost more than it saves. "Copy a random neighbour" would then need
    gates to find which neighbours are equal.
    """
    alike: dict[tuple[Box, ...], list[Outcomes]] = defaultdict(list)
    for answer in dict.fromkeys(answers):
        alike[answer.boxes].append(answer)

    lotteries = {}
    for boxes, group in alike.items():
        tickets = _tickets_by_outcome(boxes, [answer.states for answer in group])
        limits = tuple(accumulate(tickets.values()))
        for answer in group:
            states = tuple(answer.states[branch] for branch in tickets)
            is_certain = len(set(states)) == 1
            lotteries[answer] = Lottery(states[:1], (TICKETS,)) if is_certain else Lottery(states, limits)
    return lotteries


def _tickets_by_outcome(boxes: Sequence[Box], states: Sequence[tuple[int, ...]]) -> dict[int, int]:
    """How many tickets each outcome gets, under the number of its first branch. One that gets none is left out."""
    first_to_give: dict[tuple[int, ...], int] = {}
    probabilities: dict[int, float] = defaultdict(float)
    for branch, results in enumerate(zip(*states, strict=True)):
        probabilities[first_to_give.setdefault(results, branch)] += volume(boxes[branch])

    tickets = {}
    start = 0
    for branch, total in zip(probabilities, accumulate(probabilities.values()), strict=True):
        limit = round(total * TICKETS)  # of the running total, so that the errors do not add up
        if limit > start:
            tickets[branch] = limit - start
        start = limit
    return tickets
