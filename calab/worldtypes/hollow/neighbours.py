"""What is near a creature: land, food and other creatures."""

import math

from calab.worldtypes.hollow.layout import ALIVE, BULK, REACH, WATER, Record, State

NOBODY = -1


def index_cells(state: State) -> None:
    """Sorts the roster by cell. A run of cells in one row is then a run of `indexed`."""
    starts = state.starts
    creatures = state.creatures
    living = state.order[: state.books.alive]
    for cell in range(len(starts)):
        starts[cell] = 0
    for i in range(len(living)):
        starts[creatures[living[i]].cell] += 1
    total = 0
    for cell in range(len(starts)):
        total += starts[cell]
        starts[cell] = total
    for i in range(len(living) - 1, -1, -1):
        cell = creatures[living[i]].cell
        starts[cell] -= 1
        state.indexed[starts[cell]] = living[i]


def land_at(state: State, x: float, y: float) -> int:
    """The cell at a place, or −1 for open water, which is also all round the grid."""
    if not (0 <= x < state.width and 0 <= y < state.height):
        return -1
    cell = int(y) * state.width + int(x)
    return -1 if state.ground[WATER, cell] else cell


def ahead(me: Record, distance: float) -> tuple[float, float]:
    angle = math.tau * me.heading
    return me.x + distance * math.cos(angle), me.y + distance * math.sin(angle)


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
            if food[cell] > most:
                best = cell
                most = food[cell]
    return best


def quarry(state: State, me: Record) -> int:
    """The slot of the bulkiest living creature of a lower level in reach. Ties go to the lowest identity."""
    left, right, top, bottom = square(state, me, me.body[REACH])
    level = state.rows[me.species].level
    best = NOBODY
    most = 0.0
    eldest = 0
    for y in range(top, bottom):
        for i in range(state.starts[y * state.width + left], state.starts[y * state.width + right]):
            other = state.creatures[state.indexed[i]]
            better = other.body[BULK] > most or (other.body[BULK] == most and other.identity < eldest)
            if better and other.fate == ALIVE and state.rows[other.species].level < level:
                best = state.indexed[i]
                most = other.body[BULK]
                eldest = other.identity
    return best


def nearest(state: State, me: Record, radius: float, kin: bool) -> tuple[int, int]:
    """The slot of the nearest other of its row, or else of a higher level, in a square; and how many are there."""
    left, right, top, bottom = square(state, me, radius)
    level = state.rows[me.species].level
    best = NOBODY
    least = math.inf
    eldest = 0
    count = 0
    for y in range(top, bottom):
        for i in range(state.starts[y * state.width + left], state.starts[y * state.width + right]):
            other = state.creatures[state.indexed[i]]
            sought = other.species == me.species if kin else state.rows[other.species].level > level
            if sought and other.identity != me.identity and other.fate == ALIVE:
                count += 1
                gap = (other.x - me.x) ** 2 + (other.y - me.y) ** 2
                if gap < least or (gap == least and other.identity < eldest):
                    best = state.indexed[i]
                    least = gap
                    eldest = other.identity
    return best, count
