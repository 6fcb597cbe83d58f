"""Generated rules in calab and in Golly 5. `$GOLLY` is a folder with its `bgolly`, and its own `golly/Rules`."""

import os
import random
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import calab
from calab import CalabError, formats
from calab.formats.records import Pattern
from calab.rules.golly import trees

GOLLY = Path(os.environ.get("GOLLY", "nowhere"))
CASES = range(int(os.environ.get("GOLLY_CASES", 40)))
LETTERS = ["", "ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce", ""]
BASES = ["B36/S23", "B2-a/S12", "B2/S34H", "B0123478/S01234678"]
FAMILIES = {"History": 7, "Super": 26, "Investigator": 21}
GRIDS = ["T60+7,40", "T60,40-3", "K60*,40", "K60,40*", "K60*+1,40", "K60,40*+1", "C60,40", "S60"]
SYMMETRIES = {
    ("vonNeumann", 4): "none rotate4 rotate4reflect reflect_horizontal permute",
    ("Moore", 8): "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal permute",
    ("hexagonal", 6): "none rotate2 rotate3 rotate6 rotate6reflect permute",
    ("oneDimensional", 2): "none reflect permute",
}

pytestmark = pytest.mark.skipif(not (GOLLY / "bgolly").exists(), reason="$GOLLY does not name a folder with Golly 5")


def trimmed(name):
    cells = formats.read_pattern(Path(name)).cells
    return cells[ndimage.find_objects(np.minimum(cells, 1))[0]].tolist() if cells.any() else []


def compare(rule, algorithm, states=2, steps=3, rule_text=None, seed=0):
    """False if Golly refuses the rule."""
    cells = np.random.default_rng(seed).integers(0, states, (40, 60), np.uint8)
    cells[:, :20] *= np.random.default_rng(seed + 1).random((40, 20)) < 0.5
    formats.write_pattern(Pattern(cells, rule, rule_text=rule_text), Path("in.rle"))
    options = ["-q", "-a", algorithm, "-s", f"{GOLLY}/golly/Rules/", "-m", str(steps), "-o", "theirs.rle"]
    if subprocess.run([GOLLY / "bgolly", *options, "in.rle"], capture_output=True).returncode:
        return False
    world = calab.open("in.rle")
    world.step(steps)
    world.save("ours.rle")
    assert trimmed("ours.rle") == trimmed("theirs.rle"), rule_text or rule
    return True


def hensel(chance, least):
    words = []
    for count in chance.sample(range(least, 9), chance.randint(1, 5)):
        letters = chance.sample(LETTERS[count], chance.randint(0, min(3, len(LETTERS[count]))))
        words.append(f"{count}{chance.choice(['', '-']) if letters else ''}{''.join(letters)}")
    return "".join(words)


@pytest.mark.parametrize(
    "rule, algorithm, states",
    [
        *((rule, "QuickLife", 2) for rule in ["B36/S23:T60,40", "B3/S23:P60,0", "B245/S3H", "B13/S012V", "W110"]),
        ("B03/S23", "QuickLife", 2),
        ("MAPFgFoF2gXgH5oF4B+gH4A6A", "QuickLife", 2),
        ("2-a/2i34/200", "Generations", 9),
        ("R3,C4,M1,S8..20,B9..14,NC", "Larger than Life", 4),
        *((f"R2,C0,M0,S{s},B0..3,NN:T60,40", "Larger than Life", 2) for s in ("3..9", "5..12")),
        ("R1,C0,M0,S3..8,B0..2,NM", "Larger than Life", 2),
        ("WireWorld", "RuleLoader", 4),
        ("LifeHistory", "Super", 7),
        *((f"{base}{family}", "Super", states) for base in BASES for family, states in FAMILIES.items()),
        ("JvN29", "JvN", 29),
        ("Nobili32:K60*,40", "JvN", 32),
        ("Hutton32", "JvN", 32),
        *((f"R4,C3,S3-9,14-20,B4,7-12,N{shape}", "Larger than Life", 3) for shape in "MNC2BD*#HALG"),
        *((f"R2,C2,S2-5,B3,5,N{shape}:T60,40", "Larger than Life", 2) for shape in ("3", "X", "+", "@891891L")),
        ("R1,C3,S2-9,B3-5,NW1a34015b3,012", "Larger than Life", 3),
        ("R5,C2,S50-120,B0-55:P60,40", "Larger than Life", 2),
        *((f"B2-a/S12:{grid}", "QuickLife", 2) for grid in GRIDS),
        *((f"{rule}:P60,40", "QuickLife", 2) for rule in ("B013/S2", "B0124/S0358")),
    ],
)
def test_kinds_of_rule(rule, algorithm, states):
    assert compare(rule, algorithm, states)


