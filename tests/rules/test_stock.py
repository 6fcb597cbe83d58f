import json
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, SHARED, needs_shared, picture, stock_rule

import calab
from calab.starts.spaces import tile_of

HASHES = json.loads((Path(__file__).parent / "table_hashes.json").read_text())
"""Of the tables that the CelLab kit's own rule programs make."""
STOCK = sorted(path.stem for path in (ROOT / "rules").glob("*.py"))


@pytest.mark.parametrize("name", HASHES)
def test_tables(name):
    assert sha256(stock_rule(name).entries).hexdigest() == HASHES[name]


@needs_shared
@pytest.mark.parametrize("name", HASHES)
def test_prologues_and_steps_match_the_vectors(name):
    rule = stock_rule(name)
    recorded = json.loads((SHARED / "vectors/tables.json").read_text())[name]
    wanted = dict.fromkeys(["randn", "rseedn", "texthn", "textvn", "tempn"], 0) | recorded["prologue"]
    assert {key: getattr(rule.prologue, key) for key in wanted} == wanted
    assert rule.prologue.worldtype == recorded["worldtype"]

    if (path := SHARED / f"vectors/steps/{name}.json").exists():
        vector = json.loads(path.read_text())
        world = calab.World(rule, (48, 32))
        world.cells = np.frombuffer(bytes.fromhex(vector["start"]), np.uint8).reshape(32, 48)
        for generation, cells in vector["after"].items():
            world.step(int(generation) - world.generation)
            assert world.cells.tobytes().hex() == cells


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", STOCK)
def test_each_rule_is_described_starts_at_any_size_and_shows_something(name):
    rule = stock_rule(name)
    assert len(rule.description.splitlines()) >= 3
    for size in (tile_of(rule, rule.prologue.world_type.edges), (1000, 16)):
        assert calab.World(rule, size).size == size
    world = calab.World(rule)
    start = world.palette[world.cells]
    world.step(100)
    seen = world.palette[world.cells]
    assert (seen != start).any() and (seen != seen[0, 0]).any()


def test_a_glider_goes_round_the_torus():
    world = calab.World("mylife", (5, 5), pattern=picture(".1... ..1.. 111.. ..... ....."))
    world.step(4)
    assert (world.cells == picture("..... ..1.. ...1. .111. .....")).all()
    world.step(16)
    assert (world.cells == picture(".1... ..1.. 111.. ..... .....")).all()


def test_sublime_spreads_and_keeps_every_particle():
    world = calab.World("sublime", seed=3)
    figure, particles = world.plane(1).astype(bool), world.population
    assert particles == figure.sum() > 5000
    for _ in range(9):
        world.step(111)
        assert world.population == particles
    assert world.plane(1)[figure].mean() < 0.7


def test_heats_bodies_hold_and_the_plate_is_warmer_by_the_hot_ones():
    world = calab.World("heat")
    start = world.cells
    world.step(300)
    bodies = start % 2 == 1
    assert (world.cells[bodies] == start[bodies]).all()
    hot, cold = (world.cells[np.roll(start == state, 1, axis=1) & ~bodies] for state in (159, 1))
    assert hot.min() > 60 > cold.max()
