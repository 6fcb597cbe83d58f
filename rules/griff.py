"""Griff: eleven colours in a ring, each eaten by the next, chase one another round in spirals.

A cell looks at one neighbour, picked by chance, and takes its colour if
that is the next in the ring. Wherever all the colours meet in order round
a point, the chase can never end, and that point winds out a spiral. David
Griffeath's cyclic automaton, in its random form.
"""

from typing import Annotated

from calab import Between, rule


@rule(worldtype=13, ocodereq="randnabe", patreq="griff", palreq="autocad")
def griff(neighbour, oldstate, *, colours: Annotated[int, Between(3, 32)] = 11):
    mine, theirs = oldstate % colours, neighbour % colours
    return theirs if theirs == (mine + 1) % colours else mine
