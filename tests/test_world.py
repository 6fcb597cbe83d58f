import _thread
import threading

import numpy as np
import pytest
from support import picture, soup, write

import calab
from calab import Bits, CalabError, CalabWarning, World, rule


def still(**prologue):
    return rule(**prologue)(lambda oldstate, *rest: oldstate)


def test_cells_are_a_read_only_snapshot():
    world = World("mylife", (8, 6))
    cells, copy = world.cells, world.cells.copy()
    for array in (world.cells, world.plane(0)):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1
    world.step()
    assert cells.shape == (6, 8) and (cells == copy).all() and (world.cells != copy).any()


def test_an_edit_restores_textures_but_not_seeds():
    world = World(still(texth=Bits(1, 2), textv=Bits(0), rseed=Bits(7)), (4, 2))
    world.cells = np.zeros((2, 4), int)
    assert (world.cells == picture("0246 1357")).all()
    with world.edit() as cells:
        cells[1, 2] = 8
    assert world.cells[1, 2] == 13
    with pytest.raises(KeyError), world.edit() as cells:
        cells[:] = 0
        raise KeyError
    assert world.cells[1, 2] == 13


@pytest.mark.parametrize(
    "cells", [np.zeros((4, 2)), np.full((2, 4), 256), np.full((2, 4), -1), np.full((2, 4), 0.5), [["a"] * 4] * 2]
)
def test_cells_that_do_not_fit_are_refused(cells):
    with pytest.raises(CalabError):
        World("mylife", (4, 2)).cells = cells


def test_seed_planes_have_their_density_and_follow_the_seed():
    thin = calab.generate(still(rseedb=2, rseedn=2, rseedp=51))
    world = World(thin, seed=4)
    assert [round(world.plane(plane).mean(), 2) for plane in range(5)] == [0.5, 0, 0.1, 0.1, 0]
    assert abs((world.plane(2) & world.plane(3)).mean() - 0.01) < 0.002
    assert World(thin, seed=4).digest == world.digest != World(thin, seed=5).digest


def test_noise_is_fresh_each_generation():
    world = World(still(rand=Bits(3)))
    world.step()
    first = world.plane(3)
    world.step()
    assert abs((first ^ world.plane(3)).mean() - 0.5) < 0.01


def test_a_line_scrolls_its_history():
    rule_90 = rule(worldtype=8)(lambda oldstate, l, self, r: l ^ r)
    world = World(rule_90, (7, 4), pattern=[1])
    world.step(3)
    assert (world.cells == picture("1.1.1.1 .1...1. ..1.1.. ...1...")).all()
    world.step()
    assert (world.cells == picture("....... 1.1.1.1 .1...1. ..1.1..")).all()


@pytest.mark.parametrize(
    "alive, population", [(None, 2), (Bits(1), 3), (Bits(1, 2), 4), ([2, 4], 3), (lambda s: s > 2, 2)]
)
def test_the_rule_says_who_is_alive(alive, population):
    assert World(still(alive=alive), (6, 1), pattern=[0, 1, 2, 2, 3, 4]).population == population


def test_the_digest_covers_the_state_alone():
    one, other, turned = World("life", (6, 4)), World("brain", (6, 4), seed=9), World("life", (4, 6))
    other.step(3)
    other.cells, turned.cells = one.cells, one.cells.reshape(6, 4)
    assert other.digest == one.digest != turned.digest


def test_sizes():
    assert World(still(size=(30, 20))).size == (30, 20)
    assert World(still(textv=Bits(0, 4))).size == (320, 208)
    assert World(still(textv=Bits(0, 4), worldtype=0), (5, 5)).size == (5, 5)
    with pytest.raises(CalabError, match="nearest good size is 34x22"):
        World("sublime", (33, 21))
    with pytest.raises(CalabError, match="GB of memory"):
        World("life", (10**7, 10**7))


def test_a_pattern_is_never_clipped():
    path = write("long.rle", "x = 400, y = 1\n400o!")
    world = World("life", pattern=path)
    assert (world.size, world.population) == ((400, 200), 400)
    with pytest.raises(CalabError, match=r"400x1.*320x200"):
        World("life", (320, 200), pattern=path)


def test_a_pattern_goes_where_it_says_if_it_can():
    for place, row in [("-2,-2", 0), ("900,0", 2)]:
        world = World("life", (5, 5), pattern=write("p.rle", f"#CXRLE Pos={place}\nx = 3, y = 1\n3o!"))
        assert world.cells[row].sum() == 3


def test_a_rule_finds_its_pattern_beside_it_and_warns_of_a_missing_palette():
    write("own/dots.rle", "obo!")
    path = write("own/r.py", "from calab import rule\n@rule(patreq='dots', palreq='auroa')\ndef f(*a): return 0")
    with pytest.warns(CalabWarning, match="Did you mean 'aurora'"):
        assert World(path).population == 2


@pytest.mark.parametrize("suffix", [".rle", ".npy", ".png", ".bmp", ".gif"])
@pytest.mark.parametrize("planes", [0, 1, 0b10010, 255])
def test_saved_cells_come_back(suffix, planes):
    world = World("life", (33, 21), pattern=soup((33, 21), planes))
    world.save("out" + suffix)
    assert World("life", (33, 21), pattern="out" + suffix).digest == world.digest


@pytest.mark.parametrize("size", [(64, 64), (4096, 4096)])
def test_an_interrupted_world_stands_at_a_whole_generation(size):
    world, twin = World("brain", size), World("brain", size)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        world.step(10**12)
    twin.step(world.generation)
    assert twin.digest == world.digest
