"""Where each field of each neighbourhood looks, in pictures drawn from the manual and not from the engine.

The rule answers with the number of the argument that sees a marked cell. So a 1 stands wherever the first has it in
sight: to the south-east of the mark, if that argument is `nw`.
"""

import numpy as np
import pytest
from support import picture

from calab import World, rule


def which(*seen):
    return next((number for number, value in enumerate(seen, 1) if value), 0)


def moore(oldstate, nw, n, ne, w, self, e, sw, s, se):
    return which(nw, n, ne, w, self, e, sw, s, se)


def line_of_nine(oldstate, l4, l3, l2, l1, self, r1, r2, r3, r4):
    return which(l4, l3, l2, l1, self, r1, r2, r3, r4)


def line_of_five(oldstate, l2, l1, self, r1, r2):
    return which(l2 == 3, l1 == 3, self, r1 == 3, r2 == 3)


def line_of_three(oldstate, l, self, r):
    return which(l == 9, self, r == 9)


def sum_of_eight(oldstate, SUM_8):
    return min(SUM_8 + 2 * oldstate, 9)


def sum_of_four(oldstate, SUM_4):
    return min(SUM_4 + 2 * oldstate, 9)


def whole_index(index):
    return min(index, 9)


def cross(oldstate, n, w, e, s):
    return which(n == 3, w == 3, oldstate == 3, e == 3, s == 3)


def blocks(cw, ccw, opp, row, column, oldstate):
    return which(cw == 2, ccw == 2, opp == 2)


def blocks_with_phase(cw, ccw, opp, phase, oldstate):
    return which(cw == 2, ccw == 2, opp == 2) or 4 * phase


def place_in_block(cw, ccw, opp, row, column, oldstate):
    return 1 + column + 2 * row


def after(function, cells, generation=0, **prologue):
    world = World(rule(**prologue)(function), cells.shape[::-1])
    world.step(generation)
    world.cells = cells
    world.step()
    return world.cells.tolist()


@pytest.mark.parametrize(
    "function, prologue, before, wanted",
    [
        (moore, dict(worldtype=1), "1... .... ....", "54.6 21.3 87.9"),
        (moore, dict(worldtype=0), "1... .... ....", "54.. 21.. ...."),
        (line_of_nine, dict(worldtype=3), ".1........ ..........", "654321.987 .1........"),
        (line_of_nine, dict(worldtype=2), ".1........ ..........", "654321.... .1........"),
        (line_of_five, dict(worldtype=5), ".3....", "4321.5"),
        (line_of_five, dict(worldtype=4), ".3....", "4321.."),
        (line_of_three, dict(worldtype=9), "9...", "21.3"),
        (line_of_three, dict(worldtype=8), "9...", "21.."),
        (sum_of_eight, dict(worldtype=10), "31... ..... ..... .....", "751.3 441.3 ..... 441.3"),
        (sum_of_four, dict(worldtype=11), "31... ..... ..... .....", "751.3 31... ..... 31..."),
        (whole_index, dict(worldtype=12, ocodereq="semi8"), "31.. .... ....", "131. 441. ...."),
        (whole_index, dict(worldtype=12, ocodereq="semi4"), "31.. .... ....", "131. 31.. ...."),
        (cross, dict(worldtype=13, ocodereq="vonn3"), "3... .... ....", "32.4 1... 5..."),
        (cross, dict(worldtype=12, ocodereq="vonn3"), ".... .3.. ....", ".5.. 432. .1.."),
        (cross, dict(worldtype=13, ocodereq="vonn4"), "3... .... ....", "32.4 1... 5..."),
        (cross, dict(worldtype=13, ocodereq="langton"), "6... .... ....", "32.4 1... 5..."),
        (place_in_block, dict(worldtype=13, ocodereq="margolus"), ".... ....", "1212 3434"),
    ],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_what_a_cell_sees(function, prologue, before, wanted):
    assert after(function, picture(before), **prologue) == picture(wanted).tolist()


def test_blocks_turn_clockwise_and_shift_on_odd_generations():
    """A mark in each of the four corners of a block. The cell that has it `cw` is the one before it on a clock."""
    margolus = dict(worldtype=13, ocodereq="margolus")
    before = picture("2..2.... .....22.")
    wanted = picture(".21.3123 13322..1")
    assert after(blocks, before, **margolus) == wanted.tolist()
    shifted = np.roll(before, (1, 1), (0, 1))
    assert after(blocks, shifted, 1, **margolus) == np.roll(wanted, (1, 1), (0, 1)).tolist()


def test_blocks_with_a_phase():
    margolusp = dict(worldtype=13, ocodereq="margolusp")
    assert after(blocks_with_phase, picture("2... ...."), **margolusp) == picture(".2.. 13..").tolist()
    assert after(blocks_with_phase, picture(".... .2.."), 1, **margolusp) == picture("4134 4424").tolist()


def test_a_random_neighbour_is_each_of_the_eight_alike():
    cells = np.tile(picture("123 456 789"), (100, 100))
    world = World(rule(worldtype=13, ocodereq="randnabe")(lambda neighbour, oldstate: neighbour), (300, 300))
    world.cells = cells
    world.step()
    shares = np.bincount(world.cells[cells == 5], minlength=10) / 10_000
    assert shares[5] == 0 and np.abs(np.delete(shares, [0, 5]) - 1 / 8).max() < 0.015


def test_noise_is_splitmix_at_a_counter_made_of_the_row_and_the_column():
    """The first value is the one that SplitMix64's authors' code gives for the seed 1234567."""

    def splitmix(state, counter):
        z = (state + counter * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    assert splitmix(1234567, 1) == 6457827717110365317
    seed, generation, plane = 99, 5, 3
    key = splitmix(splitmix(seed, generation + 1), plane + 1)
    world = World(rule(randb=plane, randn=1)(lambda oldstate, *rest: oldstate), (128, 3), seed)
    world.step(generation + 1)
    wanted = [[splitmix(key, (y << 32) + x // 64) >> x % 64 & 1 for x in range(128)] for y in range(3)]
    assert world.plane(plane).tolist() == wanted
