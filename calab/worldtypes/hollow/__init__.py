"""The Hollow: a valley whose plants grow and whose creatures evolve. docs/hollow.md is its manual.

`tick.py` lists the stages, and `layout.py` the arrays that they work on. What the tick calls is plain Python that is
compiled along with it; it allocates nothing, and avoids `:=`, which numba cannot always type.
"""

from calab.worldtypes.hollow.access import Ground, Hollow, Life
from calab.worldtypes.hollow.actions import ACTIONS, BITE, LEFT, REST, RIGHT, SPRINT, STRIKE, WALK
from calab.worldtypes.hollow.drivers import RULE, Network, Program, Wiring, forage
from calab.worldtypes.hollow.evaluator import ValleyEvaluator, valley
from calab.worldtypes.hollow.genome import Genome
from calab.worldtypes.hollow.layout import DAY, LAYERS, YEAR
from calab.worldtypes.hollow.lives import newick
from calab.worldtypes.hollow.measures import TRAITS
from calab.worldtypes.hollow.portraits import Link, Node, Portrait, Refusal, Roster
from calab.worldtypes.hollow.senses import SENSES
from calab.worldtypes.hollow.species import BROWSER, HUNTER, SCAVENGER, Setup, Species
from calab.worldtypes.hollow.trials import Card, Contest, arena
from calab.worldtypes.hollow.view import Cell

__all__ = [
    "ACTIONS",
    "BITE",
    "BROWSER",
    "DAY",
    "HUNTER",
    "LAYERS",
    "LEFT",
    "REST",
    "RIGHT",
    "RULE",
    "SCAVENGER",
    "SENSES",
    "SPRINT",
    "STRIKE",
    "TRAITS",
    "WALK",
    "YEAR",
    "Card",
    "Cell",
    "Contest",
    "Genome",
    "Ground",
    "Hollow",
    "Life",
    "Link",
    "Network",
    "Node",
    "Portrait",
    "Program",
    "Refusal",
    "Roster",
    "Setup",
    "Species",
    "ValleyEvaluator",
    "Wiring",
    "arena",
    "forage",
    "newick",
    "valley",
]
