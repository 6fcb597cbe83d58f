"""The prisoner's dilemma on a lattice: cooperators survive in clusters, but only while all move together.

Each cell plays itself and its eight neighbours, and then copies whoever
of those scored most. Two cooperators get 1 each, and a defector gets
`temptation` from a cooperator. Between 1.8 and 2, the share of cooperators
tends to 0.318 (Martin Nowak and Robert May, 1992). In random order they
die out (Bernardo Huberman and Natalie Glance, 1993). Blue cooperates and
red defects; green and yellow have just changed from one to the other.
"""

from typing import Annotated

import numpy as np

from calab import Between, Bits, rule, stencil

COOPERATES, CHANGED = Bits(0), Bits(1)


def score(player, temptation):
    cooperators = sum(COOPERATES.of(each) for each in [player, *player.around])
    return cooperators * np.where(COOPERATES.of(player), 1, temptation)


@rule(density=0.9, palreq="dilemma", size=(200, 200))
@stencil(order=("together", "random", "sampled"))
def dilemma(cells, *, temptation: Annotated[float, Between(1, 2.5)] = 1.85):
    best, cooperates = score(cells, temptation), COOPERATES.of(cells)
    for other in cells.around:
        cooperates = np.where(score(other, temptation) > best, COOPERATES.of(other), cooperates)
        best = max(best, score(other, temptation))
    return COOPERATES.put(cooperates) | CHANGED.put(cooperates != COOPERATES.of(cells))


@dilemma.metrics
def measure(cells):
    return {"cooperators": COOPERATES.of(cells).mean()}
