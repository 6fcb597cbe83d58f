"""What a creature perceives.

The fan reads `marks`: one byte for each cell, with a border of water, so that a ray ends before it can leave the
array. It is small enough to stay in the cache, where the layers are not.

    bit      7 … 3                   2         1       0
    shows    a creature of level     carrion   plant   water
             5 … 1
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
    WATER,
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
WATER_MARK = 1

_ANGLES = np.radians(15.0 * (np.arange(RAYS) - RAYS // 2))
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_POINT = 32
"""Places along a ray are whole numbers with this many bits after the point: a sample then takes no rounding."""


def mark_cells(v: State) -> None:
    for y in range(v.height):
        marks, cell = v.marks[(y + 1) * (v.width + 2) + 1 :], y * v.width
        water, plant, carrion = v.ground[WATER, cell:], v.ground[PLANT, cell:], v.ground[CARRION, cell:]
        for x in range(v.width):
            marks[x] = (water[x] != 0) | (plant[x] >= MORSEL) << 1 | (carrion[x] >= MORSEL) << 2
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        v.marks[(int(me.y) + 1) * (v.width + 2) + int(me.x) + 1] |= 4 << v.rows[me.species].level


def samples_per_ray(sight: float) -> int:
    return int(SAMPLES_PER_CELL * sight)


def sense(v: State, me: Record, senses: Array, food: float, prey: bool) -> None:
    """Fills the inputs. `food` and `prey` say what is in reach."""
    row = v.rows[me.species]
    edible = (2 if row.diet == PLANT else 4) | ((4 << row.level) - 8)
    _fan(v.marks, v.width + 2, me, edible, senses)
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


def _fan(marks: Array, stride: int, me: Record, edible: int, senses: Array) -> None:
    one, sight = 2.0**_POINT, me.body[SIGHT]
    step, samples, fade = one / SAMPLES_PER_CELL, samples_per_ray(sight), 1 / (SAMPLES_PER_CELL * sight)
    cos, sin = step * math.cos(math.tau * me.heading), step * math.sin(math.tau * me.heading)
    for ray in range(RAYS):
        x, y = int(me.x * one) + (1 << _POINT), int(me.y * one) + (1 << _POINT)
        dx, dy = int(cos * _COS[ray] - sin * _SIN[ray]), int(sin * _COS[ray] + cos * _SIN[ray])
        sought, food, water = edible | WATER_MARK, 0.0, 0.0
        for sample in range(1, samples + 1):
            x, y = x + dx, y + dy
            seen = marks[np.uint64((y >> _POINT) * stride + (x >> _POINT))] & sought
            if seen:
                if seen & WATER_MARK:
                    water = 1 - sample * fade
                    break
                food, sought = 1 - sample * fade, WATER_MARK
        senses[FOOD_RAYS + ray], senses[WATER_RAYS + ray] = food, water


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
