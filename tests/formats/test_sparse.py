"""Patterns whose boxes are far too large for an array, and macrocell files. `$GOLLY` is a folder with `bgolly`."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from calab import CalabError, formats
from calab.formats.bodies import Sparse
from calab.formats.records import Pattern
from calab.mosaic import Mosaic
from calab.space import Window, bounds_of

GOLLY = Path(os.environ.get("GOLLY", "nowhere"))
GLIDER = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)


def soup(seed, states):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 70, 2)
    cells = random.integers(1, states, shape, np.uint8) * (random.random(shape) < random.choice([0.02, 0.4, 1]))
    return cells, tuple(random.integers(-(10**6), 10**6, 2).tolist())


def written(pattern, name):
    formats.write_pattern(pattern, Path(name))
    return Path(name).read_bytes()


def placed(pattern):
    return pattern.mosaic.moved(*pattern.position)


@pytest.mark.parametrize(
    "text",
    [
        "#CXRLE Pos=-7,2\nx = 0, y = 0\n2o899999999$899999998bo0ob$o!",
        "#Life 1.06\n-7 2\n899999991 900000001\n-7 900000002\n-6 2\n",
        "#Life 1.05\n#P -7 2\n**\n#P 899999991 900000001\n*\n#P -7 900000002\n*\n",
    ],
)
def test_cells_far_apart_are_never_flattened(text):
    pattern = formats.parse_pattern(text.encode())
    for copy in (pattern, *(formats.parse_pattern(written(pattern, name)) for name in ("a.rle", "a.mc"))):
        mosaic = placed(copy)
        assert mosaic.bounds == Window(-7, 2, 899999999, 900000001)
        assert sum(mosaic.state_counts) == 4
        assert all(mosaic.read(Window(x, y, 1, 1)) for x, y in [(-7, 2), (-6, 2), (899999991, 900000001)])
    with pytest.raises(CalabError, match="past the limit"):
        _ = pattern.cells


@pytest.mark.parametrize("seed", range(12))
def test_sparse_runs_are_those_of_the_array(seed, monkeypatch):
    cells = np.pad(soup(seed, [2, 3, 256][seed % 3])[0], ((seed, 3), (seed, 0)))
    dense = written(Pattern(cells), "dense.rle")
    monkeypatch.setattr("calab.formats.bodies.SMALL_AREA", 0)
    monkeypatch.setattr("calab.mosaic.reading._TILES_AT_ONCE", 3)
    sparse = Pattern(Sparse(Mosaic.of(cells), cells.shape[::-1]))
    assert written(sparse, "in-strips.rle") == dense
    monkeypatch.setattr("calab.formats.bodies._AREA_TO_A_CELL", 0)
    assert written(sparse, "listed.rle") == dense
    again = formats.parse_pattern(dense)
    assert again.sparse
    assert np.array_equal(again.cells, cells)


@pytest.mark.parametrize("seed", range(12))
def test_a_macrocell_file_keeps_everything(seed):
    rule, states = [("B3/S23", 2), ("Mine", 2), ("Mine:T90,90", 256)][seed % 3]
    cells, (x, y) = soup(seed, states)
    x <<= 100 * (seed % 2)
    text = "@RULE Mine\n\n  # indented\n@TABLE\n"
    pattern = Pattern(cells, rule, ("Rules of", "Generation"), (x, y), rule_text=text, generation=seed)
    again = formats.parse_pattern(written(pattern, "a.mc"))
    bounds = bounds_of(cells)
    assert np.array_equal(again.cells, cells[bounds.slices])
    assert again.position == (x + bounds.x, y + bounds.y)
    assert (again.rule, again.comments, again.rule_text, again.odd) == (rule, pattern.comments, text, seed % 2)


def test_a_glider_as_golly_writes_it():
    data = written(Pattern(GLIDER, "B3/S23", position=(5, 7), generation=3), "a.mc")
    head, body = data.decode().split("#G 3\n")
    assert head == "[M2] (calab)\n#R B3/S23\n"
    assert sorted(body.split("\n")[:2]) == ["$$$$$$......*$.......*$", ".....***$"]
    assert body.endswith("\n5 0 0 0 3\n")
    assert formats.parse_pattern(written(Pattern(GLIDER * 0), "empty.mc")).size == (0, 0)


def test_what_repeats_fits_only_in_a_macrocell_file():
    def square(top):
        nodes = "".join(f"{level}{f' {level - 3}' * 4}\n" for level in range(4, top + 1))
        return formats.parse_pattern(f"[M2]\n**$**$\n{nodes}".encode())

    again = formats.parse_pattern(written(square(200), "a.mc"))
    assert again.mosaic.state_counts[1] == 4 * 4**197
    assert placed(again).checksum == placed(square(200)).checksum
    for top in (20, 200):
        with pytest.raises(CalabError, match=r"a\.rle: .*\.mc"):
            written(square(top), "a.rle")
    assert not Path("a.rle").exists()


@pytest.mark.skipif(not (GOLLY / "bgolly").exists(), reason="$GOLLY does not name a folder with Golly 5")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "rule, algorithm, states",
    [
        ("B3/S23", "HashLife", 2),
        ("MAPAP8A/w", "HashLife", 2),
        ("345/2/4", "Generations", 2),
        ("WireWorld", "RuleLoader", 4),
    ],
)
def test_golly_finds_the_cells_where_they_were(rule, algorithm, states, seed):
    def through_golly(name, generation):
        options = ["-a", algorithm, "-s", f"{GOLLY}/golly/Rules/", "-m", str(generation), "-o", "theirs.mc"]
        subprocess.run([GOLLY / "bgolly", *options, name], capture_output=True, check=True, timeout=20)
        return placed(formats.read_pattern(Path("theirs.mc"))).checksum

    cells, position = soup(seed, states)
    pattern = Pattern(cells, rule, ("Rather a comment",), position, generation=40)
    written(pattern, "a.rle")
    written(pattern, "a.mc")
    assert through_golly("a.rle", 0) == through_golly("a.mc", 40) == placed(pattern).checksum
    assert through_golly("a.rle", 3) == through_golly("a.mc", 43)
