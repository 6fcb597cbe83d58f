"""Rule tables of any size, as trees and as lists of transitions, and the slips that their files may have."""

import random
from itertools import permutations

import numpy as np
import pytest
from support import write

import calab
from calab import CalabError, World
from calab.rules.golly import trees

RINGS = {
    "Moore": [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)],
    "vonNeumann": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "hexagonal": [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)],
}
HEAD = "@RULE T\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n"


def rule_of(states, shape, symmetry, lines):
    """Each line is a list of sets of states, and then the result."""
    text = [f"@RULE T\n{trees.MOST_STEPS}\n@TABLE\nn_states:{states}\nneighborhood:{shape}\nsymmetries:{symmetry}"]
    for *sets, result in lines:
        text += [f"var v{place}={{{','.join(map(str, members))}}}" for place, members in enumerate(sets)]
        text.append(",".join([*(f"v{place}" for place in range(len(sets))), str(result)]))
    return calab.generate(write("T.rule", "\n".join(text)))


def stepped(rule, cells):
    world = World(rule, cells.shape[::-1], pattern=rule.byte_of[cells])
    world.step()
    return rule.state_of[world.cells]


def around(cells, shape):
    return np.stack([np.roll(cells, (-dy, -dx), (0, 1)) for dx, dy in RINGS[shape]], axis=-1)


@pytest.mark.parametrize("as_tree", [True, False])
@pytest.mark.parametrize(
    "shape, symmetry, count", [("Moore", "rotate4", 300), ("vonNeumann", "permute", 40), ("hexagonal", "permute", 6)]
)
def test_the_first_line_that_matches_wins(shape, symmetry, count, as_tree, monkeypatch):
    if not as_tree:
        monkeypatch.setattr(trees, "MOST_STEPS", 0)
    chance, size = random.Random(count), len(RINGS[shape])
    sizes = [3, 4, 5] if shape == "Moore" else [1, 2, 5]
    lines = [
        [*(chance.sample(range(5), chance.choice(sizes)) for _ in range(size + 1)), chance.randrange(5)]
        for _ in range(count)
    ]
    orders = [*permutations(range(size))] if symmetry == "permute" else [np.roll(range(8), n) for n in (0, 2, 4, 6)]
    cells = np.random.default_rng(0).integers(0, 5, (9, 21), np.uint8)
    images = around(cells, shape)[..., np.array(orders)]
    expected = cells
    for own, *sets, result in reversed(lines):
        fits = np.all([np.isin(images[..., place], members) for place, members in enumerate(sets)], axis=0)
        expected = np.where(fits.any(axis=-1) & np.isin(cells, own), result, expected)
    assert (stepped(rule_of(5, shape, symmetry, lines), cells) == expected).all()
    assert (expected != cells).any()


def pairs():
    """A dead cell takes the lowest state that two opposite neighbours share. Its tree would have millions of nodes."""
    anything = [range(24)] * 3
    return rule_of(24, "Moore", "rotate8", [[[0], [n], *anything, [n], *anything, n] for n in range(1, 24)])


def test_a_table_with_no_small_tree():
    cells = np.random.default_rng(0).integers(0, 24, (40, 43), np.uint8)
    cells[::2, ::2] = 0
    seen = around(cells, "Moore")
    shared = np.where((seen[..., :4] == seen[..., 4:]) & (seen[..., :4] > 0), seen[..., :4], 24).min(axis=-1) % 24
    assert (stepped(pairs(), cells) == np.where(cells, cells, shared)).all()


def test_it_runs_on_the_quadtree():
    world = World(pairs(), (None, None), pattern=[[7, 0, 7]])
    world.write(10**9, 0, [[9], [0], [9]])
    world.step(10**6)
    assert "transitions" in world.kernel and world.read((0, 0, 3, 1)).tolist() == [[7, 7, 7]] and world.population == 6


def test_a_permute_table_of_sixteen_million_orders():
    chance = random.Random(0)
    rings = [chance.sample(range(1, 30), 8) for _ in range(400)]
    rule = rule_of(30, "Moore", "permute", [[[0], *([n] for n in ring), ring[0]] for ring in rings])
    cells = np.hstack([np.insert(chance.sample(ring, 8), 4, 0).reshape(3, 3) for ring in rings]).astype(np.uint8)
    assert stepped(rule, cells)[1, 1::3].tolist() == [ring[0] for ring in rings]


def test_a_table_past_the_limit_is_refused_at_its_line():
    text = HEAD.replace(":3", ":200") + f"var a={{{','.join(map(str, range(200)))}}}\nvar b=a\nvar c=a\na,b,b,c,c,a"
    with pytest.raises(CalabError, match=r"line 9: .*past the limit"):
        calab.generate(write("T.rule", text))


@pytest.mark.parametrize(
    "text",
    [
        *(HEAD + f"1,0,0,0,0,2{end}" for end in (" grows here", ",1,1", ";", "//so", ".", ",")),
        *(HEAD + line for line in ("100002 grows", "1000021", "1 0 0 0 0 2", "1,,0,\t0,0,0,2")),
        *(HEAD + f"{line}\n1,a,0,0,0,2" for line in ("VAR a={0,1}", "var a{0,1}", "var a=0,1", "var b={0\nvar a = b")),
        HEAD.replace(":3", ": 3 states") + "1,0,0,0,0,2",
    ],
)
def test_slips_that_golly_forgives(text):
    assert stepped(calab.generate(write("T.rule", text)), np.array([[1, 0], [0, 0]])).tolist() == [[2, 0], [0, 0]]


def test_states_have_the_names_that_the_file_gives():
    rule = calab.generate(write("T.rule", HEAD + "@NAMES\n0 empty\n2  copper wire\n9 nothing\nwords"))
    World(rule, (4, 4)).save("w.calab")
    assert [calab.load("w.calab").rule.state_label(n) for n in range(4)] == ["0 (empty)", "1", "2 (copper wire)", "3"]
