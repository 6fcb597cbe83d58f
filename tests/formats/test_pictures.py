"""An ordinary picture is ink on a background. calab's own hold bytes."""

import numpy as np
import pytest
from PIL import Image
from support import picture, soup, stock_rule

import calab
from calab import World

GLIDER = np.pad(picture(".1. ..1 111"), 2)


def drawn(paper, ink):
    return Image.fromarray(np.array([paper, ink], np.uint8)[GLIDER])


WHITE, BLACK = (255, 255, 255), (0, 0, 0)


@pytest.mark.parametrize("rule", ["B3/S23", "life", "brain"])
@pytest.mark.parametrize("paper, ink", [(WHITE, BLACK), (BLACK, WHITE)])
@pytest.mark.parametrize(
    "name, mode", [*(("p.png", mode) for mode in ("1", "L", "P", "RGB", "RGBA")), ("p.bmp", "P"), ("p.gif", "RGB")]
)
def test_a_glider_in_black_and_white(rule, paper, ink, name, mode):
    drawn(paper, ink).convert(mode).save(name)
    assert (World(stock_rule(rule), (7, 7), pattern=name).cells == GLIDER).all()


@pytest.mark.parametrize(
    "paper, ink",
    [((0, 0, 0, 0), (0, 0, 0, 255)), ((9, 9, 9, 0), (255,) * 4), ((250, 240, 200), (0, 0, 150)), (WHITE, (255, 0, 0))],
)
def test_other_backgrounds(paper, ink):
    drawn(paper, ink).save("p.png")
    assert (World("life", (7, 7), pattern="p.png").cells == GLIDER).all()


def test_smudges_are_background():
    Image.fromarray(np.where(GLIDER, 0, 224).astype(np.uint8) + soup((7, 7), 31)).save("p.png")
    assert (World("life", (7, 7), pattern="p.png").cells == GLIDER).all()


def test_a_bmp_of_eight_bits_with_two_colours():
    indexed = Image.fromarray(GLIDER)
    indexed.putpalette([*BLACK, *WHITE])
    indexed.save("p.bmp")
    assert (World("B3/S23", (7, 7), pattern="p.bmp").cells == GLIDER).all()


def test_colours_go_to_the_nearest_states():
    rule = calab.generate("345/2/4")
    cells = rule.byte_of[np.pad(soup((9, 9), 3), 1)]
    Image.fromarray(rule.palette[cells] ^ soup((3, 1), 7)).save("shot.png")
    assert (World(rule, (11, 11), pattern="shot.png").cells == cells).all()


@pytest.mark.parametrize("rule, mask", [("heat", 255), ("brain", 1), ("life", 3)])
def test_an_array_saved_as_greys_holds_its_bytes(rule, mask):
    cells = np.pad(soup((9, 9), mask), 1)
    Image.fromarray(cells).save("p.png")
    assert (World(rule, (11, 11), pattern="p.png").cells == cells).all()