@pytest.mark.parametrize("seed", CASES)
def test_hensel_strings_in_every_spelling(seed):
    chance = random.Random(seed)
    b, s, count = hensel(chance, 1), hensel(chance, 0), chance.randint(3, 12)
    for form in [
        "B{b}/S{s}",
        "B{b}S{s}",
        "S{s}/B{b}",
        "S{s}B{b}",
        "{s}/{b}",
        "B{b}/{s}",
        "{s}/B{b}",
        "S{s}/{b}",
        "B{b}",
    ]:
        assert compare(chance.choice([str.lower, str.upper, str])(form.format(b=b, s=s)), "QuickLife", seed=seed)
    for form in ["{b}/S{s}", "{s}B{b}", "{b}S{s}", "B{b}_S{s}", "S{s}", "B{b}/", "/{b}"]:
        compare(form.format(b=b, s=s), "QuickLife", seed=seed)
    for form in ["{s}/{b}/{n}", "B{b}/S{s}/{n}", "S{s}/B{b}/{n}", "B{b}/{s}/{n}", "/{b}/{n}"]:
        assert compare(form.format(b=b, s=s, n=count), "Generations", count, seed=seed)


@pytest.mark.parametrize("seed", CASES)
def test_any_text_that_both_take_means_the_same(seed):
    chance = random.Random(seed)
    for _ in range(30):
        text = "".join(
            chance.choices(["B", "S", "/", "/", "2", "3", "4", "c", "a", "-", "V", "23"], k=chance.randint(2, 7))
        )
        with suppress(CalabError):
            compare(text, "QuickLife") or compare(text, "Generations")


@pytest.mark.parametrize("seed", CASES[::4])
@pytest.mark.parametrize(
    "shape, size, symmetry", [(*kind, name) for kind, names in SYMMETRIES.items() for name in names.split()]
)
@pytest.mark.parametrize("as_tree", [True, False])
def test_tables_with_every_symmetry(shape, size, symmetry, seed, as_tree, monkeypatch):
    if not as_tree:
        monkeypatch.setattr(trees, "MOST_STEPS", 0)
    chance = random.Random(f"{shape}{symmetry}{seed}")
    states, names = chance.randint(2, 4), chance.sample(["a", "b", "Z", "a2", "x10", "x9"], 4)
    lines = [
        "@RULE Random",
        f"As a tree: {as_tree}",
        "@TABLE",
        f"n_states:{states}",
        f"neighborhood:{shape}",
        f"symmetries:{symmetry}",
    ]
    for number, name in enumerate(names):
        members = [
            *map(str, chance.sample(range(states), chance.randint(2, states))),
            *names[:number][: chance.randint(0, 1)],
        ]
        lines.append(f"var {name}={{{','.join(chance.sample(members, len(members)))}}}")
    for _ in range(chance.randint(2, 4)):
        words = chance.choices([*names, *names, *map(str, range(min(states, len(names))))], k=size + 1)
        words[chance.randrange(size + 1)] = "1"  # so that empty space stays empty
        lines.append(",".join([*words, chance.choice([word for word in words if word in names] or ["0"])]))
    assert compare("Random", "RuleLoader", states, 1, "\n".join(lines) + "\n", seed)


@pytest.mark.parametrize(
    "source, options",
    [
        *((name, {"size": (96, 64)}) for name in ["life", "brain", "vote", "fractal", "banks", "faders", "B03/S23"]),
        *((name, {"pattern": "r_pentomino"}) for name in ["life", "LifeHistory", "345/2/4", "B0123478/S01234678"]),
        *((name, {}) for name in ["wire_diodes", "wireworld", "life:P30,20", "hglass"]),
        *((name, {}) for name in ["life:K40*+1,30", "brain:S30", "B013/S2:P30,20", "HighLifeSuper:C30,20"]),
        *((name, {"size": (60, 40)}) for name in ["R1,C0,M1,S3..8,B0..2,NM", "R2,C3,S4-9,B5-7,NL"]),
    ],
)
def test_golly_goes_on_from_what_calab_wrote(source, options):
    world = calab.open(source, **options)
    world.step(5)
    world.save("in.rle")
    command = [GOLLY / "bgolly", "-q", "-m", "0", "-a"]
    algorithms = ["QuickLife", "Generations", "RuleLoader", "Super", "Larger than Life"]
    algorithm = next(each for each in algorithms if not subprocess.run([*command, each, "in.rle"]).returncode)
    first = int(formats.read_pattern(Path("in.rle")).odd)
    subprocess.run([*command[:2], "-a", algorithm, "-m", str(first + 8), "-o", "theirs.rle", "in.rle"], check=True)
    world.step(8)
    world.save("ours.rle")
    assert trimmed("ours.rle") == trimmed("theirs.rle")
