"""Range rules: their notations, their shapes, and the kernel against a plain convolution."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal
from support import picture, soup, write

import calab
from calab import CalabError, World
from calab.engine import jit
from calab.engine.differences import differences_of
from calab.engine.range_bands import RangeBands
from calab.engine.range_kernel import RangeKernel
from calab.rules.golly import ranges
from calab.space import Edges, Space


def law_of(text):
    return ranges.parse(text.lower()).law


def slowly(law, space, cells):
    weighed = np.pad(law.state_weights, (0, 256))[space.padded(cells, *law.reach)]
    even, odd = (signal.correlate(weighed, law.weights[parity], "valid") for parity in (0, -1))
    totals = np.where(np.indices(cells.shape).sum(axis=0) % 2, odd, even)
    born, survives = (np.isin(totals, [n for run in runs for n in run]) for runs in (law.birth, law.survival))
    fires = born & (cells == 0) | survives & (cells == 1)
    return np.where(fires, 1, np.where(cells > 0, (cells + 1) % law.states, 0))


@pytest.mark.parametrize(
    "shape, born",
    [
        ("M", "11111 11111 11.11 11111 11111"),
        ("N", "..1.. .111. 11.11 .111. ..1.."),
        ("C", ".111. 11111 11.11 11111 .111."),
        ("2", "..1.. .111. 11.11 .111. ..1.."),
        ("B", ".1.1. 1.1.1 .1.1. 1.1.1 .1.1."),
        ("D", "1.1.1 .1.1. 1...1 .1.1. 1.1.1"),
        ("+", "..1.. ..1.. 11.11 ..1.. ..1.."),
        ("X", "1...1 .1.1. ..... .1.1. 1...1"),
        ("*", "1.1.1 .111. 11.11 .111. 1.1.1"),
        ("#", ".1.1. 11111 .1.1. 11111 .1.1."),
        ("H", "111.. 1111. 11.11 .1111 ..111"),
        ("A", "1.1.. .11.. 11.11 ..11. ..1.1"),
        ("3", "1.... .1... ...11 ..1.. ..1.."),
        ("L", ".1111111. 111111111 1111.1111 .1111111. ..11111.."),
        ("G", "1...1 ..... ..... ..... 1...1"),
        ("@c00001", "1.... ..... ..... ..... ...11"),
        ("@c00001L", "1..1. ..... ..... ..... ....1"),
        ("W" + "1920" + "0" * 20 + "1", "1.... ..... ..... ..... ....1"),
    ],
)
def test_the_cells_that_see_a_dot(shape, born):
    world = calab.open(str(write("dot.rle", f"#CXRLE Pos=0,0\nx = 1, y = 1, rule = R2,C2,S,B1,N{shape}\no!")))
    world.step()
    world.save("w.calab")
    assert calab.load("w.calab").cells.tolist() == picture(born).tolist()


@pytest.mark.parametrize(
    "spellings",
    [
        ["B3/S23", "R1,C0,S2-3,B3", "r1, c2, s3,2, b3, nm", "1,3,3,3,4", "R1,C2,S2,3,B3,N@FF"],
        ["B3/S23", "R1,C2,S2-3,B3,NW111101111", "R1,C2,S3-4,B3,NW111111111"],
        ["R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58", "R5,C2,S33-57,B34-45", "R5,C2,S33-40,41-57,B34-44,36-45"],
        ["B2/S34H", "R1,C2,S3-4,B2,NH", "R1,C2,S3-4,B2,NA"],
        ["B013/S2V", "R1,C2,S2,B0-1,3,NN", "R1,C2,S4,B0,2,6,NW010101010,02H"],
    ],
)  # fmt: skip
def test_one_rule_however_it_is_spelt(spellings):
    worlds = [World(each, (70, 40), pattern=soup((70, 40))) for each in spellings]
    for world in worlds:
        world.step(3)
    assert len({world.cells.tobytes() for world in worlds}) == 1 and worlds[0].population


@pytest.mark.parametrize(
    "text, words",
    [
        ("R501,C2,S1,B1", "1 to 500"),
        ("R251,C2,S1,B1,NL", "1 to 250"),
        ("R51,C2,S1,B1,NG", "1 to 50"),
        ("R1,C300,S1,B1", "2 to 256"),
        ("R1,C2,S3-2,B1", "runs backwards"),
        ("R1,C2,S30,B1", "no cell can count 30"),
        ("R1,C2,S3,B1,NF", "no neighbourhood NF"),
        ("R2,C2,S3,B1,N@ff", "6 hexadecimal digits"),
        ("R1,C2,S3,B1,NW11", "9 weights"),
        ("R1,C3,S3,B1,NW111111111,01", "weights for 2"),
        ("R1,C2,S3,B0,NW911111111", "negative weights"),
        ("R1,C2,B3,S2-3", "written like"),
    ],
)
def test_bad_range_rules(text, words):
    with pytest.raises(CalabError, match=words):
        World(text)


@pytest.mark.parametrize("shape", "MNBD+X*#HA3LG")
def test_range_adds_no_taps(shape):
    near, far = (differences_of(law_of(f"R{reach},C2,S,B,N{shape}").weights[0]) for reach in (30, 50))
    assert len(near.taps) == len(far.taps) < 90


def halved(start, shape):
    """A rule whose every other short run of totals fires, around those that a soup gives."""
    law = law_of(f"{start},S,B,N{shape}")
    middle = max(2, int(law.weights[0].sum() * np.mean(np.pad(law.state_weights, (0, law.states))[: law.states])))
    runs = [f"{low}-{low + 1}" for low in range(max(1, middle - 20), min(middle + 20, law.possible[-1]), 4)]
    return law_of(f"{start},S{','.join(runs[1:])},B{','.join(runs)},N{shape}")


RANDOM = np.random.default_rng(0).bytes(200).hex()
KERNELS = [
    *(("R9,C3", shape) for shape in "MNCB*HLG"),
    *(("R6,C2", shape) for shape in "MD"),
    ("R20,C2", "G"),
    ("R140,C2", "M"),
    ("R70,C2", "C"),
    ("R9,C2", f"@{RANDOM[:90]}L"),
    ("R3,C4", f"W{RANDOM[:98]},1f02"),
]


@pytest.mark.parametrize("start, shape", KERNELS, ids=lambda text: text[:6])
def test_the_kernel_against_a_convolution(start, shape, monkeypatch):
    monkeypatch.setattr("calab.engine.threads.MEETING_NS", 1)
    monkeypatch.setattr("calab.engine.range_bands.FEW_CELLS", 0)
    law = halved(start, shape)
    kernel = RangeKernel(law)

    @settings(max_examples=5)
    @given(st.integers(1, 200), st.integers(1, 60), st.sampled_from([Edges.DEAD, Edges.WRAPPED]), st.integers(1, 3))
    def check(width, height, edges, threads):
        space = Space(width, height, edges)
        cells = np.random.default_rng(width).integers(0, law.states, (height, width), np.uint8)
        expected = slowly(law, space, cells)
        RangeBands(kernel, space, cells, threads).step(0)
        assert (cells == expected).all()

    check()
    if max(law.reach) < 50:  # an island, around which nothing need be stepped
        cells = np.pad(soup((71, 33)), ((51, 60), (50, 61)))
        space = Space(*cells.shape[::-1])
        for threads in (1, 3):
            expected = slowly(law, space, cells)
            RangeBands(kernel, space, cells, threads).step(0)
            assert (cells == expected).all()


@pytest.mark.parametrize("lanes", [2, 4])
@pytest.mark.parametrize("start, shape", [("R5,C2", "M"), ("R12,C3", "B"), ("R20,C2", "G")])
def test_narrower_vectors(start, shape, lanes, monkeypatch):
    monkeypatch.setattr(jit.Target, "lanes", lanes)
    law, space, cells = halved(start, shape), Space(99, 50), soup((99, 50))
    expected = slowly(law, space, cells)
    RangeBands(RangeKernel(law), space, cells).step(0)
    assert (cells == expected).all() and expected.any()


def test_a_small_range_runs_as_a_circuit_and_on_the_quadtree():
    world = World("R2,C2,S,B1,NN", (None, None), pattern=[1])
    life = World("R1,C2,S2-3,B3", (None, None), pattern="gosper_gun")
    life.step(30 * 10**7)
    assert "circuit" in world.kernel and life.population == 36 + 5 * 10**7


def test_triangles_keep_their_places_as_the_plane_grows():
    cells = np.zeros((400, 800), np.uint8)
    cells[200, 401] = 1
    bounded, endless = (
        World("R1,C2,S0-12,B1,NL", (800, 400), pattern=cells),
        World("R1,C2,S0-12,B1,NL", (None, None), pattern=[0]),
    )
    endless.write(1, 0, [[1]])
    for world in (bounded, endless):
        world.step(90)
    assert (bounded.read(bounded.bounds) == endless.cells).all()


def test_and_as_a_world_is_resized():
    world = World("R1,C2,S0-12,B1,NL", (20, 20), pattern=[1])
    twins = [world, world.resized((22, 20)), world.resized((22, 20)).resized((None, None))]
    for twin in twins:
        twin.step(2)
    assert len({twin.read(twin.bounds).tobytes() for twin in twins}) == 1


def test_b0_is_written_with_m0_which_golly_gets_right():
    world = World("R1,C0,M1,S3..8,B0..2,NM", (20, 20))
    world.save("w.rle")
    twin = World("R1,C0,M0,S2..7,B0..2,NM", (20, 20))
    assert f"rule = {twin.rule.name}:T20,20" in Path("w.rle").read_text()
    worlds = [world, twin, calab.open("w.rle")]
    for each in worlds:
        each.step(3)
    assert len({each.digest for each in worlds}) == 1
