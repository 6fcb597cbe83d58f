"""Cells keep their state numbers under another rule, whichever bytes each rule stores those as."""

import pytest
from support import picture, write

import calab
from calab import CalabError, World


def states_of(world):
    return world.rule.state_of[world.cells].tolist()


@pytest.mark.parametrize(
    "old, before, new, after",
    [
        ("345/2/4", "0123", "R1/T3/C4/NM", "0123"),
        ("345/2/4", "0123", "R2,C4,S3,B4", "0123"),
        ("345/2/4", "0123", "/2/3", "0120"),
        ("B3/S23", "0110", "R1/T3/C3/NM", "0110"),
        ("LifeHistory", "0123456", "LifeSuper", "0123456"),
        ("LifeSuper", "0123456", "HighLifeHistory", "0123456"),
        ("LifeHistory", "0123456", "B3/S23", "0101010"),
        ("/2/4", "0123", "wireworld", "0123"),
        ("life", "0123", "LifeHistory", "0121"),
        ("life", "0123", "B3/S23", "0101"),
    ],
)
def test_live_and_from_a_saved_world(old, before, new, after):
    world = World(old, (len(before), 1))
    world.cells = world.rule.byte_of[picture(before)]
    world.save("old.calab")
    world.rule = new
    world.save("new.rle")
    for each in (world, calab.open("old.calab", new), calab.open("new.rle")):
        assert states_of(each) == picture(after).tolist()


def test_an_edit_of_a_table_that_moves_its_bytes():
    head = "@RULE Mine\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n"
    old, new = (calab.generate(write("Mine.rule", f"{head}0,{seen},0,0,0,1\n")) for seen in (1, 3))
    assert old.prologue.states != new.prologue.states
    world = World(old, (4, 1))
    world.cells = old.byte_of[picture("0123")]
    world.rule = new
    assert states_of(world) == [[0, 1, 2, 3]]


def test_a_vast_pattern():
    far = 10**12
    world = World("LifeHistory", (None, None), pattern=[0])
    for x in (0, far):
        world.write(x, 0, world.rule.byte_of[picture("1236")])
    world.rule = "LifeSuper"
    assert world.read((far, 0, 4, 1)).tolist() == [[1, 2, 3, 6]]
    world.rule = "B3/S23"
    assert (world.bounds, world.population) == ((0, 0, far + 3, 1), 4)


def test_a_function_without_states_gets_the_bytes():
    world = World("345/2/4", (4, 1))
    world.cells = cells = world.rule.byte_of[picture("0123")]
    world.rule = "brain"
    assert world.cells.tolist() == cells.tolist()


@pytest.mark.parametrize("suffix", [".mc", ".rle", ".cells"])
def test_a_line_that_has_died_stays_dead(suffix):
    world = World("W0", (8, 6), pattern=picture("11"))
    world.step(2)
    world.save("line" + suffix)
    assert calab.open("line" + suffix).digest == world.digest


@pytest.mark.parametrize("text", ["B3/S23:T20x20", "HighLife:P20;20", "life:T20x20"])
def test_a_slip_in_a_grid_is_blamed_on_the_grid(text):
    with pytest.raises(CalabError, match="is no known grid"):
        calab.generate(text)


def test_catagolues_generations():
    assert [calab.generate(text).name for text in ("g3b2s", "g4b2s345", "g4b2s34h")] == ["/2/3", "345/2/4", "34/2/4H"]
