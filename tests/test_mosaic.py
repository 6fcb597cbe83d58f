"""A mosaic holds just what a dense array does, and goes on where no array could."""

from functools import reduce

import numpy as np
import pytest

from calab.mosaic import Mosaic, checksums
from calab.mosaic.reading import Runs
from calab.space import Window, bounds_of

FAR = 10**30
SEEDS = range(24)


def sample(seed):
    """A random generator, some cells and their corner, which is now and then beyond 64 bits."""
    random = np.random.default_rng(seed)
    shape = random.integers(1, 90, 2)
    cells = random.integers(1, random.choice([2, 4, 256]), shape, np.uint8)
    cells[random.random(shape) > random.choice([0, 0.003, 0.05, 0.5, 1])] = 0
    if seed % 4 == 0:
        cells = np.tile(cells[:8, :16], (7, 5))
    x, y = (int(place) + FAR * (seed % 3 - 1) for place in random.integers(-50, 50, 2))
    return random, cells, x, y


def part_of(cells, window):
    return np.pad(cells, 300)[window.moved(300, 300).slices]


def assert_tidy(mosaic):
    for squares in (mosaic.tiles, *mosaic.levels):
        assert not squares[0].any()
        assert len(np.unique(squares, axis=0)) == len(squares)
    assert all(level.dtype == np.int32 for level in mosaic.levels)


def filled(tile, depth, x=0, y=0):
    """One tile, repeated over the whole root."""
    level = np.array([[0] * 4, [1] * 4], np.int32)
    return Mosaic(x, y, np.array([np.zeros((8, 8)), tile], np.uint8), (level,) * depth)


@pytest.mark.parametrize("seed", SEEDS)
def test_reads_and_measures_as_an_array_does(seed):
    random, cells, x, y = sample(seed)
    mosaic = Mosaic.of(cells, x, y)
    assert_tidy(mosaic)
    assert mosaic.bounds == (bounds_of(cells) and bounds_of(cells).moved(x, y))
    assert mosaic.state_counts == [0, *np.bincount(cells.ravel(), minlength=256)[1:]]
    for shrink in (1, 1, 2, 3, 8, 21, 500):
        window = Window(*random.integers(-40, 40, 2).tolist(), *random.integers(1, 150, 2).tolist())
        part = part_of(cells, window)
        assert np.array_equal(mosaic.read(window.moved(x, y), shrink), part[::shrink, ::shrink])
        rows = np.bitwise_or.reduceat(part, range(0, window.height, shrink), axis=0)
        blocks = np.bitwise_or.reduceat(rows, range(0, window.width, shrink), axis=1)
        assert np.array_equal(mosaic.read(window.moved(x, y), shrink, merged=True), blocks)
    assert not mosaic.read(Window(x - 3 * FAR, y, 5, 5)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_takes_any_square_as_its_root(seed):
    random, cells, x, y = sample(seed)
    for depth in (1, 3, 5):
        left, top = (random.integers(-5, 5, 2) * random.choice([1, 7, 8], 2)).tolist()
        rooted = Mosaic.of(cells, x, y).rooted(x + left, y + top, depth)
        assert_tidy(rooted)
        assert (rooted.x, rooted.y, rooted.side) == (x + left, y + top, 8 << depth)
        square = Window(left, top, rooted.side, rooted.side)
        assert np.array_equal(rooted.read(square.moved(x, y)), part_of(cells, square))
        window = Window(left, top, 9 * depth, 37)
        part = Mosaic.of(part_of(cells, window), x + left, y + top)
        assert Mosaic.of(cells, x, y).within(window.moved(x, y)).checksum == part.checksum


@pytest.mark.parametrize("seed", SEEDS)
def test_the_checksum_is_of_cells_and_places_alone(seed):
    _, cells, x, y = sample(seed)
    mosaic = Mosaic.of(cells, x, y)
    strips = [checksums.of_cells(cells[top : top + 7], x, y + top) for top in range(0, len(cells), 7)]
    assert mosaic.checksum == reduce(checksums.added, strips) == mosaic.rooted(x - FAR, y - 13, 100).checksum
    prime, across, down = 2147483579, 1144272509, 1909925047  # saved digests depend on these
    terms = (
        int(cells[j, i]) * pow(across, (x + i) % (prime - 1), prime) * pow(down, (y + j) % (prime - 1), prime)
        for j, i in np.argwhere(cells).tolist()
    )
    assert mosaic.checksum[0] == sum(terms) % prime
    assert (mosaic.moved(1, 0).checksum != mosaic.checksum) == cells.any()


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_and_mapped_states(seed, monkeypatch):
    monkeypatch.setattr("calab.mosaic.reading._TILES_AT_ONCE", 5)
    random, cells, x, y = sample(seed)
    table = np.append(0, random.integers(0, 3, 255)).astype(np.uint8)
    mosaic = Mosaic.of(cells, x, y).mapped(table)
    assert_tidy(mosaic)
    painted = np.zeros_like(cells)
    places = []
    for runs in mosaic.runs(Window.of(x, y, cells)):
        painted |= Mosaic.of_runs(runs).read(Window.of(0, 0, cells))
        places += zip(runs.ys.tolist(), runs.xs.tolist(), strict=True)
    assert np.array_equal(painted, table[cells])
    starts_run = (painted != 0) & (painted != np.pad(painted, ((0, 0), (1, 0)))[:, :-1])
    assert places == list(map(tuple, np.argwhere(starts_run).tolist()))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_difference_of_two(seed):
    random, cells, x, y = sample(seed)
    other = sample(seed + 1)[1]
    dx, dy = random.integers(-30, 30, 2).tolist()
    window = Window(-40, -40, 200, 200)
    difference = Mosaic.of(cells, x, y) ^ Mosaic.of(other, x + dx, y + dy)
    expected = part_of(cells, window) ^ part_of(other, window.moved(-dx, -dy))
    assert np.array_equal(difference.read(window.moved(x, y)), expected)
    assert (difference ^ difference.rooted(x - 77, y - 99, 9)).bounds is None


def test_cells_far_apart():
    xs, ys = np.array([2**60, -5, 7]), np.array([3, -(2**59), 0])
    mosaic = Mosaic.of_runs(Runs(xs, ys, np.array([1, 2, 3]), np.array([1, 2, 4], np.uint8)))
    assert mosaic.bounds == Window.between(-5, -(2**59), 2**60 + 1, 4)
    assert mosaic.read(Window(6, 0, 5, 1)).tolist() == [[0, 4, 4, 4, 0]]
    assert mosaic.read(mosaic.bounds, 2**59, merged=True).tolist() == [[2, 0, 0], [4, 0, 1]]


def test_a_root_that_is_full_far_beyond_64_bits():
    tile = np.zeros((8, 8))
    tile[2, 3:5] = 1, 6
    mosaic = filled(tile, 100, x=-17, y=5)
    side = 8 << 100
    assert mosaic.bounds == Window(-14, 7, side - 6, side - 7)
    assert {state: count for state, count in enumerate(mosaic.state_counts) if count} == {1: 4**100, 6: 4**100}
    askew = mosaic.read(Window(-20, 0, side + 10**29, side), 10**30 + 1, merged=True)
    assert askew.shape == (11, 11)
    assert (askew == 7).all()
    assert mosaic.read(Window(-14, 7, side, side), side // 2).tolist() == [[1, 1], [1, 1]]
