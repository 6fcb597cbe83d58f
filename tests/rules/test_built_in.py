"""The rules that are algorithms of their own in Golly: History, Super, Investigator, and von Neumann's family."""

import hashlib
import zlib
from pathlib import Path

import numpy as np
import pytest
from support import soup, write

import calab
from calab import CalabError, World, formats


def states_of(world):
    return world.rule.state_of[world.cells]


def world_of(rule, states, size=None):
    rule, states = calab.generate(rule), np.array(states)
    return World(rule, size or states.shape[::-1], pattern=rule.byte_of[states])


@pytest.mark.parametrize(
    "rule, checksum",
    [
        ("JvN29", 0x05BB9394),
        ("Nobili32", 0x9F7213E6),
        ("Hutton32", 0x6C891E07),
        ("B36/S23History", 0x7AB19BFC),
        ("B2/S34HHistory", 0x4FD7E1EB),
        ("B0123478/S01234678History", 0xC4A3FD9C),
        ("LifeSuper", 0xCE578956),
        ("B24/S13VSuper", 0x46202555),
        ("B2-a/S12Super", 0xADCE55B2),
        ("LifeInvestigator", 0xF39498C8),
        ("B2/S3HInvestigator", 0x43574D45),
    ],
)
def test_a_soup_of_all_states_goes_as_it_does_in_bgolly(rule, checksum):
    count = len(calab.generate(rule).prologue.states)
    states, chances = np.frombuffer(hashlib.shake_128(b"soup").digest(2 * 300 * 300), np.uint8).reshape(2, 300, 300)
    world = world_of(rule, states % count * (chances < (230 if count > 26 else 90)))
    world.step(3)
    assert zlib.crc32(states_of(world).tobytes()) == checksum


@pytest.mark.parametrize("family", ["History", "Super", "Investigator"])
def test_the_living_cells_are_those_of_the_base_rule(family):
    base, marked = (World(rule, (50, 40), pattern=soup((50, 40))) for rule in ("B36/S2-i3", f"B36/S2-i3{family}"))
    assert (base.tally(20)[:, 0] == marked.tally(20)[:, 0]).all()
    assert (states_of(marked) % 2 == base.cells).all()


def test_history_after_life_is_the_stock_rule():
    states = np.random.default_rng(0).choice(7, (40, 40), p=[0.4, 0.2, 0.1, 0.1, 0.1, 0.07, 0.03])
    worlds = [world_of(rule, states) for rule in ("LifeHistory", "b3s23history")]
    for world in worlds:
        world.step(5)
    assert (states_of(worlds[0]) == states_of(worlds[1])).all() and "circuit" in worlds[1].kernel


def test_a_glider_keeps_its_colour_across_the_plane():
    world = world_of("LifeSuper", np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]]) * 17, (None, None))
    world.step(4 * 10**9)
    assert world.bounds == (10**9, 10**9, 3, 3) and set(world.cells.ravel()) == {0, 17}


@pytest.mark.parametrize(
    "bits, built",
    [
        ("10000", 9),
        ("10001", 10),
        ("1001", 11),
        ("1010", 12),
        ("1011", 17),
        ("1100", 18),
        ("1101", 19),
        ("1110", 20),
        ("1111", 25),
    ],
)
def test_von_neumanns_codes_build_their_cells(bits, built):
    wire = [9 + 4 * int(bit) for bit in reversed(bits)]
    world = world_of("JvN29", [[0, *wire, 0, 0]])
    world.step(len(bits))
    assert world.cells[0, -2] == built


@pytest.mark.parametrize("rule, crosses", [("JvN29", False), ("Nobili32", True), ("Hutton32", True)])
def test_signals_cross_only_with_32_states(rule, crosses):
    world = world_of(rule, [[0, 12, 0, 0], [13, 25, 9, 9], [0, 12, 0, 0]], (9, 9))
    world.step(2)
    assert (13 in world.cells) == crosses and 16 not in world.cells


@pytest.mark.parametrize(
    "typed, name",
    [
        ("b3/s23super", "LifeSuper"),
        ("HighLifeHistory", "B36/S23History"),
        ("jvn-29", "JvN29"),
        ("modJvN-32", "Hutton32"),
    ],
)
def test_they_are_written_as_golly_names_them(typed, name):
    world = calab.open(str(write("p.rle", f"x = 3, y = 1, rule = {typed}:T9,9\nACE!")))
    world.step()
    for file in ("out.rle", "out.calab"):
        world.save(file)
        again = calab.open(file)
        assert (again.digest, again.rule.state_names) == (world.digest, world.rule.state_names)
    assert formats.read_pattern(Path("out.rle")).rule == f"{name}:T9,9"


@pytest.mark.parametrize(
    "rule, words",
    [
        ("B03/S23History", "flashes"),
        ("345/2/4Super", "two states"),
        ("W30Super", "Life-like"),
        ("R2,C2,S3,B3History", "Life-like"),
        ("B3/S23SuperSuper", "Life-like"),
    ],
)
def test_what_they_cannot_go_after(rule, words):
    with pytest.raises(CalabError, match=words):
        World(rule)
