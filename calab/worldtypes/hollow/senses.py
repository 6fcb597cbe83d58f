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
)
from calab.worldtypes.hollow.neighbours import NOBODY, ahead, nearest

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

_PLANT_MARK = 1
_CARRION_MARK = 2
_ANGLES = np.radians(15.0 * (np.arange(RAYS) - RAYS // 2))
_COS = np.cos(_ANGLES)
_SIN = np.sin(_ANGLES)
_POINT = 32
"""Places along a ray are whole numbers with this many bits after the point: a sample then takes no rounding."""


def mark_cells(state: State) -> None:
    stride = state.width + 2
    for y in range(state.height):
        marks = state.marks[(y + 1) * stride + 1 :]
        plant = state.ground[PLANT, y * state.width :]
        carrion = state.ground[CARRION, y * state.width :]
        for x in range(state.width):
            marks[x] = (plant[x] >= MORSEL) | (carrion[x] >= MORSEL) << 1
    for i in range(state.books.alive):
        me = state.creatures[state.order[i]]
        state.marks[(int(me.y) + 1) * stride + int(me.x) + 1] |= _level_mark(state.rows[me.species].level)


def _level_mark(level: int) -> int:
    return 2 << level


def samples_per_ray(sight: float) -> int:
    return int(SAMPLES_PER_CELL * sight)


def sense(state: State, me: Record, senses: Array, food: float, prey: bool) -> None:
    """Fills the inputs. `food` and `prey` say what is in reach."""
    row = state.rows[me.species]
    lower_levels = _level_mark(row.level) - _level_mark(1)
    edible = (_PLANT_MARK if row.diet == PLANT else _CARRION_MARK) | lower_levels
    _fan(state.marks, state.clearance, state.width + 2, me, edible, senses)
    senses[STORE] = me.store / me.body[FULL]
    senses[FOOD_IN_REACH] = min(1.0, food / PLENTY)
    senses[QUARRY] = prey
    senses[LIGHT] = state.books.light
    senses[WARMTH] = state.ground[HEAT, me.cell] / 30
    senses[WOUND] = me.wound / me.body[BULK]
    for extra in range(BASIC_INPUTS, INPUTS):
        senses[extra] = 0.0
    organs = row.organs if row.program else me.organs
    if organs:
        _sense_extras(state, me, senses, organs << BASIC_INPUTS)


def _fan(marks: Array, clearance: Array, stride: int, me: Record, edible: int, senses: Array) -> None:
    one = 2.0**_POINT
    step = one / SAMPLES_PER_CELL
    sight = me.body[SIGHT]
    samples = samples_per_ray(sight)
    fade = 1 / (SAMPLES_PER_CELL * sight)
    cos = step * math.cos(math.tau * me.heading)
    sin = step * math.sin(math.tau * me.heading)
    x, y = int(me.x * one) + (1 << _POINT), int(me.y * one) + (1 << _POINT)
    first_leap = _leap(clearance[_place(x, y, stride)])
    for ray in range(RAYS):
        dx = int(cos * _COS[ray] - sin * _SIN[ray])
        dy = int(sin * _COS[ray] + cos * _SIN[ray])
        wet = first_leap  # ends as the first sample in water, or beyond the last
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
        senses[FOOD_RAYS + ray] = food
        senses[WATER_RAYS + ray] = 1 - wet * fade if wet <= samples else 0.0


def _place(x: int, y: int, stride: int) -> np.uint64:
    return np.uint64((y >> _POINT) * stride + (x >> _POINT))


def _leap(clear: int) -> int:
    """How many samples on the first is that could be wet."""
    return max(0, clear - 1) * SAMPLES_PER_CELL + 1


def _sense_extras(state: State, me: Record, senses: Array, wanted: int) -> None:
    """Only the inputs whose bits are `wanted`: the others stay 0."""
    for nearness in range(THREAT, KIN + 1, 2):
        if wanted >> nearness & 0b11:  # it, or its bearing
            _sense_nearest(state, me, senses, nearness)
    scent = state.ground[SCENT]
    x, y = ahead(me, 1.0)
    column = min(max(int(x), 0), state.width - 1)
    row = min(max(int(y), 0), state.height - 1)
    in_front = row * state.width + column
    senses[SCENT_HERE] = math.tanh(scent[me.cell])
    senses[SCENT_AHEAD] = math.tanh(scent[in_front] - scent[me.cell])
    senses[DAMP] = state.ground[MOISTURE, me.cell]
    senses[AGE] = (state.books.tick - me.born) / state.laws.lifespan
    for extra in range(BASIC_INPUTS, INPUTS):
        senses[extra] = senses[extra] if wanted >> extra & 1 else 0.0


def _sense_nearest(state: State, me: Record, senses: Array, nearness: int) -> None:
    """Fills the input `nearness`, which is THREAT or KIN, and the bearing that follows it."""
    sight = me.body[SIGHT]
    slot, _ = nearest(state, me, sight + 1, nearness == KIN)
    if slot == NOBODY:
        return
    other = state.creatures[slot]
    dx, dy = other.x - me.x, other.y - me.y
    distance = math.sqrt(dx * dx + dy * dy)
    if distance < sight:
        turns = math.atan2(dy, dx) / math.tau - me.heading
        senses[nearness] = 1 - distance / sight
        senses[nearness + 1] = 2 * ((turns + 0.5) % 1 - 0.5)
