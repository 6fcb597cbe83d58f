"""MCell's games, against a plain stepper that does each as MCell describes it, a cell at a time."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, needs_shared, picture, write

import calab
from calab import CalabError, CalabWarning, World, formats
from calab.engine import reference
from calab.rules.mcell.notation import GAMES
from calab.space import Edges, Space

AROUND = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy]
CLOCKWISE = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]


# Each game: its rule, its number of states, and the next state from `at(dx, dy)`, which is None beyond a dead edge.


def aged(own, states, survives, born):
    if own == 0:
        return int(born)
    return 1 if own == 1 and survives else (own + 1) % states


def vote(totals):
    def following(at, *place):
        return int(str(sum(bool(at(*each)) for each in [*AROUND, (0, 0)])) in totals)

    return f"Vote for Life {totals}", 2, following


def weighted_life(weights, states, survival, birth):
    def following(at, *place):
        total = max(0, sum(weight * (at(*each) == 1) for weight, each in zip(weights, [*AROUND, (0, 0)], strict=True)))
        return aged(at(0, 0), states, total in survival, total in birth and total > 0)

    keys = ("NW", "NN", "NE", "WW", "EE", "SW", "SS", "SE", "ME")
    parts = [*map("{}{}".format, keys, weights), f"HI{states}", *map("RS{}".format, survival)]
    return ",".join([*parts, *map("RB{}".format, birth)]), states, following


def weighted_generations(worth, weights, survival, birth):
    def following(at, *place):
        total = sum(weight * worth[at(*each) or 0] for weight, each in zip(weights, AROUND, strict=True))
        return aged(at(0, 0), len(worth), total in survival, total in birth)

    lists = [";".join(map(str, each)) for each in (worth, weights, survival, birth)]
    return "WeightedGen,C{},SW{},PW{},RS{},RB{}".format(len(worth), *lists), len(worth), following


def rules_table(shape, centre, odd, entries):
    def following(at, *place):
        seen = [at(*each) or 0 for each in CLOCKWISE[::shape] + [(0, 0)] * centre]
        entry = 10 * at(0, 0) + sum(state % 2 if odd else state == 1 for state in seen)
        return entries[entry] if 0 < entry < len(entries) else 0

    states = max(-(-len(entries) // 10), *entries) + 1
    return ",".join(map(str, [shape, centre, odd, *entries])), states, following


def general_binary(states, shape, survival, birth):
    def following(at, *place):
        index = sum((at(*each) == 1) << bit for bit, each in enumerate(CLOCKWISE[:: 1 if shape == "M" else 2]))
        return aged(at(0, 0), states, survival[index : index + 1] == "b", birth[index : index + 1] == "b")

    return f"C{states},N{shape},S{survival.replace('aaa', '3a')},B{birth.replace('bb', '2b')}", states, following


def neumann_binary(states, digits, suffix=""):
    def following(at, *place):
        beyond = at(0, 0) if suffix else 0
        seen = [beyond if at(*each) is None else at(*each) for each in [(0, 0), *CLOCKWISE[::2]]]
        return int(digits[int("".join(map(str, seen)), states)])

    return f"Neumann binary {states}{digits}{suffix}", states, following


def cyclic(reach, threshold, states, shape, suffix=""):
    def following(at, *place):
        square = product(range(-reach, reach + 1), repeat=2)
        seen = [at(dx, dy) for dx, dy in square if shape == "M" or abs(dx) + abs(dy) <= reach]
        if suffix != "/NOWRAP":
            seen = [state or 0 for state in seen]
        ahead = (at(0, 0) + 1) % states
        return ahead if seen.count(ahead) >= threshold or (suffix == "/GH" and at(0, 0)) else at(0, 0)

    return f"R{reach}/T{threshold}/C{states}/N{shape}{suffix}", states, following


def margolus(blocks):
    def following(at, x, y, generation):
        right, lower = (x + generation) % 2, (y + generation) % 2
        block = [at(dx - right, dy - lower) or 0 for dy in (0, 1) for dx in (0, 1)]
        if max(block) > 1:
            return at(0, 0)
        return blocks[sum(state << bit for bit, state in enumerate(block))] >> 2 * lower + right & 1

    return "MS,D" + ";".join(map(str, blocks)), 4, following


def binary_line(reach, number):
    def following(at, *place):
        return number >> int("".join(str(at(dx, 0) or 0) for dx in range(-reach, reach + 1)), 2) & 1

    return f"R{reach},W{number:X}", 2, following


def totalistic_line(reach, states, centre, survival, birth):
    def following(at, *place):
        total = sum(at(dx, 0) == 1 for dx in range(-reach, reach + 1) if dx or centre)
        return aged(at(0, 0), states, total in survival, total in birth)

    parts = [f"R{reach},C{states},M{centre}", *map("S{}".format, survival), *map("B{}".format, birth)]
    return "1-D totalistic " + ",".join(parts), states, following


def plain_step(following, cells, wraps, generation):
    height, width = cells.shape
    rows = cells.tolist()

    def next_state(x, y):
        def at(dx, dy):
            inside = 0 <= x + dx < width and 0 <= y + dy < height
            return rows[(y + dy) % height][(x + dx) % width] if wraps or inside else None

        return following(at, x, y, generation)

    return np.array([[next_state(x, y) for x in range(width)] for y in range(height)], np.uint8)


def soup(states, shape, seed=0):
    """Mostly of states 0 and 1, or little would happen."""
    random = np.random.default_rng(seed)
    return np.where(random.random(shape) < 0.6, random.integers(0, 2, shape), random.integers(0, states, shape))


def numbers(least, most, count):
    return st.lists(st.integers(least, most), min_size=count, max_size=count)


def seeded(values, count):
    return st.integers(0, 999).map(lambda seed: np.random.default_rng(seed).choice(list(values), count).tolist())


TOTALS = seeded(range(13), 5)
STATES = st.sampled_from([2, 3, 7, 129])
SHAPES = st.sampled_from("MN")
BITS = seeded("ab", 250).map("".join)
TABLES = {
    "vote": st.builds(vote, st.text("0123456789", min_size=1, max_size=6)),
    "weighted life": st.builds(weighted_life, seeded(range(-2, 5), 9), STATES, TOTALS, TOTALS),
    "weighted generations": st.builds(
        weighted_generations, seeded(range(4), 5).map(lambda rest: [0, *rest]), numbers(1, 2, 8), TOTALS, TOTALS
    ),
    "rules table": st.builds(
        rules_table, st.integers(1, 2), st.integers(0, 1), st.integers(0, 1), seeded(range(6), 47)
    ),
    "general binary": st.builds(general_binary, STATES, SHAPES, BITS, BITS),
    "neumann binary": st.integers(2, 4).flatmap(
        lambda n: st.builds(neumann_binary, st.just(n), seeded("0123"[:n], n**5).map("".join))
    ),
    "cyclic": st.builds(
        cyclic, st.integers(1, 2), st.integers(1, 4), st.integers(2, 5), SHAPES, st.sampled_from(["", "/GH"])
    ),
    "margolus": st.builds(margolus, seeded(range(16), 16)),
    "1-D binary": st.integers(1, 4).flatmap(
        lambda reach: st.builds(
            binary_line, st.just(reach), seeded("01", 2 << 2 * reach).map(lambda bits: int("".join(bits), 2))
        )
    ),
    "1-D totalistic": st.builds(totalistic_line, st.integers(1, 10), STATES, st.integers(0, 1), TOTALS, TOTALS),
}


@pytest.mark.parametrize("game", TABLES)
@settings(max_examples=settings().max_examples // 5)
@given(data=st.data(), wraps=st.booleans())
def test_each_game_is_an_ordinary_table(game, data, wraps):
    text, states, following = data.draw(TABLES[game])
    rule = calab.generate(text)
    is_line = game.startswith("1-D")
    assert not rule.code
    assert rule.prologue.world_type.history == is_line
    cells = soup(states, (1, 60) if is_line else (8, 10))
    space = Space(*cells.shape[::-1], Edges.WRAPPED if wraps else Edges.DEAD, is_line)
    for generation in range(2):
        found = reference.step(rule.automaton, space, rule.byte_of[cells], generation=generation)
        cells = plain_step(following, cells, wraps, generation)
        np.testing.assert_array_equal(rule.state_of[found], cells)


RANDOM_DIGITS = "".join(map(str, np.random.default_rng(0).integers(0, 3, 243)))
SAND = [0, 4, 8, 12, 4, 12, 12, 13, 8, 12, 12, 14, 12, 13, 14, 15]
WORLDS = [
    (vote("46789"), "T"),
    (weighted_life([1, 2, 0, 3, -1, 1, 2, 1, 4], 200, [5, 6, 7], [2, 3]), "P"),
    (weighted_generations([1, 3, -1, 0], [1, 2, 3, 4, 5, 6, 7, 8], range(20, 50), range(40, 60)), "P"),
    (rules_table(1, 0, 0, [0, 0, 1, 2, 0, 2, 2, 2, 2, 0, 2, 2, 2, 1, 0, 2, 2, 2, 2]), "P"),
    (neumann_binary(3, RANDOM_DIGITS, "/NOWRAP"), "P"),
    (cyclic(1, 1, 8, "M"), "T"),
    (cyclic(3, 4, 9, "M"), "T"),
    (cyclic(1, 1, 4, "N", "/NOWRAP"), "P"),
    (cyclic(2, 3, 200, "N", "/GH"), "P"),
    (margolus(SAND), "T"),
    (totalistic_line(6, 5, 1, [1, 4, 7], [0, 3, 5]), "T"),
]


@pytest.mark.parametrize("game, edges", WORLDS, ids=lambda value: value[0][:20])
def test_a_world_goes_on_alike_from_every_file(game, edges):
    text, states, following = game
    rule = calab.generate(f"{text}:{edges}20,10")
    cells = soup(states, (1 if rule.prologue.world_type.history else 10, 20))
    world = World(rule, pattern=rule.byte_of[cells])
    world.step()
    for generation in range(3):
        cells = plain_step(following, cells, edges == "T", generation)
    for name in ("a.calab", "a.rle", "a.mc"):
        world.save(name)
        again = calab.open(name)
        again.step(2)
        assert (again.rule.name, again.space.grid) == (rule.name, world.space.grid)
        np.testing.assert_array_equal(rule.state_of[again.living_cells], cells)


@pytest.mark.parametrize("game", [cyclic(3, 2, 9, "N"), cyclic(1, 2, 3, "M"), margolus(SAND)], ids=lambda game: game[0])
def test_on_the_open_plane(game):
    text, states, following = game
    cells = soup(states, (6, 6))
    rule = calab.generate(text)
    world = World(rule, (None, None), pattern=rule.byte_of[cells])
    world.step(3)
    cells = np.pad(cells, 10)
    for generation in range(3):
        cells = plain_step(following, cells, False, generation)
    np.testing.assert_array_equal(rule.state_of[world.read((-10, -10, 26, 26))], cells)


def opened(game, rule, board, wrap, cells):
    return calab.open(
        write("a.mcl", f"#MCell 4.20\n#GAME {game}\n#RULE {rule}\n#BOARD {board}\n#WRAP {wrap}\n#L {cells}")
    )


@pytest.mark.parametrize(
    "game, rule, board, wrap, cells, name, rows",
    [
        ("Vote for Life", "46789", "5x3:P", 0, "AC3.", "Vote for Life 46789", "..... .11.. ....."),
        ("Life", "23/3", "3x1:T", 1, "AX", "B3/S23", "11."),
        ("Weighted Life", "NW2,HI4,RB3", "2x2:T", 1, "$.C", "NW2,HI4,RB3", ".. .3"),
        ("Neumann binary", "301", "2x1:P", 0, "AD", "Neumann binary 301/NOWRAP", "12"),
        ("cyclic  ca", "R1/T1/C3/NM", "2x1:P", 0, "B", "R1/T1/C3/NM/NOWRAP", "2."),
        ("Cyclic CA", "R1/T1/C3/NM/GH", "2x1:P", 0, "B", "R1/T1/C3/NM/GH", "2."),
        ("Margolus", "MS,D0;8", "2x2:T", 0, "AC", "MS,D0;8", "13 .."),
        ("Margolus", "MS,D0;8", "3x1:P", 0, "A", "MS,D0;8", ".1."),
        ("1-D binary", "R1,W5A", "3x3:T", 1, "B", "R1,W5A", ".1. ... ..."),
    ],
)
def test_files(game, rule, board, wrap, cells, name, rows):
    size, edges = board.split(":")
    world = opened(game, rule, size, wrap, cells)
    assert (world.rule.name, world.space.edges) == (name, Edges(edges))
    np.testing.assert_array_equal(world.rule.state_of[world.cells], picture(rows))


def test_cells_off_the_board_are_dropped_aloud_unless_there_is_room():
    with pytest.warns(CalabWarning, match="5x1 and its board 2x2"):
        world = opened("Generations", "/2/6", "2x2", 1, "ABCDE")
    assert world.rule.state_of[world.restarted().cells].tolist() == [[3, 4], [0, 0]]
    assert calab.open("a.mcl", size=(8, 2)).population == 5


def test_a_game_that_calab_does_not_have():
    with pytest.raises(CalabError, match="does not have MCell's game User DLL"):
        opened("User DLL", "Rug", "4x4", 1, "A")


def test_golly_gets_a_rule_that_it_can_run():
    World("Vote for Life 46789").save("vote.rle")
    World("R1/T1/C3/NM/GH").save("waves.rle")
    assert formats.read_pattern(Path("vote.rle")).rule_name == "B4678/S35678"
    assert "@TREE" in formats.read_pattern(Path("waves.rle")).rule_text


def test_lifeviewers_strings_and_its_place_for_a_pattern():
    ours, theirs = (calab.generate(text) for text in (margolus(SAND)[0], "M" + ",".join(map(str, SAND))))
    assert ours.entries == theirs.entries
    for rule in (theirs.name, "Critters"):
        world = calab.open(write("a.rle", f"x = 3, y = 1, rule = {rule}\n3o!"))
        assert (world.bounds.x % 2, world.bounds.y % 2) == (1, 1)


@pytest.mark.parametrize(
    "text, words",
    [
        ("NW1,XX2", "Weighted Life, such as .*'XX2' begins with none"),
        ("NW1,NW2", "NW stands twice"),
        ("WeightedGen,C3,SW0;1,PW1", "SW has a weight for each of the 3 states"),
        ("Rules table 3,0,0", "the neighbourhood is a whole number from 1 to 2"),
        ("C0,NX,Sa,Bb", "NM or NN"),
        ("C0,NM,Sc,Bb", "a and b"),
        ("Neumann binary 2012", "each below 2"),
        ("R11/T1/C3/NM", "R is a whole number from 1 to 10"),
        ("R1/T1/NM", "C is missing"),
        ("M0,1,2", "16 blocks"),
        ("MS,D16", "a block is"),
        ("R1,W100", "2 hexadecimal digits"),
        ("R1,C200,M1,S1,B1", "at most 129 states"),
        ("2PCA4,0,4,8,3,1,10,6,7,2,9,5,11,12,13,14,15", "partitioned"),
        ("B3/S23|B2/S", "alternating"),
    ],
)
def test_bad_rules(text, words):
    with pytest.raises(CalabError, match=words):
        calab.generate(text)


@given(
    st.sampled_from([game.example for game in GAMES]),
    st.lists(st.tuples(st.integers(0, 50), st.text("0129-,;/abRSCNM ٣", max_size=2)), min_size=1, max_size=2),
)
def test_a_damaged_rule_is_read_or_refused(text, changes):
    for place, junk in changes:
        text = text[:place] + junk + text[place + 1 :]
    try:
        rule = calab.generate(text)
    except CalabError as error:
        assert error.cause
    else:
        assert calab.generate(rule.name).entries == rule.entries


@needs_shared
def test_the_states_of_mcells_own_rules():
    vectors = json.loads((SHARED / "vectors/mcell.json").read_text()).values()
    for vector in {each["game"]: each for each in vectors}.values():
        if vector["game"] in (game.name for game in GAMES if game.name != "Margolus"):
            assert len(calab.generate(f"{vector['game']} {vector['rule']}").prologue.states) == vector["states"]
