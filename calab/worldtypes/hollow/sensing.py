"""How a creature perceives.

The fan gives what 432 samples would, without taking them all. It reads two bytes for each cell, which stay in the
cache where the layers would not. `clearance` is how many cells off the nearest water is, so a ray can leap ahead
until it meets some; a border of water ends it before it can leave the array. Then it looks for food in `marks`, as
far as the first that it finds. Most is within three cells, which are one word of bits that all rays search at once.

    bit of marks    6 … 2                          1         0
    shows           a creature of level 5 … 1      carrion   plant
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from calab.worldtypes.hollow.lanes import converted, load_lanes, store_lanes, which_lack
from calab.worldtypes.hollow.layout import (
    BASIC_INPUTS,
    BULK,
    CARRION,
    FULL,
    HEAT,
    INPUTS,
    MOISTURE,
    NOBODY,
    PLANT,
    SCENT,
    SIGHT,
    Array,
    Record,
    State,
)
from calab.worldtypes.hollow.neighbours import ahead, face, nearest
from calab.worldtypes.hollow.senses import (
    AGE,
    DAMP,
    FOOD_IN_REACH,
    FOOD_RAYS,
    KIN,
    LIGHT,
    MORSEL,
    PLENTY,
    QUARRY,
    RAYS,
    SAMPLES_PER_CELL,
    SCENT_AHEAD,
    SCENT_HERE,
    STORE,
    THREAT,
    WARMTH,
    WATER_RAYS,
    WOUND,
    samples_per_ray,
)

_PLANT_MARK = 1
_CARRION_MARK = 2
_ANGLES = np.radians(15.0 * (np.arange(RAYS) - RAYS // 2))
_COS = np.cos(_ANGLES)
_SIN = np.sin(_ANGLES)
_NEAR = 3
_NEAR_SAMPLES = _NEAR * SAMPLES_PER_CELL
_POINT = 32
"""Places along a ray are whole numbers with this many bits after the point: a sample then takes no rounding."""


def mark_food(state: State, top: int, bottom: int) -> None:
    """In those rows."""
    ground = state.ground
    marks = state.marks
    width = state.width
    for y in range(top, bottom):
        row = (y + 1) * (width + 2) + 1
        for x in range(width):
            cell = y * width + x
            marks[row + x] = (ground[PLANT, cell] >= MORSEL) | (ground[CARRION, cell] >= MORSEL) << 1


def mark_creatures(state: State) -> None:
    """Only a higher level looks for them."""
    highest = 0
    for species in range(len(state.rows)):
        highest = max(highest, state.rows[species].level)
    for i in range(state.books.alive if highest > 1 else 0):
        entry = state.indexed[i]
        place = entry.cell + 2 * (entry.cell // state.width) + state.width + 3
        state.marks[place] |= _level_mark(state.rows[entry.species].level)


def _level_mark(level: int) -> int:
    return 2 << level


def sense(state: State, slot: int, senses: Array, food: float, prey: bool) -> None:
    """Fills the inputs. `food` and `prey` say what is in reach."""
    me = state.creatures[slot]
    row = state.rows[me.species]
    lower_levels = _level_mark(row.level) - _level_mark(1)
    edible = (_PLANT_MARK if row.diet == PLANT else _CARRION_MARK) | lower_levels
    _fan(state, me, edible, senses)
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
        _sense_extras(state, slot, senses, organs << BASIC_INPUTS)


def _fan(state: State, me: Record, edible: int, senses: Array) -> None:
    clearance = state.clearance
    stride = state.width + 2
    face(me)
    one = 2.0**_POINT
    step = one / SAMPLES_PER_CELL
    sight = me.body[SIGHT]
    samples = samples_per_ray(sight)
    fade = 1 / (SAMPLES_PER_CELL * sight)
    cos = step * me.cos
    sin = step * me.sin
    x, y = int(me.x * one) + (1 << _POINT), int(me.y * one) + (1 << _POINT)
    _find_near_food(state, x, y, cos, sin, edible, fade, senses)
    first_leap = _leap(clearance[_place(x, y, stride)])
    unsure = 0  # a bit for each ray, gathered without a branch, which the processor could not guess
    for ray in range(RAYS):
        senses[WATER_RAYS + ray] = 0.0
        may_be_wet = max(first_leap, me.dry[ray]) <= samples
        unsure |= (may_be_wet | (senses[FOOD_RAYS + ray] <= 0)) << ray
    while unsure:
        ray = trailing_zeros(unsure)
        unsure &= unsure - 1
        dx = int(_COS[ray] * cos + _SIN[ray] * -sin)
        dy = int(_COS[ray] * sin + _SIN[ray] * cos)
        wet = max(first_leap, me.dry[ray])  # ends as the first sample in water, or beyond the last
        while wet <= samples:
            clear = clearance[_place(x + wet * dx, y + wet * dy, stride)]
            if not clear:
                senses[WATER_RAYS + ray] = 1 - wet * fade
                break
            wet += _leap(clear)
        me.dry[ray] = min(wet, 255)
        end = min(wet, samples + 1)
        if senses[FOOD_RAYS + ray] <= max(0.0, 1 - end * fade):  # none is near, or it lies beyond the end
            food = _far_food(state, x, y, dx, dy, end, edible)
            senses[FOOD_RAYS + ray] = 1 - food * fade if food < end else 0.0


def _far_food(state: State, x: int, y: int, dx: int, dy: int, end: int, edible: int) -> int:
    """The first sample beyond the near ones that is on food, or else the `end` or more.

    Five samples in a row lie within two cells by two, so they are passed over together if those are bare.
    """
    marks = state.marks
    stride = state.width + 2
    sample = _NEAR_SAMPLES + 1
    while sample < end:
        last = min(sample + SAMPLES_PER_CELL, end - 1)
        one_x, other_x = x + sample * dx >> _POINT, x + last * dx >> _POINT
        one_y, other_y = (y + sample * dy >> _POINT) * stride, (y + last * dy >> _POINT) * stride
        if (marks[one_y + one_x] | marks[one_y + other_x] | marks[other_y + one_x] | marks[other_y + other_x]) & edible:
            for each in range(sample, last + 1):
                if marks[_place(x + each * dx, y + each * dy, stride)] & edible:
                    return each
        sample = last + 1
    return sample


def _find_near_food(
    state: State, x: int, y: int, cos: float, sin: float, edible: int, fade: float, senses: Array
) -> None:
    """Leaves in each ray's sense the nearness of its food as if there were no water, or at most 0 if none is near."""
    stride = state.width + 2
    corner = _place(x, y, stride) - _NEAR * (stride + 1)
    bare = 0
    for row in range(2 * _NEAR + 1):  # what lies off the grid is behind water, so any bytes serve for it
        bare |= which_lack(state.marks, min(max(corner + row * stride, 0), len(state.marks) - 8), edible) << 8 * row
    along, across = load_lanes(_COS, 0, RAYS), load_lanes(_SIN, 0, RAYS)
    dx = converted(along * cos + across * -sin)
    dy = converted(along * sin + across * cos)
    xs = dx * 0 + ((x & (1 << _POINT) - 1) + (_NEAR << _POINT))
    ys = dx * 0 + ((y & (1 << _POINT) - 1) + (_NEAR << _POINT))
    everywhere_bare = dx * 0 + bare
    first = dx * 0 + (1 << _POINT)
    for sample in range(1, _NEAR_SAMPLES + 1):
        xs = xs + dx
        ys = ys + dy
        is_bare = everywhere_bare >> (ys >> _POINT << 3) + (xs >> _POINT) & 1
        first = min(first, (is_bare << _POINT) + sample)
    store_lanes(senses, FOOD_RAYS, converted(first) * -fade + 1, RAYS)


