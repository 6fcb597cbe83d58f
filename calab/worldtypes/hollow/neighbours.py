"""What is near a creature: land, food and other creatures."""

import math

from calab.worldtypes.hollow.layout import BULK, NOBODY, REACH, Record, State

BUCKET = 3
"""The index takes 2³ cells together, as most cells are empty."""


def index_cells(state: State) -> None:
    """Sorts the roster by the cells in its deeds. A run of cells in one row then lies within a run of `indexed`."""
    starts = state.starts
    deeds = state.deeds
    alive = state.books.alive
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for rank in range(alive):
        starts[deeds[rank].cell >> BUCKET] += 1
    total = 0
    for bucket in range(len(starts)):
        total += starts[bucket]
        starts[bucket] = total
    for rank in range(alive):
        deed = deeds[rank]
        place = starts[deed.cell >> BUCKET] - 1
        starts[deed.cell >> BUCKET] = place
        entry = state.indexed[place]
        entry.cell = deed.cell
        entry.rank = rank
        entry.slot = state.order[rank]
        entry.species = deed.species


def land_at(state: State, x: float, y: float) -> int:
    """The cell at a place, or −1 for open water, which is also all round the grid."""
    if not (0 <= x < state.width and 0 <= y < state.height):
        return -1
    is_land = state.clearance[(int(y) + 1) * (state.width + 2) + int(x) + 1]  # smaller than the layer, so in the cache
    return int(y) * state.width + int(x) if is_land else -1


def face(me: Record) -> None:
    """Most creatures have neither turned nor moved since this was last worked out."""
    if not me.facing:
        for ray in range(len(me.dry)):
            me.dry[ray] = 0
        me.cos = math.cos(math.tau * me.heading)
        me.sin = math.sin(math.tau * me.heading)
        me.facing = 1


def ahead(me: Record, distance: float) -> tuple[float, float]:
    """For one that has chosen in this tick, and so is `facing`."""
    return me.x + distance * me.cos, me.y + distance * me.sin


def square(state: State, me: Record, radius: float) -> tuple[int, int, int, int]:
    """The left, right, top and bottom of the cells within int(radius); right and bottom lie just outside."""
    x, y = int(me.x), int(me.y)
    cells = int(min(radius, state.width + state.height))
    left, right = max(0, x - cells), min(state.width, x + cells + 1)
    top, bottom = max(0, y - cells), min(state.height, y + cells + 1)
    return left, right, top, bottom


def richest(state: State, me: Record) -> int:
    """The cell in reach with most of the creature's food. Ties go to the first."""
    left, right, top, bottom = square(state, me, me.body[REACH])
    food = state.ground[state.rows[me.species].diet]
    best = top * state.width + left
    most = food[best]
    for y in range(top, bottom):
        for cell in range(y * state.width + left, y * state.width + right):
            best = cell if food[cell] > most else best
            most = max(most, food[cell])
    return best


def _entries(state: State, first: int, end: int) -> tuple[int, int]:
    """Where in the index those in a run of cells are, among a few on either side."""
    return state.starts[first >> BUCKET], state.starts[(end - 1 >> BUCKET) + 1]


def quarry(state: State, me: Record) -> int:
    """The rank of the bulkiest creature of a lower level in reach. Ties go to the lowest identity."""
    left, right, top, bottom = square(state, me, me.body[REACH])
    level = state.rows[me.species].level
    best = NOBODY
    most = 0.0
    for y in range(top, bottom):
        first, end = y * state.width + left, y * state.width + right
        start, stop = _entries(state, first, end)
        for i in range(start, stop):
            entry = state.indexed[i]
            if first <= entry.cell < end and state.rows[entry.species].level < level:
                bulk = state.creatures[entry.slot].body[BULK]
                if bulk > most or (bulk == most and entry.rank < best):
                    best = entry.rank
                    most = bulk
    return best


def nearest(state: State, slot: int, radius: float, kin: bool) -> tuple[int, int]:
    """The slot of the nearest other of its row, or else of a higher level, in a square; and how many are there."""
    me = state.creatures[slot]
    left, right, top, bottom = square(state, me, radius)
    level = state.rows[me.species].level
    best = NOBODY
    least = math.inf
    eldest = 0
    count = 0
    for y in range(top, bottom):
        first, end = y * state.width + left, y * state.width + right
        start, stop = _entries(state, first, end)
        for i in range(start, stop):
            entry = state.indexed[i]
            sought = entry.species == me.species if kin else state.rows[entry.species].level > level
            if sought & (first <= entry.cell) & (entry.cell < end) & (entry.slot != slot):
                count += 1
                other = state.creatures[entry.slot]
                dx, dy = other.x - me.x, other.y - me.y
                gap = dx * dx + dy * dy
                if gap < least or (gap == least and entry.rank < eldest):
                    best = entry.slot
                    least = gap
                    eldest = entry.rank
    return best, count
