"""What a creature perceives. `sensing.py` works it out."""

from calab.worldtypes.hollow.layout import BASIC_INPUTS, INPUTS

RAYS = 9
SAMPLES_PER_CELL = 4
_OF_ITSELF = ("store", "food in reach", "quarry", "light", "heat", "wound")
_EXTRA = ("threat", "threat bearing", "kin", "kin bearing", "scent", "scent ahead", "moisture", "age")
SENSES = (
    *(f"food {ray}" for ray in range(RAYS)),
    *(f"water {ray}" for ray in range(RAYS)),
    *_OF_ITSELF,
    *_EXTRA,
)
FOOD_RAYS = 0
WATER_RAYS = RAYS
STORE, FOOD_IN_REACH, QUARRY, LIGHT, WARMTH, WOUND = range(2 * RAYS, BASIC_INPUTS)
THREAT, THREAT_BEARING, KIN, KIN_BEARING, SCENT_HERE, SCENT_AHEAD, DAMP, AGE = range(BASIC_INPUTS, INPUTS)

MORSEL = 0.25
"""The grams from which food stands in a cell."""
PLENTY = 50.0
MOST_LEVEL = 5


def samples_per_ray(sight: float) -> int:
    return int(SAMPLES_PER_CELL * sight)
