"""What is near a creature: land, food and other creatures."""

import math

from calab.worldtypes.hollow.layout import ALIVE, BULK, REACH, WATER, Record, State

NOBODY = -1


def index_cells(v: State) -> None:
    """Sorts the roster by cell. A run of cells in one row is then a run of `indexed`."""
    starts, creatures, living = v.starts, v.creatures, v.order[: v.books.alive]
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
        v.indexed[starts[cell]] = living[i]


def land_at(v: State, x: float, y: float) -> int:
    """The cell at a place, or −1 for open water, which is also all round the grid."""
    if not (0 <= x < v.width and 0 <= y < v.height):
        return -1
    cell = int(y) * v.width + int(x)
    return -1 if v.ground[WATER, cell] else cell


def ahead(me: Record, distance: float) -> tuple[float, float]:
    angle = math.tau * me.heading
    return me.x + distance * math.cos(angle), me.y + distance * math.sin(angle)


def square(v: State, me: Record, radius: float) -> tuple[int, int, int, int]:
    """The left, right, top and bottom of the cells within int(radius); right and bottom lie just outside."""
    x, y, cells = int(me.x), int(me.y), int(min(radius, v.width + v.height))
    return max(0, x - cells), min(v.width, x + cells + 1), max(0, y - cells), min(v.height, y + cells + 1)


def richest(v: State, me: Record) -> int:
    """The cell in reach with most of the creature's food. Ties go to the first."""
    left, right, top, bottom = square(v, me, me.body[REACH])
    food, best = v.ground[v.rows[me.species].diet], top * v.width + left
    most = food[best]
    for y in range(top, bottom):
        for cell in range(y * v.width + left, y * v.width + right):
            best, most = (cell, food[cell]) if food[cell] > most else (best, most)
    return best


def quarry(v: State, me: Record) -> int:
    """The slot of the bulkiest living creature of a lower level in reach. Ties go to the lowest identity."""
    left, right, top, bottom = square(v, me, me.body[REACH])
    level, best, most, eldest = v.rows[me.species].level, NOBODY, 0.0, 0
    for y in range(top, bottom):
        for i in range(v.starts[y * v.width + left], v.starts[y * v.width + right]):
            other = v.creatures[v.indexed[i]]
            better = other.body[BULK] > most or (other.body[BULK] == most and other.identity < eldest)
            if better and other.fate == ALIVE and v.rows[other.species].level < level:
                best, most, eldest = v.indexed[i], other.body[BULK], other.identity
    return best


def nearest(v: State, me: Record, radius: float, kin: bool) -> tuple[int, int]:
    """The slot of the nearest other of its row, or else of a higher level, in a square; and how many are there."""
    left, right, top, bottom = square(v, me, radius)
    level, best, least, eldest, count = v.rows[me.species].level, NOBODY, math.inf, 0, 0
    for y in range(top, bottom):
        for i in range(v.starts[y * v.width + left], v.starts[y * v.width + right]):
            other = v.creatures[v.indexed[i]]
            sought = other.species == me.species if kin else v.rows[other.species].level > level
            if sought and other.identity != me.identity and other.fate == ALIVE:
                count += 1
                gap = (other.x - me.x) ** 2 + (other.y - me.y) ** 2
                if gap < least or (gap == least and other.identity < eldest):
                    best, least, eldest = v.indexed[i], gap, other.identity
    return best, count