def _place(x: int, y: int, stride: int) -> int:
    return (y >> _POINT) * stride + (x >> _POINT)


def _leap(clear: int) -> int:
    """How many samples on the first is that could be wet."""
    return max(0, clear - 1) * SAMPLES_PER_CELL + 1


def _sense_extras(state: State, slot: int, senses: Array, wanted: int) -> None:
    """Only the inputs whose bits are `wanted`: the others stay 0."""
    me = state.creatures[slot]
    for nearness in range(THREAT, KIN + 1, 2):
        if wanted >> nearness & 0b11:  # it, or its bearing
            _sense_nearest(state, slot, senses, nearness)
    if wanted >> SCENT_HERE & 0b11:
        _smell(state, me, senses)
    senses[DAMP] = state.ground[MOISTURE, me.cell]
    senses[AGE] = (state.books.tick - me.born) / state.laws.lifespan
    for extra in range(BASIC_INPUTS, INPUTS):
        senses[extra] = senses[extra] if wanted >> extra & 1 else 0.0


def _smell(state: State, me: Record, senses: Array) -> None:
    x, y = ahead(me, 1.0)
    column = min(max(int(x), 0), state.width - 1)
    row = min(max(int(y), 0), state.height - 1)
    here = state.ground[SCENT, me.cell]
    senses[SCENT_HERE] = math.tanh(here)
    senses[SCENT_AHEAD] = math.tanh(state.ground[SCENT, row * state.width + column] - here)


def _sense_nearest(state: State, slot: int, senses: Array, nearness: int) -> None:
    """Fills the input `nearness`, which is THREAT or KIN, and the bearing that follows it."""
    me = state.creatures[slot]
    sight = me.body[SIGHT]
    found, _ = nearest(state, slot, sight + 1, nearness == KIN)
    if found == NOBODY:
        return
    other = state.creatures[found]
    dx, dy = other.x - me.x, other.y - me.y
    distance = math.sqrt(dx * dx + dy * dy)
    if distance < sight:
        turns = math.atan2(dy, dx) / math.tau - me.heading
        senses[nearness] = 1 - distance / sight
        senses[nearness + 1] = 2 * ((turns + 0.5) % 1 - 0.5)
