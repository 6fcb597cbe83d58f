"""What a creature perceives.

The fan gives what 432 samples would, without taking them all. It reads two bytes for each cell, which stay in the
cache where the layers would not. `clearance` is how many cells off the nearest water is, so a ray can leap ahead
until it meets some; a border of water ends it before it can leave the array. Then it looks for food in `marks`, as
far as the first that it finds.

    bit of marks    6 … 2                          1         0
    shows           a creature of level 5 … 1      carrion   plant
"""

import math

import numpy as np

from calab.worldtypes.hollow.layout import (
    BASIC_INPUTS,
    BULK,
    CARRION,
    FULL,
    HEAT,
    INPUTS,
    MOISTURE,
    PLANT,
    SCENT,
    SIGHT,
    Array,
    Record,
    State,
)  # fmt: skip
from calab.worldtypes.hollow.neighbours import NOBODY, ahead, nearest

RAYS, SAMPLES_PER_CELL = 9, 4
SENSES = (
    *(f"food {ray}" for ray in range(RAYS)), *(f"water {ray}" for ray in range(RAYS)),
    "store", "food in reach", "quarry", "light", "heat", "wound",
    "threat", "threat bearing", "kin", "kin bearing", "scent", "scent ahead", "moisture", "age",
)  # fmt: skip
FOOD_RAYS, WATER_RAYS = 0, RAYS
STORE, FOOD_IN_REACH, QUARRY, LIGHT, WARMTH, WOUND = range(2 * RAYS, BASIC_INPUTS)
THREAT, THREAT_BEARING, KIN, KIN_BEARING, SCENT_HERE, SCENT_AHEAD, DAMP, AGE = range(BASIC_INPUTS, INPUTS)

MORSEL = 0.25
"""The grams from which food stands in a cell."""
PLENTY = 50.0
MOST_LEVEL = 5

_ANGLES = np.radians(15.0 * (np.arange(RAYS) - RAYS // 2))
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_POINT = 32
"""Places along a ray are whole numbers with this many bits after the point: a sample then takes no rounding."""


def mark_cells(v: State) -> None:
    for y in range(v.height):
        marks, cell = v.marks[(y + 1) * (v.width + 2) + 1 :], y * v.width
        plant, carrion = v.ground[PLANT, cell:], v.ground[CARRION, cell:]
        for x in range(v.width):
            marks[x] = (plant[x] >= MORSEL) | (carrion[x] >= MORSEL) << 1
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        v.marks[(int(me.y) + 1) * (v.width + 2) + int(me.x) + 1] |= 2 << v.rows[me.species].level


def samples_per_ray(sight: float) -> int:
    return int(SAMPLES_PER_CELL * sight)


def sense(v: State, me: Record, senses: Array, food: float, prey: bool) -> None:
    """Fills the inputs. `food` and `prey` say what is in reach."""
    row = v.rows[me.species]
    edible = (1 if row.diet == PLANT else 2) | ((2 << row.level) - 4)
    _fan(v.marks, v.clearance, v.width + 2, me, edible, senses)
    senses[STORE] = me.store / me.body[FULL]
    senses[FOOD_IN_REACH] = min(1.0, food / PLENTY)
    senses[QUARRY] = prey
    senses[LIGHT] = v.books.light
    senses[WARMTH] = v.ground[HEAT, me.cell] / 30
    senses[WOUND] = me.wound / me.body[BULK]
    for extra in range(BASIC_INPUTS, INPUTS):
        senses[extra] = 0.0
    organs = row.organs if row.program else me.organs
    if organs:
        _sense_extras(v, me, senses, organs << BASIC_INPUTS)


def _fan(marks: Array, clearance: Array, stride: int, me: Record, edible: int, senses: Array) -> None:
    one, sight = 2.0**_POINT, me.body[SIGHT]
    step, samples, fade = one / SAMPLES_PER_CELL, samples_per_ray(sight), 1 / (SAMPLES_PER_CELL * sight)
    cos, sin = step * math.cos(math.tau * me.heading), step * math.sin(math.tau * me.heading)
    x, y = int(me.x * one) + (1 << _POINT), int(me.y * one) + (1 << _POINT)
    first_leap = _leap(clearance[_place(x, y, stride)])
    for ray in range(RAYS):
        dx, dy = int(cos * _COS[ray] - sin * _SIN[ray]), int(sin * _COS[ray] + cos * _SIN[ray])
        wet = first_leap
        while wet <= samples:
            clear = clearance[_place(x + wet * dx, y + wet * dy, stride)]
            if not clear:
                break
            wet += _leap(clear)
        food = 0.0
        for sample in range(1, min(wet, samples + 1)):
            if marks[_place(x + sample * dx, y + sample * dy, stride)] & edible:
                food = 1 - sample * fade
                break
        senses[FOOD_RAYS + ray], senses[WATER_RAYS + ray] = food, 1 - wet * fade if wet <= samples else 0.0


def _place(x: int, y: int, stride: int) -> np.uint64:
    return np.uint64((y >> _POINT) * stride + (x >> _POINT))


def _leap(clear: int) -> int:
    """How many samples on the first is that could be wet."""
    return max(0, clear - 1) * SAMPLES_PER_CELL + 1


def _sense_extras(v: State, me: Record, senses: Array, wanted: int) -> None:
    """Only the inputs whose bits are `wanted`: the others stay 0."""
    sight, scent = me.body[SIGHT], v.ground[SCENT]
    for nearness in range(THREAT, KIN + 1, 2):
        slot = nearest(v, me, sight + 1, nearness == KIN)[0] if wanted >> nearness & 3 else NOBODY
        if slot != NOBODY:
            dx, dy = v.creatures[slot].x - me.x, v.creatures[slot].y - me.y
            distance = math.sqrt(dx * dx + dy * dy)
            if distance < sight:
                senses[nearness] = 1 - distance / sight
                senses[nearness + 1] = 2 * ((math.atan2(dy, dx) / math.tau - me.heading + 0.5) % 1 - 0.5)
    x, y = ahead(me, 1.0)
    before = min(max(int(y), 0), v.height - 1) * v.width + min(max(int(x), 0), v.width - 1)
    senses[SCENT_HERE] = math.tanh(scent[me.cell])
    senses[SCENT_AHEAD] = math.tanh(scent[before] - scent[me.cell])
    senses[DAMP] = v.ground[MOISTURE, me.cell]
    senses[AGE] = (v.books.tick - me.born) / v.laws.lifespan
    for extra in range(BASIC_INPUTS, INPUTS):
        senses[extra] = senses[extra] if wanted >> extra & 1 else 0.0
